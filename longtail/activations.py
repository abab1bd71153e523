"""What a trained network's last hidden layer makes of its rows, from its cached weights.

It is in NumPy, since the dashboard's process never imports torch.
"""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from longtail.analysis.evaluation.feature_shortfall import Hidden, HiddenRows, row_shortfalls
from longtail.datasets.base import Rows, Split, first_of_each_class
from longtail.estimators.rebalancing import resampled
from longtail.experiments.features import features_for
from longtail.experiments.learners import CNN, CNN_LARGEST_SIDE, HIDDEN
from longtail.experiments.source import NotTrainedError
from longtail.experiments.spec import Experiment, RunSpec
from longtail.predictions import Array, Comparison, head_and_tail
from longtail.store.entry import weights_of
from longtail.store.runs import RunStore

Weights = dict[str, Array]
ROWS_AT_ONCE = 256


@dataclass(frozen=True)
class Networks:
    """An experiment's trained networks. Under cross-validation, a run has one for each fold."""

    experiment: Experiment
    store: RunStore

    @property
    def folds(self) -> list[int | None]:
        plan = self.experiment.dataset.folds
        return [*range(plan.count)] if plan else [None]

    def split(self, seed: int, fold: int | None) -> Split:
        """The rows, which are the same for every remedy."""
        return features_for(self.experiment.spec("plain", seed), None, fold)

    def hidden(self, remedy: str, seed: int, fold: int | None, split: Split) -> Hidden:
        """One network's last hidden layer, on its training rows and its test rows."""
        spec = self.experiment.spec(remedy, seed)
        entry = self.store.load(spec.key)
        if entry is None:
            raise NotTrainedError(spec)
        weights = entry.weights if fold is None else weights_of(fold, entry.weights)

        def seen(rows: Rows, chosen: Array) -> HiddenRows:
            features = last_hidden_layer(spec, weights, rows.features[chosen])
            return HiddenRows.of(features, rows.truth[chosen], chosen)

        every_test_row = np.arange(len(split.test.truth))
        return Hidden(
            seen(split.train, _trained_on(spec, split.train)), seen(split.test, every_test_row)
        )

    def shortfalls(self, trained: Comparison) -> Array:
        """Each test row's shortfall, as (models, seeds, rows).

        Under folds, a row's is from the network that held it out.
        """
        head, tail = head_and_tail(trained.frequencies)
        by_seed = []
        for seed in trained.seeds:
            assert seed is not None
            by_fold, places = [], []
            for fold in self.folds:
                split = self.split(seed, fold)
                hidden = (self.hidden(name, seed, fold, split) for name in trained.models)
                by_fold.append([row_shortfalls(each, tail, head) for each in hidden])
                places.append(np.asarray(split.test.places))
            as_in_the_data = np.argsort(np.hstack(places)) if trained.folds else slice(None)
            by_seed.append(np.hstack(by_fold)[:, as_in_the_data])
        return np.stack(by_seed, axis=1)


def _trained_on(spec: RunSpec, train: Rows) -> Array:
    """The places of the training rows, without those that undersampling threw away."""
    places = np.arange(len(train.truth))
    if spec.recipe.transform == "undersample":
        places, _ = resampled(places, train.truth, "undersample", spec.seed)
    return np.asarray(places[first_of_each_class(train.truth[places])])


def last_hidden_layer(spec: RunSpec, weights: Weights, inputs: Array) -> Array:
    """A network's last hidden layer: (rows, width) to (rows, hidden units).

    It mirrors `training/network.py` and `training/cnn.py`.
    """
    if spec.learner is CNN:
        height, width, colours = (*(spec.dataset.image_shape or ()), 1)[:3]
        images = inputs.reshape(-1, height, width, colours)
        chunks = np.split(images, range(ROWS_AT_ONCE, len(images), ROWS_AT_ONCE))
        return np.concatenate([_cnn_body(weights, chunk) for chunk in chunks])
    for depth in range(len(HIDDEN)):
        inputs = _dense(weights, f"layers.{depth}", inputs)
    return inputs


def _dense(weights: Weights, layer: str, inputs: Array) -> Array:
    return np.asarray(
        np.maximum(inputs @ weights[f"{layer}.weight"].T + weights[f"{layer}.bias"], 0)
    )


def _cnn_body(weights: Weights, images: Array) -> Array:  # (B, H, W, C) -> (B, hidden)
    images = _shrunk(_shrunk(images, axis=1), axis=2)
    for layer in ("body.0", "body.3"):
        padded = np.pad(images, ((0, 0), (1, 1), (1, 1), (0, 0)))
        patches = sliding_window_view(padded, (3, 3), axis=(1, 2))  # (B, H, W, C, 3, 3)
        maps = np.tensordot(patches, weights[f"{layer}.weight"], ((3, 4, 5), (1, 2, 3)))
        images = np.maximum(_max_pooled(maps) + weights[f"{layer}.bias"], 0)
    colours_first = images.transpose(0, 3, 1, 2)
    return _dense(weights, "body.7", colours_first.reshape(len(images), -1))


def _max_pooled(maps: Array) -> Array:
    """Over 2x2 squares. An odd last row or column is pooled by itself."""
    rows, height, width, channels = maps.shape
    even = np.pad(maps, ((0, 0), (0, height % 2), (0, width % 2), (0, 0)), mode="edge")
    squares = even.reshape(rows, even.shape[1] // 2, 2, even.shape[2] // 2, 2, channels)
    return np.asarray(squares.max(axis=(2, 4)))


def _shrunk(images: Array, axis: int) -> Array:
    """Adaptive average pooling along one side, down to the most that the CNN takes."""
    side, most = images.shape[axis], CNN_LARGEST_SIDE
    if side <= most:
        return images
    windows = (range(i * side // most, -(-(i + 1) * side // most)) for i in range(most))
    return np.stack([images.take(window, axis).mean(axis) for window in windows], axis)
