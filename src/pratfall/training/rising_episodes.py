"""Episodes of getting up: from how a fall has left a body, or from some way into the clip."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from pratfall.character import Character
from pratfall.control.get_ups import CRAWL, FRONT
from pratfall.control.modes import enter
from pratfall.control.rising import begin_rising, clip_pose, rise_from
from pratfall.control.sensing import clearance, lie_of_ground
from pratfall.control.state import RISE
from pratfall.control.surroundings import Surroundings, seen_from
from pratfall.control.wounds import mend
from pratfall.maths.arrays import Floats
from pratfall.maths.inference import infer_all, network_of
from pratfall.maths.kernel import allocating
from pratfall.maths.placements import put_placement
from pratfall.maths.rotations import IDENTITY, about_y, put_quat, quat
from pratfall.maths.vectors import ZERO, Vec, put_vec, vec
from pratfall.model.humanoid import ARM_GROUP, BONE_COUNT, LEG_GROUP, SEGMENT_COUNT
from pratfall.model.policy import Singles
from pratfall.model.skills import SKILLS
from pratfall.motion.database import Database
from pratfall.motion.feet import tilt_of
from pratfall.sim.core.poses import copy_pose
from pratfall.sim.core.state import ActorRow
from pratfall.sim.ragdolls.handover import to_ragdoll
from pratfall.sim.ragdolls.policy import our_policy
from pratfall.training.episodes import NEVER, Episodes, Result
from pratfall.training.falling_episodes import FallingEpisodes
from pratfall.training.kernels import floor_at
from pratfall.training.orders import along, plan_push
from pratfall.training.rising_rewards import TERMS, stance_of
from pratfall.training.tracking_episodes import WORST_WOUND
from pratfall.training.tracking_rewards import STEP_TIME

LYING = 0.7  # share of the episodes that begin as a fall left the body, and not part way into the clip
PUSHED = 0.25  # share of the episodes
LAME = 0.12  # share of the episodes in which parts may be wounded
MAIMED = 0.04  # share of the episodes with an arm lost
CRAWLING = 0.2  # share of the episodes
CRIPPLED = 0.2  # share of the crawlers with a leg too hurt to stand on
RISING_AFTER = 0.4  # share of a crawler's later commands that tell it to get up
CRAWLING_SPEEDS = (-0.1, 0.7)  # m/s, of which a negative one is a halt
WAITS = (1.5, 4.0)  # s between a crawler's commands
PUSHES = (0.05, 0.45)  # N·s/kg
BETWEEN_PUSHES = (0.3, 2.5)  # s
WORTH = 50.0  # of being up, in steps' rewards
LEAST_WORTH = 0.55  # share of WORTH that the worst stance gets
FALLS = 12  # how many sets of lying poses there are
FALLERS = 128  # bodies that are let fall to make one set
FALLING_STEPS = 100  # steps for which they are simulated


class RisingEpisodes(Episodes):
    skill, terms = SKILLS["rising"], TERMS
    kinds = {"level": 0.62, "slopes": 0.22, "stairs": 0.16}  # noqa: RUF012

    def __init__(
        self,
        count: int,
        random: np.random.Generator,
        cast: Sequence[Character],
        database: Database,
        assist: float,
    ) -> None:
        self._lying = lying_poses(int(random.integers(FALLS)), tuple(cast), database)
        super().__init__(count, random, cast, database.motions, assist)

    def step(self, actions: Floats | Singles) -> Result:
        result = super().step(actions)
        for body in np.flatnonzero(result.rose).tolist():
            result.rewards[body] = WORTH * (
                LEAST_WORTH + (1 - LEAST_WORTH) * stance_of(self.batch.actors[body])
            )
        return result

    def _begin(self, body: int) -> None:
        batch, random, plot, world = self.batch, self._random, self.plots[body], self._world
        actor, crawling, frame = batch.actors[body], random.random() < CRAWLING, -1
        clip = int(random.integers(CRAWL + crawling))
        injuries = actor["control"]["injuries"]
        actor["control"]["rising"]["failures"] = random.integers(4)  # so that every build tries both ways
        if random.random() < LAME:
            injuries["wounds"]["damage"] = random.uniform(0, WORST_WOUND, LEG_GROUP + 2) * (
                random.random(LEG_GROUP + 2) < 0.3
            )
        if random.random() < MAIMED:
            injuries["lost"][side := random.integers(2)] = True
            injuries["wounds"][ARM_GROUP + side]["damage"] = 1
        if random.random() > LYING or clip == CRAWL:
            frame = int(random.integers(world.get_ups[clip, 0]["remaining"]))
        if crawling and random.random() < CRIPPLED and (frame < 0 or clip == CRAWL):
            injuries["wounds"][LEG_GROUP + random.integers(2)]["damage"] = 1
        elif crawling and random.random() < 0.5:
            clip = FRONT + clip % 2
            frame = int(world.get_ups[clip, 0]["remaining"])
        x, z = (plot.x, plot.z + random.uniform(-1, 1) * (plot.reach + 0.3)) if plot.props else (0.0, 0.0)
        at, lying = Vec(x, floor_at(world, x, z), z), self._lying[random.integers(len(self._lying))]
        heading = random.uniform(-math.pi, math.pi)
        lay_down(actor, world, at, heading, lying, clip, frame, batch.poses[body], batch.velocities[body])
        self.rows[body]["mode"] = RISE
        if crawling:
            self._command(body)
        if random.random() < PUSHED:
            self._plan_push(body)

    def _command(self, body: int) -> None:
        """Of a crawler. In time it is told to get up."""
        random, actor, episode = self._random, self.batch.actors[body], self.rows[body]
        control, wait = actor["control"], random.uniform(*WAITS) / STEP_TIME
        control["crawling"] = (
            not episode["steps"] or control["injuries"]["floored"] or random.random() > RISING_AFTER
        )
        speed = max(random.uniform(*CRAWLING_SPEEDS), 0) * actor["rig"]["slowness"]
        actor["animation"]["intent"]["wanted_velocity"] = along(
            control["rising"]["heading"] + random.normal(0, 1), speed
        )
        episode["next_order"]["step"] = episode["steps"] + wait if control["crawling"] else NEVER

    def _plan_push(self, body: int) -> None:
        random, slowness = self._random, self._builds[body][0]["slowness"]
        plan_push(self.rows[body], random.uniform(*BETWEEN_PUSHES), random.uniform(*PUSHES), slowness, random)
        self.rows[body]["push"]["lift"] = 0


@lru_cache(maxsize=FALLS)
def lying_poses(seed: int, cast: tuple[Character, ...], database: Database) -> Floats:
    """(pose, bone, 4): how bodies lie on level ground, once they have been pushed over or have tripped."""
    episodes, policy = (
        FallingEpisodes(FALLERS, np.random.default_rng(seed), cast, database),
        our_policy("falling"),
    )
    control, waiting, found = episodes.batch.actors["control"], episodes.rows["level"].copy(), []
    network, actions = (
        network_of(policy.weights, policy.biases),
        np.empty((FALLERS, policy.ends[1]), np.float32),
    )
    for _ in range(FALLING_STEPS):
        infer_all(network, episodes.observations()[0], actions)
        episodes.step(actions)
        down = waiting & (control["mode"] == RISE)
        found.append(control["rising"]["start"][down])
        waiting &= ~down
    return np.concatenate(found)


@allocating
def lay_down(
    actor: ActorRow,
    shared: Surroundings,
    at: Vec,
    heading: float,
    lying: Floats,
    clip: int,
    frame: int,
    poses: Floats,
    velocities: Floats,
) -> None:
    """At rest, and just touching the ground: at that frame of the clip or, if it is negative, as `lying`."""
    control, pose, rig, world = actor.control, actor.pose, actor.rig, seen_from(shared, actor.outlook)
    put_placement(actor.outlook.in_world, ZERO, IDENTITY)
    mend(control, actor.animation)
    actor.physical, control.mode = True, RISE
    control.rising.clip, control.rising.frame, control.rising.heading = clip, max(frame, 0), heading
    put_vec(control.slope, lie_of_ground(world.terrain, at))
    clip_pose(control, pose, rig, world.get_ups)
    for bone in range(BONE_COUNT if frame < 0 else 0):
        turn = IDENTITY if bone else tilt_of(vec(control.slope)) * about_y(heading)
        put_quat(pose.rotations[bone], turn * quat(lying[bone]))
    put_vec(pose.hips, Vec(at.x, at.y + 2.0 * rig.size, at.z))
    for _ in range(4):
        copy_pose(pose, actor.pose_before)
        copy_pose(pose, actor.animation.pose)
        to_ragdoll(actor, shared, poses, velocities)
        lowest = math.inf
        for index in range(SEGMENT_COUNT):
            lowest = min(lowest, clearance(control, rig, world.terrain, index))
        pose.hips[1] -= lowest
    enter(control, RISE)
    if frame < 0:
        begin_rising(control, rig, world.get_ups)
    else:
        rise_from(control, world.get_ups, clip, frame)
