"""Places a scene's crowds, and keeps them on their way."""

import math
from collections import Counter
from typing import Any

import numpy as np

from pratfall.character import people
from pratfall.errors import PratfallError
from pratfall.maths.arrays import Floats
from pratfall.model.recording import TICK_RATE
from pratfall.scenes.schema import CrowdEntry
from pratfall.sim.world import World

ROOM, HEADROOM, KERB = 0.35, 1.9, 0.3  # m: free around each; above the floor; by which a floor may differ
TRIES, CHECK_TICKS = 30, 30  # places for each member; between looks at who has arrived


class Throng:
    def __init__(self, world: World, entry: CrowdEntry, floor: float, seed: int) -> None:
        self._world, self._entry, self._floor = world, entry, floor
        self._random, self._start = np.random.default_rng(seed), round(entry.start * TICK_RATE)
        places = self._free_places(entry.count, True)
        self._goals = self._free_places(entry.count, False) if entry.wander else None
        if entry.goals:
            self._goals = self._random.choice(np.array(entry.goals), entry.count)
        ways = self._random.normal(size=places.shape) if self._goals is None else self._goals - places
        cast = people(min(entry.outfits, entry.count), seed, theme=entry.theme)
        self._crowd = world.spawn_crowd(
            cast, places, facing=np.arctan2(ways[:, 0], ways[:, 2]), tier=entry.tier
        )

    def direct(self, tick: int) -> None:
        if self._goals is None or tick < self._start:
            return
        if tick == self._start:
            self._crowd.walk_to(self._goals)
        elif self._entry.wander and tick % CHECK_TICKS == 0 and len(done := self._crowd[self._crowd.arrived]):
            done.walk_to(self._random.choice(self._goals, len(done)))

    def summary(self) -> dict[str, Any]:
        states, tiers = (
            dict(sorted(Counter(each.tolist()).items())) for each in (self._crowd.states, self._crowd.tiers)
        )
        return {"count": len(self._crowd), "states": states, "tiers": tiers}

    def _free_places(self, count: int, apart: bool) -> Floats:
        """On the floor, and clear of props, vehicles and actors."""
        (low, high), cell = np.sort(self._entry.area, axis=0), 2 * ROOM
        found, taken = list[tuple[float, float, float]](), dict[tuple[int, int], list[tuple[float, float]]]()
        for _ in range(TRIES * count + 100):
            x, z = self._random.uniform(low, high, 2).tolist()
            column, row = math.floor(x / cell), math.floor(z / cell)
            near = (
                other
                for i in (-1, 0, 1)
                for k in (-1, 0, 1)
                for other in taken.get((column + i, row + k), ())
            )
            if apart and any(math.dist(other, (x, z)) < cell for other in near):
                continue
            if (height := self._floor_at(x, z)) is not None:
                taken.setdefault((column, row), []).append((x, z))
                found.append((x, height, z))
                if len(found) == count:
                    return np.array(found)
        raise PratfallError(
            f"its area has free floor at the height {self._floor:g} for about {len(found)}, not {count}"
        )

    def _floor_at(self, x: float, z: float) -> float | None:
        top, down = (x, self._floor + HEADROOM, z), (0, -1, 0)
        if self._world.raycast(top, down, HEADROOM - KERB - ROOM, radius=ROOM):
            return None
        floor = self._world.raycast(top, down, HEADROOM + KERB)
        return None if floor is None else float(floor.point[1])
