"""Reading the keywords that several public functions share."""

from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from longtail.analysis.decisions import checks
from longtail.analysis.decisions.request import SETTINGS
from longtail.errors import InputError
from longtail.readers.options import DataOptions, Option, Record
from longtail.spelling import mention
from longtail.text import class_name, described

PathLike = str | Path
DECISION_KEYWORDS = tuple(name for name, setting in SETTINGS.items() if setting.help)
DATA_KEYWORDS = tuple(DataOptions.declared())


def several(value: Any) -> list[Any]:
    """A keyword's value as a list, whether it was one item, many or None."""
    if value is None:
        return []
    is_list = isinstance(value, list | tuple | set) or getattr(value, "ndim", 0) == 1
    return list(value) if is_list else [value]


def class_names(positive: object) -> list[str]:
    """The classes that `positive` names, each in its one spelling."""
    names = () if positive is None else checks.names(positive, "`--positive`")
    return [class_name(name) for name in names]


def check_keywords(function: str, given: Iterable[str], known: Sequence[str]) -> None:
    """Refuse a keyword that `**options` took in, and that would otherwise be ignored."""
    for name in given:
        if name not in known:
            close = get_close_matches(name, known, 1, cutoff=0.7)
            hint = f"Did you mean `{close[0]}`?" if close else f"It takes {', '.join(known)}."
            raise InputError(f"{function} has no option `{name}`. {hint}")


def options_from(record: type[Record], keywords: Mapping[str, Any]) -> Record:
    """A record of reading options, from those of the keywords that it declares.

    >>> options_from(DataOptions, {"drop": "id", "no_label": -1, "metric": "f1"}).settings()
    (('no_label', '-1'), ('drop', 'id'))
    """
    values: dict[str, Any] = {}
    for name, option in record.declared().items():
        if (value := keywords.get(name)) is None:
            continue
        if option.several:  # a file may be given twice, for two models
            values[name] = [_checked(each, name, option) for each in several(value)]
        else:
            values[name] = _checked(value, name, option)
    return record.of(values)


def _checked(value: object, name: str, option: Option) -> object:
    check = {"": checks.switch, "K": checks.whole_number}.get(option.takes, checks.name)
    checked = check(value, mention(name))
    return class_name(checked) if option.takes in ("CLASS", "VALUE") else checked


def dataset_name(dataset: object) -> str:
    """A dataset's name or path as text. A table in memory is refused."""
    if not isinstance(dataset, str | Path):
        raise InputError(
            f"A dataset is a built-in name or a path, not {described(dataset)}. Save a table as a "
            "file first, or use compare_remedies(estimator, X, y)."
        )
    return str(dataset)


def seed_number(value: object, option: str) -> int:
    """A seed, checked to be a whole number from 0 up."""
    seed = checks.whole_number(value, option)
    if seed < 0:
        raise InputError(f"{option} takes whole numbers from 0 up, not {seed}.")
    return seed
