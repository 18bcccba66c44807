"""What a tracking policy observes, and what it decides.

Everything is in the frame of the animation's heading, and in units of the reference body: lengths are
divided by the rig's `size`, and times by its square root. A right limb's values are mirrored, so that
they read as a left one's would.
"""

import inspect
from typing import Annotated, NewType, get_args

import numpy as np

from pratfall.maths.arrays import Floats, Ints
from pratfall.maths.records import Float32, Row, Rows

# A mirror changes the sign of a vector's x, of a turn's y and z, and of every yaw.
Vectors = NewType("Vectors", Floats)
_Turns = NewType("_Turns", Floats)
_Yaws = NewType("_Yaws", Floats)
Vector = Annotated[Vectors, "f4", 3]
Turn = Annotated[_Turns, "f4", 3]  # axis times angle, or a spin
Yaw = Annotated[_Yaws, "f4", 1]

DECISION_TICKS = 2
QUICK_SLOWNESS = 0.6  # under which a body decides in every tick, as it moves nearly twice as fast as a person
LARGEST_OBSERVATION = 20.0
HORIZONS = (8, 20)  # frames ahead at which it sees the clip
PATH_PROBES = (0.3, 0.6, 0.9, 1.2)  # m along the way that the body is going
FOOT_PROBES = (-0.15, 0.15, 0.3, 0.45)  # m ahead of each ankle


class LimbActionRow(Row):
    """Turns are added to the joints' goals."""

    shoulder: Turn
    hip: Turn
    knee: Float32
    ankle: Turn
    step: Vector  # added to the next footfall; y lifts the swing
    lift: Float32  # added to the urge to step with this foot, which it does at 1
    firmness: Float32  # the logarithm of a factor for the hip's and the knee's stiffness


class ActionRow(Row):
    spine: Turn
    chest: Turn
    hurry: Float32  # the logarithm of a factor for the playback rate
    crouch: Float32
    sides: Annotated[Rows[LimbActionRow], 2]


# What each action does at ±1, in rad or m.
_LIMB_RANGES = ((1.0,) * 3, (0.8,) * 3, 0.8, (0.7,) * 3, (0.6, 0.25, 0.6), 3.0, 1.2)
ACTION_RANGES = np.array([((0.5,) * 3, (0.5,) * 3, 1.2, 0.2, [_LIMB_RANGES] * 2)], ActionRow.dtype).view("f4")
ACTION_COUNT = len(ACTION_RANGES)


class JointRow(Row):
    """In its parent's frame."""

    turn: Turn
    error: Turn  # from there to its goal
    spin: Turn
    goal_spin: Turn


class HingeRow(Row):
    turn: Float32
    error: Float32
    spin: Float32
    goal_spin: Float32


class SideRow(Row):
    """Places are from the centre of mass."""

    shoulder_error: Turn
    shoulder_spin_error: Turn
    elbow_error: Float32
    hand: Vector
    hip: JointRow
    knee: HingeRow
    ankle: JointRow
    foot: Vector
    foot_velocity: Vector
    foot_error: Vector  # from the foot to where the animation has placed it
    foot_offset: Vector  # from the clip's foot to the real one, but for the floor's height
    foot_up: Vector
    gaps: Annotated[Floats, "f4", 2]  # of the heel and the toe above the ground
    slip: Float32
    planted: Float32
    until: Float32  # the clip lifts it or lands it
    progress: Float32
    support: Float32
    clock: Float32  # since it was lifted or put down
    urge: Float32  # to step with it
    shift: Vector  # of its next fall, from the clip's
    landing: Vector
    soon: Annotated[Vectors, "f4", (len(HORIZONS), 3)]  # where the clip will have it
    ground: Annotated[Floats, "f4", len(FOOT_PROBES)]  # heights, from the sole's
    weakness: Float32


class FutureRow(Row):
    pelvis: Turn
    height: Float32
    velocity: Vector
    turn_rate: Yaw


class BuildRow(Row):
    size: Float32  # its logarithm
    heft: Float32  # the logarithm of its mass over that of a reference body of its size
    centre_height: Float32  # of mass, over the hips
    foot_length: Float32
    foot_width: Float32
    hip_width: Float32
    leg_strength: Float32


class TrunkRow(Row):
    pelvis_up: Vector
    pelvis_forward: Vector
    pelvis_error: Turn
    pelvis_spin: Turn
    pelvis_goal_spin: Turn
    pelvis: Vector  # from the centre of mass
    head: Vector
    height: Float32  # of the pelvis, over the floor
    height_error: Float32
    spine: JointRow
    chest: JointRow


class ObservationRow(Row):
    trunk: TrunkRow
    velocity: Vector  # of the centre of mass
    velocity_error: Vector  # from that to the animation's
    acceleration: Vector  # the animation's
    intent_error: Vector  # from its velocity to the intent's
    wanted_velocity: Vector
    lead: Vector  # from the body to the intent
    heading_errors: Annotated[_Yaws, "f4", 2]  # to the intent's, and to the wanted one
    turn_rate: Yaw
    future: Annotated[Rows[FutureRow], len(HORIZONS)]
    slope: Vector
    ground: Annotated[Floats, "f4", len(PATH_PROBES)]
    felt: Vector  # the acceleration of what it rides on
    braced: Float32
    load: Float32
    alarm: Float32
    playing: Float32
    rate: Float32  # of playback
    build: BuildRow
    sides: Annotated[Rows[SideRow], 2]
    actions: ActionRow  # as they stand, after their filter


OBSERVATION = ObservationRow.dtype
OBSERVATION_COUNT = OBSERVATION.itemsize // 4


def mirror_of(row: type[Row]) -> tuple[Ints, Floats]:
    """`values[..., order] * signs` are the flat values of a row for the mirror image of a body."""
    order, signs = list[int](), list[float]()
    for name, hint in inspect.get_annotations(row).items():
        own_order, own_signs = _field_mirror(name, hint, row.dtype[name].itemsize // 4)
        order += (own_order + len(order)).tolist()
        signs += own_signs.tolist()
    return np.array(order), np.array(signs, np.float32)


def _field_mirror(name: str, hint: type[Row], count: int) -> tuple[Ints, Floats]:
    kind = get_args(hint)[0] if get_args(hint) else hint
    kind = get_args(kind)[0] if getattr(kind, "__origin__", None) is Rows else kind
    if name == "sides":
        return np.roll(np.arange(count), count // 2), np.ones(count)
    if isinstance(kind, type) and issubclass(kind, Row):
        order, signs = mirror_of(kind)
        return (order + np.arange(0, count, len(order))[:, None]).ravel(), np.resize(signs, count)
    flips = {Vectors: (-1, 1, 1), _Turns: (1, -1, -1), _Yaws: (-1,)}.get(kind, (1,))
    return np.arange(count), np.resize(flips, count)
