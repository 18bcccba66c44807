"""What shows that a capture is broken, or is labelled with the wrong frame rate."""

from itertools import pairwise

import numpy as np

from pratfall.errors import PratfallError
from pratfall.maths.quaternions import rotate
from pratfall.model.clip import Clip
from pratfall.model.recording import TICK_RATE
from pratfall.motion.capture.tracks import Tracks
from pratfall.motion.frames import ANKLES

JUMP_SPEED, JUMP_LENGTH = 6.0, 0.15  # m/s gained or lost between two frames, and m
# Steps a minute, for the reference adult, that a walk of ordinary strides keeps within; and that none passes.
DOUBTFUL_CADENCES, IMPOSSIBLE_CADENCE = (55, 150), 170
ORDINARY_STEP = 0.4  # m
WALKING_KNEE = 0.45  # rad
LEAST_STEPS = 3


def check_root(tracks: Tracks) -> None:
    jolts = np.linalg.norm(np.diff(tracks.middle("UpperLeg"), 2, axis=0), axis=1)
    if jolts.max(initial=0) > max(JUMP_SPEED / tracks.rate, JUMP_LENGTH):
        when = (jolts.argmax() + 1) / tracks.rate
        raise PratfallError(f"a glitch: the root jumps by {jolts.max():.2f} m in one frame, at {when:.2f} s")


def rate_warnings(clip: Clip, labelled: float) -> list[str]:
    """From the cadence of a walk, on the reference skeleton. Raises if nobody could walk so."""
    places, turns = clip.world_pose()
    lead = ((places[:, ANKLES[0]] - places[:, ANKLES[1]]) * rotate(turns[:, 0], (0, 0, 1))).sum(1)
    passings = np.flatnonzero((lead[1:] > 0) != (lead[:-1] > 0))
    lengths = np.array([np.abs(lead[start:end]).max() for start, end in pairwise(passings)])
    # A walker passes over a nearly straight leg and a runner does not, at whatever speed they are played.
    knees = 2 * np.arccos(np.abs(clip.rotations[passings][:, np.subtract(ANKLES, 1), 3]).clip(max=1)).min(1)
    steps = np.diff(passings)[(lengths > ORDINARY_STEP) & (knees[1:] < WALKING_KNEE)]
    if len(steps) < max(LEAST_STEPS, 0.6 * len(lengths)):
        return []
    cadence = (
        60
        * TICK_RATE
        / max(float(np.mean(np.sort(steps)[len(steps) // 4 : len(steps) - len(steps) // 4])), 1)
    )
    if DOUBTFUL_CADENCES[0] <= cadence <= DOUBTFUL_CADENCES[1]:
        return []
    likely = labelled / 2 ** round(np.log2(cadence / 105))
    doubt = (
        f"it walks at {cadence:.0f} steps a minute, so its frame rate may be {likely:g} and not {labelled:g}"
    )
    if cadence > IMPOSSIBLE_CADENCE:
        raise PratfallError(f"a wrong frame rate: {doubt}. A clip table's `rate` column sets it.")
    return [f"a doubtful frame rate: {doubt}"]
