"""What prior should the model assume?"""

from dataclasses import replace

import numpy as np
import pandas as pd

from longtail.analysis.decisions.request import Request
from longtail.analysis.evaluation import sweeps
from longtail.analysis.evaluation.diagnostics import Flip, typical_flip
from longtail.analysis.evaluation.result import Result
from longtail.analysis.metrics.catalogue import HEADLINE
from longtail.charts import classes, curves
from longtail.panels import figures
from longtail.panels.panel import Frame, Frames, Panel, Sheet, Tile, live
from longtail.panels.question import NO_RANKING, Scope, UnanswerableError, result_for
from longtail.predictions import Array, Comparison, frequency_order
from longtail.text import percent
from longtail.wording.names import called
from longtail.wording.priors import (
    ALREADY_ASSUMED,
    flip_sentence,
    overturning_sentence,
    tau_sentence,
)
from longtail.wording.thresholds import adjusted_cut_sentence
from longtail.wording.verdict import sample_size_caption


def _adjusting(comparison: Comparison, request: Request, *_: str) -> tuple[Comparison, Request]:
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
    suits=lambda test: test.probabilistic,
    explores=("assume", "tau"),
    no_queue=True,
    prepare=_adjusting,
)


def _at(result: Result, tau: float) -> Result:
    return result_for(result.comparison, replace(result.request, tau=tau))


def _taus(result: Result) -> tuple[float, ...]:
    return tuple(sorted({*sweeps.tau_stops(result.comparison), result.request.strength}))


def _tau_sweep(result: Result) -> pd.DataFrame:
    comparison, request, taus = result.comparison, result.request.without("tau"), _taus(result)
    return comparison.memo((request, taus), lambda: sweeps.tau_sweep(comparison, request, taus))


def _added(result: Result, name: str, tau: float) -> Array:
    """What the adjustment adds to each class's logit. It is −∞ for one that it rules out."""
    none = np.zeros(len(result.comparison.classes))
    offsets = [_at(result, each).rule(name).transform.offsets for each in (0.0, tau)]
    before, after = (none if each is None else each for each in offsets)
    return after - np.where(np.isfinite(before), before, 0)


def _nothing_to_correct(result: Result, name: str) -> bool:
    added = _added(result, name, 1.0)[result.comparison.frequencies > 0]
    return bool(np.isfinite(added).all() and np.ptp(added) < 1e-9)


def _frames(result: Result) -> Frames:
    (name,) = result.names
    sweep, bands = _tau_sweep(result), figures.bands(result)
    rows = sweep.to_dict("index")
    # Not the row for τ = 0, where a class with no training rows is masked already.
    before = sweeps.headline(result_for(result.comparison, result.request.without("assume", "tau")))
    idle = _nothing_to_correct(result, name) and rows[0.0]["accuracy"] == before["accuracy"]
    stops = [
        Frame(
            tau,
            f"{tau:g}",
            ALREADY_ASSUMED if idle else tau_sentence(result, tau, before, row),
            tiles=[Tile(metric.phrase, percent(row[metric.id])) for metric in HEADLINE],
            figure=classes.adjusted(bands, before["recall"], row["recall"]),
        )
        for tau, row in rows.items()
    ]
    return Frames("tau", "Adjustment τ", stops)


@SCOPE.question("What prior should the model assume?")
def adjusting(result: Result) -> Panel:
    """Each class's accuracy under a prior adjustment, with a frame for each τ."""
    (name,) = result.names
    key = ("frames", result.request.without("tau"), _taus(result))
    frames = result.comparison.memo(key, lambda: _frames(result))
    captions = [
        f"{called(result, name)}: {sample_size_caption(result)}",
        adjusted_cut_sentence(result, name, "adjusted"),
    ]
    if result.request.goal:
        captions.append(
            "The goal chooses its threshold afresh at every τ, which undoes much of it."
        )
    return live(frames, frames.index(result.request.strength), captions=captions, ships=name)


@SCOPE.question("The adjustment by hand")
def by_hand(result: Result, rare: str, common: str) -> Panel:
    """What the adjustment adds to each class's logit, worked out for two of them."""
    (name,) = result.names
    classes, counts = result.comparison.classes, result.comparison.frequencies
    tau, shares = result.request.strength, counts / counts.sum()
    added = _added(result, name, tau)
    with np.errstate(divide="ignore"):
        columns = {"n": counts, "π": shares, "log π": np.log(shares), "added": added}
    table = pd.DataFrame(columns, pd.Index(classes, name="class")).iloc[frequency_order(counts)]
    shown = {
        "Training rows n": table["n"].map("{:,.10g}".format),
        "Share π": table["π"].map("{:#.3g}".format),
        "log π": table["log π"].map(_logit_text),
        "Added": table["added"].map(_logit_text),
    }
    of_rare, of_common = (table.loc[each].to_dict() for each in (rare, common))
    lead, formulas = of_rare["added"] - of_common["added"], []
    # In the usual case, p is π and the uniform q cancels.
    if np.isfinite(lead) and np.isclose(lead, tau * (of_common["log π"] - of_rare["log π"])):
        formulas.append(
            rf"\tau\,(\log\pi_\text{{common}} - \log\pi_\text{{rare}}) = {tau:g} \times "
            rf"\ln\frac{{{of_common['n']:.10g}}}{{{of_rare['n']:.10g}}} = {lead:.2f}"
        )
    return Panel(
        overturning_sentence(tau, rare, common, lead),
        formulas=formulas,
        sheet=Sheet(pd.DataFrame(shown).head(1000), table.reset_index(), "adjustment.csv"),
        captions=[
            "Each logit has τ × (log q − log p) added, in natural logs. p is the prior that the "
            "scores reflect, which is π unless they were rebalanced or calibrated. q is the "
            f"assumed prior. A uniform one has log q = {_logit_text(-np.log(len(classes)))} for "
            "every class, which changes no decision."
        ],
    )


@SCOPE.question("One prediction that flips, with the arithmetic")
def flip(result: Result) -> Panel:
    """One test row whose decision the adjustment changes, with its logits."""
    (name,) = result.names
    found, tau = typical_flip(_at(result, 0.0), result, name), result.request.strength
    if found is None:
        return Panel(captions=["No prediction changes at this setting."])
    arithmetic, terms = _arithmetic(found, tau, result.from_multiclass)
    decider = "The larger total wins."
    if result.request.acts_on_prices:
        decider = "The totals give the probabilities, by which the prices choose."
    elif result.rule(name).threshold not in (None, 0.5):
        decider = "The gap between the totals is the log-odds that the threshold is applied to."
    images = result.comparison.images
    return Panel(
        flip_sentence(found, result.seed, result.comparison.weighted),
        pictures={found.truth: images.strip([found.row])} if images else {},
        sheet=Sheet(arithmetic),
        captions=[terms, decider],
    )


def _arithmetic(found: Flip, tau: float, from_multiclass: bool) -> tuple[pd.DataFrame, str]:
    """A flip's sums as a table, and what its terms mean."""
    rows = []
    for logit, total in zip(found.before, found.after, strict=True):
        added = total - logit if np.isfinite(total) else total
        term = (
            f"({_logit_text(added)})"
            if from_multiclass
            else f"{tau:g} × ({_logit_text(added / tau)})"
        )
        rows.append((_logit_text(logit), f"+ {term}", f"= {_logit_text(total)}"))
    columns = ["logit z", "τ × (log q − log p)", "total"]
    terms = "p is the prior that the scores already reflect, and q is the assumed prior."
    if from_multiclass:
        columns = ["pooled logit", "change", "total"]
        terms += (
            " Each class's logit gains its own τ × (log q − log p), and each side then pools its "
            "classes. So a side's change differs from row to row."
        )
    if not np.isfinite(found.after).all():
        terms += " A share of 0 has a log of −∞, which rules a class out."
    return pd.DataFrame(rows, found.decisions, columns), terms


def _logit_text(value: float) -> str:
    return f"{value:.2f}".replace("-", "−") if np.isfinite(value) else "−∞"


@SCOPE.question("What does the head pay for the tail?")
def trade(result: Result) -> Panel:
    """Tail accuracy against head accuracy, along τ and along any boundary shift."""
    comparison, request = result.comparison, result.request.without("assume", "tau")
    shifts = comparison.memo(("shifts", request), lambda: sweeps.shift_sweep(comparison, request))
    figure = curves.head_tail_trade(shifts, _tau_sweep(result), result.request.strength)
    return Panel(figures=[figure])
