"""Recognising a column of dates."""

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
    return InputError(
        f"{place}: its dates could have the day or the month first. Write them as 2024-01-31."
    )


def seconds_in(cells: pd.Series) -> list[Array]:
    """Each cell's date and time in seconds, or NaN: one array for each way to read them."""
    codes, spellings = pd.factorize(cells.fillna("").str.strip())
    is_iso = spellings.str.match(r"\d{4}-\d\d(-|$)")
    if 2 * is_iso.sum() > len(spellings):
        moments = pd.to_datetime(spellings, format="ISO8601", utc=True, errors="coerce")
        readings = [moments.tz_localize(None).to_numpy()]
    elif readings := _days(spellings):
        clocks = spellings.str.extract(f"({_TIME})")[0].str[1:].fillna("0:00")
        on_one_day = pd.to_datetime(
            "1970-01-01 " + clocks, format="mixed", utc=True, errors="coerce"
        )
        time_of_day = (on_one_day - pd.Timestamp(0, tz="UTC")).to_numpy()
        readings = [days + time_of_day for days in readings]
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
