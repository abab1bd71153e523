"""Standard error: messages and progress."""

import sys
from typing import TYPE_CHECKING

from longtail.text import printable

if TYPE_CHECKING:
    from longtail.store.runs import Store


def say(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)


def open_store() -> "Store":
    from longtail.store.location import default_root
    from longtail.store.runs import Store

    return Store(default_root(), lambda message: say(f"Warning: {message}"))
