"""The sun's shadows, from a fine map around the action and a coarse one beyond it."""

from typing import NamedTuple

import numpy as np

from pratfall.maths.arrays import Floats, Record
from pratfall.maths.kernel import kernel
from pratfall.maths.vectors import dot, vec
from pratfall.render.camera import SUN_RANGE, Rays, ray_at, sun_projection
from pratfall.render.fragments import load
from pratfall.render.posed_geometry import Posed, box_corners
from pratfall.render.raster import GROUND, SKY, Grid
from pratfall.render.style import style

LIFT = 2.4  # texels along the normal, which keeps a surface out of its own blurred shadow
BORDER = 40  # texels over which one map fades into the next
SUN_RADIUS = 0.016  # rad, as on a hazy day
WIDEST = 4  # texels by which a shadow may spread
SLOPE = 1.2  # of a surface to the sun's rays, up to which it does not shade itself
# The middle, the places of the boxes that are averaged, and more in which to look for casters.
BOXES = 4
_TAPS = np.array(
    [
        (0, 0),
        (0.6, 0.25),
        (-0.25, 0.6),
        (-0.6, -0.25),
        (0.25, -0.6),
        (1, -0.4),
        (0.4, 1),
        (-1, 0.4),
        (-0.4, -1),
    ]
)


class ShadowMaps(NamedTuple):
    casters: Floats  # (map, row, column) nearness to the sun, the fine map first
    projections: Floats  # (map, 4, 4)
    texels: Floats  # (map,) m


class Shadows:
    def __init__(self) -> None:
        side = style("shadows")["texels"]
        self.maps = ShadowMaps(np.zeros((2, side, side), np.float32), np.zeros((2, 4, 4)), np.zeros(2))
        unread = np.zeros((side, side), np.int32)
        self._grids = [Grid(casters, unread, 0.0) for casters in self.maps.casters]

    def draw(self, posed: Posed, sun_axes: Floats, middle: Floats, reach: float) -> None:
        side, wanted = self.maps.casters.shape[1], posed.shown
        reaches = reach, max(style("shadows")["far_reach"], 4 * reach)
        for level, grid in enumerate(self._grids):
            projection = sun_projection(sun_axes, middle, reaches[level], side)
            self.maps.projections[level], self.maps.texels[level] = projection, 2 * reaches[level] / side
            grid.nearness.fill(0)
            grid.draw(posed, wanted, projection, self.maps.texels[level])
            # What lies well inside one map is never looked up in the next.
            from_middle = box_corners(posed.bounds) @ projection[:2, :3].T + projection[:2, 3] - side / 2
            wanted = wanted & (np.abs(from_middle).max((1, 2)) > side / 2 - 2 * BORDER)


@kernel
def cast_shadows(batch: Record, rays: Rays, maps: ShadowMaps) -> None:
    casters, projections, texels = maps
    side = casters.shape[1]
    sunward = vec(projections[0, 3]) * SUN_RANGE
    for index in range(batch.count):
        normal, sunlit, undecided = load(batch.normal, index), 1.0, 1.0
        place = rays.eye + ray_at(rays, batch.x[index], batch.y[index]) * batch.depth[index]
        cosine = dot(normal, sunward)
        # The ground is not in the maps, so it needs no lift, and shadows stay joined to feet.
        lift = 0.0 if batch.triangle[index] == GROUND else LIFT * (1 - 0.6 * cosine * cosine)
        for level in range(2 * (batch.triangle[index] != SKY and cosine > -0.3)):
            point = place + normal * (lift * texels[level])
            x = dot(vec(projections[level, 0]), point) + projections[level, 0, 3] - 1.5
            y = dot(vec(projections[level, 1]), point) + projections[level, 1, 3] - 1.5
            margin = min(x, y, side - 4 - x, side - 4 - y) - WIDEST
            if not (margin > 0 and x == x and y == y):
                continue
            near = dot(vec(projections[level, 3]), point) + projections[level, 3, 3]
            shade = _soft_shade(casters[level], x, y, near, texels[level], lift > 0)
            share = min(margin * (1 / BORDER), 1.0) * undecided
            sunlit, undecided = sunlit - shade * share, undecided - share
            if undecided == 0:
                break
        batch.sunlit[index] = sunlit


@kernel
def _soft_shade(casters: Floats, x: float, y: float, near: float, texel: float, in_map: bool) -> float:
    """From 0 to 1. A shadow blurs with the distance to what casts it (Fernando, 2005)."""
    step, count, total = texel / SUN_RANGE, 0, 0.0
    for tap in range(len(_TAPS)):
        row, column = (
            np.uint64(int(y + 1.5 + WIDEST * _TAPS[tap, 1])),
            np.uint64(int(x + 1.5 + WIDEST * _TAPS[tap, 0])),
        )
        gap = casters[row, column] - near
        if gap > step * (0.5 + SLOPE * WIDEST * (in_map and tap > 0)):
            count, total = count + 1, total + gap
    if count == 0 or count == len(_TAPS):
        return 1.0 * (count > 0)
    radius = min(total / count / step * SUN_RADIUS, 1.0 * WIDEST)
    if radius < 0.5:
        return _box_shade(casters, x, y, near + 0.5 * step)
    shade, limit = 0.0, near + step * (0.5 + SLOPE * radius * in_map)
    for tap in range(1, BOXES + 1):
        shade += _box_shade(casters, x + radius * _TAPS[tap, 0], y + radius * _TAPS[tap, 1], limit)
    return shade / BOXES


@kernel
def _box_shade(casters: Floats, x: float, y: float, limit: float) -> float:
    """Over a box three texels wide, placed between texels."""
    left, top, part_x, part_y, shade = np.uint64(int(x)), np.uint64(int(y)), x - int(x), y - int(y), 0.0
    for step in range(4):
        row = casters[top + np.uint64(step)]
        blocked = (1 - part_x) * (row[left] > limit) + (row[left + np.uint64(1)] > limit)
        blocked += part_x * (row[left + np.uint64(3)] > limit) + (row[left + np.uint64(2)] > limit)
        shade += blocked * (1 - part_y if step == 0 else part_y if step == 3 else 1.0)
    return shade * (1 / 9)
