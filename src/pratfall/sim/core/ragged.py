"""One array that holds a run of rows for each actor: the rows of its route, or the weights of its line."""

import numpy as np

from pratfall.maths.arrays import Floats, Records


class RaggedArray:
    def __init__(self, width: int) -> None:
        self.rows: Floats = np.zeros((0, width))
        self._used = 0

    def add(self, rows: Floats, owners: Records) -> int:
        """Returns the row of the first one. To make room, it may move the rows of `owners`."""
        if self._used + len(rows) > len(self.rows):
            self._repack(owners, len(rows))
        first, self._used = self._used, self._used + len(rows)
        self.rows[first : self._used] = rows
        return first

    def _repack(self, owners: Records, extra: int) -> None:
        """Drops the rows of finished runs, and leaves half of the array free."""
        counts = owners["count"]
        firsts, self._used = np.cumsum(counts) - counts, int(counts.sum())
        kept = np.arange(self._used) + np.repeat(owners["first"] - firsts, counts)
        rows = np.zeros((2 * (self._used + extra) + len(owners), self.rows.shape[1]))
        rows[: self._used], owners["first"] = self.rows[kept], firsts
        self.rows = rows
