"""Controls for a threshold: which side is positive, and what it is chosen for."""

from dataclasses import replace
from typing import cast

import numpy as np
import streamlit as st

from longtail.analysis.decisions import priors
from longtail.analysis.decisions.decision import Decision
from longtail.analysis.decisions.goals import Goal, GoalKind
from longtail.analysis.decisions.task import default_positive, resolve_task
from longtail.experiments.spec import Experiment
from longtail.predictions import Comparison
from longtail.ui.controls import widgets
from longtail.ui.state import url

GOALS = {
    "f1": "Best F1",
    "f-beta": "F-beta",
    "balanced": "Best balanced accuracy",
    "recall": "Recall ≥",
    "precision": "Precision ≥",
    "specificity": "Specificity ≥",
    "budget": "Alert budget",
    "cost": "Least cost",
    "forum": "Permissive forum",
    "service": "Strict public service",
}
STORIES = {
    "forum": (
        Goal("min-precision", 0.95),
        "A forum removes a post only when it is nearly sure: precision of 95%.",
    ),
    "service": (
        Goal("min-recall", 0.95),
        "A public service must let almost nothing through: recall of 95%.",
    ),
}
PREVALENCES = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.9)
_REQUIREMENTS = {"recall": 0.9, "precision": 0.9, "specificity": 0.99}


def linked_threshold(comparison: Comparison) -> float | None:
    """The link's threshold, if it makes sense for these models."""
    bounded = any(run.test.probabilistic for run in comparison.runs)
    return url.number("threshold", 0, 1) if bounded else url.number("threshold")


def linked_side(comparison: Comparison) -> Decision:
    """With two classes, every page follows the positive class that the threshold page chose."""
    chosen = url.get_all("positive")
    fits = len(comparison.classes) == 2 and len(chosen) == 1 and chosen[0] in comparison.classes
    return Decision(positive=tuple(chosen) if fits else ())


def choose_goal(label: str, decision: Decision, comparison: Comparison) -> Decision:
    """`decision`, with the chosen goal or else the link's threshold."""
    name = url.choice("goal", GOALS, "")

    def changed(new: str | None) -> None:
        url.put(goal=new, threshold=None, target=None, metric=None)

    st.pills(
        label,
        GOALS,
        format_func=GOALS.__getitem__,
        wrap=True,
        help="The last two are a profanity filter's clients. "
        + " ".join(story for _, story in STORIES.values()),
        **widgets.synced("goal", name or None, changed),
    )
    if not name:
        return replace(decision, threshold=linked_threshold(comparison))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if name == "cost":
            miss = widgets.number("miss", "Miss cost", 10, 1e-6, 1e12, 1, width=118)
            alarm = widgets.number("alarm", "Alarm cost", 1, 1e-6, 1e12, 1, width=118)
            return replace(decision, goal=Goal("cost"), prices=(miss, alarm))
        return replace(decision, goal=_goal(name))


def _goal(name: str) -> Goal:
    if name in STORIES:
        st.caption(STORIES[name][1])
        return STORIES[name][0]
    if name == "f-beta":
        return Goal(
            "maximize",
            widgets.number(
                "beta", "β: recall counts this many times more", 2, 0.01, 100, 0.5, width=260
            ),
        )
    if name == "budget":
        return Goal(
            "flag-share",
            widgets.number("target", "Flag at most (%)", 0.05, 1e-6, 1, 0.01, 100, width=170),
        )
    if name in _REQUIREMENTS:
        target = widgets.number(
            "target", f"Required {name} (%)", _REQUIREMENTS[name], 1e-4, 1, 0.01, 100, width=190
        )
        confident = name == "recall" and widgets.toggle("confident", "With 95% confidence")
        return Goal(cast(GoalKind, f"min-{name}"), target, confident=confident)
    return Goal.maximize("f1" if name == "f1" else "balanced_accuracy")


def choose_seed(experiment: Experiment | None) -> int | None:
    if experiment is None:
        return None
    seeds = {str(seed): f"seed {seed}" for seed in experiment.seeds}
    with st.session_state["sidebar.advanced"]:
        return int(widgets.choose("seed", "Network on this page", seeds, next(iter(seeds))))


def choose_sides(comparison: Comparison) -> Decision:
    """Which classes are positive, and how common positives are in deployment."""
    classes, usual = comparison.classes, default_positive(comparison)
    linked = set(url.get_all("positive"))
    positive = [name for name in classes if name in linked]
    if not 0 < len(positive) < len(classes):
        positive = list(usual)

    def changed(new: str | list[str]) -> None:
        url.put(positive=new, prevalence=None, threshold=None)

    if len(classes) == 2:
        st.selectbox(
            "Positive class", classes, **widgets.synced("positive.one", positive[0], changed)
        )
    else:
        link = widgets.synced("positive", positive, changed)
        st.multiselect(
            "Positive classes", classes, max_selections=len(classes) - 1, wrap=True, **link
        )

    mask = np.isin(classes, positive)
    shares = resolve_task(comparison, Decision()).shares(comparison.cases)
    natural, asked = float(shares[mask].sum()), url.number("prevalence", 1e-6, 1 - 1e-6)
    stops = [stop for stop in PREVALENCES if abs(stop - natural) > 0.06 * stop]
    widgets.stop_slider(
        "prevalence",
        "How common are positives?",
        [*stops, natural],
        asked or natural,
        lambda share: f"{100 * share:.3g}%",
        help="In deployment. This moves precision and leaves recall alone.",
    )
    mix = priors.as_pairs(priors.with_prevalence(shares, mask, asked), classes) if asked else None
    return Decision(positive=tuple(positive), deployment=mix)
