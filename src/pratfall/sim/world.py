"""The world: scenery, vehicles and actors under one 60 Hz clock."""

import hashlib
import math
import weakref
from collections.abc import Sequence
from types import TracebackType
from typing import Literal, Self

import numpy as np

from pratfall.character import Character
from pratfall.control.get_ups import get_up_clips
from pratfall.control.surroundings import Surroundings
from pratfall.errors import (
    PratfallError,
    checked_flag,
    checked_integer,
    checked_number,
    checked_path,
    checked_vector,
    unknown_name,
)
from pratfall.face.state import INTERESTS, NOBODY, PLAYER
from pratfall.maths.arrays import Record
from pratfall.maths.vectors import Vec
from pratfall.model.ragdoll import as_vector
from pratfall.model.recording import TICK_RATE
from pratfall.model.rules import WorldRules
from pratfall.model.scenery import Ground
from pratfall.motion.database import idle_frames
from pratfall.motion.database_file import open_database
from pratfall.motion.default_database import default_database
from pratfall.motion.surveying import lay_terrain
from pratfall.sim.actor import Actor
from pratfall.sim.anchoring import shift_crowd, stray
from pratfall.sim.blows import Happening
from pratfall.sim.countenance import place_of
from pratfall.sim.crowd import Crowd
from pratfall.sim.dressing import Baker
from pratfall.sim.events import Event
from pratfall.sim.facing import draw_attention
from pratfall.sim.fitting import Triple
from pratfall.sim.landscape import Landscape
from pratfall.sim.models import model_parts
from pratfall.sim.posing import part_names
from pratfall.sim.queries import Hit, overlap, raycast
from pratfall.sim.repertoire import Repertoire
from pratfall.sim.scenery import FURTHEST, WORLD_SIZE, Scenery, checked_colour, near_anchor
from pratfall.sim.setting import Setting
from pratfall.sim.take import Moment, Take
from pratfall.sim.vehicle import FASTEST, Vehicle
from pratfall.storage import PathLike

TIERS = ("near", "mid", "far")
ALARMS = {"noise": (1.0, 0.25), "threat": (2.0, 0.25)}  # priority, and how much of it fades in a second


class World(Landscape):
    """Use it in a `with` block, or call `close`. It is not safe to use one world from two threads at once."""

    def __init__(
        self,
        seed: int = 0,
        *,
        assist: float = 1.0,
        motion: PathLike | None = None,
        anchor: Triple = (0.0, 0.0, 0.0),
        ground: float | None = 0.0,
        ground_colour: Triple = Ground.colour,
        detach_limbs: bool = False,
        rules: WorldRules | None = None,
    ) -> None:
        """`assist` scales the capped helper from 0 to 1. `ground` is the floor's height, if any."""
        self._random = np.random.default_rng(checked_integer("seed", seed, 0, 2**128))
        assist, origin = (
            checked_number("assist", assist, 0, 1),
            np.array(checked_vector("anchor", anchor, WORLD_SIZE)),
        )
        colour = checked_colour("ground_colour", ground_colour)
        self._ground = (
            None
            if ground is None
            else Ground(checked_number("ground", ground, -WORLD_SIZE, WORLD_SIZE), colour)
        )
        if self._ground and abs(self._ground.height - origin[1]) > FURTHEST:
            if origin[1]:
                raise PratfallError(
                    f"the ground must be within {FURTHEST:g} m of the anchor's height: set `ground`"
                )
            origin[1] = self._ground.height
        floor = self._ground and Ground(self._ground.height - origin[1], colour)
        self._database = (
            default_database() if motion is None else open_database(checked_path("motion", motion))
        )
        self._idle_frames, self._repertoire = idle_frames(self._database), Repertoire(self._database)
        bare = lay_terrain(floor, ()), np.zeros((0, 2, 3)), 0
        surroundings = Surroundings(self._database.motions, get_up_clips(), *bare, assist)
        self._crowd = Crowd(surroundings, floor, origin, _detaches(detach_limbs, rules))
        self._baker = Baker()
        self._actors: dict[int, Actor] = {}  # by slot
        self._vehicles: dict[int, Vehicle] = {}
        self._names: set[str] = set()
        self._takes: weakref.WeakSet[Take] = weakref.WeakSet()
        takes = self._takes  # and not the world, which must not be kept alive by its own parts
        self._crowd.setting.watchers = lambda: [take._set for take in takes if not take._stopped]
        self._events: list[Event] = []
        self._ticks, self._owed, self._closed = 0, 0.0, False

    def __enter__(self) -> Self:
        self._check_open()
        return self

    def __exit__(
        self, _: type[BaseException] | None, __: BaseException | None, ___: TracebackType | None
    ) -> None:
        self.close()

    def close(self) -> None:
        """Free the physics engine. Takes can still be saved."""
        self._closed = True
        self._baker.close()
        self._crowd.close()

    @property
    def time(self) -> float:
        """In seconds."""
        return self._ticks / TICK_RATE

    @property
    def anchor(self) -> tuple[float, float, float]:
        """The float64 origin of the simulated region. It follows the action."""
        return as_vector(self._crowd.setting.anchor)

    @property
    def actors(self) -> list[Actor]:
        """In the order in which they were spawned."""
        return list(self._actors.values())

    @property
    def vehicles(self) -> list[Vehicle]:
        return list(self._vehicles.values())

    @property
    def events(self) -> list[Event]:
        """Every event of the last `step` or `run`."""
        return list(self._events)

    def add_vehicle(
        self,
        kind: Literal["car", "van", "bus", "train", "boat"] | None = None,
        at: Triple = (0.0, 0.0, 0.0),
        *,
        facing: float = 0.0,
        speed: float = 0.0,
        colour: Triple | None = None,
        name: str | None = None,
    ) -> Vehicle:
        """With no kind it has no parts until you add them. It is already going at `speed` (m/s)."""
        self._check_open()
        paint = None if colour is None else checked_colour("colour", colour)
        parts = [] if kind is None else model_parts(kind, paint)
        name, heading = self._new_name(name, kind or "vehicle"), checked_number("facing", facing)
        speed = checked_number("speed", speed, -FASTEST, FASTEST)
        slot = self._crowd.fleet.add(self._arrival(at), math.remainder(heading, math.tau), speed)
        vehicle = self._vehicles[slot] = Vehicle(self, slot, name)
        self._crowd.setting.change()
        for part in parts:
            vehicle._add_fixture(part)
        self._join(name)
        return vehicle

    def spawn(
        self,
        character: Character,
        at: Triple = (0.0, 0.0, 0.0),
        *,
        facing: float = 0.0,
        tier: Literal["near", "mid", "far"] | None = None,
        name: str | None = None,
    ) -> Actor:
        """`at` is the world point between its feet. A near actor is physical, and any other kinematic."""
        self._check_open()
        if not isinstance(character, Character):
            raise PratfallError(f"spawn needs a Character, such as person() returns, not {character!r}")
        if tier is not None and tier not in TIERS:
            raise PratfallError(unknown_name("tier", tier, TIERS))
        if self._ground and checked_vector("at", at)[1] < self._ground.height - 0.01:
            raise PratfallError(f"at.y is below the ground, which is at {self._ground.height:g}")
        name, figure = self._new_name(name, character.name), character._figure
        tier = "mid" if figure.origin and not figure.origin.simulated and tier != "far" else tier
        heading = math.remainder(checked_number("facing", facing), math.tau)
        frame, kinematic = int(self._random.choice(self._idle_frames)), tier in ("mid", "far")
        slot = self._crowd.add(figure, Vec(*self._arrival(at)), heading, frame, kinematic, self._random)
        self._crowd.rows[slot]["top_speeds"] = self._repertoire.top_speeds[0]
        actor = self._actors[slot] = Actor(self, slot, character, name, tier or "near")
        actor.set_armour(character.clothing.armour)
        self._join(name)
        return actor

    def remove(self, actor: Actor | Vehicle | Scenery) -> None:
        """Take an actor, a vehicle or some scenery out of the world. What it did stays in the takes."""
        if isinstance(actor, Scenery):
            if not self._setting().remove(actor):
                raise PratfallError(
                    "that scenery is not in this world: it was removed, or is a vehicle's or another's"
                )
            for take in self._recording_takes():
                take._strike(actor)
            return
        if not isinstance(actor, Actor | Vehicle):
            raise PratfallError(f"remove needs an Actor, a Vehicle or some Scenery, not {actor!r}")
        self._row_of(actor)
        self._names.remove(actor.name)
        if isinstance(actor, Actor):
            self._crowd.remove(actor._slot)
            del self._actors[actor._slot]
        else:
            self._crowd.remove_vehicle(actor._slot)
            del self._vehicles[actor._slot]

    def raycast(
        self,
        origin: Triple,
        direction: Triple,
        distance: float = 1000.0,
        *,
        radius: float = 0.0,
        ignore: Actor | None = None,
    ) -> Hit | None:
        """The first thing along a ray, or that a ball of this radius meets on that way."""
        self._check_open()
        return raycast(self, origin, direction, distance, radius, ignore)

    def overlap(self, centre: Triple, radius: float) -> list[Hit]:
        """Each part of an actor that a ball touches, nearest first."""
        self._check_open()
        return overlap(self, centre, radius)

    def draw_attention(
        self, kind: Literal["noise", "threat"], at: Triple | Actor, *, radius: float = 20.0
    ) -> None:
        """Everyone within the radius looks at a point or at an actor, until its priority has faded."""
        self._check_open()
        if not isinstance(kind, str) or kind not in ALARMS:
            raise PratfallError(unknown_name("kind", kind, ALARMS))
        source, radius = place_of(self, "at", at), checked_number("radius", radius, 0.01, FURTHEST)
        draw_attention(self._crowd.rows, INTERESTS.index(kind), *source, radius, *ALARMS[kind])

    def set_players(self, players: Sequence[Actor]) -> None:
        """The others glance at the nearest of these who comes into view."""
        self._check_open()
        if not isinstance(players, list | tuple) or not all(isinstance(each, Actor) for each in players):
            raise PratfallError(f"players must be a list of actors, not {players!r}")
        self._crowd.players = np.array([place_of(self, "player", each)[1] for each in players], np.int64)
        self._crowd.rows["face"]["interests"][:, PLAYER] = 0, NOBODY, 0, 0

    def record(self) -> Take:
        """Start a take at this moment. It grows until it is stopped or dropped."""
        self._check_open()
        take = Take(self._ground, self._repertoire.credits, self._crowd.setting.pieces)
        take._add_frame(self._frame())
        self._takes.add(take)
        return take

    def step(self) -> None:
        """One tick: 1/60 s."""
        self._run(1)

    def run(self, seconds: float) -> None:
        """The nearest whole number of ticks. What is left over is carried to the next call."""
        due = checked_number("seconds", seconds, 0, 1e9) * TICK_RATE + self._owed
        self._owed = due - max(round(due), 0)
        self._run(round(due))

    def state_hash(self) -> str:
        """Equal for equal seeds and inputs on one platform."""
        self._check_open()
        rows = self._crowd.rows[list(self._actors)]
        control, animation = rows["control"], rows["animation"]
        digest = hashlib.sha256(str(self._ticks).encode())
        parts = rows["shown"]["hips"], rows["shown"]["rotations"], rows["command"], animation["frame"]
        harm, traffic = control["injuries"]["wounds"]["damage"], self._frame().traffic.values()
        for part in (
            *parts,
            control["mode"],
            control["velocity"],
            control["parts"]["spin"],
            harm,
            rows["face"]["shown"]["eyes"],
            *traffic,
        ):
            digest.update(np.ascontiguousarray(part).tobytes())
        return digest.hexdigest()[:32]

    def _run(self, ticks: int) -> None:
        self._check_open()
        self._crowd.survey()
        self._events, takes = [], self._recording_takes()
        for _ in range(ticks):
            if self._ticks % TICK_RATE == 0:
                self._follow_action()
            happenings = self._crowd.step()
            self._ticks += 1
            self._events += map(self._event, happenings)
            for take in takes:
                take._add_frame(self._frame())

    def _event(self, happening: Happening) -> Event:
        slot, kind, segment, impulse, damage, other_actor, other_vehicle = happening
        actor = self._actors[slot]
        if segment is None or impulse is None:
            return Event(self.time, actor, kind)
        other = self._actors.get(other_actor) or self._vehicles.get(other_vehicle)
        bone, group = part_names(actor.character._figure, segment)
        return Event(self.time, actor, kind, bone, group, (impulse.x, impulse.y, impulse.z), damage, other)

    def _frame(self) -> Moment:
        crowd = self._crowd
        traffic = {vehicle: crowd.fleet.pose(slot) for slot, vehicle in self._vehicles.items()}
        return Moment(self._actors, crowd.rows, crowd.armatures, traffic, crowd.setting.anchor)

    def _arrival(self, at: Triple) -> tuple[float, float, float]:
        """From the anchor, which goes to whoever comes into an empty world."""
        point, setting = np.array([checked_vector("at", at, WORLD_SIZE)]), self._crowd.setting
        if (
            not (self._actors or self._vehicles)
            and (move := stray((point - setting.anchor) * (1, self._ground is None, 1))) is not None
        ):
            setting.move_anchor(setting.anchor + move)
            self._crowd.physics.shift(-move)
        return near_anchor("at", at, self.anchor)

    def _follow_action(self) -> None:
        crowd = self._crowd
        places = (
            crowd.rows["shown"]["hips"][list(self._actors)]
            if self._actors
            else crowd.fleet.rows["now"]["origin"][list(self._vehicles)]
        )
        if len(places) and (move := stray(places * (1.0, 0.0, 1.0))) is not None:
            crowd.setting.move_anchor(crowd.setting.anchor + move)
            shift_crowd(crowd, -move)
            crowd.survey()

    def _recording_takes(self) -> list[Take]:
        return [take for take in self._takes if not take._stopped]

    def _setting(self) -> Setting:
        self._check_open()
        return self._crowd.setting

    def _join(self, name: str) -> None:
        self._names.add(name)
        for take in self._recording_takes():
            take._show(self._frame())

    def _new_name(self, name: str | None, stem: str) -> str:
        if name is None:
            numbered = (f"{stem} {number}" for number in range(len(self._names) + 1, 10**9))
            return next(n for n in numbered if n not in self._names) if stem in self._names else stem
        if not isinstance(name, str) or not name or name in self._names:
            raise PratfallError(f"name must be text that no other actor or vehicle has, not {name!r}")
        return name

    def _row_of(self, member: Actor | Vehicle) -> Record:
        self._check_open()
        is_actor = isinstance(member, Actor)
        if (self._actors if is_actor else self._vehicles).get(member._slot) is not member:
            raise PratfallError(f"{member.name} is not in this world: it was removed, or is in another")
        return (self._crowd.rows if is_actor else self._crowd.fleet.rows)[member._slot]

    def _check_open(self) -> None:
        if self._closed:
            raise PratfallError("the world is closed")


def _detaches(asked: bool, rules: WorldRules | None) -> bool:
    if not isinstance(rules, WorldRules | None):
        raise PratfallError(f"rules must be a WorldRules, not {rules!r}")
    if checked_flag("detach_limbs", asked) and rules and not rules.detach_limbs:
        raise PratfallError(f"limbs do not come off in a world that is rated {rules.rating}")
    return rules.detach_limbs if rules else bool(asked)
