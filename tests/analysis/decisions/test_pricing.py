"""Tables of prices, review queues and prices by row, against their formulas."""

import numpy as np
import pandas as pd
import pytest
import sklearn.metrics as sk
from priced import CLASSES, TABLE, codes, decide, payments, three_classes
from pytest import approx
from scipy.special import logit

import longtail
from longtail import InputError


@pytest.mark.parametrize("weighted", [False, True])
def test_a_table_gives_each_case_its_cheapest_action(weighted):
    truth, chances = three_classes()
    weights = np.random.default_rng(0).lognormal(size=len(truth)) if weighted else None
    report = longtail.compare(truth, {"m": chances}, cost=TABLE, sample_weight=weights)
    actions = np.array(TABLE.columns)[(chances @ TABLE.to_numpy()).argmin(axis=1)]
    paid = [TABLE.loc[cell] for cell in zip(truth, actions, strict=True)]
    constant = np.average(TABLE.loc[truth], axis=0, weights=weights).min()
    kept, each = actions != "review", np.ones(len(truth)) if weights is None else weights
    expected = {
        "cost": np.average(paid, weights=weights),
        "relative_cost": np.average(paid, weights=weights) / constant,
        "reviewed_share": np.average(~kept, weights=weights),
        "unreviewed_error": np.average((actions != truth)[kept], weights=each[kept]),
        "accuracy": sk.accuracy_score(truth, actions, sample_weight=weights),
        "mcc": sk.matthews_corrcoef(truth, actions, sample_weight=weights),
        "macro_f1": sk.f1_score(
            truth, actions, labels=CLASSES, average="macro", sample_weight=weights
        ),
    }
    assert 0.1 < expected["reviewed_share"] < 0.9
    assert report.table.loc["m", list(expected)].to_dict() == approx(expected)
    assert report.ranking()["value"].tolist() == approx([expected["cost"]])
    assert decide(report.rule(), chances).tolist() == actions.tolist()

    parts = pd.DataFrame({"class": truth, "action": actions, "cost": paid * each / each.sum()})
    found = report.cost_breakdown().set_index(["class", "action"])["cost"]
    assert found.to_dict() == approx(parts.groupby(["class", "action"])["cost"].sum().to_dict())
    assert report.confusion_matrix()["review"].sum() == approx(each[~kept].sum())


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("form", [lambda p: p, lambda p: p.round(1), lambda p: 30 * np.log(p)])
def test_a_table_of_zeros_and_ones_is_argmax_and_the_error_rate(classes, form):
    truth, chances = three_classes()
    kept = np.isin(truth, CLASSES[:classes])
    truth, chances = truth[kept], chances[kept, :classes]
    scores = form(chances / chances.sum(axis=1, keepdims=True))
    report = longtail.compare(truth, {"m": scores}, cost=1 - np.eye(classes))
    highest = np.array(CLASSES)[scores.argmax(axis=1)]
    assert decide(report.rule(), scores).tolist() == highest.tolist()
    assert report.table.loc["m", "cost"] == approx((highest != truth).mean())


@pytest.mark.parametrize(
    "given",
    [
        TABLE.iloc[[2, 0, 1], [3, 1, 2, 0]],
        TABLE.rename(index=str.upper, columns={"a": "A"}),
        TABLE.rename_axis("true").reset_index(),
        TABLE.to_numpy(),
        TABLE.to_numpy().tolist(),
    ],
)
def test_a_table_is_matched_by_name_or_else_by_class_order(given):
    truth, chances = three_classes()
    usual, other = (longtail.compare(truth, chances, cost=each) for each in (TABLE, given))
    assert other.cost_breakdown().equals(usual.cost_breakdown())


def test_an_arrays_table_follows_the_classes_that_are_given():
    truth, chances = three_classes()
    cells = TABLE.loc[["c", "b", "a"], ["c", "b", "a", "review"]].to_numpy()
    turned = longtail.compare(truth, chances[:, ::-1], classes=CLASSES[::-1], cost=cells)
    assert turned.table["cost"].item() == approx(
        longtail.compare(truth, chances, cost=TABLE).table["cost"].item()
    )


@pytest.mark.parametrize("positive", ["fraud", "ok"])
def test_a_review_price_is_a_table_with_two_cuts(positive):
    rows = payments()
    scores = {"m": pd.DataFrame({"fraud": rows.p_fraud, "ok": 1 - rows.p_fraud})}
    table = pd.DataFrame([[0, 4, 1], [20, 0, 1]], ["ok", "fraud"], ["ok", "fraud", "review"])
    prices = (20, 4, 1) if positive == "fraud" else (4, 20, 1)
    actions = np.select([rows.p_fraud < 0.05, rows.p_fraud < 0.75], ["ok", "review"], "fraud")
    for cost in (prices, table):
        report = longtail.compare(rows.actual, scores, cost=cost, positive=positive)
        assert decide(report.rule(), scores["m"]).tolist() == actions.tolist()
        cuts = [cut["from"] for cut in report.to_dict()["models"][0]["spending"]["cuts"]]
        assert cuts == approx([0, 0.05, 0.75] if positive == "fraud" else [0, 0.25, 0.95])
        lines = [shape for shape in report.plot_threshold().layout.shapes if shape.type == "line"]
        assert len(lines) == 2


def test_a_review_that_is_too_dear_is_never_used():
    rows = payments()
    report = longtail.compare(rows.actual, rows.p_fraud, cost=(9, 1, 5))
    assert report.table["reviewed_share"].item() == 0
    assert "'fraud' from 0.1. 'review' is never the cheapest." in repr(report)


@pytest.mark.parametrize("column", ["miss", "alarm"])
@pytest.mark.parametrize("as_logits", [False, True])
def test_a_row_is_flagged_when_that_is_expected_to_be_cheaper(column, as_logits):
    rows = payments()
    miss, alarm = (rows.amount, 40) if column == "miss" else (900, rows.amount)
    scores = logit(rows.p_fraud.to_numpy()) if as_logits else rows.p_fraud
    kind = "logit" if as_logits else None
    report = longtail.compare(rows.actual, {"m": scores}, cost=(miss, alarm), kind=kind)
    flagged, fraud = rows.p_fraud * miss >= (1 - rows.p_fraud) * alarm, rows.actual == "fraud"
    cost = (miss * (fraud & ~flagged) + alarm * (flagged & ~fraud)).mean()
    constant = min((miss * fraud).mean(), (alarm * ~fraud).mean())
    assert report.table.loc["m", ["cost", "relative_cost"]].tolist() == approx(
        [cost, cost / constant]
    )
    assert (decide(report.rule(), scores, rows.amount) == "fraud").tolist() == flagged.tolist()


def test_a_tie_is_flagged_however_it_rounds():
    chances, amounts = np.arange(1, 100) / 100, 100 / np.arange(1, 100) - 1
    report = longtail.compare(np.arange(99) % 2, chances, cost=(amounts, 1), positive=1)
    assert set(decide(report.rule(), chances, amounts)) == {"1"}


def test_the_single_threshold_is_the_cheapest_one_and_is_scored_on_other_rows(tmp_path):
    rows, tuning = payments(rows=20_000), payments(1, 600)
    rows.to_csv(tmp_path / "m.csv", index=False)
    tuning.to_csv(tmp_path / "val.csv", index=False)
    read = longtail.read(tmp_path / "m.csv", validation=tmp_path / "val.csv")
    model = longtail.compare(read, cost="amount:40").to_dict()["models"][0]
    single = model["spending"]["single_threshold"]

    def cost(frame, threshold):
        flagged, fraud = frame.p_fraud >= threshold, frame.actual == "fraud"
        return (frame.amount * (fraud & ~flagged) + 40 * (flagged & ~fraud)).mean()

    assert cost(tuning, single["threshold"]) == approx(min(cost(tuning, t) for t in tuning.p_fraud))
    assert single["cost"] == approx(cost(rows, single["threshold"]))
    assert single["saving"] == approx(1 - model["metrics"]["cost"] / single["cost"])
    assert 0 < single["saving_interval"][0] < single["saving"] < single["saving_interval"][1] < 1


def test_beside_a_threshold_or_a_goal_row_prices_only_measure():
    rows = payments()
    report = longtail.compare(rows.actual, rows.p_fraud, cost=(rows.amount, 40), threshold=0.3)
    flagged, fraud = rows.p_fraud >= 0.3, rows.actual == "fraud"
    paid = rows.amount * (fraud & ~flagged) + 40 * (flagged & ~fraud)
    assert report.table["cost"].item() == approx(paid.mean())
    assert report.rule()["format_version"] == 1 and "actions" not in report.rule()

    same, flat = (
        longtail.compare(
            rows.actual, rows.p_fraud, cost=(miss, 2), min_recall=0.8, deployment="uniform"
        )
        for miss in (np.full(len(rows), 9), 9)
    )
    columns = ["value", "low", "high"]
    assert same.ranking("cost")[columns].to_numpy() == approx(
        flat.ranking("cost")[columns].to_numpy()
    )


def test_a_deployment_prior_reweights_the_cost():
    truth, chances = three_classes()
    report = longtail.compare(truth, chances, cost=TABLE, deployment="uniform")
    actions = decide(report.rule(), chances)
    paid = pd.Series([TABLE.loc[cell] for cell in zip(truth, actions, strict=True)])
    assert report.table["cost"].item() == approx(paid.groupby(truth).mean().mean())


def test_actions_that_are_no_classes_have_a_cost_and_no_accuracy():
    rows = payments()
    table = pd.DataFrame([[0, 1], [9, 0]], ["ok", "fraud"], ["approve", "block"])
    report = longtail.compare(rows.actual, rows.p_fraud, cost=table, by=rows.region)
    blocked, fraud = rows.p_fraud > 0.1, rows.actual == "fraud"
    assert report.table["cost"].item() == approx(
        (9 * (fraud & ~blocked) + (blocked & ~fraud)).mean()
    )
    assert np.isnan(report.table["accuracy"].item()) and "reviewed_share" not in report.table
    assert f"'block' for {blocked.mean():.1%} of cases" in repr(report)
    assert report.segments["cost"].notna().all() and len(report.mistakes()) and report.to_html()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cost": TABLE.drop("c")}, "no row for 'c'"),
        ({"cost": TABLE.T}, "a row for 'review', but the classes are"),
        ({"cost": TABLE.replace(5, -5)}, "The price of 'b' for a true 'c' is -5"),
        ({"cost": TABLE.replace(5, np.nan)}, "The price of 'b' for a true 'c' is empty"),
        ({"cost": TABLE.rename(columns={"review": "A"})}, "more than one column for one class"),
        ({"cost": TABLE * 0}, "Every price is 0"),
        ({"cost": np.ones((2, 2))}, "a row and a column for each of 'a', 'b' and 'c'"),
        ({"cost": TABLE, "kind": "score"}, "takes probabilities, and model has .* 'score'"),
        ({"cost": TABLE.drop(columns="a"), "kind": "label"}, "takes probabilities.* 'label'"),
        ({"cost": TABLE, "positive": "c"}, "for every class"),
        ({"cost": TABLE, "min_recall": 0.9}, "`cost` and `min_recall` each say how to decide"),
        ({"cost": (5, 1, 0.2), "threshold": 0.3}, "each say how to decide"),
        ({"cost": ([1, 2], 1)}, "'miss' has 2 values, for 1,500 rows"),
        (
            {"cost": (np.arange(1500) - 1, 1)},
            "row 1, column 'miss': a negative or huge number is no price",
        ),
        ({"cost": "amount:1"}, "no column 'amount' for `cost`"),
        ({"cost": (5, 1), "metric": "reviewed_share"}, "needs a price for review"),
    ],
)
def test_prices_that_cannot_be_used_get_one_message(options, message):
    with pytest.raises(InputError, match=message):
        longtail.compare(*three_classes(), **options)


def test_a_misspelt_class_does_not_pass_for_a_queue():
    report = longtail.compare(*three_classes(), cost=TABLE.rename(columns={"c": "see"}))
    assert "no column for 'c'" in codes(report)["class_without_action"]
    assert "class_without_action" not in codes(longtail.compare(*three_classes(), cost=TABLE))


@pytest.mark.parametrize("calibrate", [False, True])
@pytest.mark.parametrize("review", [(), (9,)])
def test_labels_alone_pay_for_their_own_decisions_beside_priced_models(calibrate, review):
    rows = payments()
    said = pd.Series(np.where(rows.p_fraud > 0.5, "fraud", "ok"))
    options = {"cost": (rows.amount, 40, *review), "calibrate": calibrate, "by": rows.region}
    both = longtail.compare(rows.actual, {"scored": rows.p_fraud, "labels": said}, **options)
    alone = longtail.compare(rows.actual, {"scored": rows.p_fraud}, **options)
    paid = (said != rows.actual) * np.where(rows.actual == "fraud", rows.amount, 40)
    assert both.table["cost"].tolist() == approx([alone.table["cost"].item(), paid.mean()])
    assert both.confusion_matrix("labels").to_numpy().sum() == len(rows)
    assert both.to_dict()["models"][1]["spending"]["single_threshold"] is None
    assert "scored as they are" in repr(both) and both.to_html(show_rows=True)

    only = longtail.compare(rows.actual, {"labels": said}, cost=options["cost"])
    assert only.table["cost"].item() == approx(paid.mean()) and repr(only) and only.to_html()
