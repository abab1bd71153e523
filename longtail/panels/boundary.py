"""Why does the boundary move?"""

from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache

import numpy as np
from scipy.special import logit

from longtail.analysis.decisions.request import Request
from longtail.charts import plane, theme
from longtail.charts.losses import against_position
from longtail.examples.gaussians import ON_POINTS, Errors, TwoGaussians
from longtail.experiments.remedies import TITLES
from longtail.panels.panel import Frame, Frames, Panel, Tile, live
from longtail.panels.question import without_models
from longtail.text import count, percent, share_text
from longtail.wording.priors import boundary_sentence, minimum_sentence, refitted_sentence

REMEDY_LABELS = {name: TITLES[name] for name in ON_POINTS}
MEASURES = {
    "false_negative_rate": "rare missed",
    "false_positive_rate": "common flagged",
    "overall": "error",
    "balanced": "balanced error",
}
VIEWS = {"points": "Points", "loss": "Loss"}


def moving(world: TwoGaussians, remedy: str, tau: float, show: str, request: Request) -> Panel:
    """The two Gaussians' points or losses, with a frame for each τ."""
    taus = tuple(sorted({*(step / 10 for step in range(21)), tau}))
    frames = (_loss_frames if show == "loss" else _frames)(world, remedy, taus)
    accurate = world.errors(world.optimum(world.prevalence))
    balanced = world.errors(world.optimum(0.5))
    exactly = (
        f"Exactly: the most accurate rule has error {percent(accurate.overall, 2)} and balanced "
        f"error {percent(accurate.balanced, 2)}. The best balanced error is "
        f"{percent(balanced.balanced, 2)}, and τ = 1 aims for it."
    )
    settings = (
        f"{TITLES[remedy]}: two Gaussian classes, {share_text(world.prevalence)} rare, "
        f"separation {world.distance:g}"
    )
    panel = live(
        frames,
        frames.index(tau),
        captions=[
            _how_it_slides(remedy) if show == "loss" else _what_is_drawn(world, remedy),
            exactly,
        ],
        settings=settings,
    )
    return without_models("Why does the boundary move?", panel, request)


def _how_it_slides(remedy: str) -> str:
    of_tau = "τ adds to the common class's logit in the loss, which puts the minimum at its line."
    if remedy != "plain":
        of_tau = "τ adjusts the first fit and not the remedy's, so here it moves only its own line."
    return (
        "The line slides without turning, and at 0 it is halfway between the classes' centres. A "
        f"class's loss is its points' part of the mean. {of_tau}"
    )


def _what_is_drawn(world: TwoGaussians, remedy: str) -> str:
    cloud = world.treated(remedy)
    if dropped := int((cloud.weights == 0).sum()):
        return f"The faded dots are the {count(dropped, 'common point')} thrown away."
    if invented := len(cloud.invented):
        drawn = f", of which {plane.MOST_INVENTED} are drawn" * (invented > plane.MOST_INVENTED)
        return f"SMOTE adds {count(invented, 'point')}{drawn}. Each lies between two rare ones."
    if (weight := cloud.weights.max()) > 1:
        return f"A dot's area is its weight: each rare point counts {weight:.3g} times."
    return ""


@lru_cache(maxsize=32)
def _frames(world: TwoGaussians, remedy: str, taus: tuple[float, ...]) -> Frames:
    cloud = world.treated(remedy)
    refitted = None if remedy == "plain" else cloud.fit()
    adjusted = [world.fitted(tau) for tau in taus]
    charts = plane.boundaries(
        cloud,
        world.distance + 3,
        world.optimum(world.prevalence),
        world.optimum(0.5),
        world.fitted(),
        (remedy, refitted) if refitted else None,
        adjusted,
    )
    start, stops = world.errors(world.fitted()), []
    for tau, line, chart in zip(taus, adjusted, charts, strict=True):
        now = world.errors(line)
        answer = boundary_sentence(world.prevalence, tau, start, now)
        tiles = _tiles(now, "adjusted", theme.ADJUSTED, MEASURES)
        if refitted and world.prevalence < 0.5:
            treated = world.errors(refitted)
            answer = refitted_sentence(remedy, tau, start, treated, now)
            both = ("false_negative_rate", "balanced")
            tiles = _tiles(treated, "refitted", theme.model_colours([remedy])[remedy], both)
            tiles += _tiles(now, "adjusted", theme.ADJUSTED, both)
        stops.append(Frame(tau, f"{tau:g}", answer, tiles=tiles, figure=chart))
    return Frames("tau", "Adjustment τ", stops)


@lru_cache(maxsize=32)
def _loss_frames(world: TwoGaussians, remedy: str, taus: tuple[float, ...]) -> Frames:
    """The same stops, with the loss in place of the points."""
    cloud, fitted, treated = world.treated("plain"), world.fitted(), world.treated(remedy)
    refitted, log_odds = treated.fit(), -float(logit(world.prevalence))
    reach = max(abs(world.fitted(tau).position) for tau in (0, taus[-1])) + 1
    positions = np.linspace(-reach, reach, 61).round(4)
    unaided = cloud.losses(fitted, positions)
    reweighed = treated.losses(refitted, positions)
    lowest_sums = ((each.common + each.rare).min() for each in (unaided, reweighed))
    top = 4 * max(lowest_sums)
    stops = []
    for frame, tau in zip(_frames(world, remedy, taus).stops, taus, strict=True):
        losses = cloud.losses(fitted, positions, tau * log_odds) if remedy == "plain" else reweighed
        adjusted = tau, world.fitted(tau).position
        chart = against_position(positions, losses, unaided, top, *adjusted)
        answer = minimum_sentence(world.prevalence, remedy, tau, unaided.lowest, losses.lowest)
        stops.append(replace(frame, answer=answer, figure=chart))
    return Frames("tau", "Adjustment τ", stops)


def _tiles(errors: Errors, line: str, colour: str, measures: Iterable[str]) -> list[Tile]:
    return [
        Tile(f"{line}: {MEASURES[name]}", percent(getattr(errors, name)), colour)
        for name in measures
    ]


def arithmetic(world: TwoGaussians, tau: float) -> Panel:
    """The fitted line's equation, and what τ adds to it."""
    rare = world.prevalence
    line, moved = world.fitted(), world.fitted(tau)
    return Panel(
        formulas=[
            rf"\text{{fitted: rare if }} {line.a:.2f}\,x {line.b:+.2f}\,y {line.c:+.2f} \ge 0",
            rf"\text{{adjusted constant: }} {line.c:.2f} + {tau:g} \times "
            rf"\ln\frac{{{1 - rare:g}}}{{{rare:g}}} = {moved.c:.2f}",
        ],
        captions=[
            "A logistic regression is fitted to the 2,000 points. The adjustment changes only its "
            "constant, so the line slides and never turns."
        ],
    )
