"""Finds the front edge of a seat, from a point on top of it."""

import math

import numpy as np

from pratfall.errors import PratfallError
from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats
from pratfall.maths.vectors import Vec
from pratfall.motion.terrain import OUTLOOK, Terrain, obstacle_height
from pratfall.sim.verbs.performer import UP, Performer, facing, heading_of
from pratfall.sim.verbs.postures import Seat

LOWEST, HIGHEST = 0.3, 0.7  # m over the floor, for the reference body
SPACING = 0.02  # m between probes for the edge
DEEPEST = 1.0  # m from the given point, within which the edge is looked for
LEG_ROOM = 0.5  # m of floor that is needed in front of the edge, for the reference body
LEVEL = 0.08  # m by which heights may differ and still be the seat's top


def find_seat(actor: Performer, point: Floats, heading: float | None) -> Seat:
    """One on a vehicle goes with it."""
    world = actor.world
    for vehicle in (*world.vehicles.chassis, None):
        deck = np.array([0, 0, 0, 0, 0, 0, 1.0]) if vehicle is None else world.vehicles.pose(vehicle)
        back, terrain = quaternions.inverse(deck[3:]), _terrain_of(actor, vehicle)
        own = quaternions.rotate(back, point - deck[:3])
        if abs((top := _top(terrain, own + UP * LEVEL)) - own[1]) <= LEVEL:
            own[1] = top
            break
    else:
        raise PratfallError("seat must be a point on top of some scenery or a vehicle, and nothing is there")
    towards = quaternions.rotate(back, actor.ankles - point if heading is None else facing(heading))
    ways = [facing(turn) for turn in np.arange(72) * math.tau / 72] if heading is None else [towards]
    edges = [(gap, way) for way in ways if (gap := _to_edge(terrain, own, way, actor.size)) is not None]
    if not edges:
        low, high = LOWEST * actor.size, HIGHEST * actor.size
        raise PratfallError(
            f"a seat needs an edge {low:.2f} to {high:.2f} m over a floor with room for the legs"
        )
    lure = quaternions.normalised(towards * (1, 0, 1) + (0, 0, 1e-9))
    gap, way = min(edges, key=lambda edge: edge[0] - 0.02 * edge[1] @ lure)
    edge = own + way * gap + (world.scenery.anchor if vehicle is None else 0)

    def now() -> tuple[Floats, float]:
        if vehicle is None:
            return edge - world.scenery.anchor, heading_of(way)
        pose = world.vehicles.pose(vehicle)
        return pose[:3] + quaternions.rotate(pose[3:], edge), heading_of(quaternions.rotate(pose[3:], way))

    return now


def _terrain_of(actor: Performer, vehicle: int | None) -> Terrain:
    """The fixed scenery, or else a vehicle's parts alone, in its own frame."""
    outlook = np.zeros(1, OUTLOOK)[0]
    outlook["in_world"]["rotation"] = outlook["on_deck"]["rotation"] = quaternions.identity()
    if vehicle is not None:
        row = actor.world.vehicles.rows[vehicle]
        outlook["first_top"], outlook["last_top"] = row["first_top"], row["last_top"]
        outlook["moved"], outlook["in_world"]["origin"] = True, (1e7, 1e7, 0)
    return actor.world.table.surroundings.terrain._replace(outlook=outlook)


def _top(terrain: Terrain, point: Floats) -> float:
    return float(obstacle_height(terrain, Vec(*point.tolist())))


def _to_edge(terrain: Terrain, point: Floats, way: Floats, size: float) -> float | None:
    def drop(gap: float) -> float:
        return float(point[1] - _top(terrain, point + way * gap + UP * LEVEL))

    gap = next((gap for gap in np.arange(0, DEEPEST, SPACING).tolist() if abs(drop(gap)) > LEVEL), None)
    if gap is None or not all(
        LOWEST <= drop(gap + on) / size <= HIGHEST for on in np.linspace(0, LEG_ROOM * size, 6)
    ):
        return None
    inside = gap - SPACING
    for _ in range(8):
        middle = (inside + gap) / 2
        inside, gap = (inside, middle) if drop(middle) > LEVEL else (middle, gap)
    return float(gap)
