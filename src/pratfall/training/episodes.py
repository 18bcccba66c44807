"""Many bodies in the solver, each alone on its plot. A subclass says what their episodes are."""

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pratfall.character import Character
from pratfall.control.gains import default_gains
from pratfall.control.get_ups import get_up_clips
from pratfall.control.reflexes.reacting import draw_temperament
from pratfall.control.surroundings import Surroundings
from pratfall.maths.arrays import Floats
from pratfall.maths.lanes import LANES, aligned
from pratfall.model.humanoid import SEGMENT_COUNT
from pratfall.model.policy import Singles
from pratfall.model.scenery import Ground
from pratfall.model.skills import Skill
from pratfall.motion.database import Motions
from pratfall.motion.terrain_grid import lay_terrain
from pratfall.physics.engine import CONTACT_HERTZ, IMPACT_SUBSTEPS, SUBSTEPS
from pratfall.sim.actor_kernels import Drives
from pratfall.sim.core.state import ACTOR
from pratfall.training.bodies import build_of, vary
from pratfall.training.grounds import draw_plot
from pratfall.training.kernels import FELL, PUSH_STEPS, ROSE, Batch, read_observations, step_batch
from pratfall.training.solver.collision import PROBES
from pratfall.training.solver.state import GROUP, lanes_of
from pratfall.training.solver.step import put_bodies
from pratfall.training.state import EPISODE, SECRET
from pratfall.training.tracking_rewards import remember

EPISODE_STEPS = 300
SPACING = 40.0  # m
VARIED = 0.5  # share of the episodes with other soles, masses and motors
LATE = 0.1  # share of the episodes whose actions take effect a tick late
DIRECTED = 0.12  # share of the episodes in which the temperament's strength is drawn from STRENGTHS
STRENGTHS = 0.6, 1.5  # factors on the body's strength
OTHER_SUBSTEPS = (6, 13)  # the range of substeps in a tick, for a batch that does not use SUBSTEPS
NEVER = 10**9  # a step that no episode reaches


class Result(NamedTuple):
    rewards: Floats
    terms: Floats  # (body, term)
    fell: NDArray[np.bool_]
    timed_out: NDArray[np.bool_]
    rose: NDArray[np.bool_]  # which also ends an episode


class Episodes:
    """Each body keeps its plot of ground and its build. Spare ones fill the last group's lanes."""

    skill: ClassVar[Skill]
    terms: ClassVar[Mapping[str, tuple[float, float]]]
    kinds: ClassVar[Mapping[str, float]]  # of plots, with their shares

    def __init__(
        self,
        count: int,
        random: np.random.Generator,
        cast: Sequence[Character],
        motions: Motions,
        assist: float,
    ) -> None:
        self.count, self._random, self._serials = count, random, itertools.count(1)
        self.batch = _empty_batch(math.ceil(count / LANES), random)
        self.rows, count = self.batch.episodes, len(self.batch.episodes)
        self._builds = [build_of(cast[index]._figure) for index in random.integers(len(cast), size=count)]
        # Evenly spread, so that every rollout has its share of each kind.
        shares = (np.arange(count) + random.random()) / self.count % 1
        kinds, across = (
            np.searchsorted(np.cumsum(list(self.kinds.values())), shares),
            math.ceil(math.sqrt(count)),
        )
        places = (np.array(divmod(np.arange(count), across)).T - across // 2 + 0.5) * SPACING  # none at 0, 0
        self.plots = [
            draw_plot(x, z, list(self.kinds)[kind], min(1.15 * rig["size"], 1.0), random)
            for (x, z), kind, (rig, _) in zip(places.tolist(), kinds, self._builds, strict=True)
        ]
        shoved = np.array([plot.kind == "shoves" for plot in self.plots]).reshape(-1, LANES)
        self.batch.substeps[shoved.any(1)] = IMPACT_SUBSTEPS
        terrain = lay_terrain(Ground(0.0), [prop for plot in self.plots for prop in plot.props])
        self._world = Surroundings(motions, get_up_clips(), terrain, np.zeros((0, 2, 3)), 0, assist)
        self._gains = default_gains()
        self.restart(range(count))

    def restart(self, bodies: Iterable[int]) -> None:
        batch = self.batch
        for body in map(int, bodies):
            self._renew(body)
            self._begin(body)
            put_bodies(batch.groups[body // LANES], body % LANES, batch.poses[body], batch.velocities[body])
            remember(batch.actors[body], self.rows[body]["memory"])

    def bytes_by_body(self) -> list[NDArray[np.uint8]]:
        """Views of all the state that is not in the solver's lanes."""
        batch, count = self.batch, self.count
        rows = batch.actors, batch.episodes, batch.poses, batch.velocities
        return [each[:count].reshape(count, -1).view(np.uint8) for each in rows]

    def observations(self) -> tuple[Singles, Singles]:
        """The policy's, and those that only a critic may have."""
        values, secrets = np.empty((self.count, self.skill.ends[0]), np.float32), np.empty(self.count, SECRET)
        read_observations(self.batch, self._world, values, secrets)
        return values, secrets[:, None].view(np.float32)

    def step(self, actions: Floats | Singles) -> Result:
        rows, count = self.rows, self.count
        for body in np.flatnonzero(rows["next_order"]["step"] <= rows["steps"]).tolist():
            self._command(body)
        given, terms = (
            np.zeros((len(rows), self.skill.ends[1]), np.float32),
            np.zeros((len(rows), len(self.terms))),
        )
        given[:count], outcomes = actions, np.empty(len(rows), np.int64)
        step_batch(self.batch, self._world, self._gains, given, terms, outcomes)
        for body in np.flatnonzero(rows["push"]["step"] + PUSH_STEPS == rows["steps"]).tolist():
            self._plan_push(body)
        self.restart(count + np.flatnonzero(outcomes[count:]))
        terms, outcomes = np.fmax(terms[:count], 0), outcomes[:count]
        fell, timed_out = outcomes == FELL, (rows["steps"][:count] >= EPISODE_STEPS) & (outcomes == 0)
        return Result((terms * self._shares()).sum(1) * ~fell, terms, fell, timed_out, outcomes == ROSE)

    def _shares(self) -> Floats:
        """Of each term in the reward, for all the bodies or for each."""
        return np.array([share for share, _ in self.terms.values()])

    def _begin(self, body: int) -> None:
        """Fill in its actor, its poses and its velocities."""
        raise NotImplementedError

    def _command(self, body: int) -> None:
        """Give it the order that is due, and plan the next."""
        raise NotImplementedError

    def _plan_push(self, body: int) -> None:
        """The one after that which has just ended."""
        raise NotImplementedError

    def _renew(self, body: int) -> None:
        """A new person of the same build."""
        batch, random, (group, lane) = self.batch, self._random, divmod(body, LANES)
        for rows in (batch.actors, batch.episodes):
            rows[body : body + 1].view(np.uint8).fill(0)
        actor, episode = batch.actors[body], batch.episodes[body]
        actor["rig"], lanes_of(batch.groups)[group, lane] = self._builds[body]
        draw_temperament(actor["control"], random)
        if random.random() < DIRECTED:
            actor["control"]["temperament"]["strength"] = random.uniform(*STRENGTHS)
        solving = (
            vary(batch.groups[group], lane, random) if random.random() < VARIED else (1, 1, CONTACT_HERTZ)
        )
        episode["stiffness"], episode["damping"], episode["contact_hertz"] = solving
        episode["serial"], episode["level"] = next(self._serials), not self.plots[body].props
        episode["late"], episode["clip"] = random.random() < LATE, -1
        episode["order"]["step"], episode["next_order"]["step"] = -1, NEVER
        episode["push"]["step"], episode["struck"] = NEVER, -NEVER


def _empty_batch(groups: int, random: np.random.Generator) -> Batch:
    count, substeps = groups * LANES, int(random.integers(*OTHER_SUBSTEPS))
    poses, velocities = (np.zeros((count + 1, SEGMENT_COUNT, width), np.float32) for width in (7, 6))
    drives = Drives(*(np.zeros((SEGMENT_COUNT, *shape), np.float32) for shape in ([4], [], [6])))
    rows = np.zeros(count, ACTOR), np.zeros(count, EPISODE), aligned(groups, GROUP)
    substeps = substeps if random.random() < VARIED / 2 else SUBSTEPS
    return Batch(*rows, poses, velocities, drives, np.zeros(PROBES), np.full(groups, substeps))
