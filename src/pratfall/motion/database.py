"""A motion database: every frame of a set of clips and their mirror images, with a search index."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from pratfall.errors import PratfallError
from pratfall.maths.arrays import Bools, Floats, Ints, Records
from pratfall.model.clip import Clip
from pratfall.model.credit import Credit
from pratfall.model.humanoid import POSE_BONES
from pratfall.model.recording import TICK
from pratfall.motion.compression import round_frames
from pratfall.motion.contacts import run_up, running
from pratfall.motion.frames import (
    FEATURE_COUNT,
    FEATURE_GROUPS,
    FIRST_HEADING,
    FIRST_PLACE,
    FRAME,
    describe_clip,
    mirrored,
)
from pratfall.motion.search import LABEL_SHIFT, Index, build_index

# A frame's low tag bits are read off its motion. The rest number its clip's label: its set of tags.
LEFT_DOWN, RUN, IDLE, LONG_IDLE, ROUGH, RUN_UP = 0, 2, 3, 4, 5, 6
MIRRORED = "mirrored"  # the tag of a style's mirror image
STYLE_COST = 100.0  # of a style that was not asked for
FEATURE_WEIGHTS = (0.75, 1.0, 1.0, 1.0, 1.5)
# The spread of each group of features over ordinary locomotion: m, m/s, m/s, m, none.
FEATURE_SPREADS = (0.12, 0.75, 0.45, 0.45, 0.25)
LAST_FRAMES = 20  # of a clip, which are played into but never jumped to
STRETCH = 1.25  # the factor by which a clip can be sped up
SLOWEST_TOP = 0.3  # m/s: the least that is given as a top speed
ROUGH_TURN = 0.38  # rad in a frame: a bone that turns faster makes the frame rough
ROUGH_WARNING = 12  # the matcher avoids twice this many frames around a rough one, most of them before it
JUDGED_BONES = [bone for bone, name in enumerate(POSE_BONES) if not name.endswith(("Hand", "Foot", "Toes"))]
IDLE_SPEED = 0.15  # m/s under which a frame can be idle
IDLE_WAITS = (0.8, 4.0)  # s until either foot lifts or the clip ends, for IDLE and for LONG_IDLE


class Motions(NamedTuple):
    """The part of a database that the tick reads."""

    frames: Records
    scales: Floats  # (feature,) by which the features have been multiplied
    lookup: Index
    rest_frame: int  # where a new actor starts
    prices: Floats  # (taste, label): what each label costs an actor of that taste; row 0 is the default


@dataclass(frozen=True)
class ClipEntry:
    name: str
    first: int
    count: int
    tags: tuple[str, ...]
    styles: tuple[str, ...]  # those of its tags that keep it from being used unasked
    credit: Credit


@dataclass(frozen=True, eq=False)
class Database:
    motions: Motions
    clips: tuple[ClipEntry, ...]

    @cached_property
    def tags(self) -> frozenset[str]:
        return frozenset(tag for clip in self.clips for tag in clip.tags)

    @cached_property
    def styles(self) -> frozenset[str]:
        return frozenset(tag for clip in self.clips for tag in clip.styles)

    @cached_property
    def credits(self) -> tuple[Credit, ...]:
        return tuple(sorted({clip.credit for clip in self.clips}))

    def prices(self, biases: Mapping[str, float]) -> Floats:
        return label_prices(self.clips, biases)

    def top_speeds(self, prices: Floats) -> tuple[float, float, float]:
        """How fast the clips at those prices can be stretched to go: forwards, backwards and aside."""
        frames = self.motions.frames
        offered = prices[frames["tags"] >> LABEL_SHIFT] < STYLE_COST / 2
        # The last future place is a second on.
        aside, ahead = (
            frames["features"][offered, FIRST_HEADING - 2 : FIRST_HEADING].T
            / self.motions.scales[FIRST_PLACE]
        )
        straight = frames["features"][offered, -1] > 0.9 * self.motions.scales[-1]
        speeds = np.percentile(np.array([ahead, -ahead, np.abs(aside)]) * straight, 99.8, axis=1) * STRETCH
        forwards, backwards, sideways = speeds.clip(min=SLOWEST_TOP).tolist()
        return forwards, backwards, sideways


def labels_of(clips: Sequence[ClipEntry]) -> dict[tuple[tuple[str, ...], tuple[str, ...]], int]:
    return {label: number for number, label in enumerate(dict.fromkeys((c.tags, c.styles) for c in clips))}


def label_prices(clips: Sequence[ClipEntry], biases: Mapping[str, float]) -> Floats:
    """A positive bias is the cost of lacking that tag, and a negative one the cost of having it."""
    prices = [
        sum(max(-bias if tag in tags else bias, 0.0) for tag, bias in biases.items())
        + STYLE_COST * sum(tag not in biases for tag in styles)
        for tags, styles in labels_of(clips)
    ]
    return np.asarray(np.subtract(prices, min(prices)), np.float32)


def build_database(clips: Sequence[Clip]) -> Database:
    """The clips must be on the reference skeleton at 60 frames a second."""
    both = [each for clip in clips for each in (clip, _mirror_of(clip))]
    firsts = np.cumsum([0, *(len(clip.rotations) for clip in both)]).tolist()
    entries = tuple(
        ClipEntry(c.name, first, len(c.rotations), tuple(sorted(c.tags)), tuple(sorted(c.styles)), c.credit)
        for c, first in zip(both, firsts, strict=False)
    )
    labels = labels_of(entries)
    frames, scales = np.zeros(firsts[-1], FRAME), np.empty(FEATURE_COUNT, np.float32)
    for clip, entry, first, end in zip(both, entries, firsts, firsts[1:], strict=False):
        frames[first:end] = _tagged(describe_clip(clip), labels[entry.tags, entry.styles])
    for group, weight, spread in zip(FEATURE_GROUPS, FEATURE_WEIGHTS, FEATURE_SPREADS, strict=True):
        scales[group] = weight / spread
    frames["features"] *= scales
    round_frames(frames)  # now, so that it plays the same when read back from its file
    usable, prices = np.flatnonzero(frames["remaining"] >= LAST_FRAMES), label_prices(entries, {})
    if not len(usable):
        raise PratfallError(f"a motion database needs a clip of more than {LAST_FRAMES} frames")
    index = build_index(np.ascontiguousarray(frames["features"]), usable, frames["tags"][usable])
    return Database(
        Motions(frames, scales, index, _rest_frame(frames, usable, prices), prices[None]), entries
    )


def idle_frames(database: Database) -> Ints:
    """The frames on which a new actor may start, so that a crowd does not breathe in time."""
    frames, prices = database.motions.frames, database.motions.prices[0]
    idle = np.flatnonzero(frames["tags"] >> LONG_IDLE & 1)
    calm = np.linalg.norm(frames["velocity"][idle], axis=1) < IDLE_SPEED / 8
    return np.append(
        idle[calm & (prices[frames["tags"][idle] >> LABEL_SHIFT] == 0)], database.motions.rest_frame
    )


def _mirror_of(clip: Clip) -> Clip:
    """A style such as a limp must keep to one side, so its mirror image is a style of its own."""
    twin, mark = mirrored(clip), {MIRRORED} if clip.styles else set()
    return replace(twin, name=f"{clip.name} ({MIRRORED})", tags=twin.tags | mark, styles=twin.styles | mark)


def _tagged(frames: Records, label: int) -> Records:
    contacts = frames["contacts"] > 0
    slow = np.linalg.norm(frames["velocity"], axis=1) < IDLE_SPEED
    waits = np.minimum(frames["until"].min(1), frames["remaining"] * TICK)
    idle = [contacts.all(1) & slow & (waits > least) for least in IDLE_WAITS]
    frames["tags"] = label << LABEL_SHIFT
    for bit, has in enumerate([*contacts.T, running(contacts), *idle, _rough(frames), run_up(contacts)]):
        frames["tags"] |= has.astype(np.uint32) << np.uint32(bit)
    return frames


def _rough(frames: Records) -> Bools:
    """Whether a limb is about to turn faster than limbs do, as it does where markers were lost."""
    turns = frames["rotations"][:, JUDGED_BONES]
    jerks = np.append((np.abs((turns[1:] * turns[:-1]).sum(-1)) < np.cos(ROUGH_TURN / 2)).any(1), False)
    return np.asarray(ndimage.maximum_filter1d(jerks, 2 * ROUGH_WARNING + 1, origin=4 - ROUGH_WARNING))


def _rest_frame(frames: Records, usable: Ints, prices: Floats) -> int:
    """The stillest frame with both feet down and no style, from which play goes on for long."""
    unrest = np.linalg.norm(frames["velocity"][usable], axis=1) + 1 / frames["remaining"][usable]
    unrest += 0.1 / frames["until"][usable].min(1) + ~frames["contacts"][usable].all(1)
    return int(usable[np.argmin(unrest + prices[frames["tags"][usable] >> LABEL_SHIFT])])
