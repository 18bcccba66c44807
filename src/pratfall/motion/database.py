"""A motion database: every frame of a set of clips and their mirror images, with a search index."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pratfall.errors import PratfallError
from pratfall.maths.arrays import Floats, Ints, Records
from pratfall.model.clip import Clip
from pratfall.model.recording import TICK
from pratfall.motion.contacts import running
from pratfall.motion.frames import FEATURE_COUNT, FEATURE_GROUPS, describe_clip, mirrored
from pratfall.motion.search import KIND_BITS, Index, build_index

# A frame's first tag bits are read off its motion, and its clip's styles take the rest.
MEASURED_TAGS = ("left_down", "right_down", "run", "idle", "long_idle")
LEFT_DOWN, RUN, IDLE, LONG_IDLE = 0, 2, 3, 4
GAITS = ("idle", "walk", "run")
FEATURE_WEIGHTS = (0.75, 1.0, 1.0, 1.0, 1.5)
# The spread of each group of features over ordinary locomotion: m, m/s, m/s, m, none.
FEATURE_SPREADS = (0.12, 0.75, 0.45, 0.45, 0.25)
LAST_FRAMES = 20  # of a clip, which are played into but never jumped to
IDLE_SPEED, IDLE_WAITS = 0.15, (0.8, 4.0)  # m/s; s until either foot lifts or the clip ends


class Motions(NamedTuple):
    """The part of a database that the tick reads."""

    frames: Records
    scales: Floats  # (feature,) by which the features have been multiplied
    lookup: Index
    rest_frame: int  # where a new actor starts


@dataclass(frozen=True)
class ClipEntry:
    name: str
    first: int
    count: int


@dataclass(frozen=True, eq=False)
class Database:
    motions: Motions
    tags: tuple[str, ...]  # in the order of their bits
    clips: tuple[ClipEntry, ...]


def build_database(clips: Sequence[Clip]) -> Database:
    """The clips must be on the reference skeleton at 60 frames a second."""
    both = [each for clip in clips for each in (clip, mirrored(clip))]
    tags = (*MEASURED_TAGS, *sorted({tag for clip in both for tag in clip.tags} - {*GAITS, *MEASURED_TAGS}))
    if len(tags) > KIND_BITS:
        raise PratfallError(f"a motion database holds at most {KIND_BITS - len(MEASURED_TAGS)} style tags")
    parts = [_tagged(describe_clip(clip), clip, tags) for clip in both]
    frames, firsts = np.concatenate(parts, dtype=parts[0].dtype), np.cumsum([0, *map(len, parts)]).tolist()
    scales = np.empty(FEATURE_COUNT, np.float32)
    for group, weight, spread in zip(FEATURE_GROUPS, FEATURE_WEIGHTS, FEATURE_SPREADS, strict=True):
        scales[group] = weight / spread
    frames["features"] *= scales
    usable = np.flatnonzero(frames["remaining"] >= LAST_FRAMES)
    if not len(usable):
        raise PratfallError(f"a motion database needs a clip of more than {LAST_FRAMES} frames")
    index = build_index(np.ascontiguousarray(frames["features"]), usable, frames["tags"][usable])
    entries = tuple(
        ClipEntry(c.name, first, len(p)) for c, first, p in zip(both, firsts, parts, strict=False)
    )
    return Database(Motions(frames, scales, index, _rest_frame(frames, usable)), tags, entries)


def _tagged(frames: Records, clip: Clip, tags: Sequence[str]) -> Records:
    contacts = frames["contacts"] > 0
    slow = np.linalg.norm(frames["velocity"], axis=1) < IDLE_SPEED
    waits = np.minimum(frames["until"].min(1), frames["remaining"] * TICK)
    idle = [contacts.all(1) & slow & (waits > least) for least in IDLE_WAITS]
    styles = [np.full(len(frames), tag in clip.tags) for tag in tags[len(MEASURED_TAGS) :]]
    for bit, has in enumerate([*contacts.T, running(contacts), *idle, *styles]):
        frames["tags"] |= has.astype(np.uint32) << np.uint32(bit)
    return frames


def _rest_frame(frames: Records, usable: Ints) -> int:
    """The stillest frame with both feet down and no style, from which play goes on for long."""
    rows = frames[usable]
    unrest = np.linalg.norm(rows["velocity"], axis=1) + 1 / rows["remaining"] + 0.1 / rows["until"].min(1)
    return int(
        usable[np.argmin(unrest + ~rows["contacts"].all(1) + (rows["tags"] >> len(MEASURED_TAGS) > 0))]
    )


def idle_frames(database: Database) -> Ints:
    """The frames on which a new actor may start, so that a crowd does not breathe in time."""
    frames = database.motions.frames
    plain, calm = (
        frames["tags"] >> LONG_IDLE == 1,
        np.linalg.norm(frames["velocity"], axis=1) < IDLE_SPEED / 8,
    )
    return np.append(np.flatnonzero(plain & calm), database.motions.rest_frame)
