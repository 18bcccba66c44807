"""Draws frames of one stage at one size."""

import math

import numpy as np

from pratfall.maths.arrays import Floats, Pixels, Records
from pratfall.model.scenery import Ground
from pratfall.render import fragments
from pratfall.render.camera import Camera, Rays, axes, view_projection
from pratfall.render.contact import Contact
from pratfall.render.daylight import Daylight, daylight, light
from pratfall.render.geometry import Geometry, Posed
from pratfall.render.paving import clear_to_ground, paving_of, shade_ground
from pratfall.render.raster import SKY, Grid
from pratfall.render.shadows import ShadowMap
from pratfall.render.style import style
from pratfall.render.surfaces import shade_triangles

BAND = 8  # rows shaded at a time, so that their fragments stay in the processor's cache


class Painter:
    """Owns the buffers of a frame, so each thread needs its own. `scale` multiplies the stage's lengths."""

    def __init__(
        self, geometry: Geometry, size: tuple[int, int], ground: Ground | None, scale: float = 1
    ) -> None:
        self._width, self._height = size
        self._posed = Posed(geometry, scale)
        self._projected = np.zeros((len(geometry.positions), 4))
        self._grid = Grid(2 * self._width, 2 * self._height, fragments.STAGGER)
        self._fragments = np.zeros(4 * BAND * self._width, fragments.FRAGMENT)
        self._paving = paving_of(ground or Ground(-math.inf), scale)
        self._has_ground = ground is not None
        tuned = style("shadows")
        self._fine, self._coarse = ShadowMap(tuned["texels"]), ShadowMap(tuned["texels"])
        self._contact = Contact(tuned["contact_radius"])

    def paint(self, time: float | None, camera: Camera, sun_angle: float, shadow_reach: float) -> Pixels:
        """An sRGB picture. Shadows are sharpest within `shadow_reach` metres of the camera's target."""
        rays = camera.rays(self._width, self._height)
        self._posed.move_to(time)
        clear_to_ground(
            rays,
            self._paving.height if self._has_ground else math.inf,
            self._grid.nearness,
            self._grid.triangles,
        )
        self._grid.draw(self._posed, view_projection(rays, 2), self._projected)
        self._contact.measure(self._grid.nearness, rays)
        sun_axes = axes(sun_angle, math.radians(style("sun")["height_degrees"]))
        far_reach = max(style("shadows")["far_reach"], 4 * shadow_reach)
        self._fine.draw(self._posed, sun_axes, camera.target, shadow_reach, self._projected)
        self._coarse.draw(self._posed, sun_axes, camera.target, far_reach, self._projected)
        day, pixels = daylight(sun_axes[2]), np.empty((self._height, self._width, 3), np.uint8)
        for top in range(0, self._height, BAND):
            count = fragments.gather(
                self._grid.triangles, top, min(top + BAND, self._height), rays, self._fragments
            )
            self._shade(self._fragments[:count], rays, day)
            fragments.resolve(self._fragments[:count], pixels)
        return pixels

    def coverage(self) -> Floats:
        """The share of each pixel of the last picture that is not sky."""
        covered = (self._grid.triangles != SKY).astype(np.float32)
        return np.asarray(
            (covered[::2, ::2] + covered[::2, 1::2] + covered[1::2, ::2] + covered[1::2, 1::2]) / 4
        )

    def _shade(self, band: Records, rays: Rays, day: Daylight) -> None:
        posed, source = self._posed, self._posed.geometry
        vertices = posed.positions, posed.normals, source.uvs, source.colours
        shade_triangles(
            band, rays, source.triangles, *vertices, source.materials, source.levels, source.texels
        )
        shade_ground(band, rays, self._paving)
        self._fine.cast(band, finest=True)
        self._coarse.cast(band, finest=False)
        self._contact.darken(band)
        light(band, day)
