"""One array that holds the waypoints of every actor's route."""

import numpy as np

from pratfall.maths.arrays import Floats, Records


class Waypoints:
    def __init__(self) -> None:
        self.points: Floats = np.zeros((0, 3))
        self._used = 0

    def add(self, points: Floats, routes: Records) -> int:
        """Returns the row of the first point. To make room, it may move the points of `routes`."""
        if self._used + len(points) > len(self.points):
            self._repack(routes, len(points))
        first, self._used = self._used, self._used + len(points)
        self.points[first : self._used] = points
        return first

    def _repack(self, routes: Records, extra: int) -> None:
        """Drops the points of finished routes, and leaves half of the array free."""
        counts = routes["count"]
        firsts, self._used = np.cumsum(counts) - counts, int(counts.sum())
        kept = np.arange(self._used) + np.repeat(routes["first"] - firsts, counts)
        points = np.zeros((2 * (self._used + extra) + len(routes), 3))
        points[: self._used], routes["first"] = self.points[kept], firsts
        self.points = points
