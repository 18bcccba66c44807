"""Finds the nearest triangle in each cell of a grid.

Edges are tested in homogeneous coordinates (Olano and Greer, 1997), so a triangle that crosses the near
plane needs no cutting.
"""

import itertools
import math

import numpy as np

from pratfall.maths.arrays import Floats, Ints, Records
from pratfall.maths.kernel import kernel
from pratfall.maths.vectors import Vec, cross, dot, vec
from pratfall.render.camera import NEAR
from pratfall.render.geometry import Posed
from pratfall.render.textures import is_hole

SKY, GROUND = -1, -2  # in place of a triangle's index
WIDE = 8  # cells, from which it pays to work out where each row of a triangle starts and ends
_CORNERS = np.array(list(itertools.product((0, 1), repeat=3)))


class Grid:
    """Each cell's nearness and triangle. `stagger` moves samples off centre, by that share of a cell."""

    def __init__(self, columns: int, rows: int, stagger: float) -> None:
        self.nearness = np.zeros((rows, columns), np.float32)
        self.triangles = np.full((rows, columns), SKY, np.int32)
        self.stagger = stagger

    def draw(self, posed: Posed, projection: Floats, scratch: Floats) -> None:
        """`scratch` has a row of four for each vertex."""
        source = posed.geometry
        spans = posed.spans[posed.shown & self._overlaps(posed.bounds, projection)]
        _project(posed.positions, spans, projection, scratch)
        surfaces = source.uvs, source.materials, source.levels, source.texels
        _fill(scratch, source.triangles, spans, *surfaces, self.stagger, self.nearness, self.triangles)

    def _overlaps(self, bounds: Floats, projection: Floats) -> Ints:
        rows, columns = self.nearness.shape
        with np.errstate(invalid="ignore"):
            x, y, w = (bounds[:, _CORNERS, [0, 1, 2]] @ projection[:3, :3].T + projection[:3, 3]).T
            outside = np.array([x < 0, x > columns * w, y < 0, y > rows * w, w < NEAR])
        return np.asarray(~outside.all(1).any(0))


@kernel
def sample_point(column: int, row: int, stagger: float) -> tuple[float, float]:
    """Where a cell is sampled. With a stagger of 1/4, each 2 x 2 cells make a rotated grid."""
    return column + 0.5 + stagger * (2 * (row & 1) - 1), row + 0.5 - stagger * (2 * (column & 1) - 1)


@kernel
def _project(positions: Floats, spans: Ints, m: Floats, projected: Floats) -> None:
    """Points beyond the near plane are scaled to w = 1."""
    for span in range(len(spans)):
        for vertex in range(spans[span, 0], spans[span, 1]):
            p = vec(positions[vertex])
            w = m[2, 0] * p.x + m[2, 1] * p.y + m[2, 2] * p.z + m[2, 3]
            scale = 1 / w if w >= NEAR else 1.0
            for part in range(4):
                projected[vertex, part] = (
                    m[part, 0] * p.x + m[part, 1] * p.y + m[part, 2] * p.z + m[part, 3]
                ) * scale
            if w >= NEAR:
                projected[vertex, 2] = 1.0


@kernel
def _cells_between(low: float, high: float, stagger: float, count: int) -> tuple[int, int]:
    """The range of cells whose samples may lie between two coordinates. Empty if one is not a number."""
    if not (low <= count and high >= 0):
        return 0, 0
    return math.ceil(max(low - 0.5 - stagger, 0.0)), math.floor(min(high + 0.5 + stagger, 1.0 * count))


@kernel
def _narrowed(low: float, high: float, edge: Vec, y: float, stagger: float) -> tuple[float, float]:
    """The part of a row that may be inside an edge."""
    offset = edge.y * y + edge.z + abs(edge.y) * stagger
    if edge.x > 0:
        return max(low, -offset / edge.x), high
    if edge.x < 0:
        return low, min(high, -offset / edge.x)
    return low, high if offset >= 0 else -1.0


@kernel
def _fill(
    projected: Floats,
    triangles: Ints,
    spans: Ints,
    uvs: Floats,
    materials: Records,
    levels: Ints,
    texels: Ints,
    stagger: float,
    nearness: Floats,
    nearest: Ints,
) -> None:
    rows, columns = nearness.shape
    for span in range(len(spans)):
        for triangle in range(spans[span, 2], spans[span, 3]):
            i, j, k = triangles[triangle, 0], triangles[triangle, 1], triangles[triangle, 2]
            a, b, c = vec(projected[i]), vec(projected[j]), vec(projected[k])
            material = materials[triangles[triangle, 3]]
            area = dot(a, cross(b, c))
            # With y down, a triangle that faces us has a negative area.
            if not (area * spans[span, 4] < 0 or (material.double_sided and area != 0)):
                continue
            left, right, top, bottom = 0, columns, 0, rows
            if a.z + b.z + c.z == 3:
                left, right = _cells_between(min(a.x, b.x, c.x), max(a.x, b.x, c.x), stagger, columns)
                top, bottom = _cells_between(min(a.y, b.y, c.y), max(a.y, b.y, c.y), stagger, rows)
            elif max(a.z, b.z, c.z) < 1:
                continue
            if left >= right or top >= bottom:
                continue
            # Each edge gives the share of nearness that comes from the opposite corner.
            inverse = 1 / area
            edge_a, edge_b = (
                cross(b, c) * (projected[i, 3] * inverse),
                cross(c, a) * (projected[j, 3] * inverse),
            )
            edge_c = cross(a, b) * (projected[k, 3] * inverse)
            for row in range(top, bottom):
                first, end = left, right
                if right - left > WIDE:
                    low, high = _narrowed(1.0 * left, 1.0 * right, edge_a, row + 0.5, stagger)
                    low, high = _narrowed(low, high, edge_b, row + 0.5, stagger)
                    low, high = _narrowed(low, high, edge_c, row + 0.5, stagger)
                    first, end = _cells_between(low, high, stagger, right)
                for column in range(first, end):
                    x, y = sample_point(column, row, stagger)
                    point = Vec(x, y, 1.0)
                    p, q, r = dot(edge_a, point), dot(edge_b, point), dot(edge_c, point)
                    near = p + q + r
                    if not ((min(p, q, r) >= 0) & (near > nearness[row, column]) & (near <= 1 / NEAR)):
                        continue
                    if material.cut_out:
                        u = (uvs[i, 0] * p + uvs[j, 0] * q + uvs[k, 0] * r) / near
                        v = (uvs[i, 1] * p + uvs[j, 1] * q + uvs[k, 1] * r) / near
                        level = material.first_level
                        if is_hole(texels, levels[level, 0], levels[level, 1], levels[level, 2], u, v):
                            continue
                    nearness[row, column], nearest[row, column] = near, triangle
