"""Which columns of a labelled table are free text."""

import pandas as pd
import pytest

from longtail.errors import InputError
from longtail.readers.formats.containers import RawFile, read_table
from longtail.readers.labelled.build import build
from longtail.readers.labelled.propose import propose
from longtail.readers.options import DataOptions

ROWS = range(120)
COLUMNS = {
    "v2": [f"please call me back about order number{i}" for i in ROWS],
    "留言": [f"这个产品真的非常好用{chr(0x4E00 + i)}" for i in ROWS],
    "title": [f"Lost parcel{i}" for i in ROWS],
    "search": [f"Lost parcel{i}" for i in ROWS],
    "Name": [f"Braund{i}, Mr. Owen Harris" for i in ROWS],
    "ticket": [f"STON/O2 {i}" for i in ROWS],
    "answer": [f"neither agree nor disagree{i % 4}" for i in ROWS],
    "age": [i * 7 % 50 for i in ROWS],
}


def read(columns, *text):
    frame = pd.DataFrame({name: COLUMNS[name] for name in columns})
    saved = frame.assign(label=[i % 3 == 0 for i in ROWS]).to_csv(index=False)
    table, options = read_table(RawFile("t.csv", saved.encode())), DataOptions(text=text)
    schema = propose(table, options)
    return schema.names("text"), build(table, schema, options)


def test_prose_is_text_and_names_codes_and_categories_are_not():
    names, data = read(COLUMNS)
    assert names == ("v2", "留言", "title")
    assert data.texts[0].endswith("一 Lost parcel0")
    assert (data.numbers.shape[1], data.categories.shape[1]) == (1, 1)


def test_the_guess_can_be_overruled():
    assert read(COLUMNS, "name")[0] == ("Name",)
    assert read(COLUMNS, "none")[1].texts is None
    with pytest.raises(InputError, match="'age', which holds numbers"):
        read(COLUMNS, "age")
    with pytest.raises(InputError, match="If 'ticket' is free text, name it with `text`"):
        read(["ticket"])


def test_unused_words_are_a_warning():
    (unused,) = (n.text for n in read(["search", "age"])[1].notes if n.level == "warning")
    assert unused.startswith("'search' went unused")
    assert [note.code for note in read(["search", "age"], "search")[1].notes] == ["read_as"]
