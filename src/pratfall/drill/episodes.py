"""Many bodies in one world with no helper, each in an episode of random commands and pushes."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pratfall.character import Character, people
from pratfall.control.state import STEP
from pratfall.drill.rewards import TERMS
from pratfall.drill.stepping import give_actions, read_senses, read_terms, rehearse
from pratfall.maths.arrays import Floats
from pratfall.model.policy import DECISION_TICKS, SENSE_COUNT, Singles
from pratfall.model.recording import TICK, TICK_RATE
from pratfall.sim.actor import Actor
from pratfall.sim.world import World
from pratfall.storage import PathLike

STEP_TIME = DECISION_TICKS * TICK
EPISODE_STEPS = 150
CAST, CAST_SEED = 96, 1300  # the reports use other seeds
SPACING = 40.0  # m
PUSHES = (0.6, 2.0)  # N·s/kg
PUSHED_AT = ("chest", "chest", "chest", "spine", "hips")
# Each is a range in s.
FIRST_PUSH, BETWEEN_PUSHES, BETWEEN_COMMANDS, REHEARSAL = (0.2, 0.8), (1.8, 3.0), (3.0, 9.0), (1.5, 2.7)


@cache
def usual_cast() -> tuple[Character, ...]:
    return tuple(people(CAST, CAST_SEED))


class Result(NamedTuple):
    rewards: Floats
    terms: Floats  # (body, term)
    fell: NDArray[np.bool_]
    timed_out: NDArray[np.bool_]


@dataclass
class _Episode:
    actor: Actor
    facing: float
    next_push: float
    next_command: float = 0.0
    steps: int = 0


class Drill:
    """Body `k` is always in the world's slot `k`."""

    def __init__(
        self,
        count: int,
        random: np.random.Generator,
        cast: Sequence[Character],
        motion: PathLike | None,
        pushes: tuple[float, float] = PUSHES,
    ) -> None:
        self.world = World(int(random.integers(2**63)), assist=0, motion=motion, policy=False)
        self.pushes_given = 0
        self._random, self._cast, self._pushes = random, cast, pushes
        self._across, self._sim = math.ceil(math.sqrt(count)), self.world._sim
        self._sim.table.reserve(count)
        self._episodes = [self._new_episode(body) for body in range(count)]

    def restart(self, bodies: Iterable[int]) -> None:
        for body in bodies:
            self.world.remove(self._episodes[body].actor)
            self._episodes[body] = self._new_episode(body)

    def senses(self) -> tuple[Singles, Singles]:
        """And for each body, the share of its next action that will take effect."""
        count = len(self._episodes)
        found = np.empty((count, SENSE_COUNT), np.float32), np.empty(count, np.float32)
        read_senses(self._sim.table.rows, *found)
        return found

    def step(self, actions: Floats | Singles) -> Result:
        give_actions(self._sim.table.rows, np.array(actions, np.float32, order="C"))
        for episode in self._episodes:
            if episode.next_command <= episode.steps * STEP_TIME:
                self._command(episode)
            if episode.next_push <= episode.steps * STEP_TIME:
                self._push(episode)
            episode.steps += 1
        self.world.run(STEP_TIME)
        read_terms(self._sim.table.rows, terms := np.empty((len(actions), len(TERMS))))
        fell = self._sim.table.rows["control"]["mode"][: len(actions)] > STEP
        late = np.array([episode.steps >= EPISODE_STEPS for episode in self._episodes])
        return Result((terms @ list(TERMS.values())) * ~fell, terms, fell, late & ~fell)

    def _new_episode(self, body: int) -> _Episode:
        random, sim = self._random, self._sim
        x, z = (np.array(divmod(body, self._across)) - (self._across - 1) / 2) * SPACING
        facing, character = (
            random.uniform(-math.pi, math.pi),
            self._cast[int(random.integers(len(self._cast)))],
        )
        actor = self.world.spawn(character, (x, 0, z), facing=facing, tier="near", name=f"body {body}")
        self._command(episode := _Episode(actor, facing, random.uniform(*FIRST_PUSH)), turning=False)
        sim.ragdolls.release(body)
        sim.table.rows[body]["fading"] = 0
        rehearse(sim.table.rows[body], sim.table.surroundings, round(random.uniform(*REHEARSAL) * TICK_RATE))
        sim.ragdolls.attach(body)
        sim.table.mark(body)
        return episode

    def _command(self, episode: _Episode, turning: bool = True) -> None:
        """Mostly a walk. Else it stands, or steps back or aside."""
        random, bearing = self._random, 0.0
        kind, speed = random.random(), random.uniform(0.7, 1.6)
        if kind < 0.2:
            speed = 0.0
        elif kind < 0.28:
            speed, bearing = random.uniform(0.3, 0.7), random.uniform(0.25, 1.75) * math.pi
        if turning and random.random() < 0.5:
            episode.facing += random.uniform(-1, 1) ** 3 * math.pi
        episode.actor.move(_along(episode.facing + bearing, speed), facing=episode.facing)
        episode.next_command += random.uniform(*BETWEEN_COMMANDS)

    def _push(self, episode: _Episode) -> None:
        random, actor = self._random, episode.actor
        impulse = random.uniform(*self._pushes) * actor.character.ragdoll.mass
        actor.push(_along(random.uniform(0, math.tau), impulse), PUSHED_AT[random.integers(len(PUSHED_AT))])
        episode.next_push += random.uniform(*BETWEEN_PUSHES)
        self.pushes_given += 1


def _along(heading: float, length: float) -> tuple[float, float, float]:
    return math.sin(heading) * length, 0.0, math.cos(heading) * length
