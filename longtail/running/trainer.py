"""Training what an experiment lacks, on this machine or on a cluster."""

import sys
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass
from typing import TYPE_CHECKING

from longtail.errors import InputError

if TYPE_CHECKING:
    from longtail.experiments.spec import RunSpec
    from longtail.store.runs import Store


@dataclass(frozen=True)
class Trainer:
    """The options that say where to train."""

    device: str = "auto"
    jobs: int | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.scheduler is not None and self.jobs is not None:
            raise InputError(
                "`--jobs` counts this machine's processes, and does not go with `--scheduler`."
            )
        if self.scheduler is not None and not self.scheduler.strip():
            raise InputError("`--scheduler` is empty. Give the address of a Dask scheduler.")

    def ensure(self, specs: Iterable["RunSpec"], store: "Store") -> int:
        """Train what is missing, in this order, and say how many runs that was."""
        from longtail.scheduling.planning import still_missing

        missing = still_missing(specs, store.has)
        if self.scheduler and any(spec.backbone for spec in missing):
            raise InputError(
                "Borrowed features are embedded beside the cache, so they do not go with "
                "`--scheduler`. Train them on this machine."
            )
        if missing and self.scheduler:
            self._on_cluster(missing, store, self.scheduler)
        elif missing:
            self._here(missing, store)
        elif self.device != "auto" and not self.scheduler:
            from longtail.training.device_check import choose_device

            choose_device(self.device)  # a wrong name should not wait for the next empty cache
        return len(missing)

    def _here(self, missing: list["RunSpec"], store: "Store") -> None:
        from longtail.running.progress import follow
        from longtail.scheduling.processes import LocalExecutor
        from longtail.scheduling.sweep import Sweep

        largest = max((spec.dataset for spec in missing), key=lambda data: data.feature_bytes)
        uses_torch = any(spec.uses_torch for spec in missing)
        # scikit-learn has no use for a GPU, so none is started or checked.
        device = "cpu" if self.device == "auto" and not uses_torch else self.device
        executor = LocalExecutor(store, largest, device, self.jobs)
        with closing(Sweep(store, executor, missing)) as sweep:
            follow(sweep, ("process", "processes"))

    def _on_cluster(self, missing: list["RunSpec"], store: "Store", address: str) -> None:
        from longtail.running.progress import follow
        from longtail.scheduling.sweep import Sweep

        try:
            from longtail.scheduling.cluster import ClusterExecutor
        except ModuleNotFoundError as error:
            raise InputError(
                "`--scheduler` needs Dask, which is the extra longtail[cluster]. In Longtail's "
                f'folder, run: {sys.executable} -m pip install -e ".[cluster]"'
            ) from error

        with (
            closing(ClusterExecutor(store, address, self.device)) as executor,
            closing(Sweep(store, executor, missing)) as sweep,
        ):
            follow(sweep, ("Dask worker", "Dask workers"), executor.look_again)
