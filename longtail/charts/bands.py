"""Classes along an axis, from common to rare, in bands when there are too many to read."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from longtail.analysis.metrics.counts import ratio
from longtail.charts import theme
from longtail.predictions import Array, frequency_order, head_and_tail

MOST_CLASSES, BANDS = 50, 12
PICTURE = 44
"""Its height in pixels."""


class Bands:
    """The classes along an axis from common to rare, averaged in bands if there are many.

    Only `trained` frequencies, those of the training set, make a head and a tail.

    `pictures` holds each class's picture as a data URL, if the data has images.
    """

    def __init__(
        self,
        classes: Sequence[str],
        frequencies: Array,
        trained: bool = True,
        pictures: Mapping[str, str] | None = None,
    ) -> None:
        order = frequency_order(frequencies)
        self.averaged = len(classes) > MOST_CLASSES
        self.members = np.array_split(order, BANDS if self.averaged else len(classes))
        self.of_class = np.empty(len(classes), dtype=int)
        for band, members in enumerate(self.members):
            self.of_class[members] = band
        ends = np.cumsum([len(members) for members in self.members])
        self.names = [
            f"{end - len(members) + 1}–{end}" if self.averaged else classes[members[0]]
            for members, end in zip(self.members, ends, strict=True)
        ]
        self.title = "Classes by frequency rank, averaged in groups" if self.averaged else ""
        head, tail = head_and_tail(frequencies) if trained else (order[:0], order[:0])
        middles = [members[len(members) // 2] for members in self.members]
        self.roles = ["head" if c in head else "tail" if c in tail else "middle" for c in middles]
        palette = {
            "head": theme.HEAD,
            "middle": theme.MIDDLE if trained else theme.HEAD,
            "tail": theme.TAIL,
        }
        self.colours = [palette[role] for role in self.roles]
        self.positions = list(range(len(self.members)))
        self.pictures = pictures if pictures and not self.averaged else {}

    def mean(self, values: Array) -> Array:
        """Per-class values as one a band. Undefined classes are left out."""
        known = ~np.isnan(values)
        totals = np.bincount(self.of_class, np.where(known, values, 0))
        return ratio(totals, np.bincount(self.of_class, known))

    def labels(self) -> list[str]:
        """The axis's labels. Two-word names break, so that a dozen fit without turning."""
        names = theme.labels(self.names, 22).values()
        return [name.replace(" ", "<br>", 1) if len(self.names) <= 12 else name for name in names]

    def axis(self, title: str = "", **settings: object) -> theme.Spec:
        """An x axis that names each class or band."""
        size = 15 if len(self.names) <= 24 else 13
        ticks: theme.Spec = {
            "tickfont": {"size": size},
            "autotickangles": [0, -40, -90],
            "ticklabeloverflow": "allow",
            **settings,
        }
        return theme.named_axis(self.labels(), self.title or title, **ticks)

    def figure(
        self, traces: Sequence[theme.Spec], height: int, tilted: bool = False, **layout: Any
    ) -> theme.Spec:
        """A chart with these classes along the bottom, and a picture of each above its name."""
        floor = PICTURE / (height - 75) if self.pictures else 0.0
        layout["yaxis"] |= {"domain": [floor, 1]}
        place = {"xref": "x", "yref": "paper", "xanchor": "center", "yanchor": "middle"}
        images = [
            {"source": self.pictures[name], "x": x, "y": 0.45 * floor, **place}
            | {"sizex": 0.9, "sizey": 0.9 * floor}
            for x, name in enumerate(self.names)
            if name in self.pictures
        ]
        narrow = layout.pop("narrow", {})
        crowded = len(self.names) > 4
        one_line = {"ticktext": list(theme.labels(self.names, 16).values())}
        narrow_layout = {"xaxis": one_line | {"tickangle": -90}} if crowded else {}
        meta = {
            "narrow": narrow | {"layout": narrow_layout | narrow.get("layout", {})},
            "quick": layout.get("hovermode") is False,
            "least_width": 40 + 18 * len(self.names) + 6 * min(len(self.names), 12),
        }
        x_axis = self.axis(layout.pop("x_title", ""), anchor="free", position=0)
        if tilted and len(self.names) <= 24:
            x_axis |= one_line | {"tickangle": -35}
        return theme.figure(traces, height, xaxis=x_axis, images=images, meta=meta, **layout)
