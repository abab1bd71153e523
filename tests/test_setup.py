"""What installing does to a user's machine."""

import shutil
import subprocess
import sys
import tomllib

import pytest
from packaging.requirements import Requirement
from support import ROOT


def by_name(lines):
    requirements = (Requirement(line) for line in lines if not line.startswith("#"))
    return {requirement.name: requirement.specifier for requirement in requirements}


def test_requirements_pin_all_but_torch_within_the_packages_ranges():
    pinned = by_name((ROOT / "requirements.txt").read_text().splitlines())
    allowed = by_name(
        tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    )
    assert pinned.keys() == allowed.keys()
    for torch in (pinned.pop("torch"), allowed["torch"]):
        assert "2.8.0+cu128" in torch and "2.13.0+cu130" in torch and "2.7.1" not in torch
    for name, (pin,) in pinned.items():
        assert pin.operator == "==" and pin.version in allowed[name]


@pytest.mark.skipif(not shutil.which("make"), reason="there is no make")
def test_make_refuses_an_old_python_before_it_creates_anything(tmp_path):
    for name in ("Makefile", "pyproject.toml", "requirements.txt"):
        shutil.copy(ROOT / name, tmp_path)
    old = tmp_path / "old-python"
    old.write_text(
        f"#!{sys.executable}\nimport sys\nsys.version_info = (3, 9, 6)\nexec(sys.argv[2])\n"
    )
    old.chmod(0o755)
    done = subprocess.run(
        ["make", "run", f"PYTHON={old}"], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode and "needs Python 3.11 or later" in done.stderr
    assert "is 3.9." in done.stderr and not (tmp_path / ".venv").exists()
