"""Runs the policy for every actor who is on its feet with a ragdoll. They take turns, every other tick."""

from pathlib import Path

import numpy as np

from pratfall.control.actions import decide
from pratfall.control.observations import observe_body
from pratfall.control.state import UPRIGHT
from pratfall.control.surroundings import Surroundings
from pratfall.errors import PratfallError, checked_path
from pratfall.formats.policy import VERSION, read_policy
from pratfall.maths.arrays import Floats, Ints
from pratfall.maths.inference import ROWS, Network, infer, network_of, room_for
from pratfall.maths.kernel import allocating, kernel
from pratfall.maths.records import Rows
from pratfall.maths.vectors import clamp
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


def chosen_network(policy: PathLike | bool | None) -> Network:
    """Anything but a path is for the one that we ship, since nothing else would keep a walker up."""
    path = OUR_POLICY if isinstance(policy, bool | None) else checked_path("policy", policy)
    found = read_policy(path)
    if found.version != VERSION:
        raise PratfallError(
            f"{path}: this version {found.version} policy steers a controller that is gone. Leave out"
            " `policy` to use the built-in one, or train yours again with `pratfall learn`."
        )
    return network_of(found.weights, found.biases)


@allocating
def run_policy(
    first: int,
    step: int,
    tick: int,
    actors: Rows[ActorRow],
    slots: Ints,
    world: Surroundings,
    network: Network,
) -> None:
    room, waiting, count = room_for(network), np.empty(ROWS, np.int64), 0
    for index in range(first, len(slots), step):
        actor = actors[slots[index]]
        if (tick + slots[index]) % DECISION_TICKS == 0 and actor.control.mode == UPRIGHT:
            values = room[0, count, :OBSERVATION_COUNT]
            observe_actor(actor, world, values.view(OBSERVATION)[0], values)
            waiting[count], count = slots[index], count + 1
        if count == ROWS or (count and index + step >= len(slots)):
            actions = room[infer(network, room)]
            for row in range(count):
                decide(actors[waiting[row]].control, actions[row])
            count = 0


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
    control = actor.control
    return bool(actor.physical and control.mode == UPRIGHT and not control.stumbling and control.wary <= 0.0)
