"""A decision rule as JSON, with the few lines of NumPy that apply it.

Names stay in the JSON and never enter the code, so no name can become code.
"""

from typing import Any

import numpy as np

from longtail.analysis.decisions.priors import shift_offsets
from longtail.analysis.evaluation.outcome import Outcome
from longtail.analysis.evaluation.result import Result
from longtail.errors import InputError
from longtail.reports.data import decision_settings, jsonable

FORMAT, FORMAT_VERSION = "longtail-rule", 1
_OTHER_COLUMN = {
    "probability": "1 - s",
    "log-probability": "np.log1p(-np.exp(s))",
    "logit": "0 * s",
    "score": "-s",
}


def export_rule(result: Result, name: str) -> dict[str, Any]:
    """For the model's first run. A masked class has the offset null."""
    outcome, task = result.outcomes[name][0], result.task
    rule, test = outcome.rule, outcome.run.test
    if test.predicted is not None:
        raise InputError(f"{name} gives only its predicted class, so there is no rule to export.")
    if task.positive is not None and rule.cut is None:
        raise InputError(
            f"{name} has raw scores, so its rule needs --threshold, or a goal such as "
            "--maximize f1."
        )
    offsets = (
        np.zeros(len(test.classes)) if rule.transform.offsets is None else rule.transform.offsets
    )
    if shift := outcome.run.built_in_shift:  # the rule starts from the network's own logits
        assert task.source_counts is not None
        offsets = offsets + shift_offsets(task.source_counts, shift) / rule.transform.temperature
    document = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "model": name,
        "seed": outcome.run.seed,
        "kind": test.kind,
        "classes": test.classes,
        "scored_class": None if test.scored_class is None else test.classes[test.scored_class],
        "temperature": rule.transform.temperature,
        "offsets": offsets,
        "positive": decision_settings(result)["positive"],
        "decisions": None
        if task.positive is None
        else np.array(task.classes)[np.argsort(task.shown)],
        "threshold": rule.threshold,
        "log_odds_threshold": rule.cut if rule.scale == "log-odds" else None,
        "chosen": {**decision_settings(result), "on": rule.origin, "shortfall": rule.shortfall},
        "numpy": _code(outcome),
    }
    return dict(jsonable(document))


def _code(outcome: Outcome) -> str:
    test, rule, two_sided = outcome.run.test, outcome.rule, outcome.task.positive is not None
    as_given = rule.transform.identity and test.kind in ("probability", "score")
    if test.scored_class is None:
        lines = [
            '"""scores: a row a case, and a column for each of rule["classes"], in that order."""'
        ]
    else:
        lines = ['"""scores: one number a case, for rule["scored_class"]."""']
    scaling = " / 100  # given as percentages" if test.from_percentages else ""
    lines.append(f"s = np.asarray(scores, dtype=np.float64){scaling}")
    if test.scored_class is not None:
        pair = [_OTHER_COLUMN[test.kind], "s"][:: 1 if test.scored_class else -1]
        lines.append(f"s = s if s.ndim == 2 else np.column_stack([{', '.join(pair)}])")
    lines += [
        'if s.shape[1:] != (len(rule["classes"]),) or np.isnan(s).any():',
        '    raise ValueError("The scores have the wrong shape, or some are missing.")',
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
    if not two_sided:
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
    return f"import numpy as np\n\n\ndef decide(scores, rule):\n{body}"
