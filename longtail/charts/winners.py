"""The winner map: a cell for each metric and class mix."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from longtail.analysis.metrics.catalogue import find_metric
from longtail.charts import theme

CELL_WIDTH = 17
KEY_WIDTH = 95
"""Both in characters."""


def winner_map(cells: pd.DataFrame, start: str, legend: theme.Legend) -> theme.Spec:
    """A grid of who wins, by metric and class mix. A cell is pale unless its lead is clear."""
    metrics, positions = (list(dict.fromkeys(cells[column])) for column in ("metric", "position"))
    cells = cells.assign(
        x=cells["position"].map(positions.index), y=cells["metric"].map(metrics.index)
    )
    short, full = legend.labels(CELL_WIDTH, lines=2), legend.labels(40)
    colours = legend.colours
    rows = list(cells.itertuples())
    names = {
        "type": "scatter",
        "mode": "text",
        "x": cells["x"],
        "y": cells["y"] - 0.14,
        "text": [_name(cell, short) for cell in rows],
        "hovertext": [_hover(cell, full) for cell in rows],
        "hoverinfo": "text",
        "textfont": {"size": 13},
    }
    anchors = {0.0: start, 1.0: "uniform", 2.0: "reversed"}
    contending = [name for name in colours if any(name in cell.contenders for cell in rows)]
    key = _key(contending, legend)
    key_height = 14 + 22 * len(key)
    place = {"xref": "paper", "yref": "paper", "yanchor": "top", "yshift": -6}
    return theme.figure(
        [_tiles(rows, colours), names, _dots(rows, contending, colours)],
        height=80 + 58 * len(metrics) + key_height,
        margin={"l": 10, "r": 10, "t": 12, "b": key_height},
        meta={"least_width": 130 + 112 * len(positions)},
        annotations=[theme.label(0.5, 0, "<br>".join(key), None, **place)],
        xaxis=theme.named_axis(
            (anchors.get(position, "→") for position in positions), "Deployment prior", side="top"
        ),
        yaxis=theme.named_axis((find_metric(metric).label for metric in metrics), downwards=True),
    )


def _name(cell: Any, labels: Mapping[str, str]) -> str:
    if not cell.contenders:
        return "none"
    if len(cell.leaders) > 1:
        return f"{len(cell.leaders)} tie"
    leader = labels[cell.contenders[0]]
    return f"<b>{leader}</b>" if len(cell.contenders) == 1 else leader


def _hover(cell: Any, labels: Mapping[str, str]) -> str:
    groups = {
        "Could be best": cell.contenders,
        "Clearly behind": cell.behind,
        "Cannot meet the goal": cell.ineligible,
    }
    first = " and ".join(labels[name] for name in cell.leaders)
    lines = [f"{first}: {find_metric(cell.metric).show(cell.value)}"]
    for title, names in groups.items():
        if names:
            lines.append(f"<b>{title}:</b> {'; '.join(labels[name] for name in names)}")
    return "<br>".join(lines)


def _colour(cell: Any, colours: Mapping[str, str]) -> str:
    has_one_leader = cell.contenders and len(cell.leaders) == 1
    return colours[cell.leaders[0]] if has_one_leader else "#00000000"


def _tiles(rows: list[Any], colours: Mapping[str, str]) -> theme.Spec:
    """As floating bars, which Plotly draws much sooner than shapes."""
    return {
        "type": "bar",
        "x": [cell.x for cell in rows],
        "base": [cell.y - 0.46 for cell in rows],
        "y": [0.92] * len(rows),
        "width": 0.96,
        "marker": {
            "color": [_colour(cell, colours) for cell in rows],
            "opacity": [0.5 if len(cell.contenders) == 1 else 0.16 for cell in rows],
            "line": {"width": 1, "color": theme.NEUTRAL},
        },
        "hoverinfo": "skip",
    }


def _dots(rows: list[Any], contending: list[str], colours: Mapping[str, str]) -> theme.Spec:
    """Each model keeps one place in every cell, so that it is known by more than its colour."""
    step = min(0.16, 0.84 / max(1, len(contending)))
    across = {name: step * (i - (len(contending) - 1) / 2) for i, name in enumerate(contending)}
    dots = [(cell, name) for cell in rows for name in cell.contenders]
    return {
        "type": "scatter",
        "mode": "markers",
        "x": [cell.x + across[name] for cell, name in dots],
        "y": [cell.y + 0.29 for cell, _ in dots],
        "marker": {
            "color": [colours[name] for _, name in dots],
            "size": 11 if len(contending) <= 8 else 6,
        },
        "hoverinfo": "skip",
    }


def _key(contending: list[str], legend: theme.Legend) -> list[str]:
    """Lines of text that name the dots. Plotly's own legend would lay the chart out twice."""
    colours, labels, lines, room = legend.colours, legend.labels(), [], 0
    for name in contending:
        if room < len(labels[name]):
            lines.append("")
            room = KEY_WIDTH
        lines[-1] += (
            f'<span style="color:{colours[name]};font-size:22px">●</span> {labels[name]}   '
        )
        room -= len(labels[name]) + 5
    return lines
