"""The text report."""

import io

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from longtail.analysis.evaluation.operating import threshold_spread
from longtail.analysis.evaluation.ranking import Ranking, basis
from longtail.analysis.evaluation.result import Result
from longtail.analysis.metrics.catalogue import METRICS
from longtail.predictions import frequency_order
from longtail.reports.data import report_notes
from longtail.text import count, listing, percent, printable
from longtail.wording.notes import ALERTS
from longtail.wording.sentences import expected_sentence, threshold_text

SUMMARY = {
    "accuracy": "Accuracy", "balanced_accuracy": "Balanced", "macro_f1": "Macro F1",
    "head_accuracy": "Head", "tail_accuracy": "Tail", "tail_share": "Tail share",
    "tail_precision": "Tail prec.", "roc_auc": "ROC AUC", "log_loss": "Log loss",
}  # fmt: skip
TWO_SIDED_SUMMARY = {
    "accuracy": "Accuracy", "balanced_accuracy": "Balanced", "precision": "Precision",
    "recall": "Recall", "specificity": "Specif.", "f1": "F1", "roc_auc": "ROC AUC",
    "average_precision": "Avg prec.", "cost": "Cost",
}  # fmt: skip


def text_table(headings: list[str], rows: list[list[str]], left: int = 1) -> str:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for index, heading in enumerate(headings):
        table.add_column(Text(printable(heading)), justify="left" if index < left else "right")
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    output = io.StringIO()
    Console(file=output, width=400, color_system=None, force_jupyter=False).print(table)
    return "\n".join(line.rstrip() for line in output.getvalue().splitlines())


def describe(result: Result) -> str:
    """What was scored, and how, in a line."""
    comparison, decision = result.comparison, result.decision
    settings, parts = comparison.settings, []
    if "dataset" in settings and comparison.train_counts is not None:
        total = int(comparison.train_counts.sum())
        parts += [
            f"{settings['dataset']} at ratio {settings['ratio']:.4g}",
            count(total, "training row"),
            count(comparison.seed_count, "seed"),
        ]
    rows = dict.fromkeys(f"{len(run.test.truth):,}" for run in comparison.runs)
    mix = decision.deployment or comparison.deployment
    parts += [
        f"{listing(rows, 4, 'or')} test rows",
        f"scored under {'the ' + mix if isinstance(mix, str) else 'a custom'} mix",
    ]
    if result.task.positive_name:
        parts.append(f"positive: {result.task.positive_name}")
    if decision.assume:
        assumed = decision.assume if isinstance(decision.assume, str) else "custom"
        parts.append(f"assumed prior: {assumed}, tau {decision.tau:g}")
    if decision.goal:
        parts.append(f"each threshold chosen for {decision.goal}")
    if decision.best_shift_for:
        parts.append("each model at its best boundary shift")
    return ", ".join(parts)


def text_report(ranking: Ranking) -> str:
    result = ranking.result
    notes = [
        note
        for note in report_notes(ranking)
        if note.code != "approximate_interval" or ranking.metric.id == "ece"
    ]
    sections = [
        printable(describe(result)),
        printable(ranking.verdict()),
        "\n".join(f"Warning: {printable(n.message)}" for n in notes if n.code in ALERTS),
        _ranking(ranking),
        _summary(result),
        _thresholds(result),
        _per_class(result),
        "\n".join(f"Note: {printable(n.message)}" for n in notes if n.code not in ALERTS),
    ]
    return "\n\n".join(filter(None, sections)) + "\n"


def _ranking(ranking: Ranking) -> str:
    show = ranking.metric.show
    rows = [
        [
            str(row.rank),
            row.model,
            show(row.value),
            f"{show(row.low)} to {show(row.high)}",
            percent(row.p_best, 0),
        ]
        for row in ranking.table().itertuples()
    ]
    headings = ["#", "Model", ranking.metric.label, "Interval", "Chance first"]
    return f"{text_table(headings, rows, left=2)}\n({basis(ranking.result)})" if rows else ""


def _summary(result: Result) -> str:
    values = result.table().dropna(axis=1, how="all")
    titles = SUMMARY if result.task.positive is None else TWO_SIDED_SUMMARY
    shown = [metric for metric in titles if metric in values]
    rows = [[name, *(METRICS[m].show(values.loc[name, m]) for m in shown)] for name in result.names]
    return text_table(["Model", *(titles[metric] for metric in shown)], rows)


def _thresholds(result: Result) -> str:
    rows = []
    for name, outcomes in result.outcomes.items():
        if (threshold := outcomes[0].rule.threshold) is not None:
            spread = threshold_spread(outcomes[0])
            moves = (
                f" ({threshold_text(spread[0])} to {threshold_text(spread[1])})" if spread else ""
            )
            rows.append([name, threshold_text(threshold) + moves, expected_sentence(outcomes)])
    if not rows:
        return ""
    table, goal = text_table(["Model", "Threshold", "Outcome"], rows, left=3), result.decision.goal
    whose = "; the first seed's is shown" if result.comparison.seed_count > 1 else ""
    return (
        f"{table}\n(each chosen for {goal}, with its range under resampling{whose})"
        if goal
        else table
    )


def _per_class(result: Result) -> str:
    if not 2 < len(result.classes) <= 30 or len(result.names) > 8:
        return ""
    trained, tested = result.task.train_counts, result.test_rows(result.names[0])
    counts = tested if trained is None else trained
    recalls = [result.per_class(name) for name in result.names]
    rows = [
        [
            result.classes[index],
            f"{counts[index]:,g}",
            *(percent(recall[index]) for recall in recalls),
        ]
        for index in frequency_order(counts)
    ]
    return text_table(
        ["Accuracy by class", "Test" if trained is None else "Train", *result.names], rows
    )
