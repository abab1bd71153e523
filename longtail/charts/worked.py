"""The chart of a worked example."""

import pandas as pd

from longtail.charts import theme


def bars(values: pd.DataFrame) -> theme.Spec:
    """A group of bars for each measure in `Working.values`."""
    lone = values.shape[1] == 1
    table = values.T if lone else values
    colours, crowded = theme.model_colours(list(table.index)), table.size > 8

    def label(name: str, value: float) -> str:
        # A dozen numbers fit side by side only without their leading zeros.
        number = f"{value:.2f}".removeprefix("0" * crowded)
        return number if lone else f"{name}<br>{number}"

    traces = [
        {
            "type": "bar",
            "y": row.to_numpy(),
            "name": name,
            "marker": {"color": colours[name]},
            "text": [label(name, value) for value in row],
            "textposition": "outside",
            "cliponaxis": False,
            "hoverinfo": "skip",
            "constraintext": "none",
            "textfont": {"size": 15 if crowded else theme.FONT},
        }
        for name, row in table.iterrows()
    ]
    y_axis = theme.axis(
        str(values.columns[0]) if lone else "",
        range=[0, max(1, values.max().max())],
        nticks=3,
        showticklabels=not crowded,
    )
    return theme.figure(
        traces,
        height=300,
        margin={"l": 0 if crowded else 10, "r": 0, "t": 46, "b": 10},
        bargap=0.12,
        xaxis=theme.named_axis(table.columns),
        yaxis=y_axis,
    )
