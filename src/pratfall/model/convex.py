"""The shape of a loose prop: the convex hull of some points, grown by a radius."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial import ConvexHull, QhullError

from pratfall.errors import PratfallError
from pratfall.maths.arrays import Floats
from pratfall.model.ragdoll import Vector
from pratfall.model.scenery import Surface

MOST_CORNERS = 40  # the engine's hull has room for 255 half edges
ROUND_CORNERS = 200  # with which a ball is drawn
CELLS = 4  # along each side, for buoyancy


@dataclass(frozen=True, eq=False)
class Convex:
    """A ball has one point, and a capsule two. The origin is the centre of mass."""

    points: Floats
    radius: float = 0.0

    @cached_property
    def half_size(self) -> Floats:
        return np.asarray(np.abs(self.points).max(axis=0) + self.radius)

    @cached_property
    def volume(self) -> float:
        if not self.radius:
            return float(self._hull.volume)
        return math.pi * self.radius**2 * (4 / 3 * self.radius + math.dist(self.points[0], self.points[-1]))

    def reach(self, direction: Floats) -> float:
        """From the origin to the surface, along a unit direction in its own axes."""
        normals, offsets = self._hull.equations[:, :3] @ direction, -self._hull.equations[:, 3]
        return float((offsets[normals > 1e-9] / normals[normals > 1e-9]).min())

    def surface(self, colour: Vector) -> Surface:
        points, triangles = self._hull.points, self._hull.simplices.copy()
        inside_out = np.linalg.det(points[triangles]) < 0
        triangles[inside_out] = triangles[inside_out, ::-1]
        return Surface((0.0, 0.0, 0.0), points, triangles, colour, smooth=bool(self.radius))

    def cells(self) -> Floats:
        """Points that fill it evenly, and balance about its centre."""
        low, high = self._hull.min_bound, self._hull.max_bound
        grid = low + (np.indices((CELLS,) * 3).reshape(3, -1).T + 0.5) / CELLS * (high - low)
        depths = -(grid @ self._hull.equations[:, :3].T + self._hull.equations[:, 3]).max(axis=1)
        inside = grid[depths >= min(depths.max(), 0)]
        return np.asarray(inside - inside.mean(axis=0))

    @cached_property
    def _hull(self) -> ConvexHull:
        ball = _directions(ROUND_CORNERS) * self.radius if self.radius else np.zeros((1, 3))
        return ConvexHull((self.points[:, None] + ball).reshape(-1, 3))


def hull_of(points: Floats) -> tuple[Convex, Floats]:
    """With where its centre is among the points. Of many corners, it keeps the outermost."""
    try:
        corners = points[ConvexHull(points).vertices]
        if len(corners) > MOST_CORNERS:
            even = corners / np.ptp(corners, axis=0)
            corners = corners[np.unique((even @ _directions(MOST_CORNERS).T).argmax(axis=0))]
        faces = corners[ConvexHull(corners).simplices] - (inside := corners.mean(axis=0))
    except QhullError:
        raise PratfallError("a prop's points must enclose a volume, and these are all in one plane") from None
    centre = inside + np.average(faces.sum(axis=1) / 4, axis=0, weights=np.abs(np.linalg.det(faces)))
    return Convex(corners - centre), centre


def _directions(count: int) -> Floats:
    """Spread evenly on a Fibonacci spiral, from straight down to straight up."""
    y, angle = np.linspace(-1, 1, count), np.arange(count) * math.pi * (3 - math.sqrt(5))
    return np.column_stack([np.sqrt(1 - y**2) * np.cos(angle), y, np.sqrt(1 - y**2) * np.sin(angle)])
