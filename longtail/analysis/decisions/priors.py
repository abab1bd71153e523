"""Class priors: naming them, moving scores between them, and scoring under them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from longtail.errors import InputError
from longtail.names import ClassFinder
from longtail.predictions import Array, frequency_order
from longtail.text import class_name, described, quoted

Prior = str | tuple[tuple[str, float], ...]
"""`training`, `uniform`, `reversed`, `test`, or (class, share) pairs."""
NAMED = ("training", "uniform", "reversed", "test")
ASK_FOR_COUNTS = (
    "A prediction file does not hold its model's training prior. Give the training counts "
    "with `--train-counts`."
)


def parse_pairs(text: str, option: str) -> tuple[tuple[str, float], ...]:
    """Read `a=0.7,b=0.3`. A name may itself hold `=` or `,`.

    >>> parse_pairs("<=50K=3,>50K=1", "`--train-counts`")
    (('<=50K', 3.0), ('>50K', 1.0))
    """
    pairs, pending = [], ""
    for piece in text.split(","):
        pending += piece
        name, equals, number = pending.rpartition("=")
        try:
            if not equals:
                raise ValueError(pending)
            pairs.append((name.strip(), float(number)))
            pending = ""
        except ValueError:
            pending += ","
    if pending.strip(", ") or not pairs:
        raise InputError(f"{option} takes CLASS=NUMBER pairs, as in a=900,b=100, not '{text}'.")
    return tuple(pairs)


def as_prior(value: Any, option: str, also: Sequence[str] = ()) -> Prior:
    """Read a prior from a name, from text such as `a=0.7,b=0.3`, or from a mapping or pairs."""
    if not isinstance(value, str):
        try:
            if isinstance(value, tuple):
                return tuple((str(name), float(share)) for name, share in value)
            return tuple((class_name(name), float(share)) for name, share in value.items())
        except (AttributeError, TypeError, ValueError):
            raise InputError(
                f"{option} takes a prior's name, or a share for each class as in "
                f"{{'a': 0.7, 'b': 0.3}}, not {described(value)}."
            ) from None
    if value in (*NAMED, *also):
        return value
    if "=" not in value:
        names = ", ".join((*NAMED, *also))
        raise InputError(f"{option} takes {names} or shares such as a=0.7,b=0.3, not '{value}'.")
    return parse_pairs(value, option)


def find_class(name: object, classes: Sequence[str], option: str) -> int:
    """The place of a named class, however it is spelt. An error names `option`."""
    found = name if name in classes else ClassFinder(classes)(str(name))
    if found is None:
        raise InputError(
            f"{option}: there is no class '{name}'. The classes are {quoted(classes, 14)}."
        )
    return classes.index(found)


def per_class(pairs: Sequence[tuple[str, float]], classes: Sequence[str], option: str) -> Array:
    """One number for every class, in class order."""
    given = np.zeros(len(classes), dtype=bool)
    values = np.zeros(len(classes))
    for name, value in pairs:
        index = find_class(name, classes, option)
        if given[index]:
            raise InputError(f"{option} names the class '{name}' twice.")
        if not 0 <= value < 1e18:
            raise InputError(f"{option}: '{name}' needs a finite number from 0 up, not {value:g}.")
        given[index], values[index] = True, value
    if not given.all():
        raise InputError(f"{option} needs a number for {quoted(np.array(classes)[~given])} too.")
    if not values.any():
        raise InputError(f"{option} needs at least one number above 0.")
    return values


def reverse(shares: Array) -> Array:
    """Give the commonest class the rarest one's share, and so on."""
    order = frequency_order(shares)
    flipped = np.empty_like(shares)
    flipped[order] = shares[order[::-1]]
    return flipped


def resolve(
    prior: Prior,
    classes: Sequence[str],
    train_counts: Array | None,
    test_mass: Array,
    option: str,
) -> Array:
    """A prior as shares that sum to 1."""
    if not isinstance(prior, str):
        mass = per_class(prior, classes, option)
    elif prior == "uniform":
        mass = np.ones(len(classes))
    elif prior == "test":
        mass = test_mass
    elif prior == "reversed":
        mass = reverse(test_mass if train_counts is None else train_counts)
    elif train_counts is None:
        raise InputError(f"{option} cannot be the training prior. {ASK_FOR_COUNTS}")
    else:
        mass = train_counts
    return np.asarray(mass / mass.sum())


def adjustment(source_prior: Array, assumed: Array, tau: float) -> Array:
    """`tau * (log q - log p)`: Bayes' rule as an offset to each class's logit.

    A class with no training rows is masked, since an epsilon there would win every row.

    >>> adjustment(np.array([0.9, 0.1, 0.0]), np.full(3, 1 / 3), 1.0).round(2).tolist()
    [-0.99, 1.2, -inf]
    """
    possible = (source_prior > 0) & ((assumed > 0) | (tau == 0))
    if not possible.any():
        raise InputError("The assumed prior gives no share to any class that has training rows.")
    offsets = np.full(len(source_prior), -np.inf)
    offsets[possible] = tau and tau * (np.log(assumed[possible]) - np.log(source_prior[possible]))
    return offsets


def shift_offsets(train_counts: Array, shift: float) -> Array:
    """The boundary shift `-t * log(training prior)`, which is defined for every model."""
    return adjustment(train_counts / train_counts.sum(), np.ones(len(train_counts)), shift)


def row_weights(deployment: Array | None, class_counts: Array) -> Array:
    """The weight of an average row of each class, such that all rows together weigh 1."""
    if deployment is None:
        return np.full(len(class_counts), 1 / class_counts.sum())
    shares = np.where(class_counts > 0, deployment, 0.0)
    if not shares.any():
        raise InputError("The deployment prior gives no share to any class that has rows.")
    return np.asarray(shares / shares.sum() / np.maximum(class_counts, 1))


def with_prevalence(shares: Array, positive: Array, prevalence: float) -> Array:
    """Make the positive classes this common, keeping the mix within each side.

    >>> with_prevalence(np.array([0.6, 0.3, 0.1]), np.array([False, True, True]), 0.8).round(2)
    array([0.2, 0.6, 0.2])
    """
    moved = np.empty(len(shares))
    for side, total in ((positive, prevalence), (~positive, 1 - prevalence)):
        mix = shares[side] if shares[side].any() else np.ones(side.sum())
        moved[side] = total * mix / mix.sum()
    return moved


def as_pairs(shares: Array, classes: Sequence[str]) -> Prior:
    """Shares in class order, as a `Prior`."""
    return tuple(zip(classes, shares.tolist(), strict=True))
