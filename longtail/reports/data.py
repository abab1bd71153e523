"""The JSON and CSV reports."""

import json
import math
import re
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from longtail.analysis.evaluation.operating import threshold_spread
from longtail.analysis.evaluation.ranking import Ranking
from longtail.analysis.evaluation.result import Result
from longtail.predictions import Note
from longtail.wording.notes import ALERTS, all_notes

SCHEMA_VERSION = 1


def to_json(value: Any, indent: int | None = 1) -> str:
    return json.dumps(jsonable(value), indent=indent, ensure_ascii=False, allow_nan=False)


def jsonable(value: Any) -> Any:
    """Plain Python values, with null for whatever is undefined."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: jsonable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [jsonable(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def report_notes(ranking: Ranking) -> list[Note]:
    notes = all_notes(ranking.result)
    if warning := ranking.tuning_warning():
        notes.append(Note("tuning_changes_winner", warning))
    return sorted(notes, key=lambda note: note.code not in ALERTS)


def decision_settings(result: Result) -> dict[str, Any]:
    decision, task = result.decision, result.task

    def shown(prior: object) -> object:
        return dict(prior) if isinstance(prior, tuple) else prior

    return {
        "assume": shown(decision.assume),
        "tau": decision.tau if decision.assume else None,
        "deployment": shown(decision.deployment or result.comparison.deployment),
        "positive": None if task.positive is None else np.array(task.source_classes)[task.positive],
        "threshold": decision.threshold,
        "goal": str(decision.goal) if decision.goal else None,
        "cost": decision.prices,
        "calibrate": decision.calibrate,
        "best_shift": bool(decision.best_shift_for),
    }


def uncertainty(result: Result) -> dict[str, dict[str, dict[str, Any]]]:
    """Each model's `intervals` and `p_best`, for every metric that models are ranked by."""
    ranked = [metric for metric in result.metrics if metric.direction]
    for name in result.names:
        result.draws(name, ranked)  # all in one pass
    chances = {metric.id: Ranking(result, metric.id).p_best for metric in ranked}
    found: dict[str, dict[str, dict[str, Any]]] = {}
    for name in result.names:
        bounds = {metric.id: result.interval(name, metric) for metric in ranked}
        found[name] = {
            "intervals": {
                metric: None if np.isnan(pair[0]) else pair for metric, pair in bounds.items()
            },
            "p_best": {metric: chance[name] for metric, chance in chances.items()},
        }
    return found


def json_report(ranking: Ranking) -> dict[str, Any]:
    result, lead = ranking.result, ranking.lead
    spread = uncertainty(result)
    report = {
        "schema_version": SCHEMA_VERSION,
        "settings": {
            **result.comparison.settings,
            **decision_settings(result),
            "metric": ranking.metric.id,
        },
        "classes": result.classes,
        "train_counts": result.task.train_counts,
        "paired": result.comparison.paired,
        "ranking": {
            "metric": ranking.metric.id,
            "order": ranking.order,
            "leader": ranking.leader,
            "clear": ranking.clear,
            "lead": asdict(lead) if lead else None,
            "verdict": ranking.verdict(),
        },
        "models": [_model(result, name) | spread[name] for name in result.names],
        "notes": [asdict(note) for note in report_notes(ranking)],
    }
    return dict(jsonable(report))


def _model(result: Result, name: str) -> dict[str, Any]:
    by_seed, outcomes = result.seed_values(name, result.metrics), result.outcomes[name]
    runs = [
        {
            "seed": outcome.run.seed,
            "metrics": {metric: values[index] for metric, values in by_seed.items()},
            "threshold": outcome.rule.threshold,
            "shift": outcome.rule.shift,
            "estimated_prior": outcome.rule.estimated_prior,
        }
        for index, outcome in enumerate(outcomes)
    ]
    first = outcomes[0]
    return {
        "name": name,
        "kind": first.run.test.kind,
        "metrics": {metric: values.mean() for metric, values in by_seed.items()},
        "per_class": {
            "recall": result.per_class(name),
            "recall_intervals": np.column_stack(result.per_class_interval(name)),
            "precision": result.per_class(name, "precision"),
            "f1": result.per_class(name, "f1"),
            "test_rows": result.test_rows(name),
        },
        "threshold": first.rule.threshold,
        "threshold_interval": threshold_spread(first),
        "goal_met": not any(o.rule.shortfall for o in outcomes) if result.decision.goal else None,
        "runs": runs,
    }


def wide_table(result: Result) -> pd.DataFrame:
    """A row for each model: every metric, then each one's interval and chance of ranking first."""
    extra = {}
    for name, spread in uncertainty(result).items():
        row = extra[name] = {"threshold": result.outcomes[name][0].rule.threshold}
        for metric, pair in spread["intervals"].items():
            row[f"{metric}_low"], row[f"{metric}_high"] = pair or (None, None)
            row[f"{metric}_p_best"] = spread["p_best"][metric]
    return result.table().join(pd.DataFrame.from_dict(extra, orient="index")).reset_index()


def to_csv(table: pd.DataFrame) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""

    def defused(cell: object) -> object:
        risky = isinstance(cell, str) and re.match(r"\s*[=+\-@]|[\t\r]", cell)
        return f"'{cell}" if risky and not re.fullmatch(r"[-+]?[0-9.]+", str(cell)) else cell

    safe = table.map(defused).rename(columns=defused)
    return str(safe.to_csv(index=False, lineterminator="\n"))
