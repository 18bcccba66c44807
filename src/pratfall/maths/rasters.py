"""Triangles drawn flat on a grid, with no perspective and no shading."""

import math

import numpy as np

from pratfall.maths.arrays import Floats, Ints
from pratfall.maths.kernel import kernel

NOTHING = -1


def rasterised(points: Floats, triangles: Ints, rows: int, columns: int) -> tuple[Ints, Floats]:
    """For points given as column, row and depth: the nearest triangle in each cell, and its depth."""
    nearest, depths = (
        np.full((rows, columns), NOTHING, np.int32),
        np.full((rows, columns), np.inf, np.float32),
    )
    _fill(np.ascontiguousarray(points, float), np.ascontiguousarray(triangles, np.int64), nearest, depths)
    return nearest, depths


@kernel
def _fill(points: Floats, triangles: Ints, nearest: Ints, depths: Floats) -> None:
    for index in range(len(triangles)):
        i, j, k = triangles[index, 0], triangles[index, 1], triangles[index, 2]
        x, y, z = points[i, 0], points[i, 1], points[i, 2]
        x1, y1, x2, y2 = points[j, 0] - x, points[j, 1] - y, points[k, 0] - x, points[k, 1] - y
        area = x1 * y2 - x2 * y1
        if not abs(area) > 1e-12:
            continue
        top, bottom = math.ceil(y + min(0.0, y1, y2) - 0.5), math.floor(y + max(0.0, y1, y2) + 0.5)
        left, right = math.ceil(x + min(0.0, x1, x2) - 0.5), math.floor(x + max(0.0, x1, x2) + 0.5)
        for row in range(max(top, 0), min(bottom, nearest.shape[0])):
            for column in range(max(left, 0), min(right, nearest.shape[1])):
                across, down = column + 0.5 - x, row + 0.5 - y
                q, r = (across * y2 - down * x2) / area, (down * x1 - across * y1) / area
                depth = z + q * (points[j, 2] - z) + r * (points[k, 2] - z)
                if q >= 0.0 and r >= 0.0 and q + r <= 1.0 and depth < depths[row, column]:
                    nearest[row, column], depths[row, column] = index, depth
