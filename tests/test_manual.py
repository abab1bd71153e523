"""The manual's walk from a table to a service, run as it is written."""

import re
import shlex

from support import ROOT, run_cli


def test_from_a_table_to_a_service_and_a_ci_step(tmp_path, monkeypatch):
    page = (ROOT / "docs/own-models.md").read_text(encoding="utf-8")
    walk = page.split("## From a table to a service")[1].split("\n## ")[0]
    monkeypatch.chdir(tmp_path)
    names = {}
    exec("".join(re.findall(r"```python\n(.*?)```", walk, re.DOTALL)), names)
    caught = (names["decisions"][names["later"]["label"] == "fraud"] == "fraud").mean()

    (command,) = re.findall(r"```sh\nlongtail (.*?)```", walk, re.DOTALL)
    done = run_cli(*shlex.split(command), cwd=tmp_path)
    assert done.returncode == 0 and done.stdout.startswith(f"PASS\nRecall is {caught:.1%}")
