"""Controls for a class prior."""

from collections.abc import Sequence

import streamlit as st

from longtail.analysis.decisions import priors
from longtail.analysis.decisions.priors import Prior
from longtail.errors import InputError
from longtail.predictions import Array, Comparison
from longtail.text import shorten
from longtail.ui.controls.widgets import markdown_safe, synced
from longtail.ui.state import url

MOST_BOXES = 16
LABELS = {
    "test": "As in the file",
    "training": "Training",
    "uniform": "Uniform",
    "reversed": "Reversed",
    "custom": "Custom",
}


def _as_text(classes: Sequence[str], numbers: Sequence[float]) -> str:
    return ",".join(f"{name}={number:.12g}" for name, number in zip(classes, numbers, strict=True))


def class_numbers(name: str, label: str, classes: Sequence[str], values: Array | None) -> None:
    """A number for each class, kept in the URL as `a=1,b=2` once all are filled in."""
    if len(classes) > MOST_BOXES:
        hint = f"{classes[0]}=900,{classes[1]}=100,…"
        st.text_area(
            label,
            placeholder=hint,
            **synced(
                f"{name}.text", url.get(name), lambda new: url.put(**{name: new.strip() or None})
            ),
        )
        return
    keys = [f"{name}.{url.get(name)}.{index}.{class_}" for index, class_ in enumerate(classes)]

    def changed() -> None:
        numbers = [st.session_state[key] for key in keys]
        if None not in numbers and any(numbers):
            url.put(**{name: _as_text(classes, numbers)})

    st.caption(label)
    with st.container(horizontal=True):
        for index, key in enumerate(keys):
            value = None if values is None else float(values[index])
            title = markdown_safe(shorten(classes[index], 16))
            st.number_input(
                title, 0.0, None, value, 1.0, "%.10g", key, on_change=changed, width=118
            )


def choose_prior(
    name: str, label: str, comparison: Comparison, default: str, explanation: str
) -> Prior:
    """Training, uniform, reversed or custom. A linked prior that does not fit is ignored."""
    classes = comparison.classes
    offered = [
        option
        for option in LABELS
        if (option != "test" or comparison.deployment == "test")
        and (option != "training" or comparison.train_counts is not None)
    ]
    prior: Prior = url.choice(name, offered[:-1], default)
    shares = None
    if "=" in url.get(name):
        try:
            pairs = priors.parse_pairs(url.get(name), label)
            prior, shares = pairs, priors.per_class(pairs, classes, label)
        except InputError as error:
            st.caption(markdown_safe(f"Ignored: {error}"))

    def changed(option: str) -> None:
        url.put(**{name: _as_text(classes, [1.0] * len(classes)) if option == "custom" else option})

    link = synced(name, prior if shares is None else "custom", changed)
    st.pills(
        label,
        offered,
        format_func=LABELS.__getitem__,
        required=True,
        wrap=True,
        help=explanation,
        **link,
    )
    if shares is not None:
        with st.popover("Edit the mix", key=f"{name}.editor"):
            class_numbers(name, "Only the proportions matter.", classes, shares)
    return prior


def choose_deployment(comparison: Comparison) -> Prior:
    return choose_prior(
        "deployment",
        "Deployment prior",
        comparison,
        comparison.deployment,
        "The class mix that the model will meet. Test rows are reweighted to match it.",
    )
