"""Classes along an axis, from common to rare, in bands when there are too many to read."""

from collections.abc import Sequence

import numpy as np

from longtail.analysis.metrics.counts import ratio
from longtail.charts import theme
from longtail.predictions import Array, frequency_order, head_and_tail

MOST_CLASSES, BANDS = 24, 12


class Bands:
    """Only `trained` frequencies, those of the training set, make a head and a tail."""

    def __init__(self, classes: Sequence[str], frequencies: Array, trained: bool = True) -> None:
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

    def mean(self, values: Array) -> Array:
        """Per-class values as one a band. Undefined classes are left out."""
        known = ~np.isnan(values)
        totals = np.bincount(self.of_class, np.where(known, values, 0))
        return ratio(totals, np.bincount(self.of_class, known))

    def labels(self) -> list[str]:
        """Two-word names break into two lines, so that a dozen fit without turning."""
        names = theme.labels(self.names, 22).values()
        return [name.replace(" ", "<br>", 1) if len(self.names) <= 12 else name for name in names]

    def axis(self, title: str = "", **settings: object) -> theme.Spec:
        ticks: theme.Spec = {"tickfont": {"size": 15}, "autotickangles": [0, -40, -90], **settings}
        return theme.named_axis(self.labels(), self.title or title, **ticks)
