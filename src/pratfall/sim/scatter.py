"""Finds random places for a crowd to stand."""

import math

import numpy as np
from numpy.typing import ArrayLike

from pratfall.maths.arrays import Floats
from pratfall.sim.world import World

ROOM = 0.35  # m that must be free around each place
HEADROOM = 1.9  # m that must be free above the floor
KERB = 0.3  # m by which a floor may differ from the height that was given
TRIES = 30  # for each place


def free_places(
    world: World, random: np.random.Generator, area: ArrayLike, floor: float, count: int, *, apart: bool
) -> Floats:
    """Up to `count` points of the floor, clear of props, vehicles and actors, and if `apart` of each other.

    `area` is the x and z of two opposite corners, and `floor` is about the floor's height.
    """
    (low, high), cell = np.sort(area, axis=0), 2 * ROOM
    found, taken = list[tuple[float, float, float]](), dict[tuple[int, int], list[tuple[float, float]]]()
    for _ in range(TRIES * count + 100):
        if len(found) == count:
            break
        x, z = random.uniform(low, high, 2).tolist()
        column, row = math.floor(x / cell), math.floor(z / cell)
        near = (
            other for i in (-1, 0, 1) for k in (-1, 0, 1) for other in taken.get((column + i, row + k), ())
        )
        if apart and any(math.dist(other, (x, z)) < cell for other in near):
            continue
        if (height := _floor_at(world, x, floor, z)) is not None:
            taken.setdefault((column, row), []).append((x, z))
            found.append((x, height, z))
    return np.reshape(found, (-1, 3))


def _floor_at(world: World, x: float, floor: float, z: float) -> float | None:
    top, down = (x, floor + HEADROOM, z), (0, -1, 0)
    if world.raycast(top, down, HEADROOM - KERB - ROOM, radius=ROOM):
        return None
    hit = world.raycast(top, down, HEADROOM + KERB)
    return None if hit is None else float(hit.point[1])
