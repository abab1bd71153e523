"""What `longtail report` does to its file, and what it sends to a terminal."""

import errno
import io
import json
import os
import stat
import sys
from pathlib import Path

import pytest
from support import run_main

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs links, pipes and modes")
NAME = "a\x1b[2J\x9b\u202eb"


@pytest.fixture
def report(tmp_path, monkeypatch, capsys):
    """Runs in an empty folder, on two models of which the better is called `NAME`."""
    rows = f"y,{NAME},other\n" + "0,0.2,0.6\n1,0.9,0.4\n" * 5
    (tmp_path / "in.csv").write_text(rows, encoding="utf-8")
    (tmp_path / "out").mkdir()
    monkeypatch.chdir(tmp_path / "out")
    start = ("report", tmp_path / "in.csv", "--truth", "y", "--score", NAME, "--score", "other")
    return lambda *options: run_main(monkeypatch, capsys, *start, "--allow-backwards", *options)


def names_here():
    return [path.name for path in Path().iterdir()]


def fail_halfway(monkeypatch, error):
    real_open = Path.open

    def failing_open(path, mode="r", *arguments, **options):
        stream = real_open(path, mode, *arguments, **options)
        if "r" not in mode:

            def write(text):
                type(stream).write(stream, text[: len(text) // 2])
                raise error

            stream.write = write
        return stream

    monkeypatch.setattr(Path, "open", failing_open)


@pytest.mark.parametrize("before", [{}, {"r.txt": "previous"}])
def test_a_full_disk_leaves_the_folder_as_it_was(report, monkeypatch, before):
    for name, text in before.items():
        Path(name).write_text(text)
    fail_halfway(monkeypatch, OSError(errno.ENOSPC, "No space left on device"))
    message = "Error: Cannot write r.txt: No space left on device.\n"
    assert report("--output", "r.txt") == (2, "", message)
    assert {path.name: path.read_text() for path in Path().iterdir()} == before


def test_an_interruption_leaves_the_previous_report(report, monkeypatch):
    Path("r.txt").write_text("previous")
    fail_halfway(monkeypatch, KeyboardInterrupt())
    assert report("--output", "r.txt")[0] != 0
    assert names_here() == ["r.txt"] and Path("r.txt").read_text() == "previous"


@posix_only
def test_a_link_is_followed_and_permissions_are_kept(report):
    real, link, new, usual = map(Path, ("real", "link", "new", "usual"))
    real.write_text("previous")
    real.chmod(0o640)
    link.symlink_to(real)
    usual.touch()
    assert report("--output", link)[0] == report("--output", new)[0] == 0
    assert link.is_symlink() and real.read_text() == report()[1]
    assert stat.S_IMODE(real.stat().st_mode) == 0o640
    assert new.stat().st_mode == usual.stat().st_mode and len(names_here()) == 4


def test_a_file_that_cannot_be_replaced_is_written_in_place(report, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EBUSY, "Device or resource busy")

    Path("r.txt").write_text("previous")
    monkeypatch.setattr(Path, "replace", refuse)
    assert report("--output", "r.txt")[0] == 0
    assert names_here() == ["r.txt"] and Path("r.txt").read_text("utf-8") == report()[1]


@posix_only
def test_a_pipe_is_written_to(report):
    os.mkfifo("pipe")
    with os.fdopen(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK), encoding="utf-8") as reader:
        assert report("--output", "pipe")[0] == 0
        assert reader.read() == report()[1]


@posix_only
def test_a_descriptor_keeps_the_file_that_it_was_redirected_to(report):
    with Path("log").open("w+", encoding="utf-8") as log:
        Path("stdout").symlink_to(f"/dev/fd/{log.fileno()}")
        assert report("--output", "stdout")[0] == 0
        log.seek(0)
        assert log.read() == report()[1]


def test_standard_output_on_a_full_disk_gives_one_message(report, monkeypatch):
    class Full(io.StringIO):
        def write(self, text):
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", Full())
        status, _, errors = report()
    assert status == 2
    assert errors == "Error: Cannot write to standard output: No space left on device.\n"


@pytest.mark.parametrize("form", ["text", "csv", "json", "rule", "html"])
def test_a_terminal_gets_no_control_characters(report, monkeypatch, form):
    piped = report("--format", form)[1]
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    status, shown, errors = report("--format", form)
    assert status == 0 and not set(shown + errors) & set("\x1b\x9b\u202e")
    if form in ("json", "rule"):
        assert "\x9b" in piped and json.loads(shown) == json.loads(piped)
    if form == "csv":
        assert NAME in piped and shown == piped.replace(NAME, r"a\x1b[2J\x9b\u202eb")


def test_a_file_keeps_control_characters(report):
    report("--output", "r.csv")
    assert NAME in Path("r.csv").read_text("utf-8-sig")


@posix_only
def test_a_terminal_named_as_the_output_gets_no_control_characters(report):
    screen, terminal = os.openpty()
    with os.fdopen(screen, encoding="utf-8") as reader, os.fdopen(terminal, "wb"):
        assert report("--format", "csv", "--output", os.ttyname(terminal))[0] == 0
        reader.readline()
        assert reader.readline().startswith(r"a\x1b[2J\x9b\u202eb,")
