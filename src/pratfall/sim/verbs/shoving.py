"""One actor pushes another, or drags them. The force comes from the hands, and is felt by both."""

import math

import numpy as np

from pratfall.control.state import UPRIGHT
from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats
from pratfall.maths.vectors import Vec, capped, clamp, wrapped, yawed
from pratfall.model.humanoid import CHEST, HANDS, HEAD, SEGMENTS_A_LIMB, UPPER_ARM
from pratfall.model.recording import GRAVITY
from pratfall.sim.core.state import ActorRow
from pratfall.sim.verbs.approach import TURN, approach
from pratfall.sim.verbs.hands import aim_hands, shown_bodies
from pratfall.sim.verbs.holding import Holder
from pratfall.sim.verbs.performer import UP, GaveUp, Script, facing, heading_of
from pratfall.sim.verbs.postures import stoop, straighten

Other = tuple[int, int]  # a slot, and the id of whoever had it

# Lengths (m), speeds (m/s) and times (s) are the reference body's.
TURNING_ROOM = 0.25  # further back than the stance, where the actor lines up
SHOVING_GAP = 0.36  # from the ankles to the other's skin
HANDS_APART = 0.24
CHEST_DEPTH = 0.11  # from between the other's shoulders to the skin of their chest
SHOVE_FORCE = 0.7  # in body weights
SHOVE_TIME = 0.3
SHOVE_BOW = 0.3  # rad
LUNGE = 0.06  # how far the centre of mass moves ahead of the feet for a shove
SHOULDERS = [UPPER_ARM, UPPER_ARM + SEGMENTS_A_LIMB]
ANIMATED_SHARE = 0.4  # of a shove's impulse, which is about what a ragdoll's arms get across
WRIST_GAP = 0.36  # from the ankles to the wrist that is to be taken
GRASP = 0.38  # from that wrist, within which both hands must be to take it
# Where the hands are held, ahead of the hips and over them. A weight is kept close, to spare the back.
LEADING_HOLD, HAULING_HOLD = (0.25, -0.05), (0.2, -0.12)
HAULING_SQUAT = 0.06  # how far the hips are lowered to drag someone who is down
HAULING_BOW = 0.05  # rad
HAULING_SPEED = 0.4  # at most, with someone who is down
LEADING_SPEED = 0.7  # at most, with someone on their feet
RISING_TIME = 1.4  # in which the actor rises, once it has the wrist
STEPPING_OFF = 0.9  # the time into that rise at which it starts to back away, to keep its feet clear
BACKING = 0.3  # the speed at which it backs away
REACHING_BOW = 0.2  # rad, for the wrist of someone on their feet
LETTING_GO = 1.0  # of upset
FOLLOWING_GAP = 0.85  # the distance at which someone is led
HANGING_BACK = 0.25  # when they are this much nearer than FOLLOWING_GAP, they wait
FOLLOWING_RATE = 2.0  # 1/s


def shove(actor: Holder, other: Other, strength: float) -> Script:
    def shoulders() -> Floats:
        return np.asarray(shown_bodies(_row_of(actor, other))[SHOULDERS, :3].mean(axis=0))

    def aim(short: float) -> None:
        apart = np.outer((0.5, -0.5), np.cross(UP, way)) * HANDS_APART * actor.size
        aim_hands(actor.row, shoulders() - way * short - UP * 0.04 + apart, np.array([way, way]), -1.0)

    actor.let_go()
    yield from straighten(actor)
    way = facing(heading := heading_of(shoulders() - actor.ankles))
    across = np.subtract(*shown_bodies(_row_of(actor, other))[SHOULDERS, :3])
    depth = CHEST_DEPTH + 0.35 * abs(across @ way)  # from between the shoulders to the skin, on this side
    gap = depth + SHOVING_GAP * actor.size
    yield from approach(actor, lambda: (shoulders() - way * gap, heading), -TURNING_ROOM, 1.4)
    if _row_of(actor, other)["control"]["mode"] != UPRIGHT:
        raise GaveUp
    for _ in actor.ease(0.45, reach=1, bow=SHOVE_BOW, squat=0.06, feet_ahead=-LUNGE):
        aim(depth + 0.03)
        yield
    weight = GRAVITY * actor.row["rig"]["mass"] * actor.row["control"]["temperament"]["strength"]
    force = way * SHOVE_FORCE * strength * weight
    actor.tell("shoved")
    if actor.physical:
        actor.world.make_physical(other[0])
    else:
        actor.world.hits.push(other[0], CHEST, Vec(*(force * SHOVE_TIME * ANIMATED_SHARE).tolist()))
    for _ in actor.wait(SHOVE_TIME):
        touching = np.linalg.norm(actor.hands().mean(axis=0) - shoulders()) < depth + 0.15
        actor.row["control"]["recoil"] = actor.turned_in(-force * touching)
        aim(depth - 0.12 * strength)
        yield
    actor.row["control"]["recoil"] = 0
    yield from straighten(actor)


def pull(actor: Holder, other: Other) -> Script:
    def wrist() -> Floats:
        return np.asarray(shown_bodies(_row_of(actor, other))[hand, :3])

    actor.let_go()
    yield from straighten(actor)
    bodies, lying = shown_bodies(_row_of(actor, other)), _row_of(actor, other)["control"]["mode"] != UPRIGHT
    hand = min(
        HANDS, key=lambda each: math.dist(bodies[each, :3], bodies[HEAD, :3] if lying else actor.ankles)
    )
    way = facing(heading := heading_of(bodies[CHEST, :3] - wrist() if lying else wrist() - actor.ankles))
    gap = WRIST_GAP * actor.size * (1 if lying else 1.25)
    yield from approach(actor, lambda: (wrist() - way * gap, heading), -2 * TURNING_ROOM)
    for _ in stoop(actor, float(wrist()[1]) - 0.1) if lying else actor.ease(0.6, reach=1, bow=REACHING_BOW):
        _clasp(actor, wrist(), -0.5)
        yield
    if np.linalg.norm(actor.hands() - wrist(), axis=1).max() > GRASP:
        raise GaveUp
    actor.partner, start = other[0], wrist() - actor.row["shown"]["hips"]
    actor.tell("grabbed")
    if not lying:
        actor.begin(other[0], lambda partner: _follow(partner, actor))
    rising = actor.until(
        lambda: not actor.holds, RISING_TIME, squat=HAULING_SQUAT * lying, bow=HAULING_BOW * lying
    )
    for tick, _ in enumerate(rising, 1):
        share = tick / actor.ticks(RISING_TIME)
        _clasp(actor, actor.row["shown"]["hips"] + start + (_held(actor, lying) - start) * share, 0.9)
        actor.haul(hand)
        if not lying or tick > actor.ticks(STEPPING_OFF):
            _lead(actor, _row_of(actor, other), -way * BACKING if lying else None)
        yield
    while actor.holds:
        if actor.row["control"]["upset"] > LETTING_GO:
            actor.let_go()
            actor.tell("lost_grip")
            break
        _lead(actor, _row_of(actor, other))
        _clasp(actor, actor.row["shown"]["hips"] + _held(actor, lying), 0.9)
        actor.haul(hand)
        yield
    yield from straighten(actor)


def _lead(actor: Holder, other: ActorRow, away: Floats | None = None) -> None:
    """It goes where it is told, but slowly, and facing them."""
    upright, way = other["control"]["mode"] == UPRIGHT, shown_bodies(other)[CHEST, :3] - actor.ankles
    command = capped(Vec(*actor.row["command"].tolist()), LEADING_SPEED if upright else HAULING_SPEED)
    actor.steer(np.array(yawed(command, actor.row["ride"]["yaw"])) if away is None else away, heading_of(way))
    actor.verb["rooted"] = max(actor.verb["rooted"] - 0.1, 0)


def _follow(actor: Holder, leader: Holder) -> Script:
    """Someone on their feet is made to turn, and to step along."""
    while leader.partner == actor.slot:
        way = (leader.ankles - actor.ankles) * (1, 0, 1)
        turn = wrapped(heading_of(way) - actor.heading)
        excess = math.hypot(*way) - FOLLOWING_GAP * leader.size
        pace = leader.turned_out(leader.row["animation"]["intent"]["wanted_velocity"])
        pace = pace * clamp(1 + excess / HANGING_BACK, 0, 1)
        velocity = pace + quaternions.normalised(way) * max(excess, 0) * FOLLOWING_RATE
        actor.steer(velocity * (math.hypot(*velocity) > 0.15), actor.heading + clamp(turn, -TURN, TURN))
        actor.verb["reach"] = min(actor.verb["reach"] + 0.04, 1)
        _clasp(actor, leader.hands().mean(axis=0), 0.2)
        yield
    yield from straighten(actor)


def _held(actor: Holder, lying: bool) -> Floats:
    ahead, up = HAULING_HOLD if lying else LEADING_HOLD
    return np.asarray((facing(actor.heading) * ahead + UP * up) * actor.size)


def _clasp(actor: Holder, point: Floats, grip: float) -> None:
    actor.reach_for(point + np.outer((0.04, -0.04), np.cross(UP, facing(actor.heading))), grip)


def _row_of(actor: Holder, other: Other) -> ActorRow:
    row: ActorRow = actor.world.table.rows[other[0]]
    if row["id"] != other[1]:
        raise GaveUp
    return row
