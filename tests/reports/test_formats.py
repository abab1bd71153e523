"""The text, JSON, CSV and HTML reports."""

import csv
import io
import json
import re

import numpy as np
import pytest
from support import data_in, decisions_by, frames_in, simulated

import longtail
from longtail.analysis.evaluation.result import evaluate
from longtail.examples.files import EXAMPLE_SETS
from longtail.reports import data
from longtail.reports.live import renderer
from longtail.reports.webpage import html_report
from longtail.text import signed

HOSTILE = [
    '=cmd|"/c calc"!A1',
    "\x1b[31mred [bold]",
    "</script><img src=x>",
    "'); import os #",
    "고양이",
]


def test_a_goal_met_in_name_only_gets_a_warning():
    truth, chances = [0, 1, 0, 1] * 9, {"m": [0.0, 0.0, 0.3, 0.9] * 9}
    aimed = {"min_recall": 0.9, "confident": False}
    assert "only by flagging every case" in longtail.compare(truth, chances, **aimed).verdict()
    easier = (truth, {"m": [0.0, 0.8, 0.3, 0.9] * 9})
    report = longtail.compare(truth, chances, validation=easier, min_recall=0.9, confident=False)
    assert "recall is under the goal for m (50.0%)" in repr(report)


def test_names_stay_text_in_every_format():
    rows = simulated(0, [20] * 5)
    models = {name: rows.scores + index for index, name in enumerate(HOSTILE)}
    report = longtail.compare(np.array(HOSTILE)[rows.truth], models, classes=HOSTILE)
    assert "\x1b" not in repr(report) and "[bold]" in repr(report) and "고양이" in repr(report)
    for page in (report.to_html(), report._repr_html_()):
        assert "<img" not in page
    assert not any(name in report.rule()["numpy"] for name in HOSTILE)
    assert set(decisions_by(report.rule(), rows.scores)) == set(HOSTILE)
    for figure in (report.plot_ranking(), report.plot_per_class()):
        assert "<img" not in json.dumps(json.loads(figure.to_json()))
    cells = [cell for row in csv.reader(io.StringIO(data.to_csv(report.per_class))) for cell in row]
    assert f"'{HOSTILE[0]}" in cells and not any(cell.startswith("=") for cell in cells)


def test_the_web_page_asks_for_nothing_from_outside():
    page = longtail.compare([0, 1, 1], {"m": [0.1, 0.8, 0.4]}).to_html()
    assert "default-src 'none'" in page
    assert not re.search(r'(src|href)=(?!"data:)|url\(|@import', page.replace(renderer(), ""))


@pytest.mark.parametrize("kind", ["probability", "logit"])
def test_the_web_pages_shared_threshold_gives_the_report_at_that_threshold(kind):
    rows = {name: simulated(seed, [300, 60], 1.2, kind) for seed, name in enumerate("ab")}
    given = rows["a"].truth, {name: model.scores for name, model in rows.items()}
    page = data_in(longtail.compare(*given, kind=kind).to_html())
    view = page["shared"][page["ranking"]["control"]["values"].index("f1")]
    frames = dict(zip(view["control"]["values"], frames_in(view), strict=True))
    for threshold in (0.05, 0.5, 0.9):
        f1 = longtail.compare(*given, kind=kind, threshold=threshold).table["f1"]
        assert frames[threshold]["answer"] == (
            f"At a shared threshold of {threshold}, {f1.idxmax()} is first on F1 with "
            f"{f1.max():.1%}."
        )
    assert page["shared"][page["ranking"]["control"]["values"].index("roc_auc")] is None


def test_six_files_give_one_note_of_each_kind_and_none_on_other_metrics(tmp_path):
    paths = [tmp_path / f"{name}.csv" for name in "abcdef"]
    for path in paths:
        path.write_bytes(EXAMPLE_SETS[0].files()["forest.csv"])
    report = longtail.compare(longtail.read(*paths))
    notes = report.to_dict()["notes"]
    codes = [note["code"] for note in notes if note["code"] != "undefined"]
    assert len(codes) == len(set(codes)) and {note["level"] for note in notes} == {"info"}
    assert all(path.name in notes[0]["message"] for path in paths)
    assert repr(report).count("Note:") == 6 and "head_accuracy" not in repr(report)
    assert "head_accuracy" in repr(longtail.compare(longtail.read(*paths), metric="head_accuracy"))


def test_every_format_reports_a_missed_goal():
    truth, chances = [0, 1, 0, 1] * 9, {"m": [0.0, 0.0, 0.3, 0.9] * 9}
    easier = (truth, {"m": [0.0, 0.8, 0.3, 0.9] * 9})
    report = longtail.compare(truth, chances, validation=easier, min_recall=0.9, confident=False)
    for view in (repr(report), report._repr_html_(), report.to_html(), str(report.to_dict())):
        assert "recall is under the goal for m (50.0%)" in view


def test_the_web_page_of_remedies_has_their_titles_and_their_changes(shapes_comparison):
    result = evaluate(shapes_comparison)
    page = html_report(result, str, "longtail report")
    assert "<title>Who wins on shapes?</title>" in page and "<code>longtail report</code>" in page
    changes = page.split('id="changes"')[1].split("</section>")[0]
    gap = result.ranking().lead_of("reweight", "plain").gap
    assert f"<th>Reweight (1/n)</th><td>{signed(100 * gap, 1)}" in changes


def test_with_30_classes_each_is_named_on_every_chart_and_with_60_in_the_web_page():
    def report_on(classes):
        rows = simulated(0, [12] * classes)
        names = [f"bird{index}x" for index in range(classes)]
        return names, longtail.compare(np.array(names)[rows.truth], rows.scores, classes=names)

    names, report = report_on(30)
    for figure in (report.plot_per_class(), report.plot_confusion()):
        assert set(figure.layout.xaxis.ticktext) == set(names)
    names, report = report_on(60)
    assert set(re.findall(r"<th>(bird\d+x)</th>", report.to_html())) == set(names)
