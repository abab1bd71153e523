"""A decision rule as JSON, with the few lines of NumPy that apply it.

Names stay in the JSON and never enter the code, so no name can become code.
"""

from typing import Any

import numpy as np

from longtail.analysis.decisions.pricing import ErrorPricing
from longtail.analysis.decisions.priors import shift_offsets
from longtail.analysis.decisions.rules import Rule
from longtail.analysis.evaluation.result import Result
from longtail.errors import InputError
from longtail.predictions import Predictions
from longtail.reports import priced_rule
from longtail.reports.data import decision_settings, jsonable

FORMAT, FORMAT_VERSION = "longtail-rule", 1
_OTHER_COLUMN = {
    "probability": "1 - s",
    "log-probability": "np.log1p(-np.exp(s))",
    "logit": "0 * s",
    "score": "-s",
}
_PREAMBLE = r"""import re

import numpy as np


def score_columns(frame, rule):
    # A header names a class by ending in it, as cat, p_cat and P (animal=cat) do.
    found = {name: [] for name in rule["classes"]}
    for column in frame.columns:
        header = re.sub(r"(?<=\d)\.0$", "", str(column))
        named = [n for n in found if re.fullmatch(rf"(?is)(.*[\W_]|p)?{re.escape(n)}\)?", header)]
        if named:
            found[max(named, key=lambda name: (len(name), name in header))].append(column)
    if all(len(columns) == 1 for columns in found.values()):
        return frame[[columns[0] for columns in found.values()]]
    headers, lone = list(frame.columns), found.get(rule["scored_class"])
    if len(headers) > 1 and headers == list(range(len(headers))):
        return frame  # its columns have no names
    if lone is not None and len(lone) == 1:
        return frame[lone[0]]
    numbers = [h for h in headers if len(headers) == 1 or np.asarray(frame[h]).dtype.kind == "f"]
    if lone is not None and len(numbers) == 1 and (headers == [0] or not any(found.values())):
        return frame[numbers[0]]
    raise ValueError(f"Give one column for each of {rule['classes']}, named after it: {headers}")


"""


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
    """For the run that ships. A masked class has the offset null."""
    comparison, rule, sides = result.comparison, result.rule(name), result.sides
    run = comparison.models[name][comparison.run_index(result.seed)]
    test = run.test
    if not result.has_scores(name):
        raise InputError(f"{name} gives only its predicted class, so there is no rule to export.")
    if not result.has_rule(name):
        raise InputError(f"{name} has raw scores, so its rule needs `--threshold` or a goal.")
    offsets, temperature = rule.transform.offsets, rule.transform.temperature
    if offsets is None:
        offsets = np.zeros(len(test.classes))
    if run.built_in_shift:  # the rule starts from the network's own logits
        assert comparison.train_counts is not None
        offsets = offsets + shift_offsets(comparison.train_counts, run.built_in_shift) / temperature
    decisions = (sides.negative_name, sides.positive_name) if sides and not rule.pricing else None
    document = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "model": name,
        "seed": run.seed,
        "kind": test.kind,
        "classes": test.classes,
        "scored_class": None if test.scored_class is None else test.classes[test.scored_class],
        "temperature": temperature,
        "offsets": offsets,
        "positive": sides.positive if sides else None,
        "decisions": decisions,
        "threshold": rule.threshold,
        "log_odds_threshold": rule.cut if rule.scale == "log-odds" else None,
        "chosen": {
            **decision_settings(result),
            "on": rule.origin,
            "shortfall": _shortfall(result, name),
        },
        **(priced_rule.fields(rule.pricing, test.cases) if rule.pricing else {}),
        "numpy": _code(rule, test),
    }
    return dict(jsonable(document))


def _shortfall(result: Result, name: str) -> str | None:
    if shortfall := result.rule(name).shortfall:
        return shortfall.reason
    attained = result.attainment(name)
    return "the test rows clearly miss the goal" if attained and attained.out_of_reach else None


def _code(rule: Rule, test: Predictions) -> str:
    as_given = rule.transform.identity and test.kind in ("probability", "score")
    if test.scored_class is None:
        lines = [
            '"""scores: a row a case, and a column for each of rule["classes"], in that order."""'
        ]
    else:
        lines = ['"""scores: one number a case, for rule["scored_class"]."""']
    takes_columns = isinstance(rule.pricing, ErrorPricing)
    lines += priced_rule.TAKING_PRICES_OUT if takes_columns else []
    lines += ['if hasattr(scores, "columns"):', "    scores = score_columns(scores, rule)"]
    scaling = " / 100  # given as percentages" if test.from_percentages else ""
    lines.append(f"s = np.array(scores, dtype=np.float64){scaling}")
    if test.scored_class is not None:
        pair = [_OTHER_COLUMN[test.kind], "s"][:: 1 if test.scored_class else -1]
        lines.append(f"s = s if s.ndim == 2 else np.column_stack([{', '.join(pair)}])")
    lines += [
        'if s.shape[1:] != (len(rule["classes"]),) or np.isnan(s).any():',
        '    raise ValueError("The scores have the wrong shape, or some are missing.")',
    ]
    if test.kind == "probability" and (rule.pricing or not as_given):
        lines += [
            "s[(s < 0) & (s > -1e-6)] = 0  # rounding",
            "if (s < 0).any():  # as is 1 - s, for a lone score above 1",
            '    raise ValueError("This rule takes probabilities, and these scores are not.")',
        ]
    if test.scored_class is None and test.kind == "probability":
        lines += [
            "total = s.sum(axis=1, keepdims=True)",
            "s = s / np.where(abs(total - 1) > 1e-9, total, 1)",
        ]
    if not as_given:
        logits = "np.log(s)" if test.kind == "probability" else "s"
        lines += [
            'offsets = [-np.inf if offset is None else offset for offset in rule["offsets"]]',
            'with np.errstate(divide="ignore"):',
            f'    s = np.maximum({logits} / rule["temperature"] + offsets, -1e300)',
        ]
    if rule.pricing:
        lines += priced_rule.deciding_lines(rule.pricing, as_given)
    elif rule.positive is None:
        lines.append('return np.array(rule["classes"])[s.argmax(axis=1)]')
    else:
        lines.append('positive = np.isin(rule["classes"], rule["positive"])')
        if as_given:
            total = "max" if test.kind == "score" else "sum"
            lines.append(f'flagged = s[:, positive].{total}(axis=1) >= rule["threshold"]')
        else:
            lines += [
                "yes, no = (np.logaddexp.reduce(s[:, side], axis=1) for side in "
                "(positive, ~positive))",
                'flagged = np.clip(yes - no, -1e30, 1e30) >= rule["log_odds_threshold"]',
            ]
        lines.append('return np.array(rule["decisions"])[flagged.astype(int)]')
    body = "".join(f"    {line}\n" for line in lines)
    if takes_columns:
        start = f"{priced_rule.READING_PRICES}def decide(scores, rule, columns=None):"
        return f"{_PREAMBLE}{start}\n{body}"
    return f"{_PREAMBLE}def decide(scores, rule):\n{body}"
