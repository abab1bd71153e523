"""What a remedy's record holds. `longtail.training` implements the slots of its recipe."""

from dataclasses import dataclass, fields
from typing import Literal

import numpy as np

from longtail.datasets import Dataset
from longtail.predictions import Array

ESTIMATOR_SLOTS = {"transform", "balanced_sampling", "weight_power", "effective_beta"}
"""These change only the rows or their weights, so they need no network."""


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
        """The slots that are set. Leaving defaults out means that a new slot changes no key."""
        values = ((slot, getattr(self, slot.name)) for slot in fields(self))
        return {slot.name: value for slot, value in values if value != slot.default}

    def class_weights(self, counts: Array) -> Array:
        """Each class's weight in the loss, given its training rows."""
        rows = np.maximum(counts, 1).astype(float)
        beta = self.effective_beta
        return np.asarray(rows**-self.weight_power * (1 - beta) / (1 - beta**rows))

    def margins(self, counts: Array) -> Array:
        """Each class's LDAM margin, which is widest for the rarest."""
        shape = np.maximum(counts, 1) ** -0.25
        return np.asarray(self.max_margin * shape / shape.max())


@dataclass(frozen=True, kw_only=True)
class Remedy:
    """One remedy for imbalance: how it trains, and all that pages say of it."""

    id: str
    title: str
    idea: str
    formula: str
    """LaTeX; n is a class's training count, π its training share, z a logit, y the truth."""
    citation: str = ""
    source_prior: Literal["weighted", "uniform"]
    """The prior in its scores: the training counts times the loss weights, or uniform."""
    recipe: Recipe = Recipe()
    shift: float = 0.0
    """Subtracted, times log π, when the run is loaded. Such a remedy is never stored."""
    parent: str = "plain"
    """The remedy whose hidden layers it keeps, if its recipe has a `head`."""
    colour: str
    """One of Okabe and Ito's or Paul Tol's that shows on both white and black."""
    core: bool = False
    """Whether networks compare it when no remedy is named."""
    core_for_estimators: bool = False
    """Whether scikit-learn's learners do."""
    torch_code: str
    """The lines that a user pastes into their own loop. `test_snippets.py` runs them."""
    sklearn_code: str = ""
    """The same for scikit-learn, if it `suits_estimators`."""

    @property
    def suits_estimators(self) -> bool:
        """Whether it needs no network."""
        return self.recipe.departures().keys() <= ESTIMATOR_SLOTS

    @property
    def trains_a_body(self) -> bool:
        """Whether its hidden layers are its own."""
        return not (self.recipe.head or self.shift)

    def prior(self, counts: Array) -> Array:
        """The class shares that its scores reflect, given the training rows of each class."""
        if self.source_prior == "uniform":
            mass = (counts > 0).astype(float)
        else:
            mass = counts * self.recipe.class_weights(counts)
        return np.asarray(mass / mass.sum())

    def unsuitable(self, dataset: Dataset) -> str | None:
        """Why this remedy cannot be used on a dataset, if it cannot."""
        if self.recipe.augment and not dataset.augmentations:
            return f"{self.id} flips and shifts images, and {dataset.label} has none."
        return None
