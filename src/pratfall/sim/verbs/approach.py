"""Brings an actor to a stance: in front of a seat, a prop or another person."""

import math
from collections.abc import Callable, Generator

import numpy as np

from pratfall.maths.arrays import Floats
from pratfall.maths.vectors import clamp, wrapped
from pratfall.model.recording import TICK
from pratfall.sim.navigation.steering import COASTING
from pratfall.sim.verbs.performer import UP, GaveUp, Performer, Script, facing, heading_of

Stance = Callable[[], tuple[Floats, float]]  # where the ankles are to be now, and facing which way

WALK_SPEED = 1.1  # m/s
PATIENCE = 15.0  # s beyond twice the time that the walk should take, after which it gives up
CLOSE = 0.9  # m from the stance, within which it needs no route
TURNING_GAP = 0.5  # m from the stance, within which it begins to turn to the stance's heading
SLOWEST = 0.2  # m/s on the final steps, once it is lined up
FASTEST = 0.7  # m/s on the final steps
URGENCY = 1.5  # m/s for each metre that is left
BRAKING_TIME = 0.45  # s for which a physical body is expected to go on at its present velocity
SQUARE = 0.25  # rad of error that still count as facing the right way
SHARP = math.pi / 3  # rad of turn for which a physical body stops
TURNING_SPEED = 0.25  # m/s under which it has stopped enough for that
TURN = 0.8  # rad of turn that are asked for at a time
AHEAD = 0.04  # m ahead of the stance or behind it that are near enough
ASIDE = 0.13  # m to either side of the stance that are near enough
AIMING_GAP = 0.3  # m from the stance, within which it aims its feet
AIM = 0.12  # m by which a footfall may be moved as it walks up
HOMING = 4.0  # 1/s at which an animated body is drawn to its intent
LEFT_BEHIND = 0.08  # m from the clip's foot, beyond which an animated body's foot takes a step
CALM = 0.04  # m of upset, under which it dares a small step


def approach(actor: Performer, stance: Stance, clearance: float, slack: float = 1) -> Script:
    """By way of a point that is `clearance` metres ahead of the stance, where there is room to turn.

    `slack` multiplies how far from the stance its feet may end.
    """
    gap = float(np.linalg.norm(_misses(actor, stance).mean(axis=0)))
    deadline = actor.ticks(PATIENCE + 2 * gap / WALK_SPEED)
    for tick, _ in enumerate(_steps(actor, stance, clearance, AHEAD * slack)):
        if tick > deadline:
            raise GaveUp
        if not actor.physical:  # its clips alone would stop it anywhere near
            animation = actor.row["animation"]
            animation["position"][::2] += (
                (animation["intent"]["position"] - animation["position"])[::2] * HOMING * TICK
            )
        yield
    actor.set(aims=0, rooted=0.01)  # which keeps an animated body this close


def turn_to(actor: Performer, heading: float) -> Script:
    for _ in actor.until(lambda: abs(wrapped(heading - actor.heading)) < SQUARE, 4):
        actor.steer(None, actor.heading + clamp(wrapped(heading - actor.heading), -TURN, TURN))
        yield
    yield from actor.halt()


def _steps(actor: Performer, stance: Stance, clearance: float, near: float) -> Script:
    actor.row["route"]["count"], actor.row["command"], actor.verb["steering"] = 0, 0, False
    if np.linalg.norm(_way(actor, stance, clearance)) > CLOSE:
        actor.world.routes.walk_to(actor.slot, stance()[0] + facing(stance()[1]) * clearance, WALK_SPEED)
        goal = actor.row["steering"]["goal"].copy()
        # A command that comes meanwhile is kept for afterwards, and the rest of the way is straight.
        while (
            actor.row["route"]["count"]
            and actor.row["route"]["mindful"]
            and (actor.row["steering"]["goal"] == goal).all()
        ):
            if np.linalg.norm(_way(actor, stance, clearance)) < CLOSE:
                actor.row["route"]["count"], actor.row["command"] = 0, 0
                break
            yield
    while True:
        yield from _walk_up(actor, stance, clearance)
        yield from actor.halt()
        if not actor.physical:
            yield from _close_up(actor)
            return
        if (yield from _shuffle(actor, stance, near)):
            return
        yield


def _shuffle(actor: Performer, stance: Stance, near: float) -> Generator[None, None, bool]:
    """Takes a few small steps, and says whether both feet are then at the stance."""
    aside, ahead = np.abs((misses := _misses(actor, stance)).mean(axis=0))
    if aside >= ASIDE * 1.3 or ahead >= AIMING_GAP * 0.6:
        if _has_arrived(*_errors(actor, stance)):  # but for a foot, which no more walking would bring in
            yield from _step(actor, int(np.linalg.norm(misses, axis=1).argmax()))
        return False
    for _ in range(3):
        if (gaps := np.abs(_misses(actor, stance)[:, 1])).max() > near:
            yield from _step(actor, int(gaps.argmax()))
    return bool(np.abs(_misses(actor, stance)[:, 1]).max() < 1.5 * near)


def _close_up(actor: Performer) -> Script:
    """An animated body has been drawn to the stance. Any foot that was left behind steps under it."""
    for _ in range(3):
        feet = actor.row["animation"]["feet"]
        if (
            gaps := np.linalg.norm((feet["ankle"] - feet["animated_ankle"])[:, ::2], axis=1)
        ).max() > LEFT_BEHIND:
            yield from _step(actor, int(gaps.argmax()))


def _walk_up(actor: Performer, stance: Stance, clearance: float) -> Script:
    while True:
        turn, aside, ahead = _errors(actor, stance)
        if _has_arrived(turn, aside, ahead):
            return
        place = stance()[0]
        astray = min(max(abs(turn) / SQUARE, aside / ASIDE) - 1, 1)
        way = _way(actor, stance, clearance * max(astray, 0))
        gap = float(np.linalg.norm(way))
        if gap > TURNING_GAP and abs(turn) > SHARP:
            turn = wrapped(heading_of(way) - actor.heading)
        elif abs(turn) > SHARP and actor.physical:
            yield from _turn_on_the_spot(actor, stance)
            continue
        speed = clamp(gap * URGENCY, SLOWEST * (astray <= 0), FASTEST)
        actor.steer(way * speed / (gap + 1e-9), actor.heading + clamp(turn, -TURN, TURN))
        actor.verb["mark"], actor.verb["aims"] = (
            actor.placed_in(place),
            AIM * (astray <= 0 and ahead < AIMING_GAP),
        )
        yield


def _has_arrived(turn: float, aside: float, ahead: float) -> bool:
    return abs(turn) < SQUARE and aside < ASIDE and ahead < AHEAD


def _errors(actor: Performer, stance: Stance) -> tuple[float, float, float]:
    """The turn that is left, and how far aside and ahead the body would be if it stopped now."""
    heading = stance()[1]
    aside, ahead = np.abs(_axes(heading) @ _way(actor, stance, 0)).tolist()
    return wrapped(heading - actor.heading), aside, ahead


def _turn_on_the_spot(actor: Performer, stance: Stance) -> Script:
    """A physical body that turned about as it walked would stumble."""
    actor.steer()
    yield from actor.until(lambda: math.hypot(*actor.velocity) < TURNING_SPEED, 1.5)
    while abs(turn := wrapped(stance()[1] - actor.heading)) > SHARP / 2:
        actor.steer(None, actor.heading + clamp(turn, -TURN, TURN))
        yield


def _step(actor: Performer, side: int) -> Script:
    """Brings one foot to the mark."""
    actor.verb["aims"] = AIMING_GAP
    yield from actor.until(lambda: actor.row["control"]["upset"] < CALM, 1)
    actor.verb["lifts"][side] = True
    yield from actor.until(lambda: not actor.row["animation"]["feet"]["planted"][side], 0.5)
    actor.verb["lifts"] = False
    yield from actor.halt()


def _way(actor: Performer, stance: Stance, clearance: float) -> Floats:
    """From where its ankles would be if it stopped now."""
    place, heading = stance()
    animation = actor.row["animation"]
    if actor.physical:
        soon = actor.placed_out(animation["position"]) + actor.velocity * BRAKING_TIME
    else:  # by its intent, since steering by a clip's lurches would set it swinging from side to side
        intent = animation["intent"]
        soon = actor.placed_out(
            intent["position"] + intent["velocity"] * COASTING / max(intent["eagerness"], 1)
        )
    return np.asarray((place + facing(heading) * (clearance + 0.05 * actor.size) - soon) * (1, 0, 1))


def _misses(actor: Performer, stance: Stance) -> Floats:
    """(side, aside and ahead), from each ankle to the stance."""
    place, heading = stance()
    ankles = np.array([actor.placed_out(each) for each in actor.row["animation"]["feet"]["ankle"]])
    return np.asarray((place - ankles) @ _axes(heading).T)


def _axes(heading: float) -> Floats:
    return np.array([np.cross(UP, facing(heading)), facing(heading)])
