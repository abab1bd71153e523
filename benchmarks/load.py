"""30 visitors on loopback for three minutes, each moving the ratio slider every few seconds.

They speak Streamlit's protocol directly, since 30 browsers on one machine would measure Chromium.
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
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect

from benchmarks.caches import SHORT, full_cache
from benchmarks.harness import dashboard, serving
from benchmarks.rows import Row, duration
from benchmarks.sliders import MODEL_PAGES
from longtail.experiments.remedies import CORE
from longtail.experiments.store import Store
from longtail.experiments.upkeep import list_items

VISITORS, SECONDS = 30, 180


@dataclass
class Visitor:
    socket: ClientConnection
    page: str
    query: str
    slider: str = ""
    text: str = ""
    faults: list[str] = field(default_factory=list)

    async def rerun(self, ratio: str | None = None) -> None:
        request = BackMsg()
        state = request.rerun_script
        state.query_string, state.page_name = self.query, self.page
        if ratio:
            state.widget_states.widgets.add(id=self.slider).string_array_value.data.append(ratio)
        await self.socket.send(request.SerializeToString())
        self.text = ""
        while True:
            message = ForwardMsg.FromString(await self.socket.recv(decode=False))
            match message.WhichOneof("type"):
                case "delta":
                    self._see(message)
                case "page_info_changed":
                    self.query = message.page_info_changed.query_string
                case "script_finished" if message.script_finished == message.FINISHED_SUCCESSFULLY:
                    return

    def _see(self, message: ForwardMsg) -> None:
        element = message.delta.new_element
        self.text += element.markdown.body + element.html.body
        if element.slider.label == "Imbalance ratio":
            self.slider = element.slider.id
        if element.HasField("exception") or element.alert.format == element.alert.ERROR:
            self.faults.append(str(element))


def _connect(url: str) -> connect:
    address = f"{url.replace('http', 'ws')}/_stcore/stream"
    return connect(address, max_size=None, proxy=None, ping_interval=None)


async def slide(url: str, number: int, latencies: list[float]) -> list[str]:
    """Each visitor has remedies of its own, so that it can tell its state from another's."""
    chance, deadline = random.Random(number), time.monotonic() + SECONDS
    remedies = ",".join(name for bit, name in enumerate(CORE) if not number << 1 >> bit & 1)
    await asyncio.sleep(chance.uniform(0, 5))
    async with _connect(url) as socket:
        visitor = Visitor(socket, MODEL_PAGES[number % len(MODEL_PAGES)], f"remedies={remedies}")
        await visitor.rerun()
        ratio = SHORT.ratio
        while time.monotonic() < deadline:
            await asyncio.sleep(chance.uniform(2, 6))
            ratio = chance.choice([stop for stop in SHORT.dataset.stops if stop != ratio])
            start = time.perf_counter()
            await visitor.rerun(f"{ratio:g}")
            latencies.append(time.perf_counter() - start)
            own = parse_qs(visitor.query) == {"remedies": [remedies], "ratio": [f"{ratio:g}"]}
            if not own or f"{sum(SHORT.dataset.counts(ratio)):,} training rows" not in visitor.text:
                visitor.faults.append(f"visitor {number} at ratio {ratio} saw {visitor.query}")
        return visitor.faults


async def crowd(url: str, server: psutil.Process) -> list[Row]:
    latencies: list[float] = []
    visitors = asyncio.gather(*(slide(url, number, latencies) for number in range(VISITORS)))
    memory = []
    for _ in range(6):
        await asyncio.sleep(SECONDS / 6)
        memory.append(server.memory_info().rss / 2**20)
    faults = [fault for each in await visitors for fault in each]
    middle, slow = np.quantile(latencies, [0.5, 0.95])
    growth = memory[-1] / memory[-3] - 1
    return [
        Row(
            f"{VISITORS} visitors, {len(latencies):,} slider moves",
            f"median {duration(middle)}, 95th percentile {duration(slow)}",
            result=f"{len(faults)} errors or mixed states",
            target="0",
            met=not faults,
        ),
        Row(
            "The server's memory, every 30 s",
            f"{', '.join(f'{each:.0f}' for each in memory)} MB",
            result=f"{growth:+.1%} in the last minute",
            target="≤ 5%",
            met=growth <= 0.05,
        ),
    ]


async def ask_for_missing_runs(url: str) -> None:
    async with _connect(url) as socket:
        visitor = Visitor(socket, "ranking", "remedies=focal")
        while "focal scores" not in visitor.text:
            await visitor.rerun()
            await asyncio.sleep(1)


async def all_ask(url: str) -> None:
    await asyncio.wait_for(
        asyncio.gather(*(ask_for_missing_runs(url) for _ in range(VISITORS))), 300
    )


def measure(scratch: Path) -> Iterator[Row]:
    cache = full_cache(scratch)
    with serving(dashboard("--steps", SHORT.steps), cache) as running:
        server = psutil.Process(running.process.pid)
        yield from asyncio.run(crowd(running.url, server))
        asyncio.run(all_ask(running.url))
        # Storing a run again would have moved its first copy aside.
        repeats = sum(item.state == "damaged" for item in list_items(Store(cache)))
        workers = len(server.children())
        yield Row(
            "All ask for the same missing runs",
            f"{workers} worker",
            result=f"{repeats} runs trained twice",
            target="0",
            met=(workers, repeats) == (1, 0) and "Traceback" not in running.log,
        )
