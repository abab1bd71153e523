"""What adjusting a prior, or calibrating, does."""

import math
from collections.abc import Mapping
from typing import Any

from longtail.analysis.evaluation.diagnostics import Flip
from longtail.analysis.evaluation.result import Result
from longtail.analysis.metrics.catalogue import METRICS
from longtail.examples.gaussians import Errors
from longtail.text import count, percent, signed
from longtail.wording.names import the_model
from longtail.wording.verdict import measured

ALREADY_ASSUMED = (
    "These scores already reflect the assumed prior, so there is nothing to correct, whatever τ is."
)


def tau_sentence(
    result: Result, tau: float, before: Mapping[str, Any], after: Mapping[str, Any]
) -> str:
    """What an adjustment does to accuracy and to balanced accuracy.

    `before` and `after` hold the headline metrics without the adjustment, and at `tau`.
    """
    balanced = measured(result, METRICS["balanced_accuracy"])
    if tau == 0 and after["balanced_accuracy"] == before["balanced_accuracy"]:
        return (
            f"At τ = 0 nothing is adjusted: accuracy is {percent(after['accuracy'])} and "
            f"{balanced} {percent(after['balanced_accuracy'])}."
        )
    first, second = (_move(before[each], after[each]) for each in ("balanced_accuracy", "accuracy"))
    accuracy = "so does accuracy" if first == second else f"accuracy {second}"
    return f"At τ = {tau:g}, {balanced} {first}, and {accuracy}. Nothing was retrained."


def _move(old: float, new: float) -> str:
    if percent(old) == percent(new):
        return f"stays at {percent(old)}"
    return f"{'rises' if new > old else 'falls'} from {percent(old)} to {percent(new)}"


def overturning_sentence(tau: float, one: str, other: str, lead: float) -> str:
    """How large a lead between two classes the adjustment overturns.

    `lead` is how much more the adjustment adds to `one`'s logit than to the `other`'s.
    """
    start = f"At τ = {tau:g}, the adjustment"
    gainer, loser = (one, other) if lead > 0 else (other, one)
    if math.isnan(lead):
        return f"{start} rules out both {one} and {other}."
    if math.isinf(lead):
        return f"{start} rules out {loser}, whatever its lead."
    if not round(lead, 2):
        return f"{start} adds the same to {one} and to {other}, so it overturns no lead."
    return (
        f"{start} adds {abs(lead):.2f} more to the logit of {gainer} than to that of {loser}. "
        f"Wherever {loser} led by less than that, {gainer} is now ahead of it."
    )


def flip_sentence(flip: Flip, seed: int | None, weighted: bool = False) -> str:
    """One row's changed decision, and how many rows turned right and wrong."""
    whose = "In all" if seed is None else f"For the network of seed {seed}"
    unequal = " Rows differ in weight, so these counts do not give the change in accuracy."
    return (
        f"Test row {flip.row + 1:,} is {flip.truth}. The model said {flip.decisions[0]}, and now "
        f"says {flip.decisions[1]}. {whose}, {count(flip.fixed, 'test row')} turned right and "
        f"{flip.broken:,} turned wrong.{unequal if weighted else ''}"
    )


def calibration_sentence(name: str, before: Result, after: Result) -> str:
    """How far off the probabilities are, before calibration and after."""
    old, new = (100 * result.value(name, "ece") for result in (before, after))
    binarisation = after.binarisation
    of = (
        f" of {binarisation.positive_name}" if binarisation and binarisation.from_multiclass else ""
    )
    return (
        f"{the_model(after, name)} gives probabilities{of} that are off by {old:.1f} points on "
        f"average. After calibration, they are off by {new:.1f}."
    )


def estimate_sentence(misplaced: float, unlabelled_rows: int) -> str:
    """Which rows a prior was estimated from, and how far off it is if that is known."""
    if unlabelled_rows:
        return (
            f"Estimated from the file's {count(unlabelled_rows, 'unlabelled row')}. Their true mix "
            "is unknown: the grey bars are the deployment prior."
        )
    return (
        f"The test rows' labels were hidden. The estimate misplaces {percent(misplaced)} of the "
        "cases. Try another deployment prior."
    )


def wrong_prior_sentence(told: float, worst: float) -> str:
    """The accuracy under the true prior, and under the worst assumed one."""
    return (
        f"Told the true mix, the calibrated model is {percent(told)} accurate. Under the worst "
        f"assumption here, it is {percent(worst)}."
    )


def boundary_sentence(prevalence: float, tau: float, fitted: Errors, adjusted: Errors) -> str:
    """What the two Gaussians' fitted boundary gets wrong, and the adjusted one misses."""
    if prevalence == 0.5:
        return (
            "With equal classes nothing pushes the boundary: the fitted boundary misses "
            f"{_misses(fitted)} of one and {percent(fitted.false_positive_rate, 0)} of the other."
        )
    return (
        "Giving up rare cases is the cheap way to be right, so the fitted boundary misses "
        f"{_misses(fitted)} of them. At τ\u00a0=\u00a0{tau:g}, the adjusted one misses "
        f"{_misses(adjusted)}."
    )


def _misses(errors: Errors) -> str:
    return percent(errors.false_negative_rate, 0)


_AFTER = {
    "reweight": "With the rare points weighted up",
    "undersample": "With common points thrown away",
    "smote": "With SMOTE's new points",
}


def minimum_sentence(prevalence: float, remedy: str, tau: float, first: float, now: float) -> str:
    """Where the two Gaussians' loss is lowest, at first and now."""
    if prevalence == 0.5:
        return f"Equal classes pull alike, and the loss is lowest at {signed(first, 2)}."
    ground = f"the {'rare' if first > 0 else 'common'} class's ground"
    start = (
        f"With {(1 - prevalence) / prevalence:.3g} common points to each rare one, the loss is "
        f"lowest at {signed(first, 2)}, in {ground}."
    )
    if remedy == "plain" and tau == 0:
        return start
    cause = _AFTER.get(remedy, f"At τ\u00a0=\u00a0{tau:g}")
    return f"{start} {cause}, the minimum moves to {signed(now, 2)}."


def refitted_sentence(
    remedy: str, tau: float, fitted: Errors, refitted: Errors, adjusted: Errors
) -> str:
    """What a refitted boundary between the Gaussians misses, beside an adjusted one."""
    return (
        f"{_AFTER[remedy]}, the refitted boundary misses {_misses(refitted)} of the rare "
        f"class, where the first fit missed {_misses(fitted)}. At τ\u00a0=\u00a0{tau:g}, the "
        f"adjusted one misses {_misses(adjusted)} with no refitting."
    )
