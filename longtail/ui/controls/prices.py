"""Controls for prices: of a miss, a false alarm and a review, or a whole table."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from longtail.analysis.decisions.pricing import Pricing
from longtail.analysis.decisions.query import GOAL_PARAMETERS
from longtail.analysis.evaluation.result import Result
from longtail.errors import InputError
from longtail.predictions import Details
from longtail.prices import REVIEW, ErrorPrices, Price, PriceTable
from longtail.readers import price_tables
from longtail.readers.formats.containers import RawFile
from longtail.text import short_names
from longtail.ui.controls import numbers, widgets
from longtail.ui.markup import markdown_safe
from longtail.ui.state import budget, url
from longtail.ui.streamlit_internals import take_uploads
from longtail.wording.settings import for_page

MOST_IN_A_LINK = 30
"""Classes of a table. The URL holds its every cell."""
LIMITS = (1e-6, 1e12)
_FIXED = ""


def kinds(result: Result) -> None:
    """Draw the choice between prices for the two errors and a table, and the chosen one's boxes."""
    classes, asked = result.comparison.classes, url.request().cost
    offered = {"errors": "A miss and a false alarm"} if result.binarisation else {}
    if len(classes) <= MOST_IN_A_LINK:
        offered["table"] = "A table of classes and actions"
    chosen = "table" if isinstance(asked, PriceTable) else "errors" * (url.get("goal") == "cost")

    def changed(kind: str | None) -> None:
        kept = _keep_typed_prices()
        if kind == "table":
            _use_table(_kept_or_new_table(kept.get("cost", ""), classes), len(classes))
        elif kind == "errors":
            typed = {name: kept.get(name) for name in ErrorPrices._fields}
            url.put(**_nothing_else() | typed | {"cost": None, "goal": "cost"})
        else:
            url.put(**_nothing_else(), cost=None)

    with st.container(gap="xsmall"):
        if offered:
            widgets.pills(
                "prices", "Prices for", offered, chosen if chosen in offered else None, changed
            )
        if "table" not in offered:
            st.caption(
                f"For more than {MOST_IN_A_LINK} classes, give a table to `longtail report --cost`."
            )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        fault = of_errors(result) if chosen == "errors" else ""
    numbers.say_fault(fault)
    with st.container(gap="xsmall"):
        if isinstance(asked, PriceTable):
            _grid(asked)
            _table_upload(classes)
            calibration()


def _keep_typed_prices() -> dict[str, str]:
    """Each kind's last prices, by parameter, so that trying another kind loses none."""
    kept: dict[str, str] = st.session_state.setdefault("prices.kept", {})
    for parameters in (("cost",), ErrorPrices._fields):
        if any(map(url.get, parameters)):
            kept.update({name: url.get(name) for name in parameters})
    return {name: text for name, text in kept.items() if text}


def _kept_or_new_table(text: str, classes: Sequence[str]) -> PriceTable:
    try:
        table = PriceTable.from_text(text)
        Pricing.of_table(table, classes, np.arange(len(classes)))  # refuses other classes
    except InputError:
        return price_tables.price_table_of(1 - np.eye(len(classes)), classes)
    return table


def _nothing_else() -> dict[str, url.Value]:
    """What prices take the place of."""
    return dict.fromkeys((*GOAL_PARAMETERS, "threshold", "metric", "shift"))


def _use_table(table: PriceTable, classes: int) -> None:
    binary_only = dict.fromkeys(("positive", "prevalence") if classes > 2 else ())
    url.put(**_nothing_else(), **binary_only, cost=table.as_text())


def of_errors(result: Result) -> str:
    """Boxes for a miss, an alarm and a review. Returns what is wrong with an entry, if anything.

    They show what was asked, so that a price which was set aside can be put right.
    """
    prices, details = url.request().cost, result.comparison.cases.details
    if not isinstance(prices, ErrorPrices):
        return ""
    columns, faults = details.numeric_names if details else [], []
    for name, price in (("miss", prices.miss), ("alarm", prices.alarm)):
        label = f"{name.capitalize()} cost"
        by_row = price if isinstance(price, str) else _FIXED
        with st.container(
            horizontal=True, vertical_alignment="bottom", width="content", gap="xsmall"
        ):
            if columns or by_row:
                options = {_FIXED: "Fixed"} | widgets.shortened([*columns, by_row])
                changed = partial(_price_by, name, by_row, details)
                widgets.menu(f"{name}.column", f"{label} by", options, by_row, changed, width=118)
            if not isinstance(price, str):
                faults.append(numbers.number(name, label, price, LIMITS, width=118))
    faults.append(_review_price(prices.review, columns))
    if not prices.flat:
        calibration()
    return next(filter(None, faults), "")


def _price_by(parameter: str, old: str, details: Details | None, new: str) -> None:
    """A fixed price starts from the mean of the column that it replaces."""
    price = new or None
    if details and not new:
        with suppress(InputError):  # the column held no prices
            price = f"{max(details.prices(old).mean(), LIMITS[0]):.3g}"
    url.put(**{parameter: price})


def _review_price(price: Price | None, columns: Sequence[str]) -> str:
    """It may also be empty, or a column's name."""
    shown = f"{price:.12g}" if isinstance(price, float) else price or ""

    def cleaned(entry: str) -> str:
        if entry in ("", *columns):
            return entry
        return f"{numbers.typed_number(entry, 0, LIMITS[1]):.12g}"

    look = {"placeholder": "None", "width": 118}
    return numbers.checked_text("review", "Review cost", shown, cleaned, **look)


def calibration() -> None:
    """Draw the switch that calibrates probabilities before prices are applied to them."""
    explanation = "The cheapest action is worked out from the probabilities, so they must be right."
    widgets.toggle("calibrate", "Calibrated", url.flag("calibrate"), help=explanation)


def _grid(table: PriceTable) -> None:
    """An editor holds its edits as changes from the table that it began with.

    So it keeps that one, and the visitor's place in it, until the URL moves on without it.
    """
    state = st.session_state
    number, start, shown = state.get("prices.grid", (0, table, table))
    if shown != table or f"prices.grid.{number}" not in state:
        number, start = number + 1, table
    state["prices.grid"], key = (number, start, table), f"prices.grid.{number}"

    def edited() -> None:
        cells = np.array(start.cells)
        try:
            for row, changes in state[key]["edited_rows"].items():
                for column, entry in changes.items():
                    cells[int(row), int(column)] = numbers.typed_number(entry or "")
            new = replace(start, cells=tuple(map(tuple, cells.tolist())))
        except InputError as error:
            state["prices.fault"] = f"{error.message} The last good prices are in use."
            url.put()
        else:
            state["prices.grid"] = number, start, PriceTable.from_text(new.as_text())
            url.put(cost=new.as_text())

    places = list(map(str, range(len(start.actions))))
    frame = pd.DataFrame(start.cells, pd.Index(start.classes, name="True class"), places)
    headings = {
        place: st.column_config.TextColumn(label, required=True, alignment="right")
        for place, label in zip(places, short_names(start.actions, 20), strict=True)
    }
    st.caption(
        "Each cell is the price of an action (across) for a true class (down). Type over it."
    )
    st.data_editor(
        frame.map("{:.15g}".format),  # as text, since a column of numbers reads 0,5 as 5
        key=key,
        on_change=edited,
        column_config=headings,
        disabled=["_index"],
        width="content",
    )
    _review_button(table)


def _review_button(table: PriceTable) -> None:
    if REVIEW in table.classes:
        return
    if REVIEW in table.actions and len(table.actions) > 2:
        place = table.actions.index(REVIEW)
        label, actions = "Remove review", table.actions[:place] + table.actions[place + 1 :]
        cells = tuple(row[:place] + row[place + 1 :] for row in table.cells)
    elif REVIEW not in table.actions:
        cheap = min(price for row in table.cells for price in row if price) / 4
        label, actions = f"Add a review action, at {cheap:g} to start", (*table.actions, REVIEW)
        cells = tuple((*row, cheap) for row in table.cells)
    else:
        return
    if any(map(any, cells)):
        changed = {"cost": PriceTable(table.classes, actions, cells).as_text()}
        st.button(
            label, on_click=url.put, kwargs=changed, type="tertiary", icon=":material/person:"
        )


def _table_upload(classes: Sequence[str]) -> None:
    state = st.session_state
    round_ = state.setdefault("prices.round", 0)
    key = f"prices.upload.{round_}"

    def received() -> None:
        state["prices.round"] = round_ + 1  # a new, empty box: the prices are in the grid
        try:
            for name, data in take_uploads([state[key]]):
                with budget.turn_to_read():
                    table = price_tables.read_price_table(RawFile(name, data))
                Pricing.of_table(table, classes, np.arange(len(classes)))  # refuses other classes
                if len(table.actions) > 2 * MOST_IN_A_LINK:
                    raise InputError(
                        f"{name} has more than {2 * MOST_IN_A_LINK} actions, the limit here."
                    )
                _use_table(table, len(classes))
        except InputError as error:
            state["prices.fault"] = error.message
            url.put()

    with st.container():
        if fault := state.pop("prices.fault", None):
            st.error(markdown_safe(for_page(fault)))
    st.file_uploader(
        "Or a file of prices, laid out the same way",
        key=key,
        on_change=received,
        max_upload_size=price_tables.LIMITS.size >> 20,
    )
