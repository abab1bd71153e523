"""Why does the boundary move?"""

from longtail.analysis.decisions.request import Request
from longtail.charts import teaching
from longtail.panels.panel import Frames, Panel
from longtail.panels.question import without_models
from longtail.teaching.gaussians import TwoGaussians
from longtail.text import percent
from longtail.wording.priors import boundary_sentence

MEASURES = {
    "missed": "rare class missed",
    "false_alarms": "common class flagged",
    "overall": "error",
    "balanced": "balanced error",
}


def tau_of(request: Request) -> float:
    return request.tau if request.tau is not None and 0 <= request.tau <= 2 else 0.5


def moving(world: TwoGaussians, request: Request) -> Panel:
    tau = tau_of(request)
    frames = _frames(world, tau)
    most_accurate, best_balanced = world.optimum(world.prevalence), world.optimum(0.5)
    figure = teaching.plane(
        *world.sample, world.fitted(), world.fitted(tau), most_accurate, best_balanced
    )
    accurate, balanced = world.errors(most_accurate), world.errors(best_balanced)
    caption = (
        f"Exactly: the most accurate rule has error {percent(accurate.overall, 2)} and balanced "
        f"error {percent(accurate.balanced, 2)}. The best balanced error is "
        f"{percent(balanced.balanced, 2)}, and τ = 1 aims for it."
    )
    panel = Panel(
        frames.sentences[frames.index], frames=frames, figures=[figure], captions=[caption]
    )
    return without_models("Why does the boundary move?", panel, request.without("tau"))


def _frames(world: TwoGaussians, tau: float) -> Frames:
    taus = sorted({*(step / 10 for step in range(21)), tau})
    start = world.errors(world.fitted())
    errors = [world.errors(world.fitted(stop)) for stop in taus]
    return Frames(
        "tau",
        "τ",
        values=taus,
        stops=[f"{stop:g}" for stop in taus],
        index=taus.index(tau),
        sentences=[
            boundary_sentence(world.prevalence, stop, start.missed, start.false_alarms, now.missed)
            for stop, now in zip(taus, errors, strict=True)
        ],
        tiles={
            label: [percent(getattr(each, name)) for each in errors]
            for name, label in MEASURES.items()
        },
    )


def arithmetic(world: TwoGaussians, request: Request) -> Panel:
    tau, rare = tau_of(request), world.prevalence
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
