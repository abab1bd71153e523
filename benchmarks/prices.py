"""Prices by row and segments: their time, their intervals and their false warnings."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, logit

import longtail
from benchmarks.files import REPORT, run
from benchmarks.rows import Row, within
from longtail.analysis.evaluation import costs
from longtail.wording.segments import segment_notes

PRICED = "longtail.compare(longtail.read(*paths), cost='amount:100', by='region').to_dict()"
IMPORTS = "import longtail.api, scipy.optimize"  # calibration imports that on first use
PREVALENCE, ALARM, SEGMENTS = 0.05, 100, 20


def payments(seed: int, rows: int, skew: float = 1.0) -> pd.DataFrame:
    """Calibrated scores, log-normal amounts, and regions of many sizes that do not differ."""
    random = np.random.default_rng(seed)
    fraud = random.random(rows) < PREVALENCE
    sizes = np.linspace(1, 5, SEGMENTS)
    columns = {
        "actual": fraud.astype(int),
        "p_fraud": expit(2 * (random.normal(2 * fraud) - 1) + logit(PREVALENCE)),
        "amount": random.lognormal(np.log(500), skew, rows).round(2),
        "region": random.choice(SEGMENTS, rows, p=sizes / sizes.sum()),
    }
    return pd.DataFrame(columns)


def _result(rows: pd.DataFrame, **options: Any) -> Any:
    return longtail.compare(rows["actual"], rows["p_fraud"].to_numpy(), **options)._result  # noqa: SLF001


def cost_coverage(
    rows: int, skew: float, trials: int, population: int = 8_000_000, threshold: float | None = None
) -> float:
    """How often the 95% interval holds the rule's cost on a very large sample."""
    everyone = payments(0, population, skew)
    chance, fraud = everyone["p_fraud"], everyone["actual"] == 1
    cheaper_to_flag = chance * everyone["amount"] >= (1 - chance) * ALARM
    flagged = cheaper_to_flag if threshold is None else chance >= threshold
    true_cost = (everyone["amount"] * (fraud & ~flagged) + ALARM * (flagged & ~fraud)).mean()
    covered = np.empty(trials, dtype=bool)
    for trial in range(trials):
        sample = payments(trial + 1, rows, skew)
        result = _result(sample, cost=(sample["amount"], ALARM), threshold=threshold)
        low, high = result.interval("model", costs.COST)
        covered[trial] = low <= true_cost <= high
    return float(covered.mean())


def false_warnings(rows: int, trials: int, **options: Any) -> float:
    def warns(seed: int) -> bool:
        sample = payments(seed, rows)
        notes = segment_notes(_result(sample, by=sample["region"], **options))
        return any(note.level == "warning" for note in notes)

    return float(np.mean([warns(seed) for seed in range(trials)]))


def measure(scratch: Path) -> Iterator[Row]:
    million, path = payments(0, 1_000_000), scratch / "payments.csv"
    million["actual"] = million["actual"].map({0: "ok", 1: "fraud"})
    million["region"] = "region " + million["region"].astype(str)
    million.to_csv(path, index_label="id")
    # They take turns, so that a slow minute on the machine slows all three.
    works = ((PRICED, IMPORTS), (PRICED, "import longtail.api"), (REPORT, IMPORTS))
    turns = [[run(work, path, imports=how, tries=1)[0] for work, how in works] for _ in range(9)]
    priced, first_time, plain = np.median(turns, axis=0)
    yield within("A million rows with row prices and 20 segments", priced, plain, 2)
    yield within("The same, counting the import of SciPy's optimiser", first_time, plain, 2)

    for skew in (0.5, 1, 2):
        for rows in (2000, 20_000):
            for threshold in (None, 0.2):
                found = cost_coverage(rows, skew, 500, threshold=threshold)
                rule = "prices" if threshold is None else "a threshold"
                work = f"Cost of {rule}, {rows:,} rows, σ = {skew:g}"
                yield Row(work, f"{found:.1%} covered", target="≥ 90%", met=found >= 0.9)
    for options in ({"min_recall": 0.8}, {"min_precision": 0.5}, {"flag_share": 0.05}, {}):
        for rows in (5000, 50_000):
            share = false_warnings(rows, 500, **options)
            work = f"False warnings among 20 segments: {options or 'no goal'}, {rows:,} rows"
            yield Row(work, f"{share:.1%}", target="≤ 8%", met=share <= 0.08)
