"""The still things in a world."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats


@dataclass(frozen=True)
class Prop:
    """A box, or a ramp: a wedge that rises from nothing at its -Z edge to full height at its +Z edge."""

    shape: Literal["box", "ramp"]
    at: tuple[float, float, float]  # the middle of its base, relative to the anchor
    size: tuple[float, float, float]  # width (x), height (y), length (z), m
    facing: float = 0.0  # rad about +Y
    colour: tuple[float, float, float] = (0.6, 0.6, 0.6)  # sRGB, 0 to 1

    def local_corners(self) -> Floats:
        """The corners of its convex hull, before `facing` and `at`."""
        unit = [(x, y, z) for x in (-0.5, 0.5) for y in (0.0, 1.0) for z in (-0.5, 0.5)]
        kept = [corner for corner in unit if self.shape == "box" or corner[1] == 0 or corner[2] > 0]
        return np.asarray(np.array(kept) * self.size)

    def corners(self) -> Floats:
        """The corners of its convex hull, relative to the anchor."""
        turned = quaternions.rotate(quaternions.about((0, 1, 0), self.facing), self.local_corners())
        return np.asarray(turned + np.array(self.at))


@dataclass(frozen=True)
class Ground:
    """A level floor without edges."""

    height: float = 0.0  # relative to the anchor
    colour: tuple[float, float, float] = (0.62, 0.61, 0.59)  # sRGB, 0 to 1
