"""torch's fused AdamW, on one vector of weights."""

import torch
from torch import Tensor
from torch.optim.adamw import adamw


class AdamW:
    """AdamW on one vector. It works element by element, so stacked networks stay independent.

    It calls the functional form, because `torch.optim.AdamW` takes a second to import a compiler.
    """

    def __init__(self, weights: Tensor, learning_rate: float, decay: float) -> None:
        self.weights, self.learning_rate, self.decay = weights, learning_rate, decay
        self.mean, self.square = torch.zeros_like(weights), torch.zeros_like(weights)
        self.steps = torch.zeros((), device=weights.device)

    def step(self, gradient: Tensor) -> None:
        """Update the weights in place."""
        adamw(
            [self.weights], [gradient], [self.mean], [self.square], [], [self.steps],
            fused=True, amsgrad=False, maximize=False, beta1=0.9, beta2=0.999, eps=1e-8,
            lr=self.learning_rate, weight_decay=self.decay,
        )  # fmt: skip
