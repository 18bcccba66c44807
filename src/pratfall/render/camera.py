"""Cameras, and the matrices that the rasteriser takes.

A *projection* takes a world point to (x·w, y·w, w, nearness·w), with x and y in cells from the top left.
Nearness is above 0, grows towards the viewer and is linear across the screen.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats
from pratfall.maths.kernel import kernel
from pratfall.maths.vectors import Vec

NEAR = 0.05  # m
SUN_RANGE = 1000.0  # m towards the sun over which a shadow map's nearness grows by 1


class Rays(NamedTuple):
    """The point seen at pixel (x, y) and depth d is `eye + (corner + across·x + down·y)·d`."""

    eye: Vec
    corner: Vec
    across: Vec
    down: Vec


@kernel
def ray_at(rays: Rays, x: float, y: float) -> Vec:
    return rays.corner + rays.across * x + rays.down * y


@dataclass(frozen=True, eq=False)
class Camera:
    """Looks at `target` from `distance` metres away."""

    target: Floats
    distance: float
    angle: float  # rad about +Y; at 0 the camera is on the +Z side, and at π/2 on the +X side
    pitch: float  # rad above the target
    lens: float  # vertical field of view, rad

    def rays(self, width: int, height: int) -> Rays:
        right, up, back = axes(self.angle, self.pitch)
        step = 2 * math.tan(self.lens / 2) / height
        corner = (up * height - right * width) * step / 2 - back
        parts = self.target + back * self.distance, corner, right * step, -up * step
        return Rays(*(Vec(*part.tolist()) for part in parts))


def axes(angle: float, pitch: float) -> Floats:
    """Right, up and backwards for something that looks down from `angle` and `pitch`."""
    turn = quaternions.multiply(quaternions.about((0, 1, 0), angle), quaternions.about((1, 0, 0), -pitch))
    return quaternions.to_matrix(turn).T


def view_projection(rays: Rays, cells_per_pixel: int) -> Floats:
    basis = np.array([rays.across, rays.down, rays.corner]).T / [cells_per_pixel, cells_per_pixel, 1]
    projection = np.eye(4)
    projection[:3, :3] = np.linalg.inv(basis)
    projection[:3, 3] = -projection[:3, :3] @ rays.eye
    return projection


def sun_projection(sun_axes: Floats, middle: Floats, reach: float, texels: int) -> Floats:
    """A parallel view from the sun, `reach` metres to each side of `middle`."""
    right, up, back = sun_axes
    projection = np.zeros((4, 4))
    projection[:2, :3] = np.array([right, -up]) * texels / (2 * reach)
    # Moving by whole texels keeps the edges of still shadows from crawling.
    projection[:2, 3] = np.round(texels / 2 - projection[:2, :3] @ middle)
    projection[2, 3] = 1
    projection[3] = *(back / SUN_RANGE), 1 - back @ middle / SUN_RANGE
    return projection
