"""What every view does with a request, whichever page it is on."""

import importlib
import pkgutil
from dataclasses import replace

import plotly.graph_objects as go
import pytest
from support import COUNTS, biased, comparison_of, patched, simulated, tiny

import longtail.panels
from longtail.activations import Networks
from longtail.analysis.decisions.request import SETTINGS, Request
from longtail.panels import accuracy, features, prior, ranking
from longtail.panels.question import Question
from longtail.store.runs import Store
from longtail.views.catalogue import PAGES
from longtail.views.page import View

QUESTIONS = [
    value
    for module in pkgutil.iter_modules(longtail.panels.__path__, "longtail.panels.")
    for value in vars(importlib.import_module(module.name)).values()
    if isinstance(value, Question)
]
EACH_SETTING = [
    {"assume": "reversed", "tau": 0.5, "calibrate": True, "deployment": "uniform"},
    {"best_shift": True, "metric": "mcc", "model": "reweight", "seed": 1},
    {"positive": "square", "prevalence": 0.02, "threshold": 0.2, "cost": (5, 1)},
    {"min_recall": 0.8, "confident": True},
    {"min_precision": 0.3},
    {"min_specificity": 0.9},
    {"flag_share": 0.05},
    {"maximize": "f2"},
    {"by": "region"},
    {"cost": (9, 3, 1)},
]


@pytest.fixture(scope="module")
def two_remedies(shapes_comparison):
    models = {name: shapes_comparison.models[name] for name in ("plain", "reweight")}
    return type(shapes_comparison)(models, shapes_comparison.train_counts, "training")


@pytest.fixture(scope="module")
def ask(two_remedies, prepared):
    """Puts a request to any question, with what else that question needs."""
    pair, models = ("6-star", "triangle"), two_remedies.models
    options = {prior.by_hand: pair, features.inside: (Networks(tiny(), Store(prepared)), *pair)}
    as_swaps = {"retrain-head": models["plain"], "head-on-reweight": models["reweight"]}
    comparisons = {features.swap: replace(two_remedies, models=as_swaps)}
    return lambda question, request: question(
        comparisons.get(question, two_remedies), request, *options.get(question, ())
    )


def test_the_lists_here_are_complete():
    assert len(QUESTIONS) > 20 and set().union(*EACH_SETTING) == set(SETTINGS)


@pytest.mark.parametrize("options", EACH_SETTING, ids=lambda options: next(iter(options)))
def test_every_view_follows_each_setting_or_says_that_it_does_not(ask, options):
    request = Request(**options)
    for question in QUESTIONS:
        panel = ask(question, request)
        followed = set(request.given) - set(panel.unused) - {"model"}
        for name in followed:
            assert getattr(panel.result.request, name) == getattr(request, name), question.text
        assert followed <= set(panel.request.given) <= set(request.given) - set(panel.unused)
        assert panel.answer or panel.figures or panel.sheet or panel.captions


def test_every_view_of_a_model_that_misses_its_goal_warns(ask):
    request = Request(min_precision=0.9999)
    for question in QUESTIONS:
        panel = ask(question, request)
        if not panel.unused:
            codes = {note.code for note in panel.warnings}
            assert codes & {"goal_missed", "goal_not_met"}, question.text


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"positive": "cat"}, "no class 'cat'"),
        ({"threshold": 7}, "from 0 to 1"),
        ({"tau": 1}, "needs the training prior"),
        ({"assume": "estimate"}, "needs labelled rows"),
        ({"deployment": "training"}, "cannot be the training prior"),
        ({"metric": "tail_accuracy"}, "No model here has tail accuracy"),
        ({"best_shift": True}, "needs the training counts"),
        ({"seed": 3}, "no run with seed 3"),
    ],
)
def test_a_setting_that_does_not_fit_is_set_aside_with_its_reason(options, reason):
    comparison = comparison_of(m=simulated(0, [90, 40]))
    panel = ranking.who_wins(comparison, Request(**options, prevalence=0.2))
    (name,) = options
    assert reason in panel.unused[name] and panel.request == Request(prevalence=0.2)
    assert panel.answer == ranking.who_wins(comparison, Request(prevalence=0.2)).answer


def test_a_one_model_page_shows_the_model_asked_for():
    comparison = comparison_of(COUNTS, a=biased(0), b=biased(1))
    assert accuracy.hidden(comparison, Request(model="b")).answer.startswith("The b model")


def test_plotly_knows_every_setting_of_every_figure(ask):
    """Figures are plain dictionaries, in which the browser would ignore a misspelt key."""
    panels = [ask(question, Request()) for question in QUESTIONS]
    panels += [
        View(PAGES["boundary"], {"remedy": ["smote"]}).panel,
        View(PAGES["boundary"], {"show": ["loss"]}).panel,
        View(PAGES["metrics"], {}).panel,
    ]
    figures = [figure for panel in panels for figure in panel.figures]
    assert len(figures) > 20
    for figure in figures:
        on_a_phone = patched(figure, figure["layout"].get("meta", {}).get("narrow", {}))
        assert go.Figure(figure).data and go.Figure(on_a_phone).data
