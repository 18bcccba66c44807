"""How far a body is off balance: the distance of its capture point from where the animation has it."""

from pratfall.control.sensing import fall_time, foot_part
from pratfall.control.state import ControlRow
from pratfall.maths.kernel import kernel
from pratfall.maths.vectors import (
    ZERO,
    Vec,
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
)
from pratfall.model.recording import TICK
from pratfall.motion.state import AnimationRow
from pratfall.rigging.rig import RigRow

# Lengths, speeds and times are the reference body's.
CALM_UPSET = 0.16  # m of upset beyond which a body is off balance. The rest is called the excess.
FULL_EXCESS = 0.3  # m of excess at which steps are quickest and highest
GREATEST_ACCELERATION = 3.5  # m/s²: a clip may ask for more, but a body that lags is not off balance
RUN = 2.0  # m/s of the animation, above which a body that is speeding up is waited for
MOST_LEAD = 0.65  # m/s by which it may then be expected to go faster than it does
STROLL = 0.45  # m/s of a played clip, above which the body may lag it


@kernel
def drift_of(control: ControlRow, animation: AnimationRow) -> Vec:
    """From the animation's velocity to the body's."""
    return flat(vec(control.velocity) - vec(animation.velocity))


@kernel
def excess_of(control: ControlRow) -> float:
    """How much of the upset is more than the ankles can take."""
    return float(max(control.upset - CALM_UPSET, 0.0))


@kernel
def judge_balance(control: ControlRow, animation: AnimationRow, rig: RigRow) -> None:
    """Sets the upset, for the steps, the reflexes and the events."""
    expected, stray = vec(control.tracking.expected_velocity), ZERO
    # A clip may begin at a run. Lagging behind it is no stumble, but drifting aside or a jolt is.
    meant = flat(vec(animation.velocity))
    lenient = smoothstep(length(meant) / (STROLL * rig.slowness) - 1.0) * animation.whole.active
    keeping_up = clamp(dot(vec(control.velocity), unit(meant)), 0.0, length(meant))
    meant = mix(meant, unit(meant) * keeping_up, lenient)
    change = capped(meant - expected, GREATEST_ACCELERATION * TICK)
    lead = dot(expected - vec(control.velocity), unit(meant))
    if length(meant) > RUN * rig.slowness and lead > MOST_LEAD * rig.slowness and not control.stumbling:
        change = change - unit(meant) * max(dot(change, unit(meant)), 0.0)
    expected = expected + change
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
