"""The methods by which a world is given loose props and water."""

import math
from abc import ABC, abstractmethod
from itertools import product
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from pratfall.errors import PratfallError, checked_number, checked_vector, unknown_name
from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats
from pratfall.model.convex import Convex, hull_of
from pratfall.model.ragdoll import as_vector
from pratfall.model.scenery import Fixture, Water
from pratfall.sim.core.checks import (
    LONGEST,
    WORLD_SIZE,
    Triple,
    checked_colour,
    checked_finish,
    checked_table,
)
from pratfall.sim.core.input_log import InputLog, logged
from pratfall.sim.core.scenery_handle import Scenery
from pratfall.sim.props.handle import LooseProp, PropHost, checked_motion

SHAPES = ("box", "ball", "capsule")
SMALLEST, LARGEST = 0.02, 20.0  # m
LIGHTEST, HEAVIEST = 0.01, 1e5  # kg
CARDBOARD = (0.76, 0.58, 0.34)  # a prop's default colour
PROP_FRICTION = 0.6


class LoosePropApi(ABC):
    _input_log: InputLog | None
    _props: dict[int, LooseProp]  # by id
    _names: set[str]

    @property
    def props(self) -> list[LooseProp]:
        """Its loose props, in the order in which they were added."""
        return list(self._props.values())

    @logged
    def add_prop(
        self,
        shape: Literal["box", "ball", "capsule"] | ArrayLike,
        at: Triple,
        size: Triple | float | None = None,
        *,
        mass: float,
        facing: float = 0.0,
        velocity: Triple = (0.0, 0.0, 0.0),
        spin: Triple = (0.0, 0.0, 0.0),
        friction: float = PROP_FRICTION,
        bounce: float = 0.0,
        colour: Triple = CARDBOARD,
        name: str | None = None,
    ) -> LooseProp:
        """Add a loose prop of `mass` kg. `at` is the middle of its base.

        `size` is a box's width, height and length, a ball's diameter, or a capsule's diameter and height.
        Rows of points in place of a shape give their convex hull, with their origin at `at`.
        """
        sim = self._host()
        convex, centre = _checked_shape(shape, size)
        mass, finish = checked_number("mass", mass, LIGHTEST, HEAVIEST), checked_finish(friction, bounce)
        turn = quaternions.about((0, 1, 0), math.remainder(checked_number("facing", facing), math.tau))
        motion, look = checked_motion(velocity, spin), convex.surface(checked_colour("colour", colour))
        name = self._new_name(name, shape if isinstance(shape, str) else "prop")
        pose = np.array([*self._arrival(at) + quaternions.rotate(turn, centre), *turn])
        number = sim.props.add(convex, mass, finish, pose)
        sim.props.move(number, pose, motion)
        self._props[number] = LooseProp(sim, number, name, look)
        self._names.add(name)
        self._show_arrivals()
        return self._props[number]

    @logged
    def add_water(
        self,
        at: Triple,
        size: Triple,
        *,
        density: float = Water.density,
        flow: Triple = Water.flow,
        colour: Triple | None = Water.colour,
    ) -> Scenery:
        """Fill a box with water of `density` kg/m³, flowing at `flow` m/s. `at` is the middle of its base."""
        sides = as_vector(
            [checked_number("size", side, SMALLEST, LONGEST) for side in checked_vector("size", size)]
        )
        return self._add_fixture(
            Water(
                checked_vector("at", at, WORLD_SIZE),
                sides,
                checked_number("density", density, 1, 20_000),
                checked_vector("flow", flow, 30),
                checked_colour("colour", Water.colour if colour is None else colour),
                colour is not None,
            )
        )

    @abstractmethod
    def _host(self) -> PropHost: ...

    @abstractmethod
    def _add_fixture(self, fixture: Fixture) -> Scenery: ...

    @abstractmethod
    def _arrival(self, at: Triple) -> tuple[float, float, float]: ...

    @abstractmethod
    def _new_name(self, name: str | None, stem: str) -> str: ...

    @abstractmethod
    def _show_arrivals(self) -> None: ...


def _checked_shape(shape: object, size: object) -> tuple[Convex, Floats]:
    """With where its centre of mass is from `at`."""
    if not isinstance(shape, str):
        if size is not None:
            raise PratfallError("a prop that is made from points takes no size")
        points = checked_table("shape", shape, 3)
        _sides("the points' extent", np.ptp(points, axis=0), 3)
        return hull_of(points)
    if shape not in SHAPES:
        raise PratfallError(unknown_name("shape", shape, SHAPES))
    if shape == "box":
        half = _sides("a box's size", size, 3) / 2
        return Convex(np.array(list(product((-1, 1), repeat=3))) * half), half * (0, 1, 0)
    if shape == "ball":
        width = height = checked_number("a ball's size", size, SMALLEST, LARGEST)
    else:
        width, height = _sides("a capsule's size", size, 2).tolist()
        checked_number("a capsule's height", height, width, LARGEST)
    ends = np.unique(np.outer((-0.5, 0.5), (0, height - width, 0)), axis=0)
    return Convex(ends, width / 2), np.array([0, height / 2, 0])


def _sides(name: str, size: object, count: int) -> Floats:
    if not isinstance(size, list | tuple | np.ndarray) or np.shape(np.array(size, object)) != (count,):
        raise PratfallError(f"{name} must be {count} numbers, not {size!r}")
    return np.array([checked_number(name, side, SMALLEST, LARGEST) for side in size])
