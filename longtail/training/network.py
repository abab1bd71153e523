"""Several small MLPs as one set of stacked weights."""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from longtail.predictions import Array
from longtail.training.optimiser import AdamW

Layers = list[tuple[Array, Array]]
"""One network: a weight (inputs, outputs) and a bias (outputs,) for each layer."""
SIMD_WIDTH = 64
"""A multiple of the floats that any CPU's vector instructions take at once."""
FAULTY_WITH_VIEWS = ("mps",)
"""On macOS 14, a product's `out=` is left unwritten if it is a view into a larger tensor."""


def initial_layers(widths: Sequence[int], random: np.random.Generator) -> Layers:
    """Weights as `torch.nn.Linear` draws them, but in NumPy, so that every device starts alike."""

    def draw(fan_in: int, *shape: int) -> Array:
        return np.asarray(random.uniform(-1, 1, shape) / np.sqrt(fan_in), dtype=np.float32)

    return [(draw(a, a, b), draw(a, b)) for a, b in pairwise(widths)]


class Stack:
    """M networks of one shape. A cosine head is used when `cosine_scale` is not zero.

    All the weights are one float32 vector, so a step is one optimiser call and one cast each way.
    The layers are views of a copy in `dtype`, which for float32 is that same vector.
    """

    def __init__(
        self,
        networks: Sequence[Layers],
        device: torch.device,
        cosine_scale: float = 0.0,
        dtype: torch.dtype = torch.float32,
    ) -> None:
        parts = [
            np.stack([np.atleast_2d(layer[which]) for layer in depth])
            for depth in zip(*networks, strict=True)
            for which in (0, 1)
        ]
        self._shapes, self.cosine_scale = [part.shape for part in parts], cosine_scale
        vector = np.concatenate(parts, axis=None)
        # AdamW rounds a ragged end in its own way, which would make a run depend on its stack.
        padded = np.pad(vector, (0, -len(vector) % SIMD_WIDTH))
        self.parameters = torch.from_numpy(padded).to(device)
        self._working = self.parameters.to(dtype)
        self._float_gradient = torch.zeros_like(self.parameters)
        self._gradient = self._float_gradient.to(dtype)
        self._layers, self._gradients = self._split(self._working), self._split(self._gradient)
        self._writes_into_views = device.type not in FAULTY_WITH_VIEWS

    def _split(self, vector: Tensor) -> list[tuple[Tensor, Tensor]]:
        """Each layer's weights (M, inputs, outputs) and biases (M, 1, outputs)."""
        sizes = [math.prod(shape) for shape in self._shapes]
        pieces = torch.split(vector[: sum(sizes)], sizes)
        views = [piece.view(shape) for piece, shape in zip(pieces, self._shapes, strict=True)]
        return list(zip(views[::2], views[1::2], strict=True))

    def _activations(self, inputs: Tensor) -> list[Tensor]:
        """What goes into each layer."""
        found = [inputs]
        for weight, bias in self._layers[:-1]:
            found.append(torch.bmm(found[-1], weight).add_(bias).relu_())
        return found

    def _head(self, features: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        if self.cosine_scale:
            directions = normalize(features.float(), dim=2), normalize(weight.float(), dim=1)
            return self.cosine_scale * torch.bmm(*directions)
        return torch.baddbmm(bias, features, weight).float()

    def features(self, inputs: Tensor) -> Tensor:  # (M, B, inputs) -> (M, B, hidden)
        return self._activations(inputs)[-1]

    def __call__(self, inputs: Tensor) -> Tensor:  # (M, B, inputs) -> (M, B, K)
        return self._head(self.features(inputs), *self._layers[-1])

    def learn(self, inputs: Tensor, loss: Callable[[Tensor], Tensor], optimiser: AdamW) -> None:
        """One step. `loss` takes the logits to one number."""
        *below, features = self._activations(inputs)
        # Autograd handles what differs between remedies: the last layer and the loss.
        weight, bias = (part.detach().requires_grad_() for part in self._layers[-1])
        wanted = [weight, bias, features.requires_grad_()] if below else [weight, bias]
        gradients = torch.autograd.grad(
            loss(self._head(features, weight, bias)), wanted, materialize_grads=True
        )
        for target, gradient in zip(self._gradients[-1], gradients, strict=False):
            target.copy_(
                gradient.detach()
            )  # torch 2.8 tracks the zeros that stand for an unused bias

        # The hidden layers are differentiated by hand, straight into the gradient vector.
        gradient, output = gradients[-1], features.detach()
        for depth in reversed(range(len(below))):
            torch.ops.aten.threshold_backward.grad_input(
                gradient, output, 0, grad_input=gradient
            )  # ReLU
            weight_gradient, bias_gradient = self._gradients[depth]
            if self._writes_into_views:
                torch.bmm(below[depth].mT, gradient, out=weight_gradient)
                torch.sum(gradient, 1, keepdim=True, out=bias_gradient)
            else:
                weight_gradient.copy_(torch.bmm(below[depth].mT, gradient))
                bias_gradient.copy_(gradient.sum(1, keepdim=True))
            if depth:
                gradient, output = torch.bmm(gradient, self._layers[depth][0].mT), below[depth]

        optimiser.step(self._float_gradient.copy_(self._gradient))
        self._working.copy_(self.parameters)

    def unstack(self) -> list[Layers]:
        """Each network's layers, as arrays on the host."""
        layers = self._split(self.parameters.cpu())
        return [
            [(weight[m].numpy().copy(), bias[m, 0].numpy().copy()) for weight, bias in layers]
            for m in range(self._shapes[0][0])
        ]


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
    """A network's weights, named and laid out as `torch.nn.Linear` would hold them."""
    arrays = {}
    for depth, (weight, bias) in enumerate(layers):
        arrays[f"layers.{depth}.weight"] = np.ascontiguousarray(weight.T)
        arrays[f"layers.{depth}.bias"] = bias
    return arrays


def layers_from_arrays(arrays: dict[str, Array]) -> Layers:
    """A network's layers, from its stored weights."""
    return [
        (np.ascontiguousarray(arrays[f"layers.{depth}.weight"].T), arrays[f"layers.{depth}.bias"])
        for depth in range(len(arrays) // 2)
    ]
