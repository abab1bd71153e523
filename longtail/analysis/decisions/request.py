"""All that can be asked of a comparison. Each setting is declared here, and nowhere else."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from longtail.analysis.decisions import checks
from longtail.analysis.decisions.goals import LEAST_COST, REQUIREMENTS, Goal
from longtail.analysis.decisions.pricing import Pricing
from longtail.analysis.decisions.priors import Prior, as_prior, find_class, per_class
from longtail.analysis.decisions.ways import Argmax, BestShift, CheapestAction, Decision, Threshold
from longtail.analysis.metrics.catalogue import METRICS, Metric, find_metric
from longtail.errors import SettingError, blaming
from longtail.prices import ErrorPrices, Prices, PriceTable
from longtail.spelling import mention


@dataclass(frozen=True)
class Setting:
    """One setting, as the three front ends know it.

    Its field's name in `Request` is its Python keyword and, with dashes, its command-line option.

    Attributes:
        label: its name on a page.
        parameter: its name in the URL. The threshold goals share `goal`: see `query.py`.
        check: from `checks`.
        help: for `longtail report --help`. Without it there is no option.
        placeholder: what stands for its value there.
    """

    label: str
    parameter: str
    check: Callable[[Any, str], Any]
    help: str = ""
    placeholder: str = ""
    default: Any = None


def _setting(*declaration: Any, default: Any = None) -> Any:
    setting = replace(Setting(*declaration), default=default)
    return field(default=default, metadata={"setting": setting})


@dataclass(frozen=True)
class Request:
    """What was asked: priors, sides, a threshold or a goal, prices, a metric and a model.

    The command line, `compare` and a page's address each make one of these, so the same question
    gets the same answer by any route. Values may be given as text. A request is hashable, so what
    is worked out from it can be remembered.

    >>> request = Request(min_recall="0.9", deployment={"ok": 99, "fraud": 1})
    >>> print(request.goal, "|", request.ranked_by.id)
    a recall of at least 90% with 95% confidence | precision
    >>> Request(threshold=0.3, maximize="f1")
    Traceback (most recent call last):
    longtail.errors.SettingError: `threshold` and `maximize` each say how to decide. Give only one.
    """

    # fmt: off
    assume: Prior | None = _setting(
        "Assumed prior", "assume", checks.assumed_prior,
        "Adjust to this prior: training, uniform, reversed, estimate or a=0.7,b=0.3.", "PRIOR")
    tau: float | None = _setting(
        "τ", "tau", checks.tau,
        "How much of the adjustment to apply. Alone, it implies --assume uniform.", "T")
    calibrate: bool = _setting(
        "Calibrated", "calibrate", checks.switch,
        "Fit a temperature and biases, on validation rows or cross-fitted.", default=False)
    best_shift: bool = _setting(
        "Best boundary", "shift", checks.switch,
        "Give each model its best boundary shift for --metric.", default=False)
    deployment: Prior | None = _setting(
        "Deployment prior", "deployment", as_prior,
        "The class mix to score under.", "PRIOR")
    positive: tuple[str, ...] = _setting(
        "Positive class", "positive", checks.names,
        "A positive class. Repeatable.", "CLASS", default=())
    prevalence: float | None = _setting(
        "Share of positives", "prevalence", checks.prevalence,
        "The positives' share in deployment. The mix within each side stays.", "P")
    threshold: float | None = _setting(
        "Threshold", "threshold", checks.number,
        "A score >= T is positive. Default: 0.5.", "T")
    maximize: str | None = _setting(
        "Threshold for the best", "goal", checks.maximized_metric,
        "Choose thresholds for the best f1, f2, balanced_accuracy, mcc...", "ID")
    min_recall: float | None = _setting(
        "Required recall", "goal", checks.share,
        "Require at least this recall.", "R")
    min_precision: float | None = _setting(
        "Required precision", "goal", checks.share,
        "Require at least this precision.", "P")
    min_specificity: float | None = _setting(
        "Required specificity", "goal", checks.share,
        "Require at least this specificity.", "S")
    flag_share: float | None = _setting(
        "Alert budget", "goal", checks.share,
        "Flag at most this share of cases.", "F")
    confident: bool = _setting(
        "With 95% confidence", "confident", checks.switch,
        "Meet a required rate with 95% confidence (the default), or only aim at it.", default=True)
    cost: Prices | None = _setting(
        "Prices", "cost", checks.prices,
        "MISS:ALARM or MISS:ALARM:REVIEW, each a number or a column; or a file with a table of "
        "prices. Alone, it chooses the cheapest decisions.", "PRICES")
    by: tuple[str, ...] = _setting(
        "Segments", "by", checks.names,
        "Score the rule in each segment of this column. Repeatable.", "COLUMN", default=())
    metric: str | None = _setting(
        "Metric", "metric", checks.ranking_metric,
        "What to rank by. Default: balanced_accuracy, or what suits the goal.", "ID")
    model: str | None = _setting(
        "Model", "model", checks.name,
        "Report on this model alone, or export its rule.", "NAME")
    # The run whose rule ships. On the command line, that is the first --seed.
    seed: int | None = _setting("Seed", "seed", checks.whole_number)
    # fmt: on

    def __post_init__(self) -> None:
        for name, setting in SETTINGS.items():
            value = getattr(self, name)
            if value is None:
                value = setting.default
            elif value is not setting.default:
                with blaming(name):
                    value = setting.check(value, mention(name))
            object.__setattr__(self, name, value)
        if not set(REQUIREMENTS).intersection(self.given):  # there is nothing to be sure of
            object.__setattr__(self, "confident", True)
        _ = self.decision  # refuses two ways at once
        if self.metric and self.ranked_by.priced and self.cost is None:
            raise SettingError(f"Cannot rank by {self.metric}: it needs `--cost`.", "metric")

    @cached_property
    def decision(self) -> Decision:
        """The one way to decide that the settings name."""
        fixed = Argmax() if self.threshold is None else Threshold(self.threshold)
        placing = [name for name in THRESHOLD_SETTINGS if name in self.given]
        ways: dict[str, Decision] = {"best_shift": BestShift(fixed)} if self.best_shift else {}
        are_two = isinstance(self.cost, ErrorPrices) and self.cost.review is None
        if self.cost and not (are_two and placing):  # two prices can also measure any threshold
            is_flat = isinstance(self.cost, ErrorPrices) and self.cost.flat
            ways["cost"] = LEAST_COST if is_flat else CheapestAction()
        for name in placing:
            if name != "threshold":
                ways[name] = Goal.of(name, getattr(self, name), self.confident)
            elif not self.best_shift:
                ways[name] = fixed
        if len(ways) > 1:
            first, second, *_ = ways
            raise SettingError(
                f"{mention(first)} and {mention(second)} each say how to decide. Give only one.",
                first,
            )
        return next(iter(ways.values()), fixed)

    def check_classes(self, classes: Sequence[str]) -> None:
        """Refuse a misspelt class as `evaluate` would, but with no need for trained models."""
        for name in self.positive:
            find_class(name, classes, "`--positive`")
        for option, prior in (("`--assume`", self.assume), ("`--deployment`", self.deployment)):
            if isinstance(prior, tuple):
                per_class(prior, classes, option)
        if isinstance(self.cost, PriceTable):
            Pricing.of_table(self.cost, classes, np.arange(len(classes)))

    @cached_property
    def given(self) -> tuple[str, ...]:
        """The names of the settings that are not at their defaults.

        `confident` is never among them: it is a part of the requirement that it goes with.
        """
        changed = (name for name in SETTINGS if getattr(self, name) != SETTINGS[name].default)
        return tuple(name for name in changed if name != "confident")

    def without(self, *names: str) -> "Request":
        """A copy with these settings, and any that make no sense alone, at their defaults."""
        if not set(names).intersection(self.given):
            return self
        cleared = {name: SETTINGS[name].default for name in names}
        if "cost" in names and self.ranked_by.priced:
            cleared["metric"] = None
        return replace(self, **cleared)

    @property
    def assumed_prior(self) -> Prior | None:
        """What the rule believes. None leaves each model's scores as they are."""
        return self.assume or (None if self.tau is None else "uniform")

    @property
    def calibrates(self) -> bool:
        """Whether the scores are calibrated, as they also are to estimate a prior."""
        return self.calibrate or self.assume == "estimate"

    @property
    def strength(self) -> float:
        """How much of the prior adjustment applies."""
        return 1.0 if self.tau is None else self.tau

    @property
    def goal(self) -> Goal | None:
        """What each model's threshold is chosen for, if it is chosen."""
        return self.decision if isinstance(self.decision, Goal) else None

    @property
    def acts_on_prices(self) -> bool:
        """Whether each row takes the action that its probabilities make cheapest."""
        return isinstance(self.decision, CheapestAction)

    @property
    def price_columns(self) -> list[str]:
        return self.cost.columns if isinstance(self.cost, ErrorPrices) else []

    @property
    def columns(self) -> list[str]:
        """The columns that it names, for prices or segments."""
        return [*self.price_columns, *self.by]

    @property
    def tunes_boundaries(self) -> bool:
        """Whether each model gets a threshold or a shift of its own."""
        return isinstance(self.decision, Goal | BestShift)

    @property
    def wants_two_sides(self) -> bool:
        """Whether a setting speaks of positives, so that many classes are binarised."""
        return isinstance(self.cost, ErrorPrices) or bool(set(TWO_SIDED_SETTINGS) & set(self.given))

    @property
    def ranked_by(self) -> Metric:
        """The metric that was named, or else the one that suits the goal or the prices."""
        if self.metric:
            return find_metric(self.metric)
        if self.goal:
            return self.goal.judged_by
        return METRICS["cost" if self.cost else "balanced_accuracy"]


SETTINGS: dict[str, Setting] = {each.name: each.metadata["setting"] for each in fields(Request)}
THRESHOLD_SETTINGS = ("threshold", "maximize", *REQUIREMENTS)
"""Each of these places the threshold."""
TWO_SIDED_SETTINGS = ("positive", "prevalence", *THRESHOLD_SETTINGS)
"""Each of these speaks of positives, and so turns many classes into two sides."""
CHECK_SETTINGS = (*REQUIREMENTS, "by", "metric", "deployment", "prevalence")
"""Those that a check of a shipped rule takes. The rule has settled all the others."""
