"""The text report."""

import io
from collections.abc import Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from longtail.analysis.evaluation import costs
from longtail.analysis.evaluation.effects import PLAIN, effects_of
from longtail.analysis.evaluation.operating import threshold_spread
from longtail.analysis.evaluation.result import Result
from longtail.analysis.evaluation.segments import charted_metrics, check_segments
from longtail.analysis.metrics.catalogue import SUMMARY, TWO_SIDED_SUMMARY
from longtail.notes import Level
from longtail.predictions import frequency_order
from longtail.spelling import Spelling
from longtail.text import percent, printable, probability_text, share_text
from longtail.wording.effects import (
    CHANGES_KEY,
    change_rows,
    effect_heading,
    effects_sentence,
    lacking_sentence,
)
from longtail.wording.notes import all_notes
from longtail.wording.prices import breakdown_sentence, cuts_sentence, rule_sentence
from longtail.wording.segments import method_sentence, segment_name, segments_sentence
from longtail.wording.settings import describe
from longtail.wording.thresholds import outcome_phrase, threshold_text, whose_run
from longtail.wording.verdict import basis, before_tuning, verdict

MOST_CELLS = 8


def text_table(
    headings: Sequence[str | tuple[str, ...]], rows: list[list[str]], left: int = 1
) -> str:
    """Rows as aligned plain text. A heading of several lines is a tuple."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for index, heading in enumerate(headings):
        lines = "\n".join(map(printable, [heading] if isinstance(heading, str) else heading))
        table.add_column(Text(lines), justify="left" if index < left else "right")
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    output = io.StringIO()
    Console(file=output, width=400, color_system=None, force_jupyter=False).print(table)
    return "\n".join(line.rstrip() for line in output.getvalue().splitlines())


def text_report(result: Result, spell: Spelling) -> str:
    """The whole result as text.

    Notes on metrics that the models are not ranked by are left to the JSON report.
    """
    notes = [n for n in all_notes(result) if not n.metrics or result.metric.id in n.metrics]

    def lines(level: Level, heading: str) -> str:
        messages = (printable(spell(note.message)) for note in notes if note.level == level)
        return "\n".join(f"{heading}: {message}" for message in messages)

    sections = [
        printable(describe(result)),
        printable(spell(verdict(result))),
        lines("warning", "Warning"),
        _effects(result, spell),
        _ranking(result),
        _summary(result),
        _thresholds(result),
        _cheapest_actions(result),
        _breakdown(result),
        _segments(result),
        _per_class(result),
        lines("info", "Note"),
    ]
    return "\n\n".join(filter(None, sections)) + "\n"


def _effects(result: Result, spell: Spelling) -> str:
    effects = effects_of(result)
    if not effects:
        return ""
    headings = [effect_heading(effect) for effect in effects]
    table = text_table([f"Change from {PLAIN}", *headings], change_rows(result, effects))
    words = f"{effects_sentence(result, effects)} {lacking_sentence(result, effects)}".strip()
    return f"{table}\n({CHANGES_KEY})\n{printable(spell(words))}"


def _ranking(result: Result) -> str:
    show, ranking = result.metric.show, result.ranking()
    has_rivals = len(ranking.order) > 1
    rows = [
        [
            str(row.rank),
            row.model,
            show(row.value),
            f"{show(row.low)} to {show(row.high)}",
            *([probability_text(row.p_best), ranking.label(row.model)] if has_rivals else []),
        ]
        for row in result.standings().itertuples()
    ]
    headings = ["#", "Model", result.metric.label, "Interval"]
    headings += ["Chance first", "Standing"] if has_rivals else []
    key = "; ".join(filter(None, (before_tuning(result), basis(result))))
    return f"{text_table(headings, rows, left=2)}\n({key})" if rows else ""


def _summary(result: Result) -> str:
    values = result.table().dropna(axis=1, how="all")
    usual = TWO_SIDED_SUMMARY if result.binarisation else SUMMARY
    priced = (metric for metric in result.metrics if metric.priced)
    shown = [metric for metric in (*usual, *priced) if metric.id in values]
    rows = [[name, *(m.show(values.loc[name, m.id]) for m in shown)] for name in result.names]
    table = text_table(["Model", *(metric.short_label or metric.label for metric in shown)], rows)
    key = "; ".join(metric.short_key for metric in shown if metric.short_key)
    return f"{table}\n({key})" if key else table


def _thresholds(result: Result) -> str:
    rows = []
    for name in result.names:
        threshold, spread = result.rule(name).threshold, threshold_spread(result, name)
        if threshold is not None:
            moves = f" ({' to '.join(map(threshold_text, spread))})" if spread else ""
            rows.append([name, threshold_text(threshold) + moves, outcome_phrase(result, name)])
    if not rows:
        return ""
    whose = whose_run(result)
    table = text_table(["Model", f"Threshold{whose}", f"Outcome{whose}"], rows, left=3)
    if goal := result.request.goal:
        return f"{table}\n(each chosen for {goal}, with its range under resampling)"
    return table


def _cheapest_actions(result: Result) -> str:
    if not result.request.acts_on_prices:
        return ""
    lines = [cuts_sentence(result)] if result.binarisation else []
    lines += [rule_sentence(result, name) for name in result.ranking().order]
    return "\n".join(map(printable, lines))


def _breakdown(result: Result) -> str:
    name = result.shipping
    if result.pricing is None or not result.has_rule(name):
        return ""
    table, sentence = costs.breakdown(result, name), printable(breakdown_sentence(result, name))
    paying, total = table[table["cost"] > 0], table["cost"].sum()
    rows = [
        [true, action, f"{size:,}", costs.COST.show(cost), percent(cost / total)]
        for true, action, size, _, cost in paying.head(MOST_CELLS).itertuples(index=False)
    ]
    if not rows:
        return sentence
    headings = ["True class", "Action", "Rows", "Cost a case", "Of the cost"]
    more = f"\n(the dearest {MOST_CELLS} of {len(paying):,})" * (len(paying) > MOST_CELLS)
    return f"{sentence}\n{text_table(headings, rows, left=2)}{more}"


def _segments(result: Result) -> str:
    name = result.shipping
    check = check_segments(result, name)
    if check is None:
        return ""
    metrics = charted_metrics(result, name)
    rows = [["all rows", "", f"{check.rows:,}"]]
    for segment in check.every:
        remark = "" if segment.standing == "no clear shortfall" else segment.standing
        rows.append([segment_name(segment), remark or "", f"{segment.rows:,}"])
    for metric in metrics:
        for row, estimate in zip(rows, check.estimates(metric), strict=True):
            value, low, high = map(metric.show, estimate)
            row.append(value if low == "–" else f"{value} ({low} to {high})")
    table = text_table(["Segment", "", "Rows", *(metric.label for metric in metrics)], rows, left=2)
    sentence, method = segments_sentence(result, name, check), method_sentence(result, name, check)
    return f"{printable(sentence)}\n{table}\n({printable(method)})"


def _per_class(result: Result) -> str:
    if not result.has_decisions(result.shipping) and result.request.acts_on_prices:
        return ""
    if not 2 < len(result.classes) <= 30 or len(result.names) > 8:
        return ""
    counts = result.frequencies
    counted = "Test" if result.train_counts is None else "Train"
    sizes = [f"{size:,g}" for size in counts]
    if result.frequencies_are_weights:
        counted, sizes = "Weighted share", list(map(share_text, counts / counts.sum()))
    recalls = [result.per_class(name) for name in result.names]
    rows = [
        [
            result.classes[index],
            sizes[index],
            *(percent(recall[index]) for recall in recalls),
        ]
        for index in frequency_order(counts)
    ]
    return text_table(["Accuracy by class", counted, *result.names], rows)
