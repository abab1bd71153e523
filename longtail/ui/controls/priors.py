"""Controls for a class prior, and for the training counts."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from longtail.analysis.decisions import priors
from longtail.analysis.decisions.priors import Prior
from longtail.analysis.evaluation.result import Result
from longtail.predictions import Array, Comparison
from longtail.text import short_names
from longtail.ui.controls import numbers, widgets
from longtail.ui.controls.widgets import Changed
from longtail.ui.markup import markdown_safe
from longtail.ui.state import datasets, url
from longtail.wording.settings import READING_LABELS

MOST_BOXES = 16
LABELS = {
    "test": "As in the file",
    "training": "Training",
    "uniform": "Uniform",
    "reversed": "Reversed",
    "estimate": "Estimated",
    "custom": "Custom",
}


def _as_text(classes: Sequence[str], values: Sequence[float]) -> str:
    return ",".join(f"{name}={value:.12g}" for name, value in zip(classes, values, strict=True))


def _class_numbers(
    parameter: str, label: str, classes: Sequence[str], values: Array | None, changed: Changed
) -> None:
    """A number for each class. `changed` gets them as `a=1,b=2`, once all are filled in."""
    if len(classes) > MOST_BOXES:
        hint = f"{classes[0]}=900,{classes[1]}=100,…"
        widgets.text(parameter, label, placeholder=hint)
        return
    boxes = numbers.NumberBoxes(
        # Other classes get other boxes, so that what was half typed does not outlive them.
        f"{parameter}.{datasets.current()}.{hash(tuple(classes))}",
        [None] * len(classes) if values is None else values.astype(float).tolist(),
        lambda entries: changed(_as_text(classes, entries)),
        acceptable=any,
        low=0,
    )
    st.caption(label)
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        for index, title in enumerate(short_names(classes, 16)):
            boxes.box(index, markdown_safe(title), width=92)
    entries = boxes.entries
    numbers.say_fault(boxes.fault)
    with st.container():
        if None in entries and any(entry is not None for entry in entries) and not boxes.fault:
            st.caption("These apply once every class has a number.")
        elif None not in entries and not any(entries):
            kept = "" if values is None else " Until then, the last numbers stay in use."
            st.warning(f"All the numbers are 0. Give at least one class a number above 0.{kept}")


def training_counts(comparison: Comparison) -> None:
    """Draw a box for each class's number of training rows."""
    label = READING_LABELS["train_counts"]
    _class_numbers(
        "counts", label, comparison.classes, comparison.train_counts, widgets.setter("counts")
    )
    with st.container():
        if url.get("counts"):
            widgets.reset("Clear the counts", "counts")


def _prior(
    parameter: str,
    label: str,
    comparison: Comparison,
    prior: Prior,
    usual: str | None,
    overruled_by: Sequence[str] = (),
) -> None:
    """Choosing the `usual` prior takes the parameter out of the URL.

    While other parameters overrule the prior, none shows as chosen, and a choice clears them.
    """
    classes = comparison.classes
    chosen = prior if isinstance(prior, str) else "custom"
    hidden = {
        "test": comparison.deployment != "test",
        "training": comparison.train_counts is None,
        "estimate": True,
    }
    offered = {
        name: text for name, text in LABELS.items() if name == chosen or not hidden.get(name)
    }

    # A typed mix waits here while a named one is tried.
    typed = st.session_state.setdefault("priors.typed", {})
    if chosen == "custom":
        typed[parameter, classes] = url.get(parameter)

    def changed(name: str) -> None:
        custom = typed.get((parameter, classes)) or _as_text(classes, [1.0] * len(classes))
        value = {"custom": custom, usual: None}.get(name, name)
        url.put(**{parameter: value}, **dict.fromkeys(overruled_by))

    def edited(mix: str) -> None:
        typed[parameter, classes] = mix
        if "=" in url.get(parameter):  # else the click that left the box has chosen a named prior
            url.put(**{parameter: mix})

    shown = None if overruled_by else chosen
    widgets.worded(label)
    look: dict[str, Any] = {"required": True, "label_visibility": "collapsed"}
    widgets.pills(parameter, label, offered, shown, changed, **look)
    with st.container(gap="xsmall"):
        if not isinstance(prior, str):
            shares = priors.per_class(prior, classes, label)
            _class_numbers(parameter, "Only the proportions matter.", classes, shares, edited)


def assumed(result: Result) -> None:
    """Draw the choice of the prior that the scores are adjusted to."""
    prior = result.request.assume or "uniform"
    _prior("assume", "Assumed prior", result.comparison, prior, None)


def deployment(result: Result) -> None:
    """Draw the choice of the class mix that the models are scored under."""
    usual = result.comparison.deployment
    prior = result.request.deployment or usual
    # With two classes, the share of positives is the whole mix.
    overruled = result.request.prevalence is not None and len(result.comparison.classes) == 2
    others = ["prevalence"] if overruled else []
    _prior("deployment", "Deployment prior", result.comparison, prior, usual, others)
