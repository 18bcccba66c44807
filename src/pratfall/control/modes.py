"""Which controller has the body, and when it passes to another."""

from pratfall.control.actions import forget_actions, forget_tracking
from pratfall.control.falling import DIVE_TIME, is_propped
from pratfall.control.get_ups import GetUpFrameRow
from pratfall.control.pacing import GATHERING_TIME
from pratfall.control.reflexes.flail import is_far_from_ground
from pratfall.control.reflexes.lurch import end_lurch
from pratfall.control.rising import begin_rising
from pratfall.control.sensing import foot_part
from pratfall.control.state import DOWN, FALL, FELL, LIMP, RECOVERED, RISE, STUMBLED, UPRIGHT, ControlRow
from pratfall.control.support import beyond_feet
from pratfall.control.wounds import can_crawl, can_stand
from pratfall.maths.kernel import kernel
from pratfall.maths.records import Rows
from pratfall.maths.rotations import quat, rotate, yaw_of
from pratfall.maths.vectors import UP, at_height, dot, flat, length, vec
from pratfall.model.humanoid import CHEST, HEAD, PELVIS
from pratfall.model.recording import TICK
from pratfall.motion.animate import rest, set_down
from pratfall.motion.database import Motions
from pratfall.motion.playback import adopt
from pratfall.motion.state import AnimationRow
from pratfall.motion.terrain import Terrain
from pratfall.rigging.rig import RigRow

ALARMING_UPSET = 0.12  # m of upset at which reflexes begin
CALM_UPSET = 0.2  # m of upset under which a stumble is ending
STUMBLE_UPSET = 0.28  # m of upset at which a stumble begins
LEEWAY = 0.17  # m more in a played clip, which may have its weight where this body would not
UNALARMED = 0.005  # m of alarm under which a new upset comes as a surprise
LAPSE = 0.4  # s for which someone with no alertness then goes on as if nothing had happened
CALM_TIME = 0.5  # s of calm after which a stumble is over
ALARM_FADE = 2.0  # 1/s
STILL_SPEED = 0.12  # m/s under which a body counts as calm, whatever its upset
# A body is going down past any of these four.
LOWEST_PELVIS = 0.5  # share of the pelvis's standing height
TIPPED_PELVIS = 0.85  # share of the pelvis's standing height, once the chest has tipped
FURTHEST_OUT = 0.75  # m by which the centre of mass is outside the feet
FASTEST_DROP = 5.6  # m/s downwards
STEEPEST_CHEST = 0.15  # the cosine of the tilt at which the chest has tipped
# Above this, a tipped body has been swept off its feet, as on to a bonnet.
SCOOPED_PELVIS = 1.35  # share of the pelvis's standing height
# A body past all three of these has been bowled over. None of 700 who stayed up after a hard shove got there.
BOWLED_UPSET = 1.9  # m
BOWLED_TILT = 0.55  # the cosine of the tilt of the line from the pelvis to the head
BOWLED_RATE = 1.5  # 1/s at which that cosine is falling
THROWN = 1.6  # m of air under the feet, above which a body is falling
ADRIFT = 0.15  # m of water under the feet, above which a floating body has lost its footing
LYING_SPEED = 0.35  # m/s under which a fallen body counts as still
LYING_TIME = 0.25  # s for which a fallen body must be still to be down
RESTING_TIME = 0.45  # s for which a body lies still before it tries to get up
BREATHER = 0.1  # s in place of that, for a body that is propped up or has failed in getting up
SHIFTED_SPEED = 1.0  # m/s at which a body that is down is falling again
RELUCTANCE = 5.0  # s of further rest for someone with no will
DAZED_REST = 0.7  # s of further rest for someone who is stunned


@kernel
def enter(control: ControlRow, mode: int) -> None:
    if not (control.mode in (FALL, DOWN) and mode in (FALL, DOWN)):  # those two share a policy
        forget_actions(control)
    control.mode, control.clock, control.calm = mode, 0.0, 0.0
    if mode not in (FALL, DOWN):
        control.tone, control.landed = 1.0 * (mode != LIMP), 0.0
    control.draining *= mode != LIMP
    if mode != UPRIGHT:
        control.stumbling, control.braced, control.upset, control.alarm = False, False, 0.0, 0.0
    forget_tracking(control)
    end_lurch(control)


@kernel
def stand_up(
    control: ControlRow, animation: AnimationRow, rig: RigRow, motions: Motions, terrain: Terrain
) -> None:
    """At the end of getting up. The animation eases from that pose into the idle one."""
    for side in range(2):
        real = foot_part(control, side)
        set_down(animation.feet[side], rig, terrain, vec(real.position), quat(real.rotation))
    heading = yaw_of(quat(control.parts[PELVIS].rotation))
    rest(animation, motions, at_height(vec(control.centre), control.floor), heading)
    adopt(animation, rig, motions.frames, animation.pose, control.floor)
    enter(control, UPRIGHT)
    control.tracking.gathering = GATHERING_TIME * rig.slowness


@kernel
def review_balance(control: ControlRow, animation: AnimationRow, rig: RigRow) -> None:
    """For a body that is on its feet."""
    control.leeway = (
        LEEWAY if animation.whole.active else max(control.leeway - LEEWAY * TICK / CALM_TIME, 0.0)
    )
    upset = control.upset - control.leeway
    control.lapse = max(control.lapse - TICK, 0.0)
    if upset > ALARMING_UPSET and control.alarm < UNALARMED:
        control.lapse = LAPSE * max(1.0 - control.temperament.alertness, 0.0)
    control.alarm = max(min(upset - ALARMING_UPSET, 0.4), control.alarm * (1.0 - ALARM_FADE * TICK))
    still = length(vec(control.velocity)) < STILL_SPEED * rig.slowness  # an odd build may rest off its mark
    control.calm = control.calm + TICK if control.upset < CALM_UPSET or (still and control.stumbling) else 0.0
    if upset > STUMBLE_UPSET and not still:
        control.events |= STUMBLED * (not control.stumbling)
        control.stumbling = True
    elif control.stumbling and control.calm > CALM_TIME:
        control.events, control.stumbling = control.events | RECOVERED, False
    gives_up = control.stumbling and upset * (1.0 - control.temperament.will) > STUMBLE_UPSET
    if _is_going_down(control, animation, rig) or gives_up or not can_stand(control):
        enter(control, FALL)
        control.events |= FELL


@kernel
def review_fall(control: ControlRow, rig: RigRow, get_ups: Rows[GetUpFrameRow]) -> None:
    """For a body that is falling or down."""
    speed, rest = length(vec(control.velocity)), BREATHER if is_propped(control, rig) else RESTING_TIME
    rest += RELUCTANCE * (1.0 - control.temperament.will) + DAZED_REST * (control.injuries.stun > 0.0)
    control.calm = control.calm + TICK if speed < LYING_SPEED else 0.0
    if control.mode == FALL:
        if control.calm > LYING_TIME:
            enter(control, DOWN)
    elif speed > SHIFTED_SPEED:
        enter(control, FALL)
    elif control.calm > rest and can_rise(control) and control.draining == 0.0 and not control.afloat:
        enter(control, RISE)
        begin_rising(control, rig, get_ups)


@kernel
def can_rise(control: ControlRow) -> bool:
    """To its feet or, if it is to crawl, to its hands and knees."""
    return can_crawl(control) if control.crawling else can_stand(control)


@kernel
def is_steady(control: ControlRow) -> bool:
    """Whether it is on its feet, and is neither catching itself nor braced."""
    return bool(control.mode == UPRIGHT and not (control.stumbling or control.braced))


@kernel
def _is_going_down(control: ControlRow, animation: AnimationRow, rig: RigRow) -> bool:
    floor = min(animation.feet[0].floor[1], animation.feet[1].floor[1])
    height, upright = rig.offsets[0, 1], UP
    acting = animation.whole.active or animation.upper.weight > 0.0 or animation.verb.active
    if acting:  # a bow or a squat is no fall
        height = min(height, animation.pose.hips[1] - floor)
        for index in range(CHEST, -1, -1):
            upright = rotate(quat(control.parts[index].posed), upright)
    tipped = dot(rotate(quat(control.parts[CHEST].rotation), UP), upright) < STEEPEST_CHEST
    hips = control.parts[PELVIS].position[1] - floor
    head, air = control.parts[HEAD], min(control.gaps[0, 0], control.gaps[1, 0]) / rig.size
    diving = head.centre[1] + head.velocity[1] * DIVE_TIME * rig.slowness < floor
    level = TIPPED_PELVIS * height <= hips <= SCOOPED_PELVIS * rig.offsets[0, 1]
    return bool(
        (tipped and (diving or not level))
        or _is_bowled_over(control, rig)
        or hips < LOWEST_PELVIS * height
        or beyond_feet(control, rig, flat(vec(control.centre))) > FURTHEST_OUT * rig.size
        or control.velocity[1] < -FASTEST_DROP
        or (control.afloat and air > ADRIFT)
        or (is_far_from_ground(control, rig) and air > THROWN)
    )


@kernel
def _is_bowled_over(control: ControlRow, rig: RigRow) -> bool:
    head, pelvis = control.parts[HEAD], control.parts[PELVIS]
    trunk = vec(head.centre) - vec(pelvis.centre)
    sinking = (pelvis.velocity[1] - head.velocity[1]) * rig.slowness
    tipping = trunk.y < BOWLED_TILT * length(trunk) and sinking > BOWLED_RATE * length(trunk)
    return bool(tipping and control.upset > BOWLED_UPSET)
