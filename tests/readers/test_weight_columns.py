"""A sampling weight gives scikit-learn's figures. A count gives those of repeated rows."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from readers.layouts import Binary, answers, every_reading, figures, read
from sklearn import metrics

import longtail
from longtail import InputError
from longtail.readers.predicted import weights as weight_columns

ROWS = 60
B = Binary(0, ROWS)
PLAIN = pd.DataFrame({"label": B.truth, "prob": B.chance})
WEIGHTS = np.random.default_rng(0).integers(0, 9, ROWS)


def right(weights):
    return approx(
        {
            "accuracy": metrics.accuracy_score(B.truth, B.chance > 0.5, sample_weight=weights),
            "roc_auc": metrics.roc_auc_score(B.truth, B.chance, sample_weight=weights),
            "log_loss": metrics.log_loss(B.truth, B.chance, sample_weight=weights),
        }
    )


@pytest.mark.parametrize("header", ["sample_weight", "SurveyWeight"])
def test_a_column_that_is_plainly_weights_is_applied(header):
    assert figures(read(PLAIN.assign(**{header: WEIGHTS}))) == [right(WEIGHTS)]


@pytest.mark.parametrize("header", ["weight", "count", "n", "pweight"])
def test_a_bare_weight_is_asked_about(header):
    found = every_reading(PLAIN.assign(**{header: WEIGHTS}))
    assert list(map(figures, found)) == [[right(WEIGHTS)], [right(None)]]


def test_weight_overrides_the_guess():
    assert figures(read(PLAIN.assign(ipw=WEIGHTS / 7), weight="ipw")) == [right(WEIGHTS)]
    assert figures(read(PLAIN.assign(sample_weight=WEIGHTS), weight="none")) == [right(None)]


@pytest.mark.parametrize("feature", [WEIGHTS + 160, np.where(WEIGHTS % 2, "F", "M")])
def test_a_weight_among_features_is_asked_about(feature):
    frame = PLAIN.assign(id=B.ids, weight=WEIGHTS + 60, trait=feature)
    outputs, labels = frame[["id", "prob"]], frame.drop(columns="prob")
    for frames in ([frame], [outputs, labels]):
        assert answers(*frames) == [{"weight": "weight"}, {"weight": "none"}]
        assert figures(read(*frames, weight="none")) == [right(None)]


def test_a_count_beside_ids_is_asked_about():
    frame = pd.DataFrame({"id": B.ids, "label": B.truth, "pred": 1 * (B.chance > 0.5)})
    _, comparison = every_reading(frame.assign(count=WEIGHTS))
    assert figures(comparison) == [{"accuracy": approx(np.mean(frame.label == frame.pred))}]


def test_tallies_headed_as_ids_are_asked_about():
    text = "actual,predicted,id\n0,0,950\n0,1,30\n1,0,8\n1,1,12\n"
    assert answers(text) == [{"weight": "id"}, {"weight": "none"}]
    assert figures(read(text, weight="id"))[0]["accuracy"] == approx(0.962)


def test_whole_numbered_features_are_no_tallies():
    frame = pd.DataFrame({"y": B.truth, "pred": 1 * (B.chance > 0.5)})[:12]
    comparison = read(frame.assign(height=[170, 170, *range(150, 180, 3)], mass=WEIGHTS[:12] + 60))
    assert len(comparison.runs[0].test.truth) == 12


def test_tallies_may_be_broken_down_further():
    cases = pd.DataFrame({"actual": B.truth, "predicted": 1 * (B.chance > 0.5)})
    cases = cases.assign(sex=np.where(WEIGHTS % 2, "F", "M"), site=np.where(WEIGHTS > 3, "a", "b"))
    comparison = read(cases.value_counts().reset_index(name="n"))
    assert figures(comparison) == [{"accuracy": approx(np.mean(cases.actual == cases.predicted))}]


@pytest.mark.parametrize("header", ["sample_weight", "weight"])
def test_weights_may_be_in_the_labels_file(header):
    labels = pd.DataFrame({"id": B.ids, "label": B.truth, header: WEIGHTS})[::-1]
    comparison, *_ = every_reading(pd.DataFrame({"id": B.ids, "prob": B.chance}), labels)
    assert figures(comparison) == [right(WEIGHTS)]


@pytest.mark.parametrize(
    "text",
    [
        "actual,predicted,count\nok,ok,950\nok,fraud,30\nfraud,ok,8\nfraud,fraud,12\n",
        "y_true,y_pred,0\n0,0,950\n0,1,30\n1,0,8\n1,1,12\n",
        "label,score,total\n0,0.1,950\n0,0.8,30\n1,0.1,8\n1,0.8,12\n",
        "actual,predicted,n,pct\n0,0,950,0.95\n0,1,30,0.03\n1,0,8,0.008\n1,1,12,0.012\n",
    ],
)
def test_a_table_of_tallies_stands_for_its_cases(text):
    comparison, *others = every_reading(text)
    assert bool(others) == (",count\n" not in text and ",n," not in text)
    assert len(comparison.runs[0].test.truth) == 1000
    assert figures(comparison)[0]["accuracy"] == approx(0.962)


def report(tmp_path, frame, **options):
    frame.to_csv(path := tmp_path / "model.csv", index=False)
    return longtail.compare(longtail.read(path, **options), cost=(5, 1)).to_dict()["models"]


def test_a_count_gives_the_report_of_repeated_rows_and_a_weight_wider_intervals(tmp_path):
    (repeated,) = report(tmp_path, PLAIN.loc[PLAIN.index.repeat(WEIGHTS)])
    frame = PLAIN.assign(times=WEIGHTS)
    (counted,) = report(tmp_path, frame, weight="times", weight_kind="count")
    (sampled,) = report(tmp_path, frame, weight="times", weight_kind="sampling")
    assert counted["metrics"] == repeated["metrics"]
    assert counted["intervals"] == repeated["intervals"]
    assert sampled["metrics"]["roc_auc"] == approx(repeated["metrics"]["roc_auc"])
    assert np.ptp(sampled["intervals"]["roc_auc"]) > 1.5 * np.ptp(counted["intervals"]["roc_auc"])


@pytest.mark.parametrize("kind", [None, "count", "sampling"])
def test_sample_weight_in_python(kind):
    found = longtail.compare(B.truth, {"m": B.chance}, sample_weight=WEIGHTS, weight_kind=kind)
    values = found.to_dict()["models"][0]["metrics"]
    assert {name: values[name] for name in ("accuracy", "roc_auc", "log_loss")} == right(WEIGHTS)


def test_counts_too_large_to_repeat_keep_exact_values(monkeypatch):
    monkeypatch.setattr(weight_columns, "MAX_COPIES", 100)
    comparison = read(PLAIN.assign(count=1000 * WEIGHTS), weight="count")
    assert len(comparison.runs[0].test.truth) <= 100
    assert figures(comparison) == [right(WEIGHTS)]
    assert "counts_capped" in [note.code for note in comparison.notes]


@pytest.mark.parametrize(
    ("cell", "kind", "fault"),
    [
        (-1, None, "'-1.0' is not a weight"),
        (np.nan, None, "an empty cell is not a weight"),
        (1.5, "count", "'1.5' is not a whole number"),
    ],
)
def test_a_bad_weight_is_named(cell, kind, fault):
    frame = PLAIN.assign(sample_weight=[1, 1, float(cell), *WEIGHTS[3:]])
    with pytest.raises(InputError, match=f"row 4, column 'sample_weight': {fault}"):
        read(frame, weight_kind=kind)
