"""The user's rows, texts, images and paths stay out of whatever others get to see."""

import base64
import re

import pytest
from own_data import own, write_photos, write_posts
from priced import payments, saved, with_secrets
from support import data_in, run_main, train_here

import longtail
from longtail.reports.site import site_page
from longtail.teaching.steps import Lesson, Step, lesson_specs


def decoded(page):
    """A page with its downloads as text, and without Plotly."""
    downloads = re.findall(r"data:text/csv[^,]*,([\w+/=]+)", page)
    own_lines = [line for line in page.splitlines() if len(line) < 500_000]
    return " ".join([*own_lines, *(base64.b64decode(each).decode() for each in downloads)])


@pytest.mark.parametrize(
    "options", ["", "--by region", "--cost amount:40:9", "--cost amount:40 --by region"]
)
def test_a_web_page_holds_rows_only_if_told_to(tmp_path, monkeypatch, capsys, options):
    line = ["report", with_secrets(tmp_path), "--format", "html", *options.split()]
    page = run_main(monkeypatch, capsys, *line)[1]
    assert not re.search(f"secret-|7654321|{re.escape(str(tmp_path))}", decoded(page))
    shown = run_main(monkeypatch, capsys, *line, "--show-rows")[1]
    assert decoded(shown).count("@mail.example") > 20
    if "amount" in options:  # its first chart has a mark for each of some rows
        assert data_in(shown)["charts"][0] and not data_in(page)["charts"][0]


def test_python_gives_the_rows_to_its_caller_and_keeps_their_text_as_text(tmp_path):
    rows = payments().assign(note="<img src=x>")
    report = longtail.compare(longtail.read(saved(rows, tmp_path / "m.csv")), by="region")
    assert set(report.mistakes()["note"]) == {"<img src=x>"}
    assert "img src=x" not in decoded(report.to_html())
    page = report.to_html(show_rows=True)
    assert "&lt;img src=x&gt;" in page and "<img src=x>" not in page


def test_namesakes_are_told_apart_by_as_few_folders_as_will_do(tmp_path):
    paths = [tmp_path / run / "out" / "test.csv" for run in ("a", "b")]
    for path in paths:
        path.parent.mkdir(parents=True)
        saved(payments(), path)
    report = longtail.compare(longtail.read(*paths))
    assert list(report.table.index) == ["a/out/test.csv", "b/out/test.csv"]
    assert str(tmp_path) not in report.to_html() + repr(report)


def test_a_report_on_a_dataset_does_not_say_where_it_is(tmp_path, monkeypatch, capsys):
    line = ["--learner", "logistic", "--remedy", "plain", "--seed", "0", "--format", "html"]
    posts = write_posts(tmp_path / "posts.csv")
    page = run_main(monkeypatch, capsys, "report", "--dataset", posts, *line)[1]
    assert "posts.csv at ratio" in page and str(tmp_path) not in page


@pytest.mark.parametrize(
    ("write", "sign"), [(write_posts, "garden"), (write_photos, "data:image/png")]
)
def test_an_export_holds_texts_and_images_only_if_told_to(tmp_path, store, write, sign):
    data = write(tmp_path / ("posts.csv" if write is write_posts else "photos"))
    start = own(data, learner="logistic")
    steps = tuple(
        Step("q", f"/{path}?remedies=plain", pictures=write is write_photos)
        for path in ("", "threshold")
    )
    lesson = Lesson(steps)
    assert train_here(lesson_specs(lesson, start), store) == []
    hidden, shown = (str(data_in(site_page(lesson, start, store, show))) for show in (False, True))
    assert sign in shown and sign not in hidden and str(tmp_path) not in shown
