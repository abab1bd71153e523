"""What each remedy does to `plain`: to its decisions, its ordering of cases and its probabilities.

A remedy can win at the default threshold only by moving the boundary, which is free. So its change
is measured again once every model has its best one.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from longtail.analysis.evaluation.derived import with_own_boundaries
from longtail.analysis.evaluation.ranking import Lead
from longtail.analysis.evaluation.result import Result
from longtail.analysis.metrics.catalogue import METRICS, Metric

PLAIN = "plain"
NEGLIGIBLE = 0.005
"""A smaller change in ROC AUC or calibration error is not called one, however sure it is."""
Aspect = Literal["as_it_comes", "best_boundary", "ranking", "calibration"]
Verdict = Literal["better", "worse", "unclear"]
SCORE_METRICS: dict[Aspect, Metric] = {"ranking": METRICS["roc_auc"], "calibration": METRICS["ece"]}


@dataclass(frozen=True, eq=False)
class Effect:
    """What the other models do to `plain` in one aspect, such as their ranking of cases.

    Attributes:
        boundary: what a model's boundary is called here.
        leads: of each model that has the metric over `plain`, best first. Better is positive.
        others: how many models there are besides `plain`, with the metric or without.
    """

    aspect: Aspect
    metric: Metric
    boundary: Literal["threshold", "boundary"]
    leads: Mapping[str, Lead]
    verdicts: Mapping[str, Verdict]
    others: int

    def those(self, verdict: Verdict) -> list[str]:
        """The models with this verdict, best first."""
        return [name for name in self.leads if self.verdicts[name] == verdict]


def effects_of(result: Result) -> list[Effect]:
    """Every effect that the models can support. Empty without `plain` and another model."""
    if PLAIN not in result.names:
        return []
    tuned_already = result.request.tunes_boundaries
    tuned = result if tuned_already else with_own_boundaries(result)
    measures: list[tuple[Aspect, Result | None, Metric]] = [
        ("as_it_comes", None if tuned_already else result, result.metric),
        ("best_boundary", tuned, result.metric),
        *((aspect, result, metric) for aspect, metric in SCORE_METRICS.items()),
    ]
    effects = [_effect(aspect, of, metric) for aspect, of, metric in measures if of]
    return [effect for effect in effects if effect.leads]


def _effect(aspect: Aspect, result: Result, metric: Metric) -> Effect:
    ranking = result.ranking(metric)
    if aspect in SCORE_METRICS:
        ranking = ranking.without_goal()
    # A model that cannot meet the goal has no fair score at its threshold.
    able = ranking.eligible if aspect == "best_boundary" else ranking.order
    others = [name for name in able if name != PLAIN and PLAIN in able]
    leads = {name: ranking.lead_of(name, PLAIN) for name in others}
    verdicts: dict[str, Verdict] = dict.fromkeys(leads, "unclear")
    for name, lead in leads.items():
        if aspect in SCORE_METRICS and abs(lead.gap) < NEGLIGIBLE:
            continue
        if ranking.clearly_beats(name, PLAIN):
            verdicts[name] = "better"
        elif ranking.clearly_beats(PLAIN, name):
            verdicts[name] = "worse"
    return Effect(
        aspect,
        metric,
        "threshold" if result.binarisation else "boundary",
        leads,
        verdicts,
        len(result.names) - 1,
    )


def effects_table(effects: Sequence[Effect]) -> pd.DataFrame:
    """A row for each model and effect. `change` is plain, so for an error a rise is worse."""
    rows = []
    for effect in effects:
        for name, lead in effect.leads.items():
            change = lead.as_change(effect.metric)
            rows.append((name, effect.aspect, effect.metric.id, *change, effect.verdicts[name]))
    columns = ["model", "effect", "metric", "change", "low", "high", "verdict"]
    return pd.DataFrame(rows, columns=columns)
