"""What prior should the model assume?"""

from dataclasses import replace

import numpy as np
import pandas as pd

from longtail.analysis.decisions.request import Request
from longtail.analysis.evaluation import sweeps
from longtail.analysis.evaluation.result import Result
from longtail.charts import curves
from longtail.panels import figures
from longtail.panels.panel import Frames, Panel, Sheet
from longtail.panels.question import NO_RANKING, Scope, UnanswerableError, result_for
from longtail.predictions import Comparison
from longtail.text import percent, short_names
from longtail.wording.priors import ALREADY_ASSUMED, flip_sentence, tau_sentence
from longtail.wording.thresholds import adjusted_cut_sentence
from longtail.wording.verdict import footing


def _adjusting(comparison: Comparison, request: Request) -> tuple[Comparison, Request]:
    """With no adjustment asked for, this page shows the usual one."""
    test = comparison.first.test
    if not test.probabilistic:
        raise UnanswerableError(
            f"{next(iter(comparison.models))} has predictions of kind '{test.kind}'. Adjusting a "
            "prior takes a probability or a logit for every class."
        )
    if comparison.train_counts is None:
        raise UnanswerableError(
            "A prediction file does not say what its model was trained on. Enter the training "
            "counts to unlock this page."
        )
    return comparison, replace(request, assume=request.assume or "uniform")


SCOPE = Scope(
    NO_RANKING | {"best_shift": "Here you move the boundary yourself."},
    one_model=True,
    prepare=_adjusting,
)


def _at(result: Result, tau: float) -> Result:
    return result_for(result.comparison, replace(result.request, tau=tau))


def _tau_sweep(result: Result) -> pd.DataFrame:
    comparison, request = result.comparison, result.request.without("tau")
    taus = tuple(sorted({*sweeps.tau_stops(comparison), result.request.strength}))
    return comparison.memo((request, taus), lambda: sweeps.tau_sweep(comparison, request, taus))


def _nothing_to_correct(result: Result, name: str) -> bool:
    none = np.zeros(len(result.comparison.classes))
    offsets = [_at(result, tau).rule(name).transform.offsets for tau in (0.0, 1.0)]
    before, after = (none if each is None else each for each in offsets)
    possible = np.isfinite(before)
    return bool(np.ptp(after[possible] - before[possible]) < 1e-9)


@SCOPE.question("What prior should the model assume?")
def adjusting(result: Result) -> Panel:
    (name,) = result.names
    sweep, bands = _tau_sweep(result), figures.bands(result)
    rows = sweep.to_dict("index")
    # Not the row for τ = 0, where a class with no training rows is masked already.
    before = sweeps.headline(result_for(result.comparison, result.request.without("assume", "tau")))
    if _nothing_to_correct(result, name) and rows[0.0]["accuracy"] == before["accuracy"]:
        sentences = [ALREADY_ASSUMED] * len(rows)
    else:
        sentences = [tau_sentence(result, tau, before, row) for tau, row in rows.items()]
    frames = Frames(
        "tau",
        "τ",
        values=list(rows),
        stops=[f"{tau:g}" for tau in rows],
        index=list(rows).index(result.request.strength),
        sentences=sentences,
        tiles={m.phrase: [percent(value) for value in sweep[m.id]] for m in sweeps.HEADLINE},
        bars={
            "names": short_names(bands.names, 18),
            "colours": bands.colours,
            "before": bands.mean(before["recall"]).round(3),
            "heights": [bands.mean(recall).round(3) for recall in sweep["recall"]],
            "caption": "Accuracy in each class. Dashes mark it before adjustment.",
        },
    )
    captions = [f"{name}: {footing(result)}", adjusted_cut_sentence(result, name, "adjusted")]
    if result.request.goal:
        captions.append(
            "The goal chooses its threshold afresh at every τ, which undoes much of it."
        )
    return Panel(sentences[frames.index], frames=frames, captions=captions, ships=name)


@SCOPE.question("One prediction that flips, with the arithmetic")
def flip(result: Result) -> Panel:
    (name,) = result.names
    found, tau = result.flip_from(_at(result, 0.0), name), result.request.strength
    if found is None:
        return Panel(captions=["No prediction changes at this setting."])
    rows = [
        (f"{logit:.2f}", f"+ {tau:g} × ({offset / tau:.2f})", f"= {logit + offset:.2f}")
        for logit, offset in zip(found.logits, found.offsets, strict=True)
    ]
    arithmetic = pd.DataFrame(rows, found.decisions, ["logit z", "τ × (log q − log p)", "total"])
    decider = "The larger total wins."
    if result.rule(name).threshold not in (None, 0.5):
        decider = "The gap between the totals is the log-odds that the threshold is applied to."
    return Panel(
        flip_sentence(found, result.seed),
        pictures={found.truth: [found.row]},
        sheet=Sheet(arithmetic),
        captions=[
            "p is the prior that the scores already reflect, and q is the assumed prior.",
            decider,
        ],
    )


@SCOPE.question("What does the head pay for the tail?")
def trade(result: Result) -> Panel:
    comparison, request = result.comparison, result.request.without("assume", "tau")
    shifts = comparison.memo(("shifts", request), lambda: sweeps.shift_sweep(comparison, request))
    figure = curves.head_tail_trade(shifts, _tau_sweep(result), result.request.strength)
    return Panel(figures=[figure])
