"""What shows that a capture is broken, or is labelled with the wrong frame rate."""

from itertools import pairwise

import numpy as np

from pratfall.errors import PratfallError
from pratfall.maths.quaternions import rotate
from pratfall.model.clip import Clip
from pratfall.model.recording import TICK_RATE
from pratfall.motion.capture.tracks import Tracks
from pratfall.motion.frames import ANKLES

JUMP_SPEED = 6.0  # m/s that the root must gain or lose between two frames, for a glitch
JUMP_LENGTH = 0.15  # m by which the root must also jump, for a glitch
# Cadences are in steps a minute, for the reference adult.
USUAL_CADENCE = 105
WALKING_CADENCES = (55, 155)  # the range outside which a walk's frame rate is doubted
SPRINT_CADENCE = 190  # only a sprint keeps up more than this
SPRINT_SPEED = 3.2  # m/s
ORDINARY_STEP = 0.4  # m
LEAST_STEPS = 3


def check_root(tracks: Tracks) -> None:
    jolts = np.linalg.norm(np.diff(tracks.middle("UpperLeg"), 2, axis=0), axis=1)
    if jolts.max(initial=0) > max(JUMP_SPEED / tracks.rate, JUMP_LENGTH):
        when = (jolts.argmax() + 1) / tracks.rate
        raise PratfallError(f"a glitch: the root jumps by {jolts.max():.2f} m in one frame, at {when:.2f} s")


def rate_warnings(clip: Clip, labelled: float) -> list[str]:
    """From the cadence of its steps, on the reference skeleton. Raises if nobody could move so."""
    places, turns = clip.world_pose()
    lead = ((places[:, ANKLES[0]] - places[:, ANKLES[1]]) * rotate(turns[:, 0], (0, 0, 1))).sum(1)
    passings = np.flatnonzero((lead[1:] > 0) != (lead[:-1] > 0))
    lengths = np.array([np.abs(lead[start:end]).max() for start, end in pairwise(passings)])
    ordinary = lengths > ORDINARY_STEP
    if ordinary.sum() < max(LEAST_STEPS, 0.6 * len(lengths)):
        return []
    starts, ends = passings[:-1][ordinary], passings[1:][ordinary]
    root, steps = clip.root_positions, np.sort(ends - starts)
    cadence = 60 * TICK_RATE / steps[len(steps) // 4 : len(steps) - len(steps) // 4].mean()
    speed = np.linalg.norm(root[ends] - root[starts], axis=1).sum() * TICK_RATE / steps.sum()
    # A walker is highest as the feet pass and a runner lowest, at whatever speed they are played.
    walking = np.mean(root[starts, 1] + root[ends, 1] > 2 * root[(starts + ends) // 2, 1]) > 0.75
    likely = labelled / 2 ** round(np.log2(cadence / USUAL_CADENCE))
    doubt = f"{cadence:.0f} steps a minute at {speed:.1f} m/s suggests a rate of {likely:g}, not {labelled:g}"
    if cadence > SPRINT_CADENCE and speed < SPRINT_SPEED and len(steps) >= 2 * LEAST_STEPS:
        raise PratfallError(f"a wrong frame rate: {doubt}. A clip table's `rate` column sets it.")
    doubtful = cadence < WALKING_CADENCES[0] or (walking and cadence > WALKING_CADENCES[1])
    return [f"a doubtful frame rate: {doubt}"] if doubtful else []
