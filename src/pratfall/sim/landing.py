"""Keeps the shown pose out of the ground in a hard landing. The ragdoll itself is not touched.

For a tick or two a fast limb sinks in, or is held out only by an opened joint, which a pose cannot show.
"""

import math

import numpy as np

from pratfall.control.wounds import is_lost
from pratfall.maths.arrays import Floats, Record
from pratfall.maths.kernel import allocating, kernel
from pratfall.maths.rotations import Quat, arc, exp, inverse, log, put_quat, quat, rotate, turn_between
from pratfall.maths.vectors import UP, Vec, capped, clamp, dot, length, vec
from pratfall.model.humanoid import SEGMENT_COUNT, SEGMENT_POSE_BONES, SEGMENTS_A_LIMB, UPPER_ARM
from pratfall.motion.terrain import Terrain, surface
from pratfall.sim.embodiment import place_bodies

ALLOWED, MOST_LIFT = 0.006, 0.25  # m: the first is the engine's own slop
MOST_BEND, MOST_TURN = 2.5, 0.28  # rad; rad in a tick


@allocating
def keep_above_ground(pose: Record, before: Record, rig: Record, terrain: Terrain, real: Record) -> None:
    """Bends a limb to lift its hand or foot, with no snap, and lifts the body by what is still sunk."""
    bodies = np.empty((SEGMENT_COUNT, 7))
    place_bodies(pose, rig, bodies)
    for first in range(UPPER_ARM, SEGMENT_COUNT, SEGMENTS_A_LIMB):
        if is_lost(real, rig.segments[first].group):
            continue
        depth = _depth(rig, terrain, real, bodies, first + 2)
        if depth > 0.0:
            _lift_end(pose, rig, bodies, first, depth)
        for bone in (SEGMENT_POSE_BONES[first], SEGMENT_POSE_BONES[first + 1]):
            start = quat(before.rotations[bone])
            turn = turn_between(start, quat(pose.rotations[bone]))
            if length(turn) > MOST_TURN:
                put_quat(pose.rotations[bone], exp(capped(turn, MOST_TURN)) * start)
    place_bodies(pose, rig, bodies)
    deepest = 0.0
    for index in range(SEGMENT_COUNT):
        if not is_lost(real, rig.segments[index].group):
            deepest = max(deepest, _depth(rig, terrain, real, bodies, index))
    pose.hips[1] += deepest


@kernel
def _depth(rig: Record, terrain: Terrain, real: Record, bodies: Floats, index: int) -> float:
    segment, rotation = rig.segments[index], quat(bodies[index, 3:])
    lowest = vec(bodies[index]) + rotate(rotation, vec(segment.middle)) - UP * segment.radius
    for axis in range(3):
        half = rotate(rotation, vec(segment.half_axes[axis]))
        lowest = lowest - half * math.copysign(1.0, half.y)
    # What is above the body's own middle, such as a bench over a foot, is not its ground.
    floor = surface(terrain, Vec(lowest.x, vec(real.parts[index].centre).y, lowest.z)).y
    return min(floor - lowest.y - ALLOWED, MOST_LIFT)


@kernel
def _lift_end(pose: Record, rig: Record, bodies: Floats, first: int, height: float) -> None:
    bone, hinge = SEGMENT_POSE_BONES[first], vec(rig.segments[first + 1].hinge)
    upper, lower = vec(rig.segments[first + 1].anchor), vec(rig.segments[first + 2].anchor)
    aim = vec(bodies[first + 2]) + UP * height - vec(bodies[first])
    cosine = (dot(aim, aim) - dot(upper, upper) - dot(lower, lower)) / (2.0 * length(upper) * length(lower))
    bent = dot(log(quat(pose.rotations[bone + 1])), hinge)
    bend = exp(hinge * clamp(math.acos(clamp(cosine, -1.0, 1.0)), min(bent, 0.1), max(bent, MOST_BEND)))
    before = quat(bodies[first, 3:])
    after: Quat = arc(rotate(before, upper + rotate(bend, lower)), aim) * before
    put_quat(pose.rotations[bone], quat(pose.rotations[bone]) * inverse(before) * after)
    put_quat(pose.rotations[bone + 1], bend)
    put_quat(pose.rotations[bone + 2], inverse(after * bend) * quat(bodies[first + 2, 3:]))
