"""The compiled parts of an episode: its start, and its steps."""

import math
from typing import NamedTuple

from pratfall.control.actions import decide
from pratfall.control.gains import Gains
from pratfall.control.sensing import foot_part, sense
from pratfall.control.state import DOWN, FALL, RISE, UPRIGHT
from pratfall.control.surroundings import Surroundings, seen_from, with_terrain
from pratfall.control.wounds import mend, wound
from pratfall.maths.arrays import Floats, Ints, Records
from pratfall.maths.kernel import inlined, kernel
from pratfall.maths.lanes import LANES
from pratfall.maths.placements import outwards
from pratfall.maths.records import Rows
from pratfall.maths.vectors import FORWARD, UP, Vec, capped, length, put_vec, vec, yawed
from pratfall.model.humanoid import FEET, SEGMENT_COUNT
from pratfall.model.recording import GRAVITY, TICK
from pratfall.model.tracking import DECISION_TICKS
from pratfall.motion.animate import animate
from pratfall.motion.terrain import Terrain, surface, viewed
from pratfall.physics.engine import IMPACT_HERTZ
from pratfall.sim.actor_kernels import Drives, drive_actor
from pratfall.sim.core.poses import copy_pose, show_animation
from pratfall.sim.core.state import ActorRow
from pratfall.sim.navigation.speed import choose_gait
from pratfall.sim.ragdolls.hits import PUSH_TICKS
from pratfall.sim.ragdolls.policy import is_unwary, observe_actor
from pratfall.sim.scenery.reference_frames import bodies_inwards, pivot_of, tilt_frame
from pratfall.sim.tiers.scheduler import SHAKEN_TIME
from pratfall.training.falling_rewards import judge_falling, note_blows
from pratfall.training.rising_rewards import judge_rising
from pratfall.training.solver.collision import collide_scenery, wall_gap
from pratfall.training.solver.state import THIGHS
from pratfall.training.solver.step import read_bodies, step_group
from pratfall.training.stagger_costs import catch_worth, stagger_cost, tumble_cost
from pratfall.training.state import EpisodeRow, OrderRow, SecretRow
from pratfall.training.tracking_rewards import STEP_TIME, judge, note_stub, note_tick, remember

NOTICE = 1.0  # s before a push or a command at which the critic hears of it
PUSH_STEPS = PUSH_TICKS // DECISION_TICKS
GOING, FELL, ROSE = range(3)  # the outcomes of a step
HARD_PUSH = 1.6  # m/s of the reference body
CATCHING = 27  # steps of the episode, after a hard push, in which footfalls are counted
SHORTEST_STEP = 0.2  # m that a foot must have moved for its footfall to count
STAGGERING = 45  # steps after a hard push, in which the stagger's costs are charged


class Batch(NamedTuple):
    """Body `k` is in lane `k % LANES` of group `k // LANES`."""

    actors: Records  # of ActorRow, EpisodeRow and GroupRow
    episodes: Records
    groups: Records
    poses: Floats  # (body, segment, 7) and (body, segment, 6), as the engine has them
    velocities: Floats
    drives: Drives  # room for one body's
    probes: Floats  # and for its contacts
    substeps: Ints  # of each group


@kernel
def floor_at(world: Surroundings, x: float, z: float) -> float:
    return surface(world.terrain, Vec(x, 100.0, z)).y


@kernel
def take_order(batch: Batch, body: int) -> None:
    episode = batch.episodes[body]
    episode.order = episode.next_order
    obey(batch.actors[body], episode.order, episode.order.turn)


@kernel
def obey(actor: ActorRow, order: OrderRow, turn: float) -> None:
    intent = actor.animation.intent
    intent.wanted_heading += turn
    put_vec(actor.command, yawed(FORWARD, intent.wanted_heading + order.bearing) * order.speed)


@kernel
def rehearse(actor: ActorRow, episode: EpisodeRow, shared: Surroundings, ticks: int) -> None:
    """Animate it alone for a while, with no physics."""
    world, actor.physical = seen_from(_around(shared, episode), actor.outlook), False
    mend(actor.control, actor.animation)
    for _ in range(ticks):
        choose_gait(actor, world.terrain)
        animate(actor.animation, actor.rig, world.motions, world.terrain)
        copy_pose(actor.pose, actor.pose_before)
        show_animation(actor)
    actor.physical = True


@kernel
def step_batch(
    batch: Batch, world: Surroundings, gains: Gains, actions: Floats, terms: Floats, outcomes: Ints
) -> None:
    for index in range(len(batch.groups)):
        group, first = batch.groups[index], index * LANES
        for tick in range(DECISION_TICKS):
            for body in range(first, first + LANES):
                if batch.episodes[body].late == tick:
                    decide(batch.actors[body].control, actions[body])
                _before_tick(batch, body, _around(world, batch.episodes[body]), gains, tick)
            step_group(group, batch.substeps[index])
            read_bodies(group, batch.poses[first:], batch.velocities[first:])
            for body in range(first, first + LANES):
                _after_tick(batch, body, _around(world, batch.episodes[body]), gains)
        for body in range(first, first + LANES):
            actor, episode = batch.actors[body], batch.episodes[body]
            seen = seen_from(_around(world, episode), actor.outlook)
            if episode.mode == RISE:
                judge_rising(actor, seen, episode.memory, terms[body])
            elif episode.mode == FALL:
                judge_falling(actor, seen, episode.memory, terms[body])
            else:
                judge(actor, episode.memory, terms[body])
                if episode.steps - episode.struck < STAGGERING:
                    episode.bonus -= (
                        stagger_cost(actor) if actor.control.mode == UPRIGHT else tumble_cost(actor)
                    )
            remember(actor, episode.memory)
            outcomes[body], sound = FELL, not math.isnan(terms[body].sum())
            episode.bonus = episode.bonus if sound else 0.0
            if sound and actor.control.mode == episode.mode:
                outcomes[body] = GOING
            elif sound and actor.control.mode == (DOWN if episode.mode == FALL else UPRIGHT):
                outcomes[body] = ROSE
            episode.steps += 1


@kernel
def read_observations(batch: Batch, world: Surroundings, values: Floats, secrets: Rows[SecretRow]) -> None:
    for body in range(len(values)):
        actor, episode, secret = batch.actors[body], batch.episodes[body], secrets[body]
        observe_actor(actor, _around(world, episode), values[body])
        heading = actor.control.rising.heading if episode.mode == RISE else actor.animation.heading
        wait = (episode.push.step - episode.steps) * STEP_TIME
        secret.push_nearness = max(1.0 - wait / NOTICE, 0.0)
        to_come = secret.push_nearness * (1.0 + min(wait, 0.0) / (PUSH_STEPS * STEP_TIME))
        put_vec(
            secret.push,
            yawed(vec(episode.push.change) + UP * episode.push.lift, -heading)
            * (to_come / actor.rig.slowness),
        )
        order, facing = episode.next_order, actor.animation.intent.wanted_heading
        secret.order_nearness = max(1.0 - (order.step - episode.steps) * STEP_TIME / NOTICE, 0.0)
        swerve = yawed(FORWARD, facing + order.turn + order.bearing) * order.speed - vec(actor.command)
        swerve = swerve / actor.rig.slowness + vec(order.pull) - vec(episode.pull)
        put_vec(secret.swerve, yawed(swerve, -heading) * secret.order_nearness)
        secret.friction, secret.late = batch.groups[body // LANES].friction[body % LANES], episode.late
        secret.damping, secret.stiffness = episode.damping, episode.stiffness


@inlined
def _around(world: Surroundings, episode: EpisodeRow) -> Surroundings:
    """With no props at all on a level plot, which saves looking for them."""
    grid, starts, tops, outlook = world.terrain
    return with_terrain(world, Terrain(grid, starts, tops[: 0 if episode.level else len(tops)], outlook))


@kernel
def _before_tick(batch: Batch, body: int, world: Surroundings, gains: Gains, tick: int) -> None:
    actor, episode, drives = batch.actors[body], batch.episodes[body], batch.drives
    group, lane, push = batch.groups[body // LANES], body % LANES, episode.push
    episode.bonus = episode.bonus if tick else 0.0
    if episode.order.turn_rate != 0.0:
        obey(actor, episode.order, episode.order.turn_rate * TICK)
    if push.step <= episode.steps:
        impulse, actor.shaken = vec(push.change) * actor.rig.mass, SHAKEN_TIME
        put_vec(group.bodies[push.segment].force[:, lane], impulse / (PUSH_TICKS * TICK))
        ordinary = episode.memory.ordinary_velocity
        put_vec(ordinary, vec(ordinary) + vec(push.change) / PUSH_TICKS)
        if length(vec(push.change)) > HARD_PUSH * actor.rig.slowness:
            episode.catches *= episode.struck >= push.step
            episode.struck = episode.steps
        if push.lift > 0.0 and push.step == episode.steps and tick == 0:
            group.origin[1, lane] += push.lift
            for index in range(SEGMENT_COUNT):
                batch.poses[body, index, 1] += push.lift
        if push.harm > 0.0 and push.step == episode.steps and tick == 0:
            wound(actor.control, actor.rig, push.segment, FORWARD * 0.1, impulse, push.harm)
    if actor.control.injuries.any:
        mend(actor.control, actor.animation)
    actor.outlook.unwary = is_unwary(actor)
    if episode.mode == UPRIGHT:
        choose_gait(actor, viewed(world.terrain, actor.outlook))
    drive_actor(actor, world, gains, drives)
    pelvis = group.bodies[0]
    put_vec(pelvis.force[:, lane], vec(pelvis.force[:, lane]) + vec(actor.control.assist_force))
    put_vec(pelvis.torque[:, lane], vec(actor.control.assist_torque))
    for joint in range(1, SEGMENT_COUNT):
        group.joints[joint].vigour[lane] = drives.strengths[joint - 1]
        for axis in range(4):
            group.joints[joint].target[axis, lane] = drives.targets[joint - 1, axis]
    # The solver works in the frame of the deck, whose acceleration is then a pull the other way.
    pull = vec(episode.pull) + capped(vec(episode.order.pull) - vec(episode.pull), episode.order.jerk * TICK)
    put_vec(episode.pull, pull)
    put_vec(group.gravity[:, lane], -UP * GRAVITY - pull)
    # A world splits the ticks in which a stumbler's foot lands, and its contacts are then stiffer.
    group.contact_hertz[lane] = IMPACT_HERTZ if actor.control.stumbling else episode.contact_hertz
    upright = actor.control.mode == UPRIGHT
    group.contacts[THIGHS].heeded[lane] = not upright
    poses, velocities = batch.poses[body], batch.velocities[body]
    collide_scenery(group, lane, actor.rig, world.terrain, poses, velocities, upright, batch.probes)


@kernel
def _after_tick(batch: Batch, body: int, world: Surroundings, gains: Gains) -> None:
    actor, episode, poses = batch.actors[body], batch.episodes[body], batch.poses[body]
    own, own_velocities = poses, batch.velocities[body]
    if actor.outlook.moved:
        tilt_frame(actor, outwards(actor.outlook.in_world, pivot_of(actor)), vec(episode.pull), gains.ride)
        own, own_velocities = batch.poses[-1], batch.velocities[-1]  # a spare row
        bodies_inwards(actor, poses, batch.velocities[body], own, own_velocities)
    sense(actor.control, actor.rig, viewed(world.terrain, actor.outlook), own, own_velocities)
    actor.shaken, actor.control.startled = actor.shaken - TICK, actor.control.startled - TICK
    note_tick(actor, episode.memory)
    if episode.mode == FALL:
        note_blows(actor, viewed(world.terrain, actor.outlook), episode.memory)
    for side in range(2):
        if not episode.level:
            note_stub(episode.memory, wall_gap(batch.groups[body // LANES], body % LANES, FEET[side]))
        if actor.control.touching[side] and actor.control.mode == UPRIGHT:
            ankle = vec(foot_part(actor.control, side).position)
            stride = length(ankle - vec(episode.footprints[side])) / actor.rig.size
            if stride > SHORTEST_STEP and episode.steps - episode.struck < CATCHING:
                episode.bonus += catch_worth(stride, episode.catches)
                episode.catches += 1
            put_vec(episode.footprints[side], ankle)
