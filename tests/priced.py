"""Simulated payments, for the tests of prices and segments."""

import json

import numpy as np
import pandas as pd
from scipy.special import expit, logit, softmax

CLASSES = ["a", "b", "c"]
TABLE = pd.DataFrame(
    [[0, 1, 2, 0.3], [4, 0, 1, 0.3], [20, 5, 0, 0.6]], CLASSES, [*CLASSES, "review"], dtype=float
)


def payments(seed=0, rows=3000, prevalence=0.1, skew=1.0, regions=4):
    """`p_fraud` is calibrated. Neither the amount nor the region says anything about it."""
    random = np.random.default_rng(seed)
    fraud = random.random(rows) < prevalence
    return pd.DataFrame(
        {
            "id": [f"t{number}" for number in range(rows)],
            "actual": np.where(fraud, "fraud", "ok"),
            "p_fraud": expit(2 * (random.normal(2 * fraud) - 1) + logit(prevalence)),
            "amount": random.lognormal(5, skew, rows).round(2),
            "region": np.char.add("r", random.integers(regions, size=rows).astype(str)),
        }
    )


def three_classes(seed=0, rows=1500):
    """True classes, and calibrated probabilities."""
    random, shares = np.random.default_rng(seed), np.array([0.7, 0.2, 0.1])
    truth = random.choice(3, rows, p=shares)
    signal = 1.5 * np.eye(3)[truth] + random.normal(size=(rows, 3))
    return np.array(CLASSES)[truth], softmax(1.5 * signal + np.log(shares), axis=1)


def saved(frame, path):
    frame.to_csv(path, index=False)
    return path


def decide(rule, *arguments):
    """As a user would: from the file's text, with nothing of Longtail's."""
    rule, space = json.loads(json.dumps(rule, allow_nan=False)), {}
    exec(rule["numpy"], space)
    return space["decide"](arguments[0], rule, *arguments[1:])


def codes(report):
    return {note["code"]: note["message"] for note in report.to_dict()["notes"]}


def with_secrets(folder):
    """`contact` and `balance` are used by nothing. Two regions have one row each."""
    rows = payments()
    rows.loc[:1, "region"] = ["secret-isle", "secret-cove"]
    contacts = [f"secret-{number}@mail.example" for number in range(len(rows))]
    return saved(rows.assign(contact=contacts, balance=-7654321), folder / "model.csv")
