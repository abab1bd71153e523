"""Several small MLPs as one set of stacked weights."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from longtail.predictions import Array

Layers = list[tuple[Array, Array]]
"""One network: a weight (inputs, outputs) and a bias (outputs,) for each layer."""


def initial_layers(widths: Sequence[int], random: np.random.Generator) -> Layers:
    """The distribution of `torch.nn.Linear`, drawn in NumPy so that every device starts alike."""

    def draw(fan_in: int, *shape: int) -> Array:
        return np.asarray(random.uniform(-1, 1, shape) / np.sqrt(fan_in), dtype=np.float32)

    return [(draw(a, a, b), draw(a, b)) for a, b in pairwise(widths)]


class Stack:
    """M networks of one shape. A cosine head is used when `cosine_scale` is not zero."""

    def __init__(
        self, networks: Sequence[Layers], device: torch.device, cosine_scale: float = 0.0
    ) -> None:
        def stacked(arrays: list[Array]) -> Tensor:
            return torch.from_numpy(np.stack(arrays)).to(device).requires_grad_()

        depths = list(zip(*networks, strict=True))
        self.weights = [stacked([weight for weight, _ in layer]) for layer in depths]
        self.biases = [stacked([bias[None] for _, bias in layer]) for layer in depths]
        self.cosine_scale = cosine_scale

    def parameters(self) -> list[Tensor]:
        return [*self.weights, *self.biases]

    def features(self, inputs: Tensor) -> Tensor:  # (M, B, inputs) -> (M, B, hidden)
        for weight, bias in zip(self.weights[:-1], self.biases[:-1], strict=True):
            inputs = torch.baddbmm(bias, inputs, weight).relu_()
        return inputs

    def __call__(self, inputs: Tensor) -> Tensor:  # (M, B, inputs) -> (M, B, K)
        features, weight = self.features(inputs), self.weights[-1]
        if self.cosine_scale:
            return self.cosine_scale * torch.bmm(
                normalize(features, dim=2), normalize(weight, dim=1)
            )
        return torch.baddbmm(self.biases[-1], features, weight)

    def unstack(self) -> list[Layers]:
        weights = [weight.detach().cpu().numpy() for weight in self.weights]
        biases = [bias.detach().cpu().numpy()[:, 0] for bias in self.biases]
        return [
            [
                (weight[m].copy(), bias[m].copy())
                for weight, bias in zip(weights, biases, strict=True)
            ]
            for m in range(len(weights[0]))
        ]


@torch.no_grad()
def apply_network(
    layers: Layers,
    inputs: Array,
    device: torch.device,
    cosine_scale: float = 0.0,
    features_only: bool = False,
) -> Array:
    """One finished network's logits, or its last hidden layer, in float32."""
    stack = Stack([layers], device, cosine_scale)
    forward = stack.features if features_only else stack
    chunks = torch.split(torch.tensor(inputs), 8192)
    return torch.cat([forward(chunk.to(device)[None])[0].cpu() for chunk in chunks]).numpy()


def layers_to_arrays(layers: Layers) -> dict[str, Array]:
    """Named and laid out as `torch.nn.Linear` would hold them."""
    arrays = {}
    for depth, (weight, bias) in enumerate(layers):
        arrays[f"layers.{depth}.weight"] = np.ascontiguousarray(weight.T)
        arrays[f"layers.{depth}.bias"] = bias
    return arrays


def layers_from_arrays(arrays: dict[str, Array]) -> Layers:
    return [
        (np.ascontiguousarray(arrays[f"layers.{depth}.weight"].T), arrays[f"layers.{depth}.bias"])
        for depth in range(len(arrays) // 2)
    ]
