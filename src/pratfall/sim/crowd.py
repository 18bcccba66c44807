"""The handle by which a program steers and reads many actors at once, as arrays."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pratfall.errors import PratfallError
from pratfall.maths import quaternions
from pratfall.maths.arrays import Bools, Floats, Ints, Records
from pratfall.model.humanoid import POSE_BONES
from pratfall.sim.actor import FASTEST_COMMAND, SLOWEST_WALK, Actor
from pratfall.sim.journal import logged
from pratfall.sim.posing import joint_frames
from pratfall.sim.scenery import FURTHEST, WORLD_SIZE
from pratfall.sim.state import TIERS
from pratfall.sim.status import STATES

if TYPE_CHECKING:
    from pratfall.sim.world import World


class Crowd:
    """Made by `World.spawn_crowd`. Each array has a row for each member, and one value may stand for all.

    An index gives an `Actor`. A slice, a mask or a list of indices gives a smaller crowd.
    """

    bones = POSE_BONES  # the order of `joints`

    def __init__(self, world: "World", actors: NDArray[Any], slots: Ints, ids: Ints) -> None:
        self._world, self._actors, self._slots, self._ids = world, actors, slots, ids
        self._journal = world._journal

    def __repr__(self) -> str:
        return f"<Crowd of {len(self)}>"

    def __len__(self) -> int:
        return len(self._actors)

    def __iter__(self) -> Iterator[Actor]:
        return iter(self._actors)

    @overload
    def __getitem__(self, which: int) -> Actor: ...
    @overload
    def __getitem__(self, which: slice | list[int] | list[bool] | NDArray[Any]) -> "Crowd": ...
    def __getitem__(self, which: Any) -> "Actor | Crowd":
        chosen = self._actors[which]
        return (
            chosen
            if isinstance(chosen, Actor)
            else Crowd(self._world, chosen, self._slots[which], self._ids[which])
        )

    @property
    def present(self) -> Bools:
        """Who has not been removed. If anyone has, only `crowd[crowd.present]` can be used."""
        self._world._check_open()
        return np.asarray(self._world._troupe.rows["id"][self._slots] == self._ids)

    @property
    def ids(self) -> Ints:
        """As in snapshots."""
        return self._ids.copy()

    @property
    def positions(self) -> Floats:
        """Of the hips: float64, in the world."""
        return np.asarray(self._status()["hips"] + self._world.anchor)

    @property
    def velocities(self) -> Floats:
        """In m/s."""
        return np.array(self._status()["velocity"])

    @property
    def facings(self) -> Floats:
        """In radians."""
        return np.array(self._status()["facing"])

    @property
    def states(self) -> NDArray[np.str_]:
        """As `Actor.state`."""
        return np.asarray(np.array(STATES)[self._status()["state"]])

    @property
    def tiers(self) -> NDArray[np.str_]:
        """As `Actor.tier`."""
        return np.asarray(np.array(TIERS)[self._status()["tier"]])

    @property
    def arrived(self) -> Bools:
        """Who has got to the goal of their last `walk_to`."""
        return np.array(self._status()["arrived"])

    def joints(self) -> Floats:
        """(member, bone, 3): where each of `bones` starts, in the world."""
        rows, slots = self._rows(), self._slots
        self._world._troupe.all_posed()
        return np.asarray(
            joint_frames(rows["shown"][slots], rows["rig"]["offsets"][slots])[0] + self._world.anchor
        )

    @logged
    def walk_to(self, goals: ArrayLike, speeds: ArrayLike | None = None) -> None:
        """As `Actor.walk_to`. With no `speeds` (m/s), each keeps a pace of their own."""
        rows, troupe = self._rows(), self._world._troupe
        places = checked_places("goals", goals, len(self), self._world.anchor)
        paces = rows["steering"]["pace"][self._slots] if speeds is None else speeds
        paces = checked_rows("speeds", paces, (len(self),), SLOWEST_WALK, FASTEST_COMMAND)
        troupe.survey()
        for slot, goal, pace in zip(self._slots.tolist(), places, paces.tolist(), strict=True):
            troupe.journeys.walk_to(slot, goal, pace)

    @logged
    def move(self, velocities: ArrayLike) -> None:
        """As `Actor.move`: they take no notice of each other or of walls."""
        rows, slots = self._rows(), self._slots
        level = checked_rows("velocities", velocities, (len(self), 3), -FASTEST_COMMAND, FASTEST_COMMAND) * (
            1,
            0,
            1,
        )
        own = quaternions.rotate(quaternions.about((0, 1, 0), -rows["ride"]["yaw"][slots]), level)
        going = np.linalg.norm(own, axis=1) > 0.01
        rows["animation"]["intent"]["wanted_heading"][slots[going]] = np.arctan2(own[going, 0], own[going, 2])
        rows["command"][slots], rows["route"]["count"][slots], rows["steering"]["reached"][slots] = (
            own,
            0,
            False,
        )

    def _reference(self) -> dict[str, object]:
        return {"crowd": self._ids.tolist()}

    def _status(self) -> Records:
        self._rows()
        return self._world._troupe.statuses(self._slots)

    def _rows(self) -> Records:
        if not (present := self.present).all():
            raise PratfallError(
                f"{self._actors[present.argmin()].name} was removed: use crowd[crowd.present]"
            )
        return self._world._troupe.rows


def checked_rows(name: str, values: ArrayLike, shape: tuple[int, ...], low: float, high: float) -> Floats:
    """One row may stand for all."""
    try:
        given = np.asarray(values)
        if given.dtype.kind not in "iuf" or (
            given.shape not in (shape, shape[1:]) and (given.size or shape[0])
        ):
            raise ValueError
    except ValueError:
        one = f"{shape[1]} numbers" if shape[1:] else "a number"
        raise PratfallError(
            f"{name} must be {one}, or {shape[0]} rows of that, one for each member"
        ) from None
    if not (fit := (given >= low) & (given <= high)).all():
        raise PratfallError(f"{name} must be from {low:g} to {high:g}, not {given[~fit].flat[0]:g}")
    return np.broadcast_to(given, shape).astype(float) if shape[0] else np.zeros(shape)


def checked_places(name: str, values: ArrayLike, count: int, anchor: ArrayLike) -> Floats:
    """From the anchor."""
    places = checked_rows(name, values, (count, 3), -WORLD_SIZE, WORLD_SIZE) - np.asarray(anchor)
    if (far := np.linalg.norm(places, axis=1) > FURTHEST).any():
        raise PratfallError(f"{name}[{far.argmax()}] must be within {FURTHEST:g} m of the anchor")
    return np.asarray(places)
