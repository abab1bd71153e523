"""One rule in each segment, against a pandas group-by."""

import gc
import tracemalloc

import numpy as np
import pandas as pd
import pytest
import sklearn.metrics as sk
from priced import TABLE, codes, decide, payments, saved, three_classes
from pytest import approx
from sklearn.linear_model import LogisticRegression
from support import run_main

import longtail
from benchmarks.prices import false_warnings
from longtail.analysis.decisions.request import Request
from longtail.analysis.evaluation.segmenting import segments_of
from longtail.charts import theme
from longtail.panels import shipping


def with_a_weak_region(seed=0):
    rows = payments(seed, 6000)
    hidden = (rows.region == "r2") & (rows.actual == "fraud")
    return rows.assign(p_fraud=rows.p_fraud.mask(hidden, rows.p_fraud / 8))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"min_recall": 0.8},
        {"cost": "amount:40"},
        {"cost": "amount:40:9", "calibrate": True},
        {"maximize": "f1", "prevalence": 0.3},
    ],
    ids=str,
)
@pytest.mark.parametrize("weight", [None, "amount"])
def test_values_equal_a_group_by_of_the_exported_rules_decisions(tmp_path, options, weight):
    rows = with_a_weak_region()
    read = longtail.read(saved(rows, tmp_path / "m.csv"), weight=weight)
    report = longtail.compare(read, by="region", **options)
    action, fraud = decide(report.rule(), rows), rows.actual == "fraud"
    each = rows.amount if weight else pd.Series(1.0, rows.index)
    if "prevalence" in options:
        each = each / each.groupby(fraud).transform("sum") * np.where(fraud, 0.3, 0.7)
    paid = rows.amount * (fraud & (action == "ok")) + 40 * (~fraud & (action == "fraud"))

    def mean(values, among=True):
        counting = each * among
        return (values * counting).groupby(rows.region).sum() / counting.groupby(rows.region).sum()

    expected = {
        "recall": mean(action == "fraud", fraud),
        "precision": mean(fraud, action == "fraud"),
        "flagged_share": mean(action == "fraud"),
        "accuracy": mean(action == rows.actual),
    }
    if "cost" in options:
        expected["cost"] = mean(paid + 9 * (action == "review"))
    segments = report.to_dict()["models"][0]["segments"]
    assert {s["value"]: s["rows"] for s in segments} == rows.region.value_counts().to_dict()
    for segment in segments:
        for metric, by_region in expected.items():
            value, (low, high) = segment["metrics"][metric], segment["intervals"][metric]
            assert value == approx(by_region[segment["value"]]) and low <= value <= high
    plotted = report.plot_segments().data[4].x[1:]
    assert list(plotted) == approx(expected["precision"].tolist())


@pytest.mark.parametrize("metric", ["balanced_accuracy", "macro_f1", "log_loss"])
def test_many_classes_get_the_ranking_metric(metric):
    truth, chances = three_classes()
    site = np.arange(len(truth)) % 3
    said = np.array(["a", "b", "c"])[chances.argmax(axis=1)]
    oracle = {
        "balanced_accuracy": lambda own: sk.balanced_accuracy_score(truth[own], said[own]),
        "macro_f1": lambda own: sk.f1_score(truth[own], said[own], average="macro"),
        "log_loss": lambda own: sk.log_loss(truth[own], chances[own]),
    }[metric]
    table = longtail.compare(truth, chances, by={"site": site}, metric=metric).segments
    assert table[metric].tolist() == approx([oracle(site == each) for each in range(3)])
    assert (table[f"{metric}_low"] < table[metric]).all()
    assert longtail.compare(truth, chances, by=site, cost=TABLE).segments["cost"].notna().all()


def test_a_segment_that_misses_the_goal_is_named_and_a_small_one_is_not_cleared():
    rows = with_a_weak_region()
    rows.loc[:59, "region"] = "tiny"
    report = longtail.compare(rows.actual, rows.p_fraud, min_recall=0.8, by=rows.region)
    standings = report.segments.set_index("value")["standing"]
    assert standings[["r1", "r2", "tiny"]].tolist() == [
        "no clear shortfall",
        "clearly short",
        "too small to judge",
    ]
    recall = report.segments.set_index("value").loc["r2", "recall"]
    assert f"but {recall:.1%} in region 'r2'." in codes(report)["segment_misses_goal"]
    assert "region 'tiny'" in codes(report)["segments_too_small"]


def test_segments_that_miss_the_goal_only_as_the_whole_does_are_not_singled_out():
    rows, easier = payments(rows=20_000), payments(1)
    easier["p_fraud"] = easier.p_fraud.mask(easier.actual == "fraud", easier.p_fraud**0.3)
    validation = easier.actual, easier.p_fraud
    report = longtail.compare(
        rows.actual, rows.p_fraud, validation=validation, min_recall=0.8, by=rows.region
    )
    assert "goal_missed" in codes(report) and "segment_misses_goal" not in codes(report)
    assert "misses the goal overall" in repr(report)


def test_a_segment_is_not_at_fault_for_what_it_sends_to_review():
    rows = payments()
    doubtful = (rows.region == "r0") & (rows.actual == "fraud")
    report = longtail.compare(
        rows.actual, rows.p_fraud.mask(doubtful, 0.4), cost=(20, 4, 1), by=rows.region
    )
    assert report.segments.loc[0, ["recall", "recall_with_review"]].tolist() == [0, 1]
    assert report.segments.loc[0, "standing"] == "no clear shortfall"


@pytest.mark.parametrize("options", [{"min_recall": 0.8}, {}], ids=str)
def test_twenty_equal_segments_seldom_get_a_warning(options):
    assert false_warnings(rows=8000, trials=100, **options) <= 0.08


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([0] * 900 + list(range(1, 101)), {"under 1": 900, "1 or more": 100}),
        ([2, 10, 1] * 20 + [np.nan] * 20, {"1": 20, "2": 20, "10": 20, "(missing)": 20}),
        (["NA"] * 30 + ["b", "c", "d"], {"NA": 30, "(3 smaller)": 3}),
        (["a"] * 30 + ["b"], {"a": 30, "(1 smaller)": 1}),
        (["a"] * 30 + [None], {"a": 30, "(missing)": 1}),
    ],
)
def test_numbers_are_binned_and_the_smallest_segments_pooled(values, expected):
    cut = segments_of(pd.Series(values, name="x"))
    assert dict(zip(cut.values, map(len, cut.rows), strict=True)) == expected


def test_a_bins_label_says_exactly_what_it_holds():
    for numbers in (payments().amount, pd.Series(1.7e9 + np.arange(500.0), name="time")):
        cut = segments_of(numbers)
        edges = [float(value.split()[0].replace(",", "")) for value in cut.values[1:]]
        assert cut.of_row.tolist() == np.digitize(numbers, edges).tolist()
        assert np.bincount(cut.of_row).min() > len(numbers) / 7


def test_there_are_at_most_thirty_segments_and_ids_make_none():
    assert len(segments_of(payments(rows=9000, regions=60).region).values) == 30
    with pytest.raises(longtail.InputError, match="No value of 'id' has 20 rows"):
        segments_of(payments().id)


def test_remedies_take_columns_of_x_and_check_them_before_fitting():
    rows = payments(rows=600)
    features = pd.DataFrame({"score": rows.p_fraud, "amount": rows.amount})
    report = longtail.compare_remedies(
        LogisticRegression(), features, rows.actual, "reweight", cost=("amount", 40), by=rows.region
    )
    assert report.segments.groupby("model")["rows"].sum().tolist() == [600, 600]
    with pytest.raises(longtail.InputError, match="no column 'town'"):
        longtail.compare_remedies(LogisticRegression(C=-1), features, rows.actual, by="town")


def test_segments_by_the_truth_are_refused_and_make_no_other_column_the_truth(
    tmp_path, monkeypatch, capsys
):
    path = saved(payments(), tmp_path / "m.csv")
    status, _, errors = run_main(monkeypatch, capsys, "report", path, "--by", "actual")
    assert status == 2 and "has no column 'actual' for --by" in errors


def test_a_shortfall_is_red_only_on_the_rate_that_was_judged():
    rows = with_a_weak_region()
    report = longtail.compare(rows.actual, rows.p_fraud, min_recall=0.8, by=rows.region)
    bars = [trace for trace in report.plot_segments().data if trace.type == "bar"]
    assert [bar.marker.color.count(theme.TAIL) for bar in bars] == [1, 0, 0]


def test_figures_of_the_rule_that_ships_are_told_from_cross_fitted_ones(tmp_path):
    read = longtail.read(saved(with_a_weak_region(), tmp_path / "m.csv"))
    for options, cross_fitted in (({"min_recall": 0.8}, True), ({"threshold": 0.2}, False)):
        request = Request(by="region", **options)
        answer, captions = (
            shipping.segments(read, request).answer,
            shipping.mistakes(read, request).captions,
        )
        assert ("With the rule that ships" in answer) == cross_fitted
        assert ("differ a little from the cross-fitted" in " ".join(captions)) == cross_fitted


def segments_by(tmp_path, cells):
    rows = payments(0, 1200).assign(key=np.resize(np.array(cells, dtype=object), 1200))
    report = longtail.compare(longtail.read(saved(rows, tmp_path / "m.csv")), by="key")
    return dict(zip(report.segments["value"], report.segments["rows"], strict=True))


@pytest.mark.parametrize(
    "codes",
    [["3.1", "3.10", "3.2"], ["3.10", "3.11"], ["2.0", "2.5"], ["007", "7"], ["1.2.10", "1.2.11"]],
    ids=str,
)
def test_codes_stay_as_typed(tmp_path, codes):
    assert segments_by(tmp_path, codes) == dict.fromkeys(codes, 1200 // len(codes))


def test_many_versions_are_not_binned_as_numbers(tmp_path):
    assert {"3.1", "3.10"} <= segments_by(tmp_path, [f"3.{minor}" for minor in range(40)]).keys()


@pytest.mark.parametrize(
    "form", ["%Y-%m-%d", "%Y-%m-%dT%H:%M:%S+02:00", "%d/%m/%Y", "%m/%d/%y %H:%M", "%d %b %Y"]
)
def test_dates_are_binned_however_they_are_written(tmp_path, form):
    days = pd.date_range("2024-01-01", periods=120).strftime(form)
    months = {"2024-01": 310, "2024-02": 290, "2024-03": 310, "2024-04": 290}
    assert segments_by(tmp_path, days) == months


def test_dates_from_python_are_binned_and_a_gap_is_a_segment():
    rows = payments(0, 1200)
    days = pd.Series(np.resize(pd.date_range("2021-01-01", periods=1000), 1200), name="day")
    report = longtail.compare(rows.actual, rows.p_fraud, by=days.mask(days.index < 90))
    assert report.segments["value"].tolist()[::10] == ["2021Q1", "2023Q3"]
    assert report.segments.iloc[-1][["value", "rows"]].tolist() == ["(missing)", 90]


def test_a_word_among_dates_is_a_missing_date(tmp_path):
    days = [*pd.date_range("2024-01-01", periods=114).strftime("%Y-%m-%d"), *["unknown"] * 6]
    assert list(segments_by(tmp_path, days))[::4] == ["2024-01", "(missing)"]


def test_dates_that_read_two_ways_get_a_question(tmp_path):
    days = [f"{day}/{month}/2024" for day in range(1, 11) for month in range(1, 4)]
    with pytest.raises(longtail.InputError, match=r"column 'key'.*day or the month first"):
        segments_by(tmp_path, days)


def test_a_threshold_that_was_tried_keeps_no_resamples_of_its_own(tmp_path):
    comparison = longtail.read(saved(payments(0, 6000), tmp_path / "m.csv"))

    def try_thresholds(*thresholds):
        for threshold in thresholds:
            request = Request(threshold=threshold, by="region", cost=(9, 1))
            assert shipping.segments(comparison, request).figures
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    before, after = try_thresholds(0.5), try_thresholds(0.1, 0.2, 0.3, 0.4)
    tracemalloc.stop()
    assert after - before < 4_000_000  # one segment's resamples alone are about 3 MB


def test_versions_that_a_spreadsheet_saved_with_a_decimal_comma_stay_apart(tmp_path):
    rows = payments(0, 1200)[["actual", "p_fraud"]].assign(version=["3,1", "3,10"] * 600)
    rows.to_csv(tmp_path / "m.csv", sep=";", decimal=",", index=False)
    report = longtail.compare(longtail.read(tmp_path / "m.csv"), by="version")
    assert report.segments["value"].tolist() == ["3,1", "3,10"]
