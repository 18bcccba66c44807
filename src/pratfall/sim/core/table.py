"""The array of actors, and the read-only data that their kernels share."""

import heapq
import itertools

import numpy as np

from pratfall.control.gains import default_gains
from pratfall.control.surroundings import Surroundings
from pratfall.maths.arrays import Ints, Records
from pratfall.model.figure import Figure
from pratfall.sim.core.neighbours import SPOT, mark, room_for
from pratfall.sim.core.state import ACTOR
from pratfall.sim.core.status import STATUS, read_status

_NOBODY, _NOWHERE = np.zeros(1, ACTOR)[0], np.zeros(1, SPOT)[0]


class ActorTable:
    """An actor's slot is the index of its row. `rows` is replaced as it grows, so nobody keeps it."""

    def __init__(self, surroundings: Surroundings) -> None:
        self.surroundings, self.gains = surroundings, default_gains()
        self.rows, self.neighbours = np.zeros(0, ACTOR), room_for(np.zeros(0, SPOT), 0)
        self.figures: dict[int, Figure] = {}  # by slot
        self.scratch = np.zeros(0, np.int64)  # room for a kernel's list of slots
        self.ticks, self.ids = 0, itertools.count(1)
        self._free: list[int] = []  # a heap

    def add(self, figure: Figure) -> int:
        """Returns the slot of a row that is blank but for its id."""
        self.reserve(1)
        slot = heapq.heappop(self._free)
        self.rows[slot], self.neighbours.spots[slot], self.figures[slot] = _NOBODY, _NOWHERE, figure
        self.rows[slot]["id"] = next(self.ids)
        return slot

    def remove(self, slot: int) -> None:
        self.rows[slot]["id"] = self.rows[slot]["live"] = 0
        del self.figures[slot]
        self.mark(slot)
        heapq.heappush(self._free, slot)

    def reserve(self, count: int) -> None:
        """Room for so many more."""
        if (lack := count - len(self._free)) > 0:
            before = len(self.rows)
            grown = np.zeros(before + max(lack, before // 8, 4), ACTOR)
            grown[:before] = self.rows
            self.rows, self.scratch = grown, np.zeros(len(grown), np.int64)
            self.neighbours = room_for(self.neighbours.spots, len(grown))
            self._free += range(before, len(grown))

    def mark(self, slot: int) -> None:
        """Let the others know of a change between ticks."""
        mark(self.rows[slot], self.neighbours.spots[slot])

    def statuses(self, slots: Ints) -> Records:
        found = np.empty(len(slots), STATUS)
        read_status(self.rows, self.neighbours.spots, np.ascontiguousarray(slots), found)
        return found
