"""Choosing the remedies. One that the learner or the data rules out stays chosen, and waits."""

from collections.abc import Iterable

import streamlit as st

from longtail.experiments import links
from longtail.experiments.remedies import CORE, FOR_ESTIMATORS, REMEDIES, TITLES
from longtail.experiments.spec import Experiment
from longtail.text import listing
from longtail.ui.controls import widgets
from longtail.ui.markup import markdown_safe
from longtail.ui.state import url


def usual(experiment: Experiment, label: str = "Remedies") -> None:
    """Draw the learner's usual remedies, and say why any core or chosen one is not on offer."""
    _pills(label, _usual(experiment), experiment)
    if reasons := _refusals({*CORE, *(links.named_remedies(url.query()) or ())}, experiment):
        st.caption(markdown_safe(reasons))


def further(experiment: Experiment) -> None:
    """Draw the remedies beyond the learner's usual ones, and say why any is not on offer."""
    others = [name for name in REMEDIES if name not in _usual(experiment)]
    _pills("Further remedies", [n for n in others if not experiment.refusal(n)], experiment)
    st.caption(markdown_safe(_refusals(set(others) - set(CORE), experiment)))


def with_those_waiting() -> str | None:
    """The choice to give another learner, which gets back what this one could not take."""
    named, waiting = links.named_remedies(url.query()), st.session_state.pop("remedies.waiting", ())
    return None if named is None else _joined({*named, *waiting})


def _usual(experiment: Experiment) -> tuple[str, ...]:
    return experiment.learner.usual_remedies(experiment.dataset)


def _joined(names: set[str]) -> str:
    return ",".join(name for name in REMEDIES if name in names)


def _pills(label: str, offered: Iterable[str], experiment: Experiment) -> None:
    chosen = links.chosen_remedies(url.query(), experiment)
    options = {name: TITLES[name] for name in offered}

    def changed(picked: list[str]) -> None:
        named = links.named_remedies(url.query())
        if named is None:  # until now the choice was the default, which has these for a network
            st.session_state["remedies.waiting"] = list(filter(experiment.refusal, CORE))
        kept = {*picked, *(name for name in named or chosen if name not in options)}
        url.put(remedies=None if kept == set(_usual(experiment)) else _joined(kept))

    shown = [name for name in chosen if name in options]
    widgets.pills(label, label, options, shown, changed)


def _refusals(names: set[str], experiment: Experiment) -> str:
    """Why those of these remedies that are not on offer are not."""
    refused = [name for name in REMEDIES if name in names and experiment.refusal(name)]
    is_network = experiment.learner.is_network
    for_networks = [name for name in refused if not is_network and name not in FOR_ESTIMATORS]
    reasons = [str(experiment.refusal(name)) for name in refused if name not in for_networks]
    if for_networks:
        titles = [f"“{TITLES[name]}”" for name in for_networks]
        reasons.append(f"Only a network can take {listing(titles, len(titles), 'or')}.")
    return " ".join(reasons)
