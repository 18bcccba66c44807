"""Passes an actor between its animation and a ragdoll."""

import numpy as np

from pratfall.control.interludes import resume_clip
from pratfall.control.modes import enter
from pratfall.control.muscles import take_pose
from pratfall.control.sensing import sense
from pratfall.control.surroundings import Surroundings
from pratfall.maths.arrays import Floats
from pratfall.maths.kernel import allocating, kernel
from pratfall.maths.rotations import quat, rotate, turn_between
from pratfall.maths.vectors import ZERO, put_vec, vec
from pratfall.model.humanoid import HEAD, SEGMENT_COUNT
from pratfall.model.recording import TICK
from pratfall.motion.database import RUN, RUN_UP
from pratfall.motion.feet import hips_shift
from pratfall.motion.idling import forget_idling
from pratfall.motion.playback import adopt
from pratfall.motion.terrain import viewed
from pratfall.sim.core.poses import FADING_TIME, copy_pose, place_bodies
from pratfall.sim.core.state import ActorRow
from pratfall.sim.scenery.reference_frames import bodies_outwards


@allocating
def to_ragdoll(actor: ActorRow, world: Surroundings, poses: Floats, velocities: Floats) -> None:
    """Fill in the bodies that carry on the shown pose and its motion, and hand them to the controller."""
    before = np.empty_like(poses)
    place_bodies(actor.pose_before, actor.rig, before)
    place_bodies(actor.pose, actor.rig, poses)
    for index in range(SEGMENT_COUNT):
        centre, now, then = vec(actor.rig.segments[index].centre), poses[index], before[index]
        moved = vec(now) + rotate(quat(now[3:]), centre) - vec(then) - rotate(quat(then[3:]), centre)
        put_vec(velocities[index], moved / TICK)
        put_vec(velocities[index, 3:], turn_between(quat(then[3:]), quat(now[3:])) / TICK)
    control = actor.control
    sense(control, actor.rig, viewed(world.terrain, actor.outlook), poses, velocities)
    take_pose(control, actor.animation.pose, False)
    enter(control, control.mode)
    control.upset, control.alarm = 0.0, 0.0
    bodies_outwards(actor, poses, velocities)
    put_vec(actor.gauges.head_velocity, vec(velocities[HEAD]))


@kernel
def to_animation(actor: ActorRow, world: Surroundings) -> None:
    """Hand a physical actor back to its animation."""
    animation = actor.animation
    animation.hurry, actor.fading = 1.0, FADING_TIME
    animation.wishes[RUN] = animation.wishes[RUN_UP] = 0.0
    for index in range(len(actor.control.reflexes)):
        actor.control.reflexes[index].weight = 0.0
    for told in (animation.shove, animation.feet[0].misplaced, animation.feet[1].misplaced):
        put_vec(told, ZERO)
    put_vec(animation.intent.position, vec(animation.position))
    put_vec(actor.control.assist_force, ZERO)
    put_vec(actor.control.assist_torque, ZERO)
    resume_clip(animation, actor.rig, world.motions.frames)
    if not animation.verb.active:  # whose posture would else be added to itself
        carry_on(actor, world, animation.rise[0])


@kernel
def carry_on(actor: ActorRow, world: Surroundings, floor: float) -> None:
    """Make the animation start from the shown pose, less what it is going to add to its clip's."""
    animation, rig = actor.animation, actor.rig
    copy_pose(actor.pose, animation.pose)
    put_vec(animation.pose.hips, vec(actor.pose.hips) - hips_shift(rig, quat(actor.pose.rotations[0])))
    adopt(animation, rig, world.motions.frames, animation.pose, floor)
    forget_idling(animation.idle)
