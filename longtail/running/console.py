"""Standard error: messages and progress."""

import sys
from typing import TYPE_CHECKING

from longtail.text import printable

if TYPE_CHECKING:
    from longtail.store.runs import Store


def say(message: str) -> None:
    """Print a line to standard error, without control characters."""
    print(printable(message), file=sys.stderr, flush=True)


def open_store() -> "Store":
    """The cache, with its warnings going to standard error."""
    from longtail.store.location import default_root
    from longtail.store.runs import Store

    return Store(default_root(), lambda message: say(f"Warning: {message}"))
