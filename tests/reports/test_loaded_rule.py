"""`load_rule`, and a rule on the very file that it came from."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from priced import decide, payments, saved, three_classes

import longtail
from longtail import InputError

RELEASED = json.loads(Path(__file__).with_name("released_rules.json").read_text(encoding="utf-8"))
"""Rules as the last release wrote them, with what their own source decided."""
TRUTH, CHANCES = three_classes()
ANIMALS = np.array(["fox", "cat", "dog"])
NAMES, BEST = ANIMALS[np.searchsorted(["a", "b", "c"], TRUTH)], ANIMALS[CHANCES.argmax(axis=1)]


@pytest.mark.parametrize("stored", RELEASED.values(), ids=RELEASED)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_released_rule_decides_as_it_did(stored, encoding, tmp_path):
    (tmp_path / "rule.json").write_text(json.dumps(stored["rule"]), encoding=encoding)
    rule = longtail.load_rule(tmp_path / "rule.json")
    assert rule.decide(stored["scores"], stored["columns"]).tolist() == stored["decisions"]


def test_a_released_rule_keeps_its_goal():
    rule = longtail.load_rule(RELEASED["percentages"]["rule"])
    assert rule.document["requirement"] == {"min_recall": 0.8}


def test_a_rule_without_any_one_key_is_refused_or_still_works():
    rule = longtail.compare([0, 1], [0.2, 0.8]).rule()
    for key in rule:
        damaged = {other: value for other, value in rule.items() if other != key}
        try:
            assert longtail.check([0.9] * 99, damaged, y_true=[1] * 99, min_recall=0.5)
        except InputError as error:
            assert "not a whole Longtail rule" in str(error)


def test_the_source_in_a_rule_is_never_run():
    rule = longtail.compare([0, 1], [0.2, 0.8]).rule() | {"numpy": "raise SystemExit"}
    assert longtail.load_rule(rule).decide([0.9]).tolist() == ["1"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not a whole Longtail rule"),
        ("[1]", "not a whole Longtail rule"),
        ('{"schema_version": 1}', "not a whole Longtail rule"),
        ('{"format": "longtail-rule", "format_version": 1, "columns": []}', "not a whole"),
        ('{"format": "longtail-rule", "format_version": 9}', "newer Longtail"),
    ],
)
def test_what_is_no_rule_gets_one_message(text, message, tmp_path):
    (tmp_path / "rule.json").write_text(text)
    with pytest.raises(InputError, match=message):
        longtail.load_rule(tmp_path / "rule.json")


@pytest.mark.parametrize("header", ["{}_prob", "{}", "Likelihood of {} (v2)"])
def test_a_rule_decides_its_own_file_as_a_frame_or_an_array(header, tmp_path):
    frame = pd.DataFrame(CHANCES, columns=map(header.format, ANIMALS))
    path = saved(frame.assign(label=NAMES), tmp_path / "m.csv")
    document = longtail.compare(longtail.read(path)).rule()
    for scores in (pd.read_csv(path), frame.iloc[:, ::-1], CHANCES):
        assert longtail.load_rule(document).decide(scores).tolist() == BEST.tolist()
        assert decide(document, scores).tolist() == BEST.tolist()


def test_an_array_goes_by_the_order_that_was_given():
    rule = longtail.load_rule(longtail.compare(NAMES, CHANCES, classes=ANIMALS).rule())
    assert rule.decide(CHANCES).tolist() == BEST.tolist()
    assert rule.decide(pd.DataFrame(CHANCES)).tolist() == BEST.tolist()


def test_a_rule_finds_its_own_model_among_others(tmp_path):
    rows = payments()
    frame = rows[["actual"]].assign(old_score=rows.p_fraud**3, new_score=rows.p_fraud)
    report = longtail.compare(longtail.read(saved(frame, tmp_path / "m.csv")))
    decided = longtail.load_rule(report.rule("new_score")).decide(frame)
    assert (decided == "fraud").tolist() == (rows.p_fraud >= 0.5).tolist()


def test_a_vector_or_a_confidence_in_a_cell(tmp_path):
    rows = payments()
    said = np.where(rows.p_fraud >= 0.5, "fraud", "ok")
    for columns in (
        {"probs": [f"[{p}, {1 - p}]" for p in rows.p_fraud]},
        {"p_fraud": [f"tensor({p})" for p in rows.p_fraud]},
        {"predicted": said, "confidence": np.maximum(rows.p_fraud, 1 - rows.p_fraud)},
        {"predicted": said, "confidence": 100 * np.maximum(rows.p_fraud, 1 - rows.p_fraud)},
    ):
        path = saved(rows[["actual"]].assign(**columns), tmp_path / "m.csv")
        rule = longtail.load_rule(longtail.compare(longtail.read(path), threshold=0.2).rule())
        flagged = rule.decide(pd.read_csv(path)) == "fraud"
        assert flagged.tolist() == (rows.p_fraud >= 0.2).tolist()


@pytest.mark.parametrize(
    ("spelt", "sep"),
    [
        ("${:,.2f}".format, ","),
        ("USD {:.2f}".format, ","),
        (lambda x: f"{x:,.2f} €".translate(str.maketrans(",.", ".,")), ";"),
    ],
)
def test_amounts_are_read_as_the_file_spells_them(spelt, sep, tmp_path):
    rows, path = payments(), tmp_path / "m.csv"
    rows.assign(amount=rows.amount.map(spelt)).to_csv(path, sep=sep, index=False)
    rule = longtail.load_rule(longtail.compare(longtail.read(path), cost="amount:40").rule())
    expected = rows.p_fraud * rows.amount >= (1 - rows.p_fraud) * 40
    assert (rule.decide(pd.read_csv(path, sep=sep)) == "fraud").tolist() == expected.tolist()
    with pytest.raises(InputError, match="needs a price"):
        rule.decide([0.5], {"amount": ["1.5k"]})


def test_the_second_column_alone_will_do_only_if_it_is_the_positives():
    rows = payments()
    both = np.column_stack([1 - rows.p_fraud, rows.p_fraud])
    rule = longtail.load_rule(longtail.compare(rows.actual == "fraud", both, maximize="f1").rule())
    assert rule.decide(both[:, 1]).tolist() == rule.decide(both).tolist()
    fraud_first = longtail.load_rule(longtail.compare(rows.actual, both[:, ::-1]).rule())
    with pytest.raises(InputError, match=r"column for each of \['fraud', 'ok'\]"):
        fraud_first.decide(both[:, 1])


def test_a_column_that_is_something_else_is_refused(tmp_path):
    rows = payments().assign(p_ok=lambda f: 1 - f.p_fraud)
    lone = longtail.compare(longtail.read(saved(rows[["actual", "p_fraud"]], tmp_path / "a.csv")))
    for scores in (rows.p_ok, rows[["amount"]]):
        with pytest.raises(InputError, match="Give the columns"):
            longtail.load_rule(lone.rule()).decide(scores)

    sure = {"label": 1 * (rows.actual == "fraud"), "prediction_label": rows.p_fraud > 0.5}
    frame = pd.DataFrame(sure).assign(prediction_score=rows[["p_ok", "p_fraud"]].max(axis=1))
    rule = longtail.load_rule(
        longtail.compare(longtail.read(saved(frame, tmp_path / "b.csv"))).rule()
    )
    assert (rule.decide(frame) == "1").tolist() == frame.prediction_label.tolist()
    with pytest.raises(InputError, match="could mean several things"):
        rule.decide(frame.prediction_score.to_numpy())
