"""What the what-if page concludes."""

from dataclasses import replace

from support import COUNTS, comparison_of, simulated

from longtail.analysis.decisions.request import Request
from longtail.panels import tail
from longtail.panels.figures import leads_over
from longtail.panels.question import result_for
from longtail.wording.changes import what_if_sentence


def test_it_concludes_nothing_about_options_that_are_not_trained(shapes_comparison):
    alone = shapes_comparison.only("plain")
    waiting = replace(alone, untrained=("train 3× longer", "augmentation"))
    assert "None of these options" in tail.what_helps(alone, Request(), "head_accuracy").answer
    for measure in tail.MEASURES:
        answer = tail.what_helps(waiting, Request(), measure).answer
        assert "None of" not in answer and "most" not in answer
        assert answer.endswith("Not trained yet, so not counted: train 3× longer and augmentation.")


def test_a_clear_loss_is_called_a_loss():
    good, poor = (simulated(0, [600, 600, 600], strength) for strength in (2.0, 0.5))
    comparison = comparison_of(COUNTS, plain=good, harmful=poor)
    result = result_for(comparison, Request(metric="head_accuracy"))
    loss = result.value("plain", "head_accuracy") - result.value("harmful", "head_accuracy")
    sentence = what_if_sentence(result, leads_over(result, "plain"), "plain")
    assert sentence.endswith(f"raises it. 'harmful' lowers it by {100 * loss:.1f} points.")
