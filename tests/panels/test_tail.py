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
    assert "No clear gain from" in tail.what_helps(alone, Request(), "head_accuracy").answer
    for measure in tail.MEASURES:
        answer = tail.what_helps(waiting, Request(), measure).answer
        assert "None of" not in answer and "most" not in answer
        assert answer.endswith("Not trained yet, so not counted: train 3× longer and augmentation.")


def test_a_clear_loss_is_called_a_loss():
    good, poor = (simulated(0, [600, 600, 600], strength) for strength in (2.0, 0.5))
    comparison = comparison_of(COUNTS, plain=good, harmful=poor)
    result = result_for(comparison, Request(metric="head_accuracy"))
    sentence = what_if_sentence(result, leads_over(result, "plain"), "plain")
    assert sentence.endswith("raises it. It falls with “harmful”.")


def test_every_option_is_named_whether_it_helps_most_a_little_or_not_at_all():
    strengths = {"plain": 1.0, "best": 2.0, "train 3× longer": 1.4, "idle": 1.0}
    models = {name: simulated(0, [600] * 3, strength) for name, strength in strengths.items()}
    result = result_for(comparison_of(COUNTS, **models), Request(metric="tail_accuracy"))
    sentence = what_if_sentence(result, leads_over(result, "plain"), "plain")
    assert "“train 3× longer” helps too" in sentence
    assert "“best” raises it most" in sentence and "No clear gain from “idle”" in sentence
