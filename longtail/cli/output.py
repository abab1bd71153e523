"""Where a command's result goes: standard output, or a file that the user named."""

import errno
import os
import secrets
import stat
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TextIO, cast

from longtail.errors import InputError
from longtail.text import printable

Escape = Callable[[str], str]
"""Makes a text's control characters harmless to a terminal."""
CANNOT_BE_REPLACED = (errno.EACCES, errno.EPERM, errno.EROFS, errno.EBUSY)
"""A file may be writable in a folder that is not, or be mounted by itself into a container."""


def escape_lines(text: str) -> str:
    """A text with its control characters made harmless to a terminal, but for its line ends."""
    return "\n".join(map(printable, text.split("\n")))


def escape_json(text: str) -> str:
    """JSON with its control characters escaped, so that a copy from the screen still parses."""
    unsafe = (character for character in set(text) - {"\n"} if printable(character) != character)
    return text.translate({code: f"\\u{code:04x}" for code in map(ord, unsafe)})


def write_standard_output(text: str, escape: Escape) -> None:
    """Write a result to standard output, through `escape` if that is a terminal."""
    try:
        _send(text, sys.stdout, escape)
    except BrokenPipeError:
        raise  # the reader has seen enough, which is no error
    except OSError as error:
        with suppress(OSError):
            sys.stdout.close()  # or Python would try again on exit, and complain again
        raise InputError(f"Cannot write to standard output: {error.strerror}.") from error


def write_file(text: str, path: Path, encoding: str, escape: Escape) -> None:
    """Write a result to a file, which is replaced whole or not at all wherever that is possible."""
    try:
        if not _is_stream(path):
            try:
                _replace(text, Path(os.path.realpath(path)), encoding)
                return
            except OSError as error:
                if error.errno not in CANNOT_BE_REPLACED:
                    raise
        with _open(path, "w", encoding) as stream:
            _send(text, stream, escape)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error


def _send(text: str, stream: TextIO, escape: Escape) -> None:
    stream.write(escape(text) if stream.isatty() else text)
    stream.flush()


def _open(path: Path, mode: str, encoding: str) -> TextIO:
    # A model is named after its file, whose name need not be valid Unicode.
    return cast(TextIO, path.open(mode, encoding=encoding, errors="backslashreplace"))


def _is_stream(path: Path) -> bool:
    """A device, a pipe, or a descriptor such as /dev/stdout, whose owner holds its file open."""
    with suppress(FileNotFoundError):
        if not stat.S_ISREG(path.stat().st_mode):
            return True
    descriptors = os.path.realpath("/dev/fd")
    while os.path.realpath(path.parent) != descriptors:
        if not path.is_symlink():
            return False
        path = path.parent / path.readlink()
    return True


def _replace(text: str, target: Path, encoding: str) -> None:
    previous = target.stat() if target.exists() else None
    if previous and not os.access(target, os.W_OK):  # renaming would ignore write protection
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    unfinished = target.with_name(f".longtail-{secrets.token_hex(8)}.tmp")
    try:
        with _open(unfinished, "x", encoding) as stream:
            if previous:
                _copy_permissions(previous, unfinished)
            stream.write(text)
            stream.flush()
            os.fsync(stream.fileno())  # some file systems only now admit that they are full
        unfinished.replace(target)
    finally:
        with suppress(OSError):
            unfinished.unlink()


def _copy_permissions(previous: os.stat_result, path: Path) -> None:
    """As far as the user and the file system allow."""
    if sys.platform != "win32":
        with suppress(OSError):
            os.chown(path, -1, previous.st_gid)
            os.chown(path, previous.st_uid, -1)
    with suppress(OSError):
        path.chmod(stat.S_IMODE(previous.st_mode))
