"""A decision's names and defaults, resolved against one comparison."""

from dataclasses import dataclass

import numpy as np

from longtail.analysis.decisions import priors
from longtail.analysis.decisions.decision import Decision
from longtail.analysis.metrics.catalogue import Roles
from longtail.errors import InputError
from longtail.predictions import Array, Cases, Comparison, head_and_tail
from longtail.text import listing


@dataclass(frozen=True, eq=False)
class Task:
    """What is being scored.

    With a positive side, rows are scored as 0 (negative) and 1 (positive), and `shown` maps those
    back to the order in which the classes are listed.
    """

    decision: Decision
    source_classes: tuple[str, ...]
    source_counts: Array | None
    classes: tuple[str, ...]
    train_counts: Array | None
    shown: Array
    positive: Array | None
    """A mask over `source_classes`."""
    deployment: Array | None
    """Shares of `source_classes`. None means each model's own test mix."""
    roles: Roles

    @property
    def merged(self) -> bool:
        """Whether several classes were merged to make two sides."""
        return len(self.classes) < len(self.source_classes)

    @property
    def positive_name(self) -> str | None:
        return None if self.positive is None else self.classes[int(np.argmax(self.shown))]

    def truth(self, rows: Cases) -> Array:
        return rows.truth if self.positive is None else self.positive[rows.truth].astype(np.int8)

    def shares(self, test: Cases) -> Array:
        return test.class_counts / len(test.truth) if self.deployment is None else self.deployment

    def weights(self, rows: Cases, test: Cases) -> Array:
        """Each row's weight under the deployment prior. `rows` may be validation rows."""
        deployment = self.deployment if rows is test else self.shares(test)
        return np.asarray(priors.row_weights(deployment, rows.class_counts)[rows.truth])

    def even_weights(self, test: Cases) -> Array:
        """Weights under which every scored class counts equally."""
        if not self.merged:
            even = priors.row_weights(np.ones(len(self.classes)), test.class_counts)
            return np.asarray(even[test.truth])
        weights, truth = self.weights(test, test), self.truth(test)
        return np.asarray(weights / np.maximum(2 * np.bincount(truth, weights, 2), 1e-300)[truth])


def default_positive(comparison: Comparison) -> tuple[str, ...]:
    """The source's own positive class, else the tail of the classes that can be scored."""
    if comparison.positive is not None:
        return (comparison.positive,)
    tail = head_and_tail(comparison.frequencies)[1]
    tested = np.flatnonzero(comparison.cases.class_counts)
    if not np.isin(tail, tested).any():
        tail = tested[head_and_tail(comparison.frequencies[tested])[1]]
    return tuple(comparison.classes[index] for index in sorted(tail))


def resolve_task(comparison: Comparison, decision: Decision) -> Task:
    classes, counts = comparison.classes, comparison.train_counts
    deployment, named = None, decision.deployment or comparison.deployment
    if named != "test":
        test_counts = comparison.cases.class_counts
        deployment = priors.resolve(named, classes, counts, test_counts, "--deployment")

    positive, shown, scored_classes, scored_counts = None, np.arange(len(classes)), classes, counts
    if len(classes) == 2 or decision.wants_threshold:
        positive = np.zeros(len(classes), dtype=bool)
        for name in decision.positive or default_positive(comparison):
            positive[priors.find_class(name, classes, "--positive")] = True
        if positive.all():
            raise InputError("--positive names every class, which leaves nothing to be negative.")
        shown = positive.astype(int) if len(classes) == 2 else np.arange(2)
        if len(classes) > 2:
            name = listing(np.array(classes)[positive], 4, "or")
            scored_classes = ("the rest" if name != "the rest" else "the others", name)
            scored_counts = (
                None if counts is None else np.bincount(positive, counts).astype(counts.dtype)
            )

    head, tail = head_and_tail(np.ones(len(shown)) if scored_counts is None else scored_counts)
    roles = Roles(shown[head], shown[tail], 1, decision.prices or (1.0, 1.0))
    return Task(
        decision, classes, counts, scored_classes, scored_counts, shown, positive, deployment, roles
    )
