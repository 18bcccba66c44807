"""Sixteen ragdolls as one row. Every field is float32, and its last axis is the lane."""

import math
import re
from typing import Annotated

import numpy as np

from pratfall.maths.arrays import Floats, Records
from pratfall.maths.kernel import kernel
from pratfall.maths.lanes import LANES, Lanes, Wide, WideQuat, WideVec
from pratfall.maths.records import Row, Rows
from pratfall.maths.vectors import Vec
from pratfall.model.humanoid import SEGMENT_BONES, SEGMENT_COUNT, SEGMENTS_A_LIMB, THIGH
from pratfall.model.ragdoll import Box, Capsule, RagdollSpec
from pratfall.physics.bodies import limit_frames
from pratfall.training.solver.matrices import WideMatrix

SCENERY = SEGMENT_COUNT  # a further body, which nothing can move
LEFT_FOOT = THIGH + 2
# The parts that may meet, by their bones. Each also counts with left and right exchanged.
MEETING = {
    "leftUpperLeg": ("rightUpperLeg", "rightLowerLeg", "leftFoot", "upperChest"),
    "leftLowerLeg": ("rightLowerLeg", "rightFoot"),
    "leftFoot": ("rightFoot",),
    "leftUpperArm": ("leftUpperLeg",),
    "leftLowerArm": ("hips", "spine", "upperChest", "neck", "leftUpperLeg", "rightUpperLeg", "rightLowerLeg"),
    "leftHand": ("hips", "spine", "upperChest", "leftUpperLeg", "rightUpperLeg", "leftLowerLeg"),
}


def _own_pairs() -> list[tuple[int, ...]]:
    left = [(one, other) for one, others in MEETING.items() for other in others]
    twin = {"left": "right", "right": "left"}
    right = [[re.sub("left|right", lambda side: twin[side[0]], name) for name in pair] for pair in left]
    return sorted({tuple(sorted(map(SEGMENT_BONES.index, pair))) for pair in (*left, *right)})


# The two bodies of each contact. Each part may also touch a floor and a wall, such as a tread and a riser.
PAIRS = np.array([*_own_pairs(), *((SCENERY, part) for _ in range(2) for part in range(SEGMENT_COUNT))])
FIRST_FLOOR = len(_own_pairs())  # the index in PAIRS of the first contact with the scenery
CORNERS = 4  # the most points that a contact has
THIGHS = _own_pairs().index((THIGH, THIGH + SEGMENTS_A_LIMB))
APART = 1e3  # m, the gap of a point that touches nothing


class BodyRow(Row):
    """Arms and positions are from, and of, the centre of mass."""

    inverse_mass: Wide
    velocity: WideVec
    spin: WideVec
    inverse_inertia: WideMatrix  # in the world, at the start of the tick
    position: WideVec
    rotation: WideQuat
    speeding: WideVec  # what a substep adds to the velocity, and to the spin
    spinning: WideVec
    force: WideVec
    torque: WideVec
    # In its own frame.
    inertia: WideVec
    centre: WideVec  # from its joint
    start: WideVec  # of a capsule that stands for its collider
    stretch: WideVec  # from there to the other end
    radius: Wide


class LimitRow(Row):
    axis: WideVec  # a spin of the child about this opens the gap
    mass: Wide
    gap: Wide  # rad
    impulse: Wide


class JointRow(Row):
    """Between a body and its parent. Impulses are those of a substep, on the child."""

    anchor: WideVec  # in the parent
    arms: Annotated[Floats, "f4", (2, 3, LANES)]  # of the parent and the child, in the world
    mass: WideMatrix
    gap: WideVec
    impulse: WideVec
    target: WideQuat
    motor_mass: WideMatrix
    motor_error: WideVec
    motor_impulse: WideVec
    motor_softness: WideVec  # see softness
    most_impulse: Wide
    limits: Annotated[Rows[LimitRow], 2]  # of the twist or a hinge's angle, and of a ball's cone
    hinge_mass: WideMatrix
    hinge_error: WideVec
    hinge_impulse: WideVec
    axis: WideVec
    frames: Annotated[Floats, "f4", (2, 4, LANES)]  # see limit_frames
    bounds: Annotated[Floats, "f4", (3, 2, LANES)]  # the sine and cosine of half of each: low, high and cone
    hertz: Wide  # of the motor
    damping_ratio: Wide
    strength: Wide
    vigour: Wide  # share of that in use


class PointRow(Row):
    place: WideVec
    gap: Wide
    impulse: Wide
    mass: Wide
    levers: Annotated[Floats, "f4", (2, 3, LANES)]  # each body's arm, crossed with the normal
    turns: Annotated[Floats, "f4", (2, 3, LANES)]  # the spin that a unit of impulse gives each body
    reach: Wide  # from the contact's middle
    anchors: Annotated[Floats, "f4", (2, 3, LANES)]  # its place, in each body's own frame
    first_gap: Wide  # at the start of the tick, when those two are together


class ContactRow(Row):
    """Friction acts at the middle of its points. The normal and the impulses are towards the second body."""

    heeded: Wide  # 1, or 0 if these two bodies pass through each other
    normal: WideVec
    arms: Annotated[Floats, "f4", (2, 3, LANES)]
    sliding_mass: WideMatrix
    sliding_impulse: WideVec
    twisting_mass: Wide
    twisting_impulse: Wide
    points: Annotated[Rows[PointRow], CORNERS]


class GroupRow(Row):
    origin: WideVec  # what is taken from positions, to keep them fine in float32
    gravity: WideVec
    friction: Wide
    contact_hertz: Wide
    # In the first lane, for each contact that any lane has in this tick: its index and how many points.
    active: Annotated[Floats, "f4", (len(PAIRS), 2, LANES)]
    bodies: Annotated[Rows[BodyRow], SEGMENT_COUNT + 1]
    joints: Annotated[Rows[JointRow], SEGMENT_COUNT]  # the first is unused
    contacts: Annotated[Rows[ContactRow], len(PAIRS)]


GROUP = GroupRow.dtype


def lanes_of(groups: Records) -> Floats:
    """The same memory as (group, lane, value), by which one ragdoll is copied."""
    return groups.view(np.float32).reshape(len(groups), -1, LANES).swapaxes(1, 2)


def lane_for(spec: RagdollSpec) -> Floats:
    """The values of a lane that holds this humanoid. It has yet to be placed."""
    groups = np.zeros(1, GROUP)
    bodies, joints = groups[0]["bodies"], groups[0]["joints"]
    for row, body in zip(bodies, spec.bodies, strict=False):
        start, end, row["radius"] = _capsule(body.shape)
        row["inverse_mass"], row["inertia"][:, 0] = 1 / body.mass, body.inertia
        row["centre"][:, 0] = np.subtract(body.centre, body.origin)
        row["start"][:, 0], row["stretch"][:, 0] = start - body.centre, end - start
    for joint in spec.joints:
        row, halves = joints[joint.child], np.array([*joint.limits, joint.cone]) / 2
        row["anchor"][:, 0] = np.subtract(spec.bodies[joint.child].origin, spec.bodies[joint.parent].centre)
        row["axis"][:, 0], row["frames"][..., 0] = joint.axis, limit_frames(joint.axis, joint.centre)
        row["bounds"][..., 0] = np.stack([np.sin(halves), np.cos(halves)], 1)
        frequency = math.sqrt(joint.stiffness / spec.bending_inertia(joint))
        row["hertz"], row["strength"] = frequency / math.tau, joint.strength
        row["damping_ratio"] = frequency * joint.damping / (2 * joint.stiffness)
    contacts, passing = groups[0]["contacts"], {frozenset(pair) for pair in spec.overlapping}
    contacts["heeded"][:, 0] = [frozenset(pair) not in passing for pair in PAIRS.tolist()]
    contacts["points"]["gap"], bodies["rotation"][:, 3] = APART, 1
    groups["friction"] = spec.bodies[LEFT_FOOT].friction
    return np.array(lanes_of(groups)[0, 0])


def _capsule(shape: Capsule | Box) -> tuple[Floats, Floats, float]:
    if isinstance(shape, Capsule):
        return np.array(shape.start), np.array(shape.end), shape.radius
    _, radius, half = sorted(shape.half_size)
    # The ends stand out a little, for the sake of its corners.
    along = np.eye(3)[np.argmax(shape.half_size)] * (half - 0.7 * radius)
    return shape.centre - along, shape.centre + along, radius


@kernel
def softness(hertz: Lanes, damping_ratio: Lanes, substep: float) -> Vec:
    """An implicit spring, as the rate of its bias, and the shares of its mass and of its old impulse."""
    omega = hertz * math.tau
    lag = damping_ratio * 2.0 + omega * substep
    leak = 1.0 / (1.0 + omega * substep * lag)
    return Vec(omega / lag, 1.0 - leak, leak)
