"""Runs jobs in processes of their own, so that one that crashes or hangs takes no other with it.

A cluster's workers use these too, so a job runs in the same way wherever it is.
"""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager

import psutil
from loky import BrokenProcessPool, ProcessPoolExecutor

from pratfall.batch.schema import Job, Outcome
from pratfall.batch.worker import perform

ATTEMPTS = 3
# The last bits of a matrix product depend on how many threads share it.
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")

Runner = Callable[[Sequence[Job]], Iterator[tuple[Job, Outcome]]]  # gives each as it ends

_own = threading.local()


class Worker:
    """A pool of one process, since killing a process fails every job in its pool."""

    def __init__(self) -> None:
        self._pool: ProcessPoolExecutor | None = None
        self._lock, self._closed = threading.Lock(), False

    def run(self, job: Job) -> Outcome:
        for _ in range(ATTEMPTS):
            try:
                with self._lock:
                    if self._closed:
                        return Outcome(error="the batch was stopped")
                    self._pool = self._pool or ProcessPoolExecutor(
                        1, initializer=_prepare, initargs=(os.getpid(),), env=ONE_THREAD
                    )
                    future = self._pool.submit(perform, job)
                outcome: Outcome = future.result(job.timeout)
            except TimeoutError:
                self._stop()
                return Outcome(error=f"it was stopped at its time limit of {job.timeout:g} s")
            except BrokenProcessPool:
                self._stop()
            else:
                return outcome
        return Outcome(error=f"its process died {ATTEMPTS} times")

    def close(self) -> None:
        self._closed = True
        self._stop()

    def _stop(self) -> None:
        with self._lock:
            if self._pool:
                self._pool.shutdown(kill_workers=True)
            self._pool = None


def run_here(job: Job) -> Outcome:
    """On this thread's own worker."""
    if not hasattr(_own, "worker"):
        _own.worker = Worker()
    worker: Worker = _own.worker
    return worker.run(job)


@contextmanager
def local_workers(count: int) -> Iterator[Runner]:
    workers: list[Worker] = []

    def start_worker() -> None:
        _own.worker = Worker()
        workers.append(_own.worker)

    def run(jobs: Sequence[Job]) -> Iterator[tuple[Job, Outcome]]:
        waiting = {pool.submit(run_here, job): job for job in jobs}
        for future in as_completed(waiting):
            yield waiting.pop(future), future.result()

    with ThreadPoolExecutor(count, "pratfall", start_worker) as pool:
        try:
            yield run
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            for worker in workers:
                worker.close()


def _prepare(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent sees to Ctrl-C
    os.dup2(2, 1)  # so that nothing that a library prints gets into a report
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()


def _end_with(parent: int) -> None:
    """A parent that is killed cannot stop its pool."""
    while psutil.pid_exists(parent) if os.name == "nt" else os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)
