"""The playground's world. It is a scene that is written as it plays, so all that is done in it replays."""

import math
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.typing import ArrayLike

from pratfall.errors import PratfallError, unknown_name
from pratfall.model.ragdoll import Vector, as_vector
from pratfall.model.recording import TICK_RATE
from pratfall.scenes import schema
from pratfall.scenes.files import SAMPLE_LINE, open_files, open_line
from pratfall.scenes.player import TIMES, Addition, ScenePlayer, world_for
from pratfall.scenes.reader import read_scene
from pratfall.sim.actor import Actor
from pratfall.sim.events import Event

FILE = Path(__file__).with_name("playground.toml")
PLAYER = "Player"
BUS = "Bus"
ABOARD = (0.1, 0.4, -1.2)  # m: where the player is put on the bus
MOST_PEOPLE = 1000  # in all the crowds
MOST_OUTFITS = 40  # in one crowd
ROOM = 9.0  # m² for each of a crowd


def rounded(vector: ArrayLike) -> Vector:
    """So that the scene's file can be read."""
    return as_vector(np.asarray(vector, float).round(3) + 0.0)


def first_scene(player: schema.ActorEntry, distance: float) -> schema.Scene:
    scene = read_scene(FILE)
    scene.actors[0], scene.anchor = msgspec.structs.replace(player, at=(0, 0, 0)), (distance, 0.0, 0.0)
    placed: list[Any] = [*scene.props, *scene.loose_props, *scene.vehicles, *scene.actors]
    for entry in placed:
        if not getattr(entry, "on", None):
            entry.at = rounded(np.add(entry.at, scene.anchor))
    return scene


def cut(scene: schema.Scene, seconds: float) -> schema.Scene:
    """A copy that ends then."""
    tick, tables = round(seconds * TICK_RATE), dict[str, Any]()
    for table, key in TIMES.items():
        entries = getattr(scene, table)
        tables[table] = [each for each in entries if round(getattr(each, key) * TICK_RATE) < max(tick, 1)]
    return msgspec.structs.replace(scene, seconds=round(tick / TICK_RATE, 3), **tables)


def is_worked(scene: schema.Scene | None) -> bool:
    """Whether anything has been done in it."""
    if scene is None:
        return False
    added: list[Any] = [*scene.props, *scene.waters, *scene.loose_props]
    return bool(scene.events or scene.crowds or any(entry.start for entry in added))


class Sandbox:
    def __init__(self, scene: schema.Scene) -> None:
        """It is `behind` until it has been stepped through what the scene already has."""
        self.scene = scene = cut(scene, scene.seconds)
        if not {PLAYER, BUS} <= {each.name for table in (scene.actors, scene.vehicles) for each in table}:
            raise PratfallError("it is not a scene of the playground")
        files = open_files(scene, FILE)
        self.world, self.home = world_for(scene, FILE, scene.seed), np.array(scene.anchor)
        try:
            self._director = ScenePlayer(self.world, scene, scene.seed, files)
        except PratfallError:
            self.world.close()
            raise
        self.objects = self._director.objects
        self.player = self.selected = self.objects.actors[PLAYER]
        self.bus = self.objects.vehicles[BUS]
        self.events: list[Event] = []  # which the page has yet to be told of
        self._written = round(scene.seconds * TICK_RATE)  # the tick up to which the scene goes

    @property
    def tick(self) -> int:
        return self._director.tick

    @property
    def behind(self) -> bool:
        return self.tick < round(self.scene.seconds * TICK_RATE)

    def so_far(self) -> schema.Scene:
        return cut(self.scene, max(self.tick, self._written) / TICK_RATE)

    def step(self) -> None:
        self._director.step()
        self.events += self.world.events

    def do(self, entry: Addition) -> None:
        """Any time in it is replaced by the present."""
        if not self._director.is_in_time(entry):
            self.step()
        self._director.add(entry)
        self._written = self.tick + 1

    def select(self, name: str) -> None:
        if name not in self.objects.actors:
            raise PratfallError(unknown_name("actor", name, self.objects.actors))
        self.selected = self.objects.actors[name]

    def walk(self, actor: Actor, goal: Vector) -> None:
        if actor.state == "sitting":
            self.do(schema.Stand(0, actor.name))
        self.do(schema.WalkTo(0, actor.name, goal))

    def steer(self, x: float, z: float) -> None:
        if self.player.state == "sitting" and (x or z):
            self.do(schema.Stand(0, PLAYER))
        if walks(self.player):
            self.do(schema.Move(0, PLAYER, rounded((x, 0, z))))

    def let_go(self) -> None:
        """Of the keys, and of whoever is being dragged."""
        for actor in self.world.actors:
            if actor._slot in self.world._sim.drags.held:
                self.do(schema.Drag(0, actor.name))
        moves = (cue for cue in reversed(self.scene.events) if isinstance(cue, schema.Move))
        if (last := next(moves, None)) and any(last.velocity):
            self.steer(0, 0)

    def say(self) -> None:
        cue = schema.Say(0, PLAYER, SAMPLE_LINE)
        self.objects.files.lines[cue.line, cue.text] = open_line(FILE.parent, cue)
        self.do(cue)

    def use_bus(self, action: str) -> None:
        cues: dict[str, schema.AnyCue] = {
            "drive": schema.Drive(0, BUS, 9, 1.6),
            "brake": schema.Drive(0, BUS, 0, 6, 0.4),
            "board": schema.Place(0, PLAYER, ABOARD, on=BUS),
            "leave": schema.Place(0, PLAYER, rounded(self.home)),
        }
        self.do(cues[action])

    def gather(self, count: int) -> None:
        crowds = self.scene.crowds
        if (total := count + sum(crowd.count for crowd in crowds)) > MOST_PEOPLE or len(crowds) == 52:
            raise PratfallError(f"the playground holds {MOST_PEOPLE:,} people at most, in up to 52 crowds")
        reach, (x, _, z) = round(math.sqrt(total * ROOM) / 2 + 6), self.scene.anchor
        area, letters = ((x - reach, z - reach), (x + reach, z + reach)), divmod(len(crowds), 26)
        name = "Walker " + chr(ord("A") + letters[1]) * (letters[0] + 1)
        self.do(schema.CrowdEntry(count, area, outfits=min(count, MOST_OUTFITS), wander=True, name=name))


def walks(actor: Actor) -> bool:
    return actor.character._figure.walks
