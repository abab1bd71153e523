"""Which columns of a labelled table are free text."""

import pandas as pd
import pytest

from longtail.errors import InputError
from longtail.readers.formats.containers import RawFile
from longtail.readers.labelled import read_labelled

ROWS = range(120)
COLUMNS = {
    "v2": [f"please call me back about order number{i}" for i in ROWS],
    "留言": [f"这个产品真的非常好用{chr(0x4E00 + i)}" for i in ROWS],
    "title": [f"Lost parcel{i}" for i in ROWS],
    "Name": [f"Braund{i}, Mr. Owen Harris" for i in ROWS],
    "ticket": [f"STON/O2 {i}" for i in ROWS],
    "answer": [f"neither agree nor disagree{i % 4}" for i in ROWS],
    "age": [i * 7 % 50 for i in ROWS],
}


def read(columns, **options):
    frame = pd.DataFrame({name: COLUMNS[name] for name in columns})
    text = frame.assign(label=[i % 2 for i in ROWS]).to_csv(index=False)
    return read_labelled(RawFile("t.csv", text.encode()), None, **options)


def test_prose_is_text_and_names_codes_and_categories_are_not():
    data = read(COLUMNS)
    assert data.text_names == ("v2", "留言", "title")
    assert data.texts[0].endswith("一 Lost parcel0")
    assert (data.numbers.shape[1], data.categories.shape[1]) == (1, 1)


def test_the_guess_can_be_overruled():
    assert read(COLUMNS, text_columns=["name"]).text_names == ("Name",)
    assert read(COLUMNS, text_columns=["none"]).texts is None
    with pytest.raises(InputError, match="'age', which holds numbers"):
        read(COLUMNS, text_columns=["age"])
    with pytest.raises(InputError, match="If 'ticket' is free text, name it with `text`"):
        read(["ticket"])


def test_a_guessed_label_and_unused_words_are_warnings():
    columns = {
        "survived": [i % 3 > 0 for i in ROWS],
        "search": COLUMNS["title"],
        "age": COLUMNS["age"],
        "port": ["S", "C"] * 60,
    }
    file = RawFile("t.csv", pd.DataFrame(columns).to_csv(index=False).encode())
    label, unused = (n.text for n in read_labelled(file, None).notes if n.level == "warning")
    assert "the last, 'port', is what is predicted" in label and "such as 'survived'" in label
    assert unused.startswith("'search' went unused")
    assert [note.code for note in read_labelled(file, "survived", None, ["search"]).notes] == [
        "read_as"
    ]
