"""The endless floor, laid in tiles around the bodies, as float32 contacts with one vast box are coarse."""

import numpy as np

from pratfall.maths.arrays import Floats
from pratfall.model.scenery import Ground
from pratfall.physics.binding import (
    GROUND,
    SCENERY_SHAPE,
    Handle,
    definition,
    ffi,
    lib,
    plain,
    shape_definition,
)

WIDTH = 256.0  # m along a side of a tile
DEPTH = 4.0  # m: a tile's thickness


class Tiles:
    def __init__(self, world: Handle, ground: Ground) -> None:
        self._world, self._height = world, ground.height
        self._shape = shape_definition(SCENERY_SHAPE, GROUND, friction=ground.friction, bounce=ground.bounce)
        self._laid: dict[tuple[int, int], Handle] = {}

    def lay(self, places: Floats, margin: float) -> None:
        for column, row in sorted(_around(places, margin) - self._laid.keys()):
            spec = definition("Body")
            spec.position = plain((column * WIDTH, self._height - DEPTH / 2, row * WIDTH))
            tile = ffi.new("b3BoxHull*", lib.b3MakeBoxHull(WIDTH / 2, DEPTH / 2, WIDTH / 2))
            body = self._laid[column, row] = lib.b3CreateBody(self._world, spec)
            lib.b3CreateHullShape(body, self._shape, ffi.addressof(tile.base))

    def lift_all_but(self, places: Floats) -> None:
        for key in sorted(self._laid.keys() - _around(places, WIDTH / 2)):
            lib.b3DestroyBody(self._laid.pop(key))


def _around(places: Floats, margin: float) -> set[tuple[int, int]]:
    corners = np.array([(-1, -1), (-1, 1), (1, -1), (1, 1)]) * margin
    tiles = np.rint((places[:, None, [0, 2]] + corners) / WIDTH).astype(int).reshape(-1, 2)
    return set(map(tuple, tiles.tolist()))
