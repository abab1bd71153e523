"""Can the scores be trusted?"""

from dataclasses import replace

import numpy as np

from longtail.analysis.decisions import priors
from longtail.analysis.decisions.request import Request
from longtail.analysis.decisions.thresholds import too_few_to_cross_fit
from longtail.analysis.evaluation import diagnostics, sweeps
from longtail.analysis.evaluation.derived import with_validation
from longtail.analysis.evaluation.result import Result
from longtail.charts import classes as class_charts
from longtail.charts import curves
from longtail.charts.theme import Legend
from longtail.panels import figures
from longtail.panels.panel import Panel
from longtail.panels.question import NO_RANKING, Scope, UnanswerableError, result_for
from longtail.predictions import Comparison
from longtail.wording.priors import calibration_sentence, estimate_sentence, wrong_prior_sentence
from longtail.wording.thresholds import adjusted_cut_sentence
from longtail.wording.verdict import run_caption


def _calibrating(comparison: Comparison, request: Request) -> tuple[Comparison, Request]:
    (name,) = comparison.models
    test = comparison.first.test
    if not test.probabilistic:
        raise UnanswerableError(
            f"{name} has predictions of kind '{test.kind}'. Calibration takes a probability or a "
            "logit for every class."
        )
    request = replace(request, calibrate=True)
    if request.assume == "estimate" and comparison.first.unlabelled is None:
        return _with_rows_set_aside(comparison, request)
    if comparison.first.validation is None and (lack := too_few_to_cross_fit(name, test.cases)):
        raise UnanswerableError(lack)
    return comparison, request


def _with_rows_set_aside(comparison: Comparison, request: Request) -> tuple[Comparison, Request]:
    """An estimate of the test rows' mix must not be calibrated on those same rows."""
    (name,) = comparison.models
    held_out = comparison.memo("with validation", lambda: with_validation(comparison))
    if held_out.first.validation is None:
        raise UnanswerableError(f"{name} has too few rows to set any aside to calibrate on.")
    return held_out, replace(request, calibrate=True)


SCOPE = Scope(
    NO_RANKING | {"best_shift": "A shifted boundary would undo the calibration."},
    one_model=True,
    one_run=True,
    suits=lambda test: test.probabilistic,
    prepare=_calibrating,
)
ESTIMATING = replace(SCOPE, prepare=_with_rows_set_aside)


@SCOPE.question("Can the scores be trusted?")
def trust(after: Result) -> Panel:
    """The reliability diagram, before calibration and after."""
    (name,) = after.names
    # Estimating a prior calibrates too.
    calibrating = (
        ("calibrate", "assume", "tau") if after.request.assume == "estimate" else ("calibrate",)
    )
    before = result_for(after.comparison, after.request.without(*calibrating))
    bins = {
        "before": diagnostics.reliability(before, name),
        "after calibration": diagnostics.reliability(after, name),
    }
    colours = dict(zip(bins, ("#D55E00", "#1473C2"), strict=True))
    temperature = after.rule(name).transform.temperature
    captions = [
        run_caption(after, name),
        f"Calibration fits a temperature ({temperature:.2f}) and a bias for each class.",
        "Larger dots hold more cases.",
    ]
    captions += _rows_used(after)
    if after.request.assumed_prior:
        captions.append("Both lines include the prior adjustment.")
    captions.append(adjusted_cut_sentence(after, name, "calibrated"))
    return Panel(
        calibration_sentence(name, before, after),
        figures=[curves.reliability(bins, Legend(colours), after.binarisation is not None)],
        captions=captions,
        ships=name,
    )


def _rows_used(result: Result) -> list[str]:
    if result.rule(result.names[0]).cross_calibrated:
        return ["With no validation rows, each fifth of the rows is calibrated on the rest."]
    return [note.message for note in result.comparison.notes if note.code == "rows_set_aside"]


def _estimating(result: Result) -> Result:
    return result_for(result.comparison, replace(result.request, assume="estimate", tau=None))


@ESTIMATING.question("Estimate the prior from unlabelled rows")
def estimate(result: Result) -> Panel:
    """The class mix that is estimated without labels, beside the true one."""
    estimated = _estimating(result).rule(result.names[0]).estimated_prior
    assert estimated is not None
    true_mix, unlabelled = result.class_mix(result.names[0]), result.comparison.first.unlabelled
    misplaced = float(np.abs(estimated - true_mix).sum() / 2)
    figure = class_charts.estimated_prior(figures.own_bands(result.comparison), true_mix, estimated)
    rows = 0 if unlabelled is None else len(unlabelled)
    return Panel(
        figures=[figure], captions=[estimate_sentence(misplaced, rows), *_rows_used(result)]
    )


@ESTIMATING.question("What does a wrong assumed prior cost?")
def wrong_prior(result: Result) -> Panel:
    """Accuracy under each assumed prior, against being told the true one."""
    (name,), comparison = result.names, result.comparison
    assumed = sweeps.assumed_prior_sweep(comparison, result.request)
    true_mix = priors.as_pairs(result.class_mix(name), comparison.classes)
    telling = result_for(comparison, replace(result.request, assume=true_mix, tau=None))
    told = telling.value(name, "accuracy")
    estimated = _estimating(result).value(name, "accuracy")
    return Panel(
        figures=[curves.wrong_prior(assumed, figures.own_mix(comparison), told, estimated)],
        captions=[wrong_prior_sentence(told, assumed["accuracy"].min()), *_rows_used(result)],
    )
