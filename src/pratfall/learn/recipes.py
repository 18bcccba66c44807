"""How each skill is trained."""

from typing import NamedTuple

import numpy as np

from pratfall.maths.arrays import Floats
from pratfall.model.falling import FALLING_RANGES, FallingActionRow
from pratfall.model.rising import RISING_RANGES, RisingActionRow
from pratfall.model.tracking import ACTION_RANGES, ActionRow

Schedule = dict[float, float]  # it goes in straight lines through these steps and values, and then stays


class Recipe(NamedTuple):
    widths: tuple[int, ...]  # of the hidden layers
    critic_widths: tuple[int, ...]
    # The spread of the noise with which each action is explored. It is not learned, since the reward for
    # calm would end the exploring too soon.
    noises: Floats
    spreads: Schedule  # a factor for those
    hardness: Schedule  # see Rollout
    divergences: Schedule  # see Learner.learn


def scheduled(schedule: Schedule, steps: int) -> float:
    return float(np.interp(steps, list(schedule), list(schedule.values())))


# In rad or m.
_LIMB_NOISES = (0.14, 0.06, 0.07, 0.08, (0.09, 0.04, 0.11), 0.3, 0.25)
_NOISES = np.array([(0.05, 0.06, 0.22, 0.035, [_LIMB_NOISES] * 2)], ActionRow.dtype).view("f4")
_RISING_NOISES = np.array([(0.08, 0.08, [(0.2, 0.2, 0.11, 0.12, 0.13)] * 2)], RisingActionRow.dtype).view(
    "f4"
)
_FALLING_LIMB_NOISES = (0.35, 0.35, 0.3, 0.3, 0.35, 0.35)
_FALLING_NOISES = np.array([(0.14, 0.14, 0.2, [_FALLING_LIMB_NOISES] * 2)], FallingActionRow.dtype).view("f4")

RECIPES = {
    "tracking": Recipe(
        (320, 256, 192),
        (384, 256, 128),
        _NOISES / ACTION_RANGES,
        spreads={
            27e6: 1.0,
            53e6: 0.75,
            73e6: 0.55,
            112e6: 0.5,
            157e6: 0.5,
            170e6: 0.37,
            280e6: 0.26,
            281e6: 0.33,
            335e6: 0.26,
            336e6: 0.31,
            382e6: 0.25,
            383e6: 0.36,
            430e6: 0.32,
            462e6: 0.25,
            463e6: 0.3,
            550e6: 0.27,
            586e6: 0.22,
        },
        hardness={0: 0.2, 20e6: 0.6, 73e6: 0.6, 74e6: 0.8, 105e6: 1.0},
        divergences={
            113e6: 0.045,
            264e6: 0.035,
            280e6: 0.008,
            281e6: 0.035,
            305e6: 0.03,
            335e6: 0.006,
            336e6: 0.032,
            358e6: 0.026,
            364e6: 0.018,
            382e6: 0.005,
            383e6: 0.036,
            434e6: 0.032,
            446e6: 0.018,
            462e6: 0.005,
            463e6: 0.032,
            540e6: 0.026,
            564e6: 0.014,
            586e6: 0.004,
        },
    ),
    "falling": Recipe(
        (160, 128),
        (192, 128),
        _FALLING_NOISES / FALLING_RANGES,
        spreads={
            14e6: 1.0,
            40e6: 0.55,
            43e6: 0.8,
            54e6: 0.5,
            57e6: 0.85,
            70e6: 0.7,
            84e6: 0.45,
            85e6: 0.8,
            108e6: 0.45,
            109e6: 0.9,
            130e6: 0.75,
            144e6: 0.45,
        },
        hardness={0: 1.0},
        divergences={
            30e6: 0.045,
            42e6: 0.012,
            43e6: 0.045,
            50e6: 0.04,
            56e6: 0.01,
            57e6: 0.045,
            76e6: 0.04,
            84e6: 0.01,
            85e6: 0.045,
            101e6: 0.04,
            108e6: 0.01,
            109e6: 0.045,
            136e6: 0.04,
            144e6: 0.01,
        },
    ),
    "rising": Recipe(
        (256, 192),
        (256, 128),
        _RISING_NOISES / RISING_RANGES,
        spreads={
            12e6: 1.0,
            24e6: 0.66,
            40e6: 0.66,
            46e6: 0.55,
            53e6: 0.65,
            58e6: 0.65,
            60e6: 0.5,
            61e6: 0.85,
            70e6: 0.8,
            84e6: 0.6,
            92e6: 0.42,
        },
        hardness={0: 0.3, 5e6: 1.0, 60e6: 1.0, 61e6: 0.6, 65e6: 1.0},
        divergences={
            41e6: 0.035,
            46e6: 0.025,
            52e6: 0.012,
            53e6: 0.04,
            58e6: 0.04,
            60e6: 0.012,
            61e6: 0.045,
            84e6: 0.035,
            92e6: 0.008,
        },
    ),
}
