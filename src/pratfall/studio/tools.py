"""What the pointer's tools do to the playground."""

import math
from typing import Any

import msgspec
import numpy as np

from pratfall.assets.tables import table
from pratfall.errors import PratfallError, unknown_name
from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats
from pratfall.scenes import schema
from pratfall.sim.actor import Actor
from pratfall.sim.queries import Hit
from pratfall.studio.commands import Use
from pratfall.studio.sandbox import Sandbox, rounded
from pratfall.studio.verbs import send

MOST_LOOSE = 24  # loose props; with one more, the oldest goes
MOST_FIXED = 80  # fixed props and waters; any more are refused
BOX_SIZE = [0.4, 0.4, 0.4]  # m
BOX_MASS = 12.0  # kg
SHOVE = 3.4  # N·s/kg at full strength
SHOT = 90.0  # N·s at full strength
THROW = 18.0  # m/s at full strength
ENTRIES = {"loose_props": schema.LoosePropEntry, "props": schema.PropEntry, "waters": schema.WaterEntry}


def things() -> dict[str, str]:
    """The table of each."""
    return {name: kind for kind, listed in table("studio", "things").items() for name in listed}


class Tools:
    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox
        self._held: tuple[Actor, float] | None = None  # and its distance along the ray

    def use(self, order: Use) -> None:
        sandbox, way = self._sandbox, quaternions.normalised(order.direction)
        hit = sandbox.world.raycast(order.origin, order.direction, 200, radius=0.03)
        if order.tool == "throw":
            self._throw(np.array(order.origin), way, 20.0 if hit is None else hit.distance, order.strength)
        elif hit is None:
            return
        elif order.tool == "place":
            self._place(order.thing, hit, way)
        elif order.tool == "send":
            send(sandbox, hit)
        elif hit.actor and hit.bone:
            sandbox.selected = hit.actor
            self._strike(order, hit.actor, hit.bone, hit, way)
        elif hit.prop and order.tool in ("shove", "shoot"):
            impulse = way * min(SHOT, THROW * hit.prop.mass) * order.strength
            sandbox.do(schema.PushProp(0, hit.prop.name, rounded(impulse), rounded(hit.point)))

    def pull(self, ray: tuple[Floats, Floats] | None) -> None:
        if self._held is None:
            return
        (actor, distance), to = self._held, None
        if ray:
            to = rounded(
                np.maximum(ray[0] + quaternions.normalised(ray[1]) * distance, (-np.inf, 0.1, -np.inf))
            )
        if actor._slot in self._sandbox.world._sim.drags.held:
            self._sandbox.do(schema.Drag(0, actor.name, to))
        self._held = self._held if ray else None

    def _strike(self, order: Use, actor: Actor, bone: str, hit: Hit, way: Floats) -> None:
        do, point = self._sandbox.do, rounded(hit.point)
        if order.tool == "shove":
            level = quaternions.normalised(way * (1, 0, 1))
            do(schema.Push(0, actor.name, None, rounded(level * SHOVE * order.strength), bone))
        elif order.tool == "shoot":
            do(schema.Hit(0, actor.name, rounded(way * SHOT * order.strength), bone, order.strength, point))
        elif order.tool == "drag":
            self.pull(None)
            do(schema.Drag(0, actor.name, point, bone, point))
            self._held = actor, hit.distance

    def _throw(self, origin: Floats, way: Floats, distance: float, strength: float) -> None:
        speed, start = THROW * max(strength, 0.2), max(min(1.5, distance - 1), distance - 8)
        lob = np.array([0, min(4.9 * (distance - start) / speed, 5), 0])  # makes up for the fall on the way
        at = np.maximum(origin + way * start - (0, 0.2, 0), (-np.inf, 0, -np.inf))
        box = schema.LoosePropEntry("Box", rounded(at), BOX_MASS, size=BOX_SIZE, facing_degrees=_facing(way))
        box.velocity, box.spin = rounded(way * speed + lob), rounded(np.cross((0, 3, 0), way))
        self._add_loose(box)

    def _place(self, thing: str, hit: Hit, way: Floats) -> None:
        if (kind := things().get(thing)) is None:
            raise PratfallError(unknown_name("thing", thing, things()))
        sandbox, point = self._sandbox, hit.point
        if hit.actor or hit.normal[1] < 0.7:  # on the floor before it
            above = point - quaternions.normalised(way * (1, 0, 1)) + (0, 0.1, 0)
            point = floor.point if (floor := sandbox.world.raycast(above, (0, -1, 0))) else above
        row: dict[str, Any] = table("studio", "things")[kind][thing]
        row = row | {"name": thing.replace("_", " ").capitalize(), "facing_degrees": _facing(way)}
        entry: Any = msgspec.convert(row, ENTRIES[kind])
        entry.at = rounded(point + entry.at)
        if kind == "loose_props":
            self._add_loose(entry)
            return
        if len(sandbox.scene.props) + len(sandbox.scene.waters) >= MOST_FIXED:
            raise PratfallError(f"the playground holds {MOST_FIXED} fixed things at most")
        if hit.vehicle:
            raise PratfallError("only loose things can be put on the bus")
        if kind == "props" and entry.size[1] > 0.05 and self._is_taken(entry):
            raise PratfallError("someone is standing there")
        sandbox.do(entry)

    def _is_taken(self, prop: schema.PropEntry) -> bool:
        along = quaternions.rotate(quaternions.about((0, 1, 0), math.radians(prop.facing_degrees)), (1, 0, 0))
        middles = np.outer(np.linspace(-0.5, 0.5, 9) * prop.size[0], along) + prop.at
        return any(self._sandbox.world.overlap(middle, max(prop.size[1:]) * 0.7) for middle in middles)

    def _add_loose(self, entry: schema.LoosePropEntry) -> None:
        sandbox = self._sandbox
        entry.name = f"{entry.name} {len(sandbox.scene.loose_props) + 1}"
        sandbox.do(entry)
        if len(loose := sandbox.world.props) > MOST_LOOSE:
            sandbox.do(schema.RemoveProp(0, loose[0].name))


def _facing(way: Floats) -> float:
    return float(round(math.degrees(math.atan2(way[0], way[2]))))
