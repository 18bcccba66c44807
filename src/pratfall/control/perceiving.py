"""What a policy is told of a body. It is in the heading's frame, and scaled to the reference body.

It is mirrored so that the free leg is the left, and each number is weighted to be about 1 in a stumble.
"""

from typing import NamedTuple

from pratfall.control.nudging import HANDED, RANGES, free_side
from pratfall.control.state import STEP, ControlRow, PartRow
from pratfall.maths.arrays import Floats
from pratfall.maths.kernel import kernel
from pratfall.maths.rotations import about_y, log, quat
from pratfall.maths.vectors import ZERO, Vec, at_height, clamp, flat, vec, wrapped, yawed
from pratfall.model.humanoid import CHEST, PELVIS, SEGMENTS_A_LIMB, THIGH
from pratfall.model.policy import LARGEST_SENSE, NUDGE_COUNT
from pratfall.motion.state import AnimationRow, FootRow
from pratfall.rigging.rig import RigRow

USUAL_MASS, USUAL_STEP, USUAL_DROP = 69.0, 0.3, 0.9  # kg; s; m from the centre of mass to an ankle
# The sizes and builds of our people. A policy has met no others, so it is told of the nearest.
SMALLEST, LARGEST, LIGHTEST, HEAVIEST = 0.75, 1.25, 0.55, 2.2


class View(NamedTuple):
    heading: float
    outwards: int


@kernel
def perceive(control: ControlRow, animation: AnimationRow, rig: RigRow, senses: Floats) -> None:
    side, stepping, memory = free_side(control, animation), control.mode == STEP, control.stepping
    view, free, intent = View(animation.heading, 1 - 2 * side), animation.feet[side], animation.intent
    lifted = memory.swinging >= 0 if stepping else not free.planted
    progress = min(memory.clock / USUAL_STEP, 2.0) if stepping else free.progress * lifted
    at = _put(senses, 0, Vec(1.0 * stepping, 1.0 * lifted, progress))
    if stepping:
        at = _put(senses, at, Vec(0.0, 0.0, memory.urgency * memory.share * lifted))
    else:
        at = _put(senses, at, Vec(2.0 * min(free.until, 1.0), 5.0 * control.waited, 0.0))
    at = _put(senses, at, Vec(3.0 * control.upset, 4.0 * control.alarm, 2.0 * control.load - 1.0))
    size = clamp(rig.size, SMALLEST, LARGEST)
    build = clamp(rig.mass / (USUAL_MASS * rig.size**2), LIGHTEST, HEAVIEST)
    at = _put(senses, at, Vec(5.0 * (size - 1.0), 3.0 * (build - 1.0), animation.hurry - 1.0))
    at = _put(senses, at, _line(view, vec(control.velocity)) * (1.5 / rig.slowness))
    at = _put(senses, at, _line(view, vec(animation.velocity)) / rig.slowness)
    unturned = wrapped(intent.wanted_heading - animation.heading) * view.outwards
    at = _put(senses, at, at_height(_line(view, vec(intent.wanted_velocity)) / rig.slowness, unturned))
    sag = 2.0 * (control.parts[PELVIS].position[1] - animation.pose.hips[1])
    at = _put(senses, at, _line(view, at_height(vec(control.stray), sag)) * (5.0 / rig.size))
    at = _put(senses, at, _line(view, vec(control.toppling)) * 4.0)
    landing = flat(vec(free.landing) + vec(control.shift) - vec(control.centre))
    at = _put(senses, at, _line(view, landing) * (3.0 / rig.size) if lifted and not stepping else ZERO)
    for index in (PELVIS, CHEST):
        at = _put(senses, at, _attitude(view, control.parts[index]) * 4.0)
        at = _put(senses, at, _turn(view, vec(control.parts[index].spin)) * (0.5 * rig.slowness))
    for leg in (side, 1 - side):
        at = _put_leg(senses, at, view, control, animation.feet[leg], rig, leg)
    for index in range(NUDGE_COUNT):
        senses[at + index] = control.nudges[index] / RANGES[index] * (view.outwards if HANDED[index] else 1)


@kernel
def _put_leg(
    senses: Floats, at: int, view: View, control: ControlRow, foot: FootRow, rig: RigRow, side: int
) -> int:
    first = THIGH + side * SEGMENTS_A_LIMB
    real = control.parts[first + 2]
    reach = _line(view, vec(real.position) - vec(control.centre)) / rig.size
    at = _put(senses, at, at_height(reach * 4.0, 8.0 * (reach.y + USUAL_DROP)))
    at = _put(senses, at, _line(view, vec(foot.ankle) - vec(real.position)) * (6.0 / rig.size))
    at = _put(senses, at, _attitude(view, real) * 2.0)
    for index in range(first, first + 2):
        at = _put(senses, at, _turn(view, vec(control.parts[index].spin)) * (0.3 * rig.slowness))
    return _put(senses, at, Vec(1.0 * control.touching[side], control.footing[side], foot.support))


@kernel
def _line(view: View, vector: Vec) -> Vec:
    own = yawed(vector, -view.heading)
    return Vec(own.x * view.outwards, own.y, own.z)


@kernel
def _turn(view: View, turn: Vec) -> Vec:
    """A mirror also reverses the sense of a turn."""
    return _line(view, turn) * float(view.outwards)


@kernel
def _attitude(view: View, part: PartRow) -> Vec:
    return _turn(view, log(quat(part.rotation) * about_y(-view.heading)))


@kernel
def _put(senses: Floats, at: int, three: Vec) -> int:
    for offset, value in enumerate((three.x, three.y, three.z)):
        senses[at + offset] = clamp(value, -LARGEST_SENSE, LARGEST_SENSE)
    return at + 3
