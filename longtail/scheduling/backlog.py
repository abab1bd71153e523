"""The runs that are wanted, and the order in which they are due."""

from collections.abc import Collection, Iterator

from longtail.experiments.spec import RunSpec
from longtail.scheduling.planning import Plan


class Backlog:
    """Each visitor's plan, and one more that is trained ahead of need."""

    def __init__(self) -> None:
        self.requests: dict[str, Plan] = {}
        self.ahead = Plan()
        self.paused = False
        """Whether `ahead` has to wait."""

    @property
    def requested(self) -> set[str]:
        """The keys that somebody is waiting for."""
        return {key for plan in self.requests.values() for key in plan.keys}

    @property
    def keys(self) -> set[str]:
        return self.requested | self.ahead.keys

    @property
    def on_screen(self) -> list[RunSpec]:
        """The runs without which somebody's page has nothing to draw."""
        return [spec for plan in self.requests.values() for spec in plan.first]

    def startable(self, busy: Collection[str]) -> Iterator[list[RunSpec]]:
        """The lists of runs that a job can be taken from, the most urgent first."""
        # The shortest request goes first, so that one long one does not hold up the room.
        plans = sorted(self.requests.values(), key=lambda plan: len(plan.rest))
        if not self.paused:
            plans.append(self.ahead)
        for specs in [plan.first for plan in plans] + [plan.rest for plan in plans]:
            yield [
                s for s in specs if s.key not in busy and not (s.parent and s.parent.key in busy)
            ]

    def remove(self, keys: Collection[str]) -> None:
        """Take these runs out of every plan."""
        self.ahead = self.ahead.without(keys)
        left = {visitor: plan.without(keys) for visitor, plan in self.requests.items()}
        self.requests = {visitor: plan for visitor, plan in left.items() if any(plan)}
