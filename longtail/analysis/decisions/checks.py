"""Checks of single settings.

Each takes a value as any front end gives it, text included, and the setting's name for messages.
It returns the value in the one form that `Request` holds, or raises `InputError`.
"""

import math
from collections.abc import Collection
from typing import Any

import numpy as np

from longtail.analysis.decisions import priors
from longtail.analysis.decisions.goals import MAXIMIZABLE
from longtail.analysis.metrics.catalogue import f_beta, find_metric
from longtail.errors import InputError
from longtail.prices import HIGHEST_PRICE, ErrorPrices, Price, Prices, PriceTable
from longtail.text import described

MAX_TAU = 10.0


def number(value: Any, option: str) -> float:
    """A finite number."""
    try:
        found = float(value)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{option} takes a number, not {described(value)}.") from None
    if not math.isfinite(found):
        raise InputError(f"{option} must be a finite number, not {found}.")
    return found + 0.0  # which turns -0 into 0


def whole_number(value: Any, option: str) -> int:
    """An integer, which may be written as 3.0."""
    found = number(value, option)
    if found != int(found):
        raise InputError(f"{option} takes a whole number, not {found:g}.")
    return int(found)


def share(value: Any, option: str) -> float:
    """A share above 0 and up to 1."""
    found = number(value, option)
    if not 0 < found <= 1:
        raise InputError(f"{option} takes a share above 0 and up to 1, not {found:g}.")
    return found


def prevalence(value: Any, option: str) -> float:
    """A share that leaves some cases on each side."""
    found = number(value, option)
    if not 0 < found < 1:
        raise InputError(f"{option} takes a share above 0 and below 1, not {found:g}.")
    return found


def tau(value: Any, option: str) -> float:
    """The strength of a prior adjustment, within `MAX_TAU` of 0."""
    found = number(value, option)
    if abs(found) > MAX_TAU:
        raise InputError(f"{option} must be from {-MAX_TAU:g} to {MAX_TAU:g}, not {found:g}.")
    return found


def _is_several(value: Any) -> bool:
    return (
        isinstance(value, Collection)
        and not isinstance(value, str)
        and getattr(value, "ndim", 1) > 0
    )


def switch(value: Any, option: str) -> bool:
    """On or off, from any single value."""
    if _is_several(value):
        raise InputError(f"{option} takes True or False, not {described(value)}.")
    return bool(value)


def name(value: Any, option: str) -> str:
    """One name, as text."""
    if _is_several(value):
        raise InputError(f"{option} takes a name, not {described(value)}.")
    return str(value)


def names(value: Any, option: str) -> tuple[str, ...]:
    """One name or a list of them, without repeats."""
    is_list = _is_several(value) and getattr(value, "ndim", 1) == 1
    return tuple(dict.fromkeys(name(each, option) for each in (value if is_list else [value])))


def assumed_prior(value: Any, option: str) -> priors.Prior:
    """A prior, or `estimate`."""
    return priors.as_prior(value, option, also=["estimate"])


def ranking_metric(value: Any, option: str) -> str:
    """The id of a metric that models can be ranked by."""
    metric = find_metric(name(value, option))
    if not metric.direction:
        raise InputError(
            f"{metric.id} describes a model but does not rank models. Choose another metric."
        )
    return metric.id


def maximized_metric(value: Any, option: str) -> str:
    """The id of a metric that a threshold can be chosen for."""
    if name(value, option) not in MAXIMIZABLE and f_beta(str(value)) is None:
        raise InputError(
            f"{option} takes {', '.join(MAXIMIZABLE)}, or an F-beta such as f2 or f0.5."
        )
    return find_metric(value).id


def prices(value: Any, option: str) -> Prices:
    """Two or three prices, also as text such as `amount:400`, or a table, also as its text.

    A Series is refused, since its index may say otherwise.

    >>> prices("amount:400", "`--cost`")
    ErrorPrices(miss='amount', alarm=400.0, review=None)
    """
    if isinstance(value, PriceTable):
        return value
    if isinstance(value, str) and "\n" in value:
        return PriceTable.from_text(value)
    parts = value.split(":") if isinstance(value, str) else value
    try:
        if not isinstance(parts, list | tuple | np.ndarray) or not 2 <= len(parts) <= 3:
            raise ValueError
        miss, alarm, *review = parts
        found = ErrorPrices(
            _price(miss), _price(alarm), *(_price(r) for r in review if r is not None)
        )
    except (TypeError, ValueError):
        form = "(miss, alarm), as in (10, 1)"
        if isinstance(value, str):
            form = "MISS:ALARM, as in 10:1"
        raise InputError(
            f"{option} takes two prices, {form}, perhaps with a third for a review, or a table of "
            f"prices, not {described(value)}."
        ) from None
    numbers = [price for price in found.given.values() if not isinstance(price, str)]
    if not all(0 <= price < HIGHEST_PRICE for price in numbers) or found.miss == found.alarm == 0:
        raise InputError(f"{option} needs finite prices from 0 up, and not both errors at 0.")
    return found


def _price(value: Any) -> Price:
    """A number, or else a column's name."""
    if _is_several(value):
        raise TypeError
    try:
        return float(value) + 0.0
    except ValueError:
        if not value.strip():
            raise
        return str(value).strip()
