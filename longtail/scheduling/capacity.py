"""The room that this machine has for training."""

from contextlib import suppress
from pathlib import Path

import joblib
import psutil

from longtail.datasets import Dataset

PROCESS_BYTES = 500_000_000
"""Python, torch and a job on a small dataset."""
COPIES_OF_DATA = 8
"""Reading, scaling and splitting a dataset each copy it, partly as float64."""
MEMORY_SHARE = 0.75
CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def cpu_processes(dataset: Dataset) -> int:
    """How many training processes to run: one a core, as far as the free memory goes."""
    memory = psutil.virtual_memory().available
    with suppress(OSError, ValueError):  # outside a container the file is absent, or says "max"
        memory = min(memory, int(CONTAINER_LIMIT.read_text()))
    each = PROCESS_BYTES + COPIES_OF_DATA * dataset.feature_bytes
    cores: int = joblib.cpu_count()  # unlike `os`, it heeds affinity and a container's quota
    return max(1, min(cores, int(MEMORY_SHARE * memory / each)))
