"""Crouching, stooping, sitting down and standing up."""

import math
from collections.abc import Callable

import numpy as np

from pratfall.control.state import FALL
from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats
from pratfall.model.humanoid import PELVIS, SEGMENTS_A_LIMB, THIGH
from pratfall.sim.core.status import CROUCHING, SITTING
from pratfall.sim.verbs.approach import approach
from pratfall.sim.verbs.hands import aim_hands, shown_bodies
from pratfall.sim.verbs.holding import Holder
from pratfall.sim.verbs.performer import UP, GaveUp, Script, facing

Seat = Callable[[], tuple[Floats, float]]  # the middle of its front edge now, and the way that it faces

# Lengths (m) and times (s) are the reference body's. Bows are in rad.
CROUCH = 0.32  # how far the hips are lowered in a full crouch, at rest
WALKING_CROUCH = 0.15  # how far the hips are lowered in a full crouch, on the move
CROUCH_BOW = 2.6  # rad for each metre by which the hips are lowered
EASY_HEIGHT = 0.85  # the height that the hands reach with no stoop
LOWEST = 0.05  # the height that the hands reach in the deepest stoop
DEEPEST_SQUAT = 0.42  # how far the hips are lowered in the deepest stoop
DEEPEST_BOW = 1.7
HEEL_ROOM = 0.11  # from a seat's edge to the ankles
TURNING_ROOM = 0.35  # further out from the seat, where the actor turns round
SIT_BONES = 0.09  # the height of the hip joints over a seat
SEATED_HIPS = 0.14  # the height of the hips over a seat
SEAT_DEPTH = 0.13  # how far the hips are behind a seat's edge
HOVER = 0.12  # the height over the seat at which the actor gives up its balance
DROP_BACK = 0.08  # how far the centre of mass is behind the feet at that moment
SEATED_BACK = 0.14  # how far the centre of mass is behind the feet once seated
CHAIR_SQUAT = 0.37  # how far the hips are lowered for the seat that LOWERING_BOW is given for
LOWERING_BOW = 1.0  # on the way down to a seat
LANDING_BOW = 0.45  # on meeting the seat
SEATED_BOW = 0.12
RISING_BOW = 1.4  # of a physical body, before it leaves the seat
READY = 0.05  # how far the capture point must be ahead of the ankles, to rise
SCOOT = 0.01  # how far the hips slide forwards on the seat in a tick, before rising
FIRST_PUSH = 0.1  # how far the hips are raised in the first push off the seat
THROWN = 0.45  # from its place on the seat, beyond which the actor has come off it
TIPPED = 0.3  # cosine of the pelvis's tilt, under which the actor has come off the seat
THIGHS = np.array([THIGH, THIGH + SEGMENTS_A_LIMB])


def crouch(actor: Holder, depth: float) -> Script:
    if actor.verb["state"] != CROUCHING:
        yield from straighten(actor)
    actor.verb["state"] = CROUCHING
    yield from actor.ease(0.5, squat=WALKING_CROUCH * depth, bow=WALKING_CROUCH * CROUCH_BOW * depth)
    while True:
        row = actor.row
        busy = (
            row["command"].any()
            or not row["animation"]["feet"]["planted"].all()
            or row["control"]["alarm"] > 0.01
        )
        actor.verb["squat"] += ((WALKING_CROUCH if busy else CROUCH) * depth - actor.verb["squat"]) * 0.07
        actor.verb["bow"] = actor.verb["squat"] * CROUCH_BOW
        yield


def stoop(actor: Holder, height: float) -> Script:
    """Until the hands can reach that height."""
    share = np.clip((EASY_HEIGHT - (height - actor.ankles[1]) / actor.size) / (EASY_HEIGHT - LOWEST), 0, 1)
    yield from actor.ease(0.35, rooted=1, reach=0.7)
    yield from actor.ease(
        0.4 + share, squat=DEEPEST_SQUAT * share**1.5, bow=DEEPEST_BOW * share**0.6, reach=1
    )


def sit(actor: Holder, seat: Seat) -> Script:
    def stance() -> tuple[Floats, float]:
        edge, heading = seat()
        return edge + facing(heading) * (HEEL_ROOM * actor.size), heading

    def place() -> Floats:
        edge, heading = seat()
        return np.asarray(edge + (UP * SEATED_HIPS - facing(heading) * SEAT_DEPTH) * actor.size)

    def is_off() -> bool:
        pelvis = shown_bodies(actor.row)[PELVIS]
        return (
            math.dist(pelvis[:3], place()) > THROWN * actor.size
            or quaternions.rotate(pelvis[3:], UP)[1] < TIPPED
        )

    yield from straighten(actor)
    yield from approach(actor, stance, TURNING_ROOM)
    rig, height = actor.row["rig"], seat()[0][1] - actor.ankles[1]
    squat = max(
        float(rig["thigh"] + rig["shin"] + rig["sole"]["depth"] - height) / actor.size - SIT_BONES, 0.1
    )
    yield from actor.ease(0.3, rooted=1)
    bow = LOWERING_BOW * (squat / CHAIR_SQUAT) ** 0.7
    yield from actor.ease(1.0, squat=max(squat - HOVER, 0.05), bow=bow, feet_ahead=DROP_BACK)
    # It gives up its balance, and drops the last of the way.
    actor.verb["seat"] = actor.row["pose"]["hips"]
    for _ in actor.ease(0.5, squat=squat, bow=LANDING_BOW, feet_ahead=SEATED_BACK * actor.size):
        actor.verb["seated"] = min(actor.verb["seated"] + 0.1, 1)
        actor.verb["seat"] += (actor.placed_in(place()) - actor.verb["seat"]) * 0.12
        yield
    actor.verb["state"] = SITTING
    for _ in actor.until(is_off, 0.9, bow=SEATED_BOW, reach=1):
        _roll_on_seat(actor, 0.03)
        _rest_hands(actor)
        yield
    if not is_off():
        actor.tell("sat")
    while not is_off():
        _rest_hands(actor)
        yield
    if not actor.physical:
        raise GaveUp
    actor.world.ragdolls.enter(actor.slot, FALL)
    actor.tell("fell")


def stand(actor: Holder) -> Script:
    yield from straighten(actor)
    actor.tell("stood")


def straighten(actor: Holder) -> Script:
    """From any posture. It takes no time for someone who is upright."""
    reach = float(actor.verb["reach"]) * actor.holds
    if actor.verb["seated"]:
        yield from _leave_seat(actor, reach)
    actor.verb["state"] = 0
    if actor.verb["squat"] or actor.verb["bow"] or actor.verb["feet_ahead"] or actor.verb["reach"] != reach:
        seconds = 0.5 + 1.6 * float(actor.verb["squat"])
        yield from actor.ease(seconds, squat=0, bow=0, swing=0, feet_ahead=0, reach=reach)
    if actor.verb["rooted"]:
        yield from actor.ease(0.2, rooted=0)
    actor.release()


def _leave_seat(actor: Holder, reach: float) -> Script:
    """It throws its trunk forwards, until that will carry it over its feet."""

    def is_ready() -> bool:
        control = actor.row["control"]
        capture = actor.placed_out(control["centre"] + control["velocity"] * 0.25)
        return actor.physical and float((capture - actor.ankles) @ facing(actor.heading)) > READY

    for _ in actor.until(
        is_ready, 0.8, bow=RISING_BOW if actor.physical else LOWERING_BOW, feet_ahead=0, reach=reach
    ):
        _roll_on_seat(actor, 0.3)
        actor.verb["seat"] += actor.turned_in(facing(actor.heading)) * SCOOT * actor.physical
        yield
    sunk = actor.row["pose"]["hips"][1] - actor.row["animation"]["pose"]["hips"][1] + 0.03
    actor.verb["squat"] -= sunk / actor.size * actor.physical
    for _ in actor.ease(0.08 if actor.physical else 0.3, seated=0, feet_ahead=0):
        _roll_on_seat(actor, 1)
        yield
    yield from actor.ease(0.25, squat=max(actor.verb["squat"] - FIRST_PUSH, 0))


def _roll_on_seat(actor: Holder, share: float) -> None:
    """The place of the hips follows them, as the trunk leans."""
    hips = actor.row["pose"]["hips"]
    if actor.physical:
        actor.verb["seat"] += (hips - actor.verb["seat"]) * share
    elif actor.verb["seated"] == 1:  # no seat holds it up
        actor.verb["squat"] += (hips[1] - actor.verb["seat"][1]) * 0.1


def _rest_hands(actor: Holder) -> None:
    if not actor.holds:
        bodies = shown_bodies(actor.row)
        laps = bodies[THIGHS, :3] * 0.35 + bodies[THIGHS + 1, :3] * 0.65 + UP * (0.1 * actor.size)
        aim_hands(actor.row, laps, np.array([-UP, -UP]), 0.0)
