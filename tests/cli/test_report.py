"""The command line's contract."""

import io
import json

import pandas as pd
import pytest
from support import TINY_OPTIONS, run_main

from longtail.examples.files import EXAMPLE_SETS
from longtail.experiments.remedies import CORE


@pytest.fixture
def command(prepared, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("LONGTAIL_CACHE", str(prepared))
    monkeypatch.chdir(tmp_path)
    for name, data in EXAMPLE_SETS[0].files().items():
        (tmp_path / name).write_bytes(data)

    return lambda line, *more: run_main(monkeypatch, capsys, *line.split(), *more)


def test_the_json_report(command):
    status, out, err = command("report --format json", *TINY_OPTIONS)
    report = json.loads(out)
    assert (status, err, report["schema_version"]) == (0, "", 1)
    assert (report["settings"]["dataset"], report["settings"]["ratio"]) == ("shapes", 100)
    assert report["train_counts"] == [1000, 658, 433, 285, 187, 123, 81, 53, 35, 23, 15, 10]
    assert [model["name"] for model in report["models"]] == list(CORE)
    for model in report["models"]:
        by_seed = [run["metrics"]["accuracy"] for run in model["runs"]]
        low, high = model["intervals"]["accuracy"]
        assert low < model["metrics"]["accuracy"] == pytest.approx(sum(by_seed) / 2)
        assert model["metrics"]["accuracy"] < high and len(model["per_class"]["recall"]) == 12
    assert sum(model["p_best"]["mcc"] for model in report["models"]) == pytest.approx(1)


def test_formats_agree_and_keep_the_order_asked_for(command):
    line = "report --remedy post-hoc --remedy plain --metric accuracy --format"
    as_json, as_csv, as_text = (
        command(line, form, *TINY_OPTIONS)[1] for form in ("json", "csv", "text")
    )
    report, table = json.loads(as_json), pd.read_csv(io.StringIO(as_csv))
    assert table["model"].tolist() == ["post-hoc", "plain"]
    assert table["accuracy"].tolist() == pytest.approx(
        [m["metrics"]["accuracy"] for m in report["models"]]
    )
    assert report["ranking"]["verdict"] in as_text


def test_report_trains_what_is_missing_and_keeps_progress_off_standard_output(
    command, tmp_path, monkeypatch
):
    monkeypatch.setenv("LONGTAIL_CACHE", str(tmp_path / "empty"))
    status, out, err = command("report --remedy crt --ratio 1000 --seed 7 --steps 4 --format json")
    assert status == 0 and json.loads(out)["train_counts"][-1] == 1 and "Training 2 runs" in err
    assert "2 entries" in command("cache list")[1]


def test_the_outputs_ending_sets_the_format(command, tmp_path):
    command("report linear.csv --output out.json")
    assert json.loads((tmp_path / "out.json").read_text())["classes"] == ["fraud", "ok"]


@pytest.mark.parametrize(("name", "marked"), [("모델", True), ("model", False)])
def test_a_csv_file_has_a_byte_order_mark_where_excel_needs_one(command, tmp_path, name, marked):
    (tmp_path / f"{name}.csv").write_text("y,p\n0,0.2\n1,0.9\n")
    command(f"report {name}.csv --output out.csv")
    written = (tmp_path / "out.csv").read_bytes()
    assert written.startswith(b"\xef\xbb\xbf") == marked
    assert written.decode("utf-8-sig") == command(f"report {name}.csv --format csv")[1]


@pytest.mark.parametrize("form", ["csv", "rule"])
def test_formats_without_notes_still_warn(command, tmp_path, form):
    (tmp_path / "raw.csv").write_text("y,margin\n0,-2.5\n1,1.5\n")
    assert "raw scores, which are cut at 0" in command("report raw.csv --format", form)[2]


def test_the_winners_rule_goes_to_a_file(command, tmp_path):
    line = "report linear.csv rebalanced-net.csv --cost 20:1 --format rule --output rule.json"
    status, out, err = command(line)
    assert (status, out) == (0, "") and "rebalanced-net wins on cost" in err
    assert json.loads((tmp_path / "rule.json").read_text())["model"] == "rebalanced-net"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("report --ratio 0.5", "ratios from 1 to 1000"),
        ("report --ratio nan", "ratios from 1 to 1000"),
        ("report --dataset digits --ratio 500", "ratios from 1 to 90"),
        ("report --dataset nothing", "neither a file nor a built-in"),
        ("report --folds 5", "shapes has test rows of its own"),
        ("report linear.csv --folds 5", "--folds is for training"),
        ("train --learner logistic --remedy crt", "logistic is not one"),
        ("report --seed -1", "from 0 up"),
        ("report --steps 0", "--steps must be"),
        ("report --positive cat", "no class 'cat'"),
        ("report --metric tail_share", "does not rank"),
        ("train --device cuda:99", "not available"),
        ("report --metric cost", "it needs --cost"),
        ("report --remedy plain --model focal", "not among the remedies"),
        ("report linear.csv --threshold high", "--threshold takes a number, not 'high'"),
        ("report missing.csv", "Cannot read missing.csv"),
        ("report linear.csv --ratio 5", "--ratio is for training"),
        ("report linear.csv --scheduler 127.0.0.1:1", "--scheduler is for training"),
        ("train --scheduler 127.0.0.1:1 --jobs 2", "does not go with --scheduler"),
        ("report linear.csv --tau 1", "--train-counts"),
        ("report linear.csv --cost 10", "MISS:ALARM"),
        ("report linear.csv --min-recall 90", "up to 1"),
        ("report linear.csv --model other", "no model 'other'"),
        ("report linear.csv --truth nothing", "no column 'nothing'"),
        ("report linear.csv --output linear.csv", "would overwrite"),
        ("app --lesson missing.toml", "Cannot read missing.toml"),
    ],
)
def test_bad_input_exits_with_one_message(command, line, message):
    status, out, err = command(line)
    assert (status, out) == (2, "")
    assert message in err and err.count("\n") == 1


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("report linear.csv forest.csv --threshold 0.2 --threshold 0.4", "--threshold is given 2"),
        ("report linear.csv --truth actual --truth=actual", "--truth is given 2"),
        ("train --ratio 5 --ratio 10", "--ratio is given 2"),
        ("report linear.csv --output fig.png", "cannot write a .png"),
        ("report linear.csv --format csv --output table.xlsx", "cannot write a .xlsx"),
        ("report linear.csv --show-rows", "is for --format html"),
        ("report both.csv --score-class 0", "--score-class is for a lone score"),
    ],
)
def test_what_would_be_ignored_or_misnamed_is_refused(command, tmp_path, line, message):
    (tmp_path / "both.csv").write_text("y,p_0,p_1\n" + "0,0.8,0.2\n1,0.3,0.7\n" * 5)
    before = set(tmp_path.iterdir())
    status, out, err = command(line)
    assert (status, out) == (2, "") and message in err and set(tmp_path.iterdir()) == before
