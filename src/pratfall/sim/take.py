"""A recording of a world, which grows as the world runs."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from pratfall.export.take import save_recording
from pratfall.maths.arrays import Records
from pratfall.model.credit import Credit
from pratfall.model.recording import TICK, Performance, Recording
from pratfall.model.scenery import Ground, Prop
from pratfall.sim.actor import Actor
from pratfall.sim.posing import posed_bones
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
        self, anchor: tuple[float, float, float], ground: Ground, credits: tuple[Credit, ...]
    ) -> None:
        self._anchor, self._ground, self._credits = anchor, ground, credits
        self._props: tuple[Prop, ...] = ()
        self._runs: list[_Run] = []
        self._frames = 0
        self._stopped = False

    @property
    def duration(self) -> float:
        """In seconds."""
        return max(self._frames - 1, 0) * TICK

    def stop(self) -> None:
        """Record no more."""
        self._stopped = True

    def save(self, path: PathLike) -> None:
        """Write a `.glb` with one skin for each actor and one animation."""
        save_recording(self._recording(), path)

    def _add_frame(self, cast: Mapping[int, Actor], poses: Records) -> None:
        self._frames += 1
        self._show(cast, poses)

    def _show(self, cast: Mapping[int, Actor], poses: Records) -> None:
        """Set the last frame's poses. `poses` has a row for each slot."""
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
        return Recording(
            self._frames, self._anchor, tuple(performances), self._ground, self._props, self._credits
        )


def _performance(actor: Actor, first_frame: int, poses: Records) -> Performance:
    figure = actor.character._figure
    bones, curls = posed_bones(figure.skeleton)
    fingers = np.broadcast_to(curls.astype(np.float32), (len(poses), *curls.shape))
    rotations = np.concatenate([poses["rotations"], fingers], 1)
    return Performance(actor.name, figure, first_frame, poses["hips"], bones, rotations)
