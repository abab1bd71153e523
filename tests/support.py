"""What several test files share."""

import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from scipy.special import softmax

from longtail.experiments.datasets import load_dataset
from longtail.experiments.remedies import CORE
from longtail.experiments.spec import Experiment
from longtail.predictions import Cases, Comparison, Predictions, Run

ROOT = Path(__file__).parents[1]
TINY_STEPS, TINY_SEEDS = 30, (0, 1)
TINY_OPTIONS = ("--steps", str(TINY_STEPS), "--seed", "0", "--seed", "1")


def tiny(dataset="shapes", ratio=None, remedies=CORE, seeds=TINY_SEEDS, steps=TINY_STEPS, **more):
    data = load_dataset(str(dataset))
    return Experiment(data, ratio or data.default_ratio, tuple(remedies), seeds, steps, **more)


def run_cli(*arguments, **options):
    command = [sys.executable, "-m", "longtail", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300, **options)


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
    return outcome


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
