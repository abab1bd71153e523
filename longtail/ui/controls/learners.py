"""Choosing what learns, and from whose features."""

from typing import Any

import streamlit as st

from longtail.experiments import links
from longtail.experiments.backbones import SUGGESTED, inputs_of
from longtail.experiments.learners import LEARNERS, MLP, usual_learner
from longtail.experiments.spec import Experiment
from longtail.parameters import Query
from longtail.ui.controls import remedies, widgets
from longtail.ui.markup import markdown_safe
from longtail.ui.state import server, url


def unsaid(query: Query) -> dict[str, str]:
    """What a URL must add to mean this same learner on any server."""
    learner, borrows = links.asked_learner(query, server.current().settings.start)
    missing = {}
    if borrows and "borrowed" not in query:
        missing["borrowed"] = "1"
    if learner is not usual_learner(borrows) and "learner" not in query:
        missing["learner"] = learner.id
    return missing


def name_if_unusual(experiment: Experiment) -> None:
    """Name any learner but the plain MLP, since its menu is hidden under Advanced."""
    if experiment.learner is not MLP or experiment.backbone:
        borrowing = ", on borrowed features" if experiment.backbone else ""
        st.markdown(f"Learner: **{experiment.learner.label}**{borrowing}")


def menu(experiment: Experiment, **look: Any) -> None:
    """Draw the menu of the learners that suit the experiment's data."""
    dataset, borrows = experiment.dataset, experiment.backbone is not None
    suited = {
        name: learner.label
        for name, learner in LEARNERS.items()
        if not learner.unsuitable(dataset, borrows)
    }
    widgets.menu("learner", "Learner", suited, experiment.learner.id, _switch, **look)


def choose(experiment: Experiment) -> None:
    """Draw the learner's menu and, where a backbone could serve, the choice of features."""
    dataset, borrows = experiment.dataset, experiment.backbone is not None
    menu(experiment)
    with st.container():
        if inputs := inputs_of(dataset):
            offered = experiment.offered
            backbone = offered.label if offered and not offered.unsuitable(dataset) else None
            widgets.pills(
                "borrowed",
                "Features",
                {"0": "Its own", "1": "Borrowed"},
                str(int(borrows)),
                lambda on: _switch(usual_learner(on == "1").id, borrowed=on),
                joined=True,
                required=True,
                help=markdown_safe(
                    f"Borrowed from {backbone or SUGGESTED[inputs]}, a frozen model that learnt "
                    "from other data."
                ),
            )


def _switch(learner: str, **also: str) -> None:
    url.put(learner=learner, remedies=remedies.with_those_waiting(), **also)
