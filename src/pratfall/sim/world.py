"""The world: scenery, vehicles and actors under one 60 Hz clock."""

import hashlib
import math
import weakref
from collections.abc import Sequence
from pathlib import Path
from types import TracebackType
from typing import Literal, Self

import numpy as np

from pratfall.control.get_ups import get_up_clips
from pratfall.control.surroundings import Surroundings
from pratfall.errors import (
    PratfallError,
    checked_flag,
    checked_integer,
    checked_number,
    checked_path,
    checked_vector,
)
from pratfall.maths.arrays import Record
from pratfall.model.ragdoll import as_vector
from pratfall.model.recording import TICK_RATE
from pratfall.model.rules import WorldRules
from pratfall.model.scenery import Ground
from pratfall.motion.database import idle_frames
from pratfall.motion.database_file import open_database
from pratfall.motion.default_database import default_database
from pratfall.motion.surveying import lay_terrain
from pratfall.sim.actor import Actor
from pratfall.sim.advising import chosen_network
from pratfall.sim.anchoring import shift_troupe, stray
from pratfall.sim.blows import Happening
from pratfall.sim.capturing import capture
from pratfall.sim.crowd import Crowd
from pratfall.sim.dressing import Baker
from pratfall.sim.events import Event
from pratfall.sim.fitting import Triple
from pratfall.sim.journal import Journal, logged
from pratfall.sim.landscape import Landscape
from pratfall.sim.measuring import measure
from pratfall.sim.models import model_parts
from pratfall.sim.populace import Populace
from pratfall.sim.posing import part_names
from pratfall.sim.queries import Hit, overlap, raycast
from pratfall.sim.repertoire import Repertoire
from pratfall.sim.scenery import FURTHEST, WORLD_SIZE, Scenery, checked_colour
from pratfall.sim.setting import Setting
from pratfall.sim.snapshot import Snapshot
from pratfall.sim.take import Moment, Take
from pratfall.sim.threads import MOST_THREADS
from pratfall.sim.troupe import Troupe
from pratfall.sim.vehicle import FASTEST, Vehicle
from pratfall.storage import PathLike


class World(Landscape, Populace):
    """Use it in a `with` block, or call `close`. It is not safe to use one world from two threads at once."""

    def __init__(
        self,
        seed: int = 0,
        *,
        assist: float = 1.0,
        motion: PathLike | None = None,
        policy: PathLike | bool = True,
        anchor: Triple = (0.0, 0.0, 0.0),
        ground: float | None = 0.0,
        ground_colour: Triple = Ground.colour,
        detach_limbs: bool = False,
        rules: WorldRules | None = None,
        threads: int = 1,
        log_inputs: bool = False,
    ) -> None:
        """`assist` scales the capped helper from 0 to 1. `ground` is the floor's height, if any.

        `policy` is the file of a learned policy, True for ours or False for none: see docs/learning.md.
        """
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
        options = _detaches(detach_limbs, rules), checked_integer("threads", threads, 1, MOST_THREADS)
        network = chosen_network(policy)
        self._troupe = Troupe(surroundings, self._database.loops, floor, origin, *options)
        self._troupe.network = network
        self._baker, self._journal = Baker(), None
        if checked_flag("log_inputs", log_inputs):
            given = {
                "seed": seed,
                "assist": assist,
                "anchor": anchor,
                "ground": ground,
                "ground_colour": colour,
            }
            file = None if motion is None else Path(motion)
            learned = Path(policy) if policy and policy is not True else bool(policy)
            self._journal = Journal(given | {"detach_limbs": options[0], "motion": file, "policy": learned})
        self._actors: dict[int, Actor] = {}  # by slot
        self._vehicles: dict[int, Vehicle] = {}
        self._names: set[str] = set()
        self._takes: weakref.WeakSet[Take] = weakref.WeakSet()
        takes = self._takes  # and not the world, which must not be kept alive by its own parts
        self._troupe.setting.watchers = lambda: [take._set for take in takes if not take._stopped]
        self._events: list[Event] = []
        self._owed, self._closed = 0.0, False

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
        self._troupe.close()

    @property
    def time(self) -> float:
        """In seconds."""
        return self._troupe.ticks / TICK_RATE

    @property
    def anchor(self) -> tuple[float, float, float]:
        """The float64 origin of the simulated region. It follows the action."""
        return as_vector(self._troupe.setting.anchor)

    @property
    def actors(self) -> list[Actor]:
        """In the order in which they were spawned."""
        return list(self._actors.values())

    @property
    def vehicles(self) -> list[Vehicle]:
        """In the order in which they were added."""
        return list(self._vehicles.values())

    @property
    def events(self) -> list[Event]:
        """Every event of the last `step` or `run`."""
        return list(self._events)

    @logged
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
        slot = self._troupe.fleet.add(self._arrival(at), math.remainder(heading, math.tau), speed)
        vehicle = self._vehicles[slot] = Vehicle(self, slot, name)
        self._troupe.setting.change()
        for part in parts:
            vehicle._add_fixture(part)
        self._names.add(name)
        self._show_arrivals()
        return vehicle

    @logged
    def remove(self, actor: Actor | Crowd | Vehicle | Scenery) -> None:
        """Take an actor, a crowd, a vehicle or some scenery out. What it did stays in the takes."""
        if isinstance(actor, Crowd):
            for member in dict.fromkeys(actor[actor.present]):
                self.remove(member)
            return
        if isinstance(actor, Scenery):
            if not self._setting().remove(actor):
                raise PratfallError(
                    "that scenery is not in this world: it was removed, or is a vehicle's or another's"
                )
            for take in self._recording_takes():
                take._strike(actor)
            return
        if not isinstance(actor, Actor | Vehicle):
            raise PratfallError(f"remove needs an Actor, a Crowd, a Vehicle or some Scenery, not {actor!r}")
        self._row_of(actor)
        self._names.remove(actor.name)
        if isinstance(actor, Actor):
            self._troupe.remove(actor._slot)
            del self._actors[actor._slot]
        else:
            self._troupe.remove_vehicle(actor._slot)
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

    def record(self) -> Take:
        """Start a take at this moment. It grows until it is stopped or dropped."""
        self._check_open()
        take = Take(self._ground, self._repertoire.credits, self._troupe.setting.pieces)
        take._add_frame(self._frame())
        self._takes.add(take)
        return take

    def snapshot(self, actors: Crowd | Sequence[Actor] | None = None) -> Snapshot:
        """What it takes to draw this moment elsewhere: these actors or all, and every vehicle."""
        self._check_open()
        chosen = self._actors.values() if actors is None else actors
        if actors is not None:
            if not isinstance(actors, Crowd | list | tuple) or not all(isinstance(a, Actor) for a in actors):
                raise PratfallError(f"actors must be a Crowd or a list of actors, not {actors!r}")
            for actor in actors:
                self._row_of(actor)
        vehicles = {vehicle.id: slot for slot, vehicle in self._vehicles.items()}
        return capture(self._troupe, np.unique([actor._slot for actor in chosen]).astype(np.int64), vehicles)

    def save_inputs(self, path: PathLike) -> None:
        """Write every call that has changed this world, for `replay`. It needs `log_inputs=True`."""
        if self._journal is None:
            raise PratfallError("this world keeps no inputs: make it with World(log_inputs=True)")
        self._journal.save(checked_path("path", path), self.state_hash())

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
        rows, slots = self._troupe.all_posed(), list(self._actors)
        control, animation = rows["control"], rows["animation"]
        digest = hashlib.sha256(str(self._troupe.ticks).encode())
        parts = rows["shown"]["hips"], rows["shown"]["rotations"], rows["command"], animation["frame"]
        inner = control["mode"], control["velocity"], control["parts"]["spin"], rows["face"]["shown"]["eyes"]
        for part in (*parts, *inner, control["injuries"]["wounds"]["damage"]):
            digest.update(part[slots].tobytes())
        for slot in self._vehicles:
            digest.update(self._troupe.fleet.pose(slot).tobytes())
        return digest.hexdigest()[:32]

    def _run(self, ticks: int) -> None:
        self._check_open()
        self._troupe.survey()
        self._events, takes = [], self._recording_takes()
        self._troupe.physics.measuring = bool(takes)
        for _ in range(ticks):
            if self._troupe.ticks % TICK_RATE == 0:
                self._follow_action()
            happenings = self._troupe.step()
            if self._journal:
                self._journal.tick = self._troupe.ticks
            self._events += map(self._event, happenings)
            if takes:
                moment = self._frame()
                for take in takes:
                    take._add_frame(moment)

    def _event(self, happening: Happening) -> Event:
        slot, kind, segment, impulse, damage, other_actor, other_vehicle = happening
        actor = self._actors[slot]
        if segment is None or impulse is None:
            return Event(self.time, actor, kind)
        other = self._actors.get(other_actor) or self._vehicles.get(other_vehicle)
        bone, group = part_names(actor.character._figure, segment)
        return Event(self.time, actor, kind, bone, group, (impulse.x, impulse.y, impulse.z), damage, other)

    def _frame(self) -> Moment:
        troupe = self._troupe
        traffic = {vehicle: troupe.fleet.pose(slot) for slot, vehicle in self._vehicles.items()}
        stage = troupe.all_posed(), troupe.armatures, traffic, troupe.setting.anchor
        return Moment(self._actors, *stage, measure(troupe, np.fromiter(self._actors, np.int64)))

    def _follow_action(self) -> None:
        (troupe := self._troupe).survey()
        places = (
            troupe.rows["shown"]["hips"][list(self._actors)]
            if self._actors
            else troupe.fleet.rows["now"]["origin"][list(self._vehicles)]
        )
        if len(places) and (move := stray(places * (1.0, 0.0, 1.0))) is not None:
            troupe.setting.move_anchor(troupe.setting.anchor + move)
            shift_troupe(troupe, -move)
            troupe.survey()

    def _recording_takes(self) -> list[Take]:
        return [take for take in self._takes if not take._stopped]

    def _setting(self) -> Setting:
        self._check_open()
        return self._troupe.setting

    def _show_arrivals(self) -> None:
        for take in self._recording_takes():
            take._show(self._frame())

    def _row_of(self, member: Actor | Vehicle) -> Record:
        self._check_open()
        is_actor = isinstance(member, Actor)
        if (self._actors if is_actor else self._vehicles).get(member._slot) is not member:
            raise PratfallError(f"{member.name} is not in this world: it was removed, or is in another")
        return (self._troupe.rows if is_actor else self._troupe.fleet.rows)[member._slot]

    def _check_open(self) -> None:
        if self._closed:
            raise PratfallError("the world is closed")


def _detaches(asked: bool, rules: WorldRules | None) -> bool:
    if not isinstance(rules, WorldRules | None):
        raise PratfallError(f"rules must be a WorldRules, not {rules!r}")
    if checked_flag("detach_limbs", asked) and rules and not rules.detach_limbs:
        raise PratfallError(f"limbs do not come off in a world that is rated {rules.rating}")
    return rules.detach_limbs if rules else bool(asked)
