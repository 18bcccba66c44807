"""Buoyancy and drag. A body is stood in for by cells, each of which is buoyed and dragged where it is."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from pratfall.maths.arrays import Floats, Records
from pratfall.maths.kernel import kernel
from pratfall.maths.records import Row, Rows, Vector64
from pratfall.maths.rotations import quat, rotate
from pratfall.maths.vectors import UP, clamp, cross, length, put_vec, vec
from pratfall.model.ragdoll import Capsule, RagdollSpec
from pratfall.model.recording import GRAVITY, TICK
from pratfall.physics.bodies import Bodies
from pratfall.physics.loose import LooseBody

# kg/m³. With air in the lungs a whole body comes to about 970, so it just floats, and its legs sink.
FLESH, CHEST = 1060.0, 770.0
CREATURE = 970.0
DRAG = 1.0  # the drag coefficient of a bluff body
WAVE_DAMPING = 1.5  # 1/s, for the energy that goes into waves
CELLS_A_LIMB = 3


class PoolRow(Row):
    low: Vector64
    high: Vector64
    flow: Vector64
    density: float


POOL = PoolRow.dtype


class CellRow(Row):
    body: int  # its row in the engine's arrays
    arm: Vector64  # from that body's centre of mass, in its frame
    centre: Vector64  # of mass, from its origin
    volume: float
    mass: float
    height: float  # m over which it goes under
    area: float  # m² that it shows to the flow


CELL = CellRow.dtype


def cells_of(members: Sequence[Bodies]) -> Records:
    """For one layout of the engine's arrays."""
    tables = [np.zeros(0, CELL)]
    for each in members:
        tables.append(_prop_cells(each) if isinstance(each, LooseBody) else _limb_cells(each.spec).copy())
        tables[-1]["body"] += each.first_body
    return np.concatenate(tables)


@kernel
def buoy(
    pools: Rows[PoolRow], cells: Rows[CellRow], poses: Floats, velocities: Floats, loads: Floats
) -> None:
    for index in range(len(cells)):
        cell = cells[index]
        turn, load = quat(poses[cell.body, 3:]), loads[cell.body]
        arm = rotate(turn, vec(cell.arm))
        place = vec(poses[cell.body]) + rotate(turn, vec(cell.centre)) + arm
        for number in range(len(pools)):
            pool = pools[number]
            below, above = vec(pool.low) - place, place - vec(pool.high)
            under = clamp(0.5 - above.y / cell.height, 0.0, 1.0) * pool.density
            if under > 0.0 and max(below.x, below.y, below.z, above.x, above.z) < 0.0:
                lift = UP * (under * cell.volume * GRAVITY)
                velocity = vec(velocities[cell.body]) + cross(vec(velocities[cell.body, 3:]), arm)
                # Drag is taken at the speed after the tick, or a light body would be flung about by it.
                free = velocity - vec(pool.flow) + (lift / cell.mass - UP * GRAVITY) * TICK
                linear = 1.0 + WAVE_DAMPING * under * cell.volume / cell.mass * TICK
                squared = 0.5 * DRAG * under * cell.area / cell.mass * TICK
                kept = 2.0 / (linear + math.sqrt(linear**2 + 4.0 * squared * length(free)))
                force = lift + free * ((kept - 1.0) * cell.mass / TICK)
                put_vec(load, vec(load) + force)
                put_vec(load[3:], vec(load[3:]) + cross(arm, force))
                break


def _prop_cells(prop: LooseBody) -> Records:
    arms, volume = prop.shape.cells(), prop.shape.volume
    cells = np.zeros(len(arms), CELL)
    cells["arm"], cells["volume"], cells["mass"] = arms, volume / len(arms), prop.mass / len(arms)
    cells["height"], cells["area"] = (volume / len(arms)) ** (1 / 3), volume ** (2 / 3) / len(arms)
    return cells


@lru_cache(maxsize=256)
def _limb_cells(spec: RagdollSpec) -> Records:
    """The volume follows from the mass, since colliders overlap and have room for clothes."""
    rows = []
    for index, body in enumerate(spec.bodies):
        if isinstance(shape := body.shape, Capsule):
            half = np.subtract(shape.end, shape.start) / 2
            length, width = 2 * (math.hypot(*half) + shape.radius), 2 * shape.radius
        else:
            half = np.diag(shape.half_size)[np.argmax(shape.half_size)]
            width, length = 2 * np.sort(shape.half_size)[1:]
        density = CREATURE if spec.passive else CHEST if body.hit_group == "chest" else FLESH
        mass, centre = body.mass / CELLS_A_LIMB, np.subtract(body.centre, body.origin)
        area = 0.8 * length * width / CELLS_A_LIMB
        shares = np.linspace(-0.7, 0.7, CELLS_A_LIMB)
        rows += [(index, half * share, centre, mass / density, mass, width, area) for share in shares]
    return np.array(rows, CELL)
