"""The chart: the middling body in its T-pose, on which hems, hairlines and paint are marked out.

Every body has the same vertices, so a place on the chart is the same place on anyone.
"""

import math
from dataclasses import dataclass
from functools import cache
from typing import Any

import msgspec
import numpy as np

from pratfall.body.build import Body, build_body
from pratfall.maths.arrays import Floats
from pratfall.model.look import BodyTraits

ANYWHERE = (-math.inf, math.inf)


@cache
def chart() -> Body:
    """1.72 m tall. Its crotch is at y = 0.82, navel at 1.04, chin at 1.49 and wrist at x = 0.675."""
    return build_body(BodyTraits())


@dataclass(frozen=True)
class Scoop:
    """The lower half of an ellipsoid and all that is straight above it: a neckline or an armhole."""

    centre: tuple[float, float, float]
    radii: tuple[float, float, float]

    def clearance(self, points: Floats) -> Floats:
        offsets = (points - self.centre) / self.radii
        offsets[:, 1] = np.minimum(offsets[:, 1], 0)
        return np.asarray((np.linalg.norm(offsets, axis=1) - 1) * min(self.radii))


@dataclass(frozen=True)
class Region:
    """Where all of these hold, in metres on the chart. On either side, x is distance from the midline."""

    x: tuple[float, float] = ANYWHERE
    y: tuple[float, float] = ANYWHERE
    z: tuple[float, float] = ANYWHERE
    dip: float = 0.0  # how far the lower bound on y falls for each metre forwards
    top_dip: float = 0.0  # and the upper bound
    outside: tuple[Scoop, ...] = ()
    inside: tuple[Scoop, ...] = ()

    def margins(self, points: Floats) -> Floats:
        """(point, bound): about how far each point is on the right side of each bound."""
        x, y, z = np.abs(points[:, 0]), points[:, 1], points[:, 2]
        ranges = (self.x, x, x), (self.y, y + self.dip * z, y + self.top_dip * z), (self.z, z, z)
        found = [values - low for (low, _), values, _ in ranges if math.isfinite(low)]
        found += [high - values for (_, high), _, values in ranges if math.isfinite(high)]
        folded = np.stack([x, y, z], -1)
        found += [scoop.clearance(folded) for scoop in self.outside]
        found += [-scoop.clearance(folded) for scoop in self.inside]
        return np.stack(found, -1)

    def depth(self, points: Floats) -> Floats:
        """Positive inside."""
        return np.asarray(self.margins(points).min(axis=1))


def read_region(entry: Any) -> Region:
    return msgspec.convert(entry, Region)
