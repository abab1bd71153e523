"""Where a cost comes from."""

import pandas as pd

from longtail.analysis.metrics.catalogue import METRICS
from longtail.charts import theme
from longtail.text import count, percent

MOST_BARS = 10


def breakdown(table: pd.DataFrame) -> theme.Spec:
    """Bars for the dearest rows of `costs.breakdown`, with all the others as one."""
    paying, total = table[table["cost"] > 0], table["cost"].sum()
    shown = paying if len(paying) <= MOST_BARS else paying.iloc[: MOST_BARS - 1]
    pairs = list(zip(shown["class"], shown["action"], strict=True))
    costs, rows = shown["cost"].tolist(), shown["rows"].tolist()
    rest = paying.iloc[len(shown) :]
    if len(rest):
        costs, rows = [*costs, rest["cost"].sum()], [*rows, rest["rows"].sum()]

    def labels(width: int) -> list[str]:
        named = [
            f"{theme.plain(true, width)} → {theme.plain(action, width)}" for true, action in pairs
        ]
        return named + [f"{len(rest):,} others"] * bool(len(rest))

    shares = [f"<b>{percent(cost / total, 0)}</b>" for cost in costs]
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": costs,
        "y": list(range(len(costs))),
        "width": 0.62,
        "marker": {"color": [theme.TAIL] * len(shown) + [theme.NEUTRAL] * bool(len(rest))},
        "text": [
            f"{share} · {METRICS['cost'].show(cost)} · {count(size, 'row')}"
            for share, cost, size in zip(shares, costs, rows, strict=True)
        ],
        "textposition": "outside",
        "cliponaxis": False,
    }
    narrow = {"data": {0: {"text": shares}}, "layout": {"yaxis": {"ticktext": labels(9)}}}
    return theme.figure(
        [bars],
        height=max(170, 90 + 34 * len(costs)),
        xaxis=theme.axis(
            "Cost a case, by true class → action",
            range=[0, 1.5 * max(costs, default=1)],
            showgrid=True,
        ),
        yaxis=theme.named_axis(labels(20), downwards=True),
        hovermode=False,
        meta={"narrow": narrow},
    )
