"""Runs jobs in processes of their own, so that one that crashes or is killed takes no other with it.

A cluster's workers use these too, so a job runs in the same way wherever it is.
"""

import os
import subprocess
import sys
import threading
import weakref
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager, suppress
from typing import IO

import msgspec

from pratfall.batch.schema import Job, Outcome

ATTEMPTS = 3
# The last bits of a matrix product depend on how many threads share it.
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")

Runner = Callable[[Sequence[Job]], Iterator[tuple[Job, Outcome]]]  # gives each as it ends

_own = threading.local()


def send(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(len(message).to_bytes(8, "little"))
    pipe.write(message)
    pipe.flush()


def receive(pipe: IO[bytes]) -> bytes:
    """Empty, if the other end has gone."""
    size = int.from_bytes(pipe.read(8), "little")
    return message if len(message := pipe.read(size)) == size else b""


class Worker:
    """Its process starts with its first job, and ends when the worker is closed or dropped."""

    def __init__(self) -> None:
        self._running: list[subprocess.Popen[bytes]] = []
        self.close = weakref.finalize(self, _stop, self._running)

    def run(self, job: bytes) -> bytes:
        code = None
        for _ in range(ATTEMPTS):
            if not self.close.alive:
                break
            if not self._running:
                command, pipe = [sys.executable, "-P", "-m", "pratfall.batch.working"], subprocess.PIPE
                # In a session of its own, Ctrl-C reaches only us.
                started = subprocess.Popen(
                    command, stdin=pipe, stdout=pipe, env=os.environ | ONE_THREAD, start_new_session=True
                )
                self._running.append(started)
            with suppress(OSError, ValueError, IndexError):
                process = self._running[0]
                assert process.stdin and process.stdout
                send(process.stdin, job)
                if outcome := receive(process.stdout):
                    return outcome
            code = _stop(self._running)
        return msgspec.msgpack.encode(
            Outcome(error=f"its process died {ATTEMPTS} times, last with the code {code}")
        )


def run_here(job: bytes) -> bytes:
    """On this thread's own worker."""
    if not hasattr(_own, "worker"):
        _own.worker = Worker()
    return bytes(_own.worker.run(job))


@contextmanager
def local_workers(count: int) -> Iterator[Runner]:
    workers: list[Worker] = []

    def hire() -> None:
        _own.worker = Worker()
        workers.append(_own.worker)

    def run(jobs: Sequence[Job]) -> Iterator[tuple[Job, Outcome]]:
        waiting = {pool.submit(run_here, msgspec.msgpack.encode(job)): job for job in jobs}
        for future in as_completed(waiting):
            yield waiting.pop(future), msgspec.msgpack.decode(future.result(), type=Outcome)

    with ThreadPoolExecutor(count, "pratfall", hire) as pool:
        try:
            yield run
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            for worker in workers:
                worker.close()


def _stop(running: list["subprocess.Popen[bytes]"]) -> int | None:
    with suppress(IndexError):
        process = running.pop()
        with suppress(OSError), process:
            process.kill()
        return process.wait()
    return None
