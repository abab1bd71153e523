"""One question, one answer: random requests through the command line, Python and the URL."""

import json
import random
from urllib.parse import parse_qs, urlencode

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from pytest import approx
from readers.layouts import Binary
from support import TINY_OPTIONS, run_main, simulated, tiny

import longtail
from longtail.analysis.decisions.query import read_query
from longtail.cli.options import ReadingOptions
from longtail.experiments.loading import load_comparison
from longtail.panels import accuracy, prior, ranking, threshold
from longtail.readers.options import Options
from longtail.reports.data import json_report, to_json
from longtail.reports.rule import export_rule
from longtail.spelling import for_command_line
from longtail.store.runs import Store
from longtail.ui.state import uploads, url
from longtail.ui.state.library import Library

TRIALS = 30
GOAL_IDS = {
    "min_recall": "recall",
    "min_precision": "precision",
    "min_specificity": "specificity",
    "flag_share": "budget",
}


def draw_options(chance, classes):
    mix = ",".join(f"{name}={chance.randint(1, 9)}" for name in classes)
    sometimes = {
        "assume": chance.choice(["training", "uniform", "reversed", mix]),
        "tau": chance.choice([0, 0.5, 1.3]),
        "calibrate": True,
        "deployment": chance.choice(["training", "uniform", "reversed", "test", mix]),
        "positive": chance.sample(classes, chance.randint(1, min(3, len(classes) - 1))),
        "prevalence": chance.choice([0.01, 0.3]),
        "cost": (chance.randint(1, 30), chance.randint(1, 3)),
        "metric": chance.choice(["accuracy", "macro_f1", "mcc", "roc_auc", "f1", "f2", "cost"]),
    }
    options = {name: value for name, value in sometimes.items() if chance.random() < 0.25}
    boundaries = [
        {},
        {"best_shift": True},
        {"threshold": chance.choice([0.1, 0.7])},
        {"maximize": chance.choice(["f1", "f3", "balanced_accuracy", "mcc", "worst_class_recall"])},
        {chance.choice(list(GOAL_IDS)): chance.choice([0.05, 0.6, 0.9])},
        {chance.choice(list(GOAL_IDS)): chance.choice([0.8, 0.97])},
        {"min_recall": 0.9, "confident": True},
    ]
    return options | chance.choice(boundaries)


def as_arguments(options):
    for name, value in options.items():
        flag = f"--{name.replace('_', '-')}"
        if value is True:
            yield flag
        elif name == "cost":
            yield f"{flag}={value[0]}:{value[1]}"
        else:
            yield from (
                f"{flag}={each}" for each in (value if isinstance(value, list) else [value])
            )


def as_link(options):
    """As the manual describes it."""
    query = {}
    for name, value in options.items():
        if name in GOAL_IDS:
            query |= {"goal": GOAL_IDS[name], "target": value}
        elif name == "maximize":
            query |= {"goal": "f-beta", "beta": 3} if value == "f3" else {"goal": value}
        elif name == "cost" and options.keys().isdisjoint({"threshold", "maximize", *GOAL_IDS}):
            query |= {"goal": "cost", "miss": value[0], "alarm": value[1]}
        elif name == "cost":
            query["cost"] = f"{value[0]}:{value[1]}"
        else:
            query["shift" if name == "best_shift" else name] = 1 if value is True else value
    return parse_qs(urlencode(query, doseq=True))


def write(path, seed, sizes, strength, only_labels=False):
    rows = simulated(seed, sizes, strength, "probability")
    names = np.array(rows.classes)
    columns = dict(zip(names, rows.scores.T, strict=True))
    if only_labels:
        columns = {"predicted": names[rows.scores.argmax(axis=1)]}
    pd.DataFrame({"truth": names[rows.truth], **columns}).to_csv(path, index=False)
    return str(path)


@pytest.fixture(params=["two classes", "with labels only", "four classes", "trained"])
def source(request, tmp_path, prepared, monkeypatch):
    """The command line's arguments, Python's, and what the dashboard would show."""
    if request.param == "trained":
        monkeypatch.setenv("LONGTAIL_CACHE", str(prepared))
        comparison = load_comparison(Store(prepared), tiny(remedies=("plain", "logit-loss")))
        return ["--remedy=plain", "--remedy=logit-loss", *TINY_OPTIONS], comparison, {}, comparison
    sizes = [300, 120, 60, 40] if request.param == "four classes" else [500, 80]
    paths = [
        write(tmp_path / f"{n}.csv", ord(n), sizes, s)
        for n, s in zip("abc", (1.2, 1.3, 2), strict=True)
    ]
    validation = []
    if request.param == "two classes":
        validation = [
            write(tmp_path / f"{n}_val.csv", 1, sizes, s)
            for n, s in zip("abc", (1.2, 1.3, 2), strict=True)
        ]
    if request.param == "with labels only":
        write(paths[1], 7, sizes, 1.4, only_labels=True)
    counts = ",".join(f"c{index}={10 * size}" for index, size in enumerate(sizes))
    arguments = [
        *paths,
        f"--train-counts={counts}",
        *(f"--validation={path}" for path in validation),
    ]
    served, _ = ReadingOptions(counts, options=Options(validation=tuple(validation))).read(paths)
    return arguments, longtail.read(*paths, validation=validation), {"train_counts": counts}, served


IN_THE_VERDICT = ("tuning_changes_winner", "lead_is_boundary")


def warnings_of(report, said=()):
    """Less those that a page gives in its verdict."""
    notes = (n for n in report["notes"] if n["code"] not in (*IN_THE_VERDICT, *said))
    return [(n["code"], n["message"]) for n in notes if n["level"] == "warning"]


def shown_warnings(panel):
    return [(note.code, for_command_line(note.message)) for note in panel.warnings]


@pytest.mark.slow
def test_every_route_gives_the_same_numbers_leader_rule_and_warnings(source, monkeypatch, capsys):
    arguments, read, keywords, served = source
    answered = 0
    for trial in range(TRIALS):
        options = draw_options(
            random.Random(f"{len(arguments)} {served.classes} {trial}"), served.classes
        )
        command = ["report", *arguments, *as_arguments(options), "--format"]
        status, printed, _ = run_main(monkeypatch, capsys, *command, "json")
        address = read_query(as_link(options))
        panel = ranking.who_wins(served, address.request)
        if status:
            with pytest.raises(longtail.InputError):
                longtail.compare(read, **keywords, **options)
            assert address.faults or panel.unused, options
            continue

        answered += 1
        report, in_python = json.loads(printed), longtail.compare(read, **keywords, **options)
        # Only the notes on how the files were read differ, since `read` was not told the options.
        assert in_python.to_dict() | {"notes": None} == report | {"notes": None}, options
        assert warnings_of(in_python.to_dict()) == warnings_of(report), options
        assert not address.faults and not panel.unused, options
        on_the_page = for_command_line(f"{panel.answer} {panel.then}")
        assert on_the_page.startswith(report["ranking"]["verdict"]), options
        assert shown_warnings(panel) == warnings_of(report, panel.says), options
        assert not panel.says or "too few to promise" in on_the_page, options
        values = {m["name"]: m["metrics"][report["ranking"]["metric"]] for m in report["models"]}
        figure = go.Figure(panel.figures[0])
        assert list(figure.layout.yaxis.ticktext) == report["ranking"]["order"]
        ordered = np.array([values[name] for name in report["ranking"]["order"]])
        metric = panel.result.metric
        gaps = (100 if metric.percent else 1) * metric.direction * (ordered - ordered[0])
        assert figure.data[1].x == approx(gaps if len(gaps) > 1 else ordered), options

        leader = report["ranking"]["leader"]
        assert panel.ships == leader == in_python.winner()
        if panel.result.has_scores(leader):
            rule = json.loads(run_main(monkeypatch, capsys, *command, "rule")[1])
            assert rule == in_python.rule() == export_rule(panel.result, leader), options
            alone = longtail.compare(read, **keywords, **options, model=leader).to_dict()
            assert_the_one_model_pages_agree(served, options | {"model": leader}, alone, rule)
    assert answered >= TRIALS / 4


def assert_the_one_model_pages_agree(served, options, report, rule):
    request = read_query(as_link(options)).request
    page = accuracy.hidden(served, request)
    assert page.tiles[0].text == f"{report['models'][0]['metrics']['accuracy']:.1%}", options
    assert shown_warnings(page) == warnings_of(report), options
    # Each of these pages has a starting point of its own, unless the request gives one.
    for question, given in (
        (threshold.placing, rule["positive"]),
        (prior.adjusting, rule["chosen"]["assume"]),
    ):
        page = question(served, request)
        if given and "best_shift" not in page.unused:
            assert export_rule(page.result, page.ships) == rule, (question.text, options)


def reading_cases():
    """For each way to read a file: its columns, any other files, and the options."""
    b = Binary(0, 60)
    said, fee = 1 * (b.chance > 0.5), np.resize([0.2, 0.9, 0.45], 60)
    plain = {"label": b.truth, "prob": b.chance}
    keyed, labels = {"name": b.ids, "prob": b.chance}, {"name": b.ids[::-1], "y": b.truth[::-1]}
    stack = {"id": b.ids * 2, "label": [*b.truth] * 2, "prob": [*b.chance, *b.rival]}
    return {
        "truth": ({"ill": b.truth, "smoker": said[::-1], "prob": b.chance}, {"truth": "ILL"}),
        "score": ({**plain, "mine": b.rival}, {"score": ["mine", "prob"]}),
        "kind": ({"label": b.truth, "pred": said, "x": b.confidence(b.chance)},
                 {"score": ["x"], "kind": "confidence"}),
        "score class": ({"label": b.truth == 0, "prob": b.chance}, {"score_class": 0}),
        "positive": ({"label": b.truth == 0, "prob": b.chance}, {"positive": [0]}),
        "backwards": ({"label": 1 - b.truth, "prob": b.chance}, {"allow_backwards": True}),
        "no label": ({**plain, "label": [-1, -1, *b.truth[2:]]}, {"no_label": [-1.0]}),
        "group": ({**plain, "ward": np.arange(60) // 5}, {"group": "ward"}),
        "split": ({**plain, "stage": ["dev", "test"] * 30},
                  {"split_column": "stage", "maximize": "f1"}),
        "stack": ({**stack, "way": np.repeat(["a", "b"], 60)}, {"model_column": ["way"]}),
        "weights": ({**plain, "n": np.arange(60) % 4}, {"weight": "n", "weight_kind": "sampling"}),
        "labels": (keyed, {"labels": [labels], "key": "name"}),
        "validation": (plain, {"validation": [keyed], "validation_labels": [labels],
                               "maximize": "f1"}),
        "encoding": ({**plain, "label": np.where(b.truth, "ψάρι", "γάτα")}, {"encoding": "cp1253"}),
        "first row": ({"0": b.truth, "1": said}, {"first_row": "header", "truth": "column 1"}),
        "a fee": ({**plain, "Fee": fee}, {"cost": ("fee", 1)}),
        "a price that could be a model": ({"label": b.truth, "a": b.chance, "stake": fee},
                                          {"cost": ("stake", 1)}),
        "segments that could be a model": ({"label": b.truth, "a": b.chance, "dose": fee},
                                           {"by": ["dose"]}),
    }  # fmt: skip


def test_each_reading_option_has_a_case():
    given = {name for _, options in reading_cases().values() for name in options}
    assert given >= Options.declared().keys()


@pytest.mark.parametrize("case", reading_cases().values(), ids=reading_cases())
def test_every_route_reads_a_file_alike(case, tmp_path, monkeypatch, capsys):
    def saved(name, columns):
        pd.DataFrame(columns).to_csv(name, index=False, encoding=options.get("encoding"))
        return name

    monkeypatch.chdir(tmp_path)
    columns, options = case
    files = [name for name in options if name in ("labels", "validation", "validation_labels")]
    options = options | {name: [saved(f"{name}.csv", *options[name])] for name in files}
    reading = {name: value for name, value in options.items() if name in Options.declared()}
    asked = {name: value for name, value in options.items() if name not in reading}

    command = ["report", saved("f.csv", columns), *as_arguments(options), "--format=json"]
    status, printed, errors = run_main(monkeypatch, capsys, *command)
    assert status == 0, errors
    report = json.loads(printed)

    read = longtail.read("f.csv", **reading, positive=asked.get("positive"))
    assert longtail.compare(read, **asked).to_dict() == report

    link = as_link(asked | {f"{name}.f.csv": value for name, value in reading.items()})
    link["read_positive"] = link.get("positive", [])
    monkeypatch.setattr(url, "query", lambda: link)
    library = Library()
    for name in ("f.csv", *(f"{name}.csv" for name in files)):
        library.add(name, (tmp_path / name).read_bytes())
    library.read({name: uploads.options_of(name) for name in library.files})
    on_the_page = ranking.who_wins(library.comparison, read_query(link).request).result
    assert json.loads(to_json(json_report(on_the_page)))["models"] == report["models"]
