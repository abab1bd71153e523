"""Uploads stay within their budgets, are freed, and can be decoded again."""

import gc
import gzip
import weakref
from dataclasses import replace
from weakref import WeakKeyDictionary

import pytest

from longtail.readers.formats.containers import RawFile, read_table
from longtail.readers.options import Options
from longtail.ui.state import budget, library
from longtail.ui.state.library import Library

DATA = b"y,p\n" + b"0,0.25\n1,0.75\n" * 50
MEMORY = budget.memory_for(read_table(RawFile("f", DATA)))
GREEK = "y,p\nγάτα,0.2\nψάρι,0.7\nγάτα,0.1\n".encode("cp1253")  # noqa: RUF001


@pytest.fixture(autouse=True)
def no_other_visitors(monkeypatch):
    monkeypatch.setattr(budget, "_session_of", WeakKeyDictionary())


def holding(**files):
    mine = Library()
    for name, data in files.items():
        mine.add(name, data)
    mine.read(dict.fromkeys(files, Options()))
    return mine


@pytest.mark.parametrize("limit", [{"size": 500}, {"cells": 199}])
def test_an_upload_has_lower_limits_than_a_local_file(monkeypatch, limit):
    monkeypatch.setattr(budget, "FILE_LIMITS", replace(budget.FILE_LIMITS, **limit))
    packed = gzip.compress(DATA)
    assert "the limit for an upload" in holding(a=packed).files["a"].problem
    assert len(read_table(RawFile("a", packed))) == 100


def test_a_visitor_is_charged_for_memory_and_not_for_the_size_sent(monkeypatch):
    monkeypatch.setattr(budget, "VISITOR_BYTES", 2 * MEMORY)
    mine = holding(**dict.fromkeys("abc", gzip.compress(DATA)))
    assert (mine.usable, mine.memory) == (["a", "b"], 2 * MEMORY)
    assert "past their limit" in mine.files["c"].problem
    del mine.files["a"]
    mine.add("c", DATA)
    assert mine.usable == ["b", "c"]


def test_counts_are_charged_as_the_rows_that_they_stand_for(monkeypatch):
    tallies = b"actual,predicted,count\n0,0,950\n0,1,30\n1,0,8\n1,1,12\n"
    monkeypatch.setattr(budget, "VISITOR_BYTES", 1500 * budget.WORKING_BYTES_PER_ROW)
    mine = holding(a=tallies, b=tallies)
    assert mine.usable == ["a"]
    assert "past their limit" in mine.files["b"].problem


def test_a_full_server_releases_only_visitors_who_left_and_the_earliest_first(monkeypatch):
    monkeypatch.setattr(budget, "SERVER_BYTES", 3 * MEMORY)
    names, connected, closed = iter("abcdef"), set("abcdef"), []
    monkeypatch.setattr(budget, "session_id", names.__next__)
    monkeypatch.setattr(budget, "is_connected", connected.__contains__)
    monkeypatch.setattr(budget, "close_if_disconnected", closed.append)
    visitors = [holding(f=DATA) for _ in range(3)]
    assert "server's memory for uploads is full" in holding(f=DATA).files["f"].problem
    connected -= {"b", "c"}
    assert "is full" in holding(f=DATA + DATA[4:] * 2).files["f"].problem
    assert closed == []  # it would not have helped
    assert holding(f=DATA).usable == ["f"]
    assert (closed, [each.memory for each in visitors]) == (["b"], [MEMORY, 0, MEMORY])


def test_a_session_that_ends_gives_its_share_back(monkeypatch):
    monkeypatch.setattr(budget, "SERVER_BYTES", MEMORY)
    for _ in range(2):
        assert holding(f=DATA).usable == ["f"]
        gc.collect()


def test_files_are_read_one_at_a_time(monkeypatch):
    def read_in_turn(*arguments):
        assert budget._turn.locked()
        return read_table(*arguments)

    monkeypatch.setattr(library, "read_table", read_in_turn)
    assert holding(f=DATA).usable == ["f"]


def test_a_removed_file_is_freed():
    mine = holding(a=DATA, b=DATA)
    table = weakref.ref(mine.files.pop("a").table)
    mine.read({"b": Options()})
    gc.collect()
    assert table() is None


def test_an_upload_is_decoded_again_as_the_visitor_says():
    mine = holding(f=GREEK)
    assert mine.files["f"].can_be_decoded_again
    mine.read({"f": Options(encoding="utf-8")})
    assert mine.comparison is None
    assert "cannot be read as utf-8" in mine.files["f"].problem
    mine.read({"f": Options(encoding="cp1253")})
    assert (set(mine.comparison.classes), mine.usable) == ({"γάτα", "ψάρι"}, ["f"])


def test_ascii_is_not_kept_twice():
    assert not holding(f=DATA).files["f"].can_be_decoded_again


def test_validation_labels_come_from_another_upload():
    mine = holding(test=DATA, held=b"id,p\n7,0.2\n8,0.9\n9,0.3", truth=b"id,y\n8,1\n9,0\n7,0")
    corrections = dict.fromkeys(mine.files, Options())
    mine.read(corrections | {"test": Options(validation=("held",), validation_labels=("truth",))})
    assert mine.serving("truth") == ["test"]
    assert mine.comparison.first.validation.truth.tolist() == [0, 1, 0]
