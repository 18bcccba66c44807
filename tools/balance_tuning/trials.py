"""Seeded scripts of commands and pushes, each for one person."""

import math
from dataclasses import dataclass, field

import numpy as np

from pratfall import Character


@dataclass(frozen=True)
class Move:
    time: float
    speed: float  # m/s
    heading: float  # of travel, rad
    facing: float


@dataclass(frozen=True)
class Trial:
    person: Character
    seconds: float
    moves: list[Move] = field(default_factory=list)
    push_time: float = math.inf
    push: tuple[float, float] = (0.0, 0.0)  # N·s/kg, and its heading


def course(person: Character, random: np.random.Generator, seconds: float) -> Trial:
    """Walking with starts, stops, turns, and now and then back and side steps."""
    moves, time, facing, speed = [], random.uniform(0.1, 0.5), 0.0, 0.0
    while time < seconds:
        kind = random.choice(["walk", "turn", "stop", "aside"], p=[0.3, 0.35, 0.2, 0.15])
        speed = 0.0 if kind == "stop" and speed > 0 else random.uniform(0.6, 1.7)
        bearing = 0.0
        if kind == "turn":
            facing += random.choice([-1, 1]) * math.pi * random.uniform(0.3, 1) ** 2
        elif kind == "aside":
            speed, bearing = random.uniform(0.3, 0.7), random.choice([-0.5, 0.5, 1]) * math.pi
        moves.append(Move(time, speed, facing + bearing, facing))
        time += random.uniform(2, 3.5)
    return Trial(person, seconds, moves)


def steady_walk(person: Character, random: np.random.Generator, seconds: float) -> Trial:
    return Trial(person, seconds, [Move(0.1, random.uniform(0.8, 1.6), 0, 0)])


def walking_push(person: Character, random: np.random.Generator, strength: float, heading: float) -> Trial:
    time = random.uniform(1.5, 2.6)
    return Trial(person, time + 3, [Move(0.1, random.uniform(0.9, 1.5), 0, 0)], time, (strength, heading))


def standing_push(person: Character, strength: float, heading: float) -> Trial:
    return Trial(person, 4.0, [], 0.3, (strength, heading))
