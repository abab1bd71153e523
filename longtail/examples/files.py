"""Example prediction files, simulated so that they need no training and nobody's data."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np
import pandas as pd
from scipy.special import expit, logit, softmax

from longtail.predictions import Array


@dataclass(frozen=True)
class ExampleSet:
    """Some example files, with their training counts and the models that were rebalanced."""

    title: str
    train_counts: str
    rebalanced: tuple[str, ...]
    files: Callable[[], dict[str, bytes]]
    link: Mapping[str, str] = field(default_factory=dict)
    """The settings that it opens with."""


def _csv(columns: dict[str, object]) -> bytes:
    return str(
        pd.DataFrame(columns).to_csv(index=False, float_format="%.6g", lineterminator="\n")
    ).encode()


@cache
def _fraud() -> dict[str, bytes]:
    """Each model sees a signal of its own strength, and gives its posterior under a prior."""
    random, rows, prevalence = np.random.default_rng(0), 6000, 0.05
    fraud, shared = random.random(rows) < prevalence, random.standard_normal(rows)
    amount, region = _payments(fraud, shared)
    files = {}
    for name, strength, prior in (
        ("linear", 1.9, prevalence),
        ("forest", 2.2, prevalence),
        ("rebalanced-net", 2.6, 0.5),
    ):
        signal = strength * fraud + 0.8 * shared + 0.6 * random.standard_normal(rows)
        probability = expit(strength * (signal - strength / 2) + logit(prior))
        files[f"{name}.csv"] = _csv(
            {
                "id": range(rows),
                "actual": np.where(fraud, "fraud", "ok"),
                "p_fraud": probability,
                "amount": amount,
                "region": region,
            }
        )
    return files


def _payments(fraud: Array, evidence: Array) -> tuple[Array, Array]:
    """Skewed amounts, and regions. By design, fraud that leaves little evidence is often abroad."""
    random = np.random.default_rng(1)
    amount = random.lognormal(np.log(80), 1.1, len(fraud)).round(2)
    at_home = random.choice(
        ["north", "south", "west", "islands"], len(fraud), p=[0.4, 0.3, 0.27, 0.03]
    )
    probability_abroad = np.where(fraud, np.where(evidence < -0.7, 0.7, 0.05), 0.15)
    return amount, np.where(random.random(len(fraud)) < probability_abroad, "abroad", at_home)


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
        probabilities = softmax(strength * signal + np.log(prior), axis=1)
        files[f"{name}.csv"] = _csv(
            {
                "label": names[truth],
                **{f"proba_{c}": p for c, p in zip(names, probabilities.T, strict=True)},
            }
        )
    return files


_FRAUD = ExampleSet(
    "Fraud: three models, two classes", "fraud=1000,ok=19000", ("rebalanced-net",), _fraud
)
_PRICED = {"goal": "cost", "miss": "amount", "alarm": "20", "review": "5", "calibrate": "1"}
EXAMPLE_SETS = (
    _FRAUD,
    replace(
        _FRAUD,
        title="Fraud, with amounts, a review queue and regions",
        link=_PRICED | {"by": "region", "open": "prices,segments,suspects"},
    ),
    ExampleSet(
        "Birds: two models, six classes",
        "finch=1000,heron=300,owl=150,robin=2500,sparrow=5500,wren=550",
        ("reweighted",),
        _birds,
    ),
)
