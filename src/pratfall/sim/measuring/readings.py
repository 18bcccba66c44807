"""What a take keeps of each tick beside the poses: states, and the forces on those who are physical."""

from typing import Annotated, NamedTuple

import numpy as np

from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats, Ints, Records
from pratfall.maths.records import Float32, Int32, Row, UInt8, Vector32
from pratfall.model.humanoid import SEGMENT_COUNT, SEGMENT_PARENTS
from pratfall.sim.core.state import FAR, NEAR, UNPINNED
from pratfall.sim.simulation import Simulation

FIXED, VEHICLE, LOOSE = -1, -2, -3  # what is touched, where it is no actor


class ConditionRow(Row):
    state: UInt8
    tier: UInt8
    detail: UInt8
    physical: bool
    facing: Float32  # rad
    floor: Float32  # the height of what is under it
    gait_events: Annotated[Ints, "i1", 2]


CONDITION = ConditionRow.dtype


class EffortRow(Row):
    torques: Annotated[Floats, "f4", (SEGMENT_COUNT - 1, 3)]
    powers: Annotated[Floats, "f4", SEGMENT_COUNT - 1]
    head_acceleration: Vector32
    helper: Annotated[Floats, "f4", (2, 3)]


EFFORT = EffortRow.dtype


class TouchRow(Row):
    actor: Int32
    segment: Int32
    other: Int32
    point: Vector32
    force: Vector32


TOUCH = TouchRow.dtype


class Measures(NamedTuple):
    """An actor's number is its place in `actors`."""

    actors: Records  # CONDITION
    efforts: Records  # of each that is physical
    touches: Records


def measure(sim: Simulation, slots: Ints) -> Measures:
    statuses, actors, rows = sim.table.statuses(slots), np.empty(len(slots), CONDITION), sim.table.rows
    actors["state"], actors["tier"], actors["physical"] = (
        statuses["state"],
        statuses["tier"],
        rows["physical"][slots],
    )
    actors["facing"], actors["floor"] = statuses["facing"], rows["ride"]["pivot"][slots, 1]
    # One that is pinned as kinematic may be in front of the camera.
    pins = rows["pin"][slots]
    actors["detail"] = np.where((pins == UNPINNED) | (pins == FAR), statuses["tier"], NEAR)
    actors["gait_events"] = rows["gauges"]["gait_events"][slots] * (rows["tier"][slots] != FAR)[:, None]
    physical = np.flatnonzero(actors["physical"])
    efforts, touches = np.zeros(len(physical), EFFORT), []
    if len(physical):
        efforts["helper"] = _helpers(rows, slots[physical])
        sim.ragdolls.lay_out()
        efforts["head_acceleration"] = rows["gauges"]["head_acceleration"][slots[physical]]
        numbers = dict(zip(slots.tolist(), range(len(slots)), strict=True))
        others = {each.solid.tag: VEHICLE for each in sim.vehicles.chassis.values()}
        others |= dict.fromkeys(sim.props.ids_by_tag(), LOOSE)
        others |= {
            each.tag: numbers.get(slot, LOOSE)  # someone who is not being measured is no ground either
            for slot, each in (sim.ragdolls.humanoids | sim.ragdolls.creatures).items()
        }
        for effort, number in zip(efforts, physical.tolist(), strict=True):
            ragdoll = sim.ragdolls.humanoids[slots[number]]
            effort["torques"] = ragdoll.motor_torques()
            spins = sim.physics.velocities[ragdoll.first_body :][:SEGMENT_COUNT, 3:]
            effort["powers"] = (effort["torques"] * (spins[1:] - spins[SEGMENT_PARENTS[1:]])).sum(axis=1)
            touches += [
                (number, each.part, others.get(each.other, FIXED), each.point, each.force)
                for each in sim.physics.contacts(ragdoll)
            ]
    return Measures(actors, efforts, np.array(touches, TOUCH))


def _helpers(rows: Records, slots: Ints) -> Floats:
    control, frames = rows["control"], rows["outlook"]["in_world"]["rotation"][slots]
    own = np.stack([control["assist_force"][slots], control["assist_torque"][slots]], 1)
    return quaternions.rotate(frames[:, None], own)
