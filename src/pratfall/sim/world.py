"""The world: scenery and actors under one 60 Hz clock."""

import hashlib
import math
import weakref
from dataclasses import dataclass
from types import TracebackType
from typing import Literal, Self

import numpy as np

from pratfall.character import Character
from pratfall.control.controller import Surroundings
from pratfall.control.get_ups import get_up_clips
from pratfall.errors import (
    PratfallError,
    checked_integer,
    checked_number,
    checked_path,
    checked_vector,
    unknown_name,
)
from pratfall.maths.arrays import Record
from pratfall.maths.vectors import Vec
from pratfall.model.recording import TICK_RATE
from pratfall.model.scenery import Ground, Prop
from pratfall.motion.database import idle_frames
from pratfall.motion.database_file import open_database
from pratfall.motion.default_database import default_database
from pratfall.motion.terrain import lay_terrain
from pratfall.sim.actor import Actor, Triple
from pratfall.sim.crowd import Crowd
from pratfall.sim.repertoire import Repertoire
from pratfall.sim.scenery import FURTHEST, checked_colour, checked_prop, near_anchor
from pratfall.sim.take import Take
from pratfall.storage import PathLike

TIERS = ("near", "mid", "far")
GREY = (0.6, 0.6, 0.6)


@dataclass(frozen=True)
class Event:
    time: float  # s
    actor: Actor
    kind: str  # "stumbled", "recovered", "fell", "got_up", "arrived" or "finished"


class World:
    """Use it in a `with` block, or call `close`. It is not safe to use one world from two threads at once."""

    def __init__(
        self,
        seed: int = 0,
        *,
        assist: float = 1.0,
        motion: PathLike | None = None,
        anchor: Triple = (0.0, 0.0, 0.0),
        ground: float = 0.0,
        ground_colour: Triple = Ground.colour,
    ) -> None:
        """`assist` scales the capped helper on the pelvis, from 0 to 1. `ground` is the floor's height."""
        self._random = np.random.default_rng(checked_integer("seed", seed, 0, 2**128))
        assist, self._anchor = checked_number("assist", assist, 0, 1), checked_vector("anchor", anchor, 1e12)
        height = checked_number("ground", ground) - self._anchor[1]
        if abs(height) > FURTHEST:
            raise PratfallError(
                f"the ground must be within {FURTHEST:g} m of the anchor's height: set `ground`"
            )
        self._ground, self._props = (
            Ground(height, checked_colour("ground_colour", ground_colour)),
            list[Prop](),
        )
        self._database = (
            default_database() if motion is None else open_database(checked_path("motion", motion))
        )
        self._idle_frames, self._repertoire = idle_frames(self._database), Repertoire(self._database)
        terrain = lay_terrain(self._ground, ())
        self._crowd = Crowd(
            Surroundings(self._database.motions, get_up_clips(), terrain, assist), self._ground
        )
        self._actors: dict[int, Actor] = {}  # by slot
        self._names: set[str] = set()
        self._takes: weakref.WeakSet[Take] = weakref.WeakSet()
        self._events: list[Event] = []
        self._ticks, self._owed, self._closed, self._terrain_stale = 0, 0.0, False, False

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
        self._crowd.physics.close()

    @property
    def time(self) -> float:
        """In seconds."""
        return self._ticks / TICK_RATE

    @property
    def anchor(self) -> tuple[float, float, float]:
        return self._anchor

    @property
    def actors(self) -> list[Actor]:
        """In the order in which they were spawned."""
        return list(self._actors.values())

    @property
    def events(self) -> list[Event]:
        """Every event of the last `step` or `run`."""
        return list(self._events)

    def add_box(self, at: Triple, size: Triple, *, facing: float = 0.0, colour: Triple = GREY) -> None:
        """A fixed box. `at` is the middle of its base, and `size` its width, height and length."""
        self._add_prop(checked_prop("box", self._anchor, at, size, facing, colour))

    def add_ramp(self, at: Triple, size: Triple, *, facing: float = 0.0, colour: Triple = GREY) -> None:
        """Like `add_box`, but a wedge that rises along `facing` from nothing to its full height."""
        self._add_prop(checked_prop("ramp", self._anchor, at, size, facing, colour))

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
        point, name = Vec(*near_anchor("at", at, self._anchor)), self._new_name(name, character)
        if point.y < self._ground.height - 0.01:
            raise PratfallError(
                f"at.y is below the ground, which is at {self._ground.height + self._anchor[1]:g}"
            )
        heading = math.remainder(checked_number("facing", facing), math.tau)
        self._lay_terrain()
        frame = int(self._random.choice(self._idle_frames))
        slot = self._crowd.add(character._figure, point, heading, frame, kinematic=tier in ("mid", "far"))
        self._crowd.rows[slot]["top_speeds"] = self._repertoire.top_speeds[0]
        actor = self._actors[slot] = Actor(self, slot, character, name, tier or "near")
        self._names.add(name)
        for take in self._recording_takes():
            take._show(self._actors, self._crowd.rows["pose"])
        return actor

    def remove(self, actor: Actor) -> None:
        """Take an actor out of the world. What it did stays in the takes."""
        if not isinstance(actor, Actor):
            raise PratfallError(f"remove needs an Actor, not {actor!r}")
        self._row_of(actor)
        self._crowd.remove(actor._slot)
        self._names.remove(actor.name)
        del self._actors[actor._slot]

    def record(self) -> Take:
        """Start a take at this moment. It grows until it is stopped or dropped."""
        self._check_open()
        take = Take(self._anchor, self._ground, self._database.credits)
        take._props = tuple(self._props)
        take._add_frame(self._actors, self._crowd.rows["pose"])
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
        parts = rows["pose"]["hips"], rows["pose"]["rotations"], rows["command"], animation["frame"]
        for part in (*parts, control["mode"], control["velocity"], control["parts"]["spin"]):
            digest.update(np.ascontiguousarray(part).tobytes())
        return digest.hexdigest()[:32]

    def _run(self, ticks: int) -> None:
        self._check_open()
        self._lay_terrain()
        self._events, takes = [], self._recording_takes()
        for _ in range(ticks):
            events = self._crowd.step()
            self._ticks += 1
            self._events += [Event(self.time, self._actors[slot], kind) for slot, kind in events]
            for take in takes:
                take._add_frame(self._actors, self._crowd.rows["pose"])

    def _recording_takes(self) -> list[Take]:
        return [take for take in self._takes if not take._stopped]

    def _add_prop(self, prop: Prop) -> None:
        self._check_open()
        self._crowd.physics.add_prop(prop)
        self._props.append(prop)
        self._terrain_stale = True
        for take in self._recording_takes():
            take._props += (prop,)

    def _lay_terrain(self) -> None:
        if self._terrain_stale:
            terrain, self._terrain_stale = lay_terrain(self._ground, self._props), False
            self._crowd.surroundings = self._crowd.surroundings._replace(terrain=terrain)

    def _new_name(self, name: str | None, character: Character) -> str:
        if name is None:
            numbered = (f"{character.name} {number}" for number in range(len(self._names) + 1, 10**9))
            return (
                next(n for n in numbered if n not in self._names)
                if character.name in self._names
                else character.name
            )
        if not isinstance(name, str) or not name or name in self._names:
            raise PratfallError(f"name must be text that no other actor has, not {name!r}")
        return name

    def _row_of(self, actor: Actor) -> Record:
        self._check_open()
        if self._actors.get(actor._slot) is not actor:
            raise PratfallError(f"{actor.name} is not in this world: it was removed, or is in another")
        return self._crowd.rows[actor._slot]

    def _check_open(self) -> None:
        if self._closed:
            raise PratfallError("the world is closed")
