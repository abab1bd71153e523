"""Showing a dataset's test images."""

import base64
import html
import io
from collections.abc import Mapping

import numpy as np
import streamlit as st
from PIL import Image

from longtail.experiments.datasets.base import Rows
from longtail.experiments.spec import Experiment
from longtail.predictions import frequency_order
from longtail.text import shorten
from longtail.ui.state.views import Memo

_drawn = Memo(2)


def has_images(experiment: Experiment | None) -> bool:
    return bool(
        experiment and experiment.dataset.image_shape and len(experiment.dataset.image_shape) <= 3
    )


def samples(experiment: Experiment) -> None:
    """Three test images of each class, from common to rare."""
    labels = _test_rows(experiment).truth
    order = frequency_order(np.array(experiment.counts))[:24]
    rows = {experiment.dataset.classes[c]: np.flatnonzero(labels == c)[:3].tolist() for c in order}
    gallery(experiment, {name: found for name, found in rows.items() if found})


def gallery(experiment: Experiment, rows: Mapping[str, list[int]], large: bool = False) -> None:
    """For each caption, its test rows side by side."""
    features, shape = _test_rows(experiment).features, experiment.dataset.image_shape
    assert shape
    figures = ""
    for caption, numbers in rows.items():
        strip = np.hstack([features[number].reshape(shape) for number in numbers])
        if strip.ndim == 3 and strip.shape[2] != 3:
            strip = strip.mean(axis=2)
        buffer = io.BytesIO()
        Image.fromarray((255 * np.clip(strip, 0, 1)).astype(np.uint8)).save(buffer, "PNG")
        source, name = (
            base64.b64encode(buffer.getvalue()).decode(),
            html.escape(shorten(caption, 30)),
        )
        figures += (
            f'<figure><img alt="{name}" '
            f'src="data:image/png;base64,{source}"><figcaption>{name}</figcaption></figure>'
        )
    st.html(f'<div class="gallery{" large" * large}">{figures}</div>')


def _test_rows(experiment: Experiment) -> Rows:
    return _drawn(
        (experiment.dataset.content, experiment.counts),
        lambda: experiment.dataset.draw(experiment.counts, 0).test,
    )
