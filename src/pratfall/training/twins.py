"""Bodies explore in pairs, which start from one state and take opposite noise (antithetic sampling).

Both then have the same luck, so the difference of their returns is the noise's own doing. It has a tenth
of the variance of either return. A pair is two neighbours, of which the first leads.
"""

import numpy as np
from numpy.typing import NDArray

from pratfall.maths.lanes import LANES
from pratfall.training.episodes import Episodes
from pratfall.training.solver.state import lanes_of

SPAN = 20  # steps, after which they have drifted too far apart


class Twins:
    def __init__(self, episodes: Episodes, random: np.random.Generator) -> None:
        self._rows, self._parts = episodes.rows, episodes.bytes_by_body()
        self._lanes, self._ages = (
            lanes_of(episodes.batch.groups),
            random.integers(SPAN, size=episodes.count // 2),
        )
        self._join(np.arange(0, episodes.count, 2))

    def after_step(self, broken: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Joins those who are due, or whose episode has `broken` off. Returns who they are."""
        self._ages += 1
        due = broken[::2] | broken[1::2] | (self._ages >= SPAN)
        self._ages[due] = 0
        self._join(2 * np.flatnonzero(due))
        for plan in ("next_order", "push"):
            self._rows[plan][1::2] = self._rows[plan][::2]
        return np.repeat(due, 2)

    def _join(self, leaders: NDArray[np.int64]) -> None:
        for leader in leaders.tolist():
            for part in self._parts:
                part[leader + 1] = part[leader]
            group, lane = divmod(leader, LANES)
            self._lanes[group, lane + 1] = self._lanes[group, lane]
