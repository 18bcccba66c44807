"""Each leg's goals: a free leg carries its foot to its place, and a standing leg holds the pelvis."""

from pratfall.maths.arrays import Record
from pratfall.maths.kernel import kernel
from pratfall.maths.rotations import (
    Quat,
    about_x,
    blend,
    exp,
    inverse,
    put_quat,
    quat,
    turn_between,
    unrotate,
)
from pratfall.maths.vectors import Vec, capped, mix, put_vec, vec
from pratfall.model.humanoid import PELVIS, SEGMENTS_A_LIMB, THIGH
from pratfall.model.recording import TICK
from pratfall.motion.legs import knee_axis, leg_angles

FASTEST_SWING = 16.0  # rad/s


@kernel
def drive_legs(control: Record, rig: Record, animation: Record, gains: Record) -> None:
    for side in range(2):
        foot, hip = animation.feet[side], THIGH + side * SEGMENTS_A_LIMB
        if foot.support > 0.0:
            _hold_pelvis(control, foot, hip, gains)
        if foot.support < 1.0:
            _carry_foot(control, rig, foot, hip, gains)


@kernel
def _hold_pelvis(control: Record, foot: Record, first: int, gains: Record) -> None:
    """The hip keeps the pelvis as posed in the world, the knee plays the pose, and the ankle yields."""
    pelvis = control.parts[PELVIS]
    hip, knee, ankle = _leg(control, first)
    above, shin = quat(pelvis.rotation), quat(knee.rotation)
    tilt = unrotate(above, turn_between(quat(pelvis.posed), above))
    put_quat(hip.goal, exp(tilt * gains.hip_gain) * quat(hip.local))
    steady = unrotate(above, vec(hip.spin) - vec(pelvis.posed_spin))
    put_vec(hip.goal_spin, mix(vec(hip.posed_spin), steady, gains.hip_damping))
    put_vec(knee.goal_spin, vec(knee.posed_spin) * gains.knee_feed)
    track = turn_between(quat(ankle.local), quat(ankle.posed)) * gains.ankle_track
    level = unrotate(shin, turn_between(quat(ankle.rotation), quat(foot.rotation))) * gains.ankle_level
    put_quat(ankle.goal, exp(track + level) * quat(ankle.local))
    yielding = unrotate(shin, vec(knee.spin)) * -gains.ankle_damping
    put_vec(ankle.goal_spin, vec(ankle.posed_spin) * gains.ankle_feed + yielding)


@kernel
def _carry_foot(control: Record, rig: Record, foot: Record, first: int, gains: Record) -> None:
    """Solved from where the hip really is, for the start and the end of the tick; the change is the spin."""
    pelvis = control.parts[PELVIS]
    hip, knee, ankle = _leg(control, first)
    above, to_ankle = quat(pelvis.rotation), vec(foot.ankle) - vec(hip.position)
    # The posed foot's spin in the world is close to the sum of the leg's, which all turn about one axis.
    foot_spin = vec(hip.posed_spin) + vec(knee.posed_spin) + vec(ankle.posed_spin)
    rotation = quat(foot.rotation)
    now = _angles(rig, foot, above, to_ankle - vec(foot.velocity) * TICK, rotation * exp(foot_spin * -TICK))
    above = exp(vec(pelvis.posed_spin) * TICK) * above
    soon = _angles(rig, foot, above, to_ankle - vec(control.velocity) * TICK, rotation)
    for joint in range(SEGMENTS_A_LIMB):
        part = control.parts[first + joint]
        spin = capped(turn_between(now[joint], soon[joint]) * (gains.swing_feed / TICK), FASTEST_SWING)
        put_quat(part.goal, blend(soon[joint], quat(part.goal), foot.support))
        put_vec(part.goal_spin, mix(spin, vec(part.goal_spin), foot.support))


@kernel
def _angles(
    rig: Record, foot: Record, pelvis: Quat, to_ankle: Vec, rotation: Quat
) -> tuple[Quat, Quat, Quat]:
    thigh, bend = leg_angles(rig, to_ankle, knee_axis(foot))
    return inverse(pelvis) * thigh, about_x(bend), inverse(thigh * about_x(bend)) * rotation


@kernel
def _leg(control: Record, first: int) -> tuple[Record, Record, Record]:
    return control.parts[first], control.parts[first + 1], control.parts[first + 2]
