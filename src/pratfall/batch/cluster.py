"""Runs jobs on a Dask cluster. Results come back through it, so its machines need not share a disk."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import msgspec

from pratfall.batch.processes import Runner, run_here
from pratfall.batch.schema import Job, Outcome
from pratfall.errors import PratfallError

PATIENCE = 15  # s for the scheduler to answer


@contextmanager
def cluster_workers(scheduler: str) -> Iterator[Runner]:
    """Dask gives the jobs of a worker that dies to the others."""
    try:
        from distributed import Client, as_completed
    except ImportError:
        raise PratfallError("a scheduler needs the dask extra: pip install 'pratfall[dask]'") from None
    try:
        client = Client(scheduler, timeout=PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise PratfallError(f"cannot reach the scheduler {scheduler}: {error}") from None

    def run(jobs: Sequence[Job]) -> Iterator[tuple[Job, Outcome]]:
        futures = client.map(run_here, [msgspec.msgpack.encode(job) for job in jobs], pure=False)
        waiting = {future.key: job for future, job in zip(futures, jobs, strict=True)}
        for future in as_completed(futures, loop=client.loop):
            try:
                outcome = msgspec.msgpack.decode(future.result(), type=Outcome)
            except BaseException as error:  # a lost scheduler shows as a cancellation
                if isinstance(error, KeyboardInterrupt | SystemExit):
                    raise
                outcome = Outcome(error=f"the cluster could not run it: {type(error).__name__}: {error}")
            future.release()
            yield waiting.pop(future.key), outcome

    with client:
        yield run
