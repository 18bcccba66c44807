"""The methods by which a world is given planes, meshes, height fields and voxels."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from pratfall.errors import PratfallError, checked_number, checked_vector
from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats, Ints
from pratfall.model.ragdoll import as_vector
from pratfall.model.scenery import FRICTION, Fixture, Prop, Surface
from pratfall.model.solids import face_normals
from pratfall.sim.core.checks import (
    FURTHEST,
    WORLD_SIZE,
    Triple,
    checked_colour,
    checked_finish,
    checked_prop,
    checked_table,
)
from pratfall.sim.core.input_log import logged
from pratfall.sim.core.scenery_handle import Scenery
from pratfall.sim.scenery.prop_api import PropApi
from pratfall.sim.scenery.store import SceneryStore
from pratfall.sim.scenery.voxels import Voxels

MOST_TRIANGLES = 1_100_000
PLANE_CELLS = 32  # along each side of a plane
PLANE_CELL = 64.0  # m along a side of one cell


class TerrainApi(PropApi):
    """With no colour, a thing is not drawn. Each returns what `World.remove` takes."""

    def _store(self) -> SceneryStore:
        raise NotImplementedError

    @logged
    def add_plane(
        self,
        at: Triple,
        normal: Triple = (0.0, 1.0, 0.0),
        *,
        colour: Triple | None = Prop.colour,
        friction: float = FRICTION,
        bounce: float = 0.0,
    ) -> Scenery:
        """A floor, a slope or a wall, solid from the side of its normal, for 1 km around `at`."""
        if not any(way := checked_vector("normal", normal, 1e100)):
            raise PratfallError("normal must not be zero")
        points, triangles = _grid(np.zeros((PLANE_CELLS + 1,) * 2), PLANE_CELL)
        points = quaternions.rotate(quaternions.between((0, 1, 0), way), points - points.mean(axis=0))
        return self._add_surface(at, points, triangles, colour, True, friction, bounce)

    @logged
    def add_mesh(
        self,
        vertices: ArrayLike,
        triangles: ArrayLike,
        *,
        at: Triple = (0.0, 0.0, 0.0),
        colour: Triple | None = Prop.colour,
        friction: float = FRICTION,
        bounce: float = 0.0,
    ) -> Scenery:
        """Add triangles, moved by `at`. Each is solid from the side on which it runs anticlockwise."""
        points, corners = checked_table("vertices", vertices, 3), checked_table("triangles", triangles, 3)
        if (corners % 1).any() or not 0 <= corners.min() <= corners.max() < len(points):
            raise PratfallError(f"triangles must hold whole numbers from 0 to {len(points) - 1}")
        return self._add_surface(at, points, corners.astype(np.int64), colour, False, friction, bounce)

    @logged
    def add_height_field(
        self,
        heights: ArrayLike,
        spacing: float = 1.0,
        *,
        at: Triple = (0.0, 0.0, 0.0),
        colour: Triple | None = Prop.colour,
        friction: float = FRICTION,
        bounce: float = 0.0,
    ) -> Scenery:
        """Add terrain, with `heights[i][k]` at `at + (i * spacing, height, k * spacing)`."""
        grid, spacing = (
            checked_table("heights", heights, None),
            checked_number("spacing", spacing, 0.02, FURTHEST),
        )
        if min(grid.shape) < 2 or grid.size > MOST_TRIANGLES // 2:
            raise PratfallError(
                f"heights must have two rows and columns or more, and at most {MOST_TRIANGLES // 2:,} values"
            )
        return self._add_surface(at, *_grid(grid, spacing), colour, True, friction, bounce)

    @logged
    def add_voxels(
        self,
        is_solid: Callable[[int, int, int], object],
        size: float = 1.0,
        *,
        at: Triple = (0.0, 0.0, 0.0),
        colour: Triple | None = Prop.colour,
        friction: float = FRICTION,
        bounce: float = 0.0,
    ) -> Voxels:
        """Add blocks, of which `is_solid(x, y, z)` says which are there.

        Block (x, y, z) is the cube of this size whose low corner is at `at + size * (x, y, z)`.
        """
        if not callable(is_solid):
            raise PratfallError(f"is_solid must be a function of a block's x, y and z, not {is_solid!r}")
        size, corner = checked_number("size", size, 0.1, 100), checked_vector("at", at, WORLD_SIZE)
        block = checked_prop("box", WORLD_SIZE, corner, (size,) * 3, 0, colour, True, friction, bounce)
        self._store().voxels.append(voxels := Voxels(self._store(), is_solid, block, self._input_log))
        return voxels

    def _add_fixture(self, fixture: Fixture) -> Scenery:
        self._store().put((handle := Scenery(), None), [fixture])
        return handle

    def _add_surface(
        self,
        at: Triple,
        points: Floats,
        triangles: Ints,
        colour: Triple | None,
        smooth: bool,
        friction: float,
        bounce: float,
    ) -> Scenery:
        triangles = (
            triangles[face_normals(points[triangles]).any(axis=1)]
            if len(triangles) <= MOST_TRIANGLES
            else triangles
        )
        if not 0 < len(triangles) <= MOST_TRIANGLES or np.ptp(points, axis=0).max() > 2 * FURTHEST:
            raise PratfallError(
                f"a mesh must have 1 to {MOST_TRIANGLES:,} triangles, and be under {2 * FURTHEST:g} m across"
            )
        middle, paint = (
            (points.min(axis=0) + points.max(axis=0)) / 2,
            checked_colour("colour", Prop.colour if colour is None else colour),
        )
        place = as_vector(middle + checked_vector("at", at, WORLD_SIZE))
        return self._add_fixture(
            Surface(
                place,
                points - middle,
                triangles,
                paint,
                colour is not None,
                smooth,
                *checked_finish(friction, bounce),
            )
        )


def _grid(heights: Floats, spacing: float) -> tuple[Floats, Ints]:
    (x, z), numbers = np.indices(heights.shape) * spacing, np.arange(heights.size).reshape(heights.shape)
    a, b, c, d = numbers[:-1, :-1], numbers[:-1, 1:], numbers[1:, 1:], numbers[1:, :-1]
    return np.stack([x, heights, z], -1).reshape(-1, 3), np.stack([a, b, c, a, c, d], -1).reshape(-1, 3)
