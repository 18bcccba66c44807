"""Small mesh operations that the body and what it wears share."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from pratfall.maths.arrays import Floats, Ints
from pratfall.maths.quaternions import normalised


def smoothstep(start: float, end: float, values: ArrayLike) -> Floats:
    """0 at `start`, easing to 1 at `end`, which may be the lower."""
    share = np.clip((np.asarray(values) - start) / (end - start), 0, 1)
    return np.asarray(share * share * (3 - 2 * share))


def triangulated(quads: Ints) -> Ints:
    return quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


def grid_triangles(rows: int, columns: int) -> Ints:
    """For vertices in row order. The front is the side from which rows go down and columns go right."""
    index = np.arange(rows * columns).reshape(rows, columns)
    corners = index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]
    return triangulated(np.stack(corners, -1).reshape(-1, 4))


def vertex_normals(positions: Floats, triangles: Ints) -> Floats:
    first, second, third = (positions.take(corner, axis=0) for corner in triangles.T)
    areas = np.cross(second - first, third - first)
    corners = triangles.ravel()
    return normalised(
        np.stack([np.bincount(corners, part.repeat(3), len(positions)) for part in areas.T], -1)
    )


def neighbour_mean(faces: Ints, count: int) -> sparse.csr_array:
    """The matrix that replaces each vertex's value by the mean of its neighbours'."""
    edges = faces.ravel(), np.roll(faces, 1, axis=1).ravel()
    links = sparse.csr_array((np.ones(faces.size), edges), shape=(count, count))
    links = ((links + links.T) > 0).astype(float)
    return sparse.csr_array(sparse.diags_array(1 / np.maximum(links.sum(axis=1), 1)) @ links)


def strongest_four(weights: Floats) -> tuple[Ints, Floats]:
    """Joints and weights for skinning, from a (vertex, bone) table."""
    joints = np.argsort(-weights, axis=1, kind="stable")[:, :4]
    kept = np.take_along_axis(weights, joints, axis=1)
    return np.where(kept > 0, joints, 0), kept / kept.sum(axis=1, keepdims=True)


def volume(positions: Floats, triangles: Ints) -> float:
    """Enclosed by a closed mesh."""
    first, second, third = positions[triangles.T]
    return float((np.cross(first, second) * third).sum() / 6)
