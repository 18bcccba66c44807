"""One cycle of standing, and one at each of a few speeds, which all the far actors of a world share.

Every cycle starts as the left foot lands, so neighbouring ones can be blended at one phase.
"""

import math
from functools import lru_cache
from typing import Annotated

import numpy as np

from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats, Ints, Records
from pratfall.maths.kernel import kernel
from pratfall.maths.records import Row, Rows
from pratfall.maths.rotations import Quat, blend, quat
from pratfall.maths.vectors import Vec, clamp, mix, vec
from pratfall.model.humanoid import BONE_COUNT
from pratfall.model.recording import TICK
from pratfall.motion.database import LAST_FRAMES, ROUGH, Database, Motions
from pratfall.motion.search import LABEL_SHIFT

LOOP_FRAMES = 32
SPEEDS = (0.7, 1.2, 1.7, 3.0, 4.5)  # m/s on the reference body
LEAST_SPACING = 0.25  # m/s between the loops that are kept
CYCLE_FRAMES = (24, 110)  # the shortest and the longest stride that can be a loop
IDLE_FRAMES = 240  # of a clip that the standing loop is cut from, at most
STIRRING = 0.05  # the gait above which the phase keeps the time of walking


class LoopRow(Row):
    speed: float
    seconds: float
    rotations: Annotated[Floats, "f4", (LOOP_FRAMES, BONE_COUNT, 4)]  # as in a frame of the database
    hips: Annotated[Floats, "f4", (LOOP_FRAMES, 3)]
    sources: Annotated[Ints, "i4", LOOP_FRAMES]  # those frames


LOOP = LoopRow.dtype


@lru_cache(maxsize=4)
def far_loops(database: Database) -> Records:
    return cut_loops(database.motions)


def cut_loops(motions: Motions) -> Records:
    """By rising speed. A database with no whole stride in it gives only the first, twice."""
    frames, rest = motions.frames, motions.rest_frame
    still = min(IDLE_FRAMES, frames["remaining"][rest] - LAST_FRAMES, frames["until"][rest].min() / TICK - 30)
    loops = [_closed(frames, rest, rest + max(int(still), 0), 0.0)]
    firsts, lasts, speeds, flaws = _strides(motions)
    for wanted in SPEEDS if len(firsts) else ():
        best = np.argmin(flaws + np.abs(np.log(speeds / wanted)))
        if speeds[best] > loops[-1]["speed"] + LEAST_SPACING:
            loops.append(_closed(frames, firsts[best], lasts[best], speeds[best]))
    return np.array(loops if len(loops) > 1 else [*loops, _closed(frames, rest, rest, 1.0)], LOOP)


def loop_towards(motions: Motions, bearing: float, speed: float) -> LoopRow:
    """The best stride near that speed, `bearing` rad to the left of its facing. There must be one."""
    firsts, lasts, speeds, flaws = _strides(motions, bearing)
    best = np.argmin(flaws + np.abs(np.log(speeds / speed)))
    return _closed(motions.frames, firsts[best], lasts[best], speeds[best])


def _strides(motions: Motions, bearing: float = 0.0) -> tuple[Ints, Ints, Floats, Floats]:
    """The first and last frame of each, its speed, and how far it is from a straight one that repeats."""
    frames = motions.frames
    down = frames["contacts"][:, 0] > 0
    landings = np.flatnonzero(down[1:] & ~down[:-1]) + 1
    firsts, lasts = landings[:-1], landings[1:]
    counts = lasts - firsts
    rough = np.cumsum(frames["tags"] >> ROUGH & 1)
    velocities = quaternions.rotate(quaternions.about((0, 1, 0), -bearing), frames["velocity"])
    sums = np.cumsum(np.c_[velocities, np.abs(frames["turn_rate"])], axis=0, dtype=float)
    aside, _, ahead, turning = ((sums[lasts] - sums[firsts]) / counts[:, None]).T
    start, end = frames[firsts], frames[lasts]
    alike = (_turns(start) * _turns(end)).sum(-1)
    misfit = np.sqrt((1 - alike**2).clip(0).sum(-1))
    flaws = misfit + np.linalg.norm(start["velocity"] - end["velocity"], axis=1) + turning + 3 * np.abs(aside)
    flaws += motions.prices[0, start["tags"] >> LABEL_SHIFT] + (rough[lasts] > rough[firsts])
    whole = (start["remaining"] >= counts + LAST_FRAMES) & (ahead > LEAST_SPACING)
    whole &= (counts >= CYCLE_FRAMES[0]) & (counts <= CYCLE_FRAMES[1])
    return firsts[whole], lasts[whole], ahead[whole], flaws[whole]


def _turns(frames: Records) -> Floats:
    """Rounding has left the stored ones a little off unit length."""
    return quaternions.normalised(frames["rotations"])


def _closed(frames: Records, first: int, last: int, speed: float) -> LoopRow:
    """What the end lacks of the start is made up along the way."""
    shares = np.arange(LOOP_FRAMES) / LOOP_FRAMES
    sources, between = np.divmod(first + shares * (last - first), 1)
    now, soon = frames[sources.astype(int)], frames[sources.astype(int) + 1]
    loop: LoopRow = np.zeros(1, LOOP)[0]
    start, end = frames[first], frames[last]
    lack = quaternions.multiply(start["rotations"], quaternions.inverse(end["rotations"]))
    loop["rotations"] = quaternions.multiply(
        quaternions.from_rotation_vector(quaternions.to_rotation_vector(lack) * shares[:, None, None]),
        quaternions.slerp(_turns(now), _turns(soon), between[:, None]),
    )
    loop["hips"] = now["hips"] + (soon["hips"] - now["hips"]) * between[:, None]
    loop["hips"] += np.outer(shares, start["hips"] - end["hips"])
    loop["speed"], loop["seconds"], loop["sources"] = speed, (last - first) * TICK or 1.0, sources
    return loop


@kernel
def gait_at(loops: Rows[LoopRow], speed: float) -> tuple[float, float]:
    """The loop for this speed, with a fraction towards the next, and the cycles a second that suit it."""
    index = 0
    while index < len(loops) - 2 and speed > loops[index + 1].speed:
        index += 1
    low, high = loops[index], loops[index + 1]
    share = clamp((speed - low.speed) / (high.speed - low.speed), 0.0, 1.0)
    if index + share < STIRRING:
        return share, 1.0 / low.seconds
    return index + share, speed / (
        low.speed * low.seconds * (1.0 - share) + high.speed * high.seconds * share
    )


@kernel
def _corners(loops: Rows[LoopRow], gait: float, phase: float) -> tuple[int, float, int, int, float]:
    index, place = min(int(gait), len(loops) - 2), phase * LOOP_FRAMES
    return (
        index,
        gait - index,
        int(place) % LOOP_FRAMES,
        (int(place) + 1) % LOOP_FRAMES,
        place - math.floor(place),
    )


@kernel
def looped_hips(loops: Rows[LoopRow], gait: float, phase: float) -> Vec:
    index, share, now, soon, along = _corners(loops, gait, phase)
    low, high = loops[index].hips, loops[index + 1].hips
    return mix(mix(vec(low[now]), vec(low[soon]), along), mix(vec(high[now]), vec(high[soon]), along), share)


@kernel
def looped_rotation(loops: Rows[LoopRow], gait: float, phase: float, bone: int) -> Quat:
    index, share, now, soon, along = _corners(loops, gait, phase)
    low, high = loops[index].rotations, loops[index + 1].rotations
    slower = blend(quat(low[now, bone]), quat(low[soon, bone]), along)
    return blend(slower, blend(quat(high[now, bone]), quat(high[soon, bone]), along), share)
