"""Frames as JSON."""

import json

import pytest
from support import COUNTS, biased, comparison_of, frames_in

from longtail.analysis.decisions.request import Request
from longtail.panels import prior, threshold
from longtail.reports.data import jsonable
from longtail.reports.live import compact, live_view


@pytest.mark.parametrize("question", [prior.adjusting, threshold.placing])
def test_the_changes_give_back_every_frame_in_a_fraction_of_the_size(question):
    frames = question(comparison_of(COUNTS, m=biased(0)), Request()).frames
    text = compact(live_view(frames, str))
    figures = json.loads(compact(jsonable([frame.figure for frame in frames.stops])))
    sent = frames_in(json.loads(text))
    assert [frame["figure"] for frame in sent] == figures
    assert [frame["answer"] for frame in sent] == [frame.answer for frame in frames.stops]
    assert len(text) < len(compact(figures)) / 2
