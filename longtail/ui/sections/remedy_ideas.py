"""What each remedy does: in a sentence, as a formula, and as code to copy."""

import streamlit as st

from longtail.examples.snippets import ESTIMATOR_NAMES, TORCH_NAMES, snippet
from longtail.experiments.remedies import REMEDIES
from longtail.experiments.remedies.record import Remedy
from longtail.experiments.spec import Experiment
from longtail.ui.sections import parts


def show(experiment: Experiment) -> None:
    """Describe the page's remedies, and then the others that this learner and data can take."""
    symbols = (
        "n is a class's number of training rows, π its share of them, z a logit, p a "
        "probability and y the true class."
    )
    names = TORCH_NAMES if experiment.learner.is_network else ESTIMATOR_NAMES
    st.caption(f"{symbols} {names}")
    for name in experiment.remedies:
        _describe(REMEDIES[name], experiment)
    others = [
        remedy
        for name, remedy in REMEDIES.items()
        if name not in experiment.remedies and not experiment.refusal(name)
    ]
    if others:
        parts.text("Not in this comparison", "row-title")
    for remedy in others:
        _describe(remedy, experiment)


def _describe(remedy: Remedy, experiment: Experiment) -> None:
    citation = f"  \n:small[{remedy.citation}]" if remedy.citation else ""
    name = f"**{remedy.title}** (`{remedy.id}`)"
    with st.container(gap="xxsmall", key=f"remedy-{remedy.id}"):
        st.markdown(f"{name}: {remedy.idea} &nbsp; ${remedy.formula}${citation}")
        with st.expander("Show the code", type="compact"):
            st.code(
                snippet(remedy.id, experiment.learner.is_network, experiment.dataset.augmentations)
            )
