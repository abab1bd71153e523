"""A network's training, played back: curves against the step, beside each class's accuracy."""

import numpy as np

from longtail.analysis.evaluation.training_curves import TrainingCurves
from longtail.charts import theme
from longtail.charts.bands import Bands
from longtail.predictions import Array

_OVERALL = theme.HANDLE
_ON_ACCURACY, _ON_LOSS = {"xaxis": "x2", "yaxis": "y2"}, {"xaxis": "x3", "yaxis": "y3"}
_LEFT = [0, 0.34]


def replay(bands: Bands, curves: TrainingCurves) -> theme.Spec:
    """A network's training as an animation, which stands at its end until it is played."""
    steps, has_loss = curves.steps, curves.loss is not None
    moments = [_moment(bands, curves, place) for place in range(len(steps))]
    looks = [
        {"type": "bar", "x": bands.positions, "marker": {"color": bands.colours}},
        _now([_OVERALL, theme.TAIL]) | _ON_ACCURACY,
        _now([_OVERALL]) | _ON_LOSS,
    ]
    traces = [look | numbers for look, numbers in zip(looks, moments[-1], strict=False)]
    traces += [
        theme.line(steps, curves.accuracy.round(4), "overall", _OVERALL, **_ON_ACCURACY),
        theme.line(steps, curves.tail_accuracy.round(4), "tail", theme.TAIL, **_ON_ACCURACY),
    ]
    beside_the_end = {"xref": "x2 domain", "yref": "y2", "xanchor": "left", "xshift": 8}
    levels = np.nan_to_num([curves.accuracy[-1], curves.tail_accuracy[-1]])
    overall_level, tail_level = theme.spread_labels(levels, 0.2, (0, 1))
    axes = {
        "xaxis2": _step_axis(steps, "y2", labelled=not has_loss),
        "yaxis2": theme.share_axis(
            "Accuracy", domain=[0.5 * has_loss, 1], anchor="x2", tickvals=[0, 0.5, 1]
        ),
    }
    # On a phone, the curves go above the bars.
    whole_width = {"domain": [0, 0.86]}
    narrow_layout = {
        "height": 700,
        "xaxis": {"domain": [0, 1], "tickangle": -90},
        "xaxis2": whole_width,
        "yaxis2": {"domain": [0.76 if has_loss else 0.55, 1]},
        "sliders": {0: {"x": 0.3, "len": 0.7}},
    }
    if curves.loss is not None:
        traces.append(theme.line(steps, curves.loss.round(4), "loss", _OVERALL, **_ON_LOSS))
        axes["xaxis3"] = _step_axis(steps, "y3", labelled=True)
        axes["yaxis3"] = theme.axis(
            "Test loss", domain=[0, 0.4], anchor="x3", range=[0, 1.05 * curves.loss.max()], nticks=3
        )
        narrow_layout |= {"xaxis3": whole_width, "yaxis3": {"domain": [0.55, 0.71]}}

    chart = bands.figure(
        traces,
        height=430,
        tilted=True,
        narrow={"layout": narrow_layout},
        yaxis=theme.share_axis(tickvals=[0, 0.5, 1], side="right"),
        annotations=[
            theme.label(1, overall_level, "<b>overall</b>", _OVERALL, **beside_the_end),
            theme.label(1, tail_level, "<b>tail</b>", theme.TAIL, **beside_the_end),
        ],
        **axes,
        **_player(steps),
    )
    layout = chart["layout"]
    layout["xaxis"]["domain"], layout["hovermode"] = [0.45, 1], False
    narrow_layout["yaxis"] = {"domain": [layout["yaxis"]["domain"][0], 0.42]}
    layout["meta"]["narrow"]["layout"] |= narrow_layout
    chart["frames"] = [
        {"name": str(step), "data": moment} for step, moment in zip(steps, moments, strict=True)
    ]
    return chart


def _moment(bands: Bands, curves: TrainingCurves, place: int) -> list[theme.Spec]:
    """What moves: the bars, and a dot on each curve."""
    step = int(curves.steps[place])
    accuracies = np.array([curves.accuracy[place], curves.tail_accuracy[place]])
    moving: list[theme.Spec] = [
        {"type": "bar", "y": bands.mean(curves.recall[place]).round(4)},
        {"x": [step, step], "y": accuracies.round(4)},
    ]
    if curves.loss is not None:
        moving.append({"x": [step], "y": curves.loss[[place]].round(4)})
    return moving


def _now(colours: list[str]) -> theme.Spec:
    marker = {"color": colours, "size": 14, "line": {"width": 0}}
    return {"type": "scatter", "mode": "markers", "marker": marker, "cliponaxis": False}


def _step_axis(steps: Array, anchor: str, labelled: bool) -> theme.Spec:
    """Logarithmic, as the checkpoints are."""
    ends = np.log10([steps[0], max(steps[-1], steps[0] + 1)]).tolist()
    return theme.axis(
        "Training step" * labelled,
        type="log",
        range=ends,
        tickvals=[10**power for power in range(6)],
        showticklabels=labelled,
        domain=_LEFT,
        anchor=anchor,
    )


def _player(steps: Array) -> theme.Spec:
    def jump(frames: list[str] | None, pause: int) -> list[object]:
        timing = {
            "frame": {"duration": pause, "redraw": False},
            "transition": {"duration": pause * 0.8},
        }
        return [frames, {"mode": "immediate", **timing}]

    above = {"y": 1.04, "yanchor": "bottom"}
    button = {
        "type": "buttons",
        "buttons": [{"label": "▶ Play", "method": "animate", "args": jump(None, 380)}],
        "x": 0,
        "xanchor": "left",
        "showactive": False,
        "bgcolor": "#DCE8F5",
        "font": {"color": "#0B3C68"},
    }
    slider = {
        "steps": [
            {"label": f"{step:,}", "method": "animate", "args": jump([str(step)], 0)}
            for step in steps
        ],
        "active": len(steps) - 1,
        "x": 0.1,
        "len": 0.33,  # above the curves, where its labels cannot be taken for the bars'
        "pad": {"t": 0},
        "currentvalue": {"prefix": "Step ", "offset": 2},
        "font": {"size": 14},
    }
    return {"updatemenus": [button | above], "sliders": [slider | above]}
