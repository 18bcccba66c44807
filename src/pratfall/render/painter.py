"""Draws frames of one stage at one size."""

import math
from dataclasses import replace

import numpy as np

from pratfall.maths.arrays import Bools, Floats, Ints, Pixels, Records
from pratfall.maths.kernel import kernel
from pratfall.maths.vectors import Vec
from pratfall.model.scenery import Ground
from pratfall.render.ambient_occlusion import Contact, darken, measure_contact
from pratfall.render.camera import Camera, Rays, axes, view_projection
from pratfall.render.daylight import Daylight, daylight, light
from pratfall.render.fragments import BATCH, STAGGER, gather, resolve
from pratfall.render.geometry import Geometry, Surfaces
from pratfall.render.ground import Paving, clear_to_ground, paving_of, shade_ground
from pratfall.render.posed_geometry import Posed, box_corners
from pratfall.render.raster import SKY, Grid
from pratfall.render.shadows import ShadowMaps, Shadows, cast_shadows
from pratfall.render.style import style
from pratfall.render.surfaces import shade_triangles

ORIGIN_STEP = 64.0  # m: the origin is kept near the camera, so that float32 vertices are fine enough
PENUMBRA = 0.3  # m, more than a shadow's blur


class Painter:
    """Owns the buffers of a frame, so each thread needs its own."""

    def __init__(self, geometry: Geometry, size: tuple[int, int], ground: Ground | None) -> None:
        self._width, self._height = size
        self._posed = Posed(geometry)
        cells = 2 * self._height, 2 * self._width
        self._grid = Grid(np.zeros(cells, np.float32), np.zeros(cells, np.int32), STAGGER)
        self._batch = np.zeros(1, BATCH)
        self._paving = self._ground = paving_of(ground or Ground(math.inf), geometry.scale)
        self._shadows = Shadows()

    def paint(self, time: float | None, camera: Camera, sun_angle: float, shadow_reach: float) -> Pixels:
        """An sRGB picture. Shadows are sharpest within `shadow_reach` metres of the camera's target."""
        origin = np.rint(camera.target / ORIGIN_STEP) * ORIGIN_STEP
        camera = replace(camera, target=camera.target - origin)
        self._paving = self._ground._replace(
            height=self._ground.height - origin[1], origin=Vec(*origin.tolist())
        )
        rays, grid, posed = camera.rays(self._width, self._height), self._grid, self._posed
        view, sun_axes = (
            view_projection(rays, 2),
            axes(sun_angle, math.radians(style("sun")["height_degrees"])),
        )
        posed.move_to(time, origin, lambda bounds: self._may_show(bounds, view, sun_axes[2]))
        clear_to_ground(rays, self._paving.height, grid.nearness, grid.triangles)
        grid.draw(posed, posed.shown, view)
        self._shadows.draw(posed, sun_axes, camera.target, shadow_reach)
        surfaces = posed.surfaces, posed.positions, posed.normals, self._paving
        lighting = self._shadows.maps, measure_contact(grid.nearness, rays), daylight(sun_axes[2])
        pixels = np.empty((self._height, self._width, 3), np.uint8)
        _shade(grid.triangles, rays, *surfaces, *lighting, self._batch, pixels)
        return pixels

    def coverage(self) -> Floats:
        """The share of each pixel of the last picture that is not sky."""
        covered = (self._grid.triangles != SKY).astype(np.float32)
        return np.asarray(
            (covered[::2, ::2] + covered[::2, 1::2] + covered[1::2, ::2] + covered[1::2, 1::2]) / 4
        )

    def _may_show(self, bounds: Floats, view: Floats, sunward: Floats) -> Bools:
        """Which boxes, or their shadows, may be in view."""
        corners = box_corners(bounds + np.array([[-PENUMBRA], [PENUMBRA]]))
        floor = corners[..., 1].min(initial=self._paving.height)
        shadows = corners - (corners[..., 1:2] - floor) / sunward[1] * sunward
        return self._grid.overlaps(np.concatenate([corners, shadows], 1), view)


@kernel
def _shade(
    nearest: Ints,
    rays: Rays,
    surfaces: Surfaces,
    positions: Floats,
    normals: Floats,
    paving: Paving,
    shadows: ShadowMaps,
    contact: Contact,
    day: Daylight,
    scratch: Records,
    pixels: Pixels,
) -> None:
    batch = scratch[0]
    x = y = np.int64(0).item()  # not a literal, for which `gather` would be compiled a second time
    while y < len(pixels):
        x, y = gather(nearest, x, y, batch)
        shade_triangles(batch, rays, surfaces, positions, normals)
        shade_ground(batch, rays, paving)
        cast_shadows(batch, rays, shadows)
        darken(batch, contact)
        light(batch, rays, day)
        resolve(batch, pixels)
