"""Shows a motion's expressions and gaze, and plays one that is only a face whatever the body is doing."""

from dataclasses import dataclass

import numpy as np

from pratfall.face.morph_mapping import borrowed_units
from pratfall.face.state import ASKED, FaceRow
from pratfall.loading.motions import Motion, gaze_of
from pratfall.maths.arrays import Floats, Ints, Records
from pratfall.model.recording import TICK, TICK_RATE
from pratfall.model.source import Poses
from pratfall.motion.named_clips import FADE_TIME
from pratfall.sim.animation.armatures import Armature, Armatures
from pratfall.sim.core.table import ActorTable

POSE_TIME = 1.0  # s for which a motion of one frame is held


@dataclass(frozen=True, eq=False)
class FaceTracks:
    """With a row for each frame."""

    channels: Ints  # the model's own expressions that it uses
    weights: Floats
    units: Floats | None  # for the expressions that the model lacks
    gaze: Floats | None

    def show(self, face: FaceRow, channels: Records, frame: int, weight: float) -> None:
        channels["played"][self.channels] = self.weights[frame] * weight
        if self.units is not None:
            face["shown"]["expression"], face["easing"] = self.units[frame], FADE_TIME
        if self.gaze is not None and face["focus"] != ASKED:
            face["shown"]["eyes"] += (self.gaze[frame] - face["shown"]["eyes"]) * weight


def face_tracks(poses: Poses, armature: Armature) -> FaceTracks:
    names, frames = armature.expressions, len(poses.places)
    own = [name for name in poses.expressions if name in names]
    units = borrowed_units(poses.expressions, own, frames)
    weights = np.array([poses.expressions[name] for name in own]).reshape(len(own), frames).T
    channels = np.array([names.index(name) for name in own], int)
    return FaceTracks(channels, weights, units if units.any() else None, gaze_of(poses, armature.figure))


@dataclass(eq=False)
class _Playing:
    tracks: FaceTracks
    ticks: float  # that it lasts
    loop: bool
    age: int = 0  # ticks
    active: bool = True
    weight: float = 0.0


class FacePlayback:
    def __init__(self, table: ActorTable, armatures: Armatures) -> None:
        self._table, self._armatures = table, armatures
        self._playing: dict[int, _Playing] = {}  # by slot

    def play(self, slot: int, motion: object, loop: bool) -> bool:
        """Returns whether it is only a face, and so has been seen to. None stops the one that is playing."""
        before = self._playing.get(slot)
        if before and motion is None:
            before.active = False
        if not (isinstance(motion, Motion) and motion._only_a_face):
            return False
        armature, ticks = self._armatures.of(slot), (motion.duration or POSE_TIME) * TICK_RATE
        tracks = face_tracks(motion._poses(armature.figure, TICK, round(ticks) + 1), armature)
        armature.rows.channels["played"] = 0
        self._playing[slot] = _Playing(tracks, ticks, loop, weight=before.weight if before else 0.0)
        return True

    def forget(self, slot: int) -> None:
        self._playing.pop(slot, None)

    def step(self) -> None:
        for slot, playing in list(self._playing.items()):
            row, channels = self._table.rows[slot], self._armatures.of(slot).rows.channels
            playing.weight = min(max(playing.weight + (2 * playing.active - 1) * TICK / FADE_TIME, 0.0), 1.0)
            if playing.active:
                playing.age += 1
                frame = round(
                    playing.age % playing.ticks if playing.loop else min(playing.age, playing.ticks)
                )
                playing.tracks.show(row["face"], channels, frame, playing.weight)
                if not playing.loop and playing.age + 1.5 > playing.ticks:  # the event comes a tick later
                    playing.active, row["animation"]["finished"] = False, True
            else:
                channels["played"][playing.tracks.channels] *= playing.weight
                if not playing.weight:
                    self.forget(slot)
