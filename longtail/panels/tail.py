"""What would actually help the tail?"""

from dataclasses import replace

from longtail.analysis.decisions.request import SETTINGS, Request
from longtail.analysis.evaluation.derived import best_shifted
from longtail.analysis.evaluation.result import Result
from longtail.analysis.metrics.catalogue import GAINS, METRICS
from longtail.charts import curves
from longtail.experiments.whatif import (
    BASELINE,
    ON_REQUEST,
    WITH_BACKBONE,
    classes_to_thin,
    curve_counts,
)
from longtail.panels import figures
from longtail.panels.panel import Panel
from longtail.panels.question import Scope, UnanswerableError
from longtail.predictions import Comparison
from longtail.wording.changes import curve_sentences, what_if_sentence
from longtail.wording.verdict import sample_size_caption

MEASURES = tuple(metric.id for metric in GAINS)
CURVE = "Learning curve"

BORROWING = "'Borrowed features' is a linear head on a frozen model that learnt from other data."


def _with_best_shift(
    trained: Comparison, request: Request, measure: str = MEASURES[0]
) -> tuple[Comparison, Request]:
    def extended() -> Comparison:
        shifted = best_shifted(trained, BASELINE, "balanced_accuracy")
        first = {BASELINE: trained.models[BASELINE], "best boundary shift": shifted}
        return replace(trained, models=first | dict(trained.models))

    return trained.memo("with best shift", extended), replace(request, metric=measure)


_AS_TRAINED = "This page compares ways of training, each as it comes."
SCOPE = Scope(
    {name: _AS_TRAINED for name in SETTINGS if name != "deployment"}, prepare=_with_best_shift
)


@SCOPE.question("What would actually help the tail?")
def what_helps(result: Result, measure: str = MEASURES[0]) -> Panel:
    """Each option's change from the baseline in `measure`, by which `result` is ranked."""
    leads = figures.leads_over(result, BASELINE)
    return Panel(
        what_if_sentence(result, leads, BASELINE),
        figures=[figures.changes(result, leads, BASELINE)] if leads else [],
        captions=[
            "Bars are 95% intervals, and ticks are seeds. 'More examples' are for each tail class.",
            BORROWING if ON_REQUEST[WITH_BACKBONE] in leads else "",
            sample_size_caption(result),
        ],
    )


@SCOPE.question("The options as a table")
def table(result: Result) -> Panel:
    """The options by head, tail and overall accuracy, as a table."""
    return Panel(sheet=figures.metrics_sheet(result, GAINS))


def _rare_against_the_rest(trained: Comparison, request: Request) -> tuple[Comparison, Request]:
    """A lower prior for all the rare classes divides that side's odds by one factor in every row.

    That moves the boundary but keeps the rows in order, so ROC AUC shows only what was learnt.
    """
    assert trained.train_counts is not None
    rare = tuple(trained.classes[index] for index in classes_to_thin(trained.train_counts))
    if not trained.cases.class_counts[[trained.classes.index(name) for name in rare]].any():
        raise UnanswerableError("No test row is of a rare class, so nothing can be measured.")
    return trained, replace(request, positive=rare, metric="roc_auc")


@replace(SCOPE, prepare=_rare_against_the_rest).question("Would more rare rows help?")
def learning_curve(result: Result) -> Panel:
    """ROC AUC and recall against the number of rare training rows."""
    counts = result.comparison.train_counts
    assert counts is not None
    rare = classes_to_thin(counts)
    rows = {name: int(each[rare].sum()) for name, each in curve_counts(counts).items()}
    estimates = result.estimates([METRICS["roc_auc"], METRICS["recall"]])
    points = estimates.assign(rows=estimates["model"].map(rows)).dropna(subset="rows")
    answer, then = curve_sentences(result, rows)
    return Panel(
        answer,
        then=then,
        figures=[curves.learning(points.sort_values("rows"), list(rows.values()))],
        captions=[
            "Each point is trained with no remedy, on only that many of the rare (positive) rows "
            "and all the others.",
            "A fold's model learns from those outside its fold." if result.comparison.folds else "",
            "Bars are 95% intervals. The points share their test rows, so a rise can be clear "
            "where bars overlap.",
            sample_size_caption(result),
        ],
    )
