"""`longtail check`, and `longtail.check`."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from priced import TABLE, payments, saved, three_classes
from pytest import approx
from scipy.special import logit
from scipy.stats import binomtest
from support import run_main

import longtail
from benchmarks.promises import GOALS, wrong_checks


@pytest.fixture
def check(tmp_path, monkeypatch, capsys):
    """Runs the command on some rows, with the rule that `chosen` gives on others."""
    monkeypatch.chdir(tmp_path)

    def run(rows, *options, chosen=None):
        first = longtail.read(saved(payments(), tmp_path / "first.csv"))
        rule = longtail.compare(first, **chosen or {"min_recall": 0.8}).rule()
        rule["threshold"] = rule["threshold"] if chosen else 0.1  # where the true recall is 84%
        (tmp_path / "rule.json").write_text(json.dumps(rule))
        saved(rows, tmp_path / "new.csv")
        return run_main(monkeypatch, capsys, "check", "new.csv", "--rule", "rule.json", *options)

    return run


def worse(rows, among=True):
    return rows.assign(
        p_fraud=rows.p_fraud.mask((rows.actual == "fraud") & among, rows.p_fraud / 4)
    )


@pytest.mark.parametrize(
    ("rows", "status", "result"),
    [
        (payments(1, 30_000), 0, "pass"),
        (worse(payments(1)), 3, "fail"),
        (payments(1, 300), 4, "undecided"),
    ],
)
def test_the_shipped_threshold_is_held_to_its_own_goal(check, rows, status, result):
    code, output, _ = check(rows, "--format", "json")
    found, threshold = json.loads(output), longtail.load_rule("rule.json").document["threshold"]
    caught = rows.p_fraud[rows.actual == "fraud"] >= threshold
    assert (code, found["result"], found["goal"]["target"]) == (status, result, 0.8)
    assert found["goal"]["value"] == approx(caught.mean())
    exact = binomtest(int(caught.sum()), len(caught)).proportion_ci()
    assert found["goal"]["interval"] == approx(list(exact))
    assert check(rows)[1].splitlines() == found["lines"] and found["lines"][0] == result.upper()

    for in_python in (
        longtail.check("new.csv", "rule.json"),
        longtail.check(longtail.read("new.csv"), longtail.load_rule("rule.json")),
        longtail.check(rows, "rule.json", y_true=rows.actual),
        longtail.check(rows.p_fraud.to_numpy(), "rule.json", y_true=rows.actual),
    ):
        assert in_python.to_dict() == found and bool(in_python) == (result == "pass")


@pytest.mark.parametrize("caught", [46, 36])
def test_the_positives_that_it_asks_for_would_decide_it(caught):
    rule = longtail.compare([0, 1], [0.2, 0.8]).rule()

    def checked(times):
        truth, scores = [0] * 50 + [1] * 50, [0.1] * (100 - caught) + [0.9] * caught
        return longtail.check(scores * times, rule, y_true=truth * times, min_recall=0.83)

    more = int(re.search(r"about (\d+) more labelled positives", repr(checked(1)))[1])
    assert checked(1 + more // 50).result == "undecided"
    assert checked(2 + more // 50).result == ("pass" if caught > 41 else "fail")


def test_a_goal_that_is_given_replaces_the_rules_own(check):
    assert check(payments(1), "--min-precision", "0.9")[0] == 3
    assert check(payments(1), "--flag-share", "0.5")[0] == 0


def test_precision_is_checked_at_the_prevalence_that_the_rule_was_made_for(check):
    chosen = {"min_precision": 0.3, "prevalence": 0.02}
    _, stated, _ = check(payments(1), "--format", "json", chosen=chosen)
    _, own, _ = check(payments(1), "--format", "json", "--deployment", "test", chosen=chosen)
    assert json.loads(stated)["goal"]["value"] < 0.6 < json.loads(own)["goal"]["value"]


def test_a_segment_that_clearly_misses_fails_a_rule_that_passes(check):
    rows = payments(1, 40_000, regions=12)
    rows = worse(rows, rows.region == "r3")
    status, output, _ = check(rows, "--by", "region", "--min-recall", "0.75")
    assert check(rows, "--min-recall", "0.75")[0] == 0
    assert status == 3 and "in 1 of 12 segments: region 'r3'" in output


@pytest.mark.parametrize("chosen", [None, {"maximize": "f1"}, {"cost": "amount:40:9"}], ids=str)
def test_a_model_that_is_clearly_worse_than_the_baseline_fails(check, chosen):
    rows = payments(1, 30_000)
    noisier = rows.assign(p_fraud=rows.p_fraud.mask(rows.index % 9 == 0, 0.99))
    options = "--baseline", "current.csv", "--baseline-rule", "rule.json"
    saved(rows.sample(frac=1, random_state=0), "current.csv")
    status, output, _ = check(noisier, *options, chosen=chosen)
    assert status == 3 and "clearly worse" in output and "unpaired" not in output
    saved(noisier, "current.csv")
    assert check(rows, *options, chosen=chosen)[0] == 0


def test_a_baseline_that_gives_up_the_goal_sets_no_standard(check):
    rows = payments(1, 30_000)
    saved(rows[["actual"]].assign(predicted=np.where(rows.p_fraud > 0.8, "fraud", "ok")), "old.csv")
    status, output, _ = check(rows, "--baseline", "old.csv")
    assert status == 0 and "the baseline misses the goal" in output


@pytest.mark.parametrize("options", [{}, {"cost": TABLE}], ids=["argmax", "table"])
def test_many_classes_are_checked_against_a_baseline(options):
    truth, chances = three_classes()
    rule = longtail.compare(truth, chances, **options).rule()
    blurred = np.where(np.arange(len(truth))[:, None] % 2, chances, chances[::-1])
    found = longtail.check(blurred, rule, y_true=truth, baseline=chances, baseline_rule=rule)
    metric = found.to_dict()["baseline"]["metric"]
    expected = longtail.compare(truth, blurred, **options).table[metric].item()
    assert found.result == "fail" and found.to_dict()["baseline"]["value"] == approx(expected)


def test_the_rules_own_column_is_found_among_others(check):
    rows = payments(1, 30_000)
    assert check(rows.assign(old_score=worse(rows).p_fraud))[0] == 0


@pytest.mark.parametrize(
    ("change", "options", "chosen", "message"),
    [
        ({}, [], {"maximize": "f1"}, "say what to hold it to"),
        ({}, ["--baseline", "first.csv"], None, "--baseline-rule FILE"),
        ({}, ["--baseline-rule", "rule.json"], None, "goes with --baseline"),
        ({}, ["--min-recall", "0.8", "--flag-share", "0.1"], None, "Give only one"),
        ({"p_fraud": lambda f: f.p_fraud - 0.5}, [], None, "not a probability"),
        ({"actual": lambda f: f.actual.replace("ok", "fine")}, [], None, "The rule's classes are"),
        ({"p_fraud": lambda f: 100 * f.p_fraud}, [], None, "from 0 to 1, and these are not"),
    ],
)
def test_what_cannot_be_checked_exits_with_2(check, change, options, chosen, message):
    status, output, errors = check(payments(1).assign(**change), *options, chosen=chosen)
    assert (status, output) == (2, "") and message in errors


def test_numbered_labels_are_never_matched_to_the_rules_classes_by_position(tmp_path):
    rows = payments().eval("fraud = p_fraud").eval("ok = 1 - fraud")[["fraud", "ok", "actual"]]
    rule = longtail.compare(longtail.read(saved(rows, tmp_path / "a.csv")), min_recall=0.8).rule()
    rows["actual"] = 1 * (rows.actual == "fraud")
    for given, truth in ((saved(rows, tmp_path / "b.csv"), None), (rows, rows.actual)):
        with pytest.raises(longtail.InputError, match="Write them by name"):
            longtail.check(given, rule, y_true=truth)


def test_a_rule_from_numbered_labels_takes_more_of_them(tmp_path):
    truth, chances = three_classes()
    rows = pd.DataFrame(chances, columns=["p_ant", "p_bee", "p_cow"])
    path = saved(rows.assign(label=np.searchsorted(["a", "b", "c"], truth)), tmp_path / "m.csv")
    rule = longtail.compare(longtail.read(path), positive="cow", min_recall=0.5).rule()
    assert longtail.check(path, rule, min_recall=0.3).to_dict()["positives"] == sum(truth == "c")


def test_a_rule_for_logits_refuses_probabilities():
    rows = payments()
    rule = longtail.compare(rows.actual, logit(rows.p_fraud), kind="logit", min_recall=0.8).rule()
    with pytest.raises(longtail.InputError, match="as probabilities do"):
        longtail.check(rows.p_fraud.to_numpy(), rule, y_true=rows.actual)


@pytest.mark.parametrize("chosen", [{"maximize": "f1"}, {"cost": (20, 1)}], ids=str)
def test_a_baseline_on_other_rows_is_scored_under_the_same_mix(check, chosen):
    last_month, rows = payments(2, 20_000), payments(1, 20_000)
    saved(last_month, "current.csv")
    fewer_frauds = rows[(rows.actual == "ok") | (rows.index % 5 == 0)]
    options = "--baseline", "current.csv", "--baseline-rule", "rule.json"
    assert check(fewer_frauds, *options, chosen=chosen)[0] == 0
    assert check(worse(fewer_frauds), *options, chosen=chosen)[0] == 3


def test_rows_that_show_nothing_are_undecided(check):
    few = payments(1, 60)
    saved(few, "current.csv")
    options = "--baseline", "current.csv", "--baseline-rule", "rule.json"
    assert check(few, *options, chosen={"maximize": "f1"})[0] == 4
    rule, frauds = longtail.compare([0, 1], [0.2, 0.8]).rule(), [0.9] * 200
    assert longtail.check(frauds, rule, y_true=[1] * 200, min_precision=0.9).result == "undecided"
    assert longtail.check(frauds, rule, y_true=[1] * 200, min_recall=0.9).result == "pass"


@pytest.mark.slow
@pytest.mark.parametrize("goal", GOALS)
def test_a_rule_on_the_very_edge_is_seldom_passed_or_failed(goal):
    assert max(wrong_checks("600 rows", goal, trials=200)) <= 0.05


def test_a_report_says_what_more_labels_would_buy():
    truth, said = np.repeat([0, 1], [1000, 200]), np.repeat([0, 1], [1040, 160])
    now, doubled = (longtail.compare(np.tile(truth, k), np.tile(said, k)) for k in (1, 2))
    low, high = 100 * doubled.per_class.loc[1, ["recall_low", "recall_high"]]
    expected = f"the recall of model, now 74 to 85%, narrows to about {low:.0f} to {high:.0f}%."
    assert f"With 200 more labelled positives, {expected}" in repr(now)
