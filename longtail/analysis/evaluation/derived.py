"""Runs made from other runs."""

from dataclasses import replace

import numpy as np

from longtail.analysis.decisions.decision import Decision
from longtail.analysis.decisions.thresholds import assign_folds
from longtail.analysis.evaluation.result import evaluate
from longtail.predictions import Comparison, Run


def best_shifted(comparison: Comparison, name: str, metric: str) -> tuple[Run, ...]:
    """A model with its best boundary shift applied, to be compared as a model of its own."""
    outcomes = evaluate(comparison.only(name), Decision(best_shift_for=metric)).outcomes[name]
    return tuple(
        Run(replace(o.run.test, kind="logit", scores=o.scores().logits, prior=None), o.run.seed)
        for o in outcomes
    )


def with_validation(comparison: Comparison) -> Comparison:
    """Runs without validation rows give up two fifths of their test rows to serve as such."""

    def split(run: Run) -> Run:
        if run.validation or len(run.test.truth) < 5:
            return run
        held_out = assign_folds(run.test.cases) % 2 == 1
        test, validation = (run.test.take(np.flatnonzero(side)) for side in (~held_out, held_out))
        return replace(run, test=test, validation=validation)

    return replace(
        comparison,
        models={name: tuple(map(split, runs)) for name, runs in comparison.models.items()},
    )
