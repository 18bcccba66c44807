"""The capsule or the box that covers some points, so that they stay out of whatever it lies on."""

import math

import numpy as np

from pratfall.maths.arrays import Floats
from pratfall.model.ragdoll import Box, Capsule, as_vector

GIVE = 0.009  # share of a body's size by which its skin may stand outside its colliders, as flesh gives
SHORTEST = 0.02  # of a capsule's radius
_DIRECTIONS = np.array([(math.cos(k * math.tau / 24), math.sin(k * math.tau / 24)) for k in range(24)])
_GRID = np.mgrid[-1:1:7j, -1:1:7j].reshape(2, -1).T


def covering_box(points: Floats, give: float) -> Box:
    low, high = points.min(axis=0), points.max(axis=0)
    halves = (high - low) / 2
    return Box(as_vector(low + halves), as_vector(np.maximum(halves - give / math.sqrt(3), 0.7 * halves)))


def covering_capsule(points: Floats, axis: Floats, give: float) -> Capsule:
    """The thinnest along that axis, and then the shortest, that no point is further than `give` outside."""
    basis = np.linalg.svd(axis[None])[2]
    along, across = points @ axis, points @ basis[1:].T
    centre = _middle(across)
    off_axis = np.linalg.norm(across - centre, axis=1)
    radius = max(float(off_axis.max()) - give, 0.7 * float(off_axis.max()), 1e-4)
    cap = np.sqrt((radius + 1.05 * give) ** 2 - off_axis**2)
    start, end = (along + cap).min(), (along - cap).max()
    reach, middle = (
        max(end - start, SHORTEST * radius) / 2 * axis,
        centre @ basis[1:] + (start + end) / 2 * axis,
    )
    return Capsule(as_vector(middle - reach), as_vector(middle + reach), radius)


def tightest_cover(points: Floats, give: float) -> Capsule | Box:
    """By mean width, which is how high it holds them when it lies any way up."""
    longest = np.linalg.eigh(np.cov(points.T))[1][:, -1]
    capsules = [covering_capsule(points, axis, give) for axis in (*np.eye(3), longest)]
    capsule = min(capsules, key=_mean_width)
    box = covering_box(points, give)
    return box if _mean_width(box) < _mean_width(capsule) else capsule


def _mean_width(shape: Capsule | Box) -> float:
    if isinstance(shape, Box):
        return sum(shape.half_size)
    return 2 * shape.radius + math.dist(shape.start, shape.end) / 2


def _middle(points: Floats) -> Floats:
    """That of the least circle round them, to within 1% of their width."""
    rim = points[(_DIRECTIONS @ points.T).argmax(axis=1)]
    middle, reach = (rim.min(axis=0) + rim.max(axis=0)) / 2, np.ptp(rim, axis=0) / 4
    for fineness in (1, 1 / 4, 1 / 16):
        tried = middle + _GRID * reach * fineness
        middle = tried[np.square(rim - tried[:, None]).sum(axis=2).max(axis=1).argmin()]
    return np.asarray(middle)
