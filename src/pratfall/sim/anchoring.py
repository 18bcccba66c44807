"""Moves everything in a crowd, so that the anchor can follow the action."""

from typing import TYPE_CHECKING

import numpy as np

from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats, Records
from pratfall.sim.state import NO_VEHICLE

if TYPE_CHECKING:
    from pratfall.sim.troupe import Troupe

LEASH, ROUNDING = 1000.0, 100.0  # m that the action may stray; m of which every move is a multiple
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
    *("control.parts.position", "control.parts.centre", "control.centre", "control.stepping.lift_off"),
)
SHARED = ("shown.hips", "ride.pivot", "face.interests.point", "stroll.position", "steering.goal")


def stray(places: Floats) -> Floats | None:
    """How far the anchor should move, to be amid these places."""
    middle = (places.min(axis=0) + places.max(axis=0)) / 2
    return np.rint(middle / ROUNDING) * ROUNDING if np.abs(middle).max() > LEASH else None


def shift_troupe(troupe: "Troupe", by: Floats) -> None:
    """`by` is level. An actor with a frame of its own has that put back under it."""
    rows, frames = troupe.rows, troupe.rows["outlook"]["in_world"]
    own = np.where(rows["outlook"]["moved"][:, None], -np.rint(rows["pose"]["hips"]) * (1, 0, 1), by)
    frames["origin"] += (by - quaternions.rotate(frames["rotation"], own)) * rows["outlook"]["moved"][:, None]
    for names, shifts in ((OWN, own), (SHARED, np.tile(by, (len(rows), 1)))):
        for name in names:
            field: Records = rows
            for part in name.split("."):
                field = field[part]
            field += shifts.reshape(len(rows), *[1] * (field.ndim - 2), 3).astype(field.dtype)
    troupe.lay_out()
    troupe.physics.shift(by)
    troupe.fleet.shift(by)
    troupe.tiers.points += by
    for slot in troupe.figures:
        troupe.mark(slot)
        route, grip = rows[slot]["route"], rows[slot]["control"]["grip"]
        if route["vehicle"] == NO_VEHICLE:
            route["start"] += by
            troupe.journeys.waypoints.rows[route["first"] : route["first"] + route["count"]] += by
        if not grip["carried"]:
            grip["point"] += by
            if slot in troupe.ragdolls:
                troupe.ragdolls[slot].let_go()
                troupe.tell_engine(slot)
        troupe.armatures.shift(slot, own[slot])
        if armature := troupe.armatures.members.get(slot):
            armature.rows.steps["asked"][~armature.rows.steps["pointing"]] += by
        if slot in troupe.drags.held:
            troupe.drags.move(slot, troupe.drags.held[slot].target + by)
