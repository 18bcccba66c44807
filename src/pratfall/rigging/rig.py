"""The measurements of one body that the tick reads, as a single row."""

import math
from functools import lru_cache
from typing import Annotated

import numpy as np

from pratfall.maths.arrays import Floats
from pratfall.maths.records import Row, Rows, Vector32
from pratfall.model.figure import Figure
from pratfall.model.gait import ARM_POSES
from pratfall.model.humanoid import (
    BONE_COUNT,
    HIT_GROUPS,
    PELVIS,
    POSE_BONES,
    POSE_PARENTS,
    SEGMENT_COUNT,
    THIGH,
    THIGH_BONE,
    UPPER_ARM,
)
from pratfall.model.ragdoll import Box, Capsule, RagdollSpec
from pratfall.rigging.arm_poses import ArmPoseRow, fitted_arm_poses

REFERENCE_LEG = 0.845  # m from hip to ankle on the adult for whom motion and gains are given
# What no person exceeds, at that size.
HIGHEST_CENTRE = 0.11  # m from the hips up to the centre of mass
LONGEST_FOOT = 0.2  # m ahead of the ankle
WIDEST_SEAT = 0.1  # m: half the flat of the pelvis, over whose edge a sitting body must roll
TOPPLING = (
    14.0  # 1/m: the lever gained for each metre by which the centre of mass is higher, or the seat wider
)
SNAGGING = 4.0  # and for feet so long that they cannot be drawn under a kneeling body
LEAST_ROLL = 0.45
HAND_CLEARANCE = 0.035  # m between a hanging wrist and the hip
ELBOW_CLEARANCE = 0.045  # m between an elbow and the waist
ANIMATED_SPREAD = 0.09  # rad: motion already holds the arms this far out


class SoleRow(Row):
    depth: float
    heel: float
    ball: float
    edge: float
    middle: float
    half_width: float


class SegmentRow(Row):
    mass: float
    centre: Vector32  # of mass, from its joint
    inverse_inertia: Vector32
    anchor: Vector32  # its joint, from its parent's
    middle: Vector32  # of its collider, which reaches along each half axis and then by the radius
    half_axes: Annotated[Floats, "f4", (3, 3)]
    radius: float
    hinge: Vector32  # the axis, or zero for a ball
    stiffness: float
    strength: float
    damping_time: float
    frequency_squared: float
    group: int  # in HIT_GROUPS


class RigRow(Row):
    size: float  # leg length over the reference's: lengths scale by this
    slowness: float  # √size: times and speeds scale by this, as a pendulum's do
    mass: float
    centre_height: float  # of mass, over the hips at rest
    lever: float  # at which its weight resists getting up, over the reference's; for a person, the size
    rising_pace: float  # at most 1: a body whose weight is high for its legs turns over more slowly
    rolls_over: bool  # to get up from its back, in place of sitting up
    foot_roll: float  # share of a clip's tilt of the foot; a long one lifts the heel as far with less
    offsets: Annotated[Floats, "f8", (BONE_COUNT, 3)]  # each bone from its parent, the hips from the ground
    thigh: float
    shin: float
    sole: SoleRow  # the left one, from the ankle: below it, ahead of it (`edge` ends the collider), beside it
    arm_spread: float  # rad by which the arms are held out to clear the hips
    segments: Annotated[Rows[SegmentRow], SEGMENT_COUNT]
    arm_poses: Annotated[Rows[ArmPoseRow], 2 * len(ARM_POSES)]  # each one's left, and then its right


RIG = RigRow.dtype


@lru_cache(maxsize=64)
def measure_rig(figure: Figure) -> RigRow:
    """The figure must be a normalised humanoid. The row is shared, so leave it unchanged."""
    places = figure.skeleton.rest_positions()[[figure.skeleton.humanoid[name] for name in POSE_BONES]]
    hip, knee, ankle, toes = places[THIGH_BONE : THIGH_BONE + 4]
    rig: RigRow = np.zeros(1, RIG)[0]
    rig["offsets"] = places - np.where(POSE_PARENTS[:, None] < 0, 0, places[POSE_PARENTS])
    rig["thigh"], rig["shin"] = np.linalg.norm(knee - hip), np.linalg.norm(ankle - knee)
    rig["size"] = (rig["thigh"] + rig["shin"]) / REFERENCE_LEG
    rig["slowness"], rig["mass"] = math.sqrt(rig["size"]), figure.ragdoll.mass
    low, high = _bounds(figure.ragdoll.bodies[THIGH + 2].shape) - ankle
    rig["sole"] = -low[1], low[2], (toes - ankle)[2], high[2], (low[0] + high[0]) / 2, (high[0] - low[0]) / 2
    _measure_segments(rig["segments"], figure.ragdoll)
    rig["foot_roll"] = roll = foot_roll(high[2] / rig["size"])
    centre = sum(body.mass * body.centre[1] for body in figure.ragdoll.bodies) / rig["mass"]
    rig["centre_height"] = centre - places[0, 1]
    excess = max(rig["centre_height"] / rig["size"] - HIGHEST_CENTRE, 0)
    seat = np.abs(rig["segments"]["half_axes"][PELVIS, :, 0]).sum() / rig["size"]
    rig["lever"] = rig["size"] * (
        1 + TOPPLING * (excess + max(seat - WIDEST_SEAT, 0)) + SNAGGING * (1 - roll)
    )
    rig["rising_pace"] = (1 + excess) ** -0.5
    rig["rolls_over"] = seat > WIDEST_SEAT
    rig["arm_spread"] = _arm_spread(figure.ragdoll)
    boxes = np.array([_bounds(body.shape) - body.origin for body in figure.ragdoll.bodies])
    rig["arm_poses"] = list(fitted_arm_poses(boxes, rig["size"]))
    return rig


def foot_roll(length: float) -> float:
    """For a foot that reaches so far ahead of the ankle, at the reference's size."""
    return max(float((LONGEST_FOOT / max(length, LONGEST_FOOT)) ** 1.5), LEAST_ROLL)


def _bounds(shape: Capsule | Box) -> np.ndarray:
    if isinstance(shape, Box):
        return np.array([np.subtract(shape.centre, shape.half_size), np.add(shape.centre, shape.half_size)])
    ends = np.array([shape.start, shape.end])
    return np.array([ends.min(0) - shape.radius, ends.max(0) + shape.radius])


def _arm_spread(spec: RagdollSpec) -> float:
    widest = max(_bounds(spec.bodies[part].shape)[1, 0] for part in (PELVIS, PELVIS + 1, THIGH))
    shoulder, elbow, wrist = (body.origin[0] for body in spec.bodies[UPPER_ARM : UPPER_ARM + 3])
    belly = _bounds(spec.bodies[PELVIS + 1].shape)[1, 0] + ELBOW_CLEARANCE
    angles = (
        (widest + HAND_CLEARANCE - shoulder) / (wrist - shoulder),
        (belly - shoulder) / (elbow - shoulder),
    )
    return max(math.atan(max(angles)) - ANIMATED_SPREAD, 0.0)


def _measure_segments(segments: Rows[SegmentRow], spec: RagdollSpec) -> None:
    for segment, body in zip(segments, spec.bodies, strict=True):
        segment["mass"], segment["centre"] = body.mass, np.subtract(body.centre, body.origin)
        segment["inverse_inertia"], segment["group"] = (
            np.reciprocal(body.inertia),
            HIT_GROUPS.index(body.hit_group),
        )
        segment["middle"] = _bounds(body.shape).mean(0) - body.origin
        if isinstance(body.shape, Box):
            segment["half_axes"] = np.diag(body.shape.half_size)
        else:
            segment["half_axes"][0] = np.subtract(body.shape.end, body.shape.start) / 2
            segment["radius"] = body.shape.radius
    for joint in spec.joints:
        segment = segments[joint.child]
        segment["anchor"] = np.subtract(spec.bodies[joint.child].origin, spec.bodies[joint.parent].origin)
        if joint.kind == "hinge":
            segment["hinge"] = joint.axis
        segment["stiffness"], segment["strength"] = joint.stiffness, joint.strength
        segment["damping_time"] = joint.damping / joint.stiffness
        segment["frequency_squared"] = joint.stiffness / spec.bending_inertia(joint)
