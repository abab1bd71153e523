"""Exported rules in which prices decide, and the routes to them."""

import io
import json
from urllib.parse import parse_qs, urlencode

import numpy as np
import pandas as pd
import pytest
from priced import TABLE, decide, payments, saved, three_classes
from support import run_main, tiny

import longtail
from longtail.analysis.decisions.query import read_query
from longtail.analysis.decisions.request import Request
from longtail.analysis.evaluation.result import evaluate
from longtail.panels import ranking
from longtail.readers.price_tables import price_table_of
from longtail.reports.rule import export_rule
from longtail.store.runs import Store

ADJUSTMENTS = [{}, {"calibrate": True}, {"tau": 0.7}]


def actions_of(result, name):
    rule = result.rule(name)
    return np.array(rule.pricing.actions)[rule.act(result.comparison.models[name][0].test)].tolist()


@pytest.mark.parametrize("options", ADJUSTMENTS, ids=str)
@pytest.mark.parametrize(
    "form", [np.copy, np.log, lambda p: (100 * p).round(), lambda p: 40 * np.log(p)]
)
@pytest.mark.parametrize(
    "cost", [TABLE, (9, 2, 0.5), (np.arange(1500) % 30, 2)], ids=["table", "queue", "rows"]
)
def test_the_rule_reproduces_every_action(cost, form, options):
    truth, chances = three_classes()
    report = longtail.compare(
        truth, {"m": form(chances)}, cost=cost, train_counts=[70, 20, 10], **options
    )
    by_row = [cost[0]] if isinstance(cost, tuple) and len(cost) == 2 else []
    rule, expected = report.rule(), actions_of(report._result, "m")
    assert rule["format_version"] == 2 and len(set(expected)) > 1
    assert decide(rule, form(chances), *by_row).tolist() == expected


def test_a_networks_rule_starts_from_its_own_logits(shapes_comparison, prepared):
    classes = shapes_comparison.classes
    cells = np.column_stack([1 - np.eye(len(classes)), np.full(len(classes), 0.85)])
    result = evaluate(
        shapes_comparison.only("post-hoc", 0), Request(cost=price_table_of(cells, classes))
    )
    logits = Store(prepared).load(tiny().spec("post-hoc", 0).key).scores["test.logits"]
    assert decide(export_rule(result, "post-hoc"), logits).tolist() == actions_of(
        result, "post-hoc"
    )


def test_prices_by_row_come_in_the_frame_or_beside_it_and_are_checked(tmp_path):
    rows = payments().rename(columns={"p_fraud": "score"})
    report = longtail.compare(longtail.read(saved(rows, tmp_path / "m.csv")), cost="AMOUNT:40:9")
    rule, expected = report.rule(), actions_of(report._result, "m")
    for arguments in (
        [rows],
        [rows.score, rows],
        [rows.score, {"amount": rows.amount}],
        [rows.score, list(rows.amount)],
    ):
        assert decide(rule, *arguments).tolist() == expected
    with pytest.raises(ValueError, match="Give each row's \\['amount'\\] too"):
        decide(rule, rows.score)
    for amounts in (-rows.amount, rows.amount * np.nan):
        with pytest.raises(ValueError, match="Every row needs a price"):
            decide(rule, rows.score, amounts)


@pytest.mark.parametrize("kind", ["rows", "table"])
def test_the_command_python_and_a_link_agree(tmp_path, monkeypatch, capsys, kind):
    paths = [
        saved(payments().assign(p_fraud=lambda f, k=k: f.p_fraud**k), tmp_path / f"{k}.csv")
        for k in (1, 2)
    ]
    cost, link = "amount:40:9", {"goal": "cost", "miss": "amount", "alarm": 40, "review": 9}
    if kind == "table":
        cost, link = tmp_path / "prices.csv", {"cost": ",ok,fraud,review\nok,0,4,1\nfraud,20,0,1"}
        cost.write_text(link["cost"])

    def printed(form):
        command = ["report", *paths, "--cost", cost, "--by", "region", "--by", "amount"]
        status, output, errors = run_main(monkeypatch, capsys, *command, "--format", form)
        assert not status, errors
        return output

    read = longtail.read(*paths)
    report = longtail.compare(read, cost=cost, by=["region", "amount"])
    address = read_query(parse_qs(urlencode(link | {"by": ["region", "amount"]}, doseq=True)))
    panel = ranking.who_wins(read, address.request)
    assert json.loads(printed("json")) == report.to_dict()
    assert json.loads(printed("rule")) == report.rule() == export_rule(panel.result, panel.ships)
    assert panel.answer == report.verdict() and not panel.unused and not address.faults
    assert (
        pd.read_csv(io.StringIO(printed("mistakes")))["id"].tolist()
        == report.mistakes()["id"].tolist()
    )
    assert (
        pd.read_csv(io.StringIO(printed("segments")))["rows"].tolist()
        == report.segments["rows"].tolist()
    )
    page = printed("html")
    assert all(f'download="{name}.csv"' in page for name in ("cost", "segments"))


def test_a_link_cannot_read_a_file(tmp_path):
    (tmp_path / "prices.csv").write_text(TABLE.to_csv())
    address = read_query({"cost": [str(tmp_path / "prices.csv")]})
    assert address.request == Request() and "cost" in address.faults


def test_a_column_that_is_named_for_segments_is_no_model(tmp_path, monkeypatch, capsys):
    rows = payments().assign(risk_score=lambda f: f.amount.rank(pct=True))
    arguments = "report", saved(rows, tmp_path / "m.csv"), "--by", "risk_score", "--format", "json"
    (model,) = json.loads(run_main(monkeypatch, capsys, *arguments)[1])["models"]
    assert [segment["rows"] for segment in model["segments"]] == pytest.approx([600] * 5, abs=5)


@pytest.mark.parametrize("calibrate", [False, True])
def test_the_rule_takes_one_payment_and_refuses_what_is_no_probability(calibrate):
    rows = payments()
    rule = longtail.compare(
        rows.actual, {"m": rows[["p_fraud"]]}, cost=(rows.amount, 20), calibrate=calibrate
    ).rule()
    assert decide(rule, 0.9, {"amount": 100}).tolist() == ["fraud"]
    for scores in ([-2.0, 0.5], [90.0, 2.0]):
        with pytest.raises(ValueError, match="takes probabilities"):
            decide(rule, scores, {"amount": [100, 100]})
    with pytest.raises(ValueError, match="3 rows, but 2 values of 'amount'"):
        decide(rule, [0.1, 0.2, 0.3], {"amount": [100, 100]})


def test_the_order_of_an_array_of_prices_is_stated():
    truth, chances = three_classes()
    assert "order 'a', 'b' and 'c'" in repr(longtail.compare(truth, chances, cost=TABLE.to_numpy()))
    assert "order 'a'" not in repr(longtail.compare(truth, chances, cost=TABLE))


@pytest.mark.parametrize("cost, keyed", [(None, []), ((9, 2, 0.5), ["Relative", "Rest wrong"])])
def test_the_printed_report_explains_its_short_headings(cost, keyed):
    rows = payments()
    printed = repr(longtail.compare(rows.actual, rows.p_fraud, cost=cost))
    assert [each for each in ("Relative", "Rest wrong") if f"{each} is the" in printed] == keyed
