"""Which runs to train at the same time."""

from collections.abc import Callable, Iterable, Sequence

from longtail.experiments.spec import RunSpec


def with_parents(specs: Iterable[RunSpec], has: Callable[[str], bool]) -> list[RunSpec]:
    """Each run once, after the run that it builds on if it still needs that."""
    ordered: dict[str, RunSpec] = {}
    for spec in specs:
        if spec.parent and not has(spec.key):
            ordered.setdefault(spec.parent.key, spec.parent)
        ordered.setdefault(spec.key, spec)
    return list(ordered.values())


def stack_size(device_kind: str) -> int:
    """The most networks to train as one stack."""
    return 128 if device_kind == "cuda" else 12


def together(specs: Sequence[RunSpec], device_kind: str) -> list[RunSpec]:
    """The first run, and the others worth training with it.

    A GPU is bound by kernel launches, so seeds and ratios join in. A CPU is bound by arithmetic,
    so it takes one seed at a time and results arrive sooner.
    """
    first = specs[0]
    related = [spec for spec in specs if spec.dataset.content == first.dataset.content]
    if device_kind == "cuda":
        return related[: stack_size(device_kind)]
    setting = (first.counts, first.seed, first.steps)
    return [spec for spec in related if (spec.counts, spec.seed, spec.steps) == setting]
