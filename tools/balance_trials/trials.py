"""Seeded scripts of commands and pushes, each for one person."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from pratfall import Character
from pratfall.model.scenery import Prop

HILL = 30.0  # m
MANOEUVRES = ("bend", "corner", "about", "spot", "set off", "side", "back", "slant")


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
    props: tuple[Prop, ...] = ()  # with the person at the origin
    floor: float = 0.0  # the height at which the person starts
    goal: float = math.inf  # m ahead, at which the trial is over
    path: tuple[tuple[float, float], ...] = ()  # x and z, followed at the first move's speed


def course(person: Character, random: np.random.Generator, seconds: float, aside: bool = True) -> Trial:
    """Walking with starts, stops and turns, and now and then back and side steps if `aside`."""
    moves, time, facing, speed = [], random.uniform(0.1, 0.5), 0.0, 0.0
    while time < seconds:
        kind = random.choice(
            ["walk", "turn", "stop", "aside"], p=[0.3, 0.35, 0.2, 0.15] if aside else [0.3, 0.45, 0.25, 0]
        )
        speed = 0.0 if kind == "stop" and speed > 0 else random.uniform(0.8, 1.6)
        bearing = 0.0
        if kind == "turn":
            facing += random.choice([-1, 1]) * math.pi * random.uniform(0.3, 1) ** 2
        elif kind == "aside":
            speed, bearing = random.uniform(0.3, 0.7), random.choice([-0.5, 0.5, 1]) * math.pi
        moves.append(Move(time, speed, facing + bearing, facing))
        time += random.uniform(2, 3.5)
    return Trial(person, seconds, moves)


def route(person: Character, random: np.random.Generator, seconds: float) -> Trial:
    headings = np.cumsum(random.uniform(-1.7, 1.7, 8))
    points = np.cumsum(random.uniform(1.5, 3.5, 8) * np.exp(1j * headings))
    return replace(
        steady_walk(person, random, seconds), path=tuple(zip(points.imag, points.real, strict=True))
    )


def manoeuvre(person: Character, random: np.random.Generator, kind: str) -> Trial:
    """One of MANOEUVRES, in the middle of a walk or from standing."""
    side, time, speed = random.choice([-1, 1]), random.uniform(1.6, 2.2), random.uniform(0.8, 1.6)
    turn = side * random.uniform(*{"bend": (0.4, 1.0), "corner": (1.0, 2.0)}.get(kind, (1.2, math.pi)))
    if kind in ("bend", "corner", "about"):
        return Trial(person, time + 3.8, [Move(0.1, speed, 0, 0), Move(time, speed, turn, turn)])
    if kind in ("spot", "set off"):
        return Trial(person, 4.2, [Move(0.1, speed * (kind != "spot"), turn, turn)])
    bearing = side * {"side": 0.5, "back": 1, "slant": random.choice([0.25, 0.75])}[kind] * math.pi
    return Trial(person, 5.5, [Move(0.1, random.uniform(0.3, 0.8), bearing, 0), Move(4, 0, 0, 0)])


def stairs(person: Character, random: np.random.Generator, way: int, count: int) -> Trial:
    """Up if `way` is 1, and down if it is -1. One step is a kerb."""
    rise, tread = random.uniform(*((0.1, 0.16) if count == 1 else (0.15, 0.185))), random.uniform(0.27, 0.33)
    first = random.uniform(1.2, 1.9)
    heights = rise * (np.arange(count)[::way] + 1)
    props = [Prop("box", (0, 0, first + tread * n + 4 * way), (8, h, 8)) for n, h in enumerate(heights)]
    return _over(person, random, props, count * rise * (way < 0), first + tread * count + 0.6)


def slope(person: Character, random: np.random.Generator, way: int, degrees: float, run: float) -> Trial:
    first, height = random.uniform(0.9, 1.6), run * math.tan(math.radians(degrees))
    ramp = Prop("ramp", (0, 0, first + run / 2), (8, height, run), math.pi * (way < 0))
    top = Prop("box", (0, 0, first + run + 3 if way > 0 else first - 3), (8, height, 6))
    return _over(person, random, [ramp, top], height * (way < 0), first + run + 0.8)


def hillside(person: Character, random: np.random.Generator, degrees: float, seconds: float) -> Trial:
    """A walk along the side of a slope."""
    height = HILL * math.tan(math.radians(degrees))
    hill = Prop("ramp", (0, 0, 0), (HILL, height, HILL), random.choice([-0.5, 0.5]) * math.pi)
    return replace(steady_walk(person, random, seconds), props=(hill,), floor=height / 2)


def _over(
    person: Character, random: np.random.Generator, props: list[Prop], floor: float, goal: float
) -> Trial:
    walk = steady_walk(person, random, 3 + goal / 0.35)
    return replace(walk, props=tuple(props), floor=floor, goal=goal)


def steady_run(person: Character, speed: float, seconds: float) -> Trial:
    return Trial(person, seconds, [Move(0.1, speed, 0, 0)])


def unseen_kerb(person: Character, random: np.random.Generator) -> Trial:
    first = random.uniform(1.6, 2.4)
    kerb = Prop("box", (0, 0, first + 4), (8, random.uniform(0.06, 0.13), 8), seen=False)
    return replace(steady_walk(person, random, 7), props=(kerb,), goal=first + 2.5)


def steady_walk(person: Character, random: np.random.Generator, seconds: float) -> Trial:
    return Trial(person, seconds, [Move(0.1, random.uniform(0.8, 1.6), 0, 0)])


def walking_push(person: Character, random: np.random.Generator, strength: float, heading: float) -> Trial:
    time = random.uniform(1.5, 2.6)
    return Trial(person, time + 3, [Move(0.1, random.uniform(0.9, 1.5), 0, 0)], time, (strength, heading))


def standing_push(person: Character, strength: float, heading: float) -> Trial:
    return Trial(person, 4.0, [], 0.3, (strength, heading))
