"""Balance while following the animation: by where the next foot falls, when it falls, and the ankles.

The animation's root is kept under the real centre of mass, so a body that has strayed from the clip shows
as a planted foot that is offset from the clip's.
"""

import math

from pratfall.control.gains import Gains
from pratfall.control.gaits import carriage, judge_gait
from pratfall.control.nudging import (
    CROUCH,
    HURRY,
    STEP_HEIGHT,
    STEP_OUT,
    free_side,
    level_nudge,
    pelvis_nudge,
)
from pratfall.control.passing import detour
from pratfall.control.sensing import fall_time
from pratfall.control.state import RUNNING, ControlRow
from pratfall.control.support import plant
from pratfall.maths.kernel import kernel
from pratfall.maths.rotations import exp, inverse, put_quat, quat, yaw_of
from pratfall.maths.vectors import (
    ZERO,
    Vec,
    capped,
    clamp,
    dot,
    flat,
    length,
    put_vec,
    smoothstep,
    vec,
    wrapped,
    yawed,
)
from pratfall.model.humanoid import PELVIS
from pratfall.model.recording import TICK
from pratfall.motion.animate import play
from pratfall.motion.database import Motions
from pratfall.motion.feet import share_support, swing, time_foot
from pratfall.motion.intent import steer
from pratfall.motion.legs import fit_legs
from pratfall.motion.matching import Caution, match
from pratfall.motion.state import AnimationRow
from pratfall.motion.terrain import Terrain
from pratfall.rigging.rig import RigRow

MOST_YAW_LAG = 0.6  # rad: a body turned further than this takes the animation with it
LONGEST_WAIT, WAITING_RATE, REACHING_SPEED = 0.2, 0.25, 0.5  # s; playback rate; m/s down, for a late foot
FASTEST_WALK = 1.8  # m/s
TRIM_RATE, MOST_TRIM = 0.5, 0.2  # 1/s; share of the speed
SHARP_TURN = 1.6  # rad
STANDING_WAIT = 0.7  # s: with no step this near, the body is standing


@kernel
def follow(
    control: ControlRow,
    animation: AnimationRow,
    rig: RigRow,
    motions: Motions,
    terrain: Terrain,
    gains: Gains,
) -> Vec:
    """Animate a tick and place the feet. Returns the wanted centre of pressure."""
    control.gait = judge_gait(control, animation, rig, motions, stillness(animation) == 1.0)
    commanded = animation.intent.wanted_heading
    _temper(control, animation, rig, gains)
    steer(
        animation.intent,
        vec(animation.position),
        0.0,
        gains.half_life,
        gains.turn_half_life,
    )
    upset = yawed(vec(control.toppling), -animation.heading)
    heeded = yawed(flat(vec(control.velocity) - vec(animation.velocity)), -animation.heading) * gains.heed
    # Bending the clip at speed asks for a sideways pull that its footfalls do not give.
    bend = gains.most_turn / (1.0 + (length(flat(vec(animation.velocity))) / gains.bend_speed) ** 2)
    caution = Caution(gains.jump_cost, bend, gains.jump_upset, gains.jump_twist, upset, heeded / rig.slowness)
    match(animation, rig, motions, caution)
    animation.intent.wanted_heading = commanded
    put_vec(animation.position, flat(vec(control.centre) + vec(control.velocity) * TICK))
    lag = yaw_of(quat(control.parts[PELVIS].rotation) * inverse(quat(control.parts[PELVIS].posed)))
    animation.heading += 0.2 * (lag - clamp(lag, -MOST_YAW_LAG, MOST_YAW_LAG))
    play(animation, rig, motions)
    stray = yawed(_plant(control, animation, rig, terrain, gains), -animation.heading)
    drift = yawed(flat(vec(control.velocity) - vec(animation.velocity)), -animation.heading)
    error = (stray + drift * fall_time(rig)) / rig.size
    control.upset = length(error)
    put_vec(control.stray, yawed(stray, animation.heading))
    put_vec(control.toppling, yawed(error, animation.heading))
    aim = ZERO
    for side in range(2):
        if not animation.feet[side].planted:
            _swing(control, animation, rig, terrain, side, stray, drift, gains)
            control.stepping.tidyings = 0
            aim = _aim_for_foothold(animation, rig, side) * gains.foothold_aim
    animation.hurry = _hurry(control, animation, error - aim / rig.size, gains)
    pelvis = animation.pose.rotations[0]
    lean = Vec(gains.lean + gains.lean_ahead * error.z, 0.0, -gains.lean_aside * error.x)
    put_quat(pelvis, exp(yawed(capped(lean, 0.4) + pelvis_nudge(control), animation.heading)) * quat(pelvis))
    crouch = gains.crouch + gains.alarm_crouch * control.alarm + control.nudges[CROUCH]
    fit_legs(animation, rig, crouch, gains.deepest, carriage(animation, gains))
    return _pressure(animation, rig, stray - aim, drift, gains) - yawed(aim, animation.heading)


@kernel
def stillness(animation: AnimationRow) -> float:
    """1 while no step is under way or near, falling to 0 as one is."""
    left, right = animation.feet[0], animation.feet[1]
    if not (left.planted and right.planted):
        return 0.0
    return smoothstep(min(left.until, right.until) / STANDING_WAIT * 2.0 - 1.0)


@kernel
def _temper(control: ControlRow, animation: AnimationRow, rig: RigRow, gains: Gains) -> None:
    """Slow down for a sharp turn. Go along with a shove, so that the matcher finds steps that suit it."""
    intent = animation.intent
    turning = smoothstep(abs(wrapped(intent.wanted_heading - animation.heading)) / SHARP_TURN)
    caution = min(gains.turn_caution * turning + gains.alarm_caution * control.alarm, 1.0)
    # The faster it goes, the less of a turn it takes on at a time.
    turn, speed = wrapped(intent.wanted_heading - animation.heading), length(flat(vec(control.velocity)))
    most = gains.turn_bite / (1.0 + gains.turn_speed * speed / rig.slowness)
    deferred = turn - clamp(turn, -most, most)
    intent.wanted_heading -= deferred
    wanted = yawed(vec(intent.wanted_velocity), -deferred)
    # Each body falls short of the clip's speed by its own share, which it learns to ask for.
    if length(wanted) > 0.3 and length(wanted * control.trim - vec(intent.velocity)) < 0.15 / rig.foot_roll:
        shortfall = 1.0 - dot(vec(control.velocity), wanted) / dot(wanted, wanted)
        most_trim = MOST_TRIM / rig.foot_roll  # long feet brake each step
        control.trim = clamp(control.trim + shortfall * TRIM_RATE * TICK, 1.0 - MOST_TRIM, 1.0 + most_trim)
    # A walker who speeds up all at once overruns the swinging foot, and trips on it.
    gathered = length(vec(intent.velocity)) / rig.slowness + gains.speed_bite
    fastest = min(max(gathered, gains.first_speed), FASTEST_WALK) * rig.slowness
    fastest = math.inf if control.gait == RUNNING else fastest
    put_vec(intent.wanted_velocity, capped(wanted * (control.trim * (1.0 - caution)), fastest))
    drift = flat(vec(control.velocity) - vec(animation.velocity))
    shove = drift - capped(drift, gains.yield_speed * rig.slowness)
    put_vec(intent.velocity, vec(intent.velocity) + shove * (gains.yield_rate * TICK))


@kernel
def _plant(control: ControlRow, animation: AnimationRow, rig: RigRow, terrain: Terrain, gains: Gains) -> Vec:
    """Plants the feet that are due and down. Returns how far the body is from the clip, over its feet."""
    late = False
    for side in range(2):
        foot = animation.feet[side]
        down = foot.planted or control.touching[side] > 0 or control.waited > LONGEST_WAIT
        late |= foot.contact and not down
        time_foot(foot, animation, rig, foot.contact and down)
        if foot.planted:
            plant(control, foot, rig, terrain, side)
    control.waited = control.waited + TICK / rig.slowness if late else 0.0
    share_support(animation, gains.load_time, gains.unload_time)
    left, right = animation.feet[0], animation.feet[1]
    offset = vec(left.offset) * left.support + vec(right.offset) * right.support
    return -flat(offset) / max(left.support + right.support, 1.0)


@kernel
def _swing(
    control: ControlRow,
    animation: AnimationRow,
    rig: RigRow,
    terrain: Terrain,
    side: int,
    stray: Vec,
    drift: Vec,
    gains: Gains,
) -> None:
    foot, other, outwards = animation.feet[side], animation.feet[1 - side], 1 - 2 * side
    aside = gains.place_speed_aside * rig.slowness * drift.x + gains.place_offset_aside * stray.x
    ahead = gains.place_speed_ahead * rig.slowness * drift.z + gains.place_offset_ahead * stray.z
    # The ankles deal with small errors, and the steps with what is left.
    error = stray + drift * fall_time(rig)
    excess = error - capped(error, gains.place_margin * rig.size)
    aside += excess.x * (gains.place_outwards if excess.x * outwards > 0.0 else gains.place_inwards)
    ahead += excess.z * (gains.place_forwards if excess.z > 0.0 else gains.place_backwards)
    shift = (
        Vec(aside, 0.0, ahead)
        + Vec(gains.place_bias_aside * outwards, 0.0, gains.place_bias_ahead) * rig.size
        + level_nudge(control, STEP_OUT) * rig.size
    )
    if other.planted:
        clip_step = yawed(flat(vec(foot.landing) - vec(other.ankle)), -animation.heading)
        step = clip_step + shift
        least = min(gains.least_width * rig.size, clip_step.x * outwards - stray.x * outwards)
        # A long step may land across the other foot, when the body is going that way.
        crossing = smoothstep(abs(step.z) / (0.5 * rig.size)) * max(
            -error.x * outwards - gains.calm_error, 0.0
        )
        least -= gains.crossing * crossing
        step = Vec(outwards * max(outwards * step.x, least), 0.0, step.z)
        shift = capped(step, gains.longest_step * rig.size) - clip_step
    shift, progress = yawed(shift, animation.heading), foot.progress
    lift = gains.clearance + gains.alarm_clearance * control.alarm + control.nudges[STEP_HEIGHT]
    lift *= math.sin(math.pi * progress)
    lift -= gains.press * progress**4 + REACHING_SPEED * control.waited
    swing(foot, rig, terrain, shift, lift * rig.size, 0.0)
    # The shift follows the body's own jolts, which must not be fed back as speed.
    jolt = (shift - vec(control.shift)) * (smoothstep(progress) / TICK)
    put_vec(control.shift, shift)
    way = math.copysign(1.0, yawed(vec(foot.ankle) - vec(other.ankle), -animation.heading).z)
    round_leg = detour(control, rig, animation.heading, side, vec(foot.ankle), way, gains)
    round_leg = round_leg * smoothstep(progress / 0.2)
    put_vec(foot.ankle, vec(foot.ankle) + round_leg)
    put_vec(foot.velocity, vec(foot.velocity) - jolt + round_leg / TICK)


@kernel
def _aim_for_foothold(animation: AnimationRow, rig: RigRow, side: int) -> Vec:
    """The error now that will have grown, by the footfall, to suit a foot moved on to a step."""
    foot = animation.feet[side]
    return yawed(vec(foot.foothold), -animation.heading) * math.exp(
        -foot.until * rig.slowness / fall_time(rig)
    )


@kernel
def _hurry(control: ControlRow, animation: AnimationRow, error: Vec, gains: Gains) -> float:
    """Play faster when falling towards the next step or landing early; nearly stop for a late foot."""
    if control.waited > 0.0:
        return WAITING_RATE
    side = free_side(control, animation)
    outwards, foot = error.x * (1 - 2 * side), animation.feet[side]
    travel = yawed(flat(vec(animation.velocity)), -animation.heading)
    onwards = error.z * clamp(travel.z / 0.3, -1.0, 1.0)
    if foot.planted:
        change = gains.linger_ahead * onwards + gains.linger_outwards * outwards
    else:
        change = gains.hurry_ahead * max(onwards - gains.calm_error, 0.0) + gains.hurry_outwards * outwards
        change += gains.hurry_behind * max(-onwards - gains.calm_error, 0.0)
        change += gains.hurry_inwards * max(-outwards - gains.calm_error, 0.0)
        change += gains.hurry_landed if foot.progress > 0.75 and control.touching[side] else 0.0
    return clamp(1.0 + change * (1.0 - stillness(animation)), 0.5, 2.2) * math.exp(control.nudges[HURRY])


@kernel
def _pressure(animation: AnimationRow, rig: RigRow, stray: Vec, drift: Vec, gains: Gains) -> Vec:
    still = stillness(animation)
    aside = gains.pressure_speed_aside * rig.slowness * drift.x + gains.pressure_offset_aside * stray.x
    ahead = gains.pressure_speed_ahead * rig.slowness * drift.z + gains.pressure_offset_ahead * stray.z
    moving = Vec(aside, 0.0, ahead + gains.pressure_bias * rig.size)
    standing = drift * (gains.standing_speed * rig.slowness) + stray * gains.standing_offset
    feedback = yawed(moving * (1.0 - still) + standing * still - stray, animation.heading)
    own: Vec = flat(vec(animation.acceleration)) * (-gains.pressure_feed * fall_time(rig) ** 2)
    return vec(animation.position) + own + feedback
