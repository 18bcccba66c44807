"""What each controller is tuned for. A cost is taken over a fresh, seeded draw of trials."""

import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from balance_tuning.falls import rising_delays, run_falls
from balance_tuning.rides import Ride, run_ride
from balance_tuning.scoring import Measures, run_trials
from balance_tuning.trials import (
    MANOEUVRES,
    Trial,
    course,
    limping_walk,
    manoeuvre,
    physical_run,
    route,
    slope,
    stairs,
    standing_push,
    steady_walk,
    unseen_kerb,
    walking_push,
)
from pratfall import Character, people, person
from pratfall.control.state import CLIMBING, DESCENDING, RUNNING, SIDLING, STRAIGHT, TURNING
from pratfall.maths.arrays import Record

TUNING_SEED = 1001  # of the people who are tuned on; reports use others
STAYING_UP = {"fell": 1.5, "lost": 2.0}
POISE = {"tilt": 2.0, "wobble": 0.4, "bounce": 1.5, "crossing": 10.0}
RECOVERY = {**POISE, "fell": 2.5, "peril": 6.0, "stepping": 1.0, "knee": 1.0}
GRACE = {
    **POISE,
    "tripped": 0.3,
    "peril": 6.0,
    "stepping": 1.5,
    "stumbling": 1.5,
    "upset": 8.0,
    "lag": 1.0,
    "disobedience": 1.7,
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


def level_cost(gains: Record, seed: int) -> float:
    random, drawn = _draw(seed)
    calm = [
        replace(steady_walk(next(drawn), random, 5), wind=random.uniform(-0.35, 0.35)),
        limping_walk(next(drawn), random, 5, random.uniform(0.3, 0.6)),
    ]
    calm += [course(next(drawn), random, 7) for _ in range(2)]
    pushed = [walking_push(next(drawn), random, random.uniform(0.55, 0.95), way) for way in _ways(random, 14)]
    pushed += [standing_push(next(drawn), random.uniform(1.0, 1.4), way) for way in _ways(random, 10)]
    helped = [walking_push(next(drawn), random, random.uniform(0.9, 1.25), way) for way in _ways(random, 10)]
    alone, assisted = run_trials(calm + pushed, gains, 0.0, seed), run_trials(helped, gains, 1.0, seed)
    calm_cost = _weighed(alone, STAYING_UP | GRACE)[: len(calm)].mean()
    pushed_cost = _weighed(alone, RECOVERY)[len(calm) :].mean()
    return float(0.7 * calm_cost + pushed_cost + 0.7 * _weighed(assisted, RECOVERY).mean())


def turning_cost(gains: Record, seed: int) -> float:
    random, drawn = _draw(seed)
    trials = [manoeuvre(next(drawn), random, kind) for kind in ("spot", "about")]
    trials += [make(next(drawn), random, 8) for make in (route, partial(course, aside=False)) * 4]
    return float(_weighed(run_trials(trials, gains, 0.0, seed), STAYING_UP | GRACE | {"peril": 15.0}).mean())


def sidling_cost(gains: Record, seed: int) -> float:
    random, drawn = _draw(seed)
    trials = [manoeuvre(next(drawn), random, kind) for kind in ("side", *MANOEUVRES[5:]) * 2]
    return _gait_cost(trials, [manoeuvre(next(drawn), random, "slant")], gains, seed, GRACE)


def grade_cost(way: int, gains: Record, seed: int) -> float:
    random, drawn = _draw(seed)
    trials = [stairs(next(drawn), random, way, count) for count in (1, 1, 4, 5, 5, 6)]
    trials += [slope(next(drawn), random, way, random.uniform(6, 17), 2.2) for _ in range(2)]
    # Knees and feet are bound to differ from a clip of level walking.
    grace = GRACE | {"knee": 0.0, "bounce": 0.5, "lift": 8.0, "bumps": 0.6, "lag": 3.0, "disobedience": 0.0}
    return _gait_cost(trials, [stairs(next(drawn), random, way, 5)], gains, seed, grace)


def _gait_cost(
    alone: list[Trial], helped: list[Trial], gains: Record, seed: int, grace: dict[str, float]
) -> float:
    runs = run_trials(alone, gains, 0.0, seed), run_trials(helped, gains, 1.0, seed)
    return float(np.concatenate([_weighed(measures, STAYING_UP | grace) for measures in runs]).mean())


def running_cost(gains: Record, seed: int) -> float:
    random, drawn = _draw(seed)
    trials = [
        physical_run(next(drawn), random, 2.3 + 0.2 * n + random.uniform(0, 0.2), 3.5, n % 4 == 3)
        for n in range(8)
    ]
    helped = [physical_run(next(drawn), random, random.uniform(2.3, 4.0), 3.5) for _ in range(2)]
    return _gait_cost(
        trials,
        helped,
        gains,
        seed,
        POISE | {"lost": 8.0, "stepping": 4.0, "upset": 5.0, "lag": 0.7, "bounce": 0.7},
    )


def tripping_cost(gains: Record, seed: int) -> float:
    random, drawn = _draw(seed)
    trials = [unseen_kerb(next(drawn), random) for _ in range(24)]
    return float(_weighed(run_trials(trials, gains, 0.0, seed), RECOVERY).mean())


def falling_cost(gains: Record, seed: int) -> float:
    random, drawn = _draw(seed)
    shoves = [(next(drawn), random.uniform(2, 4.2), way) for way in _ways(random, 20)]
    return float(
        _weighed(run_falls(shoves, gains, seed), {"head": 0.6, "kick": 2.5, "skim": 2.0, "splay": 1.5}).mean()
    )


def riding_cost(gains: Record, seed: int) -> float:
    random, drawn = _draw(seed)
    rides = Ride("pull away", random.uniform(2.2, 2.8), hold=1.0), Ride("brake", 4.2, 0.5, 1.5, pole=True)
    weights, cost = {"fell": 2.0, "peril": 4.0, "stepping": 1.0}, 0.0
    for ride in rides:
        riders = [(next(drawn), way) for way in _ways(random, 8)]
        cost += _weighed(run_ride(ride, riders, gains, 0.0, seed), weights).mean()
    return float(cost)


@cache
def extremes() -> list[Character]:
    """The helper's torque has one cap for everyone, so the largest people have the least of it."""
    builds = itertools.product((1.45, 1.85, 2.05), (0.1, 0.6, 0.95), (0.2, 0.7))
    return [person(n, height=h, weight=w, muscle=m) for n, (h, w, m) in enumerate(builds, TUNING_SEED)]


def rising_cost(gains: Record, seed: int) -> float:
    random, drawn = _draw(seed)
    level = rising_delays([extremes()[n] for n in random.permutation(len(extremes()))[:10]], gains, random, 0)
    sloping = rising_delays([next(drawn) for _ in range(12)], gains, random, random.uniform(10, 17))
    return float(level.mean() + sloping.mean())


@dataclass(frozen=True)
class Objective:
    cost: Callable[[Record, int], float]
    tables: tuple[str, ...]  # of the gains that it tunes
    gait: int = STRAIGHT  # their column, where they have several


FOLLOWING = ("follow", "follow.legs")
OBJECTIVES = {
    "level": Objective(level_cost, (*FOLLOWING, "step", "step.legs", "stagger")),
    "turn": Objective(turning_cost, FOLLOWING, TURNING),
    "sidle": Objective(sidling_cost, FOLLOWING, SIDLING),
    "climb": Objective(partial(grade_cost, 1), FOLLOWING, CLIMBING),
    "descend": Objective(partial(grade_cost, -1), FOLLOWING, DESCENDING),
    "run": Objective(running_cost, FOLLOWING, RUNNING),
    "trip": Objective(tripping_cost, ("trip",)),
    "fall": Objective(falling_cost, ("fall",)),
    "ride": Objective(riding_cost, ("ride",)),
    "rise": Objective(rising_cost, ("rise",)),
}


def _draw(seed: int) -> tuple[np.random.Generator, Iterator[Character]]:
    random = np.random.default_rng(seed)
    return random, itertools.cycle([cast()[place] for place in random.permutation(len(cast()))])


def _ways(random: np.random.Generator, count: int) -> list[float]:
    """Round the circle, and more of them to the sides, where pushes fell the most people."""
    even = (np.arange(count) + random.random(count)) * math.tau / count
    return (even + 0.25 * np.sin(2 * even)).tolist()


def _weighed(measures: Measures, weights: dict[str, float]):
    return sum(measures[name] * weight for name, weight in weights.items())
