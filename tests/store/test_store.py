"""The cache: its keys, and every way in which it can go wrong."""

import errno
import hashlib
import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
from support import run_cli, tiny, train_here

from longtail.errors import TrainingError
from longtail.experiments.loading import load_comparison, run_from_entry
from longtail.experiments.remedies import REMEDIES
from longtail.store import runs as store_module
from longtail.store.entry import FILES, RECORD, SCORES
from longtail.store.runs import Store
from longtail.store.upkeep import list_items
from longtail.training import mlp

SMALL = tiny(remedies=["plain", "reweight"], seeds=(0,), steps=3)
PLAIN, REWEIGHT = SMALL.specs
TRAIN = ("train", "--remedy", "plain", "--remedy", "reweight", "--seed", "0", "--steps", "3")
TRAIN += ("--jobs", "1")


def train(store, specs=SMALL.specs):
    return train_here(specs, store)


def edit_record(folder, **changes):
    record = json.loads((folder / RECORD).read_text())
    (folder / RECORD).write_text(json.dumps(record | changes))


@pytest.mark.parametrize(
    ("dataset", "remedy", "key"),
    [
        ("shapes", "plain", "f86b4f2e3522bec51ca12a9d"),
        ("shapes", "retrain-head", "f172f87eaea2baceca4c6445"),
        ("shapes-upright", "reweight", "c7cea8c85d9f9b84b3ed8138"),
        ("digits", "ldam-drw", "607e94768a3341a4cf003695"),
    ],
)
def test_keys_never_change(dataset, remedy, key):
    assert tiny(dataset, steps=3000).spec(remedy, 0).key == key


def test_an_entry_in_format_one_opens_whole(store):
    """Written out here, and not by the store, so that it stays as users' caches have it."""
    definition = {"recipe_version": 1, "counts": [9, 1], "seed": 3, "steps": 2}
    canonical = b'{"counts":[9,1],"recipe_version":1,"seed":3,"steps":2}'
    folder = store.root / hashlib.sha256(canonical).hexdigest()[:24]
    scores = {"history.steps": np.int32([2]), "history.recall": np.float32([[1, 0.5]])}
    for part in ("train", "validation", "test"):
        scores |= {
            f"{part}.logits": np.float32([[2, 0], [0, 1]]),
            f"{part}.truth": np.int32([0, 1]),
        }
    files = {
        "weights.safetensors": safetensors.numpy.save({"layers.0.bias": np.float32([0, 1])}),
        "scores.safetensors": safetensors.numpy.save(scores),
    }
    record = {"format": "longtail-run", "format_version": 1, "classes": ["a", "b"]}
    sums = {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}
    files["record.json"] = json.dumps(record | {"definition": definition, "sha256": sums}).encode()
    folder.mkdir(parents=True)
    for name, data in files.items():
        (folder / name).write_bytes(data)

    entry = store.load(folder.name)
    run = run_from_entry(entry, REMEDIES["plain"])
    assert entry.weights["layers.0.bias"].tolist() == [0, 1]
    assert (run.seed, run.test.classes, run.test.prior.tolist()) == (3, ("a", "b"), [0.9, 0.1])
    for part in (run.train, run.validation, run.test):
        assert (part.scores.tolist(), part.truth.tolist()) == ([[2, 0], [0, 1]], [0, 1])
    assert run.history.recall.tolist() == [[1, 0.5]] and run.history.loss is None


def test_whatever_defines_a_run_is_in_its_key():
    others = [
        replace(PLAIN, seed=1),
        replace(PLAIN, steps=4),
        replace(PLAIN, counts=tiny(ratio=50).counts),
        replace(PLAIN, dataset=tiny("shapes-upright").dataset),
        replace(PLAIN, remedy="tau-norm", steps=4),
        *(replace(PLAIN, remedy=name) for name in REMEDIES if name != "post-hoc"),
    ]
    assert len({spec.key for spec in others}) == len(others)


def test_a_copied_cache_opens_and_records_where_it_came_from(store, tmp_path):
    train(store)
    copy = Store(shutil.copytree(store.root, tmp_path / "laptop"))
    assert list(load_comparison(copy, SMALL).models) == ["plain", "reweight"]
    assert sorted(path.name for path in (copy.root / PLAIN.key).iterdir()) == sorted(FILES)
    record = copy.load(PLAIN.key).record
    assert record["device"].startswith("cpu") and {"precision", "versions"} < record.keys()


DAMAGE = {
    "truncated": lambda folder: os.truncate(folder / SCORES, 100),
    "missing file": lambda folder: (folder / SCORES).unlink(),
    "garbled record": lambda folder: (folder / RECORD).write_bytes(b"\xff{"),
    "record of another shape": lambda folder: (folder / RECORD).write_text("[]"),
    "another program's": lambda folder: edit_record(folder, format="other"),
    "another run's": lambda folder: shutil.copytree(
        folder.parent / REWEIGHT.key, folder, dirs_exist_ok=True
    ),
    "another run's scores": lambda folder: shutil.copy(
        folder.parent / REWEIGHT.key / SCORES, folder
    ),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_entry_is_reported_and_trained_again(store, damage):
    train(store)
    assert store.has(PLAIN.key)
    before, neighbour = store.load(PLAIN.key), (store.root / REWEIGHT.key).stat()
    DAMAGE[damage](store.root / PLAIN.key)
    assert not store.has(PLAIN.key) and store.load(PLAIN.key) is None
    assert len(store.warnings) == 1 and f"{PLAIN.key} is damaged" in store.warnings[0]
    train(store)
    after = store.load(PLAIN.key)
    np.testing.assert_allclose(after.scores["test.logits"], before.scores["test.logits"], atol=0.01)
    assert (store.root / REWEIGHT.key).stat().st_mtime_ns == neighbour.st_mtime_ns


def test_an_entry_from_a_newer_format_is_left_alone(store, monkeypatch):
    train(store)
    edit_record(store.root / PLAIN.key, format_version=2)
    monkeypatch.setenv("LONGTAIL_CACHE", str(store.root))
    done = run_cli(*TRAIN)
    assert (
        done.returncode == 2
        and "Upgrade Longtail" in done.stderr
        and "Traceback" not in done.stderr
    )
    assert run_cli("cache", "prune", "--all", "--yes").returncode == 0
    assert [(item.key, item.state) for item in list_items(store)] == [(PLAIN.key, "newer")]


KILLED_IN_SECOND_WRITE = """
import os
calls = []
os.fsync = lambda _: calls.append(1) if len(calls) < 4 else os._exit(9)
"""


@pytest.mark.slow
def test_a_process_killed_in_mid_write_loses_no_finished_run(store, tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text(KILLED_IN_SECOND_WRITE)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setenv("LONGTAIL_CACHE", str(store.root))
    killed = run_cli(*TRAIN)
    assert killed.returncode == 1 and "A training process ended (exit status 9)" in killed.stderr
    assert sorted(item.state for item in list_items(store)) == ["ok", "unfinished"]
    assert store.has(PLAIN.key) and not store.has(REWEIGHT.key)
    train(store)
    assert store.has(REWEIGHT.key) and not store.warnings


@pytest.mark.slow
def test_two_processes_train_a_run_once(store, monkeypatch):
    monkeypatch.setenv("LONGTAIL_CACHE", str(store.root))
    with store.locked([PLAIN.key, REWEIGHT.key]):
        command = [sys.executable, "-m", "longtail", *TRAIN]
        pair = [subprocess.Popen(command, stderr=subprocess.PIPE, text=True) for _ in range(2)]
        assert all(process.stderr.readline().startswith("Training 2 runs") for process in pair)
    assert [process.wait(120) for process in pair] == [0, 0]
    # A second write would have moved the first aside.
    assert [item.state for item in list_items(store)] == ["ok", "ok"]


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EROFS, errno.EACCES])
def test_a_full_or_read_only_cache_loses_nothing(store, monkeypatch, code):
    train(store, [PLAIN])
    write, unwritable = store_module.write_entry, [store.root]

    def failing(folder, entry):
        write(folder, entry)
        if folder.parent in unwritable:
            raise OSError(code, os.strerror(code))

    monkeypatch.setattr(store_module, "write_entry", failing)
    train(store)
    assert list(load_comparison(store, SMALL).models) == ["plain", "reweight"]
    assert os.strerror(code) in store.warnings[0] and str(store.spare) in store.warnings[0]

    unwritable.append(store.spare)
    with pytest.raises(TrainingError, match="LONGTAIL_CACHE"):
        train(store, [replace(PLAIN, seed=1)])
    assert [item.state for item in list_items(store)] == ["ok", "ok"]


@pytest.mark.parametrize("refusals", [2, 100])
def test_a_rename_is_tried_again_while_a_scanner_holds_the_folder(store, monkeypatch, refusals):
    rename, left = Path.rename, [refusals]

    def held(folder, target):
        if folder.parent == store.root and left[0]:
            left[0] -= 1
            raise PermissionError(errno.EACCES, "Access is denied")
        return rename(folder, target)

    monkeypatch.setattr(Path, "rename", held)
    monkeypatch.setattr(store_module, "RENAME_PAUSES", (0, 0, 0))
    train(store, [PLAIN])
    assert ((store.root if refusals == 2 else store.spare) / PLAIN.key).is_dir()


def test_a_cache_folder_that_cannot_be_made_falls_back(store):
    store.root.write_text("a file, in the folder's place")
    train(store, [PLAIN])
    assert store.has(PLAIN.key) and "cannot be written" in store.warnings[0]


def test_a_run_that_diverges_is_not_stored_and_spares_its_stack(store, monkeypatch):
    train_stack = mlp.train_stack

    def poisoned(members, *rest):
        members[0].layers[0][0][:] = np.inf
        return train_stack(members, *rest)

    monkeypatch.setattr(mlp, "train_stack", poisoned)
    head = replace(PLAIN, remedy="retrain-head")
    diverged, orphaned = train(store, [PLAIN, REWEIGHT, head])
    assert "plain (seed 0) on Shapes failed: it diverged" in diverged and "builds on" in orphaned
    assert [store.has(spec.key) for spec in (PLAIN, REWEIGHT, head)] == [False, True, False]


@pytest.mark.slow
def test_prune_says_what_it_removes_and_touches_nothing_else(store, tmp_path, monkeypatch):
    train(store)
    monkeypatch.setenv("LONGTAIL_CACHE", str(store.root))
    os.truncate(store.root / PLAIN.key / SCORES, 10)
    outside = shutil.copytree(store.root / REWEIGHT.key, tmp_path / "outside")
    (store.root / ("b" * 24)).symlink_to(outside)
    theirs = [
        store.root / name
        for name in ("notes.txt", f"{'a' * 24}/photo.jpg", f"thesis/{RECORD}", f"{PLAIN.key}/mine")
    ]
    for path in theirs:
        path.parent.mkdir(exist_ok=True)
        path.write_text("mine")

    assert PLAIN.key in run_cli("cache", "prune", "--dry-run").stdout
    assert len(list_items(store)) == 2
    said = run_cli("cache", "prune").stdout
    assert PLAIN.key in said and REWEIGHT.key not in said and store.has(REWEIGHT.key)
    assert run_cli("cache", "prune", "--all", input="n\n").returncode and store.has(REWEIGHT.key)
    run_cli("cache", "prune", "--all", input="y\n")
    assert list_items(store) == []
    assert all(path.exists() for path in [*theirs, outside / SCORES])
