"""Temperature-and-bias calibration, and estimating a prior from unlabelled rows."""

import hashlib

import numpy as np

from longtail.analysis.metrics.scores import Scores, Transform, log_sum_exp
from longtail.predictions import Array, Predictions

RIDGE = 1e-6
"""Keeps the fit finite when the validation rows are separable."""


def fit_calibration(rows: Predictions, weights: Array) -> Transform:
    """The temperature and the bias of each class that minimise weighted log loss."""
    # A curve over assumed priors asks for the same fit at every point.
    key = "calibration", hashlib.sha256(weights.tobytes()).digest()
    return rows.memo(key, lambda: _fit(rows, weights))


def _fit(rows: Predictions, weights: Array) -> Transform:
    from scipy.optimize import minimize  # slow to import

    scores = Scores(rows, Transform())
    used = weights > 0
    floor = np.log(np.finfo(np.float64).eps) if rows.kind == "probability" else -1e3
    logits = np.maximum(scores.log_probabilities[used], floor)
    truth, weights = rows.truth[used], weights[used] / weights.sum()
    spread = max(float(logits.std()), 1e-6)  # fitting in these units keeps the problem well scaled
    logits /= spread
    true_logit = weights @ logits[np.arange(len(truth)), truth]
    shares = np.bincount(truth, weights, len(rows.classes))

    # A rare class's bias barely moves the loss. Larger steps for it save hundreds of iterations.
    stride = np.concatenate([[1.0], np.maximum(shares, 1 / len(truth)) ** -0.5])

    def loss_and_gradient(steps: Array) -> tuple[float, Array]:
        parameters = steps * stride
        sharpness, biases = parameters[0], parameters[1:]
        moved = sharpness * logits + biases
        total = log_sum_exp(moved)
        probabilities = np.exp(moved - total[:, None])
        loss = weights @ total - sharpness * true_logit - shares @ biases
        sharpness_gradient = weights @ np.einsum("ij,ij->i", probabilities, logits) - true_logit
        gradient = np.concatenate([[sharpness_gradient], weights @ probabilities - shares])
        return loss + RIDGE * parameters @ parameters, stride * (gradient + 2 * RIDGE * parameters)

    start = np.concatenate([[1.0], np.zeros(len(shares))])
    bounds = [(1e-4, None)] + [(None, None)] * len(shares)
    fit = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-10)
    return Transform((fit.x * stride)[1:], spread / float(fit.x[0]))


def estimate_prior(
    probabilities: Array, source_prior: Array, weights: Array | None = None
) -> Array:
    """Estimate the class mix of unlabelled rows from their calibrated probabilities.

    This is the EM of Saerens, Latinne and Decaestecker (2002).

    `source_prior` is the prior that `probabilities` reflect.
    """
    weights = (
        np.full(len(probabilities), 1 / len(probabilities))
        if weights is None
        else weights / weights.sum()
    )
    likelihood = probabilities / np.maximum(source_prior, 1e-300)
    estimate = source_prior
    for _ in range(2000):
        updated = estimate * ((weights / (likelihood @ estimate)) @ likelihood)
        if np.abs(updated - estimate).max() < 1e-8:
            break
        estimate = updated
    # An exact zero would rule a class out for good, which no finite sample can justify.
    updated = np.maximum(updated, 1e-9)
    return np.asarray(updated / updated.sum())
