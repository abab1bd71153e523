"""What a Dask worker runs, or the process for an upload. Both ask for these functions by name."""

import pickle
from typing import Any

import torch

from longtail.datasets import Dataset
from longtail.experiments.fitted import RunResult
from longtail.experiments.spec import RunSpec
from longtail.scheduling.workers import Ready
from longtail.training.device_check import choose_device
from longtail.training.fitting import fit


def start(device_name: str) -> Ready:
    """Check this machine's device, and describe it."""
    _, ready = choose_device(device_name)
    return ready


def train(device_name: str, dataset: Dataset, pickled_job: bytes) -> list[RunResult]:
    """Fit one job, and return its entries for the caller to save."""
    messages: list[dict[str, Any]]
    messages, parents = pickle.loads(pickled_job)
    torch.set_num_threads(1)  # as in a local process, which makes the results the same too
    specs = [RunSpec.from_message(message, dataset) for message in messages]
    device, _ = choose_device(device_name)
    return list(fit(specs, parents, device))
