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
    corners = positions[triangles].astype(float)
    whole = np.linalg.det(corners).sum() / 6
    caps, cap_owners = _caps(positions, triangles, owners, count)
    corners, owners = np.concatenate([corners, caps]), np.concatenate([owners, cap_owners])

    def per_segment(values: Floats) -> Floats:
        return np.stack([np.bincount(owners, column, count) for column in values.T], 1)

    # Tetrahedra from a point within each segment, so that a pinhole where three meet costs little.
    apexes = per_segment(corners.mean(1)) / np.bincount(owners, minlength=count)[:, None]
    corners -= apexes[owners, None]
    sizes = (np.cross(corners[:, 0], corners[:, 1]) * corners[:, 2]).sum(1, keepdims=True) / 6
    volumes, sums = per_segment(sizes), corners.sum(1)
    centres = per_segment(sizes * sums / 4) / volumes
    squares = per_segment(sizes * ((corners**2).sum(1) + sums**2) / 20) / volumes
    return Solids(volumes[:, 0] * whole / volumes.sum(), centres + apexes, squares - centres**2)


def _caps(positions: Floats, triangles: Ints, owners: Ints, count: int) -> tuple[Floats, Ints]:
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
