"""A room on one server: 100 visitors for ten minutes, each moving the ratio every few seconds.

The server starts with nothing in memory, and the visitors arrive within half a minute.
"""

import asyncio
import random
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import parse_qs

import numpy as np
import psutil

from benchmarks.caches import SHORT, full_cache
from benchmarks.harness import ONE_SLIDER, dashboard, serving
from benchmarks.rows import Row, duration
from benchmarks.sliders import MODEL_PAGES
from benchmarks.visitors import Visitor, connection
from longtail.experiments.remedies import CORE
from longtail.store.runs import Store
from longtail.store.upkeep import list_items

VISITORS, SECONDS, BASELINE_SECONDS, ARRIVING = 100, 600, 90, 30
REMEDY_SETS = (CORE, ("plain", "reweight", "resample", "retrain-head"), ("plain", "post-hoc"))
"""A room follows its lecturer, so it shares a few views: here 24, at nine ratios each."""


@dataclass
class Room:
    url: str
    seconds: float
    pages: tuple[str, ...]
    latencies: list[float] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    memory: list[float] = field(default_factory=list)

    async def fill(self, server: psutil.Process) -> None:
        deadline = time.monotonic() + self.seconds
        visitors = asyncio.gather(*(self._slide(number, deadline) for number in range(VISITORS)))
        for _ in range(10):
            await asyncio.sleep(self.seconds / 10)
            self.memory.append(server.memory_info().rss / 2**20)
        await visitors

    async def _slide(self, number: int, deadline: float) -> None:
        """Each address has its visitor's seat, so that it can tell its state from another's."""
        chance, ratio = random.Random(number), SHORT.ratio
        remedies = ",".join(REMEDY_SETS[number % len(REMEDY_SETS)])
        await asyncio.sleep(chance.uniform(0, ARRIVING))
        async with connection(self.url) as socket:
            page = self.pages[number % len(self.pages)]
            visitor = Visitor(socket, page, f"remedies={remedies}&seat={number}")
            await visitor.rerun()
            while time.monotonic() < deadline:
                await asyncio.sleep(chance.uniform(2, 6))
                ratio = chance.choice([stop for stop in SHORT.dataset.stops if stop != ratio])
                start = time.perf_counter()
                await visitor.rerun(ratio)
                self.latencies.append(time.perf_counter() - start)
                own = {"remedies": [remedies], "seat": [str(number)], "ratio": [f"{ratio:g}"]}
                line = f"{ratio:g} to 1: "
                if parse_qs(visitor.query) != own or line not in visitor.text:
                    visitor.faults.append(f"visitor {number} at ratio {ratio} saw {visitor.query}")
            self.faults += visitor.faults

    @property
    def slow(self) -> float:
        return float(np.quantile(self.latencies, 0.95))

    def __str__(self) -> str:
        middle = float(np.median(self.latencies))
        return f"median {duration(middle)}, 95th percentile {duration(self.slow)}"


def _rows(room: Room, baseline: Room) -> Iterator[Row]:
    work = f"{VISITORS} visitors, {len(room.latencies):,} slider moves"
    yield Row(work, str(room), str(baseline), duration(room.slow), "< 2 s", room.slow < 2)
    yield Row("Errors or mixed states", str(len(room.faults)), target="0", met=not room.faults)
    growth = np.mean(room.memory[-3:]) / np.mean(room.memory[2:5]) - 1
    yield Row(
        "The server's memory, every minute",
        f"{', '.join(f'{each:.0f}' for each in room.memory)} MB",
        f"{baseline.memory[-1]:.0f} MB",
        f"{growth:+.1%} from minutes 3–5 to 8–10",
        "≤ 5%",
        bool(growth <= 0.05),
    )


async def ask_for_missing_runs(url: str) -> None:
    async with connection(url) as socket:
        visitor = Visitor(socket, "ranking", "remedies=focal")
        while "no other model" not in visitor.text:
            await visitor.rerun()
            await asyncio.sleep(1)


async def all_ask(url: str) -> None:
    await asyncio.wait_for(
        asyncio.gather(*(ask_for_missing_runs(url) for _ in range(VISITORS))), 300
    )


def measure(scratch: Path) -> Iterator[Row]:
    cache = full_cache(scratch)
    with serving(ONE_SLIDER, cache, scratch) as running:
        baseline = Room(running.url, BASELINE_SECONDS, ("",))
        asyncio.run(baseline.fill(psutil.Process(running.process.pid)))
    with serving(dashboard("--steps", SHORT.steps), cache) as running:
        server = psutil.Process(running.process.pid)
        room = Room(running.url, SECONDS, tuple(page.path for page in MODEL_PAGES))
        asyncio.run(room.fill(server))
        yield from _rows(room, baseline)
        asyncio.run(all_ask(running.url))
        # Storing a run again would have moved its first copy aside.
        repeats = sum(item.state == "damaged" for item in list_items(Store(cache)))
        workers = len(server.children())
        yield Row(
            "All ask for the same missing runs",
            f"{workers} training processes",
            result=f"{repeats} runs trained twice",
            target="0",
            met=workers <= psutil.cpu_count() and repeats == 0 and "Traceback" not in running.log,
        )
