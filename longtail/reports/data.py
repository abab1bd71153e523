"""The JSON and CSV reports."""

import json
import math
import re
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from longtail.analysis.evaluation import costs
from longtail.analysis.evaluation.effects import effects_of, effects_table
from longtail.analysis.evaluation.mixes import is_mix_open
from longtail.analysis.evaluation.operating import threshold_spread
from longtail.analysis.evaluation.result import Result
from longtail.analysis.evaluation.segments import segment_records
from longtail.prices import Prices, PriceTable
from longtail.spelling import for_command_line
from longtail.wording.notes import all_notes
from longtail.wording.verdict import tuning_notes, verdict

SCHEMA_VERSION = 1


def to_json(value: Any) -> str:
    """Any value as strict JSON, with null for whatever is undefined."""
    return json.dumps(jsonable(value), indent=1, ensure_ascii=False, allow_nan=False)


def jsonable(value: Any) -> Any:
    """Plain Python values, with null for whatever is undefined."""
    if isinstance(value, np.ndarray | np.generic | pd.Series | pd.Index):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: jsonable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [jsonable(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def decision_settings(result: Result) -> dict[str, Any]:
    """The settings that made the decisions, as a report and a rule record them."""
    request = result.request

    def shown(prior: object) -> object:
        return dict(prior) if isinstance(prior, tuple) else prior

    return {
        "assume": shown(request.assumed_prior),
        "tau": request.strength if request.assumed_prior else None,
        "deployment": shown(result.deployment),
        "prevalence": request.prevalence,
        "positive": result.binarisation.positive if result.binarisation else None,
        "threshold": request.threshold,
        "goal": str(request.goal) if request.goal else None,
        "cost": _prices(request.cost),
        "calibrate": request.calibrate,
        "best_shift": request.best_shift,
    }


def _prices(prices: Prices | None) -> object:
    if isinstance(prices, PriceTable):
        return {"classes": prices.classes, "actions": prices.actions, "prices": prices.cells}
    return prices and list(prices.given.values())


def uncertainty(result: Result) -> dict[str, dict[str, dict[str, Any]]]:
    """Each model's `intervals` and `p_best`, for every metric that models are ranked by."""
    ranked = {metric.id: metric for metric in result.metrics if metric.direction}
    found: dict[str, dict[str, dict[str, Any]]] = {
        name: {"intervals": {}, "p_best": {}} for name in result.names
    }
    for row in result.estimates(list(ranked.values())).itertuples():
        own = found[row.model]
        own["intervals"][row.metric] = _pair(row.low, row.high)
        metric = ranked[row.metric]
        is_open = is_mix_open(result, metric)
        own["p_best"][row.metric] = None if is_open else result.ranking(metric).p_best[row.model]
    return found


def json_report(result: Result) -> dict[str, Any]:
    """The whole result as plain values."""
    spread, ranking = uncertainty(result), result.ranking()
    report = {
        "schema_version": SCHEMA_VERSION,
        "settings": {
            **result.comparison.settings,
            **decision_settings(result),
            "metric": ranking.metric.id,
            "by": result.request.by,
        },
        "classes": result.classes,
        "train_counts": result.train_counts,
        "paired": result.comparison.paired,
        "weighted": result.comparison.weighted,
        "ranking": {
            "metric": ranking.metric.id,
            "order": ranking.order,
            "leader": ranking.winner,
            "contenders": ranking.contenders,
            "cannot_meet_goal": ranking.ineligible,
            "clear": ranking.clear,
            "lead": asdict(ranking.lead) if ranking.lead else None,
            "verdict": for_command_line(verdict(result)),
        },
        "models": [_model(result, name) | spread[name] for name in result.names],
        "changes_from_plain": effects_table(effects_of(result)).to_dict("records"),
        "notes": [
            {"code": note.code, "level": note.level, "message": for_command_line(note.message)}
            for note in (*tuning_notes(result), *all_notes(result))
        ],
    }
    return dict(jsonable(report))


def _model(result: Result, name: str) -> dict[str, Any]:
    by_seed, attained = result.seed_values(name, result.metrics), result.attainment(name)
    runs = [
        {
            "seed": result.comparison.seeds[index],
            "metrics": {metric: values[index] for metric, values in by_seed.items()},
            "threshold": rule.threshold,
            "shift": rule.shift,
            "estimated_prior": rule.estimated_prior,
        }
        for index, rule in enumerate(result.rules(name))
    ]
    return {
        "name": name,
        "kind": result.comparison.models[name][0].test.kind,
        "metrics": {metric: values.mean() for metric, values in by_seed.items()},
        "per_class": {
            "recall": result.per_class(name),
            "recall_intervals": np.column_stack(result.per_class_interval(name)),
            "precision": result.per_class(name, "precision"),
            "f1": result.per_class(name, "f1"),
            "test_rows": result.test_rows(name),
            "effective_rows": result.independent_rows(name),
        },
        "threshold": result.rule(name).threshold,
        "threshold_interval": threshold_spread(result, name),
        "goal_met": attained.met if attained else None,
        "runs": runs,
        "spending": _spending(result, name),
        "segments": [
            record | {"intervals": {m: _pair(*ends) for m, ends in record["intervals"].items()}}
            for record in segment_records(result, name)
        ],
    }


def _pair(low: float, high: float) -> tuple[float, float] | None:
    return None if np.isnan(low) else (low, high)


def _spending(result: Result, name: str) -> dict[str, Any] | None:
    if result.pricing is None or not result.has_rule(name):
        return None
    action, constant = costs.best_constant(result, name)
    cuts, single = costs.cuts(result), costs.single_threshold(result, name)
    reported = ("cost", "saving", "saving_interval", "threshold")
    return {
        "actions": costs.action_shares(result, name),
        "breakdown": costs.breakdown(result, name).to_dict("records"),
        "best_constant": {"action": action, "cost": constant},
        "cuts": cuts and [{"from": start, "action": each} for start, each in cuts],
        "single_threshold": single and {key: getattr(single, key) for key in reported},
    }


def wide_table(result: Result) -> pd.DataFrame:
    """A row for each model: every metric, then each one's interval and chance of ranking first."""
    ranking = result.ranking()
    extra: dict[str, dict[str, object]] = {}
    for name, spread in uncertainty(result).items():
        row = extra[name] = {"threshold": result.rule(name).threshold}
        for metric, pair in spread["intervals"].items():
            row[f"{metric}_low"], row[f"{metric}_high"] = pair or (None, None)
            row[f"{metric}_p_best"] = spread["p_best"][metric]
        row["standing"] = ranking.standing(name) if name in ranking.order else None
    return result.table().join(pd.DataFrame.from_dict(extra, orient="index")).reset_index()


def to_csv(table: pd.DataFrame) -> str:
    """A table as CSV. Text that a spreadsheet would run as a formula gets an apostrophe."""

    def defused(cell: object) -> object:
        risky = isinstance(cell, str) and re.match(r"\s*[=+\-@]|[\t\r]", cell)
        return f"'{cell}" if risky and not re.fullmatch(r"[-+]?[0-9.]+", str(cell)) else cell

    safe = table.map(defused).rename(columns=defused)
    return str(safe.to_csv(index=False, lineterminator="\n"))
