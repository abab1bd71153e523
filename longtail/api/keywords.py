"""Reading the keywords that several public functions share."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import numpy as np

from longtail.analysis.decisions import checks
from longtail.analysis.decisions.request import SETTINGS
from longtail.errors import InputError
from longtail.readers.options import DataOptions
from longtail.spelling import mention
from longtail.text import class_name, described

PathLike = str | Path
DECISION_KEYWORDS = tuple(name for name, setting in SETTINGS.items() if setting.help)
DATA_KEYWORDS = tuple(field.name for field in fields(DataOptions))


def several(value: Any) -> list[Any]:
    if value is None:
        return []
    return list(value) if isinstance(value, list | tuple | set | np.ndarray) else [value]


def class_names(positive: object) -> list[str]:
    names = () if positive is None else checks.names(positive, "`--positive`")
    return [class_name(name) for name in names]


def check_keywords(function: str, given: Iterable[str], known: Sequence[str]) -> None:
    """Refuse a keyword that `**options` took in, and that would otherwise be ignored."""
    for name in given:
        if name not in known:
            close = get_close_matches(name, known, 1, cutoff=0.7)
            hint = f"Did you mean `{close[0]}`?" if close else f"It takes {', '.join(known)}."
            raise InputError(f"{function} has no option `{name}`. {hint}")


def data_options(keywords: Mapping[str, Any]) -> DataOptions:
    """Those of the keywords that say how to read the user's own data.

    >>> data_options({"drop": "id", "no_label": -1, "metric": "f1"}).settings()
    (('no_label', '-1'), ('drop', 'id'))
    """
    values: dict[str, Any] = {}
    for field in fields(DataOptions):
        value, option = keywords.get(field.name), mention(field.name)
        if value is None:
            continue
        if field.name == "no_label":
            values[field.name] = tuple(map(class_name, several(value)))
        elif field.name == "folds":
            values[field.name] = checks.whole_number(value, option)
        elif field.default == ():
            values[field.name] = checks.names(value, option)
        elif field.default is False:
            values[field.name] = checks.switch(value, option)
        else:
            values[field.name] = checks.name(value, option)
    return DataOptions(**values)


def dataset_name(dataset: object) -> str:
    if not isinstance(dataset, str | Path):
        raise InputError(
            f"A dataset is a built-in name or a path, not {described(dataset)}. Save a table as a "
            "file first, or use compare_remedies(estimator, X, y)."
        )
    return str(dataset)


def seed_number(value: object, option: str) -> int:
    seed = checks.whole_number(value, option)
    if seed < 0:
        raise InputError(f"{option} takes whole numbers from 0 up, not {seed}.")
    return seed
