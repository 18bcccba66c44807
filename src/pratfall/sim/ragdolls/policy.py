"""Runs a policy for every actor who has a ragdoll. They take turns, every few ticks."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from pratfall.control.actions import decide
from pratfall.control.nudging import authority, nudge
from pratfall.control.observations import observe_body
from pratfall.control.perceiving import perceive
from pratfall.control.state import FOLLOW, STEP
from pratfall.control.surroundings import Surroundings
from pratfall.errors import checked_path
from pratfall.formats.policy import read_policy
from pratfall.maths.arrays import Floats, Ints
from pratfall.maths.kernel import allocating, kernel
from pratfall.maths.records import (
    Rows,
)
from pratfall.maths.vectors import clamp
from pratfall.model.policy import NUDGE_TICKS, Policy
from pratfall.model.tracking import (
    DECISION_TICKS,
    LARGEST_OBSERVATION,
    OBSERVATION,
    OBSERVATION_COUNT,
    ObservationRow,
)
from pratfall.motion.terrain import viewed
from pratfall.sim.core.state import ActorRow
from pratfall.storage import PathLike

OUR_POLICY = Path(__file__).parents[2] / "control" / "policy.safetensors"


class Network(NamedTuple):
    widths: Ints
    values: Floats  # for each layer, its biases and then the weights that leave each input


def network_of(policy: Policy) -> Network:
    layers = (
        np.vstack([bias, weight.T]).ravel()
        for weight, bias in zip(policy.weights, policy.biases, strict=True)
    )
    return Network(np.array(policy.widths, np.int64), np.concatenate(list(layers), dtype=np.float32))


def chosen_network(policy: PathLike | bool | None) -> Network | None:
    """True is for the one that we ship."""
    if policy is None or policy is False:
        return None
    return network_of(read_policy(OUR_POLICY if policy is True else checked_path("policy", policy)))


@allocating
def run_policy(
    first: int, step: int, tick: int, actors: Rows[ActorRow], slots: Ints, _: Surroundings, network: Network
) -> None:
    room = np.zeros((2, network.widths.max()), np.float32)
    for slot in slots[first::step]:
        actor = actors[slot]
        if (tick + slot) % NUDGE_TICKS == 0:
            if authority(actor.control, actor.animation) > 0.0:
                perceive(actor.control, actor.animation, actor.rig, room[0])
                infer(network, room)
            nudge(actor.control, actor.animation, room[(len(network.widths) - 1) % 2])


@allocating
def run_tracking_policy(
    first: int,
    step: int,
    tick: int,
    actors: Rows[ActorRow],
    slots: Ints,
    world: Surroundings,
    network: Network,
) -> None:
    room = np.zeros((2, network.widths.max()), np.float32)
    seen = room[0, :OBSERVATION_COUNT].view(OBSERVATION)
    for slot in slots[first::step]:
        actor = actors[slot]
        if (tick + slot) % DECISION_TICKS == 0 and actor.control.mode <= STEP:
            observe_actor(actor, world, seen[0], room[0])
            infer(network, room)
            decide(actor.control, room[(len(network.widths) - 1) % 2])


@kernel
def observe_actor(actor: ActorRow, world: Surroundings, seen: ObservationRow, values: Floats) -> None:
    """`values` are the same memory as `seen`."""
    actor.outlook.unwary = is_unwary(actor)
    observe_body(
        actor.control, actor.animation, actor.rig, world.motions, viewed(world.terrain, actor.outlook), seen
    )
    actor.outlook.unwary = False
    for index in range(OBSERVATION_COUNT):
        values[index] = clamp(values[index], -LARGEST_OBSERVATION, LARGEST_OBSERVATION)


@kernel
def is_unwary(actor: ActorRow) -> bool:
    """Whether it overlooks the props that are not `seen`."""
    return bool(actor.physical and actor.control.mode == FOLLOW and actor.control.wary <= 0.0)


@kernel
def infer(network: Network, room: Floats) -> None:
    """The senses are in the first row of `room`, and each layer writes to the other row."""
    at = 0
    for layer in range(len(network.widths) - 1):
        given, width = room[layer % 2], network.widths[layer + 1]
        sums, biases = room[1 - layer % 2], network.values[at:]
        for unit in range(width):
            sums[unit] = biases[unit]
        at += width
        for source in range(network.widths[layer]):
            value, weights = given[source], network.values[at:]
            if value > 0.0 or layer == 0:
                for unit in range(width):
                    sums[unit] += value * weights[unit]
            at += width
