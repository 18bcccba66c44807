"""The solid things in a world that are not people."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats
from pratfall.model.ragdoll import Vector

WHEEL_SIDES = 16


@dataclass(frozen=True)
class Prop:
    """A box, a wheel on an axle along X, or a ramp: a wedge that rises from nothing at -Z to full at +Z."""

    shape: Literal["box", "ramp", "wheel"]
    at: Vector  # the middle of its base, relative to the anchor or to its vehicle
    size: Vector  # width (x), height (y), length (z), m
    facing: float = 0.0  # rad about +Y
    colour: Vector = (0.6, 0.6, 0.6)  # sRGB, 0 to 1
    drawn: bool = True
    seen: bool = True  # by walkers, before they strike it

    def local_corners(self) -> Floats:
        """The corners of its convex hull, before `facing` and `at`."""
        if self.shape == "wheel":
            angles = np.arange(WHEEL_SIDES) * 2 * np.pi / WHEEL_SIDES
            unit = [(x, 0.5 + np.cos(a) / 2, np.sin(a) / 2) for x in (-0.5, 0.5) for a in angles]
        else:
            unit = [(x, y, z) for x in (-0.5, 0.5) for y in (0.0, 1.0) for z in (-0.5, 0.5)]
        kept = [corner for corner in unit if self.shape != "ramp" or corner[1] == 0 or corner[2] > 0]
        return np.asarray(np.array(kept) * self.size)

    def corners(self) -> Floats:
        """The corners of its convex hull, after them."""
        turned = quaternions.rotate(quaternions.about((0, 1, 0), self.facing), self.local_corners())
        return np.asarray(turned + np.array(self.at))


@dataclass(frozen=True)
class Rail:
    """A pole or a handrail, which a hand can hold."""

    start: Vector
    end: Vector
    colour: Vector = (0.93, 0.75, 0.15)
    radius: float = 0.019  # m

    def corners(self) -> Floats:
        return np.array([self.start, self.end])


Fixture = Prop | Rail


@dataclass(frozen=True)
class Ground:
    """A level floor without edges."""

    height: float = 0.0  # relative to the anchor
    colour: Vector = (0.62, 0.61, 0.59)  # sRGB, 0 to 1
