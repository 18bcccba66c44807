"""Shares a kernel's rows out among threads. Kernels release the GIL."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

MOST_THREADS = 32  # the engine's limit
LEAST_SHARE = 8  # rows for each thread, under which waking it costs more than it saves


class Threads:
    def __init__(self, count: int) -> None:
        self.count = count
        self._pool = ThreadPoolExecutor(count - 1, "pratfall") if count > 1 else None

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown()

    def share(self, kernel: Callable[..., None], rows: int, *arguments: object) -> None:
        """The kernel is given the first row that is its own and the step to the next, then the arguments."""
        step = max(min(self.count, rows // LEAST_SHARE), 1)
        others = [
            self._pool.submit(kernel, first, step, *arguments) for first in range(1, step) if self._pool
        ]
        try:
            kernel(0, step, *arguments)
        finally:
            for other in others:
                other.result()
