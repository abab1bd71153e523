"""`check`: new predictions through a shipped rule, for the command line and Python alike."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from longtail.analysis.decisions.goals import REQUIREMENTS
from longtail.analysis.decisions.priors import as_pairs
from longtail.analysis.decisions.request import Request
from longtail.analysis.evaluation.checking import BASELINE, NEW, Check, Status, as_decided
from longtail.analysis.metrics.catalogue import find_metric
from longtail.analysis.metrics.scores import Transform
from longtail.errors import InputError
from longtail.names import ClassFinder
from longtail.predictions import Array, Comparison, Predictions, Run
from longtail.prices import PriceTable
from longtail.readers.combine import on_classes, side_by_side
from longtail.readers.details import has_columns
from longtail.readers.options import Options
from longtail.reports import deciding
from longtail.reports.data import jsonable
from longtail.reports.loaded_rule import LoadedRule
from longtail.sources import comparison_of, read_paths
from longtail.spelling import for_python, mention
from longtail.text import quoted
from longtail.wording.checks import check_lines

EXIT_STATUS: dict[Status, int] = {"pass": 0, "fail": 3, "undecided": 4}
ROWS_LEFT_OUT = ("unlabelled_rows", "split_column", "repeated_rows")
Reader = Callable[[Callable[[Options], Options]], Comparison]
"""Reads one model's predictions, with the user's options as the given function completes them."""


class CheckReport:
    """What `check` found. It is true only if the rule passed, so that `assert` can take it."""

    def __init__(self, check: Check) -> None:
        self._check = check

    @property
    def result(self) -> Status:
        """The check's result: 'pass', 'fail' or 'undecided'."""
        return self._check.status

    @property
    def exit_status(self) -> int:
        """The command's exit status for that result: 0, 3 or 4."""
        return EXIT_STATUS[self.result]

    def __bool__(self) -> bool:
        return self.result == "pass"

    def __repr__(self) -> str:
        return for_python("\n".join(self.lines))

    @property
    def lines(self) -> list[str]:
        """The findings and warnings, as lines for a log."""
        notes = self._check.result.comparison.notes
        told = (note for note in notes if note.level == "warning" or note.code in ROWS_LEFT_OUT)
        headings = {"warning": "Warning", "info": "Note"}
        return [*check_lines(self._check), *(f"{headings[n.level]}: {n.message}" for n in told)]

    def to_dict(self) -> dict[str, Any]:
        """The findings as plain values, as `longtail check --format json` gives them."""
        check, result = self._check, self._check.result
        goal = check.goal and check.goal.requires and {
            "metric": check.goal.requires.id,
            "target": check.goal.target,
            "value": check.rate.value,
            "interval": check.rate.interval(),
            "result": check.goal_status,
            "more_positives": check.more_positives,
            "more_rows": check.more_rows,
        }  # fmt: skip
        baseline = check.lead and {
            "metric": result.metric.id,
            "value": result.value(NEW, result.metric),
            "baseline_value": result.value(BASELINE, result.metric),
            "lead": asdict(check.lead),
            "result": check.baseline_status,
        }
        found = {
            "schema_version": 1,
            "result": self.result,
            "exit_status": self.exit_status,
            "rows": len(result.comparison.cases),
            "positives": check.positives if result.binarisation else None,
            "goal": goal,
            "baseline": baseline,
            "segments": [each._asdict() for each in check.segments.every] if check.segments else [],
            "lines": self.lines,
        }
        return dict(jsonable(found))


def file_reader(path: str | PathLike[str], options: Options) -> Reader:
    """A reader of one prediction file."""
    files = [Path(path)]
    return lambda complete: comparison_of(read_paths(files, complete(options)), files)


def check_rule(
    read: Reader,
    rule: LoadedRule,
    read_baseline: Reader | None,
    baseline_rule: LoadedRule | None,
    settings: Mapping[str, Any],
) -> CheckReport:
    """Hold a rule to its goal on new predictions, and set it against any baseline.

    `settings` are values of `CHECK_SETTINGS`.
    """
    settings, document = dict(settings), rule.document
    metric = settings.pop("metric")  # a cost needs the rule's prices, so it is checked with them
    asked = Request(**settings)
    goal = asked.goal or Request(**document["requirement"]).goal
    if baseline_rule and not read_baseline:
        raise InputError(
            "`--baseline-rule` goes with `--baseline FILE`, the current model's scores."
        )
    if goal is None and (asked.by or not read_baseline):
        raise InputError(
            "This rule was chosen for no required rate, so say what to hold it to, as with "
            f"{mention('min_recall')}" + ("." if asked.by else " or `--baseline FILE`.")
        )
    if goal and not document["positive"]:
        raise InputError(
            f"This rule chooses among {len(document['classes'])} classes, so it has no positives "
            "for a goal to count. Set it against the current model, with `--baseline FILE`."
        )

    request = _request(document, asked, metric or (goal.judged_by.id if goal else None))
    comparison = _read(read, rule, request, NEW)
    rules = {NEW: document}
    if read_baseline:
        current = _read(
            read_baseline, baseline_rule or rule, request, BASELINE, bool(baseline_rule)
        )
        comparison = side_by_side(comparison, current)
        if not comparison.paired and request.deployment is None and request.prevalence is None:
            # Or the rarer positives of one month would alone move a cost or a precision.
            own_mix = as_pairs(comparison.cases.class_shares, comparison.classes)
            request = replace(request, deployment=own_mix)
        if baseline_rule:
            _check_same_task(document, baseline_rule.document)
            rules[BASELINE] = baseline_rule.document
        elif current.first.test.predicted is None:
            raise InputError(
                "The baseline has scores, so give the rule that decides them now, with "
                "`--baseline-rule FILE`. That may be the same file as the new rule."
            )
    decisions = {name: _decided(comparison.models[name][0].test, r) for name, r in rules.items()}
    adjusted = {name: _transform(each) for name, each in rules.items()}
    result = as_decided(comparison, request, decisions, adjusted)
    for name in result.names if read_baseline else ():
        if why := result.reason(name, result.metric):
            raise InputError(f"There is no {result.metric.phrase} for {name}: {why}.")
    return CheckReport(Check(result, goal))


def _request(document: dict[str, Any], asked: Request, metric: str | None) -> Request:
    """Scored as the rule was: with its sides, its prices and any class mix that it was given."""
    chosen = document["chosen"]
    if asked.deployment is None and asked.prevalence is None:
        is_stated = isinstance(chosen["deployment"], dict) or chosen["deployment"] == "uniform"
        stated = chosen["deployment"] if is_stated else None
        asked = replace(asked, deployment=stated, prevalence=chosen.get("prevalence"))
    metric = metric or chosen.get("metric")
    cost: Any = document.get("prices")
    if isinstance(cost, list):
        cells = tuple(map(tuple, cost))
        cost = PriceTable(tuple(document["classes"]), tuple(document["actions"]), cells)
    elif cost:
        cost = tuple(cost.values())
    elif metric is None or find_metric(metric).priced:  # else their columns need not be there
        cost = chosen.get("cost")
    positive = document["positive"] or ()
    return replace(asked.without(*REQUIREMENTS), positive=positive, cost=cost, metric=metric)


def _read(
    read: Reader, rule: LoadedRule, request: Request, name: str, is_its_rule: bool = True
) -> Comparison:
    document = rule.document

    def completed(options: Options) -> Options:
        describing = (*request.columns, *sorted(deciding.price_columns(document)))
        options = replace(options, describing=describing, allow_backwards=True)
        if not is_its_rule:
            return options
        return replace(
            options,
            kind=options.kind or (None if document["prediction_column"] else document["kind"]),
            positive=document["scored_class"] or next(iter(document["positive"] or ()), None),
            likely_scores=() if document["prediction_column"] else tuple(document["columns"]),
        )

    comparison = read(completed)
    if len(comparison.models) > 1 and document["model"] in comparison.models and is_its_rule:
        comparison = comparison.only(document["model"])
    if len(comparison.models) > 1:
        raise InputError(
            f"A rule is for one model, and these predictions hold {quoted(comparison.models)}. "
            "Name its columns with `--score`."
        )
    run = Run(_on_the_rules_classes(comparison.first.test, document))
    return replace(comparison, models={name: (run,)}, positive=())


def _on_the_rules_classes(test: Predictions, document: dict[str, Any]) -> Predictions:
    classes = tuple(document["classes"])
    if None in map(ClassFinder(classes), test.classes):
        raise InputError(
            f"The rule's classes are {quoted(classes)}, and these predictions have "
            f"{quoted(test.classes)}. Use the same names."
        )
    order = [test.classes[index] for index in test.layout.classes]
    is_as_before = document["numbered_truth"] and order == document["column_classes"]
    if test.layout.numbered_truth and not is_as_before:
        raise InputError(
            f"The true classes are numbers, and the rule's are {quoted(classes)}. Write them by "
            "name, since nothing says which number is which."
        )
    return on_classes(test, classes)


def _check_same_task(document: dict[str, Any], other: dict[str, Any]) -> None:
    if any(document[key] != other[key] for key in ("classes", "positive")):
        raise InputError("The two rules must have the same classes, and the same positive ones.")


def _decided(test: Predictions, document: dict[str, Any]) -> Array:
    if test.scores is None or test.kind != document["kind"]:
        raise InputError(
            f"The rule of {document['model']} takes scores of kind '{document['kind']}', and these "
            f"predictions are of kind '{test.kind}'."
        )
    _check_units(test, document)
    columns = sorted(deciding.price_columns(document))
    if not has_columns(test.cases, columns):
        raise InputError(f"The rule takes each row's {quoted(columns)}, so add that to the rows.")
    prices = {column: test.cases.prices(column) for column in columns}
    return deciding.decide_by_class(test.scores, document, prices)


def _check_units(test: Predictions, document: dict[str, Any]) -> None:
    """Scores in other units could pass here and fail in the service, or be flagged one and all."""
    assert test.scores is not None
    if test.layout.headers and test.layout.percentages != document["percentages"]:
        highest = 100 if document["percentages"] else 1
        raise InputError(f"The rule takes scores from 0 to {highest}, and these are not.")
    given = test.scores if test.scored_class is None else test.scores[:, test.scored_class]
    is_unbounded = document["kind"] == "logit" or not 0 <= (document["threshold"] or 0) <= 1
    if is_unbounded and 0 <= given.min() <= given.max() <= 1:
        raise InputError(
            f"The rule takes scores of kind '{document['kind']}', and these all lie within 0 to 1, "
            "as probabilities do. Give the same kind that the rule was made from."
        )


def _transform(document: dict[str, Any]) -> Transform:
    """For the metrics of the scores."""
    offsets = [-np.inf if offset is None else offset for offset in document["offsets"]]
    return Transform(temperature=document["temperature"]).plus(np.array(offsets))
