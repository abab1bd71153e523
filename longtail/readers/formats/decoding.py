"""From bytes in an unknown encoding to UTF-8."""

import codecs
import re

from longtail.errors import InputError

_MARKS = (
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def to_utf8(data: bytes, name: str) -> tuple[bytes, str]:
    """The text as UTF-8 with plain line ends, and the encoding that it was in."""
    encoding = "utf-8" if data.isascii() and b"\0" not in data[:4096] else _guess(data, name)
    if encoding != "utf-8":
        try:
            data = data.decode(encoding).encode()
        except UnicodeError as error:
            raise InputError(
                f"{name} is not valid {encoding} text at byte {getattr(error, 'start', 0):,}. "
                f"Save it again as UTF-8."
            ) from error
    if b"\r" in data:
        data = (
            re.sub(rb"\r+\n|\r", b"\n", data)
            if b"\r\r" in data
            else data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        )
    return data.rstrip(b"\x1a\0") if data[-1:] in (b"\x1a", b"\0") else data, encoding


def _guess(data: bytes, name: str) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    start = data[:4096]
    if b"\0" in start.rstrip(b"\0"):
        even, odd = start[::2].count(0), start[1::2].count(0)
        if max(even, odd) > max(len(start) / 8, 8 * min(even, odd)):
            return "utf-16-be" if even > odd else "utf-16-le"
        raise InputError(
            f"{name} is not a table that Longtail can read. Save it as CSV, xlsx, Parquet, JSON, "
            f"NPZ or NPY."
        )
    if _decodes(data, "utf-8"):
        return "utf-8"
    # Statistical detectors are unreliable on a few words among many digits, so the two
    # likeliest encodings are recognised by their structure first.
    runs = [
        match[0] for match, _ in zip(re.finditer(rb"[\x80-\xff]+", data), range(5000), strict=False)
    ]
    hangul = sum(bool(re.fullmatch(rb"([\xb0-\xc8][\xa1-\xfe])+", run)) for run in runs)
    if hangul > 0.6 * len(runs) and _decodes(data, "cp949"):
        return "cp949"
    if sum(map(len, runs)) < 2 * len(runs) and _decodes(data, "cp1252"):
        return "cp1252"
    from charset_normalizer import from_bytes

    best = from_bytes(data[:1_000_000].rpartition(b"\n")[0] or data).best()
    return best.encoding if best else "cp1252"


def _decodes(data: bytes, encoding: str) -> bool:
    try:
        data.decode(encoding)
    except UnicodeDecodeError:
        return False
    return True
