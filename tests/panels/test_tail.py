"""What the what-if page concludes."""

from dataclasses import replace

import numpy as np
import pytest
from own_data import own
from support import COUNTS, comparison_of, simulated, tiny, train_here

from longtail.analysis.decisions.request import Request
from longtail.experiments.source import TrainedSource
from longtail.experiments.whatif import curve_counts, curve_runs, what_if_specs
from longtail.panels import tail
from longtail.panels.figures import leads_over
from longtail.panels.question import result_for
from longtail.reports.site import site_page
from longtail.teaching.steps import Lesson, Step, lesson_specs
from longtail.views.catalogue import PAGES
from longtail.views.page import View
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


def curve(train_counts, strengths, test_counts):
    """Each point's logits reflect its own training prior."""
    models, points = {}, curve_counts(np.array(train_counts))
    for (name, counts), strength in zip(points.items(), strengths, strict=True):
        rows = simulated(0, test_counts, strength)
        models[name] = replace(rows, scores=rows.scores + np.log(counts))
    return comparison_of(train_counts, **models)


@pytest.mark.parametrize("counts", [[400, 80], [400, 300, 200, 100, 48, 32]])
def test_a_curve_that_only_moves_the_boundary_is_no_gain(counts):
    panel = tail.learning_curve(curve(counts, [1.5] * 4, [300] * len(counts)), Request())
    ranking, recall = panel.figures[0]["data"]
    assert list(ranking["x"]) == [20, 40, 60, 80]
    assert np.ptp(ranking["y"]) < 1e-6 and (np.diff(recall["y"]) > 0.02).all()
    assert panel.answer.startswith("No clear gain from more rare rows: from 40 to 80 of them")
    assert f"from {recall['y'][1]:.1%} to {recall['y'][3]:.1%}" in panel.then


@pytest.mark.parametrize(
    ("strengths", "rare_test_rows", "start"),
    [
        ([0.4, 0.7, 1.0, 1.3], 300, "More rare rows would probably help"),
        ([0.4, 1.3, 1.3, 1.3], 300, "No clear gain"),
        ([1.3, 1.3, 1.0, 0.7], 300, "No clear gain"),
        ([0.4, 0.7, 1.0, 1.3], 3, "With only 3 rare rows to test on"),
        ([0.4, 0.7, 1.0, 1.3], 0, "No test row is of a rare class"),
    ],
)
def test_the_last_doubling_decides_if_enough_rows_are_tested(strengths, rare_test_rows, start):
    comparison = curve([400, 80], strengths, [300, rare_test_rows])
    assert tail.learning_curve(comparison, Request()).answer.startswith(start)


def test_a_partly_trained_curve_has_its_whole_axis_and_no_verdict():
    panel = tail.learning_curve(curve([400, 80], [1] * 4, [300, 300]).only("plain"), Request())
    assert panel.answer == "The answer needs the point with 40 rare rows, which is not trained yet."
    assert panel.figures[0]["layout"]["xaxis"]["tickvals"] == [20, 40, 60, 80]


@pytest.mark.parametrize("options", [{}, {"folds": 3, "learner": "logistic"}])
def test_own_data_opens_on_the_curve_which_trains_and_exports(tmp_path, store, options):
    features = np.random.default_rng(0).normal(size=(300, 2))
    lines = [
        f"{a + (n < 60)},{b},{'ill' if n < 60 else 'well'}" for n, (a, b) in enumerate(features)
    ]
    (tmp_path / "table.csv").write_text("\n".join(["a,b,label", *lines]))
    experiment = own(tmp_path / "table.csv", **options)
    ill, well = experiment.counts
    thinned = [specs[0].counts for specs in curve_runs(experiment).values()]
    assert thinned == [(ill * quarters // 4, well) for quarters in (4, 3, 2, 1)]

    lesson = Lesson((Step("More?", "/tail"),))
    specs = what_if_specs(experiment)
    assert {spec.key for spec in lesson_specs(lesson, experiment)} <= {spec.key for spec in specs}
    assert train_here(specs, store) == []
    view = View(PAGES["tail"], {}, TrainedSource(experiment, ["plain"], store))
    assert f"from {ill // 2} to {ill} of them" in view.panel.answer
    assert view.setting(gain="accuracy").panel.answer.startswith("Accuracy starts at")
    assert f"from {ill // 2} to {ill} of them" in site_page(lesson, experiment, store)
    assert not curve_runs(replace(experiment, ratio=well)) and not curve_runs(tiny())
