"""One run's definition and cache key, and an experiment as a set of runs."""

import hashlib
import json
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

from longtail.errors import InputError
from longtail.experiments.datasets import Dataset, load_dataset
from longtail.experiments.remedies import CORE, REMEDIES, Recipe, find_remedy

RECIPE_VERSION = 1
"""Raise this when a change to training would alter results under an unchanged definition."""
STEPS, BATCH, HIDDEN, WEIGHT_DECAY = 3000, 256, (256, 256), 0.01
SEEDS = (0, 1, 2, 3, 4)
MAX_STEPS = 200_000


def key_of(definition: dict[str, Any]) -> str:
    canonical = json.dumps(definition, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(canonical.encode()).hexdigest()[:24]


@dataclass(frozen=True, eq=False)
class RunSpec:
    """One stored run."""

    dataset: Dataset
    counts: tuple[int, ...]
    remedy: str
    seed: int
    steps: int = STEPS
    """Steps of the whole network, also for a run that only refits its last layer."""

    @property
    def recipe(self) -> Recipe:
        return REMEDIES[self.remedy].recipe

    @cached_property
    def parent(self) -> "RunSpec | None":
        return replace(self, remedy="plain") if self.recipe.head else None

    @property
    def own_steps(self) -> int:
        return {None: self.steps, "refit": max(1, self.steps // 2), "normalise": 0}[
            self.recipe.head
        ]

    @property
    def learning_rate(self) -> float:
        return 3e-3 if self.recipe.head else 1e-3

    def definition(self) -> dict[str, Any]:
        """All that decides the result. The device is left out so that caches can travel."""
        return {
            "recipe_version": RECIPE_VERSION,
            "dataset": self.dataset.content,
            "counts": list(self.counts),
            "network": {"hidden": list(HIDDEN)},
            "optimiser": {"rate": self.learning_rate, "decay": WEIGHT_DECAY, "batch": BATCH},
            "remedy": self.recipe.departures(),
            "steps": self.own_steps,
            "seed": self.seed,
            "parent": self.parent.key if self.parent else None,
        }

    @cached_property
    def key(self) -> str:
        return key_of(self.definition())

    @property
    def setting(self) -> tuple[object, ...]:
        """Runs of one setting are paired: they differ only in their remedy."""
        return self.dataset.content, self.counts, self.seed, self.steps

    @property
    def ratio(self) -> float:
        return max(self.counts) / min(rows for rows in self.counts if rows)

    def to_message(self) -> dict[str, Any]:
        """What another process needs to rebuild this spec."""
        return {
            "dataset": [self.dataset.name, self.dataset.label_column],
            "run": [self.counts, self.remedy, self.seed, self.steps],
            "key": self.key,
        }

    @classmethod
    def from_message(cls, message: dict[str, Any], dataset: Dataset | None = None) -> "RunSpec":
        """Unless it is given, the dataset is loaded by its name."""
        counts, remedy, seed, steps = message["run"]
        dataset = dataset or load_dataset(*message["dataset"])
        spec = cls(dataset, tuple(counts), remedy, seed, steps)
        if spec.key != message["key"]:
            raise InputError(f"{spec.dataset.label} changed after it was read. Reload the page.")
        return spec


@dataclass(frozen=True)
class Experiment:
    """Remedies and seeds on one dataset at one ratio."""

    dataset: Dataset
    ratio: float
    remedies: tuple[str, ...] = CORE
    seeds: tuple[int, ...] = SEEDS
    steps: int = STEPS
    shuffle: int = 0
    """Picks another order of classes from head to tail; 0 keeps the dataset's."""
    fixed_total: bool = False

    def __post_init__(self) -> None:
        if not 1 <= self.steps <= MAX_STEPS:
            raise InputError(f"--steps must be from 1 to {MAX_STEPS:,}, not {self.steps}.")
        if min((*self.seeds, self.shuffle)) < 0:
            raise InputError("--seed and --shuffle take whole numbers from 0 up.")
        for name in self.remedies:
            if reason := find_remedy(name).unsuitable(self.dataset):
                raise InputError(reason)
        _ = self.counts  # refuses a ratio that the data cannot supply

    @cached_property
    def counts(self) -> tuple[int, ...]:
        return self.dataset.counts(self.ratio, self.shuffle, self.fixed_total)

    def spec(self, remedy: str, seed: int) -> RunSpec:
        """The stored run that a remedy's results are read from."""
        stored = "plain" if REMEDIES[remedy].shift else remedy
        return RunSpec(self.dataset, self.counts, stored, seed, self.steps)

    @cached_property
    def runs(self) -> dict[str, tuple[RunSpec, ...]]:
        return {name: tuple(self.spec(name, seed) for seed in self.seeds) for name in self.remedies}

    @cached_property
    def specs(self) -> tuple[RunSpec, ...]:
        """Each stored run once, seed by seed."""
        by_seed = zip(*self.runs.values(), strict=True)
        return tuple({spec.key: spec for specs in by_seed for spec in specs}.values())

    def at_every_stop(self) -> list["Experiment"]:
        """This experiment at each slider stop, the nearest first."""
        return list(self._stops)

    @cached_property
    def _stops(self) -> list["Experiment"]:
        stops = sorted(self.dataset.stops, key=lambda r: max(r / self.ratio, self.ratio / r))
        return [shared(replace(self, ratio=stop)) for stop in stops]

    def settings(self) -> dict[str, object]:
        return {
            "dataset": self.dataset.name,
            "ratio": int(self.ratio) if self.ratio == int(self.ratio) else self.ratio,
            "steps": self.steps,
            "shuffle": self.shuffle,
            "fixed_total": self.fixed_total,
        }


@lru_cache(maxsize=1024)
def shared(experiment: Experiment) -> Experiment:
    """The first equal experiment that was seen, since it has hashed its runs' keys already."""
    return experiment
