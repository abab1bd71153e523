"""An exported rule, opened again. The source that it carries is never run."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from longtail.errors import InputError
from longtail.predictions import Array
from longtail.reports import deciding
from longtail.reports.rule import FORMAT, PRICED_VERSION
from longtail.text import described

_KEYS = {"model", "columns", "column_classes", "scored_class", "numbered_truth", "percentages",
         "prediction_column", "decimal_comma", "positive", "threshold", "requirement"}  # fmt: skip
_OLD_GOALS = {
    "min_recall": r"a recall of at least ([\d.]+)%",
    "min_precision": r"a precision of at least ([\d.]+)%",
    "min_specificity": r"a specificity of at least ([\d.]+)%",
    "flag_share": r"flagging at most ([\d.]+)%",
}
"""As the rules that lack `requirement` spell it."""


@dataclass(frozen=True, eq=False, repr=False)
class LoadedRule:
    """A decision rule, ready to apply. `document` is its JSON."""

    document: dict[str, Any]

    def decide(self, scores: Any, columns: Any = None) -> Array:
        """Each case's decision, as text: a class, or an action such as 'review'.

        Args:
            scores: laid out as those that the rule was made from. A frame is matched by its
                headers, and an array by its order.
            columns: a frame or a dict with any prices that vary by row, if `scores` lacks them.
        """
        with _as_input_errors():
            return deciding.decide(scores, self.document, columns)

    def scores(self, scores: Any) -> Array:
        """What `decide` makes of these: a column for each of the rule's classes."""
        with _as_input_errors():
            return deciding.by_class(scores, self.document)

    def __repr__(self) -> str:
        goal = self.document["chosen"]["goal"]
        return f"<the rule of {self.document['model']}{f', for {goal}' if goal else ''}>"


@contextmanager
def _as_input_errors() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise InputError(str(error)) from None


def load_rule(path: str | PathLike[str] | Mapping[str, Any] | LoadedRule) -> LoadedRule:
    """Open a decision rule from any version of Longtail, ready to apply to new scores.

    Args:
        path: the rule's file, or what `Report.rule` returned.

    >>> from longtail import compare
    >>> report = compare(["ok", "ok", "spam"], {"a": [0.1, 0.2, 0.4]}, maximize="f1")
    >>> load_rule(report.rule()).decide([0.25, 0.35]).tolist()
    ['ok', 'spam']
    """
    if isinstance(path, LoadedRule):
        return path
    if not isinstance(path, str | PathLike | Mapping):
        raise InputError(f"A rule is a file's path or a dict, not {described(path)}.")
    name = "This dict" if isinstance(path, Mapping) else str(path)
    try:
        stored = dict(path) if isinstance(path, Mapping) else json.loads(Path(path).read_bytes())
        is_newer = stored["format"] == FORMAT and stored["format_version"] > PRICED_VERSION
        if not is_newer:
            return LoadedRule(_checked(_upgraded(stored)))
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}.") from None
    except (AttributeError, LookupError, TypeError, ValueError):
        message = f"{name} is not a whole Longtail rule. Export one with --format rule."
        raise InputError(message) from None
    raise InputError(f"{name} is from a newer Longtail. Upgrade this one to open it.")


def _checked(document: dict[str, Any]) -> dict[str, Any]:
    """A rule that lacks a key, or cannot decide one case, is damaged."""
    if missing := _KEYS - document.keys() or {"goal", "deployment"} - document["chosen"].keys():
        raise KeyError(missing)
    one_case = np.full((1, len(document["classes"])), 0.5)
    deciding.decide_by_class(one_case, document, dict.fromkeys(deciding.price_columns(document), 1))
    return document


def _upgraded(stored: dict[str, Any]) -> dict[str, Any]:
    """The first rules said some things only in their source, and their goal only in words."""
    if "columns" in stored:
        return stored
    source, lone, goal = stored["numpy"], stored["scored_class"], stored["chosen"]["goal"] or ""
    found = {setting: re.match(words, goal) for setting, words in _OLD_GOALS.items()}
    return stored | {
        "columns": [],
        "column_classes": stored["classes"] if lone is None else [lone],
        "numbered_truth": False,
        "prediction_column": None,
        "percentages": "given as percentages" in source,
        "decimal_comma": False,
        "offsets": stored["offsets"] if '"offsets"' in source else [0] * len(stored["classes"]),
        "requirement": {name: float(f"{said[1]}e-2") for name, said in found.items() if said},
    }
