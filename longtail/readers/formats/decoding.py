"""From bytes in an unknown encoding to UTF-8."""

import codecs
import math
import re

import numpy as np
from charset_normalizer import CharsetMatch, from_bytes

from longtail.errors import InputError

ENCODINGS = ("utf-8", "utf-16", "cp949", "cp1252", "cp932", "gb18030", "cp1251")
"""The ones that are recognised without being named."""
_OTHER_FORMS_OF_UNICODE = ("ascii", "utf-16-le", "utf-16-be", "utf-32")
_UTF8 = ("ascii", "utf_8")
_ENOUGH_ASCII = 1 << 20
"""More of it tells nothing new, and the library makes a copy of all that it is shown."""


def to_utf8(data: bytes, name: str, encoding: str | None = None) -> tuple[bytes, str]:
    """The text as UTF-8 with lines that end in LF or CRLF, and the encoding that it was in."""
    allowed = [_codec(encoding)] if encoding else [*ENCODINGS, *_OTHER_FORMS_OF_UNICODE]
    ends_in_ascii = np.frombuffer(data, np.uint8)[_ENOUGH_ASCII // 2 :].max(initial=0) < 128
    shown = data[:_ENOUGH_ASCII] if ends_in_ascii else data
    # No threshold, because a table is not prose and may look as messy as it likes.
    found = from_bytes(shown, cp_isolation=allowed, threshold=math.inf, preemptive_behaviour=False)
    # They come best first, by language. But bytes are hardly ever valid UTF-8 by chance.
    ranked = sorted(found, key=lambda match: match.encoding not in _UTF8)
    match = next(filter(_is_text, ranked), None)
    if match is None:
        raise _undecodable(name, encoding)
    if match.encoding not in _UTF8:
        data = data.decode(match.encoding).encode()
    return _usual_line_ends(data.removeprefix(codecs.BOM_UTF8)), match.encoding


def _codec(encoding: str) -> str:
    try:
        return codecs.lookup(encoding).name.removesuffix("-sig")
    except (LookupError, ValueError):
        raise InputError(
            f"'{encoding}' is not a known encoding. Give `--encoding` one such as "
            f"{', '.join(ENCODINGS)}."
        ) from None


def _is_text(match: CharsetMatch) -> bool:
    """Any table has some ASCII in it, if only a line end, and no null characters."""
    start = str(match)[:4096].rstrip("\0")
    return "\0" not in start and (not start or any(map(str.isascii, start)))


def _undecodable(name: str, encoding: str | None) -> InputError:
    if encoding:
        return InputError(
            f"{name} cannot be read as {encoding} text. Change `--encoding`, or leave it out."
        )
    return InputError(
        f"{name} is not a table that Longtail can read. Save it as CSV, xlsx, Parquet, JSON, NPZ "
        f"or NPY. If it is text, name its encoding with `--encoding`."
    )


def _usual_line_ends(data: bytes) -> bytes:
    if b"\r\r" in data:
        data = re.sub(rb"\r+\n", b"\n", data)
    if b"\r" in data and data.count(b"\r") > data.count(b"\r\n"):  # else not worth a copy
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return data.rstrip(b"\x1a\0")  # with which some old programs end a file
