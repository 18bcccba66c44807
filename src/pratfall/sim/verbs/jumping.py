"""Jumping on the spot, and leaping from a stride. The legs' motors give all of the push."""

import math

import numpy as np

from pratfall.maths.arrays import Floats
from pratfall.model.recording import GRAVITY, TICK
from pratfall.sim.core.status import JUMPING
from pratfall.sim.verbs.holding import Holder
from pratfall.sim.verbs.performer import UP, GaveUp, Script, heading_of
from pratfall.sim.verbs.postures import straighten

# Lengths (m), speeds (m/s) and times (s) are the reference body's. Thrusts are in body weights.
LEAPING_SPEED = 0.7
DIP = 0.38  # how far the hips are lowered before a hop
DIP_BOW = 0.58  # rad of bow in that dip
HOP_THRUST = 1.35
PUSH_TIME = 0.25  # in which the legs straighten for a hop
OVERREACH = 0.12  # how far above standing height the hips aim, in a hop's push
ON_TOES = 0.04  # how far the centre of mass moves ahead of the feet before a hop
ARCH = -0.15  # rad of bow in a hop's push; negative is backwards
ARMS_BACK = -0.9  # rad of the arms' forward swing in the dip
ARMS_UP = 2.0  # rad of the arms' forward swing in the push
LEAP_THRUST = 1.8
LEAP_RISE = 0.2  # how far above their usual height the hips aim, in a leap's push
PUSH_HURRY = 1.08  # multiplies the playback rate in a leap's push
HOP_SPEED, LEAP_SPEED = 2.0, 1.3  # upwards, of a body that is only animated
SIGHT = 5.6  # how far ahead of the ankles an edge is looked for
SPACING = 0.05  # between probes of the floor
DROP = 0.25  # a fall in the floor of more than this is an edge
TAKE_OFF = 0.15  # from the ankle to the edge, at take-off
STEP = 0.6  # the length of a step at 1 m/s; it grows with √speed
LEAST_STEP = 0.4  # share of a step: with less than this left before the take-off, no step is added
LONGEST_STEP = 1.3  # times the usual length, to which a step of the run-up may stretch
LEAD = 0.04  # how far a foot lands ahead of the root, at 1 m/s
LAST_LEAD = 0.07  # how far the take-off foot lands ahead of the root, at 1 m/s
AIM = 0.22  # the most by which the take-off and the landing are moved
STEP_HURRIES, FLIGHT_HURRIES = (0.7, 1.7), (0.15, 1.7)  # ranges of the factor for the playback rate
HEEL_ROOM = 0.15  # from a gap's far edge to the ankle that lands
WIDEST = 2.0  # the widest gap whose far edge is looked for
RUN_UP = 3.0  # the speed of a run-up, before the gap's width is allowed for
RUN_UP_RATE = 1.5  # m/s more for each metre of the gap
FASTEST = 4.5  # the most speed that a gap can call for
TUCK = 1.8  # the feet are drawn up by this share of the body's rise


def jump(actor: Holder) -> Script:
    yield from straighten(actor)
    yield from _leap(actor) if np.linalg.norm(actor.velocity[::2]) > LEAPING_SPEED else _hop(actor)


def _hop(actor: Holder) -> Script:
    yield from actor.halt()
    actor.verb["state"] = JUMPING
    yield from actor.ease(0.45, squat=DIP, bow=DIP_BOW, swing=ARMS_BACK, rooted=1, feet_ahead=-ON_TOES)
    actor.verb["thrust"] = HOP_THRUST
    yield from actor.ease(PUSH_TIME, squat=-OVERREACH * actor.physical, bow=ARCH, swing=ARMS_UP)
    yield from actor.until(lambda: not (actor.physical and actor.row["control"]["touching"].any()), 0.15)
    actor.verb["thrust"] = actor.verb["squat"] = 0
    actor.tell("jumped")
    rising = float(actor.velocity[1]) if actor.physical else HOP_SPEED * math.sqrt(actor.size)
    flight = max(2 * rising / GRAVITY, 0.1) / math.sqrt(actor.size)
    for tick, _ in enumerate(actor.ease(flight, swing=0.6, bow=0, rooted=0, feet_ahead=0), 1):
        actor.verb["air"] = max(tick * TICK * (rising - GRAVITY * tick * TICK / 2), 0) * (not actor.physical)
        yield
    actor.verb["air"] = 0
    actor.tell("landed")
    yield from actor.ease(0.15, squat=0.12, bow=0.25, swing=0)
    yield from straighten(actor)


def _leap(actor: Holder) -> Script:
    way = actor.velocity * (1, 0, 1) / np.linalg.norm(actor.velocity[::2])
    edge, feet = _edge_ahead(actor, way), actor.row["animation"]["feet"]
    if edge is not None:
        actor.row["outlook"]["bridged"], actor.row["outlook"]["bridge"] = True, feet["floor"][:, 1].max()
    far = None if edge is None else _far_side(actor, edge, way)
    if edge is not None and far is not None:  # the run-up is as fast as the gap needs
        own = float(np.linalg.norm(actor.row["command"]))
        needed = min(RUN_UP + RUN_UP_RATE * math.dist(edge, far), FASTEST * math.sqrt(actor.size))
        actor.steer(way * max(own, needed), heading_of(way))
    side = int(np.argmin(feet["until"] + feet["planted"]))  # the next to land
    yield from _stride(actor, side, way, None, False)
    while edge is not None:
        ankle = actor.placed_out(actor.row["animation"]["feet"]["ankle"][side]) + actor.world.scenery.anchor
        left, step = (edge - ankle) @ way - TAKE_OFF * actor.size, STEP * _scale(actor, way)
        if left < LEAST_STEP * step:
            break
        steps, side = max(math.ceil(left / step + 1 - LONGEST_STEP), 1), 1 - side
        yield from _stride(actor, side, way, ankle + way * left / steps, steps == 1)
        if steps == 1:
            break
    actor.set(state=JUMPING, thrust=LEAP_THRUST, hurry=PUSH_HURRY, squat=-LEAP_RISE * actor.physical)
    yield from actor.until(lambda: not actor.row["animation"]["feet"]["planted"][side], 0.6)
    actor.set(thrust=0, squat=0)
    actor.tell("jumped")
    yield from _fly(actor, 1 - side, way, far)
    actor.set(aims=0, state=0, hurry=0, air=0)
    actor.tell("landed")
    actor.release()
    yield from actor.wait(0.5)  # until the other foot too has crossed the gap


def _stride(actor: Holder, side: int, way: Floats, mark: Floats | None, last: bool) -> Script:
    """Until that foot lands. The clip is timed to land it at the mark, in the world's own coordinates."""
    lifted = False
    for _ in actor.wait(1.5):
        animation = actor.row["animation"]
        planted = animation["feet"]["planted"][side]
        if lifted and planted:
            actor.verb["aims"] = 0
            return
        lifted |= not planted
        if mark is not None and lifted:
            place, lead = (
                mark - actor.world.scenery.anchor,
                (LAST_LEAD if last else LEAD) * _scale(actor, way),
            )
            gap = float((place - actor.placed_out(animation["position"])) @ way) - lead
            _time_footfall(actor, side, gap / max(float(actor.velocity @ way), 0.1), STEP_HURRIES)
            actor.verb["mark"], actor.verb["aims"][side] = actor.placed_in(place), AIM * last
        yield
    raise GaveUp


def _fly(actor: Holder, side: int, way: Floats, far: Floats | None) -> Script:
    """Slows the clip, so that its foot comes down when the body does."""
    rising, height, start = LEAP_SPEED * math.sqrt(actor.size), 0.0, float(actor.row["pose"]["hips"][1])
    for _ in actor.until(lambda: actor.row["animation"]["feet"]["planted"][side], 1):
        if actor.physical:
            rising, height = actor.row["control"]["velocity"][1], actor.row["pose"]["hips"][1] - start
        else:
            rising, height = rising - GRAVITY * TICK, height + rising * TICK
        landing = math.sqrt(max(rising**2 + 2 * GRAVITY * (height + 0.02), 0))
        _time_footfall(actor, side, (rising + landing) / GRAVITY, FLIGHT_HURRIES)
        if far is not None:  # it reaches for the other side, if it would fall short
            mark = far - actor.world.scenery.anchor + way * HEEL_ROOM
            own = actor.placed_out(actor.row["animation"]["feet"]["landing"][side])
            actor.verb["mark"], actor.verb["aims"][side] = (
                actor.placed_in(mark),
                AIM * ((mark - own) @ way > 0),
            )
        actor.verb["air"] = max(height, 0) * (TUCK if actor.physical else 1)
        yield


def _time_footfall(actor: Holder, side: int, seconds: float, hurries: tuple[float, float]) -> None:
    animation = actor.row["animation"]
    due = animation["feet"]["until"][side] * math.sqrt(actor.size) / animation["pace"]
    actor.verb["hurry"] = np.clip((due + TICK / 2) / max(seconds, TICK), *hurries)


def _scale(actor: Holder, way: Floats) -> float:
    """Of its steps, over the reference body's at 1 m/s."""
    return actor.size * math.sqrt(max(float(actor.velocity @ way), 0.1) / math.sqrt(actor.size))


def _far_side(actor: Holder, edge: Floats, way: Floats) -> Floats | None:
    for gap in np.arange(2 * SPACING, WIDEST, SPACING):
        point = edge + way * gap - actor.world.scenery.anchor
        if actor.top_at(point + UP * DROP) > point[1] - DROP:
            return np.asarray(edge + way * gap)
    return None


def _edge_ahead(actor: Holder, way: Floats) -> Floats | None:
    """In the world's own coordinates."""
    point = actor.ankles
    for _ in range(round(SIGHT / SPACING)):
        floor = actor.top_at(point + way * SPACING + UP * DROP)
        if floor < point[1] - DROP:
            return np.asarray(point + actor.world.scenery.anchor)
        point = (point + way * SPACING) * (1, 0, 1) + UP * floor
    return None
