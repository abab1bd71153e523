"""From bytes in an unknown encoding to UTF-8."""

import codecs
import math

import numpy as np
from charset_normalizer import from_bytes

from longtail.errors import InputError

ENCODINGS = ("utf-8", "utf-16", "cp949", "cp1252", "cp932", "gb18030", "cp1251")
"""The ones that are recognised without being named."""
_WIDE = ("utf-16", "utf-16-le", "utf-16-be", "utf-32")
"""These pad each ASCII character with null bytes."""
_UTF8 = ("ascii", "utf_8")
_ENOUGH_ASCII = 1 << 20
"""More of it tells nothing new, and the library makes a copy of all that it is shown."""


class EncodingError(InputError):
    """The bytes cannot be read as text, though naming another encoding may help."""


def to_utf8(data: bytes, name: str, encoding: str | None = None) -> tuple[bytes, str]:
    """The text as UTF-8 with lines that end in LF or CRLF, and the encoding that it was in."""
    possible = _WIDE if data[:100].count(0) > 1 else ("ascii", *ENCODINGS)
    allowed = [_codec(encoding)] if encoding else list(possible)
    ends_in_ascii = np.frombuffer(data, np.uint8)[_ENOUGH_ASCII // 2 :].max(initial=0) < 128
    shown = data[:_ENOUGH_ASCII] if ends_in_ascii else data
    # No threshold, because a table is not prose and may look as messy as it likes.
    found = from_bytes(shown, cp_isolation=allowed, threshold=math.inf, preemptive_behaviour=False)
    # The library goes by language, but bytes are hardly ever valid UTF-8 by chance.
    match = next((match for match in found if match.encoding in _UTF8), found.best())
    if match is None or not _is_text(str(match)[:4096]):
        raise _undecodable(name, encoding)
    if match.encoding not in _UTF8:
        data = data.decode(match.encoding).encode()
    if b"\r" in data and data.count(b"\r") > data.count(b"\r\n"):  # else not worth a copy
        data = data.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    # Some old programs end a file with Ctrl+Z.
    return data.removeprefix(codecs.BOM_UTF8).rstrip(b"\x1a\0"), match.encoding


def _codec(encoding: str) -> str:
    try:
        return codecs.lookup(encoding).name.removesuffix("-sig")
    except (LookupError, ValueError):
        raise EncodingError(
            f"'{encoding}' is not a known encoding. Give `--encoding` one such as "
            f"{', '.join(ENCODINGS)}."
        ) from None


def _is_text(opening: str) -> bool:
    """Any table has some ASCII in it, if only a line end, and no null characters."""
    opening = opening.rstrip("\0")
    return "\0" not in opening and (not opening or any(map(str.isascii, opening)))


def _undecodable(name: str, encoding: str | None) -> EncodingError:
    if encoding:
        return EncodingError(
            f"{name} cannot be read as {encoding} text. Change `--encoding`, or leave it out."
        )
    return EncodingError(
        f"{name} is not a table that Longtail can read. Save it as CSV, xlsx, Parquet, JSON, NPZ "
        f"or NPY. If it is text, name its encoding with `--encoding`."
    )
