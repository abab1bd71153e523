"""Example prediction files, simulated so that they need no training and nobody's data."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
from scipy.special import expit, logit, softmax


@dataclass(frozen=True)
class ExampleSet:
    title: str
    train_counts: str
    rebalanced: tuple[str, ...]
    files: Callable[[], dict[str, bytes]]


def _csv(columns: dict[str, object]) -> bytes:
    return str(
        pd.DataFrame(columns).to_csv(index=False, float_format="%.6g", lineterminator="\n")
    ).encode()


@cache
def _fraud() -> dict[str, bytes]:
    """Each model sees a signal of its own strength, and gives its posterior under a prior."""
    random, rows, prevalence = np.random.default_rng(0), 6000, 0.05
    fraud, shared = random.random(rows) < prevalence, random.standard_normal(rows)
    files = {}
    for name, strength, prior in (
        ("linear", 1.9, prevalence),
        ("forest", 2.2, prevalence),
        ("rebalanced-net", 2.6, 0.5),
    ):
        signal = strength * fraud + 0.8 * shared + 0.6 * random.standard_normal(rows)
        chance = expit(strength * (signal - strength / 2) + logit(prior))
        files[f"{name}.csv"] = _csv(
            {"id": range(rows), "actual": np.where(fraud, "fraud", "ok"), "p_fraud": chance}
        )
    return files


@cache
def _birds() -> dict[str, bytes]:
    random, rows = np.random.default_rng(0), 4000
    names, shares = (
        np.array(["sparrow", "robin", "finch", "wren", "heron", "owl"]),
        np.array([0.55, 0.25, 0.1, 0.055, 0.03, 0.015]),
    )
    truth, shared = (
        random.choice(len(names), rows, p=shares),
        random.standard_normal((rows, len(names))),
    )
    files = {}
    for name, strength, prior in (
        ("baseline", 2.1, shares),
        ("reweighted", 2.1, np.ones(len(names))),
    ):
        signal = (
            strength * np.eye(len(names))[truth]
            + 0.8 * shared
            + 0.6 * random.standard_normal(shared.shape)
        )
        chances = softmax(strength * signal + np.log(prior), axis=1)
        files[f"{name}.csv"] = _csv(
            {
                "label": names[truth],
                **{f"proba_{c}": p for c, p in zip(names, chances.T, strict=True)},
            }
        )
    return files


EXAMPLE_SETS = (
    ExampleSet(
        "Fraud: three models, two classes", "fraud=1000,ok=19000", ("rebalanced-net",), _fraud
    ),
    ExampleSet(
        "Birds: two models, six classes",
        "finch=1000,heron=300,owl=150,robin=2500,sparrow=5500,wren=550",
        ("reweighted",),
        _birds,
    ),
)
