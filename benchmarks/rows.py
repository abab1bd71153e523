"""One line of the results, and timing."""

import time
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    work: str
    ours: str
    baseline: str = ""
    result: str = ""
    target: str = ""
    met: bool | None = None

    def __str__(self) -> str:
        met = {True: "yes", False: "**no**", None: ""}[self.met]
        cells = (self.work, self.ours, self.baseline, self.result, self.target, met)
        return f"| {' | '.join(cells)} |"


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:.1f} s"


def faster(work: str, ours: float, baseline: float, target: float) -> Row:
    times = baseline / ours
    return Row(
        work,
        duration(ours),
        duration(baseline),
        f"{times:.1f}× faster",
        f"≥ {target:g}×",
        times >= target,
    )


def within(
    work: str, ours: float, baseline: float, target: float, show: Callable[[float], str] = duration
) -> Row:
    times = ours / baseline
    return Row(work, show(ours), show(baseline), f"{times:.2f}×", f"≤ {target:g}×", times <= target)


def timed(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start
