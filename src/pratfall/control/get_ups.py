"""The get-up clips."""

import numpy as np

from pratfall.maths.arrays import Records


def get_up_clips() -> Records:
    return np.zeros(1)
