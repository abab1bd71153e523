"""Controls for a class prior, and for the training counts."""

from collections.abc import Sequence

import streamlit as st

from longtail.analysis.decisions import priors
from longtail.analysis.decisions.priors import Prior
from longtail.analysis.evaluation.result import Result
from longtail.predictions import Array, Comparison
from longtail.text import short_names
from longtail.ui.controls import widgets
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


def _as_text(classes: Sequence[str], numbers: Sequence[float]) -> str:
    return ",".join(f"{name}={number:.12g}" for name, number in zip(classes, numbers, strict=True))


def _class_numbers(
    parameter: str, label: str, classes: Sequence[str], values: Array | None
) -> None:
    """A number for each class, kept in the address as `a=1,b=2` once all are filled in."""
    if len(classes) > MOST_BOXES:
        hint = f"{classes[0]}=900,{classes[1]}=100,…"
        widgets.text(parameter, label, placeholder=hint)
        return
    boxes = widgets.NumberBoxes(
        # Other classes get other boxes, so that what was half typed does not outlive them.
        f"{parameter}.{datasets.current()}.{hash(tuple(classes))}",
        [None] * len(classes) if values is None else values.astype(float).tolist(),
        lambda numbers: url.put(**{parameter: _as_text(classes, numbers)}),
        acceptable=any,
    )
    st.caption(label)
    with st.container(horizontal=True):
        for index, title in enumerate(short_names(classes, 16)):
            boxes.box(index, markdown_safe(title), min_value=0.0, step=1.0, width=118)
    entries = boxes.entries
    with st.container():
        if None in entries and any(entry is not None for entry in entries):
            st.caption("These apply once every class has a number.")
        elif None not in entries and not any(entries):
            kept = "" if values is None else " Until then, the last numbers stay in use."
            st.warning(f"All the numbers are 0. Give at least one class a number above 0.{kept}")


def training_counts(comparison: Comparison) -> None:
    label = READING_LABELS["train_counts"]
    _class_numbers("counts", label, comparison.classes, comparison.train_counts)
    with st.container():
        if url.get("counts"):
            widgets.reset("Clear the counts", "counts")


def _prior(
    parameter: str,
    label: str,
    comparison: Comparison,
    prior: Prior,
    usual: str | None,
    explanation: str,
    overruled_by: Sequence[str] = (),
) -> None:
    """Choosing the `usual` prior takes the parameter out of the address.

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

    def changed(name: str) -> None:
        equal_shares = _as_text(classes, [1.0] * len(classes))
        value = {"custom": equal_shares, usual: None}.get(name, name)
        url.put(**{parameter: value}, **dict.fromkeys(overruled_by))

    shown = None if overruled_by else chosen
    widgets.pills(parameter, label, offered, shown, changed, required=True, help=explanation)
    with st.container():
        if not isinstance(prior, str):
            with st.popover("Edit the mix", key=f"{parameter}.editor"):
                shares = priors.per_class(prior, classes, label)
                _class_numbers(parameter, "Only the proportions matter.", classes, shares)


def assumed(result: Result) -> None:
    prior = result.request.assume or "uniform"
    explanation = "The class mix that the decision rule believes in."
    _prior("assume", "Assumed prior", result.comparison, prior, None, explanation)


def deployment(result: Result) -> None:
    usual = result.comparison.deployment
    prior = result.request.deployment or usual
    explanation = "The class mix that the model will meet. Test rows are reweighted to match it."
    # With two classes, the share of positives is the whole mix.
    overruled = result.request.prevalence is not None and len(result.comparison.classes) == 2
    others = ["prevalence"] if overruled else []
    _prior("deployment", "Deployment prior", result.comparison, prior, usual, explanation, others)
