"""What each controller is tuned for. A cost is taken over a fresh, seeded draw of trials."""

import itertools
import math
from collections.abc import Callable
from functools import cache

import numpy as np

from balance_tuning.scoring import Measures, rising_delays, run_trials
from balance_tuning.trials import course, standing_push, steady_walk, walking_push
from pratfall import Character, people, person
from pratfall.maths.arrays import Record

TUNING_SEED = 1001  # of the people who are tuned on; reports use others
STAYING_UP = {"fell": 2.0, "lost": 3.0}
POISE = {"tilt": 2.0, "wobble": 0.4, "bounce": 1.5, "crossing": 10.0}
GRACE = {
    **POISE,
    "stepping": 1.5,
    "stumbling": 1.5,
    "upset": 5.0,
    "lag": 2.0,
    "rhythm": 1.5,
    "scuff": 4.0,
    "knee": 2.5,
    "foot_turn": 1.5,
    "lift": 15.0,
    "stray": 4.0,
}


@cache
def cast() -> list[Character]:
    return people(32, TUNING_SEED)


def following_cost(gains: Record, seed: int) -> float:
    random = np.random.default_rng(seed)
    drawn = iter([cast()[place] for place in random.permutation(len(cast()))])
    calm = [steady_walk(next(drawn), random, 5) for _ in range(2)]
    calm += [course(next(drawn), random, 9) for _ in range(5)]
    pushed = [walking_push(next(drawn), random, random.uniform(0.5, 1.0), way) for way in _ways(random, 8)]
    helped = [course(next(drawn), random, 8) for _ in range(2)]
    helped += [walking_push(next(drawn), random, random.uniform(0.9, 1.3), way) for way in _ways(random, 2)]
    alone, assisted = run_trials(calm + pushed, gains, 0.0, seed), run_trials(helped, gains, 1.0, seed)
    grace = _weighed(alone, GRACE)
    calm_cost = (1.5 * _weighed(alone, STAYING_UP) + grace)[: len(calm)].mean()
    pushed_cost = (0.5 * _weighed(alone, STAYING_UP) + 0.25 * grace)[len(calm) :].mean()
    return float(calm_cost + pushed_cost + 0.5 * _weighed(assisted, STAYING_UP | GRACE).mean())


def stepping_cost(gains: Record, seed: int) -> float:
    random = np.random.default_rng(seed)
    drawn = iter([cast()[place] for place in random.permutation(len(cast()))])
    weights = STAYING_UP | POISE | {"stepping": 3.0, "upset": 2.0, "knee": 1.0}
    alone = [standing_push(next(drawn), random.uniform(0.7, 1.3), way) for way in _ways(random, 10)]
    alone += [walking_push(next(drawn), random, random.uniform(0.6, 1.0), way) for way in _ways(random, 12)]
    helped = [standing_push(next(drawn), random.uniform(1.2, 1.8), way) for way in _ways(random, 2)]
    helped += [walking_push(next(drawn), random, random.uniform(0.9, 1.4), way) for way in _ways(random, 4)]
    cost = _weighed(run_trials(alone, gains, 0.0, seed), weights).mean()
    return float(cost + 0.4 * _weighed(run_trials(helped, gains, 1.0, seed), weights).mean())


@cache
def extremes() -> list[Character]:
    """The helper's torque has one cap for everyone, so the largest people have the least of it."""
    builds = itertools.product((1.45, 1.85, 2.05), (0.1, 0.6, 0.95), (0.2, 0.7))
    return [person(n, height=h, weight=w, muscle=m) for n, (h, w, m) in enumerate(builds, TUNING_SEED)]


def rising_cost(gains: Record, seed: int) -> float:
    random = np.random.default_rng(seed)
    return float(rising_delays(extremes(), gains, random).mean())


COSTS: dict[str, Callable[[Record, int], float]] = {
    "follow": following_cost,
    "step": stepping_cost,
    "rise": rising_cost,
}


def _ways(random: np.random.Generator, count: int) -> list[float]:
    return ((np.arange(count) + random.random(count)) * math.tau / count).tolist()


def _weighed(measures: Measures, weights: dict[str, float]):
    return sum(measures[name] * weight for name, weight in weights.items())
