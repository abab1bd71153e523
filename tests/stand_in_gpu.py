"""A stand-in GPU: CPU tensors that claim to be on another device.

An operation that mixes devices raises, as it does on a GPU, and so does `.numpy()`. Every transfer
is counted. That shows where tensors are, and nothing about a real device's kernels.
"""

from collections import Counter
from itertools import pairwise

import torch
from torch.utils import backend_registration
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map_only

from longtail.store.runs import Store
from longtail.training.device import Device
from longtail.training.embedding import Embedder
from longtail.training.fitting import fit

GPU, CPU = torch.device("privateuseone", 0), torch.device("cpu")
aten = torch.ops.aten
counts = Counter()
"""Of `to device`, `to host` and `wait`, which is reading one number back."""


def register():
    """It cannot be undone, so call it in a process of its own."""

    class Backend(backend_registration._DummyBackendModule):
        def get_amp_supported_dtype(self):
            return [torch.bfloat16]

    backend_registration._setup_privateuseone_for_python_backend("standin", Backend())
    torch.autograd.set_multithreading_enabled(False)
    torch.set_num_threads(1)


class DeviceTensor(torch.Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl

    def __new__(cls, numbers):
        layout = {"strides": numbers.stride(), "storage_offset": numbers.storage_offset()}
        tensor = cls._make_wrapper_subclass(
            cls, numbers.shape, dtype=numbers.dtype, device=GPU, **layout
        )
        tensor.numbers = numbers
        return tensor

    def __repr__(self):
        return f"DeviceTensor({self.numbers})"

    # With these two, `Module.to` swaps a parameter whole, and so keeps its numbers.
    def __tensor_flatten__(self):
        return ["numbers"], None

    @staticmethod
    def __tensor_unflatten__(inner, *_):
        return DeviceTensor(inner["numbers"])

    @classmethod
    def __torch_dispatch__(cls, operator, types, args=(), kwargs=None):
        return dispatch(operator, args, kwargs or {})


class StandIn(TorchDispatchMode):
    """Also sees the operations that make a first tensor on the device."""

    def __torch_dispatch__(self, operator, types, args=(), kwargs=None):
        return dispatch(operator, args, kwargs or {})


def dispatch(operator, args, kwargs):
    if operator.overloadpacket is aten.to:  # under `inference_mode` it arrives undecomposed
        with StandIn():
            return operator.decompose(*args, **kwargs)
    tensors = [leaf for leaf in tree_leaves((args, kwargs)) if isinstance(leaf, torch.Tensor)]
    on_device = {id(each.numbers): each for each in tensors if isinstance(each, DeviceTensor)}
    destination = kwargs.get("device") or (GPU if on_device else CPU)
    ends_on_device = destination != CPU
    if not on_device and not ends_on_device:
        return operator(*args, **kwargs)

    # A GPU takes a single number from the host, but no array.
    if on_device and any(each.dim() and not isinstance(each, DeviceTensor) for each in tensors):
        if operator not in (aten.copy_.default, aten.index.Tensor):
            raise RuntimeError(f"{operator} has tensors on two devices")
        counts["to device" if isinstance(args[0], DeviceTensor) else "to host"] += 1
    elif operator is aten._to_copy.default and ends_on_device != bool(on_device):
        counts["to device" if ends_on_device else "to host"] += 1
    elif operator is aten._local_scalar_dense.default:
        counts["wait"] += 1
    elif operator is aten._adaptive_avg_pool2d.default and args[0].shape[-1] % args[1][-1]:
        raise RuntimeError("As on MPS, adaptive pooling needs sizes that divide evenly")

    args, kwargs = tree_map_only(DeviceTensor, lambda each: each.numbers, (args, kwargs))
    output = operator(*args, **(kwargs | {"device": CPU} if "device" in kwargs else kwargs))
    if not ends_on_device:
        return output

    def wrap(numbers):
        changed_in_place = operator._schema.is_mutable and id(numbers) in on_device
        return on_device[id(numbers)] if changed_in_place else DeviceTensor(numbers)

    # A view must be of the same kind as the tensor that it views.
    inference = tensors[0].is_inference() if operator.is_view else torch.is_inference_mode_enabled()
    with torch.inference_mode(inference):
        return tree_map_only(torch.Tensor, wrap, output)


def train(specs, cache, where, bfloat16=False):
    """Each run's test logits, and the transfers in each step that is not a checkpoint."""
    device, steps = Device(where, bfloat16), []

    def watch(_specs, step, recall):
        steps.append((step, recall is not None, counts.total()))

    with StandIn():
        results = list(fit(specs, {}, device, watch, Embedder(Store(cache), device)))
    transfers = [
        after - before
        for (previous, _, before), (step, tested, after) in pairwise(steps)
        if step == previous + 1 and not tested
    ]
    return {result.key: result.entry.scores["test.logits"] for result in results}, transfers


def misplace():
    with StandIn():
        torch.ones(2).to(GPU) + torch.ones(2)


def count_a_round_trip():
    counts.clear()
    with StandIn():
        there = torch.ones(3).to(GPU)[torch.tensor([0, 1])]
        there.sum().item(), there.cpu()
    return dict(counts)
