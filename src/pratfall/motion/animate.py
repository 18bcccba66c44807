"""One tick of an actor that no physics moves, and the start of any actor's animation."""

import math

from pratfall.maths.kernel import kernel
from pratfall.maths.rotations import Quat, put_quat, quat
from pratfall.maths.vectors import ZERO, Vec, capped, clamp, flat, length, put_vec, vec
from pratfall.model.recording import TICK
from pratfall.motion.database import Motions
from pratfall.motion.feet import floor_under, read_feet, share_support, stand, swing, time_foot, touch_down
from pratfall.motion.gait_variation import stride_of, vary_posture, vary_steps, warp_stride
from pratfall.motion.idling import forget_idling, idle_arms, shift_weight
from pratfall.motion.intent import halt, steer
from pratfall.motion.legs import fit_legs, rise_on_toes
from pratfall.motion.limp import limp
from pratfall.motion.matching import Caution, match, step_with
from pratfall.motion.named_clips import play_upper_body
from pratfall.motion.playback import sample
from pratfall.motion.state import AnimationRow, FootRow
from pratfall.motion.terrain import Terrain
from pratfall.motion.verb_poses import pose_for_verb
from pratfall.rigging.rig import RigRow

LEASH = 0.15  # m from the intent, at most
SWAY = 0.04  # m from the intent that are left alone
PULL = 3.0  # 1/s at which the distance beyond SWAY is taken up
NIMBLE_SPEED = 1.6  # m/s: above this, the half-life grows with speed
HALF_LIFE = 0.27  # s, with which the intent follows a command
JUMP_COST = 0.12  # the cost that a jump to another frame must save; see Caution
MOST_TURN = 2.0  # rad/s by which the clip may be bent while a foot is up; see Caution
CLEARANCE = 0.03  # m under a foot that moves fast, however low the clip has it
PLAYED_CLEARANCE = 0.008  # m under such a foot in a played clip, whose knee would else bend as it lands
TIPTOE_TIME = 0.5  # s before a foot lifts, from which it may rise on its toes to keep its place
LOCK_SLACK = 0.3  # m on the reference body: a locked foot is dragged beyond this
DEEPEST = 0.3  # m by which the hips may drop to reach a foot
LOAD_TIME, UNLOAD_TIME = 0.06, 0.25  # s in which a foot takes up or gives up the body's weight


@kernel
def play(animation: AnimationRow, rig: RigRow, motions: Motions) -> None:
    """Sample the pose and find its feet."""
    sample(animation, rig, motions.frames)
    vary_posture(animation, rig, motions.frames[motions.rest_frame])
    idle_arms(animation, rig)
    if animation.upper.active or animation.upper.weight > 0.0:
        play_upper_body(animation, rig, motions.frames)
    limp(animation)
    read_feet(animation, rig, motions.frames)
    vary_steps(animation, rig)
    shift_weight(animation, rig)
    if animation.verb.active:
        pose_for_verb(animation, rig)


@kernel
def animate(animation: AnimationRow, rig: RigRow, motions: Motions, terrain: Terrain) -> None:
    move_root(animation, rig, motions)
    pose_body(animation, rig, motions, terrain)


@kernel
def follow_command(animation: AnimationRow, leash: float) -> None:
    """Move the intent on by a tick, to at most `leash` metres from the root."""
    intent = animation.intent
    speed = max(length(vec(intent.velocity)), length(vec(intent.wanted_velocity)))
    half_life = HALF_LIFE * clamp(speed / NIMBLE_SPEED, 1.0, 2.5)
    steer(intent, vec(animation.position), leash, half_life)


@kernel
def move_root(animation: AnimationRow, rig: RigRow, motions: Motions) -> None:
    intent, animation.hurry = animation.intent, animation.verb.hurry or 1.0 / stride_of(animation, rig)
    follow_command(animation, math.inf)
    caution = Caution(JUMP_COST, MOST_TURN, math.inf, ZERO, ZERO)
    for side in range(2):
        if animation.verb.lifts[side] and animation.feet[0].planted and animation.feet[1].planted:
            step_with(animation, rig, motions, side, caution)
    match(animation, rig, motions, caution)
    # What the clips cannot do is made up by moving the root. The feet are locked, so it shows as stride.
    lag = flat(vec(animation.position) - vec(intent.position))
    if not (animation.feet[0].planted and animation.feet[1].planted):
        lag = lag - (lag - capped(lag, SWAY)) * (PULL * TICK)
    put_vec(animation.position, vec(intent.position) + capped(lag, LEASH))


@kernel
def pose_body(animation: AnimationRow, rig: RigRow, motions: Motions, terrain: Terrain) -> None:
    play(animation, rig, motions)
    warp_stride(animation, stride_of(animation, rig))
    for side in range(2):
        foot = animation.feet[side]
        time_foot(foot, animation, rig, foot.contact)
        if foot.planted:
            stand(
                foot, rig, terrain, vec(foot.ankle), quat(foot.rotation), rig.sole.ball, LOCK_SLACK * rig.size
            )
            if foot.until < TIPTOE_TIME:
                rise_on_toes(foot, animation, rig, side)
            if len(terrain.tops):
                touch_down(foot, rig, terrain)
        else:
            swing(foot, rig, terrain, ZERO, 0.0, PLAYED_CLEARANCE if animation.whole.active else CLEARANCE)
    share_support(animation, LOAD_TIME, UNLOAD_TIME)
    fit_legs(animation, rig, 0.0, DEEPEST, math.inf)
    animation.pose.hips[1] += animation.verb.air


@kernel
def rest(animation: AnimationRow, motions: Motions, position: Vec, heading: float) -> None:
    """Forget all motion, and stand idle at `position`. The commands and the wishes stay."""
    halt(animation.intent, flat(position), heading)
    put_vec(animation.position, flat(position))
    put_vec(animation.velocity, ZERO)
    put_vec(animation.acceleration, ZERO)
    put_vec(animation.velocity_gap[0], ZERO)
    put_vec(animation.velocity_gap[1], ZERO)
    animation.frame, animation.heading, animation.pace, animation.hurry = (
        motions.rest_frame,
        heading,
        1.0,
        1.0,
    )
    animation.whole.active = animation.whole.paused = False
    forget_idling(animation.idle)
    animation.turn_rate_gap[0], animation.turn_rate_gap[1] = 0.0, 0.0
    animation.rise[0], animation.rise[1] = position.y, 0.0


@kernel
def set_down(foot: FootRow, rig: RigRow, terrain: Terrain, ankle: Vec, rotation: Quat) -> None:
    """Take a foot as having stood there for long."""
    put_vec(foot.ankle, ankle)
    put_quat(foot.rotation, rotation)
    put_vec(foot.floor, floor_under(rig, terrain, ankle, rotation))
    put_vec(foot.offset, ZERO)
    put_vec(foot.velocity, ZERO)
    foot.planted, foot.clock, foot.support, foot.twist = True, 1.0, 1.0, 0.0
