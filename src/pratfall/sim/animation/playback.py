"""Plays a motion from a file. Trunk and limbs become frames of the database; the rest is laid over them."""

from dataclasses import dataclass, replace

import numpy as np

from pratfall.loading.motions import Motion
from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats, Ints, Records
from pratfall.model.clip import Clip
from pratfall.model.dynamics import Follower
from pratfall.model.figure import Figure
from pratfall.model.humanoid import (
    BONES_A_LIMB,
    EYES,
    FINGERS,
    POSE_BONES,
    POSE_PARENTS,
    THIGH_BONE,
    UPPER_ARM_BONE,
)
from pratfall.model.recording import TICK, TICK_RATE
from pratfall.model.source import Poses
from pratfall.motion.contacts import label_contacts
from pratfall.motion.database import ClipEntry
from pratfall.motion.frames import describe_clip
from pratfall.motion.named_clips import FADE_TIME
from pratfall.motion.reference import reference_skeleton
from pratfall.motion.transfer import in_parents
from pratfall.rigging.rig import RigRow
from pratfall.sim.animation.armatures import Armature, Armatures
from pratfall.sim.animation.clip_library import ClipLibrary
from pratfall.sim.animation.face_playback import POSE_TIME, FacePlayback, FaceTracks, face_tracks
from pratfall.sim.core.table import ActorTable

STILL = 1e-4  # m, or parts of a quaternion
CATCHING_UP = (
    0.2  # the most of its pace by which a body that balance has hurried or held back regains its time
)
# each with the way that it points along X
ARMS = ((UPPER_ARM_BONE, 1.0), (UPPER_ARM_BONE + BONES_A_LIMB, -1.0))


@dataclass(frozen=True, eq=False)
class SampledMotion:
    """A motion on one figure, with a row for each frame."""

    frames: Records
    bones: Ints  # those beyond the tick's pose that it moves
    shifts: Floats
    turns: Floats
    face: FaceTracks
    ticks: float  # that it lasts

    @property
    def steps(self) -> int:
        """The frame at which it ends. The tick reads one more."""
        return len(self.frames) - 2


def sample_motion(motion: Motion, armature: Armature, rig: RigRow, physical: bool) -> SampledMotion:
    """Frames are played at a rate that suits the body's size, so these are sampled to undo that."""
    figure, seconds = armature.figure, motion.duration or POSE_TIME
    steps = max(round(seconds * TICK_RATE / float(rig["slowness"])), 2)
    poses, skeleton = motion._poses(figure, seconds / steps, steps + 2), figure.skeleton
    face, posed = face_tracks(poses, armature), [skeleton.humanoid[name] for name in POSE_BONES]
    if physical:
        _square_elbows(poses.turns, posed)
    places, turns = in_parents(poses, skeleton)
    places -= skeleton.translations
    moving = (np.abs(places).max(axis=(0, 2)) > STILL) | (np.abs(turns[..., :3]).max(axis=(0, 2)) > STILL)
    fingers = [bone for role, bone in skeleton.humanoid.items() if any(name in role for name in FINGERS)]
    moving[fingers] |= moving[fingers].any()  # a finger that it leaves straight must not curl
    # What the tick works out for itself is left to it.
    moving[[*posed, *(skeleton.humanoid.get(eye, 0) for eye in EYES)]] = False
    for step in figure.dynamics.steps:
        moving[
            [step.bone]
            if isinstance(step, Follower)
            else [link.bone for link in step.links if step.controller >= 0]
        ] = False
    bones = np.flatnonzero(moving & ~armature.rows.bones["driven"])
    return SampledMotion(
        _frames(poses, posed, rig), bones, places[:, bones], turns[:, bones], face, seconds * TICK_RATE
    )


def _square_elbows(turns: Floats, posed: list[int]) -> None:
    """A rig may twist its upper arm. A ragdoll's elbow is a hinge, so its shoulder must."""
    for bone, outwards in ARMS:
        upper, lower = turns[:, posed[bone]], turns[:, posed[bone + 1]]
        x, y, z = quaternions.rotate(
            quaternions.multiply(quaternions.inverse(upper), lower), (outwards, 0, 0)
        ).T
        roll = -np.arctan2(y, np.abs(z)) * (np.hypot(y, z) / 0.3).clip(max=1)
        turns[:, posed[bone]] = upper = quaternions.multiply(upper, quaternions.about((1, 0, 0), roll))
        bend = np.arctan2(np.hypot(y, z), x * outwards) * (z > -0.1)
        turns[:, posed[bone + 1]] = quaternions.multiply(upper, quaternions.about((0, -outwards, 0), bend))


def _frames(poses: Poses, posed: list[int], rig: RigRow) -> Records:
    reference, turns = reference_skeleton(), poses.turns[:, posed]
    own = replace(reference, translations=rig["offsets"] / rig["size"])
    local = quaternions.multiply(quaternions.inverse(turns[:, POSE_PARENTS]), turns)
    local[:, 0] = turns[:, 0]
    for bone, outwards in ARMS:  # playback holds the arms clear of the hips, which this motion sees to itself
        local[:, bone] = quaternions.multiply(
            quaternions.about((0, 0, -outwards), rig["arm_spread"]), local[:, bone]
        )
    clip = Clip("", own, TICK_RATE, poses.places[:, 0] / rig["size"], quaternions.continuous(local))
    places = clip.world_pose()[0]
    places[:, THIGH_BONE:, 1] += (reference.rest_positions() - own.rest_positions())[THIGH_BONE:, 1]
    return describe_clip(replace(clip, contacts=label_contacts(places, turns, captured=True)))


@dataclass(eq=False)
class _Playing:
    act: SampledMotion
    first: int  # among the database's frames
    script: str
    age: int = 0  # ticks


class MotionPlayback:
    def __init__(self, table: ActorTable, armatures: Armatures, clips: ClipLibrary) -> None:
        self._table, self._armatures, self._clips = table, armatures, clips
        self.faces = FacePlayback(table, armatures)
        self._playing: dict[int, _Playing] = {}  # by slot
        self._known: dict[tuple[Motion, Figure, bool], tuple[SampledMotion, ClipEntry]] = {}

    def begin(self, slot: int, motion: Motion, script: str) -> ClipEntry:
        table, row = self._table, self._table.rows[slot]
        armature, key = self._armatures.of(slot), (motion, table.figures[slot], not row["kinematic"])
        if key not in self._known:
            act = sample_motion(motion, armature, row["rig"], key[2])
            self._known[key] = act, self._clips.added(motion.name, act.frames, motion._credits)
            table.surroundings = table.surroundings._replace(motions=self._clips.motions)
        (act, entry), rows = self._known[key], armature.rows
        self._playing[slot] = _Playing(act, entry.first, script)
        rows.bones["plays"], rows.channels["played"] = False, 0
        rows.bones["plays"][act.bones] = rows.bones["kept"][act.bones] = True
        self._armatures.change()
        return entry

    def forget(self, slot: int) -> None:
        self._playing.pop(slot, None)
        self.faces.forget(slot)

    def step(self) -> None:
        for slot, playing in list(self._playing.items()):
            act, row, rows = playing.act, self._table.rows[slot], self._armatures.of(slot).rows
            script = row["animation"][playing.script]
            clock = row["animation"] if playing.script == "whole" and not script["paused"] else script
            active = (script["active"] or script["paused"]) and script["first"] == playing.first
            active = active and 0 <= clock["frame"] - playing.first < len(act.frames)
            weight = rows.spans["playing"] = np.clip(
                rows.spans["playing"] + (2 * active - 1) * TICK / FADE_TIME, 0, 1
            )
            if active:
                playing.age += 1
                frame = _on_time(playing, float(clock["frame"]) - playing.first, bool(script["loop"]))
                clock["frame"], shown = playing.first + frame, round(frame)
                rows.bones["played_shift"][act.bones] = act.shifts[shown]
                rows.bones["played"][act.bones] = act.turns[shown]
                act.face.show(row["face"], rows.channels, shown, float(weight[0]))
            else:
                rows.channels["played"] *= weight
                if not weight.any():
                    del self._playing[slot]
        self.faces.step()


def _on_time(playing: _Playing, frame: float, loop: bool) -> float:
    """The frame, brought towards the one that is due, so that a dance keeps to its music."""
    steps = playing.act.steps
    pace = steps / playing.act.ticks
    late = playing.age * pace - frame
    late = (late + steps / 2) % steps - steps / 2 if loop else late
    return min(max(frame + min(max(late, -CATCHING_UP * pace), CATCHING_UP * pace), 0.0), steps + 0.99)
