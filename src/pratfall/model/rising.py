"""What the policy for getting up observes, and what it decides. Frames and units are as in `tracking.py`."""

from typing import Annotated

import numpy as np

from pratfall.maths.arrays import Floats
from pratfall.maths.records import Float32, Row, Rows
from pratfall.model.humanoid import SEGMENTS_A_LIMB, UPPER_ARM
from pratfall.model.tracking import BuildRow, HingeRow, JointRow, TrunkRow, Turn, Vector, Vectors, Yaw

STAGES = 16  # into which the time that is left of a clip is divided
STAGE_TIME = 0.3  # s in each stage


class RisingLimbsRow(Row):
    shoulder: Turn
    elbow: Float32
    hip: Turn
    knee: Float32
    ankle: Turn


class RisingActionRow(Row):
    """Turns that are added to the joints' goals."""

    spine: Turn
    chest: Turn
    sides: Annotated[Rows[RisingLimbsRow], 2]


# What each action does at ±1, in rad.
RISING_RANGES = np.array([(0.6, 0.6, [(1.3, 1.3, 1.0, 1.0, 0.8)] * 2)], RisingActionRow.dtype).view("f4")
RISING_ACTION_COUNT = len(RISING_RANGES)


class LimbsRow(Row):
    """One side's arm and leg."""

    shoulder: JointRow
    elbow: HingeRow
    hip: JointRow
    knee: HingeRow
    ankle: JointRow
    # The arm's, and then the leg's.
    middles: Annotated[Vectors, "f4", (2, 3)]
    ends: Annotated[Vectors, "f4", (2, 3)]
    velocities: Annotated[Vectors, "f4", (2, 3)]
    clearances: Annotated[Floats, "f4", (2, SEGMENTS_A_LIMB)]  # of each part over the ground
    weaknesses: Annotated[Floats, "f4", 2]
    foot_up: Vector


class RisingSideRow(Row):
    limbs: LimbsRow
    # The time that is left of the clip, shared between the two nearest stages, for the side that leads.
    stages: Annotated[Floats, "f4", STAGES]
    cycle: Annotated[Floats, "f4", 2]  # the cosine and the sine of its phase in a crawl


class RisingObservationRow(Row):
    trunk: TrunkRow
    clearances: Annotated[Floats, "f4", UPPER_ARM]  # of the trunk's parts and the head
    velocity: Vector  # of the centre of mass
    goal_velocity: Vector
    slope: Vector
    load: Float32
    from_back: Float32  # 1 in the clip that sits up, and -1 while it rolls over
    blended: Float32  # how far the goals have gone from how it lay to the clip's
    delay: Float32
    rate: Float32  # of playback
    crawling: Float32
    wanted_turn: Yaw
    build: BuildRow
    sides: Annotated[Rows[RisingSideRow], 2]
    actions: RisingActionRow  # as they stand, after their filter


RISING_OBSERVATION = RisingObservationRow.dtype
RISING_OBSERVATION_COUNT = RISING_OBSERVATION.itemsize // 4
