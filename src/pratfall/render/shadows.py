"""The sun's shadows, from a fine map around the action and a coarse one beyond it."""

import numpy as np

from pratfall.maths.arrays import Floats, Records
from pratfall.maths.kernel import kernel
from pratfall.maths.vectors import dot, vec
from pratfall.render.camera import SUN_RANGE, sun_projection
from pratfall.render.geometry import Posed
from pratfall.render.raster import SKY, Grid

LIFT = 2.4  # texels along the normal, which keeps a surface out of its own blurred shadow
BORDER = 40  # texels over which one map fades into the next


class ShadowMap:
    def __init__(self, texels: int) -> None:
        self._grid = Grid(texels, texels, 0.0)
        self._projection: Floats = np.eye(4)
        self._texel = 1.0  # m

    def draw(self, posed: Posed, sun_axes: Floats, middle: Floats, reach: float, scratch: Floats) -> None:
        texels = len(self._grid.nearness)
        self._projection, self._texel = sun_projection(sun_axes, middle, reach, texels), 2 * reach / texels
        self._grid.nearness.fill(0)
        self._grid.draw(posed, self._projection, scratch)

    def cast(self, fragments: Records, finest: bool) -> None:
        """Set `sunlit`. Call it for the finest map first."""
        _cast(fragments, self._grid.nearness, self._projection, self._texel, finest)


@kernel
def _cast(fragments: Records, casters: Floats, m: Floats, texel: float, finest: bool) -> None:
    size = len(casters)
    across, down, sunward = vec(m[0]), vec(m[1]), vec(m[3])
    for index in range(len(fragments)):
        fragment = fragments[index]
        if finest:
            fragment.sunlit, fragment.undecided = 1.0, 1.0
        normal = vec(fragment.normal)
        if fragment.triangle == SKY or fragment.undecided == 0 or dot(normal, sunward) < -0.3 / SUN_RANGE:
            continue
        point = vec(fragment.place) + normal * (LIFT * texel)
        x, y = dot(across, point) + m[0, 3] - 1.5, dot(down, point) + m[1, 3] - 1.5
        margin = min(x, y, size - 4 - x, size - 4 - y)
        if not margin > 0:
            continue
        near = np.float32(dot(sunward, point) + m[3, 3] + 0.5 * texel / SUN_RANGE)
        column, row = int(x), int(y)
        # A box three texels wide, placed between texels.
        part_x, part_y, shade = x - column, y - row, 0.0
        for step in range(4):
            line, start = np.uint64(row + step), np.uint64(column)
            blocked = (1 - part_x) * (casters[line, start] > near) + part_x * (
                casters[line, start + np.uint64(3)] > near
            )
            blocked += (casters[line, start + np.uint64(1)] > near) + (
                casters[line, start + np.uint64(2)] > near
            )
            shade += blocked * (1 - part_y if step == 0 else part_y if step == 3 else 1.0)
        share = min(margin * (1 / BORDER), 1.0) * fragment.undecided
        fragment.sunlit -= shade * share * (1 / 9)
        fragment.undecided -= share
