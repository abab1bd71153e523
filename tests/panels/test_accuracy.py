"""The accuracy page's values and sentences."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import plotly.graph_objects as go
import pytest
from pytest import approx
from sklearn import metrics as sk
from support import COUNTS, biased, comparison_of, simulated

from longtail.analysis.decisions.request import Request
from longtail.panels import accuracy
from longtail.predictions import Comparison, History, Run
from longtail.wording.accuracy import memorising_sentence


def tiles(panel):
    return {tile.label: tile.text for tile in panel.tiles}


def test_the_bars_and_the_sentence_are_the_recalls():
    rows = biased(0, (1600, 300, 100))
    decided = rows.scores.argmax(axis=1)
    recalls = sk.recall_score(rows.truth, decided, average=None)
    panel = accuracy.hidden(comparison_of(COUNTS, m=rows), Request())
    assert go.Figure(panel.figures[0]).data[0].y[:3] == approx(recalls, abs=1e-4)
    assert (
        f"{np.mean(decided == rows.truth):.1%} accurate, yet gets only {recalls[2]:.1%}"
        in panel.answer
    )
    assert tiles(panel)["tail accuracy"] == f"{recalls[2]:.1%}"


def test_the_tail_goes_by_the_training_counts_and_without_them_there_is_none():
    rows = biased(0, (100, 300, 1600))
    told = accuracy.hidden(comparison_of(COUNTS, m=rows), Request())
    assert tiles(told)["tail accuracy"] == f"{told.result.value('m', 'tail_accuracy'):.1%}"
    untold = accuracy.hidden(comparison_of(m=rows), Request())
    assert np.isnan(untold.result.value("m", "tail_accuracy"))
    assert "tail accuracy" not in tiles(untold) and "tail" not in str(untold.figures[0]["data"])


def test_it_follows_the_threshold():
    rows = simulated(0, [900, 100], 1.0, "probability")
    panel = accuracy.hidden(comparison_of(m=rows), Request(threshold=0.2))
    expected = sk.recall_score(rows.truth, rows.scores[:, 1] >= 0.2, average=None)
    assert go.Figure(panel.figures[0]).data[0].y[:2] == approx(expected, abs=1e-4)


def test_two_equal_sides_are_not_called_a_uniform_mix():
    comparison = comparison_of(COUNTS, m=biased(0, (1600, 300, 100)))
    panel = accuracy.hidden(comparison, Request(positive="c2"))
    even = accuracy.hidden(comparison, Request(positive="c2", prevalence=0.5))
    expected = tiles(even)["accuracy, chosen mix"]
    assert tiles(panel)["accuracy, equal sides"] == expected
    assert "balanced accuracy" not in tiles(panel)


@pytest.mark.parametrize(
    ("counts", "head", "ending"),
    [
        ([1000, 10], 0.99, "it lacks examples, not training."),
        ([1000, 500], 0.9, "90.0% on new ones."),
        ([1000, 1000], 0.99, "it has as many rows as the head."),
    ],
)
def test_only_a_tail_that_is_rare_and_behind_is_said_to_lack_examples(counts, head, ending):
    values = {"tail_train_accuracy": 1.0, "tail_accuracy": 0.9, "head_accuracy": head}
    result = SimpleNamespace(train_counts=np.array(counts), value=lambda _, name: values[name])
    assert memorising_sentence(result, "plain").endswith(ending)


@pytest.mark.parametrize(
    ("measure", "score"), [("precision", sk.precision_score), ("f1", sk.f1_score)]
)
def test_the_sentence_follows_the_measure_on_the_chart(measure, score):
    rows = biased(0, (1600, 300, 100))
    values = score(rows.truth, rows.scores.argmax(axis=1), average=None)
    answer = accuracy.hidden(comparison_of(COUNTS, m=rows), Request(), measure).answer
    assert f"from {values.min():.0%} for c{values.argmin()} to {values.max():.0%}" in answer


def test_the_baselines_bars_are_left_as_marks():
    plain, other = biased(0, (1600, 300, 100)), simulated(1, (1600, 300, 100))
    panels = [accuracy.hidden(comparison_of(COUNTS, m=rows), Request()) for rows in (other, plain)]
    bars, _ = accuracy.with_marks(*panels, "recall").figures[0]["data"]
    marks = (bars["base"] + bars["y"] / 2)[-3:]
    before, after = (
        sk.recall_score(rows.truth, rows.scores.argmax(axis=1), average=None)
        for rows in (plain, other)
    )
    assert bars["y"][:3] == approx(after, abs=1e-4) and marks == approx(before, abs=1e-4)


def test_a_class_that_is_never_found_gets_none_right():
    rows = biased(0, (1600, 300, 100))
    blind = replace(rows, scores=rows.scores - np.array([0, 0, 99]))
    answer = accuracy.hidden(comparison_of(COUNTS, m=blind), Request()).answer
    assert answer.endswith("yet gets none of its rarest class right.")


@pytest.mark.parametrize("mix", ["training", "uniform"])
def test_the_replays_curves_end_at_the_pages_own_numbers(shapes_comparison, mix):
    panel = accuracy.hidden(shapes_comparison, Request(model="plain", deployment=mix), "replay")
    ends = {trace["name"]: trace["y"][-1] for trace in panel.figures[0]["data"] if "name" in trace}
    metrics = {"overall": "accuracy", "tail": "tail_accuracy", "loss": "log_loss"}
    expected = {name: panel.result.value("plain", metric) for name, metric in metrics.items()}
    assert ends == approx(expected, abs=0.01)  # the curves may be in bfloat16


def with_history(*losses):
    recall = np.array([[0.5, 0.1, 0.0], [0.9, 0.8, 0.1], [1.0, 0.8, 0.1]])
    histories = (History(np.array([10, 100, 1000]), recall, loss) for loss in losses)
    runs = tuple(Run(biased(0), seed, history=each) for seed, each in enumerate(histories))
    comparison = Comparison({"m": runs}, COUNTS, "training", settings={"learner": "mlp"})
    return accuracy.hidden(comparison, Request(), "replay")


def test_the_replay_says_that_loss_and_accuracy_part_only_where_they_do():
    parting, falling = (np.outer(loss, np.ones(3)) for loss in ([1, 0.4, 0.6], [1, 0.4, 0.41]))
    assert with_history(parting).then == (
        "After step 100, the test loss rises from 0.40 to 0.60, while accuracy goes from 84.5% to "
        "92.5%."
    )
    assert "near its lowest" in with_history(falling).then


def test_runs_that_were_cached_without_their_loss_replay_without_it():
    panel = with_history(np.ones((3, 3)), None)
    assert panel.answer.endswith("tail accuracy goes from 0% to 10%.") and not panel.then
    assert "yaxis3" not in panel.figures[0]["layout"] and "test loss" in panel.captions[1]
