"""Brings a pose within what its joint allows."""

import math

import numpy as np
from msgspec.structs import replace

from pratfall.formats.jarvig.schema import Joint, Transform
from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats
from pratfall.model.ragdoll import as_rotation, as_vector


def clamped(pose: Transform, joint: Joint) -> Transform:
    rest, axis, ranges = (
        quaternions.normalised(joint.rest_rotation),
        quaternions.normalised(joint.axis),
        joint.ranges(),
    )
    turn = quaternions.multiply(quaternions.inverse(rest), quaternions.normalised(pose.rotation))
    place, allowed = np.array(joint.rest_translation), quaternions.identity()
    if joint.kind == "Hinge":
        allowed = quaternions.about(axis, np.clip(_twist(turn, axis), *ranges["hinge"]))
    elif joint.kind == "Ball":
        twist = _twist(turn, axis)
        swing = quaternions.to_rotation_vector(quaternions.multiply(turn, quaternions.about(axis, -twist)))
        swing = quaternions.about(
            quaternions.normalised(swing), min(float(np.linalg.norm(swing)), joint.swing_rad)
        )
        allowed = quaternions.multiply(swing, quaternions.about(axis, np.clip(twist, *ranges["twist"])))
    elif joint.kind == "Universal":
        other = quaternions.normalised(joint.secondary_axis - axis * (axis @ joint.secondary_axis))
        # The second turn leaves its own axis alone, so where that has gone tells the first.
        moved = quaternions.rotate(turn, other)
        first = math.atan2(moved @ np.cross(axis, other), moved @ other)
        second = _twist(quaternions.multiply(quaternions.about(axis, -first), turn), other)
        allowed = quaternions.multiply(
            quaternions.about(axis, np.clip(first, *ranges["primary"])),
            quaternions.about(other, np.clip(second, *ranges["secondary"])),
        )
    elif joint.kind == "Prismatic":
        place = place + axis * np.clip((pose.translation - place) @ axis, *ranges["linear"])
    return replace(
        pose, translation=as_vector(place), rotation=as_rotation(quaternions.multiply(rest, allowed))
    )


def _twist(turn: Floats, axis: Floats) -> float:
    return math.remainder(2 * math.atan2(turn[:3] @ axis, turn[3]), math.tau)
