"""A request's names and defaults, resolved against one comparison."""

from dataclasses import dataclass

import numpy as np

from longtail.analysis.decisions import priors
from longtail.analysis.decisions.goals import RISK
from longtail.analysis.decisions.pricing import Pricing
from longtail.analysis.decisions.request import Request
from longtail.analysis.metrics.catalogue import Metric
from longtail.analysis.metrics.counts import Roles
from longtail.errors import InputError, SettingError, blaming
from longtail.predictions import Array, Cases, Comparison, head_and_tail
from longtail.prices import PriceTable
from longtail.text import listing


@dataclass(frozen=True)
class Binarisation:
    """A task of the positive classes against all the others."""

    positive: tuple[str, ...]
    positive_name: str
    negative_name: str
    from_multiclass: bool
    """Whether more than two classes went into the two sides."""


@dataclass(frozen=True, eq=False)
class Task:
    """What is being scored, and under which class mix.

    Attributes:
        source_counts: training rows of each of the comparison's own classes, if known.
        classes, train_counts: as they are scored, which is as two if `from_multiclass`.
        positive: with two sides, a mask over the comparison's classes.
        shown: two sides are scored as 0 (negative) and 1 (positive). This maps those back to the
            order of `classes`.
        deployment: shares of the comparison's classes. None means each model's own test mix.
        pricing: the request's prices, matched to the classes.
        risk: the chance that one model's confident threshold may miss. The winner tends to be
            the one whose threshold was luckiest, so the candidates share `RISK` (Bonferroni).
    """

    request: Request
    source_counts: Array | None
    classes: tuple[str, ...]
    train_counts: Array | None
    binarisation: Binarisation | None
    positive: Array | None
    shown: Array
    deployment: Array | None
    roles: Roles
    pricing: Pricing | None
    risk: float

    @property
    def from_multiclass(self) -> bool:
        return self.binarisation is not None and self.binarisation.from_multiclass

    def scored_as(self, source_classes: Array) -> Array:
        """The comparison's class numbers as they are scored: with two sides, 1 for positive."""
        if self.positive is None:
            return source_classes
        return np.asarray(self.positive[source_classes].astype(np.int8))

    def error_costs(self, rows: Cases, metric: Metric) -> Array | None:
        """The example-dependent cost of getting each row wrong, if the metric is a cost."""
        if self.pricing is None or metric.needs != "prices":
            return None
        return self.pricing.error_costs(rows, self.scored_as(rows.truth))

    def cost_weighted(self, weights: Array, rows: Cases, metric: Metric) -> Array:
        """The weights to optimise a metric under: for a cost, each times its row's error cost."""
        error_costs = self.error_costs(rows, metric)
        return weights if error_costs is None else weights * error_costs

    def class_weights(self, rows: Cases, test: Cases, uniform: bool = False) -> Array:
        """The weight of an average row of each class. `rows` may be validation rows.

        That is under the deployment prior or, if `uniform`, with every scored class counting alike.
        """
        if uniform and not self.from_multiclass:
            return priors.row_weights(np.ones(len(self.classes)), rows.class_counts)
        deployment = self.deployment
        if deployment is None and (rows is not test or test.weights is not None):
            deployment = test.class_shares
        weights = priors.row_weights(deployment, rows.class_counts)
        if not uniform:
            return weights
        side = self.scored_as(np.arange(len(weights)))
        side_totals = np.bincount(side, weights * rows.class_counts, 2)
        return np.asarray(weights / np.maximum(2 * side_totals, 1e-300)[side])

    def weights(self, rows: Cases, test: Cases, uniform: bool = False) -> Array:
        """The weight of each row: its class's, shared out by any sampling weights."""
        weights = np.asarray(self.class_weights(rows, test, uniform)[rows.truth])
        return weights if rows.weights is None else weights * rows.weights_within_class


def default_positive(comparison: Comparison) -> tuple[str, ...]:
    """The source's own positive side, else the tail of the classes that can be scored."""
    if comparison.positive:
        return comparison.positive
    tail = head_and_tail(comparison.frequencies)[1]
    tested = np.flatnonzero(comparison.cases.class_counts)
    if not np.isin(tail, tested).any():
        tail = tested[head_and_tail(comparison.frequencies[tested])[1]]
    return tuple(comparison.classes[index] for index in sorted(tail))


def resolve_task(comparison: Comparison, request: Request) -> Task:
    """Match a request's positive classes, deployment prior and prices to a comparison."""
    classes, counts = comparison.classes, comparison.train_counts
    positive = binarisation = None
    shown = np.arange(len(classes))
    has_table = isinstance(request.cost, PriceTable)
    if has_table and len(classes) > 2 and request.wants_two_sides:
        raise SettingError(
            "A table of prices is for every class, and `--positive` or `--prevalence` makes two "
            "sides of them. Give only one.",
            "cost",
        )
    if len(classes) == 2 or request.wants_two_sides or (comparison.positive and not has_table):
        with blaming("positive"):
            positive = _positive_mask(request.positive or default_positive(comparison), classes)
        binarisation = _binarisation(positive, classes)
        shown = np.arange(2) if binarisation.from_multiclass else positive.astype(int)
        if binarisation.from_multiclass:
            classes = (binarisation.negative_name, binarisation.positive_name)
            counts = None if counts is None else np.bincount(positive, counts).astype(counts.dtype)

    head, tail = head_and_tail(np.ones(len(classes)) if counts is None else counts)
    return Task(
        request=request,
        source_counts=comparison.train_counts,
        classes=classes,
        train_counts=counts,
        binarisation=binarisation,
        positive=positive,
        shown=shown,
        deployment=_deployment(comparison, request, positive),
        roles=Roles(shown[head], shown[tail]),
        pricing=_pricing(comparison, request, binarisation, shown),
        risk=RISK / comparison.candidates,
    )


def _pricing(
    comparison: Comparison, request: Request, binarisation: Binarisation | None, shown: Array
) -> Pricing | None:
    if request.cost is None:
        return None
    if isinstance(request.cost, PriceTable):
        with blaming("cost"):
            return Pricing.of_table(request.cost, comparison.classes, shown)
    assert binarisation
    return Pricing.of_errors(request.cost, binarisation.negative_name, binarisation.positive_name)


def _positive_mask(names: tuple[str, ...], classes: tuple[str, ...]) -> Array:
    positive = np.zeros(len(classes), dtype=bool)
    for name in names:
        positive[priors.find_class(name, classes, "`--positive`")] = True
    if positive.all():
        raise InputError("`--positive` names every class, which leaves nothing to be negative.")
    return positive


def _binarisation(positive: Array, classes: tuple[str, ...]) -> Binarisation:
    chosen = tuple(name for name, is_positive in zip(classes, positive, strict=True) if is_positive)
    name = listing(chosen, 4, "or")
    if len(classes) == 2:
        return Binarisation(chosen, name, classes[int(np.argmin(positive))], from_multiclass=False)
    return Binarisation(
        chosen, name, "the others" if name == "the rest" else "the rest", from_multiclass=True
    )


def _deployment(comparison: Comparison, request: Request, positive: Array | None) -> Array | None:
    named = request.deployment or comparison.deployment
    if named == "test" and request.prevalence is None:
        return None
    tested = comparison.cases.class_mass
    with blaming("deployment"):
        shares = priors.resolve(
            named, comparison.classes, comparison.train_counts, tested, "`--deployment`"
        )
        # This refuses a mix of only the untested classes.
        priors.row_weights(shares, comparison.cases.class_counts)
    if request.prevalence is None or positive is None:
        return shares
    if request.deployment and len(comparison.classes) == 2:
        raise SettingError(
            "With two classes, `--deployment` and `--prevalence` each set the whole mix. Give "
            "only one.",
            "deployment",
        )
    return priors.with_prevalence(shares, positive, request.prevalence)
