"""Remembering, with many threads at once."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from longtail.memo import Memo


def test_visitors_who_ask_at_once_share_one_computation():
    memo, made, visitors = Memo(4), [], threading.Barrier(30)

    def make():
        made.append(object())
        threading.Event().wait(0.2)  # while the others ask
        return made[-1], memo("another", lambda: 2)

    def ask(_):
        visitors.wait()
        return memo("view", make)

    with ThreadPoolExecutor(30) as pool:
        assert set(pool.map(ask, range(30))) == {(made[0], 2)}
    assert len(made) == 1


def test_a_failure_is_not_remembered_and_holds_nobody_up():
    memo = Memo(4)
    with pytest.raises(ZeroDivisionError):
        memo("view", lambda: 1 / 0)
    assert memo.peek("view") is None
    assert memo("view", lambda: 3) == memo.peek("view") == 3
