"""Sets one actor in the world, and passes it between its animation and a ragdoll."""

import math

import numpy as np

from pratfall.control.gaits import is_running
from pratfall.control.modes import enter
from pratfall.control.muscles import take_pose
from pratfall.control.nudging import forget_nudges
from pratfall.control.sensing import sense
from pratfall.control.state import FOLLOW, RUNNING, STEP, STRAIGHT
from pratfall.control.surroundings import Surroundings
from pratfall.maths.arrays import Floats, Record, Records
from pratfall.maths.kernel import allocating, kernel
from pratfall.maths.placements import put_placement
from pratfall.maths.rotations import IDENTITY, quat, rotate, turn_between
from pratfall.maths.vectors import UP, ZERO, Vec, at_height, put_vec, vec
from pratfall.model.humanoid import SEGMENT_COUNT
from pratfall.model.recording import TICK
from pratfall.motion.animate import DEEPEST, play, rest, set_down
from pratfall.motion.feet import hips_shift, stand
from pratfall.motion.legs import fit_legs
from pratfall.motion.playback import adopt
from pratfall.motion.terrain import viewed
from pratfall.sim.carrying import bodies_outwards, find_support
from pratfall.sim.embodiment import FADING_TIME, copy_pose, place_bodies, show_animation, show_in_world
from pratfall.sim.state import FAR, NEAR


@kernel
def place(actor: Record, world: Surroundings, vehicles: Records, at: Vec, heading: float, frame: int) -> None:
    """Stand a new actor with its feet either side of `at`, on the ground that is near or else in the air."""
    animation, rig, terrain = actor.animation, actor.rig, viewed(world.terrain, actor.outlook)
    put_placement(actor.outlook.in_world, ZERO, IDENTITY)
    find_support(actor, vehicles, terrain, at + UP * (0.5 * rig.size), at)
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
            set_down(foot, rig, terrain, ankle, rotation)
            stand(foot, rig, terrain, ankle, rotation, rig.sole.ball, 0.0)
            if foot.floor[1] < at.y - 0.2 * rig.size or (actor.pin <= NEAR and foot.floor[1] < at.y - 0.05):
                set_down(foot, rig, terrain, ankle, rotation)
                foot.floor[1] = at.y
        fit_legs(animation, rig, 0.0, DEEPEST, math.inf)
    show_animation(actor)
    show_in_world(actor)
    copy_pose(actor.pose, actor.pose_before)


@kernel
def look_around(actors: Records, world: Surroundings, vehicles: Records) -> None:
    """After a change of scenery, which renumbers the vehicles' parts."""
    for index in range(len(actors)):
        actor = actors[index]
        if actor.live and actor.tier != FAR:
            terrain = viewed(world.terrain, actor.outlook)
            find_support(actor, vehicles, terrain, vec(actor.pose.hips), vec(actor.ride.pivot))


@allocating
def embody(actor: Record, world: Surroundings, poses: Floats, velocities: Floats) -> None:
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
    enter(control, FOLLOW if control.mode <= STEP else control.mode)
    control.gait = RUNNING if is_running(actor.animation, world.motions) else STRAIGHT
    control.upset, control.alarm, control.waited, control.trim = 0.0, 0.0, 0.0, 1.0
    forget_nudges(control)
    bodies_outwards(actor, poses, velocities)


@kernel
def release(actor: Record, world: Surroundings) -> None:
    """Hand a physical actor back to its animation."""
    animation = actor.animation
    animation.hurry, actor.fading = 1.0, FADING_TIME
    for index in range(len(actor.control.reflexes)):
        actor.control.reflexes[index].weight = 0.0
    put_vec(animation.intent.position, vec(animation.position))
    put_vec(actor.control.assist_force, ZERO)
    put_vec(actor.control.assist_torque, ZERO)
    carry_on(actor, world, animation.rise[0])


@kernel
def carry_on(actor: Record, world: Surroundings, floor: float) -> None:
    """Make the animation start from the shown pose, less what it is going to add to its clip's."""
    animation, rig = actor.animation, actor.rig
    copy_pose(actor.pose, animation.pose)
    put_vec(animation.pose.hips, vec(actor.pose.hips) - hips_shift(rig, quat(actor.pose.rotations[0])))
    adopt(animation, rig, world.motions.frames, animation.pose, floor)
    animation.bearing = 0.0
