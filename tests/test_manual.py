"""The manual: its walk runs as it is written, and what it points to exists."""

import re
import shlex

import pytest
from support import ROOT, run_cli

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{file}#{anchor}"


def test_from_a_table_to_a_service_and_a_ci_step(tmp_path, monkeypatch):
    page = (ROOT / "docs/shipping.md").read_text(encoding="utf-8")
    walk = page.split("## From a table to a service")[1].split("\n## ")[0]
    monkeypatch.chdir(tmp_path)
    names = {}
    exec("".join(re.findall(r"```python\n(.*?)```", walk, re.DOTALL)), names)
    caught = (names["decisions"][names["later"]["label"] == "fraud"] == "fraud").mean()

    (command,) = re.findall(r"```sh\nlongtail (.*?)```", walk, re.DOTALL)
    done = run_cli(*shlex.split(command), cwd=tmp_path)
    assert done.returncode == 0 and done.stdout.startswith(f"PASS\nRecall is {caught:.1%}")


def test_the_walk_through_the_code_names_what_is_there():
    walk = (ROOT / "docs/contributing.md").read_text(encoding="utf-8")
    for name, path in re.findall(r"(?:`(\w+)`\s+in\s+)?`(\w+/[\w/]*(?:\.\w+)?)`", walk):
        found = [place for home in (ROOT / "longtail", ROOT) if (place := home / path).exists()]
        assert found, path
        if name and found[0].is_file():
            definition = rf"^(def |class )?{name}\b"
            assert re.search(definition, found[0].read_text("utf-8"), re.MULTILINE), (name, path)
