"""Every page's script, on every kind of source and with nonsense in its link."""

import html
import json
import re
from itertools import product

import numpy as np
import pandas as pd
import pytest
from own_data import own, write_photos, write_posts
from priced import with_secrets
from support import ROOT, data_in, frames_in, simulated, tiny, train_here

from longtail.cli.options import ReadingOptions
from longtail.readers.options import Options
from longtail.teaching.lessons import first_lesson
from longtail.ui.state import server
from longtail.views.catalogue import PAGES

SCRIPTS = [page.script for page in PAGES.values()]
PAGE_CODE = "".join(path.read_text() for path in ROOT.glob("pages/*.py"))
EXPANDERS = re.findall(r"(\w+)=", " ".join(re.findall(r"expanders\(([^)]*)\)", PAGE_CODE)))
SECTIONS = ",".join(["code", *re.findall(r'expander\("(\w+)"', PAGE_CODE), *EXPANDERS])
LINKS_TABLE = (ROOT / "docs/links.md").read_text()
PARAMETERS = re.findall(r"`(\w+)`", " ".join(re.findall(r"^\| (.*?) \|", LINKS_TABLE, re.M)))


def words(app):
    parts = [html.unescape(e.proto.body) for e in app.get("html") if "<style>" not in e.proto.body]
    for component in app.get("bidi_component"):
        data = json.loads(component.proto.json)
        if "stop" in data:
            parts.append(
                data["said"] or frames_in(json.loads(data["view"]))[data["stop"]]["answer"]
            )
    return " ".join(
        [
            *parts,
            *(
                e.value.replace("\\", "").replace(":red[]", "")
                for e in [*app.info, *app.error, *app.warning]
            ),
        ]
    )


def assert_every_page_answers(visit, **query):
    for script in SCRIPTS:
        app = visit(script, open=SECTIONS, **query)
        assert not app.error, (script, app.error[0].value)
        assert words(app) and not re.search(r"\bnan\b", re.sub(r"base64,\S+", "", words(app))), (
            script
        )


def test_the_addresses_are_a_contract():
    assert PAGES.keys() >= {
        *("", "remedies", "ranking", "prior", "threshold", "models", "lesson"),
        *("tail", "features", "calibration", "boundary", "metrics"),
    }


def test_each_script_has_one_record():
    assert sorted(SCRIPTS) == sorted(path.stem for path in ROOT.glob("pages/*.py"))


@pytest.mark.parametrize(
    "query",
    [
        {},
        {"ratio": "1"},
        {"remedies": ""},
        {"remedies": "post-hoc"},
        {"dataset": "shapes-upright", "remedies": "reweight"},
        {"dataset": "odd-even", "remedies": "plain", "goal": "cost"},
    ],
    ids=str,
)
def test_every_page_with_every_section_open(serve, query):
    assert_every_page_answers(serve(), **query)


def test_sentences_follow_the_setting(serve):
    visit = serve()
    assert "No class is rare" in words(visit("accuracy", ratio="1"))
    assert "Choose at least one remedy" in words(visit("ranking", remedies=""))
    assert "no other model" in words(visit("ranking", remedies="plain"))
    assert "“No remedy” and “Logit adjustment, after training” tie" in words(
        visit("ranking", remedies="plain,post-hoc", shift="1")
    )
    assert "must be a whole count" in words(visit("metrics", cells_digits="-1,1,1,1,1,1,1,1"))


@pytest.mark.parametrize(
    "value", ["", "nan", "-1", "0", "1e308", "../../etc/passwd", "a=b,=1", "<b>\x00é", "1"]
)
@pytest.mark.slow
def test_nonsense_in_every_parameter(serve, value):
    visit = serve()
    assert len(PARAMETERS) > 30
    query = dict.fromkeys([*PARAMETERS, "cells_digits"], value)
    assert "no dataset" in words(visit("accuracy", **query | {"step": ""})) or not value
    # These end a page early, and would hide what the others do.
    query |= {"dataset": "shapes", "step": "", "fixed_total": "", "shuffle": ""}
    for script in SCRIPTS:
        assert words(visit(script, **query))
    for goal in ("recall", "f-beta", "budget", "cost"):
        assert words(visit("threshold", **query | {"goal": goal}))


def test_every_page_follows_the_chosen_positive_class(serve):
    visit, query = serve(), {"dataset": "odd-even", "remedies": "plain"}
    assert "Positive: odd" in words(visit("ranking", **query))
    assert "Positive: even" in words(visit("ranking", positive="even", **query))


def test_a_lessons_blanks_give_way_when_the_page_is_adjusted(serve):
    visit, query = serve(), {"step": "who-wins", "reveal": "1"}
    assert "By balanced accuracy" in words(visit("ranking", **query))
    assert "By balanced accuracy" not in words(visit("ranking", deployment="uniform", **query))


def test_a_server_that_does_not_train_says_what_is_missing(serve, tmp_path):
    app = serve(cache=tmp_path / "empty")("ranking", ratio="20", remedies="focal")
    assert "does not train" in words(app) and server.current().queue is None
    assert "longtail train --dataset shapes --ratio 20 --remedy focal" in app.code[0].value


def test_a_link_to_uploads_never_falls_back_or_reads_a_path(serve, tmp_path):
    (tmp_path / "secret.csv").write_text("y,p\n0,0.1\n1,0.9\n")
    visit = serve()
    for script in ("accuracy", "ranking", "threshold"):
        app = visit(script, dataset="uploads", files=str(tmp_path / "secret.csv"))
        assert "Upload '" in words(app) and not app.get("bidi_component")
        assert "no dataset" in words(visit(script, dataset=str(tmp_path / "secret.csv")))


def frame(form, seed):
    rows = simulated(
        seed,
        {"many": [9] * 40, "raw": [80, 9], "binary": [80, 9]}.get(form, [60, 20, 4, 0]),
        1.5,
        "probability",
    )
    names, scores = np.array(rows.classes), rows.scores
    said = {"prediction_label": names[scores.argmax(axis=1)]}
    columns = {
        "raw": {"score": 100 + 50 * scores[:, 1]},
        "labels": said,
        "confidence": said | {"prediction_score": scores.max(axis=1)},
    }.get(form, dict(zip(names, scores.T, strict=True)))
    return pd.DataFrame({"truth": names[rows.truth], **columns})


@pytest.mark.parametrize(
    ("forms", "query"),
    [
        (("binary", "binary"), {"counts": "c0=900,c1=100", "rebalanced": "1", "goal": "service"}),
        (("raw", "binary"), {}),
        (("raw",), {"goal": "f1"}),
        (("labels", "confidence", "untested class"), {}),
        (("untested class", "untested class"), {"counts": "c0=9,c1=5,c2=2,c3=0", "shift": "1"}),
        (("many", "many"), {}),
    ],
    ids=str,
)
def test_every_page_on_every_kind_of_file(serve, tmp_path, forms, query):
    paths = [str(tmp_path / f"{index}.csv") for index in range(len(forms))]
    for seed, (form, path) in enumerate(zip(forms, paths, strict=True)):
        frame(form, seed).to_csv(path, index=False)
    assert_every_page_answers(serve(served=server.Served(*ReadingOptions().read(paths))), **query)


@pytest.mark.parametrize("query", [{"metric": "accuracy"}, {"goal": "f1"}], ids=str)
def test_every_page_while_the_class_mix_is_an_open_question(serve, tmp_path, query):
    paths = [str(tmp_path / "a.csv"), str(tmp_path / "b.csv")]
    rows = frame("binary", 0).sort_values("truth")
    rows.to_csv(paths[0], index=False)
    rows[40:].to_csv(paths[1], index=False)
    visit = serve(served=server.Served(*ReadingOptions().read(paths)))
    assert "Which class mix" in words(visit("ranking", **query))
    assert_every_page_answers(visit, **query)


@pytest.mark.parametrize("column", ["sample_weight", "count"])
def test_every_page_on_a_weighted_long_table_with_validation_rows(serve, tmp_path, column):
    parts = [
        frame("binary", seed).assign(model=model, split=split, **{column: np.arange(89) % 3 + 1})
        for seed, (model, split) in enumerate(product("ab", ("val", "test")))
    ]
    pd.concat(parts).to_csv(tmp_path / "long.csv", index=False)
    reading = ReadingOptions(options=Options(model_column=("model",), weight=column))
    visit = serve(served=server.Served(*reading.read([str(tmp_path / "long.csv")])))
    assert_every_page_answers(visit, counts="c0=900,c1=100", goal="f1")


def test_every_page_on_a_users_table_with_a_class_too_small_to_score(serve, tmp_path, store):
    table = frame("untested class", 0)
    table.loc[0, "truth"] = "lone"
    table.to_csv(tmp_path / "own.csv", index=False)
    experiment = tiny(tmp_path / "own.csv", steps=5)
    train_here(experiment.specs, store)
    assert_every_page_answers(serve(experiment, cache=store.root))


def drawn(app):
    """The main view's sentence and figure, as the browser is given them."""
    sent = (json.loads(component.proto.json) for component in app.get("bidi_component"))
    # The ratio's slider may stand alone above it.
    data = [each for each in sent if "view" in each]
    shown = [frames_in(json.loads(each["view"]))[each.get("stop", 0)] for each in data]
    return words(app), next(frame for frame in shown if frame["figure"])


@pytest.mark.slow
def test_the_exported_lessons_numbers_are_the_dashboards(serve, exported):
    visit, compared = serve(), 0
    steps = data_in(exported.read_text(encoding="utf-8"))["steps"]
    for number, (step, site) in enumerate(zip(first_lesson().steps, steps, strict=True), 1):
        link = {**step.query, "step": str(number), "reveal": "1"}
        start = site["switch"]["stop"] if site["switch"] else 0
        for index in {start, 0}:
            shown, switched = site["views"][index], {}
            if index != start:
                switch = site["switch"]["view"]["control"]
                switched = {switch["parameter"]: str(switch["values"][index])}
            control, frames = shown["view"]["control"], frames_in(shown["view"])
            for stop in {shown["stop"], 2} if index == start else {shown["stop"]}:
                moved = {control["parameter"]: str(control["values"][stop]), "goal": ""}
                if stop == shown["stop"]:
                    moved = {}
                if "example" in moved:  # the dashboard sets the step's words aside
                    moved["step"] = ""
                text, frame = drawn(visit(step.page.script, **link | switched | moved))
                assert frames[stop]["answer"] in text, (number, switched, moved)
                assert frames[stop]["tiles"] == frame["tiles"]
                assert frames[stop]["figure"]["data"] == frame["figure"]["data"]
                compared += 1
    assert compared > 2 * len(steps)


def test_the_stories_are_offered_only_on_built_in_data(serve, tmp_path):
    def goals(app):
        return next(menu.options for menu in app.selectbox if menu.label == "More goals")

    assert "Permissive forum" in goals(serve()("threshold"))
    frame("binary", 0).to_csv(tmp_path / "mine.csv", index=False)
    visit = serve(served=server.Served(*ReadingOptions().read([str(tmp_path / "mine.csv")])))
    assert "Alert budget" in goals(visit("threshold"))
    assert "Permissive forum" not in goals(visit("threshold"))
    assert "precision of at least 95%" in words(visit("threshold", goal="forum"))


def everything_sent(app):
    return " ".join(str(each.proto) for each in app._tree if hasattr(each, "proto"))


@pytest.mark.parametrize(
    "query",
    [
        {"by": "region", "goal": "cost", "miss": "amount"},
        {"by": "contact"},
        {"goal": "cost", "miss": "contact"},
        {"goal": "cost", "miss": "balance"},
    ],
    ids=str,
)
def test_a_shared_server_shows_no_row_and_no_path(serve, tmp_path, query):
    served = server.Served(*ReadingOptions().read([str(with_secrets(tmp_path))]))
    link = {"open": f"{SECTIONS},prices,segments,suspects", **query}
    visit = serve(served=served, show_rows=False)
    for script in ("own_models", "ranking", "threshold"):
        sent = everything_sent(visit(script, **link))
        assert not re.search(f"secret-|7654321|mistakes.csv|{re.escape(str(tmp_path))}", sent)
    assert "@mail.example" in everything_sent(serve(served=served)("own_models", **link))


def test_a_shared_server_shows_no_text_or_image_of_the_users_dataset(serve, tmp_path, store):
    for data, sign in (
        (write_posts(tmp_path / "a.csv"), "garden"),
        (write_photos(tmp_path / "b"), "png;base64"),
    ):
        experiment = own(data, ["plain"], learner="logistic")
        train_here(experiment.specs, store)
        for show_rows in (True, False):
            visit = serve(experiment, cache=store.root, show_rows=show_rows)
            sent = "".join(everything_sent(visit(script, open=SECTIONS)) for script in SCRIPTS)
            assert (sign in sent) == show_rows and str(tmp_path) not in sent


def test_messages_about_the_server_name_none_of_its_folders(serve, tmp_path):
    visit = serve(cache=tmp_path / "runs")
    server.current().store.warn(f"The cache {tmp_path / 'runs'} cannot be written.")
    assert "cannot be written" in (sent := everything_sent(visit("accuracy")))
    assert "Without a network" in (missing := everything_sent(visit("accuracy", dataset="mnist")))
    assert tmp_path.name not in (sent + missing).replace("\\", "")
