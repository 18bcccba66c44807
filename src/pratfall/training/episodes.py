"""Many bodies in one world with no helper, each in an episode of random commands, clips and pushes."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pratfall.character import Character
from pratfall.maths.arrays import Floats, Records
from pratfall.maths.vectors import Vec
from pratfall.model.humanoid import CHEST, PELVIS
from pratfall.model.policy import Singles
from pratfall.model.recording import TICK_RATE
from pratfall.model.tracking import OBSERVATION, OBSERVATION_COUNT
from pratfall.motion.database import ClipEntry
from pratfall.physics.engine import Solver
from pratfall.sim.animation.placement import place
from pratfall.sim.world import World
from pratfall.storage import PathLike
from pratfall.training.bodies import varied
from pratfall.training.gestures import gesture
from pratfall.training.grounds import KINDS, Plot, lay_plot
from pratfall.training.kernels import (
    EPISODE,
    PUSH_STEPS,
    SECRET,
    end_step,
    floor_at,
    give_actions,
    read_observations,
    rehearse,
)
from pratfall.training.rewards import SHARES, STEP_TIME, TERMS, remember

EPISODE_STEPS = 300
SPACING = 40.0  # m
PUSHES = (0.3, 2.0)  # N·s/kg
PUSHED_AT = (CHEST, CHEST, CHEST, PELVIS + 1, PELVIS)
# Shares of the episodes, or of the bodies.
PUSHED, PLAYING, GESTURING, VARIED, LATE = 0.5, 0.25, 0.12, 0.5, 0.15
SUBSTEPS, CONTACT_HERTZES = (6, 12), (20.0, 100.0)
# Each is a range in s.
FIRST_PUSH, BETWEEN_PUSHES, BETWEEN_COMMANDS, REHEARSAL = (0.3, 2.5), (1.8, 4.0), (0.4, 5.0), (0.05, 2.0)
GESTURES, NEVER = 3, 10**9


class Result(NamedTuple):
    rewards: Floats
    terms: Floats  # (body, term)
    fell: NDArray[np.bool_]
    timed_out: NDArray[np.bool_]


class Episodes:
    """Body `k` is always in the world's slot `k`, and on its own plot of ground."""

    def __init__(
        self,
        count: int,
        random: np.random.Generator,
        cast: Sequence[Character],
        motion: PathLike | None,
        pushes: tuple[float, float] = PUSHES,
        clips: Sequence[Records] = (),
    ) -> None:
        self.world = World(int(random.integers(2**63)), assist=0, motion=motion, policy=False)
        self._sim, self._random, self._pushes = self.world._sim, random, pushes
        self._sim.tracking, self.rows, self._plots = True, np.zeros(count, EPISODE), list[Plot]()
        solver = Solver(int(random.integers(*SUBSTEPS)), math.exp(random.uniform(*np.log(CONTACT_HERTZES))))
        solver = solver if random.random() < VARIED else Solver()
        # An episode ends before a body lands, and one fast body would split the tick for all.
        self._sim.physics.solver = solver._replace(splitting=False)
        self._sim.table.reserve(count)
        across = math.ceil(math.sqrt(count))
        chosen = [cast[index] for index in random.integers(len(cast), size=count)]
        chosen = [varied(each, random) if random.random() < VARIED else each for each in chosen]
        places = (np.array(divmod(np.arange(count), across)).T - (across - 1) / 2) * SPACING
        self._actors = [
            self.world.spawn(each, (x, 0, z), tier="near", name=f"body {body}")
            for body, (each, (x, z)) in enumerate(zip(chosen, places.tolist(), strict=True))
        ]
        self._sim.ragdolls.lay_out()
        self._fresh = self._sim.table.rows[:count].copy()
        # Evenly spread, so that every rollout has its share of each kind.
        kinds = np.searchsorted(np.cumsum(list(KINDS.values())), (np.arange(count) + random.random()) / count)
        for (x, z), kind, size in zip(places.tolist(), kinds, self._fresh["rig"]["size"], strict=True):
            self._plots.append(lay_plot(self.world, x, z, list(KINDS)[kind], min(1.15 * size, 1.0), random))
        self.rows["friction"] = [each.ragdoll.bodies[0].friction for each in chosen]
        standing = self._sim.clips.motions.frames[self._sim.clips.motions.rest_frame][None]
        self._gestures = [self._added(gesture(standing, 4 * TICK_RATE, random)) for _ in range(GESTURES)]
        self._clips = [self._added(frames) for frames in clips]
        self._sim.update_scenery()
        self.restart(range(count))

    def restart(self, bodies: Iterable[int]) -> None:
        for body in bodies:
            self._begin(int(body))

    def observations(self) -> tuple[Singles, Singles]:
        """The policy's, and those that only a critic may have."""
        values, table = np.empty((len(self.rows), OBSERVATION_COUNT), np.float32), self._sim.table
        secrets = np.empty(len(self.rows), SECRET)
        read_observations(
            table.rows, self.rows, table.surroundings, values.view(OBSERVATION)[:, 0], values, secrets
        )
        return values, secrets[:, None].view(np.float32)

    def step(self, actions: Floats | Singles) -> Result:
        rows, actors, given = self.rows, self._sim.table.rows, np.array(actions, np.float32, order="C")
        for body in np.flatnonzero(rows["next_command"] <= rows["steps"]).tolist():
            self._command(body)
        for body in np.flatnonzero(rows["next_push"] == rows["steps"]).tolist():
            impulse = Vec(*(rows["push"][body] * actors["rig"]["mass"][body]).tolist())
            self._sim.hits.push(body, PUSHED_AT[self._random.integers(len(PUSHED_AT))], impulse)
        for late in (False, True):
            give_actions(actors, rows, given, late)
            self.world.step()
        terms, fell = np.empty((len(rows), len(TERMS))), np.empty(len(rows), bool)
        end_step(actors, rows, terms, fell)
        for body in np.flatnonzero(rows["next_push"] + PUSH_STEPS == rows["steps"]).tolist():
            self._plan_push(body, BETWEEN_PUSHES)
        return Result((terms @ SHARES) * ~fell, terms, fell, (rows["steps"] >= EPISODE_STEPS) & ~fell)

    def _added(self, frames: Records) -> ClipEntry:
        table, library = self._sim.table, self._sim.clips
        entry = library.added("", frames, ())
        table.surroundings = table.surroundings._replace(motions=library.motions)
        return entry

    def _begin(self, body: int) -> None:
        sim, random, plot, episode = self._sim, self._random, self._plots[body], self.rows[body]
        sim.hits.forget(body)
        sim.table.rows[body] = self._fresh[body]
        row, way = sim.table.rows[body], random.choice((-1, 1))
        # Most start short of their plot's middle, and head across it.
        x, z = plot.x + random.uniform(-2, 2), plot.z - way * random.uniform(-0.5, 1) * (plot.reach + 2)
        facing = math.remainder(math.pi * (way < 0) + random.normal(0, 0.25), math.tau)
        if plot.kind != "stairs" and random.random() > 0.6:
            facing = random.uniform(-math.pi, math.pi)
        scenery, frame = sim.table.surroundings, int(random.choice(self.world._idle_frames))
        place(row, scenery, sim.vehicles.rows, Vec(x, floor_at(scenery, x, z), z), facing, frame)
        episode["steps"], episode["late"], episode["clip"] = 0, random.random() < LATE, -1
        ticks = round(random.uniform(*REHEARSAL) * TICK_RATE)
        if self._clips and plot.kind == "level" and random.random() < PLAYING / KINDS["level"]:
            episode["clip"] = random.integers(len(self._clips))
            ticks = 2 if random.random() < 0.6 else min(ticks, self._clips[episode["clip"]].count // 2)
        self._command(body, turning=False)
        if random.random() < GESTURING:
            self._play(body, "upper", self._gestures[random.integers(GESTURES)])
        rehearse(row, scenery, ticks)
        sim.ragdolls.reset(body)
        sim.table.mark(body)
        remember(row, episode["memory"])
        episode["next_push"] = NEVER
        if random.random() < PUSHED * (1 if plot.kind == "level" and episode["clip"] < 0 else 0.4):
            self._plan_push(body, FIRST_PUSH)

    def _play(self, body: int, part: str, clip: ClipEntry) -> None:
        script = self._sim.table.rows[body]["animation"][part]
        script["first"] = script["frame"] = clip.first
        script["last"], script["active"], script["loop"] = clip.first + clip.count - 1, True, part == "upper"
        script["begun"] = False

    def _command(self, body: int, turning: bool = True) -> None:
        random, episode, row = self._random, self.rows[body], self._sim.table.rows[body]
        if episode["clip"] >= 0:  # after each clip, it has a moment in which to stop
            episode["clip"] = random.integers(len(self._clips)) if turning else episode["clip"]
            self._play(body, "whole", clip := self._clips[episode["clip"]])
            seconds = clip.count / TICK_RATE * row["rig"]["slowness"] + random.uniform(1, 2.5)
            episode["next_command"] = episode["steps"] + seconds / STEP_TIME
            return
        level, facing = self._plots[body].kind == "level", float(row["animation"]["intent"]["wanted_heading"])
        speed, bearing = _stick(random, level)
        if turning and random.random() < (0.7 if level else 0.25):
            turn = random.uniform(-1, 1)
            facing += math.pi * (turn if random.random() < 0.6 else turn**3)
        self._actors[body].move(_along(facing + bearing, speed * row["rig"]["slowness"]), facing=facing)
        seconds = math.exp(random.uniform(*np.log(BETWEEN_COMMANDS)))
        seconds += 3 * (not level) + 1.5 * (speed == 0)  # time to cross the plot, and to come to rest
        episode["next_command"] = episode["steps"] + seconds / STEP_TIME

    def _plan_push(self, body: int, wait: tuple[float, float]) -> None:
        random, episode = self._random, self.rows[body]
        strength = random.uniform(*self._pushes) * (1 if self._plots[body].kind == "level" else 0.6)
        episode["push"] = _along(random.uniform(0, math.tau), strength * self._fresh["rig"]["slowness"][body])
        episode["next_push"] = episode["steps"] + 1 + random.uniform(*wait) / STEP_TIME


def _stick(random: np.random.Generator, level: bool) -> tuple[float, float]:
    """A speed, and its bearing from the facing. Mostly a walk or a run. Else it stands, or steps aside."""
    kind = random.random()
    if kind < (0.2 if level else 0.12):
        return 0.0, 0.0
    if kind < (0.3 if level else 0.17):
        return random.uniform(0.3, 1.0), random.uniform(0.1, 1.9) * math.pi
    if kind < (0.62 if level else 0.88):
        return random.uniform(0.2 if level else 0.5, 2.0), 0.0
    return random.uniform(2.0, 4.4), 0.0


def _along(heading: float, length: float) -> tuple[float, float, float]:
    return math.sin(heading) * length, 0.0, math.cos(heading) * length
