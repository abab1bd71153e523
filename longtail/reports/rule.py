"""A decision rule as JSON, with the source of the module that applies it.

Names stay in the JSON and never enter the code, so no name can become code.
"""

import inspect
from typing import Any

import numpy as np

from longtail.analysis.decisions.priors import shift_offsets
from longtail.analysis.evaluation.result import Result
from longtail.analysis.metrics.scores import to_scale
from longtail.errors import InputError
from longtail.predictions import Predictions
from longtail.prices import ErrorPrices
from longtail.reports import deciding
from longtail.reports.data import decision_settings, jsonable

FORMAT = "longtail-rule"
FORMAT_VERSION, PRICED_VERSION = 1, 2
"""Only a rule in which prices decide has the second."""


def default_model(result: Result) -> str:
    """The model whose rule is exported. One that misses the goal must be asked for by name."""
    name, ineligible = result.shipping, result.ranking().ineligible
    if name in ineligible and result.request.model is None:
        message = f"No model reaches the goal of {result.request.goal}, so no rule is exported."
        if nearest := next(filter(result.has_scores, ineligible), None):
            message += f" To have the nearest all the same, name {nearest} with `--model`."
        raise InputError(message)
    return name


def export_rule(result: Result, name: str) -> dict[str, Any]:
    """A model's rule as a JSON document, for the run that ships.

    A masked class has the offset null.
    """
    comparison, rule, binarisation = result.comparison, result.rule(name), result.binarisation
    run, goal = comparison.models[name][comparison.run_index(result.seed)], result.request.goal
    test = run.test
    if not result.has_scores(name):
        raise InputError(f"{name} gives only its predicted class, so there is no rule to export.")
    if not result.has_rule(name):
        raise InputError(f"{name} has raw scores, so its rule needs `--threshold` or a goal.")
    offsets, temperature = rule.transform.offsets, rule.transform.temperature
    log_odds = rule.cut if rule.scale == "log-odds" else None
    if offsets is None:
        offsets = np.zeros(len(test.classes))
    if run.built_in_shift:  # the rule starts from the scores that the model itself gives
        assert comparison.train_counts is not None
        offsets = offsets + shift_offsets(comparison.train_counts, run.built_in_shift) / temperature
        if log_odds is None and rule.threshold is not None:
            log_odds = to_scale(rule.threshold, "log-odds")
    decisions = (
        (binarisation.negative_name, binarisation.positive_name)
        if binarisation and not rule.pricing
        else None
    )
    document = {
        "format": FORMAT,
        "format_version": PRICED_VERSION if rule.pricing else FORMAT_VERSION,
        "model": name,
        "seed": run.seed,
        "kind": test.kind,
        "classes": test.classes,
        **_layout(test),
        "temperature": temperature,
        "offsets": offsets,
        "positive": binarisation.positive if binarisation else None,
        "decisions": decisions,
        "threshold": rule.threshold,
        "log_odds_threshold": log_odds,
        **(_prices(result, test) if rule.pricing else {}),
        "requirement": {goal.kind: goal.target} if goal and goal.requires else {},
        "chosen": {
            **decision_settings(result),
            "metric": goal.judged_by.id if goal else None,
            "on": rule.origin,
            "shortfall": _shortfall(result, name),
        },
        "numpy": inspect.getsource(deciding),
    }
    return dict(jsonable(document))


def _layout(test: Predictions) -> dict[str, Any]:
    """How the user's own scores are laid out."""
    layout, lone = test.layout, test.scored_class
    order = layout.classes if lone is None else (lone,)
    return {
        "columns": layout.headers,
        "column_classes": [test.classes[index] for index in order] or test.classes,
        "scored_class": None if lone is None else test.classes[lone],
        "numbered_truth": layout.numbered_truth,
        "prediction_column": layout.prediction,
        "percentages": layout.percentages,
        "decimal_comma": layout.decimal_comma,
    }


def _prices(result: Result, test: Predictions) -> dict[str, Any]:
    """A table's rows are in the order of the classes. A column is spelt as its file has it."""
    pricing, given = result.pricing, result.request.cost
    assert pricing
    prices: object
    if isinstance(given, ErrorPrices):
        prices = {
            key: test.cases.details_for("`--cost`").title(price)
            if isinstance(price, str)
            else price
            for key, price in given.given.items()
        }
    else:
        prices = [pricing.fixed[pricing.classes.index(name)] for name in test.classes]
    return {"actions": pricing.actions, "prices": prices}


def _shortfall(result: Result, name: str) -> str | None:
    if shortfall := result.rule(name).shortfall:
        return shortfall.reason
    attained = result.attainment(name)
    return "the test rows clearly miss the goal" if attained and attained.out_of_reach else None
