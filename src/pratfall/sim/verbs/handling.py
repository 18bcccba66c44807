"""Picking up, carrying and throwing a loose prop."""

import math

import numpy as np

from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats
from pratfall.maths.vectors import smoothstep
from pratfall.model.recording import GRAVITY, TICK
from pratfall.sim.verbs.approach import approach, turn_to
from pratfall.sim.verbs.holding import Holder
from pratfall.sim.verbs.performer import UP, GaveUp, Script, facing, heading_of
from pratfall.sim.verbs.postures import stoop, straighten

# Lengths (m) and times (s) are the reference body's.
TOE_ROOM = 0.25  # from the ankles to a prop's near side
TURNING_ROOM = 0.3  # further back from the prop, where the actor lines up
OPEN = 0.12  # the gap at which each hand passes a prop
CLOSING_TIME = 0.2  # in which the hands close that gap
GRASP = 0.14  # from a handhold, within which a hand can take it
LOADING_TIME = 0.25  # in which the actor takes a prop's weight
TOO_LOW = 0.25  # under the hips: a prop that is still lower after the lift is let go
DRAWN_DOWN = 0.22  # how far the prop is lowered in the wind-up
LEAD = 0.25  # how far the hands' goal is ahead of the prop in a throw
FASTEST_THROW = 6.0  # m/s
ARMS = 4.0  # kg added to the prop's mass for the arms, in a throw
EXCESS = 1.8  # a throw strives for this many times the speed that it needs
THROWING_TIME = 0.06  # in which a throw strives to reach that speed


def pick_up(actor: Holder, number: int) -> Script:
    def stance() -> tuple[Floats, float]:
        pose, shape = actor.pose_of(number), actor.world.props.bodies[number].shape
        near = shape.reach(quaternions.rotate(quaternions.inverse(pose[3:]), -facing(heading)))
        return pose[:3] - facing(heading) * (near + TOE_ROOM * actor.size), heading

    def reach(room: float) -> float:
        """Returns the greater gap between a hand and its hold."""
        pose = actor.pose_of(number)
        sides = quaternions.rotate(pose[3:], actor.handholds_of(number))
        actor.reach_for(pose[:3] + sides + quaternions.normalised(sides - sides[::-1]) * room, -0.5)
        return float(np.linalg.norm(pose[:3] + sides - actor.hands(), axis=1).max())

    actor.let_go()
    yield from straighten(actor)
    heading = _squarely(actor, number)
    yield from approach(actor, stance, -TURNING_ROOM)
    for _ in stoop(actor, float(actor.pose_of(number)[1])):
        reach(OPEN)
        yield
    for tick, _ in enumerate(actor.wait(CLOSING_TIME)):
        reach(OPEN * (1 - tick / actor.ticks(CLOSING_TIME)))
        yield
    yield from actor.until(lambda: reach(0) < GRASP, 0.8)
    if reach(0) >= GRASP:
        raise GaveUp
    actor.take(number)
    yield from _lift(actor, number)


def carry(actor: Holder, number: int) -> Script:
    """The prop is held in the air until the hands have come up to it."""
    actor.let_go()
    for _ in actor.ease(0.4, reach=1):
        actor.pose_of(number)
        turn = quaternions.about(UP, actor.heading)
        centre = actor.row["shown"]["hips"] + quaternions.rotate(turn, actor.carrying_offset(number))
        actor.set_prop(number, np.array([*centre, *turn]), actor.velocity)
        actor.reach_for(centre + quaternions.rotate(turn, actor.handholds_of(number)), 0.0)
        yield
    actor.take(number)
    actor.borne = 1.0
    actor.tell("picked_up")
    yield from straighten(actor)


def throw(actor: Holder, number: int, target: Floats) -> Script:
    """With both hands, from low down. `target` is in the world's own coordinates."""

    def launch() -> Floats:
        """At the angle that needs the least speed."""
        if actor.prop != number:
            raise GaveUp
        way = target - actor.world.scenery.anchor - actor.pose_of(number)[:3]
        speed = min(math.sqrt(GRAVITY * max(way[1] + math.hypot(*way), 0.05)), FASTEST_THROW)
        return quaternions.normalised(quaternions.normalised(way) + UP * 1.001) * speed

    yield from straighten(actor)
    yield from turn_to(actor, heading_of(launch()))
    for _ in actor.ease(0.5, squat=0.1, bow=0.3):
        actor.offset = actor.offset - UP * DRAWN_DOWN / actor.ticks(0.5)
        yield
    share, props = 0.0, actor.world.props
    for _ in actor.ease(0.45, squat=0, bow=0):
        wanted, velocity = launch(), props.motion(number)[:3] - actor.row["ride"]["velocity"]
        before, share = share, float(velocity @ wanted / (wanted @ wanted))
        if share > 0.95 or 0.4 < share < before:  # fast enough, or the arms are at their end
            break
        lead = LEAD if actor.physical else 0.04
        goal = actor.pose_of(number)[:3] + quaternions.normalised(wanted) * lead - actor.row["shown"]["hips"]
        actor.offset = quaternions.rotate(quaternions.about(UP, -actor.heading), goal)
        recoil = (velocity - wanted * EXCESS) * (props.bodies[number].mass + ARMS) / THROWING_TIME
        actor.row["control"]["recoil"] = actor.turned_in(recoil)
        yield
    if not actor.physical:
        actor.set_prop(number, actor.pose_of(number), launch())
    actor.let_go("threw")
    yield from actor.wait(0.2)
    yield from straighten(actor)


def _lift(actor: Holder, number: int) -> Script:
    start, end = actor.offset.copy(), actor.carrying_offset(number)
    seconds = 0.7 + 2.5 * float(actor.verb["squat"])
    for tick, _ in enumerate(actor.until(lambda: actor.prop != number, seconds, squat=0, bow=0), 1):
        actor.offset = start + (end - start) * smoothstep(tick / actor.ticks(seconds)) ** 2
        actor.borne = min(tick * TICK / LOADING_TIME, 1)
        yield
    if (
        actor.prop != number
        or actor.pose_of(number)[1] < actor.row["shown"]["hips"][1] - TOO_LOW * actor.size
    ):
        actor.let_go()
        raise GaveUp
    yield from straighten(actor)
    actor.tell("picked_up")


def _squarely(actor: Holder, number: int) -> float:
    """The heading towards a prop, or the nearest that faces a side of one which has sides."""
    pose = actor.pose_of(number)
    way, axes = pose[:3] - actor.ankles, quaternions.rotate(pose[3:], np.vstack([np.eye(3), -np.eye(3)]))
    is_ball = len(actor.world.props.bodies[number].shape.points) == 1
    return heading_of(way if is_ball else axes[(axes @ (way * (1, 0, 1))).argmax()])
