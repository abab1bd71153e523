"""Results and comparisons made from other ones."""

from dataclasses import replace

import numpy as np

from longtail.analysis.decisions.request import Request
from longtail.analysis.decisions.shifts import shift_obstacle
from longtail.analysis.decisions.thresholds import assign_folds
from longtail.analysis.evaluation.result import Result, evaluate, fit_rules
from longtail.notes import Note
from longtail.predictions import Comparison, Run


def with_own_boundaries(result: Result) -> Result | None:
    """The same models, each at the threshold or boundary shift that is best for the metric.

    None if they have that already, or if none can have it.
    """
    request, metric = result.request, result.metric
    by_prices = metric.needs == "prices" and not request.price_columns
    if request.tunes_boundaries or request.acts_on_prices:
        return None
    if not (metric.maximizable or by_prices):
        return None
    if result.binarisation:
        maximize = None if by_prices else metric.id  # prices alone find the cheapest
        tuned = replace(request, threshold=None, maximize=maximize, metric=metric.id)
    elif _some_can_shift(result.comparison, request):
        tuned = replace(request, best_shift=True)
    else:
        return None
    # A page that asks for the best boundary shares this result, unless it must be refused.
    refused = tuned.best_shift and shift_obstacle(result.comparison, tuned)
    key = ("some boundaries", tuned) if refused else tuned
    return result.comparison.memo(key, lambda: fit_rules(result.comparison, tuned))


def _some_can_shift(comparison: Comparison, request: Request) -> bool:
    able = {name: runs for name, runs in comparison.models.items() if runs[0].test.probabilistic}
    return bool(able) and shift_obstacle(replace(comparison, models=able), request) is None


def best_shifted(comparison: Comparison, name: str, metric: str) -> tuple[Run, ...]:
    """A model with its best boundary shift applied, to be compared as a model of its own."""
    shifted = evaluate(comparison, Request(model=name, best_shift=True, metric=metric))
    return tuple(
        Run(replace(each.run.test, kind="logit", scores=each.scores().logits), each.run.seed)
        for each in shifted.scored_runs[name]
    )


def with_validation(comparison: Comparison) -> Comparison:
    """The comparison with two fifths of the test rows as validation rows, where it has none."""

    def split(run: Run) -> Run:
        if run.validation or len(run.test.cases) < 5:
            return run
        held_out = assign_folds(run.test.cases) % 2 == 1
        test, validation = (run.test.take(np.flatnonzero(part)) for part in (~held_out, held_out))
        return replace(run, test=test, validation=validation)

    if all(run.validation for run in comparison.runs):
        return comparison
    models = {name: tuple(map(split, runs)) for name, runs in comparison.models.items()}
    text = "With no validation rows, two fifths of the rows were set aside to calibrate on."
    return replace(
        comparison, models=models, notes=(*comparison.notes, Note("rows_set_aside", text))
    )
