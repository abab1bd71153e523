"""What to look at before shipping the leading model: its cost, its segments and its mistakes."""

import pandas as pd

from longtail.analysis.evaluation import costs
from longtail.analysis.evaluation.result import Result
from longtail.analysis.evaluation.segments import check_segments, segment_table
from longtail.analysis.evaluation.suspects import MOST_LISTED, confident_mistakes
from longtail.analysis.metrics.catalogue import RECALL_WITH_REVIEW
from longtail.errors import InputError
from longtail.panels import figures
from longtail.panels.panel import Panel, Sheet
from longtail.panels.question import NO_MODEL, Scope
from longtail.text import count, percent, shorten
from longtail.wording.prices import (
    breakdown_sentence,
    cuts_sentence,
    rule_sentence,
)
from longtail.wording.segments import (
    method_sentence,
    segments_sentence,
    shipped_rule_sentence,
    small_sentence,
)
from longtail.wording.thresholds import scaled_counts_sentence, whose_rule
from longtail.wording.verdict import run_caption

SCOPE = Scope(NO_MODEL)
MISTAKES_IN_VIEW, COLUMNS_IN_VIEW = 10, 12
ONLY_IF_SHOWN = "Rows are shared only with `--show-rows`."


@SCOPE.question("Where does the cost come from?")
def cost(result: Result) -> Panel:
    """The leader's cost breakdown."""
    name = result.shipping
    if result.pricing is None or not result.has_rule(name):
        return Panel(captions=["A cost takes prices, and a rule that makes decisions."])
    table = costs.breakdown(result, name)
    return Panel(
        breakdown_sentence(result, name),
        figures=[figures.cost(table)] if table["cost"].any() else [],
        sheet=Sheet(pd.DataFrame(), table, "cost.csv"),
    )


@SCOPE.question("Which case gets which action?")
def actions(result: Result, show_rows: bool = True) -> Panel:
    """Which of the leader's cases get which action, under prices that decide."""
    name = result.shipping
    if not (result.request.acts_on_prices and result.binarisation):
        return Panel(captions=["This takes two classes, and prices that make the decisions."])
    if not result.has_scores(name):
        return Panel(captions=[f"{name} gives only its predicted class, which is its action."])
    reading = "Bars show where each side's scores fall. Lines are the rates of a lone threshold."
    by_row = costs.cuts(result) is None
    hidden = by_row and (result.comparison.hides_rows or not show_rows)
    if hidden:
        reading = f"The chart would show single rows. {ONLY_IF_SHOWN}"
    elif by_row:
        reading = (
            "Each mark is a test row, in the colour of its action. Crosses are truly positive and "
            "rings negative, and of many, a sample of each is drawn."
        )
    adjusted = "" if result.rule(name).transform.identity else "Scores are after the adjustment."
    return Panel(
        cuts_sentence(result),
        then=rule_sentence(result, name),
        figures=[] if hidden else [figures.cheapest_actions(result, name)],
        captions=[run_caption(result, name), reading, adjusted, scaled_counts_sentence(result)],
        ships=name,
    )


@SCOPE.question("Does the rule hold in every segment?")
def segments(result: Result) -> Panel:
    """The leader's rule in each segment."""
    name = result.shipping
    check = check_segments(result, name)
    if check is None:
        return Panel(captions=["Segments take a column to go by, and a rule that makes decisions."])
    captions = [
        small_sentence(check),
        "Dashed lines are the overall values. Red is clearly short, and hollow too small to judge.",
        method_sentence(result, name, check),
        "Recall with review counts the positives that are flagged or reviewed."
        * (check.judged_by is RECALL_WITH_REVIEW),
    ]
    return Panel(
        segments_sentence(result, name, check),
        figures=[figures.segments(result, name, check)],
        sheet=Sheet(pd.DataFrame(), segment_table(result), "segments.csv"),
        captions=captions,
    )


@SCOPE.question("Which mistakes is it surest of?")
def mistakes(result: Result) -> Panel:
    """The leader's surest mistakes, if rows may be shown."""
    name = result.shipping
    if result.comparison.hides_rows:
        return Panel(captions=[ONLY_IF_SHOWN])
    try:
        table = confident_mistakes(result, name)
    except InputError as error:
        return Panel(captions=[error.message])
    who = whose_rule(result, name)
    if table.empty:
        return Panel(f"{who} makes no mistake on these rows.")
    shown = table.iloc[:MISTAKES_IN_VIEW, :COLUMNS_IN_VIEW].map(_cell)
    if "confidence" in shown:
        shown["confidence"] = table["confidence"].iloc[:MISTAKES_IN_VIEW].map(percent)
    shown = shown.set_index("row " + shown.pop("row"))
    held = f"its {MOST_LISTED:,} surest" if len(table) == MOST_LISTED else f"all {len(table):,}"
    return Panel(
        f"Check the labels of these rows first: they are the surest mistakes of {who}."
        if table.get("confidence", pd.Series([1.0])).iloc[0] > 0.5
        else f"{who} is sure of none of its {count(len(table), 'mistake')}.",
        sheet=Sheet(shown, table, "mistakes.csv"),
        captions=[
            f"Its surest mistakes come first. The download has {held}, with every column.",
            shipped_rule_sentence(result, name),
        ],
    )


def _cell(value: object) -> str:
    if isinstance(value, float):
        return "" if pd.isna(value) else f"{value:.10g}"
    return "" if value is None else shorten(str(value), 60)
