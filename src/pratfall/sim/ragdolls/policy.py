"""Runs the policy for each ragdoll's mode. The ragdolls take turns, every other tick."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from pratfall.control.actions import decide
from pratfall.control.falling_observations import observe_falling
from pratfall.control.observations import observe_body
from pratfall.control.rising_observations import observe_rising
from pratfall.control.state import FALL, RISE, UPRIGHT
from pratfall.control.surroundings import Surroundings
from pratfall.errors import PratfallError, checked_path
from pratfall.formats.policy import read_policy
from pratfall.maths.arrays import Floats, Ints
from pratfall.maths.inference import ROWS, Network, infer, network_of, room_for
from pratfall.maths.kernel import allocating, kernel
from pratfall.maths.records import Rows
from pratfall.maths.vectors import clamp
from pratfall.model.falling import FALLING_ACTION_COUNT, FALLING_OBSERVATION
from pratfall.model.policy import Policy
from pratfall.model.rising import RISING_ACTION_COUNT, RISING_OBSERVATION, RISING_OBSERVATION_COUNT
from pratfall.model.tracking import (
    ACTION_COUNT,
    DECISION_TICKS,
    LARGEST_OBSERVATION,
    OBSERVATION,
    OBSERVATION_COUNT,
    QUICK_SLOWNESS,
)
from pratfall.motion.terrain import viewed
from pratfall.sim.core.state import ActorRow
from pratfall.storage import PathLike

OUR_POLICIES = Path(__file__).parents[2] / "control"


class Networks(NamedTuple):
    tracking: Network
    falling: Network
    rising: Network


def our_policy(skill: str) -> Policy:
    return read_policy(OUR_POLICIES / f"{skill}.safetensors")


def chosen_networks(policy: PathLike | bool | None) -> Networks:
    """A file takes the place of ours for its skill. Anything else leaves ours, as a body needs them all."""
    chosen = {}
    if not isinstance(policy, bool | None):
        found = read_policy(path := checked_path("policy", policy))
        if found.skill is None:
            raise PratfallError(
                f"{path}: this version {found.version} policy steers a controller that is gone. Leave out"
                " `policy` to use the built-in one, or train yours again with `pratfall learn`."
            )
        chosen[found.skill] = found
    policies = (chosen.get(skill) or our_policy(skill) for skill in Networks._fields)
    return Networks(*(network_of(each.weights, each.biases) for each in policies))


@allocating
def run_policy(
    first: int,
    step: int,
    tick: int,
    actors: Rows[ActorRow],
    slots: Ints,
    world: Surroundings,
    networks: Networks,
) -> None:
    for mode, network in ((UPRIGHT, networks.tracking), (FALL, networks.falling), (RISE, networks.rising)):
        room, waiting, count = room_for(network), np.empty(ROWS, np.int64), 0
        for index in range(first, len(slots), step):
            actor = actors[slots[index]]
            due = (tick + slots[index]) % DECISION_TICKS == 0 or actor.rig.slowness < QUICK_SLOWNESS
            if due and actor.control.mode == mode:
                observe_actor(actor, world, room[0, count, : network.widths[0]])
                waiting[count], count = slots[index], count + 1
            if count == ROWS or (count and index + step >= len(slots)):
                actions = room[infer(network, room)]
                for row in range(count):
                    decide(actors[waiting[row]].control, actions[row])
                count = 0


@allocating
def observe_actor(actor: ActorRow, world: Surroundings, values: Floats) -> None:
    """For the policy that takes so many values."""
    control, animation, terrain = actor.control, actor.animation, viewed(world.terrain, actor.outlook)
    actor.outlook.unwary, count = is_unwary(actor), ACTION_COUNT
    if len(values) == OBSERVATION_COUNT:
        observe_body(control, animation, actor.rig, world.motions, terrain, values.view(OBSERVATION)[0])
    elif len(values) == RISING_OBSERVATION_COUNT:
        values[:], count, seen = 0.0, RISING_ACTION_COUNT, values.view(RISING_OBSERVATION)[0]
        observe_rising(control, animation, actor.rig, world.get_ups, terrain, seen)
    else:
        values[:], count = 0.0, FALLING_ACTION_COUNT
        observe_falling(control, actor.rig, terrain, values.view(FALLING_OBSERVATION)[0])
    actor.outlook.unwary, first = False, len(values) - count
    for index in range(len(values)):
        value = values[index] if index < first else control.actions[index - first]
        values[index] = clamp(value, -LARGEST_OBSERVATION, LARGEST_OBSERVATION)


@kernel
def is_unwary(actor: ActorRow) -> bool:
    """Whether it overlooks the props that are not `seen`."""
    control = actor.control
    return bool(actor.physical and control.mode == UPRIGHT and not control.stumbling and control.wary <= 0.0)
