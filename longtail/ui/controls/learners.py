"""Choosing what learns, and from whose features."""

import streamlit as st

from longtail.analysis.decisions.address import Query
from longtail.experiments import links
from longtail.experiments.backbones import SUGGESTED, inputs_of, nothing_to_embed
from longtail.experiments.learners import LEARNERS, MLP, usual_learner
from longtail.experiments.remedies import FOR_ESTIMATORS, REMEDIES
from longtail.experiments.spec import Experiment
from longtail.text import listing, quoted
from longtail.ui.controls import widgets
from longtail.ui.markup import markdown_safe
from longtail.ui.state import server, url


def unsaid(query: Query) -> dict[str, str]:
    """What an address must add to mean this same learner on any server."""
    learner, borrows = links.asked_learner(query, server.current().settings.start)
    missing = {}
    if borrows and "borrowed" not in query:
        missing["borrowed"] = "1"
    if learner is not usual_learner(borrows) and "learner" not in query:
        missing["learner"] = learner.id
    return missing


def name_if_unusual(experiment: Experiment) -> None:
    """Its control is folded away, and the room must still know whose results these are."""
    if experiment.learner is not MLP or experiment.backbone:
        borrowing = ", on borrowed features" if experiment.backbone else ""
        st.markdown(f"Learner: **{experiment.learner.label}**{borrowing}")


def choose(experiment: Experiment) -> None:
    dataset, borrows = experiment.dataset, experiment.backbone is not None
    suited = {
        name: learner.label
        for name, learner in LEARNERS.items()
        if not learner.unsuitable(dataset, borrows)
    }
    widgets.menu("learner", "Learner", suited, experiment.learner.id, widgets.setter("learner"))
    with st.container():
        if inputs := inputs_of(dataset):
            offered = experiment.offered
            lender = offered.label if offered and not offered.unsuitable(dataset) else None
            widgets.pills(
                "borrowed",
                "Features",
                {"0": "Its own", "1": "Borrowed"},
                str(int(borrows)),
                lambda on: url.put(borrowed=on, learner=usual_learner(on == "1").id),
                joined=True,
                required=True,
                help=markdown_safe(
                    f"Borrowed from {lender or SUGGESTED[inputs]}, a frozen model that learnt "
                    "from other data."
                ),
            )
    _say_what_gave_way(experiment)


def _say_what_gave_way(experiment: Experiment) -> None:
    dataset, named = experiment.dataset, url.get("learner")
    asked, wants_to_borrow = links.asked_learner(url.query(), server.current().settings.start)
    if named and named not in LEARNERS:
        url.ignore("learner", f"There is no learner {quoted([named])}.")
    elif reason := asked.unsuitable(dataset, experiment.backbone is not None):
        url.ignore("learner", reason)
    if wants_to_borrow and not experiment.backbone:
        url.ignore("borrowed", nothing_to_embed(dataset))
    elif url.get("borrowed") not in ("", "0", "1"):
        url.ignore("borrowed", "It is a switch: a link cannot name a model.")
    if url.get("backbone"):
        url.ignore("backbone", "A link cannot name a model.")


def refusals(experiment: Experiment) -> str:
    """Why the remedies that are not on offer are not."""
    learner = experiment.learner
    possible = list(REMEDIES if learner.is_network else FOR_ESTIMATORS)
    reasons = [reason for name in possible if (reason := experiment.refusal(name))]
    if for_networks := [name for name in REMEDIES if name not in possible]:
        reasons.append(f"{listing(for_networks, len(for_networks))} need a network.")
    return " ".join(reasons)
