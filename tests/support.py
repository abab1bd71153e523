"""What several test files share."""

import json
import re
import subprocess
import sys
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from scipy.special import softmax

from longtail.cli import main
from longtail.datasets import load_dataset
from longtail.experiments.remedies import CORE
from longtail.experiments.spec import Experiment
from longtail.predictions import Cases, Comparison, Predictions, Run
from longtail.scheduling.jobs import run_job
from longtail.scheduling.planning import still_missing

ROOT = Path(__file__).parents[1]
TINY_STEPS, TINY_SEEDS = 30, (0, 1)
TINY_OPTIONS = ("--steps", str(TINY_STEPS), "--seed", "0", "--seed", "1")


def tiny(dataset="shapes", ratio=None, remedies=CORE, seeds=TINY_SEEDS, steps=TINY_STEPS, **more):
    data = load_dataset(str(dataset))
    return Experiment(data, ratio or data.default_ratio, tuple(remedies), seeds, steps, **more)


def run_cli(*arguments, **options):
    command = [sys.executable, "-m", "longtail", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300, **options)


def train_here(specs, store, device="cpu"):
    """What a worker does with a job, in this process. Returns the failures."""
    import torch

    from longtail.training.device_check import choose_device
    from longtail.training.embedding import Embedder
    from longtail.training.fitting import fit

    torch.set_num_threads(1)
    chosen = choose_device(device)[0]
    fit_here = partial(fit, device=chosen, embed=Embedder(store, chosen))
    results = run_job(still_missing(specs, store.has), store, fit_here)
    return [result.failure for result in results if result.failure]


def assert_same_entries(specs, store, other):
    """Up to rounding, since some processors multiply a stack of matrices in their own way."""
    for spec in specs:
        ours, theirs = store.load(spec.key), other.load(spec.key)
        tolerance = {"float32": 1e-3, "bfloat16": 0.1}[ours.record["precision"]]
        assert ours.scores.keys() == theirs.scores.keys()
        for name in ("train.logits", "validation.logits", "test.logits", "test.truth"):
            error = np.linalg.norm(ours.scores[name] - theirs.scores[name])
            assert error <= tolerance * np.linalg.norm(ours.scores[name]), (spec.remedy, name)


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
    return result


def simulated(seed, counts, strength=2.0, kind="logit", decimals=None, groups=None, **fields):
    """A model whose logits are calibrated under a uniform prior."""
    random = np.random.default_rng(seed)
    truth = np.repeat(np.arange(len(counts)), counts)
    scores = strength * (
        strength * np.eye(len(counts))[truth] + random.normal(size=(len(truth), len(counts)))
    )
    if decimals is not None:
        scores = scores.round(decimals)
    if kind == "probability":
        scores = softmax(scores, axis=1)
    cases = Cases(tuple(f"c{i}" for i in range(len(counts))), truth, groups)
    return Predictions(cases, kind, scores, **fields)


COUNTS = np.array([800, 150, 50])
PRIOR = COUNTS / COUNTS.sum()


def biased(seed, sizes=(2000, 2000, 2000), sharpness=1.0):
    """A model whose logits reflect `PRIOR`."""
    rows = simulated(seed, sizes, 1.5, prior=PRIOR)
    return replace(rows, scores=sharpness * (rows.scores + np.log(PRIOR)))


def labels_only(rows, margin=0.0):
    """A two-class model's decisions, without its scores."""
    flagged = rows.scores[:, 1] - rows.scores[:, 0] >= margin
    return Predictions(rows.cases, "label", predicted=flagged.astype(int))


def counts_in(sentence):
    """The cases (or positives), caught, missed and false alarms that a sentence gives."""
    out_of = r"(?:of|for every) (\S+) (?:cases|positives)"
    found = re.search(rf"{out_of}: (\S+) caught, (\S+) missed, (\S+) false alarm", sentence)
    return [float(number.replace(",", "")) for number in found.groups()]


def decisions_by(rule, scores):
    """As a user would: from the file's text, with nothing of Longtail's."""
    rule, space = json.loads(json.dumps(rule, allow_nan=False)), {}
    exec(rule["numpy"], space)
    return space["decide"](scores, rule).tolist()


def run_main(monkeypatch, capsys, *arguments):
    """The command in this process: its exit status, output and errors."""
    monkeypatch.setattr(sys, "argv", ["longtail", *map(str, arguments)])
    with pytest.raises(SystemExit) as stopped:
        main()
    return stopped.value.code, *capsys.readouterr()


def comparison_of(train_counts=None, **models):
    """Each model is `Predictions`, a `Run`, or a list of `Predictions` with one a seed."""

    def runs(model):
        if isinstance(model, list):
            return tuple(Run(test, seed) for seed, test in enumerate(model))
        return (model if isinstance(model, Run) else Run(model),)

    named = {name: runs(model) for name, model in models.items()}
    classes = next(iter(named.values()))[0].test.classes
    counts = None if train_counts is None else np.array(train_counts)
    return Comparison(named, counts, positive=classes[1:] if len(classes) == 2 else ())


def patched(base, patch):
    """As the renderer applies a frame's changes, or a figure's for a phone."""
    if not isinstance(base, dict | list) or not isinstance(patch, dict):
        return patch
    if isinstance(base, list):
        by_index = {int(index): change for index, change in patch.items()}
        return [patched(item, by_index.get(index, item)) for index, item in enumerate(base)]
    changed = base | {key: patched(base.get(key), change) for key, change in patch.items()}
    return {key: value for key, value in changed.items() if patch.get(key, True) is not None}


def frames_in(view):
    """Each frame of the JSON that the renderer is given."""
    return [patched(view["base"], change) for change in view["changes"]]


def data_in(page):
    """What an HTML report or an exported lesson gives the renderer."""
    return json.loads(re.search(r"^const data = (.*);$", page, re.MULTILINE)[1])
