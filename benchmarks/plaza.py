"""The crowd that crowd.py times and soak.py runs for ten minutes."""

import math

import numpy as np

import pratfall as pf

ROOM = 11.0  # m² for each person
NEAR_SHARE, MID_SHARE, SHOVE_TICKS = 0.008, 0.08, 30
HYSTERESIS = 1.1  # times its range, the mid tier reaches on average


class Plaza:
    """People wander over a square, with a viewer in the middle. Twice a second someone is shoved."""

    def __init__(
        self, cast: list[pf.Character], count: int, tier: str | None = None, threads: int = 1
    ) -> None:
        self.world, self.random, self.ticks = pf.World(threads=threads), np.random.default_rng(0), 0
        self.shoving, self._half, side = (
            tier is None,
            math.sqrt(count * ROOM) / 2,
            math.ceil(math.sqrt(count)),
        )
        cells = np.column_stack(np.divmod(np.arange(count), side)) + self.random.uniform(0.2, 0.8, (count, 2))
        self._homes = np.insert((cells / side * 2 - 1) * self._half, 1, 0, axis=1)
        reach = math.sqrt(count * (NEAR_SHARE + MID_SHARE) * ROOM / math.pi) / HYSTERESIS
        self.world.set_viewers([(0, 1.7, 0)], near=reach / 2, mid=reach, ragdolls=round(count * NEAR_SHARE))
        self.crowd = self.world.spawn_crowd(cast, self._homes, tier=tier)
        self._send(np.arange(count))

    def direct(self) -> None:
        """What a game would do between two ticks."""
        self.ticks += 1
        turn = np.arange(self.ticks % SHOVE_TICKS, len(self.crowd), SHOVE_TICKS)
        self._send(turn[self.crowd[turn].arrived])
        if self.ticks % SHOVE_TICKS == 0 and self.shoving:
            actor = self.crowd[int(self.random.choice(np.flatnonzero(self.crowd.tiers != "far")))]
            angle, size = self.random.uniform(0, math.tau), self.random.uniform(10, 150)
            actor.push((size * math.sin(angle), 0, size * math.cos(angle)))

    def _send(self, who: np.ndarray) -> None:
        """Each keeps near home, so that the density stays even."""
        homes = self._homes[who]
        self.crowd[who].walk_to(homes + self.random.uniform(-15, 15, homes.shape) * (1, 0, 1))
