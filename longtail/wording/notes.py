"""What a reader should know before trusting a result."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from longtail.analysis.evaluation.result import Result
from longtail.analysis.uncertainty.resampling import RESAMPLES
from longtail.predictions import Note
from longtail.text import count, listing, percent, quoted

FEW_ROWS = 30
ALERTS = frozenset(
    {"goal_not_met", "goal_missed", "everything_flagged", "tuning_changes_winner",
     "scores_run_backwards", "unpaired", "pooled_rows"}
)  # fmt: skip
"""The notes that could change which model ships. Reports put them first."""


def warnings(result: Result) -> list[Note]:
    """The notes that bear on any page. They cost next to nothing."""
    return [*_small_classes(result), *_thresholds(result)]


def all_notes(result: Result) -> list[Note]:
    checks = (warnings, _missed_goals, _backwards, _method, _undefined)
    return [*result.comparison.notes, *(note for check in checks for note in check(result))]


def doubts(result: Result) -> list[Note]:
    """Signs that users' files do not mean what they were read as."""
    return [*(note for note in result.comparison.notes if note.code in ALERTS), *_backwards(result)]


def _backwards(result: Result) -> Iterator[Note]:
    classes = result.comparison.classes
    for name, (run, *_) in result.comparison.models.items():
        if run.seed is None and len(classes) == 2 and result.value(name, "roc_auc") < 0.4:
            scored = run.test.scored_class
            fix = (
                "Its columns may be matched to the wrong classes. Name them after the classes, or "
                "choose the positive's column alone with --score."
                if scored is None
                else f"If its score is for '{classes[1 - scored]}', say so with --score-class."
            )
            yield Note("scores_run_backwards", f"{name} ranks worse than chance. {fix}")


def _missed_goals(result: Result) -> Iterator[Note]:
    goal = result.decision.goal
    if goal is None or not goal.requires:
        return
    metric = goal.requires
    short = [
        f"{name} ({percent(result.value(name, metric))})"
        for name, outcomes in result.outcomes.items()
        if not outcomes[0].rule.shortfall and goal.missed_by(result.value(name, metric))
    ]
    if short:
        advice = "Add --confident" if metric == "recall" and not goal.confident else "Ask for more"
        yield Note(
            "goal_missed",
            f"On rows that the threshold was not chosen on, {metric} is under the goal for "
            f"{listing(short)}. {advice} to leave a margin.",
        )


def _small_classes(result: Result) -> Iterator[Note]:
    classes = np.array(result.classes)
    rows = np.min([result.test_rows(name) for name in result.names], axis=0)
    worth = np.min([runs[0].rows.effective_rows for runs in result.outcomes.values()], axis=0)
    worth = worth[result.task.shown]
    if (rows == 0).any():
        message = f"No test rows, so left out of the averages: {quoted(classes[rows == 0])}."
        yield Note("no_test_rows", message)
    if (few := (rows > 0) & (worth < FEW_ROWS)).any():
        sizes = listing(
            f"'{name}' ({n:.0f})" for name, n in zip(classes[few], worth[few], strict=True)
        )
        unit = "test rows" if np.allclose(rows, worth) else "independent test rows"
        yield Note(
            "few_test_rows",
            f"Too few {unit} to judge well: {sizes}. Per-class intervals allow for that, but "
            f"intervals and leads on the other metrics may be too confident.",
        )


def _thresholds(result: Result) -> Iterator[Note]:
    decision, shortfalls = result.decision, defaultdict(list)
    for name, outcomes in result.outcomes.items():
        first = outcomes[0]
        if missed := [run.rule.shortfall for run in outcomes if run.rule.shortfall]:
            seeds = f" ({len(missed)} of {len(outcomes)} seeds)" if len(outcomes) > 1 else ""
            shortfalls[missed[0]].append(name + seeds)
        if first.run.test.predicted is not None and (
            decision.goal or decision.threshold is not None
        ):
            message = (
                f"{name} gives only predicted labels, so no threshold can change its decisions."
            )
            yield Note("no_threshold", message)
        elif (
            first.rule.scale == "raw"
            and first.rule.origin == "default"
            and first.rule.cut is not None
        ):
            yield Note(
                "default_threshold", f"{name} has raw scores, which are cut at {first.rule.cut:g}."
            )
        elif decision.goal and first.flags_everything:
            message = f"{name} meets the goal only by flagging every case."
            yield Note("everything_flagged", message)
    for reason, names in shortfalls.items():
        yield Note(
            "goal_not_met",
            f"The goal of {decision.goal} cannot be met by {listing(names)}: {reason}. "
            f"The nearest threshold is used.",
        )


def _method(result: Result) -> Iterator[Note]:
    task, firsts = result.task, {name: runs[0] for name, runs in result.outcomes.items()}
    counts = task.source_counts
    if counts is not None and counts.min() == counts.max():
        yield Note("no_rare_class", "No class is rare: head and tail just go by class order.")
    if task.merged:
        yield Note("two_sided", f"Scored as two classes: {task.positive_name} against the rest.")
    if result.comparison.seed_count == 1:
        yield Note("test_rows_only", "Intervals cover test rows only, not the luck of training.")
    if crossed := [name for name, run in firsts.items() if run.rule.origin == "cross-fitted"]:
        yield Note(
            "cross_fitted",
            f"With no validation rows, the figures for {listing(crossed)} are "
            "cross-fitted over five "
            f"folds. The rule to ship is chosen on all the rows.",
        )
    if any(run.rule.calibrated_on_test for run in firsts.values()):
        message = "Calibration used the rows that are scored, which flatters the figures a little."
        yield Note("calibrated_on_test", message)
    if any(run.rows.resampler.blocked for run in firsts.values()):
        yield Note(
            "block_resampling", "There are many rows, so they are resampled in random blocks."
        )
    if result.resamples < RESAMPLES:
        yield Note(
            "fewer_resamples", f"There are many classes, so {result.resamples} resamples are used."
        )
    yield Note("approximate_interval", "The interval for calibration error (ece) is approximate.")


def _undefined(result: Result) -> Iterator[Note]:
    table = result.table()
    groups: dict[tuple[str, tuple[str, ...]], list[str]] = defaultdict(list)
    for name, outcomes in result.outcomes.items():
        by_reason = defaultdict(list)
        for metric in result.metrics:
            if np.isnan(table.loc[name, metric.id]):
                reason = result.reason(name, metric) or "a class that it needs has no rows"
                by_reason[reason].append(metric.id)
        for reason, metrics in by_reason.items():
            groups[reason, tuple(metrics)].append(name)
        if clipped := max(run.clipped_rows for run in outcomes):
            yield Note(
                "clipped_probabilities",
                f"{name} gives the true class a probability of about 0 in {count(clipped, 'row')}. "
                f"Log loss clips that at float64's epsilon.",
            )
        first = outcomes[0]
        if (
            result.task.positive is not None
            and first.decided is not None
            and not first.decided.any()
        ):
            yield Note("nothing_flagged", f"{name} flags no case, so its precision counts as 0.")
    for (reason, ids), names in groups.items():
        whose = "" if len(names) == len(result.names) else f" for {listing(names)}"
        yield Note("undefined", f"No {listing(ids, 20, 'or')}{whose}: {reason}.")
