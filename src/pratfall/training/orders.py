"""The random commands and pushes of an episode."""

import math

import numpy as np

from pratfall.model.humanoid import CHEST, PELVIS
from pratfall.training.state import EpisodeRow
from pratfall.training.tracking_rewards import STEP_TIME

CALM, STICK, JITTERY, MANOEUVRING = range(4)  # how restless an episode's commands are
RESTLESSNESS = (0.33, 0.43, 0.02, 0.22)  # their shares, on level ground
WAITS = ((0.6, 5.0), (0.5, 3.0), (0.15, 1.0), (0.25, 1.3))  # s between the commands of each
# The shares that stand, that at most step aside, and that at most walk, by the kind of plot.
GAITS = {"level": (0.18, 0.25, 0.85), "shoves": (0.62, 0.63, 0.9), "deck": (0.75, 0.8, 1)}
FASTEST = 4.4  # m/s of a command
HARDEST_PULL = 3.2  # m/s² of a deck
ABOUT_TURNS = 0.45  # share of the calm commands on level ground
DROPS = 0.1  # share of the pushes on level ground that lift the body and drop it instead
DROP_HEIGHTS = (0.4, 1.15)  # m
PUSHED_AT = (CHEST, CHEST, CHEST, CHEST, PELVIS + 1, PELVIS)
HITS = 0.15  # share of the pushes that also wound
WORST_HIT = 0.2  # the most damage that one does


def plan_order(episode: EpisodeRow, kind: str, slowness: float, random: np.random.Generator) -> None:
    """The one after the present order. The first has no turn, so that it heads across its plot."""
    level, restless, first = kind == "level", episode["restless"], episode["order"]["step"] < 0
    (least, most), turn, rate, pull = WAITS[restless], 0.0, 0.0, 0.0
    seconds = least * (most / least) ** random.random() if restless == CALM else random.uniform(least, most)
    # Time to cross the plot, and to come to rest.
    stopping = episode["order"]["speed"] == 0 and level and restless != MANOEUVRING
    seconds += 3 * (kind not in ("level", "deck")) + 1.5 * stopping
    speed, bearing = (random.uniform(0, FASTEST), 0.0) if restless else _gait(random, kind)
    if restless == MANOEUVRING:
        speed, bearing, turn, rate = _manoeuvre(random)
    elif restless:
        turn = random.uniform(-math.pi, math.pi)
    elif level and random.random() < ABOUT_TURNS:
        speed, bearing, turn = random.uniform(0.8, 1.8), 0.0, random.normal(math.pi, 0.25)
    elif random.random() < (0.6 if level else 0.25):
        turn = math.pi * random.uniform(-1, 1) ** (1 + 2 * (random.random() < 0.5))
    if speed and random.random() < 0.2 * level:
        rate = random.uniform(-1.5, 1.5)
    if kind == "deck" and random.random() < 0.75:
        pull = random.uniform(0, HARDEST_PULL)
    step, jerk = 0 if first else episode["steps"] + seconds / STEP_TIME, 1.5 * 100 ** random.random()
    pulling = along(random.uniform(0, math.tau), pull)
    episode["next_order"] = step, speed * slowness, bearing, turn * (not first), rate, pulling, jerk


def plan_push(
    episode: EpisodeRow, seconds: float, strength: float, slowness: float, random: np.random.Generator
) -> None:
    change, step = along(random.uniform(0, math.tau), strength * slowness), episode["steps"] + 1
    harm = random.uniform(0, WORST_HIT) * (random.random() < HITS)
    lift = random.uniform(*DROP_HEIGHTS) * slowness**2 * (random.random() < DROPS and episode["level"])
    segment, pushed = PUSHED_AT[random.integers(len(PUSHED_AT))], not lift
    episode["push"] = step + seconds / STEP_TIME, segment, np.multiply(change, pushed), harm * pushed, lift


def along(heading: float, length: float) -> tuple[float, float, float]:
    return math.sin(heading) * length, 0.0, math.cos(heading) * length


def _manoeuvre(random: np.random.Generator) -> tuple[float, float, float, float]:
    """A speed, bearing, turn and turn rate, as of someone who backs up to a seat or edges through a crowd."""
    speed = random.uniform(0.2, 1.1) * (random.random() < 0.75)
    bearing = random.uniform(-math.pi, math.pi) * (random.random() < 0.7)
    if random.random() < 0.3:
        return speed, bearing, 0.0, random.uniform(-2.5, 2.5)
    return speed, bearing, math.pi * random.uniform(-1, 1) ** 3, 0.0


def _gait(random: np.random.Generator, kind: str) -> tuple[float, float]:
    """A speed, and its bearing from the facing. It stands, steps aside, walks or runs."""
    stands, sidles, walks = GAITS.get(kind, (0.1, 0.15, 0.88))
    if (choice := random.random()) < stands:
        return 0.0, 0.0
    if choice < sidles:
        return random.uniform(0.3, 1.0), random.uniform(0.1, 1.9) * math.pi
    if choice < walks:
        return random.triangular(0.2, 1.3, 2.0), 0.0
    return random.uniform(2.0, FASTEST), 0.0
