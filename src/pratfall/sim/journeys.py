"""Gives actors their routes, and finds a new one for whoever has lost their way."""

from collections import deque
from typing import TYPE_CHECKING

import numpy as np

from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats
from pratfall.maths.vectors import Vec
from pratfall.motion.ways import MOST_POINTS, find_way
from pratfall.sim.runs import Runs
from pratfall.sim.state import FAR, NO_VEHICLE

if TYPE_CHECKING:
    from pratfall.sim.troupe import Troupe


class Journeys:
    def __init__(self, troupe: "Troupe") -> None:
        self._troupe, self.waypoints = troupe, Runs(3)
        self._lost: deque[int] = deque()
        self._corners = np.zeros((MOST_POINTS, 3))

    def footing(self, slot: int) -> Floats:
        """The point of the floor that it is over, from the anchor."""
        row = self._troupe.rows[slot]
        if row["tier"] == FAR:
            return np.array(row["stroll"]["position"])
        frame, own = row["outlook"]["in_world"], row["animation"]["position"] * (1, 0, 1)
        own[1] = row["animation"]["feet"]["floor"][:, 1].mean()
        return np.asarray(
            frame["origin"] + (quaternions.rotate(frame["rotation"], own) if row["outlook"]["moved"] else own)
        )

    def follow(self, slot: int, points: Floats, speed: float, loop: bool, mindful: bool = False) -> None:
        """The points are from the anchor. From now on they go with what the actor stands on."""
        rows, line = self._troupe.rows, np.vstack([self.footing(slot), points])
        if (vehicle := rows[slot]["ride"]["vehicle"]) != NO_VEHICLE:
            frame, line[:, 1] = self._troupe.fleet.rows[vehicle]["now"], line[0, 1]
            line = quaternions.rotate(quaternions.inverse(frame["rotation"]), line - frame["origin"])
        line[:, 1] = 0
        first = self.waypoints.add(line[1:], rows["route"])
        rows[slot]["route"] = first, len(points), 0, line[0], speed, loop, mindful, vehicle
        rows[slot]["steering"]["reached"] = rows[slot]["steering"]["lost"] = False

    def walk_to(self, slot: int, goal: Floats, speed: float) -> None:
        troupe, corners, count = self._troupe, self._corners, 1
        row, corners[0] = troupe.rows[slot], goal
        if row["ride"]["vehicle"] == NO_VEHICLE:
            ends = Vec(*self.footing(slot).tolist()), Vec(*goal.tolist())
            count = find_way(troupe.surroundings.terrain, troupe.fleet.rows, *ends, corners)
        self.follow(slot, corners[:count], speed, False, True)
        row["steering"]["goal"], row["steering"]["swerve"], row["steering"]["stalled"] = (
            corners[count - 1],
            (1, 0),
            0,
        )

    def note_lost(self, slot: int) -> None:
        if slot not in self._lost:
            self._lost.append(slot)

    def step(self) -> None:
        """One search in a tick, since one may take as long as the rest of it."""
        if self._lost:
            row = self._troupe.rows[slot := self._lost.popleft()]
            if row["steering"]["lost"] and row["route"]["count"]:
                self.walk_to(slot, np.array(row["steering"]["goal"]), float(row["route"]["speed"]))
