"""One run's definition and cache key, and an experiment as a set of runs."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

from longtail.datasets import DataOptions, Dataset, load_dataset
from longtail.errors import InputError
from longtail.experiments.backbones import Backbone, find_backbone
from longtail.experiments.learners import LEARNERS, MLP, Learner
from longtail.experiments.remedies import CORE, TRAINABLE, find_remedy
from longtail.experiments.remedies.record import Recipe
from longtail.store.keys import RECIPE_VERSION, key_of

STEPS, WEIGHT_DECAY = 3000, 0.01
SEEDS = (0, 1, 2, 3, 4)
MAX_STEPS = 200_000


@dataclass(frozen=True, eq=False)
class RunSpec:
    """One stored run."""

    dataset: Dataset
    counts: tuple[int, ...]
    remedy: str
    seed: int
    steps: int = STEPS
    """Steps of the whole network, also for a run that only refits its last layer."""
    learner: Learner = MLP
    backbone: Backbone | None = None

    @property
    def recipe(self) -> Recipe:
        return TRAINABLE[self.remedy].recipe

    @cached_property
    def parent(self) -> "RunSpec | None":
        return replace(self, remedy=TRAINABLE[self.remedy].parent) if self.recipe.head else None

    @property
    def own_steps(self) -> int:
        if not self.learner.is_network:
            return 0
        return {None: self.steps, "refit": max(1, self.steps // 2), "normalise": 0}[
            self.recipe.head
        ]

    @property
    def learning_rate(self) -> float:
        return 3e-3 if self.recipe.head else 1e-3

    def definition(self) -> dict[str, Any]:
        """All that decides the result. The device is left out so that caches can travel."""
        learner = self.learner
        definition = {
            "recipe_version": RECIPE_VERSION,
            "dataset": self.dataset.content,
            "counts": list(self.counts),
            "remedy": self.recipe.departures(),
            "steps": self.own_steps,
            "seed": self.seed,
            "parent": self.parent.key if self.parent else None,
        }
        if learner.is_network:
            optimiser = {"rate": self.learning_rate, "decay": WEIGHT_DECAY, "batch": learner.batch}
            definition |= {"network": dict(learner.parameters), "optimiser": optimiser}
        else:
            definition["estimator"] = {"class": learner.estimator, **learner.parameters}
        if self.backbone:
            definition["backbone"] = self.backbone.digest
        elif self.dataset.has_texts:
            definition["text_width"] = learner.text_width
        return definition

    @cached_property
    def key(self) -> str:
        return key_of(self.definition())

    @property
    def setting(self) -> tuple[object, ...]:
        """All that it shares with the runs that it is paired with, which differ only in remedy."""
        return self.dataset.content, self.counts, self.seed, self.steps, self.learner, self.backbone

    @property
    def uses_torch(self) -> bool:
        """Whether a GPU is of any use to it."""
        return self.learner.is_network or self.backbone is not None

    @property
    def stacks(self) -> bool:
        """Whether it can train in one stack with other settings. Those need the same test rows."""
        return self.learner is MLP and not self.dataset.folds

    @property
    def ratio(self) -> float:
        return max(self.counts) / min(rows for rows in self.counts if rows)

    def to_message(self) -> dict[str, Any]:
        """What another process needs to rebuild this spec."""
        return {
            "dataset": [self.dataset.name, asdict(self.dataset.options)],
            "run": [self.counts, self.remedy, self.seed, self.steps],
            "learner": self.learner.id,
            "backbone": self.backbone.name if self.backbone else None,
            "key": self.key,
        }

    @classmethod
    def from_message(cls, message: dict[str, Any], dataset: Dataset | None = None) -> "RunSpec":
        """The spec that a message describes. Its dataset is loaded by name, unless given."""
        counts, remedy, seed, steps = message["run"]
        name, given = message["dataset"]
        dataset = dataset or load_dataset(name, DataOptions.of(given))
        learner = LEARNERS[message["learner"]]
        backbone = find_backbone(message["backbone"]) if message["backbone"] else None
        spec = cls(dataset, tuple(counts), remedy, seed, steps, learner, backbone)
        if spec.key != message["key"]:
            changed = f"{dataset.label} or {backbone.label}" if backbone else dataset.label
            raise InputError(f"{changed} changed after it was read. Start Longtail again.")
        return spec


Runs = Mapping[str, tuple[RunSpec, ...]]
"""Each model's runs, one a seed."""


def seed_by_seed(specs: Iterable[RunSpec], seeds: Sequence[int]) -> list[RunSpec]:
    """The runs in an order that gives everything one seed before anything gets a second."""
    return sorted(specs, key=lambda spec: seeds.index(spec.seed))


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
    learner: Learner = MLP
    backbone: Backbone | None = None
    offered: Backbone | None = None
    """The backbone that the command named. A page's other settings borrow from it too."""

    def __post_init__(self) -> None:
        if not 1 <= self.steps <= MAX_STEPS:
            raise InputError(f"`--steps` must be from 1 to {MAX_STEPS:,}, not {self.steps}.")
        if min((*self.seeds, self.shuffle)) < 0:
            raise InputError("`--seed` and `--shuffle` take whole numbers from 0 up.")
        reasons = [
            self.backbone and self.backbone.unsuitable(self.dataset),
            self.learner.unsuitable(self.dataset, bool(self.backbone)),
            *(self.refusal(find_remedy(name).id) for name in self.remedies),
        ]
        if reason := next(filter(None, reasons), None):
            raise InputError(reason)
        _ = self.counts  # refuses a ratio that the data cannot supply

    def refusal(self, remedy: str) -> str | None:
        """Why a remedy cannot be used here, if it cannot."""
        return self.learner.refusal(remedy, self.dataset, bool(self.backbone))

    @property
    def quick(self) -> bool:
        """Whether its other ratios are cheap enough to train before anyone asks for them."""
        return self.learner.quick and not self.backbone and not self.dataset.folds

    @property
    def candidates(self) -> int:
        """How many models share a promise's risk.

        It is at least the usual remedies, so that each keeps its threshold whichever are on show.
        """
        return max(len(self.remedies), len(self.learner.usual))

    @cached_property
    def counts(self) -> tuple[int, ...]:
        return self.dataset.counts(self.ratio, self.shuffle, self.fixed_total)

    def spec(self, remedy: str, seed: int) -> RunSpec:
        """The stored run that a remedy's results are read from."""
        stored = "plain" if TRAINABLE[remedy].shift else remedy
        return RunSpec(
            self.dataset, self.counts, stored, seed, self.steps, self.learner, self.backbone
        )

    def runs_of(self, remedy: str) -> tuple[RunSpec, ...]:
        """A remedy's runs, one a seed."""
        return tuple(self.spec(remedy, seed) for seed in self.seeds)

    @cached_property
    def runs(self) -> dict[str, tuple[RunSpec, ...]]:
        return {name: self.runs_of(name) for name in self.remedies}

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
        """What a report says of how its models were trained."""
        schema = self.dataset.schema
        return {
            "dataset": self.dataset.name,
            "ratio": int(self.ratio) if self.ratio == int(self.ratio) else self.ratio,
            "steps": self.steps if self.learner.is_network else None,
            "shuffle": self.shuffle,
            "fixed_total": self.fixed_total,
            "learner": self.learner.id,
            "backbone": self.backbone.label if self.backbone else None,
            "folds": self.dataset.folds.count if self.dataset.folds else None,
            "group": next(iter(schema.names("group")), None) if schema else None,
        }


def shared(experiment: Experiment) -> Experiment:
    """The first equal experiment that was seen, since it has hashed its runs' keys already."""
    return experiment.dataset.memo(experiment, lambda: experiment)
