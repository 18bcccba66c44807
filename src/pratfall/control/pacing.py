"""How fast a physical body's animation plays, and how much of a command it takes on at a time."""

import math

from pratfall.control.actions import HURRY, action
from pratfall.control.state import ControlRow
from pratfall.control.upset import FULL_EXCESS, excess_of
from pratfall.maths.kernel import kernel
from pratfall.maths.vectors import (
    Vec,
    capped,
    clamp,
    flat,
    length,
    put_vec,
    smoothstep,
    vec,
    wrapped,
)
from pratfall.model.recording import TICK
from pratfall.motion.limp import sorest
from pratfall.motion.state import AnimationRow, IntentRow
from pratfall.rigging.rig import RigRow

# Lengths, speeds and times are the reference body's.
LIFTING_HASTE = 1.3  # added to the playback rate when off balance on both feet
SWINGING_HASTE = 0.9  # added to the playback rate when off balance with a foot up
TURNING_HASTE = 0.25  # added to the playback rate in a sharp turn at a walk
PUNCTUALITY = 7.0  # 1/s at which a played clip regains its time
GREATEST_CHANGE = 2.6  # m/s that is asked for at a time, which is all of a walker's about-turn
FASTEST_STROLL = 1.0  # m/s
SLOWEST_JOG, FASTEST_WALK = 1.4, 2.0  # m/s
RUNNING_TURN = 0.7  # rad from its travel that a runner will face
GATHERING_TIME = 3.0  # s after getting up for which turns on the spot are gentle
STEADYING_TIME = 1.2  # s of that over which they begin
GENTLE_TURN = 0.7  # rad of a turn that is taken on at a time just after getting up; see `gather_turn`


@kernel
def hurry_of(control: ControlRow, animation: AnimationRow, rig: RigRow) -> float:
    """Someone who is off balance, or turning about, steps quickly. A limp keeps its own rhythm."""
    urgency = smoothstep(excess_of(control) / FULL_EXCESS)
    standing = animation.feet[0].planted and animation.feet[1].planted
    haste = urgency * (LIFTING_HASTE if standing else SWINGING_HASTE)
    haste = max(haste, TURNING_HASTE * turning_about(control, animation, rig))
    tracking, asked = control.tracking, action(control, HURRY) * (1.0 - sorest(animation))
    hurry = math.exp(asked - tracking.early * PUNCTUALITY) * (1.0 + haste)
    tracking.early = (tracking.early + (hurry - 1.0) * TICK) * animation.whole.active
    return float(hurry)


@kernel
def temper_turn(intent: IntentRow, rig: RigRow) -> float:
    """No runner can stop or turn as sharply as a stick asks. Returns how much of the turn must wait."""
    velocity, wanted = vec(intent.velocity), vec(intent.wanted_velocity)
    put_vec(intent.wanted_velocity, velocity + capped(wanted - velocity, GREATEST_CHANGE * rig.slowness))
    turn = wrapped(intent.wanted_heading - math.atan2(velocity.x, velocity.z))
    return (turn - clamp(turn, -RUNNING_TURN, RUNNING_TURN)) * _running_share(velocity, rig)


@kernel
def gather_turn(control: ControlRow, animation: AnimationRow, rig: RigRow) -> float:
    """Someone who has just got up turns on the spot a little at a time. Returns how much of it must wait."""
    control.tracking.gathering = max(control.tracking.gathering - TICK, 0.0)
    if control.tracking.gathering == 0.0 or length(vec(animation.intent.wanted_velocity)) > 0.0:
        return 0.0
    turn = wrapped(animation.intent.wanted_heading - animation.heading)
    since = GATHERING_TIME - control.tracking.gathering / rig.slowness
    most = GENTLE_TURN * smoothstep(since / STEADYING_TIME)
    return turn - clamp(turn, -most, most)


@kernel
def turning_about(control: ControlRow, animation: AnimationRow, rig: RigRow) -> float:
    """From 0 to 1: how much of a sharp turn a walker has yet to make."""
    turn = abs(wrapped(animation.intent.wanted_heading - animation.heading)) * (not animation.whole.active)
    return (1.0 - _running_share(vec(control.velocity), rig)) * smoothstep(turn / RUNNING_TURN - 1.0)


@kernel
def is_walking(animation: AnimationRow, rig: RigRow) -> bool:
    return bool(length(flat(vec(animation.velocity))) < FASTEST_WALK * rig.slowness)


@kernel
def means_to_stroll(animation: AnimationRow, rig: RigRow) -> bool:
    return bool(length(vec(animation.intent.wanted_velocity)) < FASTEST_STROLL * rig.slowness)


@kernel
def _running_share(velocity: Vec, rig: RigRow) -> float:
    return smoothstep(length(velocity) / rig.slowness - SLOWEST_JOG)
