"""Runs jobs on a Dask cluster. Results come back through it, so its machines need not share a disk."""

import multiprocessing
import queue
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from pratfall import progress
from pratfall.batch.processes import Runner, run_here
from pratfall.batch.schema import Job, Outcome
from pratfall.errors import PratfallError

PATIENCE = 15  # s for the scheduler to answer
POLL_INTERVAL = 1.0  # s between counts of the scheduler's workers


@contextmanager
def cluster_workers(scheduler: str) -> Iterator[Runner]:
    """Dask gives the jobs of a worker that dies to the others."""
    try:
        from distributed import Client
    except ImportError:
        raise PratfallError("a scheduler needs the dask extra: pip install 'pratfall[dask]'") from None
    try:
        client = Client(scheduler, timeout=PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise PratfallError(f"cannot reach the scheduler {scheduler}: {error}") from None

    def run(jobs: Sequence[Job]) -> Iterator[tuple[Job, Outcome]]:
        futures, ended = client.map(_run_on_worker, jobs, pure=False), queue.SimpleQueue[Any]()
        waiting = {future.key: job for future, job in zip(futures, jobs, strict=True)}
        for future in futures:
            future.add_done_callback(ended.put)
        while waiting:
            try:
                future = ended.get(timeout=POLL_INTERVAL)
            except queue.Empty:
                if _is_empty(client):
                    _await_worker(client, scheduler, max(job.timeout for job in waiting.values()))
            else:
                yield waiting.pop(future.key), _outcome(future)

    with client:
        yield run


def _run_on_worker(job: Job) -> Outcome:
    # Dask marks its workers as daemons, which may start no process. Ours end with their parent anyway.
    multiprocessing.current_process().daemon = False
    return run_here(job)


def _outcome(future: Any) -> Outcome:
    try:
        outcome: Outcome = future.result()
    except BaseException as error:  # a lost scheduler shows as a cancellation
        if isinstance(error, KeyboardInterrupt | SystemExit):
            raise
        outcome = Outcome(error=f"the cluster could not run it: {type(error).__name__}: {error}")
    future.release()
    return outcome


def _is_empty(client: Any) -> bool:
    with suppress(Exception):  # a lost scheduler raises many kinds, and its jobs then fail by themselves
        return not client.nthreads()
    return False


def _await_worker(client: Any, scheduler: str, seconds: float) -> None:
    deadline, hint = time.monotonic() + seconds, f"Start one with `dask worker {scheduler}`"
    with progress.showing(), progress.task(f"Waiting for a worker, as the scheduler has none. {hint}"):
        while _is_empty(client):
            if time.monotonic() > deadline:
                raise PratfallError(f"the scheduler {scheduler} has had no worker for {seconds:g} s. {hint}.")
            time.sleep(POLL_INTERVAL)
