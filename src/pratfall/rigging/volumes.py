"""Splits the volume inside a closed skin among the segments that own its triangles."""

from typing import NamedTuple

import numpy as np

from pratfall.maths.arrays import Floats, Ints


class Solids(NamedTuple):
    volumes: Floats  # (segment,) m³, summing to the whole skin's
    centres: Floats  # (segment, 3)
    spreads: Floats  # (segment, 3) m²: variance of the volume along each axis


def split_volume(positions: Floats, triangles: Ints, owners: Ints, count: int) -> Solids:
    """`owners` gives each triangle's segment. Each cut between two segments is closed by a fan."""
    caps, cap_owners = _caps(positions, triangles, owners, count)
    # (corner, axis, triangle), which numpy works through several times faster than a row for each triangle.
    corners = np.ascontiguousarray(positions.T, float).take(triangles.T, axis=1).swapaxes(0, 1)
    whole = _tetrahedra(corners).sum()
    corners, owners = (
        np.concatenate([corners, caps.transpose(1, 2, 0)], 2),
        np.concatenate([owners, cap_owners]),
    )

    def per_segment(values: Floats) -> Floats:
        return np.array([np.bincount(owners, row, count) for row in values])

    # Tetrahedra from a point within each segment, so that a pinhole where three meet costs little.
    apexes = per_segment(corners.sum(0)) / (3 * np.bincount(owners, minlength=count))
    corners -= apexes.take(owners, axis=1)
    sizes, sums = _tetrahedra(corners), corners.sum(0)
    volumes = np.bincount(owners, sizes, count)
    centres = per_segment(sizes * sums) / (4 * volumes)
    squares = per_segment(sizes * (np.einsum("cat,cat->at", corners, corners) + sums**2)) / (20 * volumes)
    return Solids(volumes * whole / volumes.sum(), (centres + apexes).T, (squares - centres**2).T)


def _tetrahedra(corners: Floats) -> Floats:
    (ax, ay, az), (bx, by, bz), (cx, cy, cz) = corners
    return np.asarray((cx * (ay * bz - az * by) + cy * (az * bx - ax * bz) + cz * (ax * by - ay * bx)) / 6)


def _caps(positions: Floats, triangles: Ints, owners: Ints, count: int) -> tuple[Floats, Ints]:
    # Only the triangles at a vertex that two segments share can have a cut edge.
    some_owner, shared = np.zeros(len(positions), owners.dtype), np.zeros(len(positions), bool)
    some_owner[triangles.T] = owners
    shared[triangles.T[some_owner[triangles.T] != owners]] = True
    near = shared[triangles.T].any(axis=0)
    triangles, owners = triangles[near], owners[near]
    starts, ends = triangles.ravel().astype(np.int64), np.roll(triangles, -1, 1).ravel().astype(np.int64)
    keys, sides = starts * len(positions) + ends, owners.repeat(3)
    order = keys.argsort()
    twins = order[np.searchsorted(keys, ends * len(positions) + starts, sorter=order).clip(max=len(keys) - 1)]
    cut = (sides != sides[twins]) & (starts[twins] == ends)
    starts, ends, mine, theirs = starts[cut], ends[cut], sides[cut], sides[twins[cut]]
    _, loops = np.unique(np.minimum(mine, theirs) * count + np.maximum(mine, theirs), return_inverse=True)
    sums = np.stack([np.bincount(loops, column) for column in positions[starts].T], 1)
    middles = sums / np.bincount(loops)[:, None]
    return np.stack([positions[ends], positions[starts], middles[loops]], 1), mine
