"""Sets a scene's props and actors in a world."""

import itertools
import math

import numpy as np
from msgspec.structs import asdict

from pratfall import progress
from pratfall.character import person
from pratfall.formats.toml import blaming
from pratfall.scenes.schema import ActorEntry, PropEntry, Scene
from pratfall.sim.actor import Actor
from pratfall.sim.world import World


def set_scene(world: World, scene: Scene, seed: int) -> dict[str, Actor]:
    for index, prop in enumerate(scene.props):
        with blaming(f"props[{index}]"):
            _add_prop(world, prop)
    actors = {}
    with progress.task("Making people", len(scene.actors)) as advance:
        for index, entry in enumerate(scene.actors):
            with blaming(f"actors[{index}]"):
                actors[entry.name] = _add_actor(world, entry, _drawn_seed(seed, index))
            advance(1)
    return actors


def _drawn_seed(seed: int, index: int) -> int:
    return int(np.random.SeedSequence([seed, index]).generate_state(1)[0])


def _add_prop(world: World, prop: PropEntry) -> None:
    add = world.add_ramp if prop.shape == "ramp" else world.add_box
    rows = [np.outer(np.arange(repeat.count), repeat.step) for repeat in prop.repeat]
    for shifts in itertools.product(*rows):
        at = sum(shifts, np.array(prop.at))
        add(at, prop.size, facing=math.radians(prop.facing_degrees), colour=prop.colour)


def _add_actor(world: World, entry: ActorEntry, drawn_seed: int) -> Actor:
    traits = {key: value for key, value in asdict(entry.person).items() if value is not None}
    character = person(**{"seed": drawn_seed, **traits})
    ways = [(x - entry.at[0], z - entry.at[2]) for x, z in entry.path]
    facing = next((math.atan2(*way) for way in ways if any(way)), 0.0)
    facing = facing if entry.facing_degrees is None else math.radians(entry.facing_degrees)
    return world.spawn(character, entry.at, facing=facing, tier=entry.tier, name=entry.name)
