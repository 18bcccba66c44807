"""The pose that a physical body tracks: the animation, carried along with the body.

Its root stays under the real centre of mass, and a foot that is down stays where the real one is. The
matcher is told how the body really stands and moves, so after a shove it picks steps that go along with it.
"""

import math

from pratfall.control.actions import CROUCH, action
from pratfall.control.footfalls import EASING, LOAD_TIME, place_foot, warp_steps
from pratfall.control.footwork import (
    OWN_STEP_TIME,
    foot_to_lift,
    take_own_steps,
)
from pratfall.control.muscles import FASTEST_SPIN
from pratfall.control.pacing import gather_turn, hurry_of, is_walking, means_to_stroll, temper_turn
from pratfall.control.reflexes.lurch import follow_shove, pitch_over
from pratfall.control.reflexes.stagger import wary_crouch
from pratfall.control.riding import widen_stance
from pratfall.control.stairs import on_stairs, stride_share
from pratfall.control.state import ControlRow
from pratfall.control.upset import drift_of, excess_of, judge_balance
from pratfall.maths.kernel import kernel
from pratfall.maths.rotations import inverse, quat, turn_between, yaw_of
from pratfall.maths.vectors import (
    at_height,
    capped,
    clamp,
    dot,
    flat,
    put_vec,
    unit,
    vec,
    yawed,
)
from pratfall.model.humanoid import PELVIS
from pratfall.model.recording import TICK
from pratfall.motion.animate import LEASH, follow_command, play
from pratfall.motion.database import RUN, RUN_UP, Motions
from pratfall.motion.feet import share_support
from pratfall.motion.legs import HIGHEST_RISE, fit_legs
from pratfall.motion.matching import Caution, match, step_with
from pratfall.motion.state import AnimationRow
from pratfall.motion.terrain import Terrain
from pratfall.rigging.rig import RigRow

# Lengths, speeds and times are the reference body's.
UNHEEDED_DRIFT = 0.3  # m/s of drift that the matcher is not told of
UNHEEDED_OFFSET = 0.12  # m by which a foot may be out of place before the matcher is told
HEED = 1.8  # factor on the drift that the matcher is told of
GOING_ALONG = 2.0  # factor on the shove that the matcher is told of, in a stumble
JUMP_COST = 0.17  # what the matcher must gain by a jump to another frame; see Caution
MOST_TURN = 1.3  # rad/s by which the clip is bent while a foot is up
MOST_UPSET = 0.1  # m from the body's capture point at which a jump may leave the clip's
STAIR_RUN_COST = 20.0  # to the matcher, of a running clip on stairs
RUN_UP_COST = 5.0  # to the matcher, of a run's first steps for a stroller, who could not leave them in time
MOST_HURRY = 2.6  # times the clip's own rate
MOST_LAG = 1.25  # m/s between the intent and the body, so that the clip never runs away from it
MOST_YAW_LAG = 0.6  # rad: a body turned further than this takes the animation with it
GENTLE_LOAD_TIME = 0.075  # s to load a foot in a steady walk on level ground, which would stamp with less
UNLOAD_TIME = 0.12  # s before it lifts over which a foot hands the weight to the other
LEVEL_GRADE = 0.1  # rise over run, under which the ground counts as level
FASTEST_ROLL = 3.0  # m/s of an ankle whose foot is down
DEEPEST = 0.08  # m by which the hips may drop so that a foot is in reach
SAG = 0.45  # m by which the hips sink as the muscle tone drains to 0


@kernel
def follow_body(
    control: ControlRow, animation: AnimationRow, rig: RigRow, motions: Motions, terrain: Terrain
) -> None:
    """One tick of the animation."""
    tracking, before = control.tracking, vec(animation.position)
    hurry = min(hurry_of(control, animation, rig) / stride_share(animation, rig), MOST_HURRY)
    animation.hurry = animation.verb.hurry or hurry
    deferred = temper_turn(animation.intent, rig) + gather_turn(control, animation, rig)
    deferred -= follow_shove(control, animation, rig)
    animation.intent.wanted_heading -= deferred
    follow_command(animation, LEASH * rig.size * (1.0 - on_stairs(control, animation)))
    if not animation.whole.active:
        own, meant = flat(vec(control.velocity)), animation.intent.velocity
        put_vec(meant, own + capped(vec(meant) - own, MOST_LAG * rig.slowness))
    _match(control, animation, rig, motions)
    animation.intent.wanted_heading += deferred
    put_vec(animation.position, flat(vec(control.centre) + vec(control.velocity) * TICK))
    pelvis = control.parts[PELVIS]
    lag = yaw_of(quat(pelvis.rotation) * inverse(quat(pelvis.posed)))
    animation.heading += 0.2 * (lag - clamp(lag, -MOST_YAW_LAG, MOST_YAW_LAG))
    ankles = vec(animation.feet[0].animated_ankle), vec(animation.feet[1].animated_ankle)
    rotations = quat(animation.feet[0].animated_rotation), quat(animation.feet[1].animated_rotation)
    play(animation, rig, motions)
    pitch_over(control, animation)
    take_own_steps(control, animation, rig)
    warp_steps(control, animation, rig)
    widen_stance(control, animation, rig)
    drifted = vec(animation.position) - before - flat(vec(animation.velocity)) * TICK
    for side in range(2):
        moved = vec(animation.feet[side].animated_ankle) - ankles[side] - drifted
        turned = turn_between(rotations[side], quat(animation.feet[side].animated_rotation))
        put_vec(tracking.rolling[side, 0], capped(moved / TICK, FASTEST_ROLL * rig.slowness))
        put_vec(tracking.rolling[side, 1], capped(turned / TICK, FASTEST_SPIN))
        place_foot(control, animation, rig, terrain, side)
    gentle = is_walking(animation, rig) and animation.grade < LEVEL_GRADE and not control.stumbling
    share_support(animation, GENTLE_LOAD_TIME if gentle else LOAD_TIME, UNLOAD_TIME)
    hips, rise = animation.pose.hips, animation.rise[0]
    put_vec(hips, at_height(vec(pelvis.position) + vec(pelvis.velocity) * TICK, hips[1]))
    crouch = action(control, CROUCH) + SAG * (1.0 - control.tone)
    if not (animation.whole.active or animation.verb.active or control.riding):
        crouch += wary_crouch(control) * max(1.0 - animation.grade / LEVEL_GRADE, 0.0)
    fit_legs(animation, rig, crouch, DEEPEST, _carriage(animation, rig))
    # The rise's own rate is that of a spring, which runs on while the legs' reach holds the hips down.
    tracking.rise_rate += (clamp((animation.rise[0] - rise) / TICK, -1.5, 1.5) - tracking.rise_rate) * EASING
    judge_balance(control, animation, rig)


@kernel
def _match(control: ControlRow, animation: AnimationRow, rig: RigRow, motions: Motions) -> None:
    drift = yawed(drift_of(control, animation), -animation.heading) / rig.slowness
    # An animation that has yet to catch up with the intent has not been shoved back.
    meant = vec(animation.intent.velocity)
    lag = max(dot(meant - vec(control.tracking.expected_velocity), unit(meant)), 0.0)
    shove = flat(vec(control.velocity) - meant) + unit(meant) * lag
    shove = shove - capped(shove, UNHEEDED_DRIFT * rig.slowness)
    heed = 1.0 - on_stairs(control, animation)
    animation.wishes[RUN] = (heed - 1.0) * STAIR_RUN_COST
    animation.wishes[RUN_UP] = -RUN_UP_COST * (means_to_stroll(animation, rig) and not control.stumbling)
    heed *= 1.0 - animation.verb.rooted
    put_vec(animation.shove, shove * (GOING_ALONG if control.stumbling else heed))
    for side in range(2):
        foot = animation.feet[side]
        offset = yawed(flat(vec(foot.offset) - vec(foot.foothold)), -animation.heading) / rig.size
        put_vec(foot.misplaced, (offset - capped(offset, UNHEEDED_OFFSET)) * (heed * foot.planted))
    if excess_of(control) > 0.0 and not (animation.feet[0].planted and animation.feet[1].planted):
        animation.search_in = 2  # it keeps to a catch step until the foot is down
    upset, heeded = yawed(vec(control.toppling), -animation.heading), drift - capped(drift, UNHEEDED_DRIFT)
    caution = Caution(JUMP_COST, MOST_TURN, MOST_UPSET, upset, heeded * (HEED * heed))
    side = foot_to_lift(control, animation, rig) if animation.verb.rooted < 1.0 else -1
    if side >= 0 and animation.whole.active:
        control.tracking.own_steps[side] = OWN_STEP_TIME
    elif side >= 0:
        step_with(animation, rig, motions, side, caution)
    match(animation, rig, motions, caution)


@kernel
def _carriage(animation: AnimationRow, rig: RigRow) -> float:
    """See `fit_legs`. With no foot down, nothing could lift the hips above the clip's flight."""
    if animation.feet[0].planted or animation.feet[1].planted:
        return math.inf
    return float(animation.rise[0] - HIGHEST_RISE * rig.size)
