"""From a pose to each joint's goal, and from goals to the motors' targets."""

import math

from pratfall.control.state import ControlRow, PartRow
from pratfall.maths.arrays import Floats
from pratfall.maths.kernel import kernel
from pratfall.maths.rotations import Quat, normalised, put_quat, quat, rotate, turn_between, unrotate
from pratfall.maths.vectors import ZERO, Vec, capped, dot, put_vec, vec
from pratfall.model.humanoid import POSE_PARENTS, SEGMENT_COUNT, SEGMENT_PARENTS, SEGMENT_POSE_BONES
from pratfall.model.recording import TICK
from pratfall.motion.state import PoseRow
from pratfall.rigging.rig import RigRow, SegmentRow

FASTEST_SPIN = 14.0  # rad/s: anything faster is a jump in the pose
HEADROOM = 1.5  # a motor may be asked for this many times its strength; the engine gives no more than 1
SLACKENING = 0.9  # share of a weakness that is also a loss of stiffness
STRENGTH_STEPS = 32  # each change costs a call to the engine


@kernel
def take_pose(control: ControlRow, pose: PoseRow, continuing: bool) -> None:
    """Make `pose` every joint's goal. If `continuing`, its change since the last tick is the goal's spin."""
    for index in range(SEGMENT_COUNT):
        part, bone = control.parts[index], SEGMENT_POSE_BONES[index]
        rotation = quat(pose.rotations[bone])
        if index and POSE_PARENTS[bone] != SEGMENT_POSE_BONES[SEGMENT_PARENTS[index]]:
            rotation = quat(pose.rotations[POSE_PARENTS[bone]]) * rotation  # a bone with no body lies between
        spin = capped(turn_between(quat(part.posed), rotation) / TICK, FASTEST_SPIN) if continuing else ZERO
        put_quat(part.posed, rotation)
        put_quat(part.goal, rotation)
        put_vec(part.posed_spin, spin)
        put_vec(part.goal_spin, spin)
        put_vec(part.torque, ZERO)
        part.firmness = 1.0


@kernel
def aim_motors(control: ControlRow, rig: RigRow, targets: Floats, strengths: Floats) -> None:
    """Fold each goal, its spin and its torque into the one target of a damped, torque-limited spring."""
    headroom = HEADROOM * max(control.temperament.strength, 1.0)
    for index in range(1, SEGMENT_COUNT):
        part, segment = control.parts[index], rig.segments[index]
        weakness = control.injuries.wounds[segment.group].weakness
        vigour = control.tone * (1.0 - weakness) * control.temperament.strength
        strengths[index - 1] = math.ceil(vigour * STRENGTH_STEPS) / STRENGTH_STEPS
        if vigour == 0.0:
            continue
        local, spin = quat(part.local), vec(part.local_spin)
        pull = turn_between(local, quat(part.goal)) + (vec(part.goal_spin) - spin) * segment.damping_time
        firmness = part.firmness * (1.0 - weakness * SLACKENING)
        pull = pull * firmness + vec(part.correction) * (1.0 - weakness * SLACKENING)
        pull = pull + _deflection(part, segment, rig.segments[SEGMENT_PARENTS[index]])
        # The spring damps towards rest, so its target runs ahead by what that would take away.
        ahead = spin * (segment.damping_time + (1.0 - firmness) * TICK / 2.0)
        offset = capped(pull, headroom * segment.strength / segment.stiffness) + ahead
        hinge = vec(segment.hinge)
        if dot(hinge, hinge) > 0.0:
            offset = hinge * dot(offset, hinge)
        # The spring measures an angle as twice the sine of its half.
        half = capped(offset * 0.5, 0.95)
        turn = Quat(half.x, half.y, half.z, math.sqrt(1.0 - dot(half, half)))
        put_quat(targets[index - 1], normalised(turn * local))


@kernel
def _deflection(part: PartRow, segment: SegmentRow, above: SegmentRow) -> Vec:
    """How far the spring must be wound to give the torque. Its stiffness follows the pair's inertia."""
    torque, local = vec(part.torque), quat(part.local)
    own = rotate(local, _scaled(unrotate(local, torque), vec(segment.inverse_inertia)))
    return (own + _scaled(torque, vec(above.inverse_inertia))) / float(segment.frequency_squared)


@kernel
def _scaled(a: Vec, b: Vec) -> Vec:
    return Vec(a.x * b.x, a.y * b.y, a.z * b.z)
