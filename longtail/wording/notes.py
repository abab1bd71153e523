"""What a reader should know before trusting a result. Every front end takes its notes from here."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from longtail.analysis.evaluation import diagnostics
from longtail.analysis.evaluation.result import Result
from longtail.analysis.evaluation.tally import flagged_share, flags_everything
from longtail.analysis.evaluation.winners import rules_follow_the_mix
from longtail.analysis.uncertainty.resampling import RESAMPLES
from longtail.notes import Note
from longtail.text import count, listing, percent_beside, quoted
from longtail.wording.labels import more_labels_sentence
from longtail.wording.names import EVERY_NAME, called, named, names_that
from longtail.wording.prices import price_remarks, price_warnings
from longtail.wording.segments import segment_notes
from longtail.wording.thresholds import threshold_units
from longtail.wording.verdict import NO_ROWS

FEW_ROWS = 30
FEW_IF_SKEWED, SKEWED = 100, 0.25
"""Where weights leave a class under this share of its rows' worth, it takes more to be enough."""


def _all_that(result: Result, names: list[str], singular: str, plural: str) -> str:
    return names_that(result, names, singular, plural, EVERY_NAME)


def all_notes(result: Result) -> list[Note]:
    """Every note on a result, with the warnings first."""
    information = [*_reading(result), *_weights(result), *_method(result), *_undefined(result)]
    information += [*price_remarks(result), *segment_notes(result)]
    information += [Note("more_labels", text)] if (text := more_labels_sentence(result)) else []
    return [*warnings(result), *(note for note in information if note.level == "info")]


def warnings(result: Result) -> list[Note]:
    """The notes that could change what the reader decides."""
    return [
        *(note for note in result.comparison.notes if note.level == "warning"),
        *_partly_weighted(result),
        *_unmet_goals(result),
        *_missed_goals(result),
        *(note for note in segment_notes(result) if note.level == "warning"),
        *price_warnings(result),
        *_masked_classes(result),
        *_thresholds(result),
        *_small_classes(result),
    ]


def _reading(result: Result) -> Iterator[Note]:
    """Less the reader's choice of the positive class, if the request has overruled it."""
    overruled = (
        result.binarisation is not None
        and result.binarisation.positive != result.comparison.positive
    )
    return (n for n in result.comparison.notes if not (overruled and n.code == "positive_class"))


def _partly_weighted(result: Result) -> Iterator[Note]:
    if not result.comparison.weighted:
        return
    runs = {name: runs[0] for name, runs in result.comparison.models.items()}
    if bare := [name for name, run in runs.items() if run.test.cases.weights is None]:
        text = (
            f"{_all_that(result, bare, 'is', 'are')} scored without weights, and the rest with "
            "them, so their figures may describe different populations."
        )
        yield Note("partly_weighted", text, "warning")
    tuned_without = [
        name
        for name, run in runs.items()
        if run.validation
        and run.validation.cases.weights is None
        and run.test.cases.weights is not None
        and rules_follow_the_mix(result.request)
    ]
    if tuned_without:
        text = (
            f"The validation rows of {listing(tuned_without, EVERY_NAME)} have no weights. If they "
            "were sampled as the test rows were, what is fitted on them is biased."
        )
        yield Note("validation_unweighted", text, "warning")


def _unmet_goals(result: Result) -> Iterator[Note]:
    seeds = len(result.comparison.seeds)
    names_by_obstacle = defaultdict(list)
    nearest_is_used = False
    for name in result.names:
        attained = result.attainment(name)
        if attained and attained.obstacle:
            some = f" ({attained.runs_short} of {seeds} seeds)" if seeds > 1 else ""
            names_by_obstacle[attained.obstacle].append(called(result, name) + some)
            nearest_is_used |= result.has_scores(name)
    if names_by_obstacle:
        causes = "; nor by ".join(
            f"{listing(names, EVERY_NAME)}: {why}" for why, names in names_by_obstacle.items()
        )
        nearest = " The nearest threshold is used." if nearest_is_used else ""
        text = f"The goal of {result.request.goal} cannot be met by {causes}.{nearest}"
        yield Note("goal_not_met", text, "warning")


def _missed_goals(result: Result) -> Iterator[Note]:
    goal = result.request.goal
    if goal is None or goal.requires is None:
        return
    short = []
    for name in result.names:
        attained, who = result.attainment(name), called(result, name)
        if attained is None or attained.obstacle:
            continue
        if attained.missed == "on average":
            short.append(f"{who} ({percent_beside(attained.achieved, goal.target)})")
        elif attained.missed == "as shipped":
            shipped = percent_beside(attained.shipped, goal.target)
            short.append(f"{who} ({shipped} with seed {result.seed})")
    if not short:
        return
    miss = f"{goal.requires.phrase} is {'under' if goal.requires.direction > 0 else 'over'}"
    text = (
        f"On rows that the threshold was not chosen on, the {miss} the goal for "
        f"{listing(short, EVERY_NAME)}."
    )
    yield Note("goal_missed", text, "warning")


def _masked_classes(result: Result) -> Iterator[Note]:
    comparison, request = result.comparison, result.request
    if comparison.train_counts is None or not (request.assumed_prior or request.best_shift):
        return
    masked = (comparison.train_counts == 0) & (comparison.cases.class_counts > 0)
    if masked.any():
        names = quoted(np.array(comparison.classes)[masked])
        text = f"With no training rows, {names} can never be predicted once scores are adjusted."
        yield Note("class_masked", text, "warning")


def _thresholds(result: Result) -> Iterator[Note]:
    request = result.request
    fixed = [name for name in result.names if not result.has_scores(name)]
    if fixed and (request.goal or request.threshold is not None):
        give = _all_that(result, fixed, "gives", "give")
        text = f"{give} only predicted labels, which no threshold can change."
        yield Note("no_threshold", text, "warning")
    elif fixed and (request.acts_on_prices or request.assumed_prior or request.calibrate):
        give = _all_that(result, fixed, "gives", "give")
        text = f"{give} only predicted labels, which are scored as they are."
        yield Note("no_threshold", text, "warning")

    names_by_cut, flagging_all, off_scale = defaultdict(list), [], []
    for name in result.names:
        rule = result.rule(name)
        if rule.scale == "raw" and rule.origin == "default" and rule.cut is not None:
            names_by_cut[rule.cut].append(name)
        shared_with_others = rule.origin == "given" and len(result.names) > 1
        if rule.scale == "raw" and shared_with_others and flagged_share(result, name) in (0, 1):
            off_scale.append(name)
        if request.goal and not rule.shortfall and flags_everything(result, name):
            flagging_all.append(name)
    for cut, names in names_by_cut.items():
        text = f"{_all_that(result, names, 'has', 'have')} raw scores, which are cut at {cut:g}."
        yield Note("default_threshold", text, "warning")
    if off_scale:
        text = (
            f"{_all_that(result, off_scale, 'has', 'have')} raw scores that all lie on one side "
            "of the threshold. Use a goal to give each model a threshold in its own units."
        )
        yield Note("threshold_off_scale", text, "warning")
    if flagging_all:
        meet = _all_that(result, flagging_all, "meets", "meet")
        text = f"{meet} the goal only by flagging every case."
        yield Note("everything_flagged", text, "warning")


def _small_classes(result: Result) -> Iterator[Note]:
    classes = np.array(result.classes)
    rows = np.min([result.test_rows(name) for name in result.names], axis=0)
    worth = np.min([result.independent_rows(name) for name in result.names], axis=0)
    if (rows == 0).any():
        text = f"No test rows, so left out of the averages: {quoted(classes[rows == 0])}."
        yield Note("no_test_rows", text, "warning")
    few = (rows > 0) & (worth < FEW_ROWS)
    if result.comparison.weighted:
        few |= (worth < SKEWED * rows) & (worth < FEW_IF_SKEWED)
    if few.any():
        sizes = listing(
            f"'{name}' ({size:.0f})" for name, size in zip(classes[few], worth[few], strict=True)
        )
        unit = "independent test rows"
        if np.allclose(rows, worth):
            unit = "test rows"
        elif result.comparison.weighted:
            unit += ", once weights are allowed for,"
        yield Note(
            "few_test_rows",
            f"Too few {unit} to judge well: {sizes}. Intervals are wide for that reason.",
            "warning",
        )


def _weights(result: Result) -> Iterator[Note]:
    if not result.comparison.weighted:
        return
    text = "Intervals treat each weighted row as one sampled case, whatever its weight."
    if result.binarisation:
        text += " Cases caught and missed are for every 100 positives, and not rows."
    yield Note("weighted_figures", text)


def _method(result: Result) -> Iterator[Note]:
    counts = result.comparison.train_counts
    if counts is not None and counts.min() == counts.max():
        yield Note("no_rare_class", "No class is rare: head and tail just go by class order.")
    if result.binarisation and result.binarisation.from_multiclass:
        text = f"Scored as two classes: {result.binarisation.positive_name} against the rest."
        yield Note("two_sided", text)
    if folds := result.comparison.folds:
        yield Note(
            "out_of_fold",
            f"Intervals are widened, since the models of the {folds} folds share their rows.",
        )
    elif len(result.comparison.seeds) == 1:
        yield Note("test_rows_only", "Intervals cover test rows only, not the luck of training.")
    if crossed := [name for name in result.names if result.rule(name).cross_fitted]:
        yield Note(
            "cross_fitted",
            f"With no validation rows, the figures for {named(result, crossed)} are "
            "cross-fitted over five folds. The rule to ship is chosen on all the rows.",
        )
    if units := threshold_units(result):
        yield Note("threshold_units", units)
    if diagnostics.resampled_in_blocks(result):
        text = "There are many rows, so they are resampled in random blocks."
        yield Note("block_resampling", text)
    if result.resamples < RESAMPLES:
        text = f"There are many classes, so {result.resamples} resamples are used."
        yield Note("fewer_resamples", text)
    for metric in result.metrics:
        if metric.approximate_interval:
            text = f"The interval for {metric.phrase} ({metric.id}) is approximate."
            yield Note("approximate_interval", text, metrics=(metric.id,))


def _undefined(result: Result) -> Iterator[Note]:
    values = result.table()
    names_by_gap = defaultdict(list)
    for name in result.names:
        metrics_by_reason = defaultdict(list)
        for metric in result.metrics:
            if np.isnan(values.loc[name, metric.id]):
                metrics_by_reason[result.reason(name, metric) or NO_ROWS].append(metric.id)
        for reason, metrics in metrics_by_reason.items():
            names_by_gap[reason, tuple(metrics)].append(name)
    for (reason, ids), names in names_by_gap.items():
        whose = "" if len(names) == len(result.names) else f" for {named(result, names)}"
        yield Note("undefined", f"No {listing(ids, 20, 'or')}{whose}: {reason}.", metrics=ids)

    clipped = [
        f"{count(rows, 'row')} of {called(result, name)}"
        for name in result.names
        if (rows := diagnostics.clipped_rows(result, name))
    ]
    if clipped:
        yield Note(
            "clipped_probabilities",
            f"The true class has a probability of about 0 in {listing(clipped)}. Log loss clips "
            "that at float64's epsilon.",
            metrics=("log_loss",),
        )
    if idle := [name for name in result.names if flagged_share(result, name) == 0]:
        text = f"{_all_that(result, idle, 'flags', 'flag')} no case, so precision counts as 0."
        yield Note("nothing_flagged", text)
