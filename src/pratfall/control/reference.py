"""The pose that a physical body tracks: the animation, carried along with the body.

Its root stays under the real centre of mass, and a foot that is down stays where the real one is. The
matcher is told how the body really stands and moves, so after a shove it picks steps that go along with it.
"""

import math

from pratfall.control.actions import CROUCH, HURRY, action, step_action
from pratfall.control.dizziness import dizziness_of, sway
from pratfall.control.footwork import (
    OWN_STEP_TIME,
    foot_to_lift,
    room_to_cross,
    round_other_leg,
    snatch,
    take_own_steps,
)
from pratfall.control.muscles import FASTEST_SPIN
from pratfall.control.riding import widen_stance
from pratfall.control.sensing import fall_time, foot_part
from pratfall.control.stairs import clear_edges, on_stairs, one_stair, stride_share
from pratfall.control.state import ControlRow
from pratfall.control.support import plant
from pratfall.maths.kernel import kernel
from pratfall.maths.rotations import inverse, quat, turn_between, yaw_of
from pratfall.maths.vectors import (
    FORWARD,
    ZERO,
    Vec,
    at_height,
    capped,
    clamp,
    dot,
    flat,
    length,
    mix,
    put_vec,
    smoothstep,
    unit,
    vec,
    wrapped,
    yawed,
)
from pratfall.model.humanoid import PELVIS
from pratfall.model.recording import TICK
from pratfall.motion.animate import CLEARANCE, LEASH, follow_command, play
from pratfall.motion.database import RUN, Motions
from pratfall.motion.feet import share_support, swing, time_foot
from pratfall.motion.gait_variation import warp_stride
from pratfall.motion.legs import HIGHEST_RISE, fit_legs
from pratfall.motion.limp import sorest
from pratfall.motion.matching import Caution, match, step_with
from pratfall.motion.state import AnimationRow, IntentRow
from pratfall.motion.terrain import Terrain
from pratfall.rigging.rig import RigRow

# Lengths, speeds and times are the reference body's.
UNHEEDED_DRIFT, UNHEEDED_OFFSET = 0.3, 0.12  # m/s, and m of a foot, that the matcher is not told of
JUMP_COST, MOST_TURN, MOST_UPSET = 0.17, 1.3, 0.1  # see Caution
MOST_YAW_LAG = 0.6  # rad: a body turned further than this takes the animation with it
LOAD_TIME, UNLOAD_TIME = 0.04, 0.12  # s
# A steady walker on level ground takes longer, or would stamp.
GENTLE_LOAD_TIME, FASTEST_WALK, LEVEL_GRADE = 0.075, 2.0, 0.1  # s; m/s; rise over run
# A footfall is moved by so many seconds of the drift and by this share of the stray, up to so far.
CATCH_TIME, CATCH_SHARE, LONGEST_CATCH = 0.2, 0.25, 0.65
# Off balance, by the excess of the upset over the first. All is at its fullest at an excess of the second.
CALM_UPSET, FULL_EXCESS = 0.16, 0.3  # m
LIFTING_HASTE, SWINGING_HASTE = 1.3, 0.9  # added to the playback rate, with both feet down and with one
TURNING_HASTE = 0.2  # likewise in a sharp turn at a walk
EXCESS_AHEAD, EXCESS_ASIDE, EXCESS_LIFT = 0.38, 0.25, 0.7  # shares of it that move and lift the next step
HEED, GOING_ALONG = 1.8, 2.0  # how much the matcher makes of the drift, and of a stumbler's shove
MOST_HURRY, LONGEST_SWING = 2.6, 0.6  # the second in s
PUNCTUALITY = 7.0  # 1/s at which a played clip regains its time
DESCENT = 0.35  # share of a swing over which the foot comes down from its clearance, so as to land softly
DEEPEST = 0.08  # m by which the hips drop to reach a foot
FASTEST_ROLL = 3.0  # m/s of an ankle whose foot is down
EASING = 0.4  # share of a change that is taken up in a tick
GREATEST_ACCELERATION = 3.5  # m/s²: a clip may ask for more, but a body that lags is not off balance
MOST_LAG = 1.25  # m/s between the intent and the body, so that the clip never runs away from it
STROLL = 0.45  # m/s of a played clip, above which the body may lag it
GREATEST_CHANGE = 2.6  # m/s that is asked for at a time, which is all of a walker's about-turn
SLOWEST_JOG, RUNNING_TURN = 1.4, 0.7  # m/s; rad from its travel that a runner will face
GENTLE_TURN = 0.7  # rad
MISSTEP = 0.16  # m by which a footfall is out, at a dizziness of 1
SAG = 0.45  # m by which the hips sink as the tone drains
STAIR_RUN_COST = 20.0  # to the matcher, of a running clip on stairs


@kernel
def follow_body(
    control: ControlRow, animation: AnimationRow, rig: RigRow, motions: Motions, terrain: Terrain
) -> None:
    """One tick of the animation."""
    tracking, before = control.tracking, vec(animation.position)
    hurry = min(_hurry(control, animation, rig) / stride_share(animation, rig), MOST_HURRY)
    animation.hurry = animation.verb.hurry or hurry
    deferred = _temper(animation.intent, rig) + _gather(control, animation)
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
    take_own_steps(control, animation, rig)
    _warp_steps(control, animation, rig)
    widen_stance(control, animation, rig)
    drifted = vec(animation.position) - before - flat(vec(animation.velocity)) * TICK
    for side in range(2):
        moved = vec(animation.feet[side].animated_ankle) - ankles[side] - drifted
        turned = turn_between(rotations[side], quat(animation.feet[side].animated_rotation))
        put_vec(tracking.rolling[side, 0], capped(moved / TICK, FASTEST_ROLL * rig.slowness))
        put_vec(tracking.rolling[side, 1], capped(turned / TICK, FASTEST_SPIN))
        _place_foot(control, animation, rig, terrain, side)
    walking = length(flat(vec(animation.velocity))) < FASTEST_WALK * rig.slowness
    gentle = walking and animation.grade < LEVEL_GRADE and not control.stumbling
    share_support(animation, GENTLE_LOAD_TIME if gentle else LOAD_TIME, UNLOAD_TIME)
    hips, rise = animation.pose.hips, animation.rise[0]
    put_vec(hips, at_height(vec(pelvis.position) + vec(pelvis.velocity) * TICK, hips[1]))
    fit_legs(
        animation,
        rig,
        action(control, CROUCH) + SAG * (1.0 - control.tone),
        DEEPEST,
        _carriage(animation, rig),
    )
    # The rise's own rate is that of a spring, which runs on while the legs' reach holds the hips down.
    tracking.rise_rate += (clamp((animation.rise[0] - rise) / TICK, -1.5, 1.5) - tracking.rise_rate) * EASING
    _judge_balance(control, animation, rig)


@kernel
def drift_of(control: ControlRow, animation: AnimationRow) -> Vec:
    """From the animation's velocity to the body's."""
    return flat(vec(control.velocity) - vec(animation.velocity))


@kernel
def _hurry(control: ControlRow, animation: AnimationRow, rig: RigRow) -> float:
    """Someone who is off balance, or turning about, steps quickly. A limp keeps its own rhythm."""
    urgency = smoothstep(_excess(control) / FULL_EXCESS)
    standing = animation.feet[0].planted and animation.feet[1].planted
    haste = urgency * (LIFTING_HASTE if standing else SWINGING_HASTE)
    walking = 1.0 - smoothstep(length(vec(control.velocity)) / rig.slowness - SLOWEST_JOG)
    about = abs(wrapped(animation.intent.wanted_heading - animation.heading)) * (not animation.whole.active)
    haste = max(haste, TURNING_HASTE * walking * smoothstep(about / RUNNING_TURN - 1.0))
    tracking, asked = control.tracking, action(control, HURRY) * (1.0 - sorest(animation))
    hurry = math.exp(asked - tracking.early * PUNCTUALITY) * (1.0 + haste)
    tracking.early = (tracking.early + (hurry - 1.0) * TICK) * animation.whole.active
    return float(hurry)


@kernel
def _excess(control: ControlRow) -> float:
    """How much of the upset is more than the ankles can take."""
    return float(max(control.upset - CALM_UPSET, 0.0))


@kernel
def _temper(intent: IntentRow, rig: RigRow) -> float:
    """No runner can stop or turn as sharply as a stick asks. Returns how much of the turn must wait."""
    velocity, wanted = vec(intent.velocity), vec(intent.wanted_velocity)
    put_vec(intent.wanted_velocity, velocity + capped(wanted - velocity, GREATEST_CHANGE * rig.slowness))
    turn = wrapped(intent.wanted_heading - math.atan2(velocity.x, velocity.z))
    running = smoothstep(length(velocity) / rig.slowness - SLOWEST_JOG)
    return (turn - clamp(turn, -RUNNING_TURN, RUNNING_TURN)) * running


@kernel
def _gather(control: ControlRow, animation: AnimationRow) -> float:
    """Someone who has just got up turns on the spot a little at a time. Returns how much of it must wait."""
    control.tracking.gathering = max(control.tracking.gathering - TICK, 0.0)
    if control.tracking.gathering == 0.0 or length(vec(animation.intent.wanted_velocity)) > 0.0:
        return 0.0
    turn = wrapped(animation.intent.wanted_heading - animation.heading)
    return turn - clamp(turn, -GENTLE_TURN, GENTLE_TURN)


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
    heed *= 1.0 - animation.verb.rooted
    put_vec(animation.shove, shove * (GOING_ALONG if control.stumbling else heed))
    for side in range(2):
        foot = animation.feet[side]
        offset = yawed(flat(vec(foot.offset) - vec(foot.foothold)), -animation.heading) / rig.size
        put_vec(foot.misplaced, (offset - capped(offset, UNHEEDED_OFFSET)) * (heed * foot.planted))
    if _excess(control) > 0.0 and not (animation.feet[0].planted and animation.feet[1].planted):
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


@kernel
def _warp_steps(control: ControlRow, animation: AnimationRow, rig: RigRow) -> None:
    share = stride_share(animation, rig)
    warp_stride(animation, share)
    for side in range(2):
        # The foot will land beside the real body, which may have gone further than the clip's by then.
        foot = animation.feet[side]
        gaining = flat(vec(control.velocity) / animation.hurry - vec(animation.velocity) * share)
        time = min(foot.until, LONGEST_SWING) * (not foot.contact) * rig.slowness / animation.pace
        put_vec(foot.landing, vec(foot.landing) + gaining * time)


@kernel
def _place_foot(
    control: ControlRow, animation: AnimationRow, rig: RigRow, terrain: Terrain, side: int
) -> None:
    foot, shift = animation.feet[side], control.tracking.shifts[side]
    step = yawed(step_action(control, side), animation.heading) * rig.size
    catch = drift_of(control, animation) * (CATCH_TIME * rig.slowness) + vec(control.stray) * CATCH_SHARE
    excess = yawed(unit(vec(control.toppling)), -animation.heading) * (_excess(control) * rig.size)
    catch = catch + yawed(Vec(excess.x * EXCESS_ASIDE, 0.0, excess.z * EXCESS_AHEAD), animation.heading)
    height = min(_excess(control), FULL_EXCESS) * EXCESS_LIFT * rig.size
    catch = at_height(capped(catch, LONGEST_CATCH * rig.size), height)
    catch = catch + step
    if dizziness_of(control) > 0.0:
        catch = catch + yawed(Vec(sway(control, 3 + side), 0.0, sway(control, 2)), animation.heading) * (
            MISSTEP * rig.size
        )
    if animation.verb.aims[side] > 0.0 and (animation.verb.hurry > 0.0 or not control.stumbling):
        ahead = yawed(FORWARD, animation.heading)  # its balance needs it free to go aside
        miss = dot(vec(animation.verb.mark) - vec(foot.landing) - catch, ahead)
        catch = catch + ahead * clamp(miss, -animation.verb.aims[side], animation.verb.aims[side])
    catch = catch + one_stair(animation, rig, terrain, side, catch)
    put_vec(shift, mix(vec(shift), catch + room_to_cross(control, animation, rig, side, catch), EASING))
    time_foot(foot, animation, rig, foot.contact)
    if foot.planted:
        plant(control, foot, rig, terrain, side, animation.verb.rooted)
        if foot.clock < LOAD_TIME and not control.touching[side]:
            foot.clock = 0.0  # the other leg bears the body until this one can
    else:
        lift = shift[1] * math.sin(math.pi * foot.progress) + animation.verb.air
        before, clearance = (
            vec(foot.ankle),
            CLEARANCE * rig.size * smoothstep((1.0 - foot.progress) / DESCENT),
        )
        swing(foot, rig, terrain, flat(vec(shift)), lift, clearance)
        put_vec(foot.ankle, vec(foot.ankle) + round_other_leg(control, animation, rig, side))
        snatch(control, foot, rig, side)
        if len(terrain.tops):
            clear_edges(control, foot, rig, terrain, side)
        put_vec(foot.velocity, (vec(foot.ankle) - before) / TICK)


@kernel
def _judge_balance(control: ControlRow, animation: AnimationRow, rig: RigRow) -> None:
    """How far the capture point is from where the animation has it, for the reflexes and the events."""
    expected, stray = vec(control.tracking.expected_velocity), ZERO
    # A clip may begin at a run. Lagging behind it is no stumble, but drifting aside or a jolt is.
    meant = flat(vec(animation.velocity))
    lenient = smoothstep(length(meant) / (STROLL * rig.slowness) - 1.0) * animation.whole.active
    keeping_up = clamp(dot(vec(control.velocity), unit(meant)), 0.0, length(meant))
    meant = mix(meant, unit(meant) * keeping_up, lenient)
    expected = expected + capped(meant - expected, GREATEST_ACCELERATION * TICK)
    put_vec(control.tracking.expected_velocity, expected)
    left, right = animation.feet[0], animation.feet[1]
    for side in range(2):
        foot = animation.feet[side]
        offset = vec(foot_part(control, side).position) - vec(foot.animated_ankle) - vec(foot.foothold)
        stray = stray - flat(offset) * (foot.support / max(left.support + right.support, 1.0))
    # A runner is always falling forwards, and a played clip may not be stepped as it asks.
    trusted = (1.0 - smoothstep(length(expected) / rig.slowness - 1.5)) * (1.0 - lenient)
    toppling = (stray * trusted + (flat(vec(control.velocity)) - expected) * fall_time(rig)) / rig.size
    toppling = toppling * (1.0 - animation.verb.seated)
    put_vec(control.stray, stray)
    put_vec(control.toppling, toppling)
    control.upset = length(toppling)
