"""The chart of a worked example."""

import pandas as pd

from longtail.charts import theme


def bars(values: pd.DataFrame) -> theme.Spec:
    """From `Working.values`: a group of bars for each measure."""
    lone = values.shape[1] == 1
    table = values.T if lone else values
    colours = theme.model_colours(list(table.index))
    traces = [
        {
            "type": "bar",
            "y": row.to_numpy(),
            "name": name,
            "marker": {"color": colours[name]},
            "textposition": "outside",
            "cliponaxis": False,
            "texttemplate": "%{y:.2f}" if lone else f"{name}<br>%{{y:.2f}}",
            "hoverinfo": "skip",
            "constraintext": "none",
            "textfont": {"size": theme.FONT if table.size <= 8 else 12},
        }
        for name, row in table.iterrows()
    ]
    y_axis = theme.axis(
        str(values.columns[0]) if lone else "",
        range=[0, max(1, values.max().max())],
        nticks=3,
    )
    x_axis = theme.named_axis(table.columns)
    # On a phone, a dozen bars fit only without their leading zeros and their axis.
    short = {
        index: {"texttemplate": [f"{name}<br>{value:.2f}".replace(">0.", ">.") for value in row]}
        for index, (name, row) in enumerate(table.iterrows())
    }
    crowded = {"data": short, "layout": {"yaxis": {"showticklabels": False}}}
    room_above = {"l": 10, "r": 10, "t": 46, "b": 10}
    meta = {"narrow": crowded} if table.size > 8 else {}
    return theme.figure(
        traces, height=300, margin=room_above, xaxis=x_axis, yaxis=y_axis, meta=meta
    )
