"""`check`: does a shipped rule keep its promise on new predictions?"""

from collections.abc import Callable
from dataclasses import replace
from os import PathLike
from typing import Any

from longtail.analysis.decisions.request import CHECK_SETTINGS
from longtail.api.keywords import check_keywords, options_from
from longtail.errors import InputError
from longtail.predictions import Comparison
from longtail.readers.arrays import read_arrays
from longtail.readers.combine import combine
from longtail.readers.files import ReadFile
from longtail.readers.given import Given
from longtail.readers.options import Options
from longtail.reports.checking import CheckReport, Reader, check_rule, file_reader
from longtail.reports.deciding import by_header
from longtail.reports.loaded_rule import LoadedRule, load_rule


def check(
    predictions: Any,
    rule: Any,
    *,
    y_true: Any = None,
    baseline: Any = None,
    baseline_rule: Any = None,
    columns: Any = None,
    groups: Any = None,
    sample_weight: Any = None,
    **options: Any,
) -> CheckReport:
    """Score a shipped rule on new predictions, as `longtail check` does. Nothing is refitted.

    Args:
        predictions: a file's path, what `read` returned, or scores as the rule's `decide` takes.
        rule: a rule's path, what `load_rule` returned, or what `Report.rule` did.
        y_true: beside scores, each row's true class.
        baseline, baseline_rule: the same for the current model. A clearly worse one fails.
        columns: beside scores, a frame or a dict with any prices that vary by row.
        groups, sample_weight: beside scores, as for `compare`.
        options: a goal such as `min_recall`, in place of the rule's own; `by`, `metric`,
            `deployment` and `prevalence`; and the keywords of `read`.

    >>> from longtail import compare
    >>> rule = compare([0, 0, 1], {"a": [0.1, 0.2, 0.9]}).rule()
    >>> check([0.1, 0.9] * 50, rule, y_true=[0, 1] * 50, min_recall=0.9).result
    'pass'
    """
    check_keywords("check", options, [*CHECK_SETTINGS, *Options.declared()])
    given, reading = Given(None, options.get("by")), options_from(Options, options)
    rule = load_rule(rule)
    baseline_rule = None if baseline_rule is None else load_rule(baseline_rule)

    def reader(scores: Any, its_rule: LoadedRule | None) -> Reader:
        if not isinstance(scores, str | PathLike | Comparison):
            if y_true is None:
                raise InputError("Give the true classes beside the scores, as `y_true`.")
            return lambda complete: from_arrays(scores, its_rule, complete)
        if given.columns or any(
            each is not None for each in (y_true, columns, groups, sample_weight)
        ):
            raise InputError("A file has its own true classes and columns, so name those.")
        return (
            (lambda _: scores) if isinstance(scores, Comparison) else file_reader(scores, reading)
        )

    def from_arrays(
        scores: Any, its_rule: LoadedRule | None, complete: Callable[[Options], Options]
    ) -> Comparison:
        beside = by_header(scores) if hasattr(scores, "columns") else {}
        beside |= {} if columns is None else by_header(columns)
        options, classes = complete(reading), None
        details = {name: beside[name] for name in options.describing if name in beside}
        if its_rule:
            scores, classes = its_rule.scores(scores), its_rule.document["classes"]
            options = replace(options, kind=its_rule.document["kind"])
        model = read_arrays(
            y_true,
            "model",
            scores,
            classes,
            options,
            groups,
            sample_weight,
            details | given.columns,
        )
        return combine([ReadFile(model)])

    settings = {name: options.get(name) for name in CHECK_SETTINGS} | {"by": given.by}
    current = None if baseline is None else reader(baseline, baseline_rule)
    return check_rule(reader(predictions, rule), rule, current, baseline_rule, settings)
