"""What the web package calls. Each is a phase of `sim/tick.py` for one actor, or a part of its API."""

import math

import numpy as np

from pratfall.control import actions, modes, wounds
from pratfall.control.controller import control_body
from pratfall.control.gains import default_gains
from pratfall.control.interludes import review_clip
from pratfall.control.reflexes import trip
from pratfall.control.state import UPRIGHT
from pratfall.maths.kernel import allocating, kernel
from pratfall.maths.lanes import LANES, load, store
from pratfall.maths.vectors import Vec, length, put_vec, vec
from pratfall.motion import animate
from pratfall.motion.matching import bend_towards
from pratfall.motion.vehicle_state import VEHICLE
from pratfall.sim.actor_kernels import show_actor
from pratfall.sim.animation import placement
from pratfall.sim.navigation import speed
from pratfall.sim.ragdolls import handover
from pratfall.sim.ragdolls.policy import observe_actor
from pratfall.sim.scenery import reference_frames
from web_core.host import array_of, surroundings_of
from web_core.rows import LayerRow, SpanRow, WebActorRow

GAINS, NO_VEHICLES = np.array([default_gains()]), np.zeros(1, VEHICLE)


@kernel
def place(body: WebActorRow, at: Vec, heading: float, frame: int) -> None:
    placement.place(body.actor, surroundings_of(body), NO_VEHICLES, at, heading, frame)


@allocating
def observe(body: WebActorRow, senses: SpanRow) -> None:
    observe_actor(body.actor, surroundings_of(body), array_of(senses, np.float32))


@kernel
def run_layer(layer: LayerRow) -> None:
    """For one actor, so it can skip the inputs that are 0, as half of them are."""
    inputs, weights = array_of(layer.inputs, np.float32), array_of(layer.weights, np.float32)
    biases, sums, blocks = (
        array_of(layer.biases, np.float32),
        array_of(layer.sums, np.float32),
        layer.sums.count // LANES,
    )
    for block in range(blocks):
        store(sums, block, load(biases, block))
    for index in range(len(inputs)):
        value = inputs[index]
        if value > 0.0 or (value < 0.0 and not layer.rectified):
            for block in range(blocks):
                store(sums, block, load(sums, block) + load(weights, index * blocks + block) * value)


@kernel
def decide(body: WebActorRow, outputs: SpanRow) -> None:
    actions.decide(body.actor.control, array_of(outputs, np.float32))


@kernel
def choose_gait(body: WebActorRow) -> None:
    if body.actor.control.injuries.any:
        wounds.mend(body.actor.control, body.actor.animation)
    speed.choose_gait(body.actor, surroundings_of(body).terrain)
    animation = body.actor.animation  # in the web package, `move` turns a played clip
    steered = animation.whole.active and length(vec(animation.intent.wanted_velocity)) > 0.0
    if steered and body.actor.control.mode == UPRIGHT:
        bend_towards(animation, animation.intent.wanted_heading, math.pi / 2.0)
        animation.whole.heading = animation.heading


@kernel
def balance(body: WebActorRow) -> None:
    actor, world = body.actor, surroundings_of(body)
    if body.motions.blocks.count:  # with no database, the matcher has no steps either
        review_clip(actor.control, actor.animation, actor.rig, world.motions.frames)
    control_body(actor.control, actor.animation, actor.rig, world, GAINS[0])


@kernel
def move_root(body: WebActorRow) -> None:
    animate.move_root(body.actor.animation, body.actor.rig, surroundings_of(body).motions)


@kernel
def pose_body(body: WebActorRow) -> None:
    world = surroundings_of(body)
    animate.pose_body(body.actor.animation, body.actor.rig, world.motions, world.terrain)


@kernel
def tilt_frame(body: WebActorRow, pivot: Vec, acceleration: Vec) -> None:
    reference_frames.tilt_frame(body.actor, pivot, acceleration, GAINS[0].ride)


@kernel
def find_pivot(body: WebActorRow) -> None:
    put_vec(body.pivot, reference_frames.pivot_of(body.actor))


@kernel
def show(body: WebActorRow) -> None:
    poses, velocities = body.poses, body.velocities
    show_actor(body.actor, surroundings_of(body).terrain, poses[0], velocities[0], poses[1], velocities[1])


@kernel
def to_ragdoll(body: WebActorRow) -> None:
    body.actor.physical = True
    handover.to_ragdoll(body.actor, surroundings_of(body), body.poses[0], body.velocities[0])


@kernel
def to_animation(body: WebActorRow) -> None:
    body.actor.physical = False
    handover.to_animation(body.actor, surroundings_of(body))


@kernel
def enter(body: WebActorRow, mode: int) -> None:
    modes.enter(body.actor.control, mode)


@kernel
def wound(body: WebActorRow, segment: int, point: Vec, impulse: Vec, damage: float) -> float:
    return wounds.wound(body.actor.control, body.actor.rig, segment, point, impulse, damage)


@kernel
def snag(body: WebActorRow, side: int) -> None:
    trip.snag(body.actor.control, body.actor.animation, side, GAINS[0].trip)


EXPORTS = (
    *(place, observe, run_layer, decide, choose_gait, balance, move_root, pose_body),
    *(tilt_frame, find_pivot, show, to_ragdoll, to_animation, enter, wound, snag),
)
