"""A hard shove pitches the trunk over, and it comes up slowly. This part of `stagger` changes the reference.

Each bout draws its own length, bow, turn and width of stance.
"""

import math

from pratfall.control.reflexes.arousal import roll
from pratfall.control.state import GRAB, STAGGER, ControlRow
from pratfall.maths.kernel import kernel
from pratfall.maths.vectors import ZERO, Vec, capped, length, mix, put_vec, smoothstep, unit, vec, yawed
from pratfall.model.recording import TICK
from pratfall.motion.state import AnimationRow
from pratfall.motion.verb_poses import bow_trunk
from pratfall.rigging.rig import RigRow

# Lengths and times are the reference body's.
LEAST_UPSET, FULL_UPSET = 0.33, 0.75  # m
TAKING_ON = 0.3  # share of a harder shove that is taken on in a tick
LAG = 0.1  # s by which the trunk follows
ENDING_TIME = 0.25  # s in which a lurch fades, once the body has something else to do
CAUGHT_SHARE = 0.5  # of a lurch's time, at which rate it fades once the stumble is over
OVER = 0.01  # of a full lurch
# The ranges from which a bout draws.
TIMES = (0.9, 2.0)  # s in which a full lurch fades
BOWS = (0.25, 1.2)  # rad forwards
TURNS = (-0.3, 0.9)  # share of a right angle by which a body turns to face a shove that sends it aside
WIDTHS = (0.2, 0.9)  # share of a braced rider's stance
BOW_ASIDE = 0.2  # rad towards the way that it is sent
ELBOW = 0.3  # rad


@kernel
def follow_shove(control: ControlRow, animation: AnimationRow, rig: RigRow) -> float:
    """Returns the turn to add to the wanted heading, for this tick."""
    own, hardness = control.lurch, smoothstep((control.upset - LEAST_UPSET) / (FULL_UPSET - LEAST_UPSET))
    shove, free = vec(own.shove), _is_free(control, animation)
    if free and control.stumbling and hardness > length(shove):
        if own.time == 0.0:
            own.time, own.bow = _drawn(control, TIMES), _drawn(control, BOWS)
            own.turn, own.width = _drawn(control, TURNS), _drawn(control, WIDTHS)
        shove = mix(shove, unit(vec(control.toppling)) * hardness, TAKING_ON)
    if own.time == 0.0:
        return 0.0
    time = own.time if control.stumbling else own.time * CAUGHT_SHARE
    shove = shove - capped(shove, TICK / ((time if free else ENDING_TIME) * rig.slowness))
    lean = mix(vec(own.lean), shove, TICK / (LAG * rig.slowness))
    put_vec(own.shove, shove)
    put_vec(own.lean, lean)
    if length(shove) + length(lean) < OVER:
        end_lurch(control)
    aside = yawed(lean, -animation.intent.wanted_heading).x
    return float(aside * own.turn * math.pi / 2.0 * (length(vec(animation.intent.wanted_velocity)) == 0.0))


@kernel
def end_lurch(control: ControlRow) -> None:
    control.lurch.time = 0.0
    put_vec(control.lurch.shove, ZERO)
    put_vec(control.lurch.lean, ZERO)


@kernel
def lurch_share(control: ControlRow) -> float:
    """From 0 to 1."""
    return smoothstep(1.4 * length(vec(control.lurch.lean)))


@kernel
def lurch_elbow(control: ControlRow) -> float:
    """Rad by which the arms are more bent than in a light stagger, where they go out wide."""
    return ELBOW * lurch_share(control)


@kernel
def pitch_over(control: ControlRow, animation: AnimationRow) -> None:
    if control.lurch.time == 0.0:
        return
    bow, aside = (
        control.lurch.bow * lurch_share(control),
        yawed(vec(control.lurch.lean), -animation.heading).x,
    )
    bow_trunk(animation.pose, Vec(bow, 0.0, -BOW_ASIDE * aside))


@kernel
def _is_free(control: ControlRow, animation: AnimationRow) -> bool:
    """A lurch would fight a played clip or a verb, and take a shoulder away from a rail."""
    holding = control.riding or control.reflexes[GRAB].clock > 0.0
    busy = animation.whole.active or animation.verb.active or holding
    return bool(control.reflexes[STAGGER].weight > 0.0 and not busy)


@kernel
def _drawn(control: ControlRow, ends: tuple[float, float]) -> float:
    return ends[0] + (ends[1] - ends[0]) * (0.5 + 0.5 * roll(control))
