"""Text in any encoding, with any separator and header, becomes the table that it shows."""

import numpy as np
import pytest

from longtail import InputError
from longtail.readers import limits
from longtail.readers.formats import decoding, delimited, printed
from longtail.readers.formats.containers import RawFile, read_table


def read(data, encoding=None):
    return read_table(RawFile("f", data.encode() if isinstance(data, str) else data), encoding)


def content(table):
    return {column.name: list(map(column.cell, range(len(table)))) for column in table.columns}


def refusal(data, encoding=None):
    with pytest.raises(InputError) as caught:
        read(data, encoding)
    return caught.value.message


def notes(table):
    return {note.code: note for note in table.notes}


def labelled(classes):
    return "y,p\n" + "".join(f"{name},0.{row + 1}\n" for row, name in enumerate(classes * 3))


LEGACY = {
    "cp949": ["정상", "사기"],
    "cp1252": ["légitime", "défaut"],
    "cp932": ["ねこ", "いぬ"],
    "gb18030": ["正常", "欺诈"],
    "cp1251": ["кот", "собака"],
}


@pytest.mark.parametrize("encoding", LEGACY)
def test_a_legacy_encoding_is_recognised_and_noted(encoding):
    table = read(labelled(LEGACY[encoding]).encode(encoding))
    assert content(table)["y"] == LEGACY[encoding] * 3
    assert notes(table)["encoding"].text.startswith(f"read as {encoding} text.")
    assert "`--encoding`" in notes(table)["encoding"].text


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
)
@pytest.mark.parametrize(
    "classes", [["ok", "é"], ["✓", "✗"], ["µ", "°C"], ["+", "-"], ["猫", "狗"], LEGACY["cp1251"]]
)
def test_unicode_is_never_taken_for_anything_else(encoding, classes):
    table = read(labelled(classes).encode(encoding))
    assert (content(table)["y"], table.notes) == (classes * 3, [])


@pytest.mark.parametrize(
    ("encoding", "classes"),
    [
        ("GBK", ["猫", "狗"]),
        ("euc-kr", ["○", "×"]),
        ("latin-1", ["±", "§"]),
        ("Windows-1253", ["α", "β"]),  # noqa: RUF001
        ("Shift_JIS", ["●", "▲"]),
        ("utf-8-sig", ["é", "è"]),
    ],
)
def test_a_named_encoding_is_used(encoding, classes):
    assert content(read(labelled(classes).encode(encoding), encoding))["y"] == classes * 3


def test_a_wrong_encoding_names_the_setting():
    data = labelled(LEGACY["cp949"]).encode("cp949")
    assert refusal(data, "utf-8").startswith("f cannot be read as utf-8 text. Change `--encoding`")
    assert refusal(data, "korea").startswith("'korea' is not a known encoding. Give `--encoding`")
    assert "not a table" in refusal(bytes(range(256)))


PLAIN = {"y": ["a", "b", "a"], "p": ["0.25", "0.5", "0.75"]}
COMMAS = PLAIN | {"p": ["0,25", "0,5", "0,75"]}
LAYOUTS = {
    "title": ("Results, May\n\ny;p\na;0,25\n\nb;0,5\na;0,75\n", COMMAS),
    "declared": ("sep=;\ny;p\na;0,25\nb;0,5\na;0,75", COMMAS),
    "tabs": ("y\tp\na\t0,25\nb\t0,5\na\t0,75", COMMAS),
    "bars": ("y|p\na|0.25\nb|0.5\na|0.75", PLAIN),
    "aligned": ("  y     p\n  a  0.25\n  b   0.5\n  a  0.75", PLAIN),
    "spaces after commas": ("My results\ny, p\na, 0.25\nb, 0.5\na, 0.75", PLAIN),
    "comma in the title only": (
        "Results, as of May\nlabel prob\na 0.25\nb 0.5",
        {"label": ["a", "b"], "prob": ["0.25", "0.5"]},
    ),
    "footer": ("y,p\na,0.25\nb,0.5\na,0.75\nMade by hand", PLAIN),
    "names of several words": ("y\nnot ok\nnot ok\nok", {"y": ["not ok", "not ok", "ok"]}),
    "one column of decimal commas": ("p\n0,25\n0,5\n0,75", {"p": COMMAS["p"]}),
    "semicolons in every row": (
        "y,tags\na,x;y\nb,x;z\na,y;z",
        {"y": PLAIN["y"], "tags": ["x;y", "x;z", "y;z"]},
    ),
    "title above bars and commas": (
        "Results, May\n\ny|text\na|no, thanks\nb|yes, please",
        {"y": ["a", "b"], "text": ["no, thanks", "yes, please"]},
    ),
    "title one cell short": (
        "Results, May\n\ny,a,b\na,0.75,0.25",
        {"y": ["a"], "a": ["0.75"], "b": ["0.25"]},
    ),
    "header as a comment": ("# made in May\n# y p\na 0.25\nb 0.5\na 0.75", PLAIN),
    "unpaired quotes": (
        'y\ttext\na\t"no end\nb\tplain\na\tno start"',
        {"y": PLAIN["y"], "text": ['"no end', "plain", 'no start"']},
    ),
    "apostrophes": (
        "y,text\na,he said 'no' twice\nb,it's 'on' now",
        {"y": ["a", "b"], "text": ["he said 'no' twice", "it's 'on' now"]},
    ),
    "line ends in quotes": (
        'y,text\na,"one; two\nthree; ""four""\nfive; six"\nb,"x; y\nz; w"',
        {"y": ["a", "b"], "text": ['one; two\nthree; "four"\nfive; six', "x; y\nz; w"]},
    ),
    "a column twice": ("y,p,p\na,0.25,0.25\nb,0.5,0.5\na,0.75,0.75", PLAIN),
}


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "\r\r\n"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_separator_is_found(layout, line_end):
    text, expected = LAYOUTS[layout]
    table = read(text.replace("\n", line_end))
    assert (content(table), len(table.columns)) == (expected, len(expected))


def test_columns_that_share_only_a_header_are_both_kept():
    assert [column.cell(1) for column in read("p,p\n0.1,0.1\n0.2,0.3").columns] == ["0.2", "0.3"]


@pytest.mark.parametrize("classes", [12, 1000])
def test_arrays_that_numpy_wrapped_over_lines(classes):
    scores = np.random.default_rng(0).dirichlet(np.ones(classes), 3)
    table = read("y,probs\n" + "".join(f'{y},"{row}"\n' for y, row in enumerate(scores)))
    np.testing.assert_allclose(table.columns[1].values, scores, atol=1e-8)


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("tensor(1)", 1),
        ("tensor(0.1200)", 0.12),
        ("tensor(1.2000e-05, device='cuda:0', dtype=torch.float16)", 1.2e-5),
        ("tensor([3], device='cuda:0')", 3),
        ("np.int64(1)", 1),
        ("np.float32(0.2)", 0.2),
        ("tf.Tensor(2, shape=(), dtype=int64)", 2),
        ("tensor([0.1, 0.9], device='cuda:0', grad_fn=<SoftmaxBackward0>)", [0.1, 0.9]),
        ("tensor([[0.1, 0.9]])", [0.1, 0.9]),
        ("array([0.1, 0.9], dtype=float32)", [0.1, 0.9]),
        ("[np.float32(0.1), np.float32(0.9)]", [0.1, 0.9]),
        ("[tensor(0.1000), tensor(0.9000)]", [0.1, 0.9]),
    ],
)
def test_printed_values_are_unwrapped(cell, value):
    assert read(f'y,p\na,"{cell}"\nb,"{cell}"').columns[1].numbers.tolist() == [value] * 2


def test_a_printed_class_name_loses_its_quotes():
    assert content(read("y\nnp.str_('cat')\nnp.str_('dog')")) == {"y": ["cat", "dog"]}


@pytest.mark.parametrize(
    "bands", [["[0, 10)", "[10, inf)"], ["[0,10]", "(10,20]"], ["[0, 9]", "[10, 19]"]]
)
def test_intervals_are_class_names(bands):
    text = "y,pred\n" + "".join(f'"{band}","{band}"\n' for band in bands)
    assert content(read(text)) == {"y": bands, "pred": bands}


@pytest.mark.parametrize("rows", [[[0.1, 0.9], [0.2, 0.8]], [[0, 1], [1, 0]]])
def test_pairs_of_scores_are_not_intervals(rows):
    assert read("a\n" + "".join(f'"{row}"\n' for row in rows)).columns[0].values.tolist() == rows


@pytest.mark.parametrize(
    "text",
    [
        "300,600\n0.12,0.41\n0.91,0.35",
        "300,600\n-2.5,1.5\n3.5,0.25",
        "300.0,600.0\n0.12,0.41\n0.91,0.35",
        "1,2\n0.12,0.88\n0.91,0.09",
        "0,1\n0.0,0.12\n1.0,0.91",
        "0,1\ncat,0.12\ndog,0.91",
        "0,1,2\n0.7,0.2,0.1\n0.6,0.3,0.1",
        "0,1,2,3\n1,0,0,0\n0,0,1,0",
    ],
)
def test_numbers_can_be_a_header(text):
    table = read(text)
    assert (table.has_header, len(table), list(notes(table))) == (True, 2, ["number_header"])
    assert list(content(table)) == text.split()[0].split(",")


@pytest.mark.parametrize(
    "text",
    [
        "0,1\n1,0.83\n0,0.2",
        "0,1\n1,1\n0,0",
        "0,1,2\n1,1,1\n0,0,2",
        "1,0\n1,1\n0,0",
        "1,1\n1,0.83\n0,0.2",
        "5,3,1\n5.1,3.5,0\n4.9,3.1,1",
        "0\n0\n1",
    ],
)
def test_numbers_that_fit_their_columns_are_a_case(text):
    table = read(text)
    assert (table.has_header, len(table)) == (False, 3)
    assert [(note.code, note.level) for note in table.notes] == [("no_header", "info")]


ARFF = """% a run
@RELATION run
@ATTRIBUTE confidence.ok NUMERIC
@ATTRIBUTE 'true class' {ok, défaut, R&D}

@DATA
0.25,ok
% a remark
?,défaut
0.5,R&D
0.75,?
"""


def test_arff():
    assert content(read(ARFF)) == {
        "confidence.ok": ["0.25", "", "0.5", "0.75"],
        "true class": ["ok", "défaut", "R&D", "?"],
    }


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("NUMERIC", "string", "a string or relational attribute"),
        ("0.25,ok", "{0 0.25}", "sparse rows"),
        ("0.5,R&D", "0.5", "fewer values"),
        ("0.25,ok", "0.25,fine", "fine value not in"),
        ("@DATA", "", "no @data line"),
    ],
)
def test_arff_that_cannot_be_read_names_the_cause(old, new, cause):
    assert cause in refusal(ARFF.replace(old, new))


SCORES = [f"1.{row}0,{row % 4},0.{row}1,0.25,{row}.5,1.5e-05" for row in range(300)]
SCORES_HEADER = "id,y,p_0,p_1,p_2,p_3"


@pytest.mark.parametrize(
    ("lines", "kept_as_text"),
    [
        ([SCORES_HEADER, *SCORES], 2),
        (["Title", SCORES_HEADER, *SCORES, "", ",,,,,", *SCORES, "Made by hand"], 2),
        ([SCORES_HEADER, *SCORES, "1.1,1,,0.5,0.5,0.5"], 2),
        ([line.partition(",")[2] for line in SCORES], 1),
        ([SCORES_HEADER, *SCORES, "1.1,1,oops,25%,0.5,0.5"], 6),
        ([SCORES_HEADER, *SCORES, SCORES_HEADER, *SCORES], 6),
        ([SCORES_HEADER, *SCORES, "1.1,1,0.5,0.5,0.5,0.5,,", *SCORES], 6),
    ],
    ids=["plain", "blanks", "empty cell", "no header", "words", "header again", "longer row"],
)
def test_many_scores_are_kept_as_the_numbers_that_their_text_gives(
    monkeypatch, lines, kept_as_text
):
    text = read("\n".join(lines))
    monkeypatch.setattr(delimited, "MANY_SCORES", 100)
    numbers = read("\n".join(lines))
    assert sum(column.is_text for column in numbers.columns) == kept_as_text
    assert numbers.lines.tolist() == text.lines.tolist()
    for column, expected in zip(numbers.columns, text.columns, strict=True):
        assert column.name == expected.name
        np.testing.assert_array_equal(column.numbers, expected.numbers)


def test_aligned_columns_are_read_across_blocks():
    table = read("  y     p\n" + "  a  0.25 \n b\t  0.5\n" * 100_000)
    assert table.columns[1].numbers.tolist() == [0.25, 0.5] * 100_000


def test_printed_vectors_are_read_across_blocks(monkeypatch):
    monkeypatch.setattr(printed, "_TEXT_BYTES_AT_ONCE", 40)
    text = "y,scores\n" + "".join(f"0,[{row} 0.5]\n" for row in range(9))
    assert read(text).columns[1].values.tolist() == [[row, 0.5] for row in range(9)]
    assert "row 9, column 'scores': expected 2" in refusal(text.replace("[7 ", "[7x "))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "cp949"])
@pytest.mark.parametrize("last", ["ok", "정상"])
def test_text_is_read_past_the_ascii_that_settles_its_encoding(monkeypatch, encoding, last):
    monkeypatch.setattr(decoding, "_ENOUGH_ASCII", 64)
    table = read((labelled(["a", "b"] * 9) + f"{last},0.5\n" * 40).encode(encoding))
    assert content(table)["y"][-41:] == ["b"] + [last] * 40


def test_lowered_limits_hold_only_inside_their_block():
    text = "y,p\n" + "0,0.5\n" * 50
    with limits.lowered_to(limits.Limits(size=1000, cells=99, json_values=9, columns=3)):
        assert "has 4 columns, and the limit is 3" in refusal("a,b,c,d\n1,2,3,4")
        assert "has 4 columns" in refusal('[{"a": 1, "b": 2, "c": 3, "d": 4}]')
        assert "more than 99 values" in refusal(text)
        assert "limit for ARFF" in refusal(ARFF)
        assert "limit for JSON" in refusal("p\n" + "{'a': 1}\n" * 10)
        assert "more than 99 values" in refusal("y,p\n0,[" + "0.5 " * 100 + "]")
    assert len(read(text)) == 50
