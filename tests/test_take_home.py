"""The top-level examples/ folder: the one-file experiment and the homework."""

import importlib
import inspect
import json
import sys

import numpy as np
import pytest
import torch
from imblearn.over_sampling import SMOTE, RandomOverSampler
from pytest import approx
from sklearn.metrics import precision_score
from sklearn.model_selection import train_test_split
from support import ROOT, TINY_STEPS, tiny

import longtail
from longtail.datasets.streams import stream
from longtail.experiments.loading import run_from_entry
from longtail.experiments.remedies import CORE, REMEDIES
from longtail.training.device import Device
from longtail.training.fitting import fit
from longtail.training.network import initial_layers

EXAMPLES = ROOT / "examples"
NOTEBOOK = json.loads((EXAMPLES / "homework.ipynb").read_text(encoding="utf-8"))
CODE_CELLS = [cell for cell in NOTEBOOK["cells"] if cell["cell_type"] == "code"]


@pytest.fixture
def example(monkeypatch):
    """Imports a file of the folder."""
    monkeypatch.syspath_prepend(EXAMPLES)
    yield importlib.import_module
    torch.set_flush_denormal(False)


def test_the_example_prints_a_row_for_each_core_remedy(example, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["long_tail.py", "--steps", "20", "--seeds", "0", "1"])
    example("long_tail").main()
    header, *rows = map(str.split, capsys.readouterr().out.splitlines())
    assert header == ["remedy", "accuracy", "balanced", "head", "tail"]
    assert tuple(row[0] for row in rows) == CORE
    assert all(100 / 12 < float(row[2]) < 100 for row in rows)


def test_given_the_engines_random_numbers_the_example_gives_its_logits(example, monkeypatch):
    steps, long_tail = 10, example("long_tail")
    experiment = tiny("digits", seeds=(0,), steps=steps)
    in_float32 = Device(torch.device("cpu"))
    entries = {outcome.key: outcome.entry for outcome in fit(experiment.specs, {}, in_float32)}
    data = longtail.load_dataset("digits")
    X, y, X_test = map(torch.from_numpy, (data.X_train, data.y_train, data.X_test))

    layers = initial_layers((64, 256, 256, 10), stream(0, "weights"))
    layers += initial_layers((256, 10), stream(0, "head"))

    def start_as_the_engine(layer):
        weight, bias = layers.pop(0)
        layer.load_state_dict({"weight": torch.tensor(weight.T), "bias": torch.tensor(bias)})

    draws = []

    def draw_as_the_engine(row_weights, size, replacement):
        edges = np.cumsum(row_weights.double().numpy())
        return torch.tensor(np.searchsorted(edges, draws[-1].random(size) * edges[-1], "right"))

    monkeypatch.setattr(long_tail, "DEVICE", "cpu")
    monkeypatch.setattr(torch.nn.Linear, "reset_parameters", start_as_the_engine)
    monkeypatch.setattr(torch, "manual_seed", lambda seed: draws.append(stream(seed, "batches")))
    monkeypatch.setattr(torch, "multinomial", draw_as_the_engine)
    found = long_tail.try_remedies(X, y, X_test, steps, 0)
    for name, (spec,) in experiment.runs.items():
        run = run_from_entry(entries[spec.key], REMEDIES[name])
        np.testing.assert_allclose(found[name], run.test.scores, atol=1e-4, err_msg=name)


def test_the_example_scores_as_the_report_does(example, prepared, monkeypatch):
    monkeypatch.setenv("LONGTAIL_CACHE", str(prepared))
    report = longtail.experiment(remedies="resample", seeds=[0], steps=TINY_STEPS)
    arrays = report.scores(), report.truth(), np.array(tiny().counts)
    found = example("long_tail").score(*map(torch.from_numpy, arrays))
    metrics = ["accuracy", "balanced_accuracy", "head_accuracy", "tail_accuracy"]
    assert found.tolist() == approx(report.table.loc["resample", metrics].tolist(), abs=1e-6)


def is_exercise(cell):
    return "exercise" in cell["metadata"].get("tags", ())


def test_the_notebook_runs_with_the_solutions(example, capsys):
    solutions, space = example("homework_solutions"), {}
    for cell in CODE_CELLS:
        before = set(space)
        exec("".join(cell["source"]), space)
        if is_exercise(cell):
            (name,) = set(space) - before
            solution = getattr(solutions, name)
            assert [*inspect.signature(solution).parameters] == [
                *inspect.signature(space[name]).parameters
            ]
            space[name] = solution
    assert capsys.readouterr().out.count("Right: ") == 5

    # What its questions take for granted.
    accuracy = solutions.accuracy_under(space["per_class"], space["counts"])
    assert accuracy == approx(space["report"].table.loc["plain", "accuracy"])
    assert space["adjusted"].mean() > space["per_class"].mean()
    assert space["balanced_accuracy_with"](space["leaky_split"]) > 0.85
    assert space["balanced_accuracy_with"](solutions.split_and_smote) == approx(0.5, abs=0.1)
    assert space["chosen"] < 0.5 and space["caught"] == approx(0.9, abs=0.04)


def test_as_handed_out_it_has_no_outputs_and_every_check_fails(example):
    checks = example("homework_checks")
    assert not any(cell["outputs"] or cell["execution_count"] for cell in CODE_CELLS)
    places = [place for place, cell in enumerate(CODE_CELLS) if is_exercise(cell)]
    assert len(places) == len(checks.CHECKS) == 5
    for place in places:
        exercise, checking = ("".join(cell["source"]) for cell in CODE_CELLS[place : place + 2])
        with pytest.raises(checks.NotYet, match="returns nothing"):
            exec(f"{exercise}\n{checking}", {"check": checks.check})


def split(X, y):
    return train_test_split(X, y, stratify=y, random_state=0)


def smote(X, y):
    return SMOTE(random_state=0).fit_resample(X, y)


def resampling(training=lambda *rows: rows, test=lambda *rows: rows):
    def answer(X, y):
        X_train, X_test, y_train, y_test = split(X, y)
        (X_train, y_train), (X_test, y_test) = training(X_train, y_train), test(X_test, y_test)
        return X_train, X_test, y_train, y_test

    return answer


def training_on_all(X, y):
    return resampling(lambda *_: smote(X, y))(X, y)


SLIPS = {
    "per_class_accuracy": [
        (lambda y, p: np.mean(y == p), "for each class"),
        (lambda y, p: precision_score(y, p, average=None), "precision"),
        (lambda y, p: np.bincount(y, y == p) / len(y), "rows of that class"),
        (lambda y, p: [np.mean((y == c) == (p == c)) for c in range(3)], "truly belong"),
        (lambda y, p: [np.mean(p[y == c] == c) for c in np.unique(p)], "never chosen"),
        (lambda y, p: {0: 0.8, 1: 0.25, 2: 1}, "not a dict"),
    ],
    "accuracy_under": [
        (lambda a, n: a.mean(), "balanced accuracy"),
        (lambda a, n: a @ n, "What share"),
        (lambda a, n: a @ n / 100, "on paper"),
    ],
    "adjust": [
        (lambda z, n: z + np.log(n / n.sum()), "sign"),
        (lambda z, n: z - n / n.sum(), "logarithms"),
        (lambda z, n: z - np.log10(n), "natural"),
        (lambda z, n: z, "No class has moved"),
        (lambda z, n: np.subtract(z, np.log(n), out=z), "changes an array"),
    ],
    "split_and_smote": [
        (lambda X, y: split(*smote(X, y)), "inventions"),
        (resampling(smote, smote), "inventions"),
        (training_on_all, "made from test rows"),
        (split, "balanced by SMOTE"),
        (resampling(RandomOverSampler().fit_resample), "balanced by SMOTE"),
        (smote, "in that order"),
    ],
    "threshold_for_recall": [
        (lambda y, s, r: 0.5, "catches only 33%"),
        (lambda y, s, r: s[y].min(), "higher threshold"),
        (lambda y, s, r: np.quantile(s[y], 1 - r), "higher threshold"),
        (lambda y, s, r: np.quantile(s, 1 - r), "higher threshold"),
        (lambda y, s, r: np.sort(s[y])[::-1][int(r * y.sum()) - 1], "catches only"),
    ],
}


@pytest.mark.parametrize("exercise", SLIPS)
def test_a_usual_slip_is_refused_with_its_hint(example, exercise):
    checks = example("homework_checks")
    for answer, hint in SLIPS[exercise]:
        with pytest.raises(checks.NotYet, match=hint):
            checks.CHECKS[exercise](answer)


def test_other_right_answers_pass(example):
    checks = example("homework_checks").CHECKS
    checks["adjust"](lambda z, n: z - np.log(n))
    checks["split_and_smote"](resampling(smote))
    checks["threshold_for_recall"](lambda y, s, r: max(t for t in s if np.mean(s[y] >= t) >= r))
