"""Lines of points, in any number of dimensions."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.interpolate import PchipInterpolator

from pratfall.maths.arrays import Floats


def distances_along(path: Floats) -> Floats:
    """From the first point, along the first axis."""
    return np.asarray(np.linalg.norm(np.diff(path, axis=0, prepend=path[:1]), axis=-1).cumsum(axis=0))


def resampled(path: Floats, count: int) -> Floats:
    """`count` points at even steps along a line of points, from its first to its last."""
    along = distances_along(path)
    return np.stack([np.interp(np.linspace(0, along[-1], count), along, part) for part in path.T], -1)


def bezier(controls: Floats | Sequence[Any], count: int = 25) -> Floats:
    points, share = np.asarray(controls, float), np.linspace(0, 1, count)[:, None]
    last = len(points) - 1
    terms = [math.comb(last, k) * share**k * (1 - share) ** (last - k) * points[k] for k in range(last + 1)]
    return np.asarray(np.sum(terms, axis=0))


def through(knots: Floats | Sequence[Any], count: int) -> Floats:
    """A smooth line through the knots that never overshoots them, with as many points between each two."""
    points = np.asarray(knots, float)
    return np.asarray(PchipInterpolator(range(len(points)), points)(np.linspace(0, len(points) - 1, count)))
