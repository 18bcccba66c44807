"""Balance with no clip to follow: steps that catch a falling body, then steps that tidy the stance."""

import math

from pratfall.control.gains import Gains
from pratfall.control.nudging import CROUCH, HURRY, LEAD, STEP_HEIGHT, STEP_OUT, level_nudge, pelvis_nudge
from pratfall.control.passing import detour
from pratfall.control.riding import stance_of
from pratfall.control.sensing import capture_point, fall_time, foot_part
from pratfall.control.state import ControlRow, SteppingRow
from pratfall.control.support import beyond_feet, onto_sole, plant, sole_centre
from pratfall.maths.kernel import kernel
from pratfall.maths.rotations import blend, exp, inverse, put_quat, quat, yaw_of
from pratfall.maths.vectors import (
    UP,
    ZERO,
    Vec,
    at_height,
    capped,
    clamp,
    cross,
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
from pratfall.motion.animate import play
from pratfall.motion.database import Motions
from pratfall.motion.feet import floor_under, tilt_of
from pratfall.motion.legs import fit_legs
from pratfall.motion.state import AnimationRow
from pratfall.motion.terrain import Terrain
from pratfall.rigging.rig import RigRow

# A stance is tidy within these of the idle clip's: m on the reference body, and rad.
TIDY_AHEAD, TIDY_ASIDE, TIDY_TWIST = 0.11, 0.075, 0.45
TIDY_HEIGHT, TIDY_SLOWNESS, TIDY_PAUSE = 0.04, 1.35, 0.08  # m; of a catch step's time; s
TIDY_RELENTING, UPSETTING = 0.5, 0.3  # share added to those by each further step; m of upset that ends it
TIDY_IMPATIENCE = 0.05  # m/s
URGENT_STEP = 0.2  # m by which the capture point will have left the standing foot
LATEST_LANDING = 0.12  # s after a step should have ended
COMMITTING_TIME = 0.04  # s after which a crossing step keeps to the front or the back
EASY_STRETCH = 0.3  # m from under the body, within which one foot can bear it
SETTLED_SPEED = 0.14  # m/s


@kernel
def step(
    control: ControlRow,
    animation: AnimationRow,
    rig: RigRow,
    motions: Motions,
    terrain: Terrain,
    gains: Gains,
    ride: Gains,
) -> Vec:
    """Place the feet for a tick, under the idle pose. Returns the wanted centre of pressure."""
    memory, capture = control.stepping, capture_point(control, rig)
    put_vec(animation.position, flat(vec(control.centre) + vec(control.velocity) * TICK))
    _face_with_the_body(control, animation)
    play(animation, rig, motions)
    memory.clock += _tick(control, rig)
    overdue = memory.clock - _duration(memory, gains)
    if memory.swinging >= 0 and overdue >= (0.0 if control.touching[memory.swinging] else LATEST_LANDING):
        memory.swinging, memory.clock = -1, 0.0
    kind, stance = stance_of(control, animation, rig, ride)
    memory.tidyings *= kind == memory.stance_kind and control.upset < UPSETTING
    memory.stance_kind, margin = kind, gains.step_margin + ride.hold_margin * control.grip.holding
    if memory.swinging < 0:
        put_vec(memory.stance, stance)
    home = _rest_or_lift(control, animation, rig, capture, margin, gains) if memory.swinging < 0 else ZERO
    if memory.swinging >= 0:
        home = sole_centre(control, rig, 1 - memory.swinging)
    pressure: Vec = capture + (capture - home) * gains.capture_gain
    put_vec(control.stray, capture - home if memory.swinging < 0 else ZERO)
    control.upset = max(length(capture - home) / rig.size - 0.1, 0.0)
    put_vec(control.toppling, unit(capture - home) * control.upset)
    for side in range(2):
        foot = animation.feet[side]
        foot.planted, foot.clock = side != memory.swinging, 1.0
        foot.support = (
            1.0 if foot.planted else 1.0 - smoothstep(memory.clock / (gains.unload_time * memory.load))
        )
        foot.animated_reach = (rig.thigh + rig.shin) * math.cos(gains.knee_bend / 2.0)
        if foot.planted:
            plant(control, foot, rig, terrain, side)
        else:
            pivot = onto_sole(control, rig, 1 - side, pressure, gains.legs.sole_margin)
            _swing(control, animation, rig, terrain, pivot, capture, gains)
    lean = yawed(Vec(gains.lean, 0.0, 0.0), animation.heading) * smoothstep(control.alarm / 0.15)
    lean = lean + capped(cross(UP, vec(control.velocity)) * (gains.lean_into / rig.slowness), 0.4)
    lean = lean + yawed(pelvis_nudge(control), animation.heading)
    put_quat(animation.pose.rotations[0], exp(lean) * quat(animation.pose.rotations[0]))
    crouch = gains.crouch * control.alarm + ride.crouch * control.riding + control.nudges[CROUCH]
    fit_legs(animation, rig, crouch, gains.deepest, math.inf)
    return pressure


@kernel
def lift(control: ControlRow, side: int, urgency: float, share: float) -> None:
    """Begin a step that takes `share` of the usual time and height."""
    memory, real = control.stepping, foot_part(control, side)
    memory.swinging, memory.clock, memory.urgency, memory.settled = side, 0.0, urgency, 0.0
    # The nearer foot bears more of the body, and takes longer to get out from under it.
    own = length(flat(vec(real.position) - vec(control.centre)))
    other = length(flat(vec(foot_part(control, 1 - side).position) - vec(control.centre)))
    memory.share, memory.load = (
        share,
        max(smoothstep(2.0 * other / (own + other + 1e-9) - 0.3) * control.footing[side], 0.01),
    )
    put_vec(memory.lift_off, vec(real.position))
    put_quat(memory.lift_rotation, quat(real.rotation))


@kernel
def is_tidy(control: ControlRow, animation: AnimationRow, rig: RigRow, stance: Vec) -> bool:
    """Whether the feet stand much as the clip's do, with the left moved by `stance`."""
    left, right = animation.feet[0], animation.feet[1]
    apart = vec(foot_part(control, 0).position) - vec(foot_part(control, 1).position)
    off = yawed(apart - vec(left.animated_ankle) + vec(right.animated_ankle), -animation.heading) / rig.size
    # Each step that fails to tidy it makes the body less fussy, so that nobody marches on the spot.
    fuss = 1.0 / (1.0 + TIDY_RELENTING * max(control.stepping.tidyings - 1, 0))
    off = (off - stance) * fuss
    return bool(
        abs(off.z) < TIDY_AHEAD
        and abs(off.x) < TIDY_ASIDE
        and abs(left.twist - right.twist) * fuss < TIDY_TWIST
    )


@kernel
def _face_with_the_body(control: ControlRow, animation: AnimationRow) -> None:
    turn = 0.05 * wrapped(yaw_of(quat(control.parts[PELVIS].rotation)) - animation.heading)
    for side in range(2):
        turn += 0.025 * wrapped(yaw_of(quat(foot_part(control, side).rotation)) - animation.heading)
    animation.heading += turn


@kernel
def _tick(control: ControlRow, rig: RigRow) -> float:
    """On the clock of a step."""
    return float(TICK / rig.slowness * math.exp(control.nudges[HURRY]))


@kernel
def _duration(memory: SteppingRow, gains: Gains) -> float:
    return float(gains.step_time * memory.share * (TIDY_SLOWNESS + (1.0 - TIDY_SLOWNESS) * memory.urgency))


@kernel
def _rest_or_lift(
    control: ControlRow, animation: AnimationRow, rig: RigRow, capture: Vec, margin: float, gains: Gains
) -> Vec:
    """On both feet: lift one if need be. Returns the point over which the body should come to rest."""
    memory = control.stepping
    left, right = sole_centre(control, rig, 0), sole_centre(control, rig, 1)
    if beyond_feet(control, rig, capture) > margin * rig.size:
        if memory.clock > gains.double_stance:
            costs = (
                _cost(control, animation, rig, 0, capture, gains),
                _cost(control, animation, rig, 1, capture, gains),
            )
            lift(control, 0 if costs[0] - control.nudges[LEAD] < costs[1] else 1, 1.0, 1.0)
    elif not is_tidy(control, animation, rig, vec(memory.stance)):
        stays = 0 if length(capture - left) < length(capture - right) else 1
        # The longer that the weight takes to shift, the less of the way it need go.
        near = (gains.tidy_margin + TIDY_IMPATIENCE * memory.clock) * rig.size
        over = length(capture - onto_sole(control, rig, stays, capture, 0.8)) < near
        if over and memory.clock > TIDY_PAUSE and length(vec(control.velocity)) < 0.45 * rig.slowness:
            lift(control, 1 - stays, 0.0, 1.0)
            memory.tidyings += 1
        memory.settled = 0.0
        return capture + capped((right if stays else left) - capture, gains.tidy_pull * rig.size)
    still = length(vec(control.velocity)) < SETTLED_SPEED * rig.slowness
    memory.settled = memory.settled + TICK if still else 0.0
    middle = (left + right) * 0.5 - yawed(Vec(0.0, 0.0, 0.01), animation.heading)
    return capture + capped(middle - capture, 0.04 * rig.size)


@kernel
def _cost(
    control: ControlRow, animation: AnimationRow, rig: RigRow, side: int, capture: Vec, gains: Gains
) -> float:
    """Of catching the body with this leg: the step's length, and more if it crosses or leaves a far foot."""
    pivot = onto_sole(control, rig, 1 - side, capture, gains.legs.sole_margin)
    landing = pivot + (capture - pivot) * math.exp(gains.step_time * rig.slowness / fall_time(rig))
    stride = yawed(landing - sole_centre(control, rig, 1 - side), -animation.heading) / rig.size
    crossing = max(0.05 - stride.x * (1 - 2 * side), 0.0)
    stretch = max(length(pivot - flat(vec(control.centre))) / rig.size - EASY_STRETCH, 0.0)
    return float(length(stride) + gains.crossing_cost * crossing + gains.stretch_cost * stretch)


@kernel
def _clear_of_other_leg(stride: Vec, outwards: int, way: float, gains: Gains) -> Vec:
    """A foot lands beside the other, or else across it and well in front (`way` = 1) or behind (-1)."""
    width = max(outwards * stride.x, -gains.widest_crossing)
    crossing = smoothstep((gains.least_width - width) / gains.least_width)
    ahead = stride.z + crossing * way * max(gains.crossing_gap - way * stride.z, 0.0)
    return Vec(outwards * width, 0.0, ahead)


@kernel
def _swing(
    control: ControlRow,
    animation: AnimationRow,
    rig: RigRow,
    terrain: Terrain,
    pivot: Vec,
    capture: Vec,
    gains: Gains,
) -> None:
    memory = control.stepping
    side, outwards = memory.swinging, 1 - 2 * memory.swinging
    foot, other = animation.feet[side], animation.feet[1 - side]
    left = max(_duration(memory, gains) - memory.clock, 0.0) * rig.slowness
    escape = (capture - pivot) * math.exp(left / fall_time(rig))
    memory.urgency = max(memory.urgency, min(length(escape) / (URGENT_STEP * rig.size), 1.0) - 0.3)
    stride = yawed(pivot + escape - sole_centre(control, rig, 1 - side), -animation.heading) / rig.size
    aside = stride.x * (1.0 + gains.overstep_aside) + outwards * gains.step_out
    stride = Vec(aside, 0.0, stride.z * (1.0 + gains.overstep_ahead) - gains.step_back)
    stride = stride + level_nudge(control, STEP_OUT)
    if memory.clock < COMMITTING_TIME:
        began = yawed(vec(memory.lift_off) - vec(other.ankle), -animation.heading).z / rig.size
        memory.way = math.copysign(1.0, stride.z + began + gains.front_bias)
    stride = _clear_of_other_leg(stride, outwards, memory.way, gains)
    stride = yawed(capped(stride, gains.longest_step), animation.heading) * rig.size
    # Where the body is hardly falling, the foot goes where the idle clip has it.
    tidy = flat(vec(foot.animated_ankle) - vec(other.animated_ankle))
    tidy = tidy + yawed(vec(memory.stance), animation.heading) * (outwards * rig.size)
    stride = mix(tidy, stride, smoothstep(length(escape) / (URGENT_STEP * rig.size)))
    end, level = vec(foot_part(control, 1 - side).position) + stride, quat(foot.animated_rotation)
    floor = floor_under(rig, terrain, end, level)
    end = at_height(end, floor.y + rig.sole.depth - gains.press * rig.size)
    ankle = _path(control, end, rig, memory.clock + gains.lead, gains)
    before = _path(control, end, rig, memory.clock + gains.lead - _tick(control, rig), gains)
    committed = smoothstep(memory.clock / COMMITTING_TIME)
    ankle = ankle + detour(control, rig, animation.heading, side, ankle, memory.way, gains) * committed
    before = before + detour(control, rig, animation.heading, side, before, memory.way, gains) * committed
    share = smoothstep(2.0 * memory.clock / _duration(memory, gains))
    rotation = blend(quat(memory.lift_rotation), tilt_of(floor) * level, share)
    put_vec(foot.ankle, ankle)
    put_vec(foot.velocity, (ankle - before) / TICK)
    put_quat(foot.rotation, rotation)
    put_vec(foot.floor, mix(vec(foot.floor), floor, 0.2))
    foot.twist = clamp(yaw_of(rotation * inverse(level)), -1.0, 1.0)


@kernel
def _path(control: ControlRow, end: Vec, rig: RigRow, time: float, gains: Gains) -> Vec:
    """Up first and then along, because a foot that drags trips the body."""
    memory = control.stepping
    start, progress = vec(memory.lift_off), max(time / _duration(memory, gains), 0.0)
    height = (TIDY_HEIGHT + (gains.step_height - TIDY_HEIGHT) * memory.urgency) * memory.share**2
    height = max(height + control.nudges[STEP_HEIGHT] * memory.urgency, 0.0)
    # Past its time the foot goes on down, to find a floor that is lower than was thought.
    arch = math.sin(math.pi * progress**gains.snatch) if progress < 1.0 else 1.0 - progress
    along = smoothstep((progress - gains.drag_delay) / (gains.arrival - gains.drag_delay))
    above: float = arch * height * rig.size + 0.5 * abs(end.y - start.y) * max(arch, 0.0)
    return mix(start, end, along) + UP * above
