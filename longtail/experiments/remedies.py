"""Remedies as records. They hold parameters; `longtail.training` implements the slots."""

from dataclasses import dataclass, fields, replace
from typing import Literal

import numpy as np

from longtail.datasets import Dataset
from longtail.errors import InputError
from longtail.predictions import Array


@dataclass(frozen=True)
class Recipe:
    """How a remedy departs from plain training. Every default is 'no departure'."""

    transform: Literal["undersample", "smote"] | None = None
    augment: bool = False
    balanced_sampling: bool = False
    weight_power: float = 0.0
    """Loss weights n ** -power."""
    effective_beta: float = 0.0
    """Loss weights (1 - beta) / (1 - beta ** n)."""
    weights_from: float = 0.0
    """The share of the steps that pass before the loss weights apply."""
    prior_in_loss: bool = False
    focal_gamma: float = 0.0
    max_margin: float = 0.0
    cosine_scale: float = 0.0
    head: Literal["refit", "normalise"] | None = None
    """What is done to the last layer of the finished parent's run."""

    def departures(self) -> dict[str, object]:
        """Leaving defaults out means that a new slot changes no existing key."""
        values = ((slot, getattr(self, slot.name)) for slot in fields(self))
        return {slot.name: value for slot, value in values if value != slot.default}

    def class_weights(self, counts: Array) -> Array:
        rows = np.maximum(counts, 1).astype(float)
        beta = self.effective_beta
        return np.asarray(rows**-self.weight_power * (1 - beta) / (1 - beta**rows))

    def margins(self, counts: Array) -> Array:
        shape = np.maximum(counts, 1) ** -0.25
        return np.asarray(self.max_margin * shape / shape.max())


@dataclass(frozen=True)
class Remedy:
    id: str
    title: str
    idea: str
    formula: str
    """LaTeX; n is a class's training count, π its training share, z a logit, y the truth."""
    citation: str
    reflects: Literal["weighted", "uniform"]
    """The prior in its scores: the training counts times the loss weights, or uniform."""
    recipe: Recipe = Recipe()
    shift: float = 0.0
    """Subtracted, times log π, when the run is loaded. Such a remedy is never stored."""
    parent: str = "plain"
    """The remedy whose hidden layers it keeps, if its recipe has a `head`."""

    @property
    def trains_a_body(self) -> bool:
        """Whether its hidden layers are its own."""
        return not (self.recipe.head or self.shift)

    def prior(self, counts: Array) -> Array:
        if self.reflects == "uniform":
            mass = (counts > 0).astype(float)
        else:
            mass = counts * self.recipe.class_weights(counts)
        return np.asarray(mass / mass.sum())

    def unsuitable(self, dataset: Dataset) -> str | None:
        """Why this remedy cannot be used on a dataset, if it cannot."""
        if self.recipe.augment and not dataset.moves:
            return f"{self.id} flips and shifts images, and {dataset.label} has none."
        return None


MENON = "Menon et al. 2021, Long-tail learning via logit adjustment"
KANG = "Kang et al. 2020, Decoupling representation and classifier for long-tailed recognition"

_RECORDS = (
    Remedy(
        "plain",
        "No remedy",
        "Train in the ordinary way, with every row counting the same.",
        r"-\log p_y",
        "",
        "weighted",
    ),
    Remedy(
        "reweight",
        "Reweight (1/n)",
        "Weight each row's loss by 1/n, where n is the size of its class.",
        r"-\tfrac{1}{n_y}\log p_y",
        "",
        "uniform",
        Recipe(weight_power=1.0),
    ),
    Remedy(
        "reweight-sqrt",
        "Reweight (1/√n)",
        "Reweight more gently, by one over the square root of the class's size.",
        r"-\tfrac{1}{\sqrt{n_y}}\log p_y",
        "",
        "weighted",
        Recipe(weight_power=0.5),
    ),
    Remedy(
        "resample",
        "Resample",
        "Draw every class equally often in training, which repeats the rare rows.",
        r"P(\text{row}) \propto 1/n_y",
        "",
        "uniform",
        Recipe(balanced_sampling=True),
    ),
    Remedy(
        "logit-loss",
        "Logit adjustment, in training",
        "Give each class a head start as large as it is common, in training only, so that the "
        "network learns the evidence alone.",
        r"-\log \mathrm{softmax}(z + \log\pi)_y",
        MENON,
        "uniform",
        Recipe(prior_in_loss=True),
    ),
    Remedy(
        "retrain-head",
        "Reweight last layer",
        "Train with no remedy, then fit a new last layer with class weights.",
        r"\min_W -\tfrac{1}{n_y}\log p_y",
        "",
        "uniform",
        Recipe(head="refit", weight_power=1.0),
    ),
    Remedy(
        "post-hoc",
        "Logit adjustment, after training",
        "Train with no remedy, then lower each class's score by the log of how common it was.",
        r"\arg\max_c\, z_c - \log\pi_c",
        MENON,
        "uniform",
        shift=1.0,
    ),
    Remedy(
        "class-balanced",
        "Class-balanced loss",
        "Weight by the effective number of examples, which saturates.",
        r"-\tfrac{1-\beta}{1-\beta^{n_y}}\log p_y,\ \beta = 0.999",
        "Cui et al. 2019, Class-balanced loss based on effective number of samples",
        "weighted",
        Recipe(effective_beta=0.999),
    ),
    Remedy(
        "focal",
        "Focal loss",
        "Play down the examples that are already easy.",
        r"-(1-p_y)^2\log p_y",
        "Lin et al. 2017, Focal loss for dense object detection",
        "weighted",
        Recipe(focal_gamma=2.0),
    ),
    Remedy(
        "ldam-drw",
        "Wider margins (LDAM)",
        "Demand a wider margin for rare classes, and reweight late.",
        r"z_y = 30(\cos\theta_y - m_y),\ m_y \propto n_y^{-1/4}",
        "Cao et al. 2019, Learning imbalanced datasets with label-distribution-aware margin loss",
        "weighted",
        Recipe(cosine_scale=30.0, max_margin=0.5, effective_beta=0.999, weights_from=0.8),
    ),
    Remedy(
        "crt",
        "Resample last layer (cRT)",
        "Train with no remedy, then fit a new last layer on balanced batches.",
        r"\min_W -\log p_y,\ P(\text{row}) \propto 1/n_y",
        KANG,
        "uniform",
        Recipe(head="refit", balanced_sampling=True),
    ),
    Remedy(
        "tau-norm",
        "Equal weight lengths",
        "Train with no remedy, then give every class's weight vector the same length.",
        r"w_c / \lVert w_c \rVert^{\tau},\ \tau = 1,\ b = 0",
        KANG,
        "uniform",
        Recipe(head="normalise"),
    ),
    Remedy(
        "undersample",
        "Undersample",
        "Throw rows away until every class is as small as the smallest.",
        r"n_c \leftarrow \min_k n_k",
        "Lemaître et al. 2017, Imbalanced-learn",
        "uniform",
        Recipe(transform="undersample"),
    ),
    Remedy(
        "smote",
        "SMOTE",
        "Invent rare examples between near neighbours.",
        r"x + u\,(x' - x),\ u \sim U(0, 1)",
        "Chawla et al. 2002, SMOTE: synthetic minority over-sampling technique",
        "uniform",
        Recipe(transform="smote"),
    ),
    Remedy(
        "augment",
        "Augment the images",
        "Show each image shifted, and flipped or turned where its label allows.",
        r"-\log p_y(g(x)),\ g \text{ a random move}",
        "",
        "weighted",
        Recipe(augment=True),
    ),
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
CORE = tuple(REMEDIES)[:7]
USUAL_FOR_ESTIMATORS = ("plain", "reweight", "resample", "post-hoc", "undersample", "smote")
FOR_ESTIMATORS = (*USUAL_FOR_ESTIMATORS, "reweight-sqrt", "class-balanced")
"""These change only the rows, their weights or the scores, so they need no network."""


def find_remedy(name: str) -> Remedy:
    if name not in TRAINABLE:
        raise InputError(f"There is no remedy '{name}'. Choose from {', '.join(REMEDIES)}.")
    return TRAINABLE[name]
