"""Longtail shows what accuracy hides when classes are imbalanced.

Only the names in `__all__` are public API. Using them imports neither torch nor Streamlit.
"""

from typing import TYPE_CHECKING, Any

from longtail.errors import InputError
from longtail.version import VERSION

if TYPE_CHECKING:
    from longtail.api import (
        Report,
        adjust_prior,
        check,
        compare,
        compare_remedies,
        experiment,
        load_dataset,
        load_rule,
        read,
    )

__version__ = VERSION
__all__ = [
    "InputError",
    "Report",
    "adjust_prior",
    "check",
    "compare",
    "compare_remedies",
    "experiment",
    "load_dataset",
    "load_rule",
    "read",
]


def __getattr__(name: str) -> Any:
    # On first use, so that `longtail --help` and the training process start without pandas.
    if name in __all__:
        from longtail import api

        return getattr(api, name)
    raise AttributeError(f"module 'longtail' has no attribute '{name}'")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
