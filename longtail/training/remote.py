"""What a Dask worker runs, or the process for an upload. Both ask for these functions by name."""

import pickle
from typing import Any

import torch

from longtail.datasets import Dataset
from longtail.experiments.spec import RunSpec
from longtail.scheduling.jobs import Outcome
from longtail.scheduling.workers import Ready
from longtail.training.device_check import choose_device
from longtail.training.fitting import fit


def start(device_name: str) -> Ready:
    return choose_device(device_name).as_ready()


def train(device_name: str, dataset: Dataset, pickled_job: bytes) -> list[Outcome]:
    messages: list[dict[str, Any]]
    messages, parents = pickle.loads(pickled_job)
    torch.set_num_threads(1)  # as in a local process, which makes the results the same too
    specs = [RunSpec.from_message(message, dataset) for message in messages]
    return list(fit(specs, parents, choose_device(device_name).device))
