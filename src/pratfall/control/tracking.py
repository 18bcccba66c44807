"""One tick of a body on its feet: the reference pose becomes its joints' goals, for a policy to correct."""

from pratfall.control.actions import EASINGS, ease_actions
from pratfall.control.burden import bear_burden
from pratfall.control.muscles import FASTEST_SPIN, take_pose
from pratfall.control.reference import follow_body
from pratfall.control.sensing import CLEAR_HEIGHT, TOUCH_HEIGHT, fall_time
from pratfall.control.state import ControlRow
from pratfall.control.support import push_ground
from pratfall.control.upset import drift_of
from pratfall.maths.kernel import kernel
from pratfall.maths.records import Rows
from pratfall.maths.rotations import about_x, exp, inverse, put_quat, quat, rotate, turn_between, unrotate
from pratfall.maths.vectors import (
    LEFT,
    Vec,
    at_height,
    capped,
    clamp,
    cross,
    dot,
    flat,
    mix,
    put_vec,
    smoothstep,
    vec,
)
from pratfall.model.humanoid import BONES_A_LIMB, PELVIS, SEGMENTS_A_LIMB, THIGH, THIGH_BONE
from pratfall.model.recording import GRAVITY, TICK
from pratfall.motion.database import Motions
from pratfall.motion.frames import FrameRow
from pratfall.motion.legs import knee_axis, leg_angles
from pratfall.motion.playback import rate_of
from pratfall.motion.state import AnimationRow
from pratfall.motion.terrain import Terrain
from pratfall.rigging.rig import RigRow

# With no policy these keep a body up for some steps, which saves most of the training. They are not critical.
WEIGHT_SHARE = 1.2  # body weights of ground force that are fed forward at rest
MOST_WEIGHTS = 3.0  # body weights of ground force that are fed forward at most, but for a jump's thrust
LEANING_SHARE = 0.8  # of the clip's own centre of pressure
CAPTURE_GAIN = 3.5  # m by which that is moved, for each metre that the capture point is out
RISE_STIFFNESS = 15.0  # 1/s², on the error in the hips' height
RISE_DAMPING = 7.0  # 1/s, on the error in the upward speed
RIGHTING = 1.4  # share of the pelvis's tilt that a standing leg undoes
FREE_RIGHTING = 0.45  # share of the pelvis's tilt that a free leg undoes
ANKLE_GIVE, KNEE_GIVE = 0.67, 0.25  # share of its stiffness that a standing leg's joint gives up
FOLD_EASING = 0.3  # share of a change that is taken up in a tick


@kernel
def track(
    control: ControlRow, animation: AnimationRow, rig: RigRow, motions: Motions, terrain: Terrain
) -> None:
    ease_actions(control, EASINGS, 1.0 - animation.verb.rooted)
    follow_body(control, animation, rig, motions, terrain)
    if animation.verb.thrust > 0.0:  # a jump is not held to the pace of its pose
        control.tracking.rise_rate = max(
            control.tracking.rise_rate, control.velocity[1] - animation.velocity[1]
        )
    take_pose(control, animation.pose, True)
    _carry_weight(control, animation, rig)
    if animation.verb.active:
        bear_burden(control, rig, animation.verb.rooted)
    for side in range(2):
        _aim_leg(control, animation, rig, motions.frames, side)


@kernel
def _carry_weight(control: ControlRow, animation: AnimationRow, rig: RigRow) -> None:
    """Feed forward the ground force that the clip needs, aimed to bring the capture point back."""
    time, stray = fall_time(rig), vec(control.stray)
    error = stray + drift_of(control, animation) * time
    own = vec(animation.position) - stray - flat(vec(animation.acceleration)) * (time**2 * LEANING_SHARE)
    sinking = animation.velocity[1] + control.tracking.rise_rate - control.velocity[1]
    low = animation.pose.hips[1] - control.parts[PELVIS].position[1]
    thrust = (
        animation.acceleration[1] + sinking * RISE_DAMPING / rig.slowness + low * RISE_STIFFNESS / rig.size
    )
    weights = clamp(WEIGHT_SHARE + thrust / GRAVITY, 0.0, MOST_WEIGHTS) + animation.verb.thrust
    push_ground(control, rig, animation, own + error * CAPTURE_GAIN, weights)


@kernel
def _aim_leg(
    control: ControlRow, animation: AnimationRow, rig: RigRow, frames: Rows[FrameRow], side: int
) -> None:
    """A leg that bears weight is solved from the posed pelvis, which it so holds up. A free leg is solved
    from the real one, so that its foot keeps to its path over the ground.
    """
    foot, pelvis, first = animation.feet[side], control.parts[PELVIS], THIGH + side * SEGMENTS_A_LIMB
    hip, knee, ankle = control.parts[first], control.parts[first + 1], control.parts[first + 2]
    gap = min(control.gaps[side, 0], control.gaps[side, 1]) / rig.size
    bearing = foot.support * (1.0 - smoothstep((gap - TOUCH_HEIGHT) / CLEAR_HEIGHT))
    bearing = max(bearing, animation.verb.rooted * foot.planted)
    tilt = turn_between(quat(pelvis.rotation), quat(pelvis.posed))
    above = exp(tilt * (FREE_RIGHTING + (RIGHTING - FREE_RIGHTING) * bearing)) * quat(pelvis.rotation)
    ankle.firmness, knee.firmness = 1.0 - ANKLE_GIVE * bearing, 1.0 - KNEE_GIVE * bearing
    knee.firmness /= 1.0 + 3.0 * animation.verb.thrust * bearing  # or its damping would hold a jump back
    hips = mix(vec(pelvis.position) + vec(pelvis.velocity) * TICK, vec(animation.pose.hips), bearing)
    if animation.verb.thrust > 0.0:
        hips = at_height(hips, max(hips.y, pelvis.position[1] + control.velocity[1] * TICK))
    hips = mix(hips, vec(animation.verb.seat), animation.verb.seated)
    leg = vec(foot.ankle) - hips - rotate(above, vec(rig.offsets[THIGH_BONE + side * BONES_A_LIMB]))
    thigh, bend = leg_angles(rig, leg, knee_axis(foot))
    shin = thigh * about_x(bend)
    put_quat(hip.goal, inverse(above) * thigh)
    put_quat(knee.goal, about_x(bend))
    put_quat(ankle.goal, inverse(shin) * quat(foot.rotation))
    bends, folding = control.tracking.bends, float(knee.posed_spin[0])
    if bearing == 0.0 and bends[side] > 0.0:
        folding = clamp((bend - bends[side]) / TICK, -FASTEST_SPIN, FASTEST_SPIN)
    bends[side] = bend * (bearing == 0.0)
    _spin_leg(control, animation, rig, frames, side, leg, folding)


@kernel
def _spin_leg(
    control: ControlRow,
    animation: AnimationRow,
    rig: RigRow,
    frames: Rows[FrameRow],
    side: int,
    leg: Vec,
    folding: float,
) -> None:
    """The goals jump when a foot lands off its mark, so their spins come from velocities, not differences."""
    foot, pelvis, first = animation.feet[side], control.parts[PELVIS], THIGH + side * SEGMENTS_A_LIMB
    hip, knee, ankle = control.parts[first], control.parts[first + 1], control.parts[first + 2]
    tracking, index, bone = control.tracking, int(animation.frame), THIGH_BONE + side * BONES_A_LIMB + 1
    bending = turn_between(quat(frames[index].rotations[bone]), quat(frames[index + 1].rotations[bone])).x
    bending *= rate_of(animation, rig) / TICK
    tracking.folding[side] += (folding - bending - tracking.folding[side]) * FOLD_EASING
    put_vec(knee.goal_spin, LEFT * (bending + tracking.folding[side]))
    velocity = vec(tracking.rolling[side, 0]) if foot.planted else vec(foot.velocity)
    velocity = velocity - at_height(vec(control.velocity), animation.velocity[1] + tracking.rise_rate)
    velocity = velocity * (1.0 - animation.verb.seated)
    turning = leg * dot(vec(tracking.rolling[side, 1]), leg)
    swinging = capped((cross(leg, velocity) + turning) / dot(leg, leg), FASTEST_SPIN)
    half_fold = rotate(quat(hip.rotation), vec(knee.goal_spin)) * 0.5
    put_vec(hip.goal_spin, unrotate(quat(pelvis.rotation), swinging - half_fold - vec(pelvis.posed_spin)))
    put_vec(
        ankle.goal_spin, unrotate(quat(knee.rotation), vec(tracking.rolling[side, 1]) - swinging - half_fold)
    )
