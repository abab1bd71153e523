import os
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import HealthCheck, settings
from support import TINY_OPTIONS, run_cli, tiny

from longtail.store.runs import Store

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=40,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        in_a_browser = "browser" in getattr(item, "fixturenames", ())
        if in_a_browser and not item.get_closest_marker("journey"):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(autouse=True)
def private_folders(tmp_path, monkeypatch):
    """No test reads or writes the developer's own cache or data."""
    for name in ("LONGTAIL_CACHE", "LONGTAIL_DATA", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(tmp_path / name.lower()))


@pytest.fixture
def store(tmp_path):
    warnings = []
    store = Store(tmp_path / "cache", warnings.append, tmp_path / "spare")
    store.warnings = warnings
    return store


@pytest.fixture(scope="session")
def prepared(tmp_path_factory, worker_id):
    """A cache as `longtail prepare` leaves it, with tiny runs. The test processes share it.

    So do several runs of pytest, if `LONGTAIL_TEST_FOLDER` names a folder for it.
    """
    own_folder = tmp_path_factory.getbasetemp()
    shared_folder = own_folder if worker_id == "master" else own_folder.parent
    root = Path(os.environ.get("LONGTAIL_TEST_FOLDER", shared_folder), "prepared")
    finished = Path(f"{root}.done")
    with FileLock(f"{root}.lock"):
        if not finished.exists():
            environment = {**os.environ, "LONGTAIL_CACHE": str(root)}
            done = run_cli("prepare", *TINY_OPTIONS, env=environment)
            assert done.returncode == 0 and done.stdout.startswith("Ready"), done.stderr
            finished.touch()
    return root


@pytest.fixture(scope="session")
def shapes_comparison(prepared):
    from longtail.experiments.loading import load_comparison

    return load_comparison(Store(prepared), tiny())


@pytest.fixture(scope="session")
def exported(prepared):
    """The built-in lesson's index.html, from tiny runs. The test processes share it."""
    folder = prepared.with_name("exported")
    with FileLock(f"{folder}.lock"):
        if not folder.exists():
            environment = {**os.environ, "LONGTAIL_CACHE": str(prepared)}
            done = run_cli("export", folder, *TINY_OPTIONS, env=environment)
            assert done.returncode == 0 and "Training" not in done.stderr, done.stderr
    return folder / "index.html"
