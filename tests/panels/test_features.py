"""The page about hidden layers: its numbers against the weights, and what it says of them."""

import base64
import io
import re
from dataclasses import replace

import numpy as np
import pytest
from own_data import own, write_photos, write_posts
from PIL import Image
from pytest import approx
from sklearn.metrics import balanced_accuracy_score
from support import comparison_of, simulated, tiny, train_here

from longtail.activations import Networks, last_hidden_layer
from longtail.analysis.evaluation.feature_shortfall import Estimate
from longtail.analysis.evaluation.result import evaluate
from longtail.experiments.learners import CNN, FOREST
from longtail.experiments.remedies import SWAPS
from longtail.experiments.source import (
    FileSource,
    NothingToShowError,
    NotTrainedError,
    TrainedSource,
)
from longtail.store.entry import weights_of
from longtail.store.runs import Store
from longtail.views import features
from longtail.views.catalogue import PAGES
from longtail.views.page import View
from longtail.wording.features import shortfall_sentence

PAGE = PAGES["features"]


def view_of(experiment, store, show_rows=False, **query):
    source = TrainedSource(experiment, experiment.remedies, store, show_rows)
    return View(PAGE, {name: [value] for name, value in query.items()}, source)


def unit_features(store, spec, rows):
    weights, hidden = store.load(spec.key).weights, rows.features
    for layer in ("layers.0", "layers.1"):
        hidden = np.maximum(hidden @ weights[f"{layer}.weight"].T + weights[f"{layer}.bias"], 0)
    return hidden / np.linalg.norm(hidden, axis=1, keepdims=True)


def shortfall(store, spec, rare, common):
    split = spec.dataset.draw(spec.counts, spec.seed)
    train, test = (unit_features(store, spec, rows) for rows in (split.train, split.test))
    start, end = (train[split.train.truth == index].mean(axis=0) for index in (common, rare))
    landed = test[split.test.truth == rare].mean(axis=0)
    return 1 - (landed - start) @ (end - start) / np.sum((end - start) ** 2)


def test_the_sentence_is_over_every_pair_and_seed_and_the_arrows_are_the_pairs(prepared):
    experiment, store = tiny(), Store(prepared)
    panel = view_of(experiment, store, remedy="resample", rare_class="4-star", seed="1").panel
    said = [float(n.replace("−", "-")) for n in re.findall(r"(−?\d+)% \(", panel.answer)]
    arrows = [each for each in panel.figures[0]["layout"]["annotations"] if each["showarrow"]]
    for name, in_sentence, arrow in zip(("plain", "resample"), said, arrows, strict=True):
        runs = experiment.runs[name]
        every = [shortfall(store, s, r, c) for s in runs for r in range(8, 12) for c in range(4)]
        assert in_sentence == approx(100 * np.mean(every), abs=0.51)
        assert arrow["ax"] - arrow["x"] == approx(shortfall(store, runs[1], 9, 0), abs=1e-4)


def test_the_rarer_class_is_the_red_one_whichever_way_a_link_names_them(prepared):
    view = view_of(tiny(), Store(prepared), rare_class="square", common_class="3-star")
    common, rare = view.panel.figures[0]["layout"]["xaxis"]["ticktext"]
    assert "square" in common and "3-star" in rare


def test_the_panels_share_axes_and_each_dot_has_its_own_image(prepared):
    experiment = tiny()
    figure = view_of(experiment, Store(prepared)).panel.figures[0]
    layout = figure["layout"]
    assert all(layout[f"{a}axis"]["range"] == layout[f"{a}axis2"]["range"] for a in "xy")
    strip = base64.b64decode(layout["meta"]["pictures"].partition(",")[2])
    pixels = np.asarray(Image.open(io.BytesIO(strip)).convert("L")) / 255
    split = experiment.dataset.draw(experiment.counts, 0)
    for label, rows, index in (
        ("6-star, training row", split.train, 11),
        ("triangle, test row", split.test, 0),
    ):
        traces = [trace for trace in figure["data"] if trace.get("hovertext") == label]
        assert len(traces) == 2
        for trace in traces:
            assert ("open" in trace["marker"].get("symbol", "")) == (rows is split.test)
            place, image = trace["customdata"][3], rows.features[rows.truth == index][3]
            shown = pixels[:, 16 * place : 16 * place + 16]
            assert np.abs(shown.ravel() - image.clip(0, 1)).mean() < 0.02


@pytest.mark.parametrize("shape", [(8, 8), (7, 9, 3), (45, 33)])
def test_numpys_cnn_is_torchs(shape):
    import torch

    from longtail.training.cnn import SmallCNN

    network = SmallCNN(shape, 2)
    weights = {name: part.numpy() for name, part in network.state_dict().items()}
    spec = tiny("digits", learner=CNN).specs[0]
    spec = replace(spec, dataset=replace(spec.dataset, image_shape=shape))
    rows = np.random.default_rng(0).random((300, np.prod(shape)), np.float32)
    expected = network.features(torch.from_numpy(rows)).detach().numpy()
    assert last_hidden_layer(spec, weights, rows) == approx(expected, abs=1e-5)


def test_a_swap_keeps_its_parents_body_and_the_table_has_its_score(store):
    experiment = tiny("digits", remedies=["plain", "reweight", "ldam-drw"], seeds=(0,), steps=60)
    view = view_of(experiment, store, remedies="reweight,ldam-drw")
    train_here(experiment.specs, store)
    with pytest.raises(NotTrainedError):
        features.swap(view)
    assert view.panel.figures  # the picture does not wait for the swaps
    assert not train_here(PAGE.specs(view.query, experiment), store)
    view = view_of(experiment, store, remedies="reweight,ldam-drw")
    table = features.swap(view).sheet.raw.set_index("model")
    assert features.swap(view).answer.endswith("One seed cannot tell whether the networks differ.")
    assert list(table.index) == list(experiment.remedies)
    for name in experiment.remedies:
        body, swap = (store.load(experiment.spec(n, 0).key) for n in (name, SWAPS[name].id))
        changed = {n for n in body.weights if (body.weights[n] != swap.weights[n]).any()}
        assert changed == {"layers.2.weight", "layers.2.bias"}
        decided = swap.scores["test.logits"].argmax(axis=1)
        expected = balanced_accuracy_score(swap.scores["test.truth"], decided)
        assert table.loc[name, "balanced_accuracy"] == approx(expected)


def test_rows_that_undersampling_threw_away_are_no_training_rows(store):
    experiment = tiny("digits", remedies=["plain", "undersample"], seeds=(0,))
    train_here(experiment.specs, store)
    figure = view_of(experiment, store, remedy="undersample").panel.figures[0]
    solid = [len(t["x"]) for t in figure["data"] if t.get("hovertext") == "0, training row"]
    assert solid == [min(100, experiment.counts[0]), min(experiment.counts)]


@pytest.mark.parametrize("learner", ["mlp", "cnn"])
def test_under_folds_each_row_is_seen_by_the_network_that_held_it_out(tmp_path, store, learner):
    folder = write_photos(tmp_path / "pets")
    experiment = own(folder, ["plain", "reweight"], seed=(0, 1), folds=3, steps=8, learner=learner)
    train_here(experiment.specs, store)
    networks, spec = Networks(experiment, store), experiment.specs[0]
    entry, head = store.load(spec.key), "head" if learner == "cnn" else "layers.2"
    for fold in networks.folds:
        test, weights = networks.split(0, fold).test, weights_of(fold, entry.weights)
        logits = last_hidden_layer(spec, weights, test.features) @ weights[f"{head}.weight"].T
        stored = entry.scores["test.logits"][test.places]
        assert logits + weights[f"{head}.bias"] == approx(stored, abs=1e-3)
    comparison = view_of(experiment, store).comparison
    is_rare = comparison.cases.truth == comparison.frequencies.argmin()
    assert (np.isfinite(networks.shortfalls(comparison)) == is_rare).all()
    hidden, shown = (view_of(experiment, store, show_rows).panel for show_rows in (False, True))
    assert re.match(r"With no remedy, new rows of the rare class fall −?\d+% \(", hidden.answer)
    assert hidden.figures[0]["layout"]["meta"]["pictures"] is None
    assert shown.figures[0]["layout"]["meta"]["pictures"]


def test_texts_have_hidden_layers_too(tmp_path, store):
    experiment = own(write_posts(tmp_path / "posts.csv"), ["plain", "reweight"], steps=8)
    train_here(experiment.specs, store)
    assert view_of(experiment, store).panel.answer.endswith("whether the networks differ.")


def test_a_file_or_a_learner_without_hidden_layers_says_so_and_trains_no_swap(store):
    forest = tiny("digits", remedies=["plain", "reweight"], learner=FOREST)
    of_files = View(PAGE, {}, FileSource(comparison_of(m=simulated(0, [9, 4]))))
    for view, subject in ((view_of(forest, store), "Random forest"), (of_files, "A prediction")):
        with pytest.raises(NothingToShowError, match=f"{subject} .*no hidden layers"):
            _ = view.panel
    assert {spec.remedy for spec in PAGE.specs({}, forest)} == {"plain", "reweight"}


@pytest.mark.parametrize(
    ("change", "seeds", "ending"),
    [
        (Estimate(0.1, 0.05, 0.15), 3, ": clearly more."),
        (Estimate(-0.1, -0.15, -0.05), 3, ": clearly less."),
        (Estimate(0.1, -0.01, 0.2), 3, ": no clear difference."),
        (Estimate(0.0, 0.0, 0.0), 3, ": no clear difference."),
        (Estimate(0.1, 0.05, 0.15), 1, "One seed cannot tell whether the networks differ."),
        (Estimate(0.1, np.nan, np.nan), 3, "too few test rows to compare them."),
    ],
)
def test_the_sentence_claims_only_what_the_paired_interval_shows(change, seeds, ending):
    runs = [simulated(seed, [9, 4]) for seed in range(seeds)]
    result = evaluate(comparison_of([90, 10], plain=runs, reweight=runs))
    sentence = shortfall_sentence(
        result, Estimate(0.2, 0.1, 0.3), Estimate(0.3, -0.02, 0.4), change
    )
    assert "20% (10 to 30)" in sentence and "30% (−2 to 40)" in sentence
    assert sentence.endswith(ending)
