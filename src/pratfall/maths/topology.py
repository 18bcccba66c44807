"""How a mesh hangs together. A *point* is a place that several vertices share, as they do along a seam."""

import numpy as np
from scipy import sparse

from pratfall.maths.arrays import Floats, Ints

WELD = 1e-6  # m


def welded(positions: Floats) -> tuple[Ints, Ints]:
    """A vertex for each point, and the point of each vertex."""
    cells = np.rint((positions - positions.min(axis=0)) / WELD).astype(np.int64)
    order = np.lexsort(cells.T)
    fresh = np.concatenate([[True], (np.diff(cells[order], axis=0) != 0).any(axis=1)])
    points = np.empty(len(order), np.int64)
    points[order] = fresh.cumsum() - 1
    return order[fresh], points


def half_edges(triangles: Ints) -> tuple[Ints, Ints]:
    """The start and the end of each side of each triangle."""
    return triangles.ravel(), triangles[:, [1, 2, 0]].ravel()


def open_sides(triangles: Ints) -> Ints:
    """Which of the half edges belong to one triangle only."""
    starts, ends = (each.astype(np.int64) for each in half_edges(triangles))
    keys = np.minimum(starts, ends) << 32 | np.maximum(starts, ends)
    _, first, counts = np.unique(keys, return_index=True, return_counts=True)
    return np.asarray(first[counts == 1])


def edge_lengths(positions: Floats, triangles: Ints) -> sparse.csr_array:
    """(vertex, vertex), symmetric."""
    starts, ends = half_edges(triangles)
    entries = np.ones(2 * len(starts)), (np.concatenate([starts, ends]), np.concatenate([ends, starts]))
    links = sparse.csr_array(entries, shape=(len(positions),) * 2)
    rows = np.repeat(np.arange(len(positions)), np.diff(links.indptr))
    links.data = np.linalg.norm(positions[rows] - positions[links.indices], axis=1).astype(float) + WELD
    return links


def averaging(links: sparse.csr_array) -> sparse.csr_array:
    """Takes the mean of each vertex and its neighbours."""
    near = sparse.csr_array((links != 0) + sparse.eye_array(links.shape[0]), dtype=np.float32)
    return sparse.csr_array(sparse.diags_array(1 / near.sum(axis=1)) @ near)


def smoothed(values: Floats, average: sparse.csr_array, rounds: int) -> Floats:
    for _ in range(rounds):
        values = average @ values
    return values


def face_areas(positions: Floats, triangles: Ints) -> Floats:
    first, second, third = positions[triangles.T]
    return np.asarray(np.linalg.norm(np.cross(second - first, third - first), axis=1) / 2)


def laplacian(positions: Floats, triangles: Ints) -> tuple[sparse.csr_array, Floats]:
    """The cotangent matrix, positive semidefinite, and each vertex's share of the area."""
    count, areas = len(positions), np.maximum(face_areas(positions, triangles), 1e-10)
    starts, ends = half_edges(triangles)
    far = positions[triangles[:, [2, 0, 1]].ravel()]
    cotangents = ((positions[starts] - far) * (positions[ends] - far)).sum(axis=1) / (2 * areas.repeat(3))
    # Obtuse and thin triangles would make it overshoot.
    links = sparse.csr_array((cotangents.clip(0.02, 20) / 2, (starts, ends)), shape=(count, count))
    links = links + links.T
    shares = np.bincount(starts, areas.repeat(3) / 3, count)
    return sparse.csr_array(sparse.diags_array(links.sum(axis=1)) - links), np.maximum(shares, 1e-8)


def blending(corners: Ints, shares: Floats, count: int) -> sparse.csr_array:
    """(row, vertex): each row mixes these of `count` vertices."""
    starts = np.arange(len(corners) + 1) * corners.shape[1]
    return sparse.csr_array((shares.ravel(), corners.ravel(), starts), shape=(len(corners), count))
