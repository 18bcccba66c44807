"""Episodes of falling: from the moment at which our tracking policy has lost a body, until it is at rest."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from pratfall.character import Character
from pratfall.control.state import CATCH_FALL, FALL, PROTECT_HEAD
from pratfall.maths.arrays import Floats, Records
from pratfall.maths.inference import infer_all, network_of
from pratfall.model.policy import Singles
from pratfall.model.skills import SKILLS
from pratfall.motion.database import Database
from pratfall.sim.ragdolls.policy import our_policy
from pratfall.training.episodes import Episodes, Result
from pratfall.training.falling_rewards import COSTS
from pratfall.training.orders import plan_push
from pratfall.training.tracking_episodes import TrackingEpisodes

KINDS = {"shoves": 0.4, "level": 0.36, "stairs": 0.12, "slopes": 0.05, "kerbs": 0.04, "ledges": 0.03}
SETS = 24  # how many sets of beginnings there are
BEGINNINGS = 6  # of each body in a set, at most
FELLING_STEPS = 240  # steps for which bodies are shoved to make a set, or until each has fallen once
FELLING = (2.2, 2.7, 7.0)  # N·s/kg of those shoves: the least, the likeliest and the greatest
BEFORE_SHOVE = (0.1, 0.6)  # s
BETWEEN_SHOVES = (0.9, 1.3)  # s
WEAK_WILLED = 0.15  # share of the bodies that give up before they must
ONE_REFLEX = 0.04  # share of the episodes in which one of the two reflexes is off
LONGEST = 90  # steps
WORTH = 50.0  # of being at rest, in steps' rewards: as much as if no later step cost anything


class Beginning(NamedTuple):
    control: Records
    pose: Records  # the animation's
    poses: Floats
    velocities: Floats


class Fellings(TrackingEpisodes):
    """Everyone is shoved hard, whether standing, walking or running."""

    kinds = KINDS

    def _begin(self, body: int) -> None:
        super()._begin(body)
        if self._random.random() < WEAK_WILLED:
            self.batch.actors[body]["control"]["temperament"]["will"] = self._random.random()
        self._plan_push(body, BEFORE_SHOVE)

    def _plan_push(self, body: int, wait: tuple[float, float] = BETWEEN_SHOVES) -> None:
        random, slowness = self._random, self._builds[body][0]["slowness"]
        plan_push(self.rows[body], random.uniform(*wait), random.triangular(*FELLING), slowness, random)


class FallingEpisodes(Episodes):
    skill, kinds = SKILLS["falling"], KINDS
    terms = {name: (cost, 1.0) for name, cost in COSTS.items()}  # noqa: RUF012

    def __init__(
        self, count: int, random: np.random.Generator, cast: Sequence[Character], database: Database
    ) -> None:
        seed = int(random.integers(SETS))
        self._beginnings = beginnings(count, seed, tuple(cast), database)
        # The same seed gives each body the plot and the build with which it fell.
        super().__init__(count, np.random.default_rng(seed), cast, database.motions, 0.0)
        self._random = random

    def step(self, actions: Floats | Singles) -> Result:
        result = super().step(actions)
        over = result.rose | (self.rows["steps"][: self.count] >= LONGEST) & ~result.fell
        return result._replace(rewards=np.where(over, WORTH, 1.0) - result.rewards, rose=over)

    def _begin(self, body: int) -> None:
        batch, random, own = self.batch, self._random, self._beginnings[body]
        actor, beginning = batch.actors[body], own[random.integers(len(own))]
        actor["control"], actor["animation"]["pose"], batch.poses[body], batch.velocities[body] = beginning
        actor["physical"], self.rows[body]["mode"] = True, FALL
        actor["outlook"]["in_world"]["rotation"] = 0, 0, 0, 1
        self.rows[body]["memory"]["climbs"] = beginning.velocities[:, 1] / actor["rig"]["slowness"]
        if random.random() < ONE_REFLEX:
            actor["control"]["reflexes"][random.choice([CATCH_FALL, PROTECT_HEAD])]["off"] = True


@lru_cache(maxsize=SETS)
def beginnings(
    count: int, seed: int, cast: tuple[Character, ...], database: Database
) -> list[list[Beginning]]:
    """By body. `count` fills whole groups of lanes."""
    episodes, policy = Fellings(count, np.random.default_rng(seed), cast, database), our_policy("tracking")
    batch, network = episodes.batch, network_of(policy.weights, policy.biases)
    found, steps = [list[Beginning]() for _ in range(count)], 0
    actions = np.empty((count, episodes.skill.ends[1]), np.float32)
    while (steps := steps + 1) < FELLING_STEPS or not all(found):
        infer_all(network, episodes.observations()[0], actions)
        result = episodes.step(actions)
        for body in np.flatnonzero(result.fell).tolist():
            actor = batch.actors[body]
            state = actor["control"], actor["animation"]["pose"], batch.poses[body], batch.velocities[body]
            if len(found[body]) < BEGINNINGS and np.isfinite(batch.poses[body]).all():
                found[body].append(Beginning(*(each.copy() for each in state)))
        episodes.restart(np.flatnonzero(result.fell))
    return found
