"""Recognising a column of dates."""

import pandas as pd

from longtail.errors import InputError

_TIME = r"[T ]\d{1,2}:\d\d.*$"
_DAY_FIRST = ("%d/%m/%Y", "%d/%m/%y", "%d-%m-%Y", "%d.%m.%Y")
_MONTH_FIRST = ("%m/%d/%Y", "%m/%d/%y", "%m-%d-%Y")
_CERTAIN = ("%Y-%m-%d", "%Y/%m/%d", "%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%d-%b-%y", "%b %d, %Y",
            "%B %d, %Y")  # fmt: skip


def dates_in(cells: pd.Series, place: str) -> pd.Series | None:
    """Each cell's day as it is written, if one format fits them all. `cells` are categories."""
    spellings = cells.cat.categories
    days = spellings.str.replace(_TIME, "", regex=True).where(spellings.str.contains("[0-9]"))
    distinct = days.dropna().unique()
    if len(distinct) <= days.isna().sum():  # among dates, a word such as 'unknown' is a gap
        return None
    readings = []
    for form in (*_CERTAIN, *_DAY_FIRST, *_MONTH_FIRST):
        try:
            readings.append(pd.to_datetime(distinct, format=form))
        except ValueError:
            continue
    if not readings:
        return None
    if not all(reading.equals(readings[0]) for reading in readings):
        if len(spellings) <= 12:  # then each is a segment, whichever way it is read
            return None
        raise InputError(
            f"{place}: its dates could have the day or the month first. Write them as 2024-01-31."
        )
    of_spelling = pd.Series(readings[0], distinct).reindex(days).to_numpy()
    return pd.Series(of_spelling[cells.cat.codes]).where(cells.notna())
