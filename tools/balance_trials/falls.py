"""People who are knocked down or dropped: their steps, how hard their heads land, and when they are up."""

import math
from collections.abc import Sequence

import numpy as np

from balance_trials.running import Measures, along
from balance_trials.worlds import trial_world
from pratfall import Actor, Character, World
from pratfall.control.state import UPRIGHT
from pratfall.maths.arrays import Floats
from pratfall.model.humanoid import FEET, HEAD
from pratfall.model.recording import TICK

SPACING, SLOPE_LENGTH = 40.0, 30.0  # m
FALL_TICKS = 180
SHORTEST_STEP = 0.15  # m

Shove = tuple[Character, float, float]  # N·s/kg, and its heading


def run_falls(shoves: Sequence[Shove], seed: int, limp: bool = False) -> Measures:
    """The head's greatest speed into the ground, in m/s."""
    head = np.zeros(len(shoves))
    with trial_world(seed) as world:
        for actor in _shove(world, shoves) * limp:
            actor.go_limp()
        slots = {ragdoll.tag: slot for slot, ragdoll in world._sim.ragdolls.humanoids.items()}
        for _ in range(FALL_TICKS):
            world.step()
            for blow in world._sim.physics.collisions:
                if blow.tag in slots and blow.part == HEAD:
                    head[slots[blow.tag]] = max(head[slots[blow.tag]], blow.speed)
        return {
            "head": head,
            "fell": 1.0 * (world._sim.table.rows["control"]["mode"][: len(shoves)] != UPRIGHT),
        }


def count_steps(shoves: Sequence[Shove], seed: int) -> Measures:
    """Those taken before `fell`. A step leaves the ground, and meets it again at least 15 cm away."""
    with trial_world(seed) as world:
        _shove(world, shoves)
        control = world._sim.table.rows["control"][: len(shoves)]
        steps, fell = np.zeros(len(shoves)), np.zeros(len(shoves), bool)
        left, touching = control["parts"]["position"][:, FEET].copy(), np.ones((len(shoves), 2), bool)
        for _ in range(FALL_TICKS):
            world.step()
            feet, now = control["parts"]["position"][:, FEET], control["touching"] > 0
            fell |= control["mode"] != UPRIGHT
            steps += (now & ~touching & (np.linalg.norm(feet - left, axis=2) > SHORTEST_STEP)).sum(1) * ~fell
            left[now], touching = feet[now], now
    return {"steps": steps, "fell": fell}


def time_to_rise(shoves: Sequence[Shove], seed: int, degrees: float, patience: float) -> Floats:
    """For each who falls, s from first lying still to being up. One who falls again within 2 s is not up."""
    with trial_world(seed) as world:
        actors, rested, rose = _shove(world, shoves, degrees), {}, {}
        while world.time < patience + 6:
            world.run(6 * TICK)
            for actor in actors:
                if actor.state == "down":
                    rested.setdefault(actor, world.time)
            for event in world.events:
                if event.kind == "got_up":
                    rose[event.actor] = world.time
                elif event.kind == "fell" and world.time - rose.get(event.actor, world.time) < 2:
                    rose[event.actor] = math.inf
    return np.array([rose.get(actor, math.inf) - time for actor, time in rested.items()])


def land(cast: Sequence[Character], seed: int, height: float) -> Measures:
    """Each walks off a ledge, and as many again stand on a floor that is taken away."""
    random = np.random.default_rng(seed)
    with trial_world(seed) as world:
        actors, floors = [], []
        for place, person in enumerate([*cast, *cast]):
            floors.append(world.add_box((SPACING * place, 0, 0), (6, height, random.uniform(4, 5.5))))
            actors.append(world.spawn(person, (SPACING * place, height, 0)))
            actors[-1].move((0, 0, random.uniform(0.8, 1.5) * (place < len(cast))))
        world.run(0.5)
        for floor in floors[len(cast) :]:
            world.remove(floor)
        world.run(6)
        fell = {event.actor for event in world.events if event.kind == "fell"}
        landed = [actor not in fell and actor.position("leftFoot")[1] < height / 2 for actor in actors]
    return dict(zip(("walking", "standing"), np.reshape(landed, (2, -1)), strict=True))


def _shove(world: World, shoves: Sequence[Shove], degrees: float = 0) -> list[Actor]:
    """On a slope, each faces another way."""
    height, actors = SLOPE_LENGTH * math.tan(math.radians(degrees)), []
    for place, (person, _, _) in enumerate(shoves):
        x, z = SPACING * (place % 16), SPACING * (place // 16)
        if degrees:
            world.add_ramp((x, 0, z), (SLOPE_LENGTH, height, SLOPE_LENGTH))
        actors.append(world.spawn(person, (x, height / 2, z), facing=2.4 * place * (degrees > 0)))
    for actor, (person, strength, heading) in zip(actors, shoves, strict=True):
        actor.push(along(heading) * strength * person.ragdoll.mass)
    return actors
