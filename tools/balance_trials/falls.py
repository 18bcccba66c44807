"""People who are knocked down: how hard their heads land."""

import math
from collections.abc import Sequence

import numpy as np

from balance_trials.running import Measures, along
from balance_trials.worlds import trial_world
from pratfall import Actor, Character, World
from pratfall.control.state import UPRIGHT
from pratfall.model.humanoid import HEAD

SPACING, SLOPE_LENGTH = 40.0, 30.0  # m
FALL_TICKS = 180

Shove = tuple[Character, float, float]  # N·s/kg, and its heading


def run_falls(shoves: Sequence[Shove], seed: int, limp: bool = False) -> Measures:
    """The head's greatest speed into the ground, in m/s."""
    head = np.zeros(len(shoves))
    with trial_world(seed, 0) as world:
        for place, (person, strength, heading) in enumerate(shoves):
            actor = world.spawn(person, (SPACING * (place % 16), 0, SPACING * (place // 16)))
            actor.push(along(heading) * strength * person.ragdoll.mass)
            if limp:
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


def stand_on_slope(world: World, cast: Sequence[Character], degrees: float) -> list[Actor]:
    height = SLOPE_LENGTH * math.tan(math.radians(degrees))
    for place in range(len(cast)) if degrees else ():
        world.add_ramp((SPACING * place, 0, 0), (SLOPE_LENGTH, height, SLOPE_LENGTH))
    return [
        world.spawn(person, (SPACING * place, height / 2, 0), facing=2.4 * place)
        for place, person in enumerate(cast)
    ]
