"""Moves everything in a crowd, so that the anchor can follow the action."""

from typing import TYPE_CHECKING

import numpy as np

from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats, Records
from pratfall.sim.state import NO_VEHICLE

if TYPE_CHECKING:
    from pratfall.sim.crowd import Crowd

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
SHARED = ("shown.hips", "ride.pivot", "face.interests.point")


def stray(places: Floats) -> Floats | None:
    """How far the anchor should move, to be amid these places."""
    middle = (places.min(axis=0) + places.max(axis=0)) / 2
    return np.rint(middle / ROUNDING) * ROUNDING if np.abs(middle).max() > LEASH else None


def shift_crowd(crowd: "Crowd", by: Floats) -> None:
    """`by` is level. An actor with a frame of its own has that put back under it."""
    rows, frames = crowd.rows, crowd.rows["outlook"]["in_world"]
    own = np.where(rows["outlook"]["moved"][:, None], -np.rint(rows["pose"]["hips"]) * (1, 0, 1), by)
    frames["origin"] += (by - quaternions.rotate(frames["rotation"], own)) * rows["outlook"]["moved"][:, None]
    for names, shifts in ((OWN, own), (SHARED, np.tile(by, (len(rows), 1)))):
        for name in names:
            field: Records = rows
            for part in name.split("."):
                field = field[part]
            field += shifts.reshape(len(rows), *[1] * (field.ndim - 2), 3).astype(field.dtype)
    crowd.lay_out()
    crowd.physics.shift(by)
    crowd.fleet.shift(by)
    for slot in crowd.figures:
        route, grip = rows[slot]["route"], rows[slot]["control"]["grip"]
        if route["vehicle"] == NO_VEHICLE:
            route["start"] += by
            crowd.waypoints.rows[route["first"] : route["first"] + route["count"]] += by
        if not grip["carried"]:
            grip["point"] += by
            if slot in crowd.ragdolls:
                crowd.ragdolls[slot].let_go()
                crowd.tell_engine(slot)
        crowd.armatures.shift(slot, own[slot])
        if armature := crowd.armatures.members.get(slot):
            armature.rows.steps["asked"][~armature.rows.steps["pointing"]] += by
        if slot in crowd.drags.held:
            crowd.drags.move(slot, crowd.drags.held[slot].target + by)
