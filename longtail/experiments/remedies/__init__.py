"""The remedies, in the order in which menus list them."""

from dataclasses import replace

from longtail.errors import InputError
from longtail.experiments.remedies import losses, sampling, second_stage
from longtail.experiments.remedies.record import Remedy

_RECORDS = (
    losses.PLAIN,
    losses.REWEIGHT,
    losses.REWEIGHT_SQRT,
    sampling.RESAMPLE,
    losses.LOGIT_LOSS,
    second_stage.RETRAIN_HEAD,
    second_stage.POST_HOC,
    losses.CLASS_BALANCED,
    losses.FOCAL,
    losses.LDAM_DRW,
    second_stage.CRT,
    second_stage.TAU_NORM,
    sampling.UNDERSAMPLE,
    sampling.SMOTE,
    sampling.AUGMENT,
)
REMEDIES = {remedy.id: remedy for remedy in _RECORDS}


def _swap(body: Remedy) -> Remedy:
    refit = REMEDIES["retrain-head"]
    if body.id == refit.parent:
        return refit
    return replace(
        refit,
        id=f"head-on-{body.id}",
        title=f"{refit.title}, after {body.title}",
        idea=f"Train with “{body.title}”, then fit a new last layer with class weights.",
        parent=body.id,
    )


SWAPS = {body.id: _swap(body) for body in _RECORDS if body.trains_a_body}
"""For each remedy with hidden layers of its own, the same balanced last layer on top of those."""
TRAINABLE = REMEDIES | {swap.id: swap for swap in SWAPS.values()}
"""A swap is a test of hidden layers, so it is trained by name, and offered in no menu."""
TITLES = {remedy.id: remedy.title for remedy in TRAINABLE.values()}
CORE = tuple(remedy.id for remedy in _RECORDS if remedy.core)
USUAL_FOR_ESTIMATORS = tuple(remedy.id for remedy in _RECORDS if remedy.core_for_estimators)
_WITHOUT_A_NETWORK = (remedy.id for remedy in _RECORDS if remedy.suits_estimators)
FOR_ESTIMATORS = tuple(dict.fromkeys((*USUAL_FOR_ESTIMATORS, *_WITHOUT_A_NETWORK)))


def find_remedy(name: str) -> Remedy:
    """The remedy with this id, or an error that lists them all."""
    if name not in TRAINABLE:
        raise InputError(f"There is no remedy '{name}'. Choose from {', '.join(REMEDIES)}.")
    return TRAINABLE[name]
