"""Which remedy works?"""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from longtail.analysis.decisions.request import Request
from longtail.analysis.evaluation.effects import PLAIN, SCORE_METRICS, Effect, effects_of
from longtail.analysis.evaluation.result import Result
from longtail.analysis.metrics.catalogue import METRICS, MIDDLE_ACCURACY, REMEDIES_TABLE, Metric
from longtail.charts import models as charts
from longtail.charts.changes import ChangeColumn, side_by_side
from longtail.charts.theme import Spec
from longtail.experiments.remedies import REMEDIES
from longtail.experiments.spec import Experiment
from longtail.panels import figures
from longtail.panels.panel import Panel
from longtail.panels.question import NO_MODEL, NO_SEED, Scope
from longtail.predictions import Comparison
from longtail.text import count
from longtail.wording.changes import change_sentence, lasting_sentence
from longtail.wording.effects import (
    decisions_sentence,
    effect_caption,
    lacking_sentence,
    scores_sentence,
)
from longtail.wording.names import called
from longtail.wording.settings import describe
from longtail.wording.verdict import (
    basis,
    not_ranked,
    sample_size_caption,
    still_to_come,
    unlike_mixes,
)

SCOPE = Scope(NO_MODEL | NO_SEED, no_queue=True)
BY_RATIO = "How does it change with the ratio?"
MOST_ROWS = len(REMEDIES) - 1


def _baseline(result: Result) -> str:
    """`plain`, or else the first model, as long as it has the metric and can meet the goal."""
    eligible = result.ranking().eligible
    return next((name for name in (PLAIN, *result.names) if name in eligible), result.names[0])


def views(result: Result) -> dict[str, str]:
    """The page's main charts, by id, if there is a choice."""
    if PLAIN not in result.names or len(result.names) < 2:
        return {}
    has_ends = len(_measures(result)) > 1
    return {
        "classes": "Head to tail" if has_ends else result.metric.label,
        "effects": "Boundary, ranking, calibration",
    }


@SCOPE.question("Which remedy works?")
def which_works(result: Result, view: str = "classes") -> Panel:
    """Each remedy's change from the baseline: from head to tail, or by its effects."""
    effects = effects_of(result) if view == "effects" else []
    decided = any(effect.aspect not in SCORE_METRICS for effect in effects)
    return _effects(result, effects) if decided else _head_and_tail(result)


def _effects(result: Result, effects: list[Effect]) -> Panel:
    captions = [
        sample_size_caption(result),
        *(effect_caption(result, effect) for effect in effects),
    ]
    captions.append(lacking_sentence(result, effects))
    captions.append(f"Whiskers are {basis(result)}, and * marks a clear change.")
    if len(result.names) - 1 > MOST_ROWS:
        captions.append(f"The chart shows the best {MOST_ROWS}.")
    doubts = unlike_mixes(result, result.metric) + still_to_come(result)
    return Panel(
        decisions_sentence(result, effects) + doubts,
        then=scores_sentence(result, effects),
        figures=[figures.effects(result, effects, MOST_ROWS)],
        captions=captions,
    )


def _head_and_tail(result: Result) -> Panel:
    trained, baseline = result.seed is not None, _baseline(result)
    for name in result.names:
        result.replicates(name, _measures(result))  # all in one pass
    leads = figures.leads_over(result, baseline)
    answer = change_sentence(result, leads, baseline)
    if trained and len(result.names) == 1 and not result.comparison.untrained:
        answer += " Choose remedies in the sidebar."

    captions = [
        sample_size_caption(result),
        f"The baseline is {called(result, baseline)}.",
        not_ranked(result),
    ]
    if leads:
        figure = _side_by_side(result, list(leads)[:MOST_ROWS], baseline)
        captions.append(f"Whiskers are {basis(result)}, for each pair alone.")
    else:
        figure = figures.models_by_class(result, [baseline])
    if len(leads) > MOST_ROWS:
        captions.append(f"The chart shows the best {MOST_ROWS}.")
    return Panel(
        answer,
        then=lasting_sentence(result, baseline),
        figures=[figure],
        captions=captions,
        question="" if trained else "How do the models differ?",
    )


def _measures(result: Result) -> list[Metric]:
    """Head, middle, tail and overall, where there are such classes. One is the sentence's."""
    ends = [METRICS["head_accuracy"], METRICS["tail_accuracy"]]
    if any(result.reason(name, end) for name in result.ranking().eligible for end in ends):
        return [result.metric]
    middle = [MIDDLE_ACCURACY] * (len(result.classes) > 2)
    if middle and np.isnan(result.value(result.names[0], MIDDLE_ACCURACY)):
        middle = []
    overall = METRICS["balanced_accuracy"] if result.metric in ends else result.metric
    return [ends[0], *middle, ends[1], overall]


def _side_by_side(result: Result, names: list[str], baseline: str) -> Spec:
    if result.seed is not None:  # so that a remedy keeps its row while the ratio moves
        names = [name for name in result.names if name in names]
    columns = []
    for metric in _measures(result):
        leads = {name: result.ranking(metric).lead_of(name, baseline) for name in names}
        columns.append(ChangeColumn(metric, figures.change_table(leads, metric)))
    return side_by_side(columns, baseline, figures.legend(result))


@SCOPE.question("How does each class fare?")
def by_class(result: Result) -> Panel:
    """The best models' accuracy in each class, beside the baseline's."""
    baseline = _baseline(result)
    most = 10 if result.seed is None else len(REMEDIES)  # as many as have a colour of their own
    shown = list(dict.fromkeys([baseline, *result.ranking().order, *result.names]))[:most]
    some = f"The chart shows the baseline and the best {most - 1}." * (len(result.names) > most)
    return Panel(figures=[figures.models_by_class(result, shown)], captions=[some])


@SCOPE.question("How big is each change, and is it real?")
def changes(result: Result) -> Panel:
    """Each model's change from the baseline, with its interval and its seeds."""
    baseline = _baseline(result)
    leads = figures.leads_over(result, baseline)
    if not leads:
        return Panel(captions=[f"There is nothing to set against {called(result, baseline)}."])
    ticks = "Each tick is one seed." if len(result.comparison.seeds) > 1 else ""
    return Panel(
        figures=[figures.changes(result, leads, baseline)],
        captions=[f"Bars are {basis(result)}, for each pair alone.", ticks],
    )


@SCOPE.question("What does the head pay for the tail?")
def trade(result: Result) -> Panel:
    """The models by head accuracy and by tail accuracy."""
    return figures.scatter(result, METRICS["head_accuracy"], METRICS["tail_accuracy"])


@SCOPE.question("The comparison as a table")
def table(result: Result) -> Panel:
    """The models by the usual metrics, as a table."""
    tail = (
        "Tail share is how often a tail class is named, and tail precision how often that is "
        "right, both under a uniform mix."
    )
    captions = [] if result.train_counts is None else [tail]
    return Panel(sheet=figures.metrics_sheet(result, REMEDIES_TABLE), captions=captions)


def by_ratio(
    comparisons: Mapping[float, Comparison], request: Request, experiment: Experiment
) -> Panel:
    """Each remedy's metric along the ratio. `comparisons` has the ratios that are trained."""
    results = {
        ratio: SCOPE.result(each, request, {}) for ratio, each in sorted(comparisons.items())
    }
    metric = results[experiment.ratio].metric
    values = pd.DataFrame(
        {ratio: each.table([metric])[metric.id] for ratio, each in results.items()}
    )
    seeds = [len(each.seeds) for each in comparisons.values()]
    each = (
        count(seeds[0], "seed") if len(set(seeds)) == 1 else f"{min(seeds)} to {max(seeds)} seeds"
    )
    captions = [
        f"{len(seeds)} of {len(experiment.dataset.stops)} ratios are trained, with {each} each."
    ]
    if not experiment.fixed_total:
        captions.append("A higher ratio also means fewer rows: Advanced can hold the total fixed.")
    here = results[experiment.ratio]
    legend = figures.legend(here, experiment.remedies)
    return Panel(
        figures=[charts.against_ratio(values, metric, experiment.ratio, legend)],
        captions=captions,
        question=BY_RATIO,
        settings=describe(here),
    )
