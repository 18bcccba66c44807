"""The kernels that run over a whole crowd: before the engine's step, and after it."""

import math

from pratfall.control.controller import Surroundings, control_body
from pratfall.control.following import stillness
from pratfall.control.sensing import sense
from pratfall.control.state import ARRIVED, FINISHED, FOLLOW
from pratfall.maths.arrays import Floats, Ints, Record, Records
from pratfall.maths.kernel import kernel
from pratfall.maths.rotations import quat
from pratfall.maths.vectors import ZERO, Vec, at_height, length, put_vec, vec
from pratfall.model.humanoid import SEGMENT_COUNT
from pratfall.model.recording import TICK
from pratfall.motion.animate import DEEPEST, animate, play, rest, set_down
from pratfall.motion.feet import stand
from pratfall.motion.legs import fit_legs
from pratfall.motion.playback import adopt
from pratfall.motion.routes import pursue
from pratfall.sim.embodiment import copy_pose, show_animation, show_body
from pratfall.sim.landing import keep_above_ground
from pratfall.sim.running import choose_gait, needs_body


@kernel
def think(
    actors: Records, world: Surroundings, gains: Record, waypoints: Floats, targets: Floats, loads: Floats
) -> None:
    for index in range(len(actors)):
        actor = actors[index]
        if not actor.live:
            continue
        if actor.route.count:
            _keep_to_route(actor, waypoints)
        choose_gait(actor, world.terrain)
        if actor.physical:
            control_body(
                actor.control, actor.animation, actor.rig, world, gains, targets[actor.first_joint :]
            )
            put_vec(loads[actor.first_body], vec(actor.control.assist_force))
            put_vec(loads[actor.first_body, 3:], vec(actor.control.assist_torque))
        else:
            animate(actor.animation, actor.rig, world.motions, world.terrain)


@kernel
def _keep_to_route(actor: Record, waypoints: Floats) -> None:
    if actor.control.mode != FOLLOW:
        return
    intent = actor.animation.intent
    velocity = pursue(actor.route, waypoints, intent, vec(actor.animation.position))
    put_vec(actor.command, velocity)
    if actor.route.count == 0:
        actor.control.events |= ARRIVED
    elif length(velocity) > 0.0:
        intent.wanted_heading = math.atan2(velocity.x, velocity.z)


@kernel
def observe(actors: Records, world: Surroundings, poses: Floats, velocities: Floats, changed: Ints) -> int:
    """Write each actor's pose. Fills `changed` with those that have events, or news for the engine."""
    count = 0
    for index in range(len(actors)):
        actor, control = actors[index], actors[index].control
        if not actor.live:
            continue
        copy_pose(actor.pose, actor.pose_before)
        if actor.physical:
            first, last = actor.first_body, actor.first_body + SEGMENT_COUNT
            sense(control, actor.rig, world.terrain, poses[first:last], velocities[first:last])
            show_body(actor, world.terrain)
            if control.mode != FOLLOW:
                keep_above_ground(actor.pose, actor.pose_before, actor.rig, world.terrain, control)
            actor.legs_should_pass = control.mode == FOLLOW and stillness(actor.animation) < 1.0
        else:
            show_animation(actor)
        if actor.animation.finished:
            control.events, actor.animation.finished = control.events | FINISHED, False
        actor.shaken -= TICK
        actor.needs_body = not actor.kinematic and needs_body(actor, world.motions, world.terrain)
        stale = actor.physical and (
            actor.tone != control.tone or actor.legs_passing != actor.legs_should_pass
        )
        if stale or control.events or actor.needs_body != actor.physical:
            changed[count] = index
            count += 1
    return count


@kernel
def place(actor: Record, world: Surroundings, at: Vec, heading: float, frame: int) -> None:
    """Stand a new actor with its feet either side of `at`, on the ground that is near or else in the air."""
    animation, rig = actor.animation, actor.rig
    rest(animation, world.motions, at, heading)
    animation.frame, animation.intent.wanted_heading = frame, heading
    play(animation, rig, world.motions)
    middle = (vec(animation.feet[0].animated_ankle) + vec(animation.feet[1].animated_ankle)) * 0.5
    put_vec(animation.position, at_height(at + at - middle, 0.0))
    put_vec(animation.intent.position, vec(animation.position))
    for _ in range(20):  # until the hips have found their height
        play(animation, rig, world.motions)
        for side in range(2):
            foot = animation.feet[side]
            ankle, rotation = vec(foot.animated_ankle) + at_height(ZERO, at.y), quat(foot.animated_rotation)
            set_down(foot, rig, world.terrain, ankle, rotation)
            stand(foot, rig, world.terrain, ankle, rotation, rig.sole.ball, 0.0)
            if foot.floor[1] < at.y - 0.2 * rig.size or (not actor.kinematic and foot.floor[1] < at.y - 0.05):
                set_down(foot, rig, world.terrain, ankle, rotation)
                foot.floor[1] = at.y
        fit_legs(animation, rig, 0.0, DEEPEST)
    show_animation(actor)
    copy_pose(actor.pose, actor.pose_before)


@kernel
def release(actor: Record, world: Surroundings) -> None:
    """Hand a physical actor back to its animation."""
    animation = actor.animation
    animation.hurry = 1.0
    put_vec(animation.intent.position, vec(animation.position))
    put_vec(actor.control.assist_force, ZERO)
    put_vec(actor.control.assist_torque, ZERO)
    adopt(animation, actor.rig, world.motions.frames, actor.pose, animation.rise[0])
