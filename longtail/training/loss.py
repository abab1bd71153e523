"""Every remedy's loss as one formula over a stack, with neutral values for unused terms."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from longtail.experiments.remedies.record import Recipe
from longtail.predictions import Array


class StackedLoss:
    """The losses of a stack's members, summed. Each member has its own remedy."""

    def __init__(
        self, recipes: Sequence[Recipe], counts: Sequence[Array], steps: int, device: torch.device
    ) -> None:
        def table(rows: Sequence[object]) -> Tensor:
            return torch.tensor(np.array(rows), dtype=torch.float32).to(device)

        def if_used(rows: Sequence[object]) -> Tensor | None:
            return table(rows) if np.any(np.array(rows)) else None

        members = list(zip(recipes, counts, strict=True))
        self.offsets = if_used(  # (M, K)
            [r.prior_in_loss * np.log(np.maximum(n, 1) / n.sum()) for r, n in members]
        )
        self.margins = if_used([r.cosine_scale * r.margins(n) for r, n in members])  # (M, K)
        self.gammas = if_used([[r.focal_gamma] for r in recipes])  # (M, 1)
        starts = [round(recipe.weights_from * steps) for recipe in recipes]
        self.weights_from_step = {  # step -> (M, K)
            step: table(
                [
                    r.class_weights(n) if step >= start else np.ones(len(n))
                    for (r, n), start in zip(members, starts, strict=True)
                ]
            )
            for step in sorted({0, *starts})
        }

    def __call__(self, logits: Tensor, labels: Tensor, step: int) -> Tensor:
        """(M, B, K) logits and (M, B) labels to the sum of the members' losses."""
        # Classes go in the middle: a softmax along a short last axis is not vectorised on CPUs.
        logits = logits.transpose(1, 2).contiguous()  # (M, K, B)
        truth = labels[:, None]  # (M, 1, B)
        if self.offsets is not None:
            logits = logits + self.offsets[:, :, None]
        if self.margins is not None:
            logits = logits.scatter_add(1, truth, -self.margins.gather(1, labels)[:, None])
        losses = -logits.log_softmax(1).gather(1, truth)[:, 0]  # (M, B)
        if self.gammas is not None:
            losses = losses * (-torch.expm1(-losses)).pow(self.gammas)
        latest = max(start for start in self.weights_from_step if start <= step)
        weights = self.weights_from_step[latest].gather(1, labels)
        return (weights / weights.sum(1, keepdim=True) * losses).sum()
