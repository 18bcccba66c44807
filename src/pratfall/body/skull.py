"""Places on the chart's head, for hair and hats. Azimuths are degrees about it: 0 ahead, 90 to its left."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from scipy.spatial import ConvexHull

from pratfall.assets.tables import table
from pratfall.body.chart import chart
from pratfall.maths.arrays import Floats

CENTRE = np.array([0, 1.62, 0.03])


def azimuths(points: Floats) -> Floats:
    return np.asarray(np.degrees(np.arctan2(points[..., 0] - CENTRE[0], points[..., 2] - CENTRE[2])))


def by_azimuth(rows: Sequence[Sequence[float]], degrees: Floats) -> Floats:
    """From [azimuth, value] rows. With no negative azimuth among them, the two sides are alike."""
    at, values = np.transpose(rows)
    return np.asarray(np.interp(degrees if at[0] < 0 else np.abs(degrees), at, values))


def hairline(degrees: Floats) -> Floats:
    return by_azimuth(table("body", "complexion")["hairline"], degrees)


def reach(directions: Floats, face: bool = False) -> Floats:
    """How far the hull of the skull, or of the whole head but the ears, is from the centre."""
    return np.asarray(1 / (directions @ _planes(face).T).max(axis=-1))


@cache
def _planes(face: bool) -> Floats:
    """The hull's faces, as normal over distance."""
    skin = chart().surface.positions
    x, y, z = skin.T
    ear = (np.abs(x) > 0.068) & (y < 1.618) & (z > 0) & (z < 0.05)
    kept = (y > np.interp(z, (0.03, 0.1), (1.53, 1.485 if face else 1.625))) & ~ear
    planes = ConvexHull(skin[kept] - CENTRE).equations
    return np.asarray(planes[:, :3] / -planes[:, 3:])
