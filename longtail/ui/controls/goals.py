"""Controls for a threshold: which class is positive, and what it is chosen for."""

import numpy as np
import streamlit as st

from longtail.analysis.decisions.query import GOALS
from longtail.analysis.decisions.task import default_positive, resolve_task
from longtail.analysis.evaluation.result import Result
from longtail.analysis.metrics.catalogue import METRICS
from longtail.datasets import BUILT_IN
from longtail.text import short_names
from longtail.ui.controls import numbers, prices, widgets
from longtail.ui.state import datasets, url
from longtail.views.parameters import PREVALENCES, STORIES

OFFERED = {
    "f1": "Best F1",
    "f-beta": "F-beta",
    "balanced": "Best balanced accuracy",
    "recall": "Recall ≥",
    "precision": "Precision ≥",
    "specificity": "Specificity ≥",
    "budget": "Alert budget",
    "cost": "Least cost",
}
STORY_TEXTS = {
    "forum": "A forum removes a post only when it is nearly sure: precision of 95%.",
    "service": "A public service must let almost nothing through: recall of 95%.",
}
FEW = ("f1", "recall", "precision", "cost")


def goal(label: str, result: Result) -> None:
    """Draw the choice of what a threshold is tuned for, with the boxes that the goal needs."""
    request = result.request
    name = url.choice("goal", GOALS, "")
    offered, few = dict(OFFERED), list(FEW)
    if datasets.current() in BUILT_IN or name in STORIES:  # a link may bring one to other data
        offered |= STORIES
    if name in STORIES:
        few += STORIES
    elif name and name not in offered:
        offered[name] = f"Best {METRICS[name].phrase}"
    widgets.few_and_more(
        "goal",
        label,
        offered,
        few,
        name or None,
        lambda new: url.put(goal=new, threshold=None, target=None, metric=None, shift=None),
    )
    fault = ""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if name in STORIES:
            st.caption(STORY_TEXTS[name])
        elif name == "cost":
            fault = prices.of_errors(result)
        elif name == "f-beta" and request.maximize:
            beta = float(request.maximize[1:])
            title = "β: recall counts this many times more"
            fault = numbers.number("beta", title, beta, (0.01, 100), width=260)
        elif request.goal and request.goal.requires:
            title = "Flag at most (%)" if name == "budget" else f"Required {name} (%)"
            fault = numbers.number("target", title, request.goal.target, (1e-6, 1), 100, width=190)
            widgets.toggle("confident", "With 95% confidence", request.confident, default=True)
    numbers.say_fault(fault)


def positive_class(result: Result) -> None:
    """Draw the menu of which class, or classes, count as positive."""
    assert result.binarisation
    classes, positive = result.comparison.classes, list(result.binarisation.positive)
    # The menu is narrow, so the part that differs comes first. The rest is there to search by.
    short = zip(classes, short_names(classes, 22), strict=True)
    options = {name: name if label == name else f"{label} ({name})" for name, label in short}
    name = f"positive.{datasets.current()}"

    def changed(new: list[str]) -> None:
        if new:
            usual = set(new) == set(default_positive(result.comparison))
            url.put(positive=None if usual else new, prevalence=None, threshold=None)

    if len(classes) == 2:
        widgets.menu(
            f"{name}.one", "Positive class", options, positive[0], lambda new: changed([new])
        )
        return
    emptied = widgets.held(name) == []
    widgets.several(
        name,
        "Positive classes",
        options,
        positive,
        changed,
        unfinished=emptied,
        max_selections=len(classes) - 1,
        placeholder="Choose a class",
        wrap=True,
    )
    with st.container():
        if widgets.held(name) == []:
            st.caption("The page keeps its last positive class until you choose another.")


def prevalence(result: Result) -> None:
    """Draw the slider for the share of positives at deployment."""
    assert result.binarisation
    comparison, asked = result.comparison, result.request.prevalence
    shares = resolve_task(comparison, result.request.without("prevalence")).deployment
    if shares is None:
        shares = comparison.cases.class_shares
    natural = float(shares[np.isin(comparison.classes, result.binarisation.positive)].sum())
    shown = asked or natural
    # The slider tells its stops apart by their text, so none may be too near another.
    stops = [stop for stop in PREVALENCES if abs(stop - natural) > 0.06 * stop]
    stops = [stop for stop in (*stops, natural) if abs(stop - shown) > 0.01 * stop]
    replaced = {"deployment": None} if len(comparison.classes) == 2 else {}
    widgets.stop_slider(
        "prevalence",
        "How common are positives?",
        stops,
        shown,
        lambda share: f"{100 * share:.3g}%",
        lambda new: url.put(prevalence=None if new == natural else new, **replaced),
    )
