"""Darkening where surfaces are close to each other, worked out from depth at half the picture's size.

It follows the Alchemy estimator (McGuire, Osman, Bukowski and Hennessy, 2011).
"""

import numpy as np

from pratfall.maths.arrays import Floats, Records
from pratfall.maths.kernel import kernel
from pratfall.maths.vectors import Vec, cross, dot, unit
from pratfall.render.camera import Rays
from pratfall.render.raster import SKY

TAPS = 8
STRENGTH = 2.6
FLAT = 0.12  # sine of the angle above a surface below which nothing darkens it
FARTHEST = 1e4  # m, the depth given to the sky
SAME_SURFACE = 0.04  # the difference in depth, as a share of it, at which a neighbour counts half


def _spirals() -> Floats:
    """Taps within the unit disc for each cell of a 4 x 4 tile. The blur then averages one whole tile."""
    order = np.array([[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]])
    tap = np.arange(TAPS) * 16 + order[..., None]
    turn = (tap // 16 * 3 / TAPS + tap % 16 * 0.381966) * 2 * np.pi
    return np.asarray(np.stack([np.cos(turn), np.sin(turn)], -1) * ((tap + 4) / (16 * TAPS + 4))[..., None])


_SPIRALS = _spirals()


class Contact:
    def __init__(self, radius: float) -> None:
        self._radius = radius
        self._depths: Floats = np.zeros((0, 0), np.float32)
        self._openness = self._depths

    def measure(self, nearness: Floats, rays: Rays) -> None:
        """`nearness` has 2 x 2 cells for each pixel."""
        self._depths = 1 / np.maximum(nearness[1::4, 1::4], np.float32(1 / FARTHEST))
        noisy, self._openness = np.empty_like(self._depths), np.empty_like(self._depths)
        _estimate(self._depths, 2 * float(np.linalg.norm(rays.across)), self._radius, self._openness)
        _blur(self._depths, self._openness, 1, 0, noisy)
        _blur(self._depths, noisy, 0, 1, self._openness)

    def darken(self, fragments: Records) -> None:
        _look_up(fragments, self._depths, self._openness)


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
                offset = _point(depths[j, i], i, j, x, y, step) - here
                square, rise = dot(offset, offset) + 1e-5, max(dot(offset, normal), 0.0)
                hidden += max(rise * rise / square - FLAT * FLAT, 0.0) * max(1 - 0.6 * square * per_area, 0.0)
            openness[row, column] = max(1 - hidden * (STRENGTH / TAPS), 0.0)


@kernel
def _likeness(depth: float, per_depth: float) -> float:
    gap = (depth * per_depth - 1) * (1 / SAME_SURFACE)
    return max(1 - 0.5 * gap * gap, 1e-3)


@kernel
def _blur(depths: Floats, noisy: Floats, across: int, down: int, smooth: Floats) -> None:
    rows, columns = depths.shape
    for row in range(rows):
        for column in range(columns):
            per_depth, total, weights = 1 / depths[row, column], 0.0, 0.0
            for step in range(-2, 3):
                i, j = (
                    min(max(column + step * across, 0), columns - 1),
                    min(max(row + step * down, 0), rows - 1),
                )
                weight = _likeness(depths[j, i], per_depth) * (0.5 if abs(step) == 2 else 1.0)
                total, weights = total + noisy[j, i] * weight, weights + weight
            smooth[row, column] = total / weights


@kernel
def _look_up(fragments: Records, depths: Floats, openness: Floats) -> None:
    rows, columns = depths.shape
    for index in range(len(fragments)):
        fragment = fragments[index]
        if fragment.triangle == SKY:
            continue
        x, y = max(0.5 * fragment.x - 0.4, 0.0), max(0.5 * fragment.y - 0.4, 0.0)
        left, up = int(x), int(y)
        right, down = min(left + 1, columns - 1), min(up + 1, rows - 1)
        fragment.openness = openness[up, left]
        if min(openness[up, left], openness[up, right], openness[down, left], openness[down, right]) > 0.995:
            continue
        per_depth, total, weights = 1 / fragment.depth, 0.0, 0.0
        for corner in range(4):
            i, share_x = (right, x - left) if corner & 1 else (left, 1 - x + left)
            j, share_y = (down, y - up) if corner & 2 else (up, 1 - y + up)
            weight = _likeness(depths[j, i], per_depth) * share_x * share_y
            total, weights = total + openness[j, i] * weight, weights + weight
        fragment.openness = total / weights
