"""After a fall, a body goes back a second or two and tries again, several times.

Falls soon become rare, and the moments before them are where most is left to learn.
"""

import numpy as np
from numpy.typing import NDArray

from pratfall.maths.arrays import Bools, Floats
from pratfall.maths.kernel import kernel
from pratfall.maths.lanes import LANES
from pratfall.training.episodes import Episodes
from pratfall.training.solver.state import lanes_of

SPACING = 15  # steps between snapshots
KEPT = 5  # how many snapshots are kept
LEAST_AGE = 28  # steps before the fall that a snapshot must be, for a body to go back to it
BEYOND = 20  # steps past the time of the fall after which a body has stayed up
TRIES = 4  # how many times a body goes back after a fall
SINCE_PUSH = 50  # steps in which a fall is put down to a hard push. Those are common, and may be hopeless.


class Retries:
    def __init__(self, episodes: Episodes, random: np.random.Generator) -> None:
        batch, count = episodes.batch, episodes.count
        self._episodes, self._random, self._steps = episodes, random, 0
        self._parts, self._leading = episodes.bytes_by_body(), np.arange(count) % 2 == 0
        self._kept = [np.empty((KEPT, *each.shape), np.uint8) for each in self._parts]
        self._groups = np.empty((KEPT, len(batch.groups)), batch.groups.dtype)
        self._serials, self._times = np.zeros((2, KEPT, count), int)  # of each snapshot's episode
        self.left, self._fall = np.zeros((2, count), int)  # tries, with the present one; when it fell

    def after_step(self, fell: NDArray[np.bool_], rose: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Restarts the pairs' leaders who fell or rose. Returns who stayed up, and so were cut short."""
        fell, rose = fell & self._leading, rose & self._leading
        rows, self._steps = self._episodes.rows, self._steps + 1
        self.left[rose] = 0
        self._episodes.restart(np.flatnonzero(rose))
        passed = (self.left > 0) & (rows["steps"] >= self._fall + BEYOND) & ~fell
        for body in np.flatnonzero(fell | passed).tolist():
            if not self.left[body]:
                self.left[body], self._fall[body] = TRIES + 1, rows["steps"][body]
                if rows["steps"][body] - rows["struck"][body] < SINCE_PUSH:
                    self.left[body] = 1 + self._random.integers(2)
            self.left[body] -= 1
            if not (self.left[body] and self._go_back(body)):
                self.left[body] = 0
                self._episodes.restart([body] * bool(fell[body]))
        if self._steps % SPACING == 1:
            self._keep(self._steps // SPACING % KEPT, self._leading & (self.left == 0))
        return np.asarray(passed & (self.left > 0))

    def _keep(self, slot: int, bodies: NDArray[np.bool_]) -> None:
        rows, groups = self._episodes.rows, self._episodes.batch.groups
        for kept, part in zip(self._kept, self._parts, strict=True):
            kept[slot, bodies] = part[bodies]
        _copy_lanes(lanes_of(groups), lanes_of(self._groups[slot]), bodies.reshape(-1, LANES))
        self._serials[slot, bodies], self._times[slot, bodies] = rows["serial"][bodies], rows["steps"][bodies]

    def _go_back(self, body: int) -> bool:
        same = self._serials[:, body] == self._episodes.rows["serial"][body]
        slots = np.flatnonzero(same & (self._times[:, body] <= self._fall[body] - LEAST_AGE))
        if len(slots):
            slot, lane = slots[self._random.integers(len(slots))], divmod(body, LANES)
            for kept, part in zip(self._kept, self._parts, strict=True):
                part[body] = kept[slot, body]
            lanes_of(self._episodes.batch.groups)[lane] = lanes_of(self._groups[slot])[lane]
        return bool(len(slots))


@kernel
def _copy_lanes(source: Floats, copy: Floats, chosen: Bools) -> None:
    for group, value, lane in np.ndindex((len(source), source.shape[2], LANES)):
        if chosen[group, lane]:
            copy[group, lane, value] = source[group, lane, value]
