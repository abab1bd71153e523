"""ARFF, as Weka, OpenML and KEEL write it."""

import html
import io
import re
from typing import Any

import pyarrow as pa

from longtail.errors import InputError
from longtail.readers import limits
from longtail.readers.formats.nested import columns_from_array
from longtail.readers.formats.table import Column, Table
from longtail.text import shorten

_OPENING = re.compile(rb"(?:\s*+%.*+)*+\s*+@relation\s", re.IGNORECASE)
_UNSUPPORTED = {
    "a string or relational attribute": rb"(?im)^@attribute\s.*\s(string|relational)[ \t]*$",
    "sparse rows": rb"(?m)^[ \t]*\{",
}


def is_arff(text: bytes) -> bool:
    """Whether a text opens with `@relation`, after any comments."""
    return bool(_OPENING.match(text))


def read_arff(name: str, text: bytes) -> Table:
    """The table in an ARFF text of dense rows."""
    from scipy.io import arff

    text = text.replace(b"\r\n", b"\n")
    target = re.search(rb"(?im)^@outputs?[ \t]+(.*\S)", text)
    text = _without_keels_additions(text)
    for cause, pattern in _UNSUPPORTED.items():
        if re.search(pattern, text):
            raise InputError(f"{name} is ARFF with {cause}, which is not read. Save it as CSV.")
    limits.check_python_values(name, sum(map(text.count, b",\t\n")), "ARFF")
    # SciPy holds class names as ASCII, so other letters pass through it as character references.
    escaped = text.replace(b"&", b"&amp;").decode().encode("ascii", "xmlcharrefreplace")
    try:
        records, _ = arff.loadarff(io.TextIOWrapper(io.BytesIO(escaped), "ascii"))
    except IndexError as error:
        raise _unreadable(name, "a row has fewer values than there are attributes") from error
    except StopIteration as error:
        raise _unreadable(name, "it has no @data line") from error
    except (arff.ArffError, ValueError) as error:
        raise _unreadable(name, shorten(html.unescape(str(error)), 160)) from error
    columns = [_column(title, records[title]) for title in records.dtype.names]
    return Table(name, columns, target=target[1].decode() if target else None)


def _without_keels_additions(text: bytes) -> bytes:
    """KEEL lists the inputs and outputs, gives numbers a range, and is free with its spaces."""
    head, *rest = re.split(rb"(?im)(^@data\b)", text, maxsplit=1)
    head = re.sub(rb"(?im)^@(in|out)puts?\s.*\n", b"", head)
    head = re.sub(rb"(?im)(real|integer)\s*\[.*\]\s*?$", rb"\1", head)
    head = re.sub(rb"(?im)^(@attribute\s+[^\s{'\"]+)\{", rb"\1 {", head)
    rows = b"".join(rest).replace(b"<null>", b"?")
    return head + (rows if re.search(rb"['\"]", rows) else re.sub(rb" *, *", b",", rows))


def _column(title: str, values: Any) -> Column:
    title = html.unescape(title).strip("'\"")
    if values.dtype.kind != "S":
        return columns_from_array(title, values.copy())[0]
    nominal = pa.array(values.astype(str)).dictionary_encode()
    names = [html.unescape(name) for name in nominal.dictionary.to_pylist()]
    return Column(title, pa.array(names, pa.string()).take(nominal.indices))


def _unreadable(name: str, cause: str) -> InputError:
    return InputError(f"{name} cannot be read as ARFF: {cause}. Correct it, or save it as CSV.")
