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
from longtail.memo import Memo
from longtail.predictions import frequency_order
from longtail.text import shorten
from longtail.ui.controls import widgets
from longtail.ui.state import source

_drawn = Memo(2)


def _experiment_with_images() -> Experiment | None:
    experiment = source.current().experiment
    shape = experiment.dataset.image_shape if experiment else None
    return experiment if shape and len(shape) <= 3 else None


def samples() -> None:
    """A folded section with three test images of each class, from common to rare."""
    experiment = _experiment_with_images()
    if experiment and (box := widgets.fold("images", "What do the images look like?")):
        truth, classes = _test_rows(experiment).truth, experiment.dataset.classes
        order = frequency_order(np.array(experiment.counts))[:24]
        rows = {classes[index]: np.flatnonzero(truth == index)[:3].tolist() for index in order}
        with box:
            _gallery(experiment, {name: found for name, found in rows.items() if found})


def of_test_rows(rows: Mapping[str, list[int]]) -> None:
    if rows and (experiment := _experiment_with_images()):
        _gallery(experiment, rows, large=True)


def _gallery(experiment: Experiment, rows: Mapping[str, list[int]], large: bool = False) -> None:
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
        png = base64.b64encode(buffer.getvalue()).decode()
        name = html.escape(shorten(caption, 30))
        figures += (
            f'<figure><img alt="{name}" '
            f'src="data:image/png;base64,{png}"><figcaption>{name}</figcaption></figure>'
        )
    st.html(f'<div class="gallery{" large" * large}">{figures}</div>')


def _test_rows(experiment: Experiment) -> Rows:
    return _drawn(
        (experiment.dataset.content, experiment.counts),
        lambda: experiment.dataset.draw(experiment.counts, 0).test,
    )
