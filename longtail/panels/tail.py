"""What would actually help the tail?"""

from dataclasses import replace

from longtail.analysis.decisions.request import SETTINGS, Request
from longtail.analysis.evaluation.derived import best_shifted
from longtail.analysis.evaluation.result import Result
from longtail.experiments.whatif import BASELINE, ON_REQUEST, WITH_BACKBONE
from longtail.panels import figures
from longtail.panels.panel import Panel
from longtail.panels.question import Scope
from longtail.predictions import Comparison
from longtail.wording.changes import what_if_sentence
from longtail.wording.verdict import footing

MEASURES = ("tail_accuracy", "balanced_accuracy", "head_accuracy", "accuracy")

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
    """`result` is ranked by `measure`."""
    leads = figures.leads_over(result, BASELINE)
    return Panel(
        what_if_sentence(result, leads, BASELINE),
        figures=[figures.changes(result, leads, BASELINE)] if leads else [],
        captions=[
            "Bars are 95% intervals, and ticks are seeds. 'More examples' are for each tail class.",
            BORROWING if ON_REQUEST[WITH_BACKBONE] in leads else "",
            footing(result),
        ],
    )


@SCOPE.question("The options as a table")
def table(result: Result) -> Panel:
    return Panel(sheet=figures.metrics_sheet(result, MEASURES))
