"""What the policy for falling observes, and what it decides.

Units are as in `tracking.py`. The frame is level, and turns with the chest.
"""

from typing import Annotated

import numpy as np

from pratfall.maths.arrays import Floats
from pratfall.maths.records import Float32, Row, Rows
from pratfall.model.humanoid import UPPER_ARM
from pratfall.model.rising import LimbsRow
from pratfall.model.tracking import BuildRow, JointRow, Turn, Vector


class FallingLimbsRow(Row):
    shoulder: Turn
    elbow: Float32
    arm_firmness: Float32  # the logarithm of a factor for the stiffness
    hip: Turn
    knee: Float32
    leg_firmness: Float32


class FallingActionRow(Row):
    """Turns are added to the goals that the reflexes have set."""

    spine: Turn
    chest: Turn
    neck: Turn
    sides: Annotated[Rows[FallingLimbsRow], 2]


# What each action does at ±1, in rad.
_LIMB_RANGES = (1.5, 1.3, 1.5, 1.5, 1.5, 1.8)
FALLING_RANGES = np.array([(0.7, 0.7, 1.0, [_LIMB_RANGES] * 2)], FallingActionRow.dtype).view("f4")
FALLING_ACTION_COUNT = len(FALLING_RANGES)


class FallingTrunkRow(Row):
    """Of the pelvis, the chest or the head."""

    place: Vector  # from the centre of mass
    velocity: Vector
    up: Vector
    forward: Vector
    spin: Turn


class FallingObservationRow(Row):
    trunk: Annotated[Rows[FallingTrunkRow], 3]
    joints: Annotated[Rows[JointRow], UPPER_ARM - 1]  # the spine's two, and the neck
    clearances: Annotated[Floats, "f4", UPPER_ARM]  # of the trunk's parts and the head
    height: Float32  # of the centre of mass, over the floor
    velocity: Vector
    slope: Vector
    load: Float32
    landed: Float32  # the time since it did
    calm: Float32  # the time since it came to rest
    tone: Float32
    catching: Float32  # these two are the weights of the reflexes
    protecting: Float32
    build: BuildRow
    sides: Annotated[Rows[LimbsRow], 2]
    actions: FallingActionRow  # as they stand, after their filter


FALLING_OBSERVATION = FallingObservationRow.dtype
