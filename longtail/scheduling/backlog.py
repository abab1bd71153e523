"""The runs that are wanted, by whom and how urgently."""

from collections.abc import Collection, Iterator
from enum import IntEnum, auto

from longtail.experiments.spec import RunSpec


class Stage(IntEnum):
    """Breadth first: each stage makes the next thing that a newcomer will try work."""

    ON_SCREEN = auto()
    """The first result of each model that a page shows."""
    EVERY_STOP = auto()
    """One model at each stop of the ratio's slider."""
    FIRST_SEED = auto()
    OTHER_SEEDS = auto()
    OTHER_STOPS = auto()


Plan = dict[Stage, list[RunSpec]]
"""Within a stage, a run comes after the missing run that it builds on."""
AHEAD = "nobody yet"
"""Owns the plan that is trained ahead of need."""


class Backlog:
    def __init__(self) -> None:
        self.plans: dict[str, Plan] = {}
        """By owner, in the order of their turns."""
        self.paused = False
        """Whether the plan of `AHEAD` has to wait."""

    def put(self, owner: str, plan: Plan) -> None:
        """Replace an owner's plan. The owner keeps its place in the turns."""
        if any(plan.values()):
            self.plans[owner] = plan
        else:
            self.plans.pop(owner, None)

    def keys_of(self, owner: str) -> set[str]:
        return {spec.key for specs in self.plans.get(owner, {}).values() for spec in specs}

    def all_keys(self) -> set[str]:
        return self.requested() | self.keys_of(AHEAD)

    def requested(self, but: Collection[str] = ()) -> set[str]:
        """The keys that somebody is waiting for."""
        owners = [owner for owner in self.plans if owner != AHEAD and owner not in but]
        return {key for owner in owners for key in self.keys_of(owner)}

    def startable(self, busy: Collection[str]) -> Iterator[tuple[str, Stage, list[RunSpec]]]:
        """Each owner's runs of each stage, in the order in which they are due."""
        for stage in Stage:
            for owner, plan in self.plans.items():
                specs = [
                    spec
                    for spec in plan.get(stage, ())
                    if spec.key not in busy and not (spec.parent and spec.parent.key in busy)
                ]
                if specs and not (self.paused and owner == AHEAD):
                    yield owner, stage, specs

    def end_turn(self, owner: str) -> None:
        """Owners take turns, so that one long request does not hold up the room."""
        self.plans[owner] = self.plans.pop(owner)

    def remove(self, keys: Collection[str]) -> None:
        for owner, plan in list(self.plans.items()):
            left = {stage: [s for s in specs if s.key not in keys] for stage, specs in plan.items()}
            self.put(owner, left)
