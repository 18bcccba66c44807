"""Many bodies with no helper, each alone in an episode of random commands, clips and pushes."""

import itertools
import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pratfall.character import Character
from pratfall.control.gains import default_gains
from pratfall.control.get_ups import get_up_clips
from pratfall.control.reflexes.reacting import draw_temperament
from pratfall.control.surroundings import Surroundings
from pratfall.maths.arrays import Floats, Records
from pratfall.maths.lanes import LANES, aligned
from pratfall.maths.vectors import Vec
from pratfall.model.humanoid import LEG_GROUP, SEGMENT_COUNT
from pratfall.model.policy import Singles
from pratfall.model.recording import TICK_RATE
from pratfall.model.scenery import Ground
from pratfall.model.tracking import ACTION_COUNT, OBSERVATION, OBSERVATION_COUNT
from pratfall.motion.database import Database, idle_frames
from pratfall.motion.gait_variation import draw_manners
from pratfall.motion.terrain_grid import lay_terrain
from pratfall.motion.vehicle_state import VEHICLE
from pratfall.physics.engine import CONTACT_HERTZ, SUBSTEPS
from pratfall.sim.actor_kernels import Drives
from pratfall.sim.animation.clip_library import ClipLibrary
from pratfall.sim.animation.placement import place
from pratfall.sim.core.state import ACTOR
from pratfall.sim.ragdolls.handover import to_ragdoll
from pratfall.training.bodies import build_of, vary
from pratfall.training.gestures import gesture
from pratfall.training.grounds import KINDS, draw_plot
from pratfall.training.kernels import (
    PUSH_STEPS,
    Batch,
    floor_at,
    read_observations,
    rehearse,
    step_batch,
    take_order,
)
from pratfall.training.orders import RESTLESSNESS, plan_order, plan_push
from pratfall.training.rewards import SHARES, STEP_TIME, TERMS, remember
from pratfall.training.solver.state import GROUP, lanes_of
from pratfall.training.solver.step import put_bodies
from pratfall.training.state import EPISODE, SECRET

EPISODE_STEPS = 300
SPACING = 40.0  # m
PUSHES = (0.3, 1.8)  # N·s/kg
# Shares of the episodes.
PUSHED, PLAYING, GESTURING, VARIED, LATE, LAME = 0.85, 0.18, 0.1, 0.5, 0.1, 0.05
OTHER_SUBSTEPS, WORST_WOUND = (6, 12), 0.6
FIRST_PUSH, BETWEEN_PUSHES, REHEARSAL = (0.2, 1.2), (1.7, 3.0), (0.05, 1.5)  # each is a range in s
GESTURES, NEVER, NO_VEHICLES = 4, 10**9, np.zeros(0, VEHICLE)


class Result(NamedTuple):
    rewards: Floats
    terms: Floats  # (body, term)
    fell: NDArray[np.bool_]
    timed_out: NDArray[np.bool_]


class Episodes:
    """Each body keeps its plot of ground and its build. Spare ones fill the last group's lanes."""

    def __init__(
        self,
        count: int,
        random: np.random.Generator,
        cast: Sequence[Character],
        database: Database,
        pushes: tuple[float, float] = PUSHES,
        clips: Sequence[Records] = (),
    ) -> None:
        self.count, self._random, self._pushes, self._serials = count, random, pushes, itertools.count(1)
        self.batch = _empty_batch(math.ceil(count / LANES), random)
        self.rows, count = self.batch.episodes, len(self.batch.episodes)
        self._builds = [build_of(cast[index]._figure) for index in random.integers(len(cast), size=count)]
        # Evenly spread, so that every rollout has its share of each kind.
        shares = (np.arange(count) + random.random()) / self.count % 1
        kinds, across = np.searchsorted(np.cumsum(list(KINDS.values())), shares), math.ceil(math.sqrt(count))
        places = (np.array(divmod(np.arange(count), across)).T - across // 2 + 0.5) * SPACING  # none at 0, 0
        self.plots = [
            draw_plot(x, z, list(KINDS)[kind], min(1.15 * rig["size"], 1.0), random)
            for (x, z), kind, (rig, _) in zip(places.tolist(), kinds, self._builds, strict=True)
        ]
        library, standing = ClipLibrary(database), database.motions.frames[database.motions.rest_frame][None]
        played = [*(gesture(standing, 4 * TICK_RATE, random) for _ in range(GESTURES)), *clips]
        first = library.added("", np.concatenate(played), ()).first
        ends = first + np.cumsum([0, *map(len, played)])
        self._spans, self._idle_frames = list(itertools.pairwise(ends.tolist())), idle_frames(database)
        terrain = lay_terrain(Ground(0.0), [prop for plot in self.plots for prop in plot.props])
        self._world = Surroundings(library.motions, get_up_clips(), terrain, np.zeros((0, 2, 3)), 0, 0.0, 0.0)
        self._top_speeds, self._gains = library.top_speeds[0], default_gains()
        self.restart(range(count))

    def restart(self, bodies: Iterable[int]) -> None:
        for body in bodies:
            self._begin(int(body))

    def observations(self) -> tuple[Singles, Singles]:
        """The policy's, and those that only a critic may have."""
        values, secrets = np.empty((self.count, OBSERVATION_COUNT), np.float32), np.empty(self.count, SECRET)
        read_observations(self.batch, self._world, values.view(OBSERVATION)[:, 0], values, secrets)
        return values, secrets[:, None].view(np.float32)

    def step(self, actions: Floats | Singles) -> Result:
        rows, count = self.rows, self.count
        given = np.zeros((len(rows), ACTION_COUNT), np.float32)
        given[:count], terms, fell = actions, np.empty((len(rows), len(TERMS))), np.empty(len(rows), bool)
        for body in np.flatnonzero(rows["next_order"]["step"] <= rows["steps"]).tolist():
            self._command(body)
        step_batch(self.batch, self._world, self._gains, given, terms, fell)
        for body in np.flatnonzero(rows["push"]["step"] + PUSH_STEPS == rows["steps"]).tolist():
            self._plan_push(body, BETWEEN_PUSHES)
        self.restart(count + np.flatnonzero(fell[count:]))
        terms, fell = np.fmax(terms[:count], 0), fell[:count]
        return Result((terms @ SHARES) * ~fell, terms, fell, (rows["steps"][:count] >= EPISODE_STEPS) & ~fell)

    def _begin(self, body: int) -> None:
        batch, random, plot, episode = self.batch, self._random, self.plots[body], self.rows[body]
        actor, level = batch.actors[body], plot.kind == "level"
        self._renew(body)
        # Most start short of their plot's middle, and head across it.
        way = 1 - 2 * int(random.integers(2))
        x, z = plot.x + random.uniform(-2, 2), plot.z - way * random.uniform(-0.5, 1) * (plot.reach + 2)
        facing = math.remainder(math.pi * (way < 0) + random.normal(0, 0.25), math.tau)
        if plot.kind != "stairs" and random.random() > 0.6:
            facing = random.uniform(-math.pi, math.pi)
        x, z = (x, z) if plot.props else (0.0, 0.0)
        at, frame = Vec(x, floor_at(self._world, x, z), z), int(random.choice(self._idle_frames))
        place(actor, self._world, NO_VEHICLES, at, facing, frame)
        ticks = round(random.uniform(*REHEARSAL) * TICK_RATE)
        if len(self._spans) > GESTURES and level and random.random() < PLAYING / KINDS["level"]:
            episode["clip"], ticks = 0, 2 if random.random() < 0.7 else ticks
        else:
            episode["restless"] = np.searchsorted(np.cumsum(RESTLESSNESS), random.random() * level)
            plan_order(episode, plot.kind, actor["rig"]["slowness"], random)
        self._command(body)
        if random.random() < GESTURING:
            self._play(body, "upper", int(random.integers(GESTURES)))
        rehearse(actor, episode, self._world, ticks)
        to_ragdoll(actor, self._world, batch.poses[body], batch.velocities[body])
        put_bodies(batch.groups[body // LANES], body % LANES, batch.poses[body], batch.velocities[body])
        actor["outlook"]["moved"] = actor["control"]["riding"] = plot.kind == "deck"
        remember(actor, episode["memory"])
        if random.random() < PUSHED * (
            1 if level and episode["clip"] < 0 and not episode["restless"] else 0.15
        ):
            self._plan_push(body, FIRST_PUSH)

    def _renew(self, body: int) -> None:
        """A new person of the same build."""
        batch, random, (group, lane) = self.batch, self._random, divmod(body, LANES)
        for rows in (batch.actors, batch.episodes):
            rows[body : body + 1].view(np.uint8).fill(0)
        actor, episode = batch.actors[body], batch.episodes[body]
        actor["rig"], lanes_of(batch.groups)[group, lane] = self._builds[body]
        actor["top_speeds"] = self._top_speeds
        draw_temperament(actor["control"], random)
        if random.random() < VARIED:
            actor["animation"]["manner"] = draw_manners(random, 1)[0]
        if random.random() < LAME:
            injuries = actor["control"]["injuries"]
            injuries["wounds"][LEG_GROUP + random.integers(2)]["damage"] = random.uniform(0, WORST_WOUND)
        batch.groups[group]["contact_hertz"][lane] = CONTACT_HERTZ
        factors = vary(batch.groups[group], lane, random) if random.random() < VARIED else (1, 1)
        episode["stiffness"], episode["damping"] = factors
        episode["serial"], episode["level"] = next(self._serials), not self.plots[body].props
        episode["late"], episode["clip"] = random.random() < LATE, -1
        episode["order"]["step"], episode["push"]["step"] = -1, NEVER

    def _play(self, body: int, part: str, clip: int) -> None:
        script, (first, end) = self.batch.actors[body]["animation"][part], self._spans[clip]
        script["first"] = script["frame"] = first
        script["last"], script["active"], script["loop"], script["begun"] = (
            end - 1,
            True,
            part == "upper",
            False,
        )

    def _command(self, body: int) -> None:
        random, episode, actor = self._random, self.rows[body], self.batch.actors[body]
        slowness = float(actor["rig"]["slowness"])
        if episode["clip"] >= 0:  # after each clip, it has a moment in which to stop
            episode["clip"] = clip = int(random.integers(GESTURES, len(self._spans)))
            self._play(body, "whole", clip)
            seconds = np.ptp(self._spans[clip]) / TICK_RATE * slowness + random.uniform(1, 2.5)
            episode["next_order"]["step"] = episode["steps"] + seconds / STEP_TIME
        else:
            take_order(self.batch, body)
            plan_order(episode, self.plots[body].kind, slowness, random)

    def _plan_push(self, body: int, wait: tuple[float, float]) -> None:
        random, episode, rig = self._random, self.rows[body], self._builds[body][0]
        steady = self.plots[body].kind == "level" and episode["clip"] < 0 and not episode["restless"]
        least, most = self._pushes
        strength = (least + (most - least) * random.triangular(0, 0.7, 1)) * (1 if steady else 0.5)
        plan_push(episode, random.uniform(*wait), strength, rig["slowness"], random)


def _empty_batch(groups: int, random: np.random.Generator) -> Batch:
    count, substeps = groups * LANES, int(random.integers(*OTHER_SUBSTEPS))
    poses, velocities = (np.zeros((count + 1, SEGMENT_COUNT, width), np.float32) for width in (7, 6))
    drives = Drives(*(np.zeros((SEGMENT_COUNT, *shape), np.float32) for shape in ([4], [], [6])))
    rows = np.zeros(count, ACTOR), np.zeros(count, EPISODE), aligned(groups, GROUP)
    return Batch(*rows, poses, velocities, drives, substeps if random.random() < VARIED / 2 else SUBSTEPS)
