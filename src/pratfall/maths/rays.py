"""Many short rays against one mesh."""

from typing import NamedTuple

import numpy as np

from pratfall.maths.arrays import Floats, Ints
from pratfall.maths.kernel import allocating
from pratfall.maths.vectors import cross, dot, vec

CELL = 0.03  # m
STEP = 0.5 * CELL
AGREEING = 0.2  # cosine


class Grid(NamedTuple):
    """A mesh, with the triangles near each cell of a box."""

    positions: Floats
    triangles: Ints
    ways: Floats  # (triangle, 3): each is met only by rays that go about this way
    low: Floats
    starts: Ints  # (x, y, z + 1), in `members`
    members: Ints


class Hits(NamedTuple):
    triangles: Ints  # -1 for a miss
    shares: Floats  # (ray, 3) of its corners
    distances: Floats


def grid_of(positions: Floats, triangles: Ints, ways: Floats) -> Grid:
    corners, low = positions[triangles], positions.min(axis=0) - STEP
    # The margin lets a ray that is looked at only every STEP miss nothing.
    first = ((corners.min(axis=1) - STEP / 2 - low) // CELL).astype(np.int64)
    sizes = ((corners.max(axis=1) + STEP / 2 - low) // CELL).astype(np.int64) - first + 1
    counts, shape = sizes.prod(axis=1), (first + sizes).max(axis=0) + np.array([0, 0, 1])
    owners = np.arange(len(triangles)).repeat(counts)
    rest, z = np.divmod(np.arange(len(owners)) - (counts.cumsum() - counts)[owners], sizes[owners, 2])
    cells = np.ravel_multi_index(
        tuple(first[owners].T + np.array([*np.divmod(rest, sizes[owners, 1]), z])), shape
    )
    order = np.argsort(cells, kind="stable")
    starts = np.searchsorted(cells[order], np.arange(shape.prod())).reshape(shape).astype(np.int32)
    arrays = (np.ascontiguousarray(each, float) for each in (positions, ways))
    return Grid(
        next(arrays), triangles.astype(np.int64), next(arrays), low, starts, owners[order].astype(np.int32)
    )


def first_hits(grid: Grid, origins: Floats, directions: Floats, behind: float, ahead: float) -> Hits:
    """Each ray runs from `behind` metres before its origin to `ahead` beyond it."""
    hits = Hits(np.full(len(origins), -1), np.zeros((len(origins), 3)), np.full(len(origins), ahead))
    _cast(grid, np.ascontiguousarray(origins, float), np.ascontiguousarray(directions, float), behind, hits)
    return hits


@allocating
def _cast(grid: Grid, origins: Floats, directions: Floats, behind: float, hits: Hits) -> None:
    positions, triangles, ways, low, starts, members = grid
    met, shares, distances = hits
    tried, (wide, high, deep) = np.full(len(triangles), -1), starts.shape
    for ray in range(len(origins)):
        origin, way, along = vec(origins[ray]), vec(directions[ray]), -behind
        while along < distances[ray] + STEP:
            cell = (origin + way * along - vec(low)) * (1 / CELL)
            along += STEP
            if not (0 <= cell.x < wide and 0 <= cell.y < high and 0 <= cell.z < deep - 1):
                continue
            x, y, z = int(cell.x), int(cell.y), int(cell.z)
            for member in range(starts[x, y, z], starts[x, y, z + 1]):
                index = members[member]
                if tried[index] == ray or dot(way, vec(ways[index])) < AGREEING:
                    continue
                tried[index], corner = ray, vec(positions[triangles[index, 0]])
                first = vec(positions[triangles[index, 1]]) - corner
                second = vec(positions[triangles[index, 2]]) - corner
                # Moller and Trumbore, 1997.
                across, up = cross(way, second), cross(origin - corner, first)
                scale = 1.0 / dot(first, across)
                q, r, distance = (
                    dot(origin - corner, across) * scale,
                    dot(way, up) * scale,
                    dot(second, up) * scale,
                )
                if q >= -1e-6 and r >= -1e-6 and q + r <= 1.000001 and -behind <= distance < distances[ray]:
                    met[ray], distances[ray] = index, distance
                    shares[ray, 0], shares[ray, 1], shares[ray, 2] = 1.0 - q - r, q, r
