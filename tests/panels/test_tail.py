"""What the what-if page concludes."""

from dataclasses import replace

from longtail.analysis.decisions.request import Request
from longtail.panels import tail


def test_it_concludes_nothing_about_options_that_are_not_trained(shapes_comparison):
    alone = shapes_comparison.only("plain")
    waiting = replace(alone, untrained=("train 3× longer", "augmentation"))
    assert "None of these options" in tail.what_helps(alone, Request(), "head_accuracy").answer
    for measure in tail.MEASURES:
        answer = tail.what_helps(waiting, Request(), measure).answer
        assert "None of" not in answer and "most" not in answer
        assert answer.endswith("Not trained yet, so not counted: train 3× longer and augmentation.")
