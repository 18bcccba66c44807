"""Somewhere to run jobs: local processes, or a cluster."""

from contextlib import AbstractContextManager

from pratfall.batch.cluster import cluster_workers
from pratfall.batch.processes import Runner, local_workers
from pratfall.cores import usable_cores
from pratfall.errors import PratfallError, checked_integer

MOST_WORKERS = 1024


def open_pool(workers: int | None, scheduler: str | None) -> AbstractContextManager[Runner]:
    """The arguments are checked at once, and nothing starts until the block is entered."""
    if not isinstance(scheduler, str | None) or (scheduler is not None and workers is not None):
        raise PratfallError("give either a number of local workers, or a scheduler's address as text")
    if scheduler is not None:
        return cluster_workers(scheduler)
    return local_workers(
        usable_cores() if workers is None else checked_integer("workers", workers, 1, MOST_WORKERS)
    )
