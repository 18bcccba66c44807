"""People who are knocked down: how hard their heads land, and how they get up."""

import math
from collections.abc import Sequence

import numpy as np

from balance_tuning.scoring import Measures, along
from balance_tuning.worlds import trial_world
from pratfall import Actor, Character, World
from pratfall.control.state import RISE, STEP
from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats, Record
from pratfall.model.humanoid import HEAD, THIGH
from pratfall.model.recording import TICK

SPACING, SLOPE_LENGTH = 40.0, 30.0  # m
FAILURE = 3.0  # s
FALL_TICKS = 110

Shove = tuple[Character, float, float]  # N·s/kg, and its heading


def run_falls(shoves: Sequence[Shove], gains: Record, seed: int, limp: bool = False) -> Measures:
    """The head's greatest speed into the ground (m/s), and how ungainly the fall was."""
    count = len(shoves)
    head, kick, skim, splay = np.zeros((4, count))
    with trial_world(seed, 0) as world:
        crowd, world._sim.table.gains = world._sim, gains
        for place, (person, strength, heading) in enumerate(shoves):
            actor = world.spawn(person, (SPACING * (place % 16), 0, SPACING * (place // 16)))
            actor.push(along(heading) * strength * person.ragdoll.mass)
            if limp:
                actor.go_limp()
        slots = {ragdoll.tag: slot for slot, ragdoll in crowd.ragdolls.humanoids.items()}
        for _ in range(FALL_TICKS):
            world.step()
            for blow in crowd.physics.collisions:
                if blow.tag in slots and blow.part == HEAD:
                    head[slots[blow.tag]] = max(head[slots[blow.tag]], blow.speed)
            heights = crowd.table.rows["control"]["parts"]["centre"][:count, :, 1]
            kick = np.maximum(kick, heights[:, [THIGH + 2, THIGH + 5]].max(1) * (heights[:, 0] < 0.4))
            thighs = quaternions.rotate(
                crowd.table.rows["control"]["parts"]["rotation"][:count, THIGH::3], (0, 1, 0)
            )
            splay = np.maximum(splay, np.linalg.norm(thighs[:, 0] - thighs[:, 1], axis=1))
            skim += (0.25 - heights[:, HEAD]).clip(0) * TICK
        fell = crowd.table.rows["control"]["mode"][:count] > STEP
    return {"head": head, "kick": kick, "skim": skim, "splay": splay, "fell": 1.0 * fell}


def stand_on_slope(world: World, cast: Sequence[Character], degrees: float) -> list[Actor]:
    height = SLOPE_LENGTH * math.tan(math.radians(degrees))
    for place in range(len(cast)) if degrees else ():
        world.add_ramp((SPACING * place, 0, 0), (SLOPE_LENGTH, height, SLOPE_LENGTH))
    return [
        world.spawn(person, (SPACING * place, height / 2, 0), facing=2.4 * place)
        for place, person in enumerate(cast)
    ]


def rising_delays(
    cast: Sequence[Character], gains: Record, random: np.random.Generator, slope: float
) -> Floats:
    """Fells everyone. For each, the seconds lost in the first try at getting up; more for one that fails."""
    costs, before = np.full(len(cast), FAILURE), np.zeros(len(cast), int)
    with trial_world() as world:
        world._sim.table.gains = gains
        actors = stand_on_slope(world, cast, slope)
        for actor in actors:
            actor.push(
                along(random.uniform(0, math.tau)) * random.uniform(2.5, 4) * actor.character.ragdoll.mass
            )
        while world.actors and world.time < 11:
            world.run(0.1)
            control = world._sim.table.rows["control"][: len(cast)]
            for place in np.flatnonzero((before == RISE) & (control["mode"] != RISE)):
                risen, rising = control["mode"][place] <= STEP, control["rising"][place]
                unsteadiness = np.linalg.norm(control["velocity"][place])
                costs[place] = rising["delay"] + unsteadiness if risen else FAILURE - rising["frame"] / 300
                world.remove(actors[place])
            before = control["mode"].copy()
    return costs
