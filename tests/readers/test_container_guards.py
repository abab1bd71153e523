"""The right part of a container is read, and one that is too large is refused before it loads."""

import gzip
import io
import json
import re
import uuid
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import python_calamine

from longtail import InputError
from longtail.readers import limits
from longtail.readers.formats import json_files, workbook
from longtail.readers.formats.containers import RawFile, read_table

ROWS = [["y", "p"], [0, 0.25], [1, 0.75]]


def read(data):
    return read_table(RawFile("f", data))


def refusal(data):
    with pytest.raises(InputError) as caught:
        read(data)
    assert "damaged" not in str(caught.value)
    return str(caught.value)


def written(write):
    buffer = io.BytesIO()
    write(buffer)
    return buffer.getvalue()


def cells(column):
    return [column.cell(row) for row in range(len(column))]


def never_called(*arguments, **options):
    pytest.fail("loaded before it was counted")


def book_of(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return book


def with_sheet_xml(book, rewrite):
    buffer = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(written(book.save))) as old,
        zipfile.ZipFile(buffer, "w") as new,
    ):
        for member in old.namelist():
            xml = old.read(member)
            new.writestr(member, rewrite(xml) if "worksheets/" in member else xml)
    return buffer.getvalue()


@pytest.fixture
def sheets_cannot_load(monkeypatch):
    real = python_calamine.CalamineWorkbook

    class Unloadable:
        get_sheet_by_name = never_called

        @classmethod
        def from_filelike(cls, file):
            book = cls()
            book.sheets_metadata = real.from_filelike(file).sheets_metadata
            return book

    monkeypatch.setattr(python_calamine, "CalamineWorkbook", Unloadable)


@pytest.mark.parametrize("state", ["hidden", "veryHidden"])
def test_a_larger_hidden_sheet_is_passed_over(state):
    book = book_of(new=ROWS, old=[["y", "p"]] + [[1, 0.5]] * 9, notes=[["hello"]])
    book["old"].sheet_state = state
    book["old"]["Z1048576"] = "stray"
    table = read(written(book.save))
    assert table.columns[1].numbers.tolist() == [0.25, 0.75]
    assert "read only the sheet 'new', and not 'notes' or the hidden 'old'." in str(table.notes)


@pytest.mark.parametrize("cover", [[], [["Results"]]])
def test_data_only_on_a_hidden_sheet_is_pointed_out(cover):
    book = book_of(cover=cover, data=ROWS)
    book["data"].sheet_state = "hidden"
    assert "hidden sheets ('data') are not read. Unhide" in refusal(written(book.save))


@pytest.mark.parametrize(
    "rewrite",
    [
        lambda xml: xml,
        lambda xml: re.sub(rb'<dimension ref="[^"]*"', b'<dimension ref="A1:B3"', xml),
        lambda xml: re.sub(rb"<(/?)(?=\w)", rb"<\1x:", xml).replace(b"xmlns=", b"xmlns:x="),
        lambda xml: xml.replace(b"<v>7</v>", b"<f>3+4</f><v>7</v>"),
    ],
    ids=["plain", "wrong dimension", "prefixed", "formula"],
)
@pytest.mark.parametrize("cell", ["Z1048576", "XFD1048576", "XFD2"])
def test_a_far_cell_is_named_before_the_sheet_loads(sheets_cannot_load, cell, rewrite):
    book = book_of(data=ROWS + ROWS[1:] * 200)
    book["data"][cell] = 7
    assert f"sheet 'data' reaches as far as cell {cell}," in refusal(with_sheet_xml(book, rewrite))


def test_a_far_cell_is_found_across_chunks(sheets_cannot_load, monkeypatch):
    monkeypatch.setattr(workbook, "_CHUNK_BYTES", 7)
    book = book_of(data=ROWS)
    book["data"]["Z1048576"] = "stray"
    assert "cell Z1048576," in refusal(written(book.save))


def test_a_far_cell_alone_is_named():
    book = book_of(data=[])
    book["data"]["AZ1048576"] = "stray"
    assert "cell AZ1048576," in refusal(written(book.save))


def test_far_cells_that_cost_nothing_are_no_obstacle():
    book = book_of(data=ROWS, notes=[])
    book["data"]["Z1048576"].number_format = "0.00"
    book["data"]["Y1048576"] = "=1+1"
    book["notes"]["Z1048576"] = "alone"
    assert read(written(book.save)).columns[1].numbers.tolist() == [0.25, 0.75]


def test_a_sparse_table_is_not_taken_for_a_stray_cell(monkeypatch):
    monkeypatch.setattr(workbook, "MAX_EMPTY_CELLS", 10)
    one_hot = [["a"] + [None] * index + [1] for index in range(50)]
    table = read(written(book_of(data=[["y", *(f"c{i}" for i in range(50))], *one_hot]).save))
    assert (len(table), len(table.columns)) == (50, 51)


def parquet_column(values, metadata=None):
    schema = pa.schema([pa.field("c", values.type, metadata=metadata)])
    table = pa.table([values], schema=schema)
    (column,) = read(written(lambda file: pq.write_table(table, file, row_group_size=2))).columns
    return column


def test_parquet_uuids_are_text():
    first, last = uuid.UUID(int=2**128 - 256), uuid.UUID("12345678-9abc-def0-1234-56789abcdef0")
    values = pa.array([first.bytes, None, last.bytes], pa.uuid())
    assert cells(parquet_column(values)) == [str(first), "", str(last)]


@pytest.mark.parametrize("dtype", ["float32", "float64", "int64"])
@pytest.mark.parametrize("shape", [(3, 4), (3, 2, 2)])
def test_a_parquet_tensor_is_a_vector(dtype, shape):
    tensor = np.arange(12, dtype=dtype).reshape(shape)
    column = parquet_column(pa.FixedShapeTensorArray.from_numpy_ndarray(tensor))
    assert column.values.tolist() == tensor.reshape(3, 4).tolist()


@pytest.mark.parametrize("closed", ["left", "right", "both", "neither"])
def test_parquet_intervals_are_text(closed):
    bands = pd.arrays.IntervalArray.from_tuples([(0.5, 1.5), None, (1.5, 9.5)], closed=closed)
    (column,) = read(written(pd.DataFrame({"band": bands}).to_parquet)).columns
    assert cells(column) == [str(bands[0]), "", str(bands[2])]


def test_parquet_intervals_are_text_before_pandas_registers_them():
    data = written(pd.DataFrame({"band": pd.interval_range(0, 2)}).to_parquet)
    registered = pq.read_schema(pa.BufferReader(data)).field("band").type
    pa.unregister_extension_type("pandas.interval")
    try:
        assert cells(read(data).columns[0]) == ["(0, 1]", "(1, 2]"]
    finally:
        pa.register_extension_type(registered)


def test_parquet_hashes_are_left_out():
    table = pa.table({"hash": pa.array([b"\xff\xfe"], pa.binary(2)), "p": [0.5]})
    columns = read(written(lambda file: pq.write_table(table, file))).columns
    assert [column.name for column in columns] == ["p"]


@pytest.mark.parametrize(
    "arrays",
    [
        {"a": np.ones((10, 5)), "b": np.ones((10, 5))},
        {"records": np.ones(10, dtype=[("y", int), ("p", float, 9)])},
    ],
    ids=["several", "records"],
)
def test_npz_values_are_summed_before_any_is_loaded(monkeypatch, arrays):
    data = written(lambda file: np.savez_compressed(file, **arrays))
    monkeypatch.setattr(limits, "MAX_CELLS", 100)
    assert len(read(data)) == 10
    monkeypatch.setattr(limits, "MAX_CELLS", 99)
    monkeypatch.setattr(np.lib.format, "read_array", never_called)
    assert "more than 99 values" in refusal(data)


@pytest.mark.parametrize(
    "text",
    [json.dumps({"y": [0, 1] * 25, "p": [0.5] * 50}), '{"y": 1, "p": 0.5}\n' * 51],
    ids=["document", "lines"],
)
def test_json_values_are_counted_before_parsing(monkeypatch, text):
    data = gzip.compress(text.encode())
    monkeypatch.setattr(limits, "MAX_JSON_VALUES", 102)
    assert read(data).columns[1].cell(0) == "0.5"
    monkeypatch.setattr(limits, "MAX_JSON_VALUES", 101)
    monkeypatch.setattr(json, "loads", never_called)
    assert refusal(data).startswith("f has more than 101 values, which is the limit for JSON. Save")


def test_commas_in_json_strings_are_not_values(monkeypatch):
    prose = 'well, "so, [then", {and, \\'
    data = json.dumps([{"text": prose, "p": 0.5}] * 10).encode()
    monkeypatch.setattr(json_files, "_CHUNK_BYTES", 7)
    monkeypatch.setattr(limits, "MAX_JSON_VALUES", 30)
    assert cells(read(data).columns[0]) == [prose] * 10
    monkeypatch.setattr(limits, "MAX_JSON_VALUES", 29)
    assert "limit for JSON" in refusal(data)


@pytest.mark.parametrize(
    "records",
    [
        [{f"key {row}": 1} for row in range(40)],
        [{"y": 1, "p": {f"key {row}": 1}} for row in range(40)],
        [{"p": {"type": 0, "size": 40, "indices": [0], "values": [1.0]}}] * 40,
    ],
    ids=["unlike keys", "unlike inner keys", "sparse vectors"],
)
def test_json_that_grows_into_a_large_table_is_refused(monkeypatch, records):
    monkeypatch.setattr(limits, "MAX_CELLS", 1000)
    assert "more than 1,000 values" in refusal(json.dumps(records).encode())


@pytest.mark.parametrize(
    ("start", "cause"),
    [
        (b'{"y": [' + b"0, " * 200, "limit for JSON"),
        (written(lambda file: np.save(file, np.zeros((20, 10)))), "more than 100 values"),
        (b"y,p\r" + b"0,1\r" * 400, "more than 100 rows"),
    ],
    ids=["json", "npy", "carriage returns"],
)
def test_gzip_is_refused_without_reaching_its_end(monkeypatch, start, cause):
    for limit in ("MAX_JSON_VALUES", "MAX_CELLS", "MAX_ROWS"):
        monkeypatch.setattr(limits, limit, 100)
    assert cause in refusal(gzip.compress(start + b" " * 10_000_000)[:-8])


@pytest.mark.parametrize("bad", ['{"y": 1, "p": }', '{"y": 1}, {"y": 0}'])
def test_json_lines_parsed_in_blocks_name_the_line_at_fault(monkeypatch, bad):
    monkeypatch.setattr(json_files, "_CHUNK_BYTES", 50)
    lines = [json.dumps({"y": row % 2, "p": row / 10}) for row in range(9)] + [""]
    assert read("\n".join(lines * 2).encode()).columns[1].numbers.tolist() == [
        row / 10 for row in [*range(9), *range(9)]
    ]
    assert "line 11, character" in refusal("\n".join([*lines, bad, *lines]).encode())


def parquet(**columns):
    return written(lambda file: pq.write_table(pa.table(columns), file))


@pytest.mark.parametrize("categorical", [False, True])
def test_parquet_text_counts_each_time_that_it_repeats(monkeypatch, categorical):
    text = pa.array(["x" * 1000] * 2000)
    data = parquet(text=text.dictionary_encode() if categorical else text)
    assert cells(read(data).columns[0]) == text.to_pylist()
    monkeypatch.setattr(limits, "MAX_BYTES", 1 << 20)
    assert "holds more than 1 MiB" in refusal(data)


def test_only_parquet_cells_that_become_python_objects_have_their_limit(monkeypatch):
    monkeypatch.setattr(limits, "MAX_JSON_VALUES", 5)
    (votes,) = read(parquet(scores=[[1, 9]] * 3, input_ids=[[1], [2, 3], [4, 5, 6]])).columns
    assert votes.values.tolist() == [[1, 9]] * 3
    assert "limit for nested cells" in refusal(parquet(scores=[{"a": 0.1, "b": 0.9}] * 3))


def test_a_workbooks_values_are_counted_before_it_loads(sheets_cannot_load, monkeypatch):
    monkeypatch.setattr(limits, "MAX_JSON_VALUES", 5)
    assert "limit for a workbook" in refusal(written(book_of(data=ROWS).save))


def test_an_endless_row_is_named():
    assert "row 2: it is longer than 4 MiB" in refusal(b"y,p\n" + b"0," * 3_000_000)


def test_deep_json_is_not_called_damaged():
    assert "nested too deeply" in refusal(b"[" * 200_000 + b"]" * 200_000)


def test_a_parsers_own_limits_are_not_called_damage():
    records = np.ones(3, dtype=[(f"column_{index}", float) for index in range(1000)])
    assert "too many fields" in refusal(written(lambda file: np.save(file, records)))
    assert "too many digits" in refusal(b'{"y": [' + b"1" * 5000 + b"]}")
