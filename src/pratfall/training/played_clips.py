"""The stretches of clips that one job's bodies play."""

from dataclasses import replace

import numpy as np
from scipy.integrate import cumulative_trapezoid

from pratfall.maths import quaternions
from pratfall.maths.arrays import Records
from pratfall.model.clip import Clip
from pratfall.model.recording import TICK, TICK_RATE
from pratfall.motion.database import Database
from pratfall.motion.frames import describe_clip
from pratfall.motion.reference import reference_skeleton

CLIPS = 32  # how many are picked for a job
LONGEST_CLIP = 6 * TICK_RATE  # frames
# Few captures go backwards, and a walk played in reverse is very like one that does.
REVERSED = 0.3  # share of the walks that are played in reverse
FASTEST_REVERSED = 1.7  # m/s: a clip that ever goes faster is no walk, and is not reversed


def some_clips(database: Database, random: np.random.Generator, number: int = CLIPS) -> list[bytes]:
    """Whole clips, or stretches of long ones, which are picked more often."""
    counts = np.array([clip.count for clip in database.clips])
    chances, found = np.sqrt(counts.clip(LONGEST_CLIP)), []
    for index in random.choice(len(counts), number, p=chances / chances.sum()):
        count = min(counts[index], LONGEST_CLIP)
        first = database.clips[index].first + random.integers(counts[index] - count + 1)
        frames = database.motions.frames[first : first + count].copy()
        frames["features"] /= database.motions.scales
        frames["remaining"] = np.arange(count)[::-1]
        walking = np.linalg.norm(frames["velocity"], axis=1).max() < FASTEST_REVERSED
        found.append((in_reverse(frames) if walking and random.random() < REVERSED else frames).tobytes())
    return found


def in_reverse(frames: Records) -> Records:
    headings = cumulative_trapezoid(frames["turn_rate"], dx=TICK, initial=0)
    turns = quaternions.about((0, 1, 0), headings)
    travel = quaternions.rotate(turns, frames["velocity"] * (1, 0, 1))
    hips = cumulative_trapezoid(travel, dx=TICK, axis=0, initial=0) + quaternions.rotate(
        turns, frames["hips"]
    )
    rotations = frames["rotations"].astype(float)
    rotations[:, 0] = quaternions.multiply(turns, rotations[:, 0])
    clip = Clip("", reference_skeleton(), TICK_RATE, hips[::-1], rotations[::-1], headings=headings[::-1])
    return describe_clip(replace(clip, contacts=frames["contacts"][::-1] > 0))
