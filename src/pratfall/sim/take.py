"""A recording of a world, which grows as the world runs."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from pratfall.export.take import save_recording
from pratfall.maths.arrays import Floats, Records
from pratfall.model.credit import Credit
from pratfall.model.recording import TICK, Journey, Performance, Recording
from pratfall.model.scenery import Fixture, Ground
from pratfall.model.severing import severed
from pratfall.sim.actor import Actor
from pratfall.sim.posing import LIMB_BONES, posed_bones
from pratfall.sim.vehicle import Vehicle
from pratfall.storage import PathLike


@dataclass
class _Run:
    """Consecutive frames with the same cast."""

    first_frame: int
    cast: list[Actor]
    poses: list[Records] = field(default_factory=list)  # a row for each of the cast


class Take:
    """Made by `World.record`. It can be saved at any time, also after the world has closed."""

    def __init__(
        self,
        anchor: tuple[float, float, float],
        ground: Ground,
        credits: tuple[Credit, ...],
        fixtures: list[Fixture],
    ) -> None:
        """`fixtures` is the world's own list, which may grow."""
        self._anchor, self._ground, self._credits, self._fixtures = anchor, ground, credits, fixtures
        self._journeys: dict[Vehicle, tuple[int, list[Floats]]] = {}  # a first frame, and poses from then
        self._runs: list[_Run] = []
        self._frames = 0
        self._stopped = False

    @property
    def duration(self) -> float:
        """In seconds."""
        return max(self._frames - 1, 0) * TICK

    def stop(self) -> None:
        """Record no more."""
        self._stopped, self._fixtures = True, list(self._fixtures)

    def save(self, path: PathLike) -> None:
        """Write a `.glb` with one skin for each actor and one animation."""
        save_recording(self._recording(), path)

    def _add_frame(
        self, cast: Mapping[int, Actor], poses: Records, traffic: Mapping[Vehicle, Floats]
    ) -> None:
        self._frames += 1
        self._show(cast, poses, traffic)

    def _show(self, cast: Mapping[int, Actor], poses: Records, traffic: Mapping[Vehicle, Floats]) -> None:
        """Set the last frame's poses. `poses` has a row for each slot."""
        for vehicle, pose in traffic.items():
            first, journey = self._journeys.setdefault(vehicle, (self._frames - 1, []))
            journey[self._frames - 1 - first :] = [pose]
        actors = list(cast.values())
        if not self._runs or self._runs[-1].cast != actors:
            self._runs.append(_Run(self._frames - 1, actors))
        run = self._runs[-1]
        run.poses[self._frames - 1 - run.first_frame :] = [poses[list(cast)]]

    def _recording(self) -> Recording:
        tracks: dict[Actor, tuple[int, list[Records]]] = {}
        for run in self._runs:
            poses = np.stack(run.poses)
            for column, actor in enumerate(run.cast):
                first, parts = tracks.setdefault(actor, (run.first_frame, []))
                # Runs share a frame when the cast changed between two ticks.
                parts.append(poses[first + sum(map(len, parts)) - run.first_frame :, column])
        performances = [
            _performance(actor, first, np.concatenate(parts)) for actor, (first, parts) in tracks.items()
        ]
        journeys = tuple(
            Journey(vehicle.name, tuple(vehicle._fixtures), first, np.array(poses))
            for vehicle, (first, poses) in self._journeys.items()
        )
        scenery = self._ground, tuple(self._fixtures)
        return Recording(self._frames, self._anchor, tuple(performances), *scenery, self._credits, journeys)


def _performance(actor: Actor, first_frame: int, poses: Records) -> Performance:
    figure = actor.character._figure
    bones, curls = posed_bones(figure.skeleton)
    fingers = np.broadcast_to(curls.astype(np.float32), (len(poses), *curls.shape))
    rotations = np.concatenate([poses["rotations"], fingers], 1)
    performance = Performance(actor.name, figure, first_frame, poses["hips"], bones, rotations)
    for limb in np.flatnonzero(poses["loose"].any((0, 2))):
        performance = severed(performance, int(bones[LIMB_BONES[limb]]), poses["loose"][:, limb])
    return performance
