"""Runs a policy for every actor who is off balance. They take turns, every few ticks."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from pratfall.control.nudging import authority, decide
from pratfall.control.perceiving import perceive
from pratfall.errors import checked_path
from pratfall.formats.policy import read_policy
from pratfall.maths.arrays import Floats, Ints
from pratfall.maths.kernel import allocating, kernel
from pratfall.maths.records import (
    Rows,
)
from pratfall.model.policy import DECISION_TICKS, Policy
from pratfall.sim.core.neighbours import SpotRow
from pratfall.sim.core.state import NEAR, ActorRow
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
    first: int, step: int, tick: int, actors: Rows[ActorRow], spots: Rows[SpotRow], network: Network
) -> None:
    _run_policy(first, step, tick, actors, spots, network, np.zeros((2, network.widths.max()), np.float32))


@kernel
def _run_policy(
    first: int,
    step: int,
    tick: int,
    actors: Rows[ActorRow],
    spots: Rows[SpotRow],
    network: Network,
    room: Floats,
) -> None:
    for slot in range(first, len(actors), step):
        if (tick + slot) % DECISION_TICKS or not spots[slot].live or spots[slot].tier != NEAR:
            continue
        actor = actors[slot]
        if actor.physical:
            if authority(actor.control, actor.animation) > 0.0:
                perceive(actor.control, actor.animation, actor.rig, room[0])
                infer(network, room)
            decide(actor.control, actor.animation, room[(len(network.widths) - 1) % 2])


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
