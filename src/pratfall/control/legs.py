"""Each leg's goals: a free leg carries its foot to its place, and a standing leg holds the pelvis."""

import math

from pratfall.control.gains import Gains
from pratfall.control.state import ControlRow, PartRow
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
from pratfall.maths.vectors import Vec, at_height, capped, cross, dot, flat, mix, put_vec, smoothstep, vec
from pratfall.model.humanoid import PELVIS, SEGMENTS_A_LIMB, THIGH
from pratfall.model.recording import TICK
from pratfall.motion.legs import LONGEST_LEG, knee_axis, leg_angles
from pratfall.motion.state import AnimationRow, FootRow
from pratfall.rigging.rig import RigRow

FASTEST_SWING = 16.0  # rad/s
HEEL_UP = 0.03  # m


@kernel
def drive_legs(control: ControlRow, rig: RigRow, animation: AnimationRow, gains: Gains) -> None:
    for side in range(2):
        foot, hip = animation.feet[side], THIGH + side * SEGMENTS_A_LIMB
        support = foot.support * (1.0 - gains.footing * (1.0 - control.footing[side]))
        if support > 0.0:
            shared = animation.feet[1 - side].support * control.footing[1 - side]
            _hold_pelvis(control, rig, hip, shared, gains)
            _stand_on(control, rig, foot, side, shared, gains)
        if support < 1.0:
            _carry_foot(control, rig, foot, hip, support, gains)


@kernel
def _hold_pelvis(control: ControlRow, rig: RigRow, first: int, shared: float, gains: Gains) -> None:
    """The hip keeps the pelvis as posed in the world. `shared` is how far the other leg stands too."""
    pelvis, hip = control.parts[PELVIS], control.parts[first]
    above, local_spin = quat(pelvis.rotation), vec(hip.local_spin)
    tilt = unrotate(above, turn_between(quat(pelvis.posed), above))
    # On two feet the legs' lengths fix the pelvis's roll, and hips that fight it only push the body sideways.
    shared *= 1.0 - smoothstep(control.alarm / gains.shared_alarm)
    roll = gains.hip_roll + (gains.shared_roll - gains.hip_roll) * shared
    # A leg on its heel or toes spins freely, so the hip also keeps it facing as posed.
    yaw = tilt.y * gains.hip_yaw + turn_between(quat(hip.local), quat(hip.posed)).y * gains.hip_twist
    # A hip that pulls harder than the foot can grip only flings the leg.
    grip = gains.hip_grip * (1.0 - gains.hip_grip_load * (1.0 - control.load))
    turn = capped(Vec(tilt.x * gains.hip_pitch, 0.0, tilt.z * roll), grip) + Vec(0.0, yaw, 0.0)
    put_quat(hip.goal, exp(turn) * quat(hip.local))
    # The thigh is damped towards the spin of a leg that vaults over a fixed foot.
    leg = vec(hip.position) - vec(control.parts[first + 2].position)
    vault = cross(leg, vec(control.velocity)) / max(dot(leg, leg), 0.1 * rig.size**2)
    steady = unrotate(above, mix(vec(hip.spin), vault, gains.hip_vault) - vec(pelvis.posed_spin))
    spin = mix(vec(hip.posed_spin), steady, gains.hip_damping)
    put_vec(hip.goal_spin, spin)
    hip.goal_spin[2] += (local_spin.z - spin.z) * shared * gains.shared_ease


@kernel
def _stand_on(
    control: ControlRow, rig: RigRow, foot: FootRow, side: int, shared: float, gains: Gains
) -> None:
    """The knee plays the pose. The ankle mostly yields, until it is time to lift the heel."""
    _, knee, ankle = _leg(control, THIGH + side * SEGMENTS_A_LIMB)
    shin = quat(knee.rotation)
    # The knee makes up for a heel that is lower or higher than planned.
    low = foot.ankle[1] - ankle.position[1]
    low *= gains.knee_make_up if low > 0.0 else gains.knee_give * control.footing[side]
    # On two feet, it is mostly the legs' lengths that decide which bears the weight.
    low += gains.knee_burden * (2.0 * control.burden[side] - 1.0) * shared * rig.size
    bend = 2.0 * math.acos(min(abs(knee.posed[3]) + low / (rig.thigh + rig.shin), LONGEST_LEG))
    put_quat(knee.goal, about_x(max(bend, gains.least_bend)))
    feed = gains.knee_feed + (gains.shared_knee_feed - gains.knee_feed) * shared
    put_vec(knee.goal_spin, vec(knee.posed_spin) * feed)
    knee.firmness = gains.knee_firmness * (1.0 + (gains.shared_knee - 1.0) * shared)
    track = turn_between(quat(ankle.local), quat(ankle.posed)) * gains.ankle_track
    raised = smoothstep((foot.ankle[1] - foot.floor[1] - rig.sole.depth) / (HEEL_UP * rig.size))
    raised *= 1.0 - shared * gains.shared_heel
    level = unrotate(shin, turn_between(quat(ankle.rotation), quat(foot.rotation)))
    level = level * gains.ankle_level + Vec(max(level.x, 0.0) * gains.heel_lift * raised, 0.0, 0.0)
    put_quat(ankle.goal, exp(track + level) * quat(ankle.local))
    yielding = unrotate(shin, vec(knee.spin)) * -gains.ankle_damping
    spin = vec(ankle.local_spin) * gains.ankle_free + vec(ankle.posed_spin) * gains.ankle_feed
    put_vec(ankle.goal_spin, spin + yielding)


@kernel
def _carry_foot(
    control: ControlRow, rig: RigRow, foot: FootRow, first: int, support: float, gains: Gains
) -> None:
    """Solved from where the hip really is, for the start and the end of the tick; the change is the spin."""
    pelvis = control.parts[PELVIS]
    hip, knee, ankle = _leg(control, first)
    above, to_ankle = quat(pelvis.rotation), vec(foot.ankle) - vec(hip.position)
    # A foot that cannot reach its place does better to come down short than to hang in the air.
    drop = -to_ankle.y - gains.reach_allowance * rig.size
    spread = math.sqrt(max((rig.thigh + rig.shin) ** 2 - drop**2, (0.2 * rig.size) ** 2))
    to_ankle = mix(to_ankle, at_height(capped(flat(to_ankle), spread), to_ankle.y), gains.shorten)
    # The posed foot's spin in the world is close to the sum of the leg's, which all turn about one axis.
    foot_spin = vec(hip.posed_spin) + vec(knee.posed_spin) + vec(ankle.posed_spin)
    rotation = quat(foot.rotation)
    now = _angles(rig, foot, above, to_ankle - vec(foot.velocity) * TICK, rotation * exp(foot_spin * -TICK))
    above = exp(vec(pelvis.posed_spin) * TICK) * above
    soon = _angles(rig, foot, above, to_ankle - vec(control.velocity) * TICK, rotation)
    for joint in range(SEGMENTS_A_LIMB):
        part = control.parts[first + joint]
        spin = capped(turn_between(now[joint], soon[joint]) * (gains.swing_feed / TICK), FASTEST_SWING)
        put_quat(part.goal, blend(blend(now[joint], soon[joint], gains.swing_lead), quat(part.goal), support))
        put_vec(part.goal_spin, mix(spin, vec(part.goal_spin), support))
        part.firmness = gains.swing_firmness + (part.firmness - gains.swing_firmness) * support


@kernel
def _angles(
    rig: RigRow, foot: FootRow, pelvis: Quat, to_ankle: Vec, rotation: Quat
) -> tuple[Quat, Quat, Quat]:
    thigh, bend = leg_angles(rig, to_ankle, knee_axis(foot))
    return inverse(pelvis) * thigh, about_x(bend), inverse(thigh * about_x(bend)) * rotation


@kernel
def _leg(control: ControlRow, first: int) -> tuple[PartRow, PartRow, PartRow]:
    return control.parts[first], control.parts[first + 1], control.parts[first + 2]
