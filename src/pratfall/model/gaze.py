"""Between the rotation of an eye and its angles: to the left and upwards, in rad."""

import numpy as np

from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats


def gaze_angles(turns: Floats) -> Floats:
    """From (..., 4) to (..., 2). An eye at rest looks along +Z."""
    x, y, z = np.moveaxis(quaternions.rotate(turns, (0, 0, 1)), -1, 0)
    return np.stack([np.arctan2(x, z), np.arctan2(y, np.hypot(x, z))], -1)


def gaze_turns(angles: Floats) -> Floats:
    """From (..., 2) to (..., 4)."""
    return quaternions.multiply(
        quaternions.about((0, 1, 0), angles[..., 0]), quaternions.about((1, 0, 0), -angles[..., 1])
    )
