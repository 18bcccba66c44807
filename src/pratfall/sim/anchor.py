"""Moves the anchor to follow the action, and so everything that is measured from it."""

import numpy as np

from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats, Records
from pratfall.model.recording import TICK_RATE
from pratfall.sim.simulation import Simulation

LEASH = 1000.0  # m that the action may stray from the anchor before the anchor moves
ROUNDING = 100.0  # m: every move of the anchor is a multiple of this
# The fields of an actor that are places: in its own frame, and from the anchor.
OWN = (
    *(
        "pose.hips",
        "pose_before.hips",
        "animation.pose.hips",
        "animation.position",
        "animation.intent.position",
    ),
    *("animation.feet.animated_ankle", "animation.feet.landing", "animation.feet.ankle"),
    *("control.parts.position", "control.parts.centre", "control.centre"),
    *("animation.verb.seat", "animation.verb.mark"),
)
SHARED = ("shown.hips", "ride.pivot", "face.interests.point", "far_motion.position", "steering.goal")


def stray(places: Floats) -> Floats | None:
    """How far the anchor should move, to be amid these places."""
    middle = (places.min(axis=0) + places.max(axis=0)) / 2
    return np.rint(middle / ROUNDING) * ROUNDING if np.abs(middle).max() > LEASH else None


def follow_action(sim: Simulation) -> None:
    """Once a second."""
    table = sim.table
    if table.ticks % TICK_RATE:
        return
    sim.update_scenery()
    places = (
        table.rows["shown"]["hips"][list(table.figures)]
        if table.figures
        else sim.vehicles.rows["now"]["origin"][list(sim.vehicles.chassis)]
    )
    if len(places) and (move := stray(places * (1.0, 0.0, 1.0))) is not None:
        sim.scenery.move_anchor(sim.scenery.anchor + move)
        _shift(sim, -move)
        sim.update_scenery()


def _shift(sim: Simulation, by: Floats) -> None:
    """`by` is level. An actor with a frame of its own has that put back under it."""
    rows, frames = sim.table.rows, sim.table.rows["outlook"]["in_world"]
    own = np.where(rows["outlook"]["moved"][:, None], -np.rint(rows["pose"]["hips"]) * (1, 0, 1), by)
    frames["origin"] += (by - quaternions.rotate(frames["rotation"], own)) * rows["outlook"]["moved"][:, None]
    for names, shifts in ((OWN, own), (SHARED, np.tile(by, (len(rows), 1)))):
        for name in names:
            field: Records = rows
            for part in name.split("."):
                field = field[part]
            field += shifts.reshape(len(rows), *[1] * (field.ndim - 2), 3).astype(field.dtype)
    sim.ragdolls.lay_out()
    sim.physics.shift(by)
    sim.vehicles.shift(by)
    sim.tiers.points += by
    for slot in sim.table.figures:
        sim.table.mark(slot)
        sim.routes.shift(slot, by)
        sim.ragdolls.shift_grip(slot, by)
        sim.armatures.shift(slot, own[slot], by)
    sim.drags.shift(by)
