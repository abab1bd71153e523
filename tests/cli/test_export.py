"""`longtail export`, and what it does to its folder."""

import errno
from dataclasses import replace
from pathlib import Path

import pytest
from support import data_in, frames_in, run_main

from longtail.store.location import default_root
from longtail.store.runs import Store
from longtail.teaching.lessons import first_lesson
from longtail.views.catalogue import PAGES

UNTRAINED = "[[step]]\nquestion = '{}'\nlink = '/metrics'\n"
ONE = UNTRAINED.format("One?")


@pytest.fixture
def export(tmp_path, monkeypatch, capsys):
    def run(folder, lesson=ONE, *options):
        (tmp_path / "lesson.toml").write_text(lesson, encoding="utf-8")
        arguments = ("export", folder, "--lesson", tmp_path / "lesson.toml", *options)
        status, _, errors = run_main(monkeypatch, capsys, *arguments)
        return status, errors

    return run


def test_the_built_in_lesson_is_small_and_live_at_every_step(exported):
    assert [path.name for path in exported.parent.iterdir()] == ["index.html"]
    assert exported.stat().st_size < 10_000_000
    steps = data_in(exported.read_text(encoding="utf-8"))["steps"]
    assert len(steps) == len(first_lesson().steps) and len(steps[0]["asking"]["pictures"]) == 12
    for step in steps:
        for shown in step["views"]:
            frames = frames_in(shown["view"])
            assert len(frames) > 1 and all(frame["figure"] for frame in frames)
            assert all(shown["view"]["control"]["ready"])
            assert all(frame["caption"] for frame in frames)


def test_a_page_with_no_control_is_exported_as_it_stands(export, tmp_path, monkeypatch):
    monkeypatch.setitem(PAGES, "metrics", replace(PAGES["metrics"], control=None))
    assert export(tmp_path / "site")[0] == 0
    (step,) = data_in((tmp_path / "site/index.html").read_text(encoding="utf-8"))["steps"]
    (frame,) = frames_in(step["views"][0]["view"])
    assert frame["answer"] and frame["figure"]


@pytest.mark.slow
def test_it_trains_what_its_sliders_need(export, tmp_path):
    lesson = "".join(
        f"[[step]]\nquestion = 'q'\nlink = '/{page}?dataset=odd-even&remedies=plain'\n{more}\n"
        for page, more in (("", "answer = '{plain.f1}'"), ("calibration", ""))
    )
    status, errors = export(tmp_path / "a" / "b", lesson, "--seed", 3, "--steps", 2)
    first, _ = data_in((tmp_path / "a/b/index.html").read_text(encoding="utf-8"))["steps"]
    (shown,) = first["views"]
    stops = shown["view"]["control"]["values"]
    assert status == 0 and f"Training {len(stops)} runs" in errors
    assert len(list(Store(default_root()).root.glob("[0-9a-f]*"))) == len(stops)
    own = [frame["answer"].endswith("%") for frame in frames_in(shown["view"])]
    assert own == [stop == shown["stop"] for stop in range(len(stops))]


@pytest.mark.parametrize("name", ["notes.txt", "index.html", ".git"])
def test_a_folder_with_other_files_is_refused_before_any_training(export, tmp_path, name):
    (tmp_path / "site").mkdir()
    (tmp_path / "site" / name).write_text("mine")
    status, errors = export(tmp_path / "site", "[[step]]\nquestion = 'q'\nlink = '/'")
    assert status == 2 and f"holds other files ('{name}')" in errors and "Training" not in errors
    assert [path.read_text() for path in (tmp_path / "site").iterdir()] == ["mine"]


def test_an_earlier_export_is_replaced_whole_or_not_at_all(export, tmp_path, monkeypatch):
    index = tmp_path / "site" / "index.html"
    assert export(index.parent)[0] == export(index.parent, UNTRAINED.format("Two?"))[0] == 0
    before, write = index.read_bytes(), Path.write_text
    assert b"Two?" in before and b"One?" not in before

    def fill_the_disk(path, text, **options):
        write(path, text[:1000], **options)
        if path.parent == index.parent:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_text", fill_the_disk)
    status, errors = export(index.parent)
    assert status == 2 and "No space left" in errors
    assert list(index.parent.iterdir()) == [index] and index.read_bytes() == before


@pytest.mark.parametrize(
    ("link", "cause"),
    [("/?dataset=files", "prediction files"), ("/?dataset=own", "Give it with --dataset")],
)
def test_a_step_that_cannot_be_exported_is_named(export, tmp_path, link, cause):
    status, errors = export(tmp_path / "site", f"[[step]]\nquestion = 'q'\nlink = '{link}'")
    assert status == 2 and "Step 1" in errors and cause in errors
    assert not (tmp_path / "site").exists()


def test_a_file_is_no_folder(export, tmp_path):
    status, errors = export(tmp_path / "lesson.toml")
    assert status == 2 and "as a folder" in errors
