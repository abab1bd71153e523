"""The change from plain: as it comes, at the best boundary, in ranking and in calibration."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from pytest import approx
from support import comparison_of, labels_only, run_main, simulated

from longtail.analysis.decisions.request import Request
from longtail.analysis.evaluation.effects import effects_of
from longtail.analysis.evaluation.result import evaluate
from longtail.panels.remedies import which_works


def calibrated(strength):
    rows = simulated(0, [1900, 100], strength)
    return replace(rows, scores=rows.scores + np.log([0.95, 0.05]))


MODELS = {
    "shifted": simulated(0, [1900, 100], 1.0),
    "plain": calibrated(1.0),
    "wiser": calibrated(2),
}


@pytest.mark.slow
def test_van_den_goorbergh(tmp_path, monkeypatch, capsys):
    """Rebalancing adds no AUC, overstates the risk, and gains nothing that a threshold does not."""
    random = np.random.default_rng(0)
    features = random.normal(size=(4000, 6))
    ill = random.random(4000) < 1 / (1 + np.exp(4.6 - features.sum(axis=1) / 2))
    assert ill.mean() == approx(0.02, abs=0.005)
    pd.DataFrame(features).add_prefix("x").assign(label=ill).to_csv(tmp_path / "t.csv", index=False)
    options = "--learner", "logistic", "--folds", 5, "--seed", 0, "--jobs", 1, "--format", "json"
    _, out, _ = run_main(monkeypatch, capsys, "report", "--dataset", tmp_path / "t.csv", *options)
    report = json.loads(out)
    assert "lead_is_boundary" in [note["code"] for note in report["notes"]]
    assert sum(report["models"][0]["per_class"]["test_rows"]) == 4000
    changes = pd.DataFrame(report["changes_from_plain"]).set_index(["effect", "model"])
    assert {"resample", "undersample", "smote"} <= set(changes.loc["ranking"].index)
    assert changes.loc["as_it_comes", "change"].min() > 0.15
    assert "better" not in changes.loc[["best_boundary", "ranking"], "verdict"].tolist()
    assert set(changes.loc["calibration", "verdict"]) == {"worse"}


def test_the_panel_tells_a_moved_boundary_from_a_better_model():
    panel = which_works(comparison_of(**MODELS), Request(), "effects")
    assert "wiser and shifted beat plain" in panel.answer
    assert "own best threshold, wiser beats plain by" in panel.answer
    assert panel.then == "Ranking is better with wiser. Calibration is worse with shifted."
    comes, tuned, ranking, calibration = (
        go.Figure(panel.figures[0]).data[0].customdata[:, 0].reshape(4, -1)
    )
    table = panel.result.table()
    change = table.loc[["shifted", "wiser"]] - table.loc["plain"]
    assert comes == approx(100 * change["balanced_accuracy"].to_numpy(), abs=1e-3)
    assert calibration == approx(change["ece"].to_numpy(), abs=1e-4)
    assert (tuned[0], ranking[0]) == (0, 0)


@pytest.mark.parametrize(
    ("models", "settings", "aspects"),
    [
        (MODELS, {"min_recall": 0.8}, ["best_boundary", "ranking", "calibration"]),
        (MODELS, {"metric": "recall"}, ["as_it_comes", "ranking", "calibration"]),
        (MODELS | {"plain": labels_only(MODELS["plain"])}, {}, ["as_it_comes", "best_boundary"]),
        ({"plain": MODELS["plain"]}, {}, []),
        ({"a": MODELS["plain"], "b": MODELS["wiser"]}, {}, []),
    ],
)
def test_only_what_the_models_support_is_measured(models, settings, aspects):
    comparison, request = comparison_of(**models), Request(**settings)
    assert [effect.aspect for effect in effects_of(evaluate(comparison, request))] == aspects
    captions = " ".join(which_works(comparison, request, "effects").captions)
    assert ("No column for" in captions) == bool(aspects and not request.goal)


def test_all_the_others_means_every_model_and_the_unit_is_given_under_a_goal():
    shifted = dict.fromkeys("abc", MODELS["shifted"]) | {"plain": MODELS["plain"]}
    panel = which_works(comparison_of(**shifted), Request(maximize="f1"), "effects")
    assert panel.then.endswith("worse with all 3 others.")
    assert "the change in points from a tuned plain" in " ".join(panel.captions)
    with_labels = comparison_of(**shifted, d=labels_only(MODELS["plain"]))
    assert which_works(with_labels, Request(), "effects").then.endswith("worse with a, b and c.")


def test_a_goal_that_a_model_misses_hides_no_change_in_its_ranking():
    coarse = replace(MODELS["plain"], scores=MODELS["plain"].scores.round(0).clip(-1, 0))
    models = {"plain": coarse, "wiser": MODELS["wiser"]}
    result = evaluate(comparison_of(**models), Request(min_precision=0.9))
    assert result.ranking().ineligible == ["plain"]
    (ranking,) = (effect for effect in effects_of(result) if effect.aspect == "ranking")
    assert ranking.those("better") == ["wiser"]
