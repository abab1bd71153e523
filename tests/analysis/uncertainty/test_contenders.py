"""Which models could be best, checked by simulation against a known truth."""

import numpy as np
import pytest
from scipy.special import ndtri
from support import comparison_of

from longtail.analysis.evaluation.result import evaluate
from longtail.analysis.uncertainty.contenders import shortfalls
from longtail.predictions import Cases, Predictions

CASES = Cases(tuple("abcd"), np.repeat(np.arange(4), 100))
SKILL = ndtri(np.linspace(0.9, 0.3, 4))[CASES.truth]
TRIALS = 300


def contenders(random, seeds, handicaps):
    """Models that share their rows' difficulty. With several seeds, each has luck of its own."""
    difficulty, rows = random.normal(size=len(CASES)), len(CASES)

    def runs(handicap):
        own = random.normal(size=rows)
        for _ in range(seeds):
            noise = 0.8 * difficulty + 0.36 * own + 0.48 * random.normal(size=rows)
            luck = 0.05 * random.normal() if seeds > 1 else 0
            right = noise < SKILL - handicap + luck
            yield Predictions(CASES, "label", predicted=(CASES.truth + ~right) % 4)

    models = {f"m{place}": list(runs(handicap)) for place, handicap in enumerate(handicaps)}
    return evaluate(comparison_of(**models)).ranking().contenders


@pytest.mark.parametrize(("seeds", "models"), [(1, 2), (1, 7), (3, 7), (5, 7)])
@pytest.mark.slow
def test_a_truly_best_model_is_ruled_out_at_most_one_time_in_twenty(seeds, models):
    """Equal models are the hardest case, and every one of them is truly best."""
    random = np.random.default_rng([seeds, models])
    kept = [len(contenders(random, seeds, [0] * models)) for _ in range(TRIALS)]
    assert 1 - np.mean(kept) / models <= 0.05


def test_twins_stay_in_while_the_weaker_models_go():
    random = np.random.default_rng(0)
    found = [set(contenders(random, 5, [0, 0, 0.4, 0.4, 0.6])) for _ in range(40)]
    assert np.mean([names == {"m0", "m1"} for names in found]) >= 0.85


def test_draws_without_any_spread():
    values = np.array([1.0, 1.0, 0.5])
    assert shortfalls(values, np.tile(values[:, None], 1000)).tolist() == [0, 0, 0.5]
