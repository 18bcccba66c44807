"""Darkening where surfaces are close to each other, worked out from depth at half the picture's size.

It follows the Alchemy estimator (McGuire, Osman, Bukowski and Hennessy, 2011).
"""

from typing import NamedTuple

import numpy as np

from pratfall.maths.arrays import Floats, Record
from pratfall.maths.kernel import kernel
from pratfall.maths.vectors import Vec, cross, dot, unit
from pratfall.render.camera import Rays
from pratfall.render.raster import SKY
from pratfall.render.style import style

TAPS = 6
STRENGTH = 2.8
FLAT = 0.15  # sine of the angle above a surface below which nothing darkens it
FARTHEST = 1e4  # m, the depth given to the sky
SAME_SURFACE = 0.04  # the difference in depth, as a share of it, at which a neighbour counts half


def _spirals() -> Floats:
    """Taps within the unit disc for each cell of a 4 x 4 tile. The blur then averages one whole tile."""
    order = np.array([[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]])
    tap = np.arange(TAPS) * 16 + order[..., None]
    turn = (tap // 16 * 0.381966 + tap % 16 * 7 / 16) * 2 * np.pi
    return np.asarray(np.stack([np.cos(turn), np.sin(turn)], -1) * ((tap + 4) / (16 * TAPS + 4))[..., None])


_SPIRALS = _spirals()


class Contact(NamedTuple):
    depths: Floats
    openness: Floats  # from 0 in a deep corner to 1 in the open


def measure_contact(nearness: Floats, rays: Rays) -> Contact:
    """`nearness` has 2 x 2 cells for each pixel."""
    depths = 1 / np.maximum(nearness[1::4, 1::4], np.float32(1 / FARTHEST))
    openness = np.empty_like(depths)
    _estimate(depths, 2 * float(np.linalg.norm(rays.across)), style("shadows")["contact_radius"], openness)
    for _ in range(2):
        smooth = np.empty_like(depths)
        _blur_down(depths, openness, smooth)
        depths, openness = depths.T.copy(), smooth.T.copy()
    return Contact(depths, openness)


@kernel
def _point(depth: float, column: int, row: int, middle_x: float, middle_y: float, step: float) -> Vec:
    return Vec((column - middle_x) * step * depth, (row - middle_y) * step * depth, 1.0 * depth)


@kernel
def _estimate(depths: Floats, step: float, radius: float, openness: Floats) -> None:
    rows, columns = depths.shape
    x, y, per_area = columns / 2, rows / 2, 1 / radius**2
    for row in range(rows):
        for column in range(columns):
            depth = depths[row, column]
            reach = min(radius / (step * depth), rows / 5)
            openness[row, column] = 1.0
            if reach < 1.5:
                continue
            # On each axis, the neighbour that is closer in depth is more likely on the same surface.
            left, right = max(column - 1, 0), min(column + 1, columns - 1)
            up, down = max(row - 1, 0), min(row + 1, rows - 1)
            use_left = right == column or (
                left < column and abs(depths[row, left] - depth) < abs(depths[row, right] - depth)
            )
            use_up = down == row or (
                up < row and abs(depths[up, column] - depth) < abs(depths[down, column] - depth)
            )
            beside, beyond = left if use_left else right, up if use_up else down
            here = _point(depth, column, row, x, y, step)
            across = _point(depths[row, beside], beside, row, x, y, step) - here
            along = _point(depths[beyond, column], column, beyond, x, y, step) - here
            normal = unit(cross(across, along)) * (-1.0 if use_left == use_up else 1.0)
            hidden = 0.0
            for tap in range(TAPS):
                i = min(
                    max(int(column + 0.5 + reach * _SPIRALS[row & 3, column & 3, tap, 0]), 0), columns - 1
                )
                j = min(max(int(row + 0.5 + reach * _SPIRALS[row & 3, column & 3, tap, 1]), 0), rows - 1)
                offset = _point(depths[np.uint64(j), np.uint64(i)], i, j, x, y, step) - here
                square, rise = dot(offset, offset) + 1e-5, max(dot(offset, normal), 0.0)
                sine = rise / np.sqrt(np.float32(square))
                hidden += max(sine - FLAT, 0.0) * max(1 - 0.6 * square * per_area, 0.0)
            openness[row, column] = 1 / (1 + hidden * (0.5 * STRENGTH / TAPS)) ** 2


@kernel
def _likeness(depth: float, per_depth: float) -> float:
    gap = (depth * per_depth - 1) * (1 / SAME_SURFACE)
    return max(1 - 0.5 * gap * gap, 1e-3)


@kernel
def _blur_down(depths: Floats, noisy: Floats, smooth: Floats) -> None:
    last = len(depths) - 1
    for row in range(len(depths)):
        a, b, c, d = max(row - 2, 0), max(row - 1, 0), min(row + 1, last), min(row + 2, last)
        for x in range(depths.shape[1]):
            per_depth = 1 / depths[row, x]
            at_a, at_b = 0.5 * _likeness(depths[a, x], per_depth), _likeness(depths[b, x], per_depth)
            at_d, at_c = 0.5 * _likeness(depths[d, x], per_depth), _likeness(depths[c, x], per_depth)
            total = noisy[a, x] * at_a + noisy[b, x] * at_b + noisy[c, x] * at_c + noisy[d, x] * at_d
            smooth[row, x] = (noisy[row, x] + total) / (1 + at_a + at_b + at_c + at_d)


@kernel
def darken(batch: Record, contact: Contact) -> None:
    depths, openness = contact
    rows, columns = depths.shape
    for index in range(batch.count):
        x, y = max(0.5 * batch.x[index] - 0.4, 0.0), max(0.5 * batch.y[index] - 0.4, 0.0)
        left, right = np.uint64(min(int(x), columns - 1)), np.uint64(min(int(x) + 1, columns - 1))
        up, down = np.uint64(min(int(y), rows - 1)), np.uint64(min(int(y) + 1, rows - 1))
        a, b, c, d = openness[up, left], openness[up, right], openness[down, left], openness[down, right]
        batch.openness[index] = a
        if max(a, b, c, d) - min(a, b, c, d) < 0.01 or batch.triangle[index] == SKY:
            continue
        per_depth, x, y = 1 / batch.depth[index], x - int(x), y - int(y)
        at_a = _likeness(depths[up, left], per_depth) * (1 - x) * (1 - y)
        at_b = _likeness(depths[up, right], per_depth) * x * (1 - y)
        at_c = _likeness(depths[down, left], per_depth) * (1 - x) * y
        at_d = _likeness(depths[down, right], per_depth) * x * y
        batch.openness[index] = (a * at_a + b * at_b + c * at_c + d * at_d) / (at_a + at_b + at_c + at_d)
