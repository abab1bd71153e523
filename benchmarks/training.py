"""The seven core remedies, against an ordinary float32 loop, one model at a time."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from benchmarks.harness import longtail, seed_options
from benchmarks.rows import Row, faster, timed
from longtail.analysis.evaluation.result import evaluate
from longtail.datasets import load_dataset
from longtail.datasets.streams import stream
from longtail.experiments.learners import HIDDEN
from longtail.experiments.loading import load_comparison
from longtail.experiments.remedies import CORE
from longtail.experiments.spec import Experiment
from longtail.store.runs import Store
from longtail.training.data import draw_batches
from longtail.training.device_check import choose_device
from longtail.training.network import initial_layers

STANDARD = Experiment(load_dataset("shapes"), 100)
FOUR_SEEDS = replace(STANDARD, seeds=(0, 1, 2, 3))


def linear_layers(widths: tuple[int, ...], seed: int, purpose: str) -> Iterator[nn.Linear]:
    for weight, bias in initial_layers(widths, stream(seed, purpose)):
        layer = nn.Linear(*weight.shape)
        layer.load_state_dict({"weight": torch.tensor(weight.T), "bias": torch.tensor(bias)})
        yield layer


def ordinary_loop(seed: int, remedies: tuple[str, ...] = CORE) -> dict[str, float]:
    """Each remedy's balanced accuracy.

    It gets Longtail's initial weights and batches, so that both have the same luck.
    """
    where, split = choose_device()[0].where, STANDARD.dataset.draw(STANDARD.counts, seed)
    x, y, test_x, test_y = (
        torch.tensor(array).to(where)
        for rows in (split.train, split.test)
        for array in (rows.features, rows.truth)
    )
    n = y.bincount().float()
    log_prior = (n / n.sum()).log()
    weights = {"reweight": 1 / n, "reweight-sqrt": n.rsqrt(), "retrain-head": 1 / n}

    def fit(name: str, model: nn.Module, steps: int, rate: float) -> None:
        optimiser = torch.optim.AdamW([p for p in model.parameters() if p.requires_grad], rate)
        batches = draw_batches(split.train.truth, name == "resample", steps, seed)
        for rows in torch.tensor(batches, dtype=torch.int64).to(where):
            logits = model(x[rows]) + log_prior if name == "logit-loss" else model(x[rows])
            optimiser.zero_grad()
            nn.functional.cross_entropy(logits, y[rows], weights.get(name)).backward()
            optimiser.step()

    models: dict[str, nn.Sequential] = {}
    logits: dict[str, Tensor] = {}
    for name in remedies:
        if name == "post-hoc":
            logits[name] = logits["plain"] - log_prior
            continue
        if name == "retrain-head":
            (last,) = linear_layers((HIDDEN[-1], len(n)), seed, "head")
            models[name] = nn.Sequential(models["plain"][:-1].requires_grad_(False), last).to(where)
            fit(name, models[name], STANDARD.steps // 2, 3e-3)
        else:
            first, second, last = linear_layers((x.shape[1], *HIDDEN, len(n)), seed, "weights")
            models[name] = nn.Sequential(first, nn.ReLU(), second, nn.ReLU(), last).to(where)
            fit(name, models[name], STANDARD.steps, 1e-3)
        logits[name] = models[name](test_x).detach()
    # The test rows are balanced, so their accuracy is the balanced accuracy.
    return {name: (z.argmax(1) == test_y).float().mean().item() for name, z in logits.items()}


def measure(scratch: Path) -> Iterator[Row]:
    """Longtail's time is the whole command's. The loop's leaves out starting Python and torch."""
    device, cache = choose_device()[0], scratch / "standard"
    scores = []

    def loop(seeds: tuple[int, ...]) -> None:
        scores.extend(ordinary_loop(seed) for seed in seeds)

    # Half of the loop goes before and half after, so that a drifting host slows both sides alike.
    baseline = timed(loop, FOUR_SEEDS.seeds[:2])
    ours = timed(longtail, cache, "train", *seed_options(FOUR_SEEDS.seeds))
    baseline += timed(loop, FOUR_SEEDS.seeds[2:])
    work = f"Seven remedies, four seeds, {device.precision}"
    yield faster(work, ours, baseline, 4 if device.bfloat16 else 2.1)

    comparison = load_comparison(Store(cache), FOUR_SEEDS)
    assert comparison
    found = evaluate(comparison).table()["balanced_accuracy"]
    expected = {name: np.mean([seed[name] for seed in scores]) for name in CORE}
    name = max(CORE, key=lambda name: abs(found[name] - expected[name]))
    gap = 100 * abs(found[name] - expected[name])
    yield Row(
        f"Their balanced accuracy, widest gap ({name})",
        f"{found[name]:.1%}",
        f"{expected[name]:.1%}",
        f"{gap:.2f} points",
        "≤ 1",
        bool(gap <= 1),
    )
