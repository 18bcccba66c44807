"""A recording of a world, which grows as the world runs."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from pratfall import progress
from pratfall.export.take import save_recording
from pratfall.face.expressing import unit_weights
from pratfall.face.shapes import UNITS
from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats, Records
from pratfall.model.credit import Credit
from pratfall.model.figure import Figure
from pratfall.model.flattening import flattened
from pratfall.model.recording import TICK, Journey, Performance, Recording
from pratfall.model.scenery import Fixture, Ground
from pratfall.model.severing import severed
from pratfall.sim.actor import Actor
from pratfall.sim.posing import LIMB_BONES, posed_bones
from pratfall.sim.vehicle import Vehicle
from pratfall.storage import PathLike


@dataclass
class _Run:
    """Consecutive frames with the same cast, in the same outfits."""

    first_frame: int
    cast: list[Actor]
    figures: list[Figure]
    poses: list[Records] = field(default_factory=list)  # a row for each of the cast
    faces: list[Records] = field(default_factory=list)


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

    def _add_frame(self, cast: Mapping[int, Actor], rows: Records, traffic: Mapping[Vehicle, Floats]) -> None:
        self._frames += 1
        self._show(cast, rows, traffic)

    def _show(self, cast: Mapping[int, Actor], rows: Records, traffic: Mapping[Vehicle, Floats]) -> None:
        """Set the last frame's poses. `rows` are the crowd's."""
        for vehicle, pose in traffic.items():
            first, journey = self._journeys.setdefault(vehicle, (self._frames - 1, []))
            journey[self._frames - 1 - first :] = [pose]
        actors = list(cast.values())
        figures = [actor._character._figure for actor in actors]
        if not self._runs or (self._runs[-1].cast, self._runs[-1].figures) != (actors, figures):
            self._runs.append(_Run(self._frames - 1, actors, figures))
        run = self._runs[-1]
        run.poses[self._frames - 1 - run.first_frame :] = [rows["shown"][list(cast)]]
        run.faces[self._frames - 1 - run.first_frame :] = [rows["face"]["shown"][list(cast)]]

    def _recording(self) -> Recording:
        tracks: dict[Actor, tuple[int, list[Records], list[Records]]] = {}
        outfits: dict[Actor, list[tuple[int, Figure]]] = defaultdict(list)  # each from a frame
        for run in self._runs:
            poses, faces = np.stack(run.poses), np.stack(run.faces)
            for column, actor in enumerate(run.cast):
                first, parts, looks = tracks.setdefault(actor, (run.first_frame, [], []))
                if not outfits[actor] or outfits[actor][-1][1] is not run.figures[column]:
                    outfits[actor].append((run.first_frame, run.figures[column]))
                # Runs share a frame when the cast changed between two ticks.
                start = first + sum(map(len, parts)) - run.first_frame
                parts.append(poses[start:, column])
                looks.append(faces[start:, column])
        performances = []
        with progress.task("Dressing people", len(tracks)) as advance:
            for actor, (_, parts, looks) in tracks.items():
                poses, faces = np.concatenate(parts), np.concatenate(looks)
                performances.append(_performance(actor.name, outfits[actor], poses, faces, self._ground))
                advance(1)
        journeys = tuple(
            Journey(vehicle.name, tuple(vehicle._fixtures), first, np.array(poses))
            for vehicle, (first, poses) in self._journeys.items()
        )
        scenery = self._ground, tuple(self._fixtures)
        return Recording(self._frames, self._anchor, tuple(performances), *scenery, self._credits, journeys)


def _performance(
    name: str, outfits: list[tuple[int, Figure]], poses: Records, faces: Records, ground: Ground
) -> Performance:
    (first_frame, *changes), figure = (frame for frame, _ in outfits), outfits[0][1]
    bones, curls = posed_bones(figure.skeleton)
    fingers = np.broadcast_to(curls.astype(np.float32), (len(poses), *curls.shape))
    rotations = np.concatenate([poses["rotations"], fingers], 1)
    meshes = tuple(each.meshes for _, each in outfits)
    performance = Performance(
        name, figure, meshes, first_frame, poses["hips"], bones, rotations, changes=tuple(changes)
    )
    performance = flattened(_with_face(performance, faces), ground.height)
    for limb in np.flatnonzero(poses["loose"].any((0, 2))):
        performance = severed(performance, int(bones[LIMB_BONES[limb]]), poses["loose"][:, limb])
    return performance


def _with_face(performance: Performance, faces: Records) -> Performance:
    weights, bones = unit_weights(faces).T, performance.figure.skeleton.humanoid
    performance = replace(
        performance, morphs={name: keys for name, keys in zip(UNITS, weights, strict=True) if keys.any()}
    )
    if not ("leftEye" in bones and "rightEye" in bones):
        return performance
    aside, up = np.moveaxis(faces["eyes"], -1, 0)
    turns = quaternions.multiply(quaternions.about((0, 1, 0), aside), quaternions.about((1, 0, 0), -up))
    return replace(
        performance,
        bones=np.append(performance.bones, [bones["leftEye"], bones["rightEye"]]),
        rotations=np.concatenate([performance.rotations, turns.astype(np.float32)], 1),
    )
