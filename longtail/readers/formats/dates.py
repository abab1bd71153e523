"""Recognising a column of dates."""

import warnings

import numpy as np
import pandas as pd

from longtail.errors import InputError
from longtail.predictions import Array

_TIME = r"[T ]\d{1,2}:\d\d.*$"
_DAY_FIRST = ("%d/%m/%Y", "%d/%m/%y", "%d-%m-%Y", "%d.%m.%Y")
_MONTH_FIRST = ("%m/%d/%Y", "%m/%d/%y", "%m-%d-%Y")
_CERTAIN = ("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%d-%b-%y",
            "%b %d, %Y", "%B %d, %Y")  # fmt: skip


def dates_in(cells: pd.Series, place: str) -> pd.Series | None:
    """Each cell's day as it is written, if one format fits them all. `cells` are categories."""
    readings = _days(cells.cat.categories)
    if not readings:
        return None
    if len(readings) > 1:
        if len(cells.cat.categories) <= 12:  # then each is a segment, whichever way it is read
            return None
        raise day_or_month_first(place)
    return pd.Series(readings[0][cells.cat.codes]).where(cells.notna())


def day_or_month_first(place: str) -> InputError:
    """The error for dates that read differently with the day or the month first."""
    return InputError(
        f"{place}: its dates could have the day or the month first. Write them as 2024-01-31."
    )


def seconds_in(cells: pd.Series, in_any_form: bool) -> list[Array]:
    """Each cell's date and time in seconds, or NaN: one array for each way to read them.

    Parsing `in_any_form` is slow, and would take a version such as 1.2.10 for a date.
    """
    codes, spellings = pd.factorize(cells.fillna("").str.strip())

    def parsed(form: str, day_first: bool = False) -> list[Array]:
        for some in (spellings[:20], spellings):  # the first few spare us a long failure
            with warnings.catch_warnings(action="ignore"):  # of unknown time zones
                moments = pd.to_datetime(
                    some, format=form, dayfirst=day_first, utc=True, errors="coerce"
                )
            if 2 * moments.isna().sum() >= len(some):
                return []
        return [moments.tz_localize(None).to_numpy()]

    has_digits = 2 * spellings.str.contains("[0-9]").sum() > len(spellings)
    if 2 * spellings.str.match(r"\d{4}-\d\d(-|$)").sum() > len(spellings):
        readings = parsed("ISO8601") or parsed("mixed")
    elif readings := _days(spellings):
        clocks = spellings.str.extract(f"({_TIME})")[0].str[1:].fillna("0:00")
        on_one_day = pd.to_datetime(
            "1970-01-01 " + clocks, format="mixed", utc=True, errors="coerce"
        )
        time_of_day = (on_one_day - pd.Timestamp(0, tz="UTC")).to_numpy()
        readings = [days + time_of_day for days in readings]
    elif in_any_form and has_digits:
        readings = parsed("mixed") + parsed("mixed", day_first=True)
    return [((each - np.datetime64(0, "s")) / np.timedelta64(1, "s"))[codes] for each in readings]


def _days(spellings: pd.Index) -> list[Array]:
    """The spellings' days, under each format that fits them all and reads them differently."""
    days = spellings.str.replace(_TIME, "", regex=True).where(spellings.str.contains("[0-9]"))
    distinct = days.dropna().unique()
    if len(distinct) <= days.isna().sum():  # among dates, a word such as 'unknown' is a gap
        return []
    readings: list[pd.Index] = []
    for form in (*_CERTAIN, *_DAY_FIRST, *_MONTH_FIRST):
        try:
            reading = pd.to_datetime(distinct, format=form)
        except ValueError:
            continue
        if not any(map(reading.equals, readings)):
            readings.append(reading)
    return [pd.Series(reading, distinct).reindex(days).to_numpy() for reading in readings]
