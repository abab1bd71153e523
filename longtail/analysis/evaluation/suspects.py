"""A rule's most confident mistakes, among which wrong labels are found."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import expit

from longtail.analysis.evaluation.result import Result
from longtail.analysis.metrics.scores import Scores, to_scale
from longtail.errors import InputError
from longtail.predictions import Array

MOST_LISTED = 1000


def confident_mistakes(result: Result, name: str, limit: int = MOST_LISTED) -> pd.DataFrame:
    """The mistakes of the rule that ships, surest first.

    The columns are `row`, any id, `true`, `predicted`, `confidence` (or the raw `score`) and the
    file's others. A case that goes to review is no mistake.
    """
    scored = result.scored_run(name)
    test, rule, truth = scored.run.test, scored.rule, scored.rows.truth
    if test.kind == "label":
        raise InputError(
            f"{name} gives only its predicted class, so no mistake is surer than another."
        )
    if not result.has_rule(name):
        raise InputError(f"{name} has raw scores, so its mistakes need `--threshold` or a goal.")
    if not result.has_decisions(name):  # its actions are no classes, so the likeliest one stands in
        rule = replace(rule, pricing=None, cut=to_scale(0.5, rule.scores(test).scale))
    decided = rule.decide(test)
    assert decided is not None
    wrong = np.flatnonzero((decided != truth) & (decided < len(result.classes)))
    details = test.cases.details
    lines = details.lines(wrong) if details else wrong + 1
    _, once = np.unique(lines, return_index=True)  # a row with a count is held that many times
    wrong, lines = wrong[once], lines[once]

    sureness = shown = np.empty(0)
    if len(wrong):
        sureness, shown = _sureness(rule.scores(test.take(wrong)), decided[wrong], rule.cut)
    order = np.argsort(-sureness, kind="stable")[:limit]
    rows = wrong[order]
    names = np.array(result.classes)[np.argsort(scored.task.shown)]
    table = pd.DataFrame(
        {
            "row": lines[order],
            "true": np.array(test.classes)[test.truth[rows]],
            "predicted": names[decided[rows]],
            "score" if test.kind == "score" else "confidence": shown[order],
        }
    )
    if result.comparison.texts is not None:
        table["text"] = result.comparison.texts[rows]
    if details is None:
        return table
    for title, cells in details.frame(rows).items():
        place = 1 if title == details.id_name else len(table.columns)
        table.insert(place, f"{title} (given)" if title in table else title, cells)
    return table


def _sureness(scores: Scores, decided: Array, cut: float | None) -> tuple[Array, Array]:
    """What to sort by, which must not saturate, and what to show."""
    rows = np.arange(len(decided))
    if scores.predictions.kind == "confidence":
        return scores.given, scores.given
    if scores.positive is None:
        by_class = scores.given if scores.scale == "raw" else scores.probabilities
        return scores.one_versus_rest[rows, decided], by_class[rows, decided]
    score, towards = scores.positive_score, np.where(decided == 1, 1, -1)
    if scores.scale == "raw":
        return towards * (score - cut), score
    if scores.scale == "log-odds":
        return towards * score, expit(towards * score)
    return towards * (score - 0.5), np.where(decided == 1, score, 1 - score)
