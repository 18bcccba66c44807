"""Small mesh operations that the body and what it wears share."""

import numpy as np
from numpy.typing import ArrayLike

from pratfall.maths.arrays import Floats, Ints
from pratfall.maths.quaternions import normalised


def smoothstep(start: float, end: float, values: ArrayLike) -> Floats:
    """0 at `start`, easing to 1 at `end`, which may be the lower."""
    share = np.clip((np.asarray(values) - start) / (end - start), 0, 1)
    return np.asarray(share * share * (3 - 2 * share))


def triangulated(quads: Ints) -> Ints:
    return quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


def grid_triangles(rows: int, columns: int, closed: bool = False) -> Ints:
    """For vertices in row order. The front is the side from which rows go down and columns go right."""
    index = np.arange(rows * columns).reshape(rows, columns)
    if closed:
        index = np.column_stack([index, index[:, 0]])
    corners = index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]
    return triangulated(np.stack(corners, -1).reshape(-1, 4))


def vertex_normals(positions: Floats, triangles: Ints) -> Floats:
    # One row for each axis, which numpy works through several times faster than one for each vertex.
    corners = np.ascontiguousarray(triangles.T)
    first, second, third = np.ascontiguousarray(positions.T).take(corners, axis=1).swapaxes(0, 1)
    (ax, ay, az), (bx, by, bz) = second - first, third - first
    areas = ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx
    sums = [np.bincount(corners.ravel(), np.tile(area, 3), len(positions)) for area in areas]
    return normalised(np.transpose(sums))


def compacted(triangles: Ints, count: int) -> tuple[Ints, Ints]:
    """Which of `count` vertices are used, and the triangles as indices into those."""
    used = np.zeros(count, bool)
    used[triangles] = True
    return np.flatnonzero(used), (used.cumsum() - 1)[triangles]


def strongest_four(weights: Floats) -> tuple[Ints, Floats]:
    """Joints and weights for skinning, from a (vertex, bone) table."""
    joints = np.argsort(-weights, axis=1, kind="stable")[:, :4]
    kept = np.take_along_axis(weights, joints, axis=1)
    return np.where(kept > 0, joints, 0), kept / kept.sum(axis=1, keepdims=True)


def volume(positions: Floats, triangles: Ints) -> float:
    """Enclosed by a closed mesh."""
    first, second, third = positions[triangles.T]
    return float((np.cross(first, second) * third).sum() / 6)
