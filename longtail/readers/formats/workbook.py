"""Workbooks: which sheet to read, and whether it is safe to load."""

import io
import re
import zipfile
from collections.abc import Sequence
from typing import IO
from xml.etree import ElementTree

import numpy as np
import pyarrow as pa

from longtail.errors import InputError
from longtail.notes import Note
from longtail.readers import limits
from longtail.readers.formats.header_row import first_table_row, table_from_cells
from longtail.readers.formats.table import Table
from longtail.text import quoted

MAX_EMPTY_CELLS = 5_000_000
"""In wholly empty rows and columns. A cell costs as much to load when it is empty."""

# Cells that have only a style, or a formula with no result, are not loaded, so they do not match.
_FILLED_CELL = re.compile(
    rb"""r=["']([A-Z]{1,3})(\d{1,9})["'][^<>]{0,200}>\s*+"""
    rb"(?:<(?:\w+:)?f\b[^<>]*+>(?:[^<]*+</(?:\w+:)?f>)?\s*+)?"
    rb"<(?:\w+:)?(?:v(?: [^<>/]*+)?>[^<]|is>)"
)
_CHUNK_BYTES = 1 << 22
_OVERLAP_BYTES = 1 << 16  # more than a cell with the longest formula that Excel allows


def read_workbook(name: str, data: bytes) -> Table:
    """The table on a workbook's largest visible sheet."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    worksheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    visible = [each.name for each in worksheets if each.visible == SheetVisibleEnum.Visible]
    hidden = [each.name for each in worksheets if each.name not in visible]
    _check_xlsx_sheets(name, data, visible)
    sheets = map(book.get_sheet_by_name, visible)
    sheet = max(sheets, key=lambda sheet: sheet.height * sheet.width, default=None)
    if sheet is None or sheet.end is None:
        raise _no_rows(name, hidden)
    last_row, last_column = sheet.end
    # The table is built from A1, so the empty rows above the cells count as well.
    area = (last_row + 1) * (last_column + 1)
    if _is_mostly_empty(area, used=sheet.height * (last_column + 1)):
        raise _far_cell(name, sheet.name, f"{_column_letters(last_column + 1)}{last_row + 1}")
    limits.check_size(name, cells=area)
    rows = [
        [str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell) for cell in row]
        for row in sheet.to_python(skip_empty_area=False)
    ]
    start = first_table_row(rows[:200])
    if start is None or start + 1 >= len(rows):
        raise _no_rows(name, hidden)
    cells = [pa.array(column) for column in zip(*rows[start + 1 :], strict=True)]
    table = table_from_cells(
        name, rows[start], cells, start + 1, np.arange(start + 2, len(rows) + 1), False
    )
    others = [title for title in visible if title != sheet.name]
    unread = [quoted(others)] if others else []
    unread += [f"the hidden {quoted(hidden)}"] if hidden else []
    if unread:
        message = f"read only the sheet '{sheet.name}', and not {' or '.join(unread)}."
        table.notes.append(Note("sheet", message, file=name))
    return table


def _no_rows(name: str, hidden: Sequence[str]) -> InputError:
    if not hidden:
        return InputError(f"{name} has no rows of data. Export it again with its rows.")
    return InputError(
        f"{name} has no rows of data on a visible sheet, and hidden sheets ({quoted(hidden)}) "
        f"are not read. Unhide the sheet that holds the data."
    )


def _far_cell(name: str, title: str, cell: str) -> InputError:
    return InputError(
        f"{name}: the sheet '{title}' reaches as far as cell {cell}, across millions of empty "
        f"cells. Delete that cell if it is a stray, or copy the table to the top of a new workbook."
    )


def _is_mostly_empty(area: int, used: int) -> bool:
    return area - used > MAX_EMPTY_CELLS and area > 10 * used


def _check_xlsx_sheets(name: str, data: bytes, titles: Sequence[str]) -> None:
    """Calamine allocates the whole rectangle around a sheet's cells, so it is measured first."""
    if not data.startswith(b"PK"):
        return
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for title, member in _sheet_members(archive).items():
            if title in titles:
                with archive.open(member) as xml:
                    _check_extent(name, title, xml)


def _sheet_members(archive: zipfile.ZipFile) -> dict[str, str]:
    """Where each sheet's XML is, by title. Empty for a workbook of any other format."""
    members = {member.lower().replace("\\", "/"): member for member in archive.namelist()}
    try:
        book = ElementTree.fromstring(archive.read(members["xl/workbook.xml"]))
        links = ElementTree.fromstring(archive.read(members["xl/_rels/workbook.xml.rels"]))
    except (KeyError, ElementTree.ParseError):
        return {}  # calamine is more lenient, and has already opened the file
    targets = {link.get("Id"): link.get("Target", "").lower() for link in links}
    found = {}
    for sheet in book.iterfind(".//{*}sheet"):
        link_id = next((value for key, value in sheet.items() if key.endswith("}id")), None)
        path = "xl/" + targets.get(link_id, "").removeprefix("/").removeprefix("xl/")
        if path in members:
            found[sheet.get("name", "")] = members[path]
    return found


def _check_extent(name: str, title: str, xml: IO[bytes]) -> None:
    """From the cells themselves, as the size that a sheet declares is often wrong."""
    row_in_column: dict[bytes, bytes] = {}
    column_in_row: dict[bytes, bytes] = {}
    overlap = b""
    while chunk := xml.read(_CHUNK_BYTES):
        window = overlap + chunk
        cells = _FILLED_CELL.findall(window)
        row_in_column.update(cells)
        column_in_row.update((row, column) for column, row in cells)
        limits.check_size(name, rows=len(column_in_row))
        limits.check_python_values(name, len(column_in_row) * len(row_in_column), "a workbook")
        overlap = window[-_OVERLAP_BYTES:]
    if not column_in_row:
        return
    last_row, last_column = max(column_in_row, key=int), max(row_in_column, key=_column_number)
    height = int(last_row) - min(map(int, column_in_row)) + 1
    width = _column_number(last_column) - min(map(_column_number, row_in_column)) + 1
    if _is_mostly_empty(height * width, used=len(column_in_row) * len(row_in_column)):
        is_far_down = height / len(column_in_row) >= width / len(row_in_column)
        lowest = column_in_row[last_row] + last_row
        rightmost = last_column + row_in_column[last_column]
        raise _far_cell(name, title, (lowest if is_far_down else rightmost).decode())
    limits.check_size(name, cells=height * width)


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters[::-1]))


def _column_letters(number: int) -> str:
    before, last = divmod(number - 1, 26)
    return (_column_letters(before) if before else "") + chr(ord("A") + last)
