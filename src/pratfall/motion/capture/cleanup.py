"""Drops what is not motion from the ends of a capture, and mends brief flips inside it."""

from dataclasses import replace

import numpy as np

from pratfall.maths.arrays import Floats
from pratfall.maths.quaternions import continuous, normalised, slerp
from pratfall.model.humanoid import SIDES
from pratfall.motion.capture.tracks import Tracks

EDGE_TIME = 0.25  # s at each end in which junk is looked for
EDGE_FRAMES = 3  # the fewest frames at each end in which junk is looked for
BREAK_RATIO = 3.5  # a break between two frames is this many times any step just after it
LEAST_BREAK = 0.12  # leg lengths: a smaller step is no break
FLIP_ANGLE = 1.6  # rad in a frame that count as a flip at any frame rate
FLIP_SPEED = 40.0  # rad/s that count as a flip, if the turn in one frame is also large
LONGEST_FLIP = 0.35  # s
MENDED = ("head", "leftFoot", "rightFoot", "leftHand", "rightHand", "leftUpperArm", "rightUpperArm")


def leading_t_poses(tracks: Tracks) -> int:
    """How many frames at the start hold a T-pose that the motion then jumps from."""
    held = int(np.argmin(_steps(tracks) < 1e-4)) + 1 if len(tracks) > 1 else 0
    if not 0 < held < len(tracks) or not _is_t_pose(tracks.cut(slice(0, 1))):
        return 0
    return held if _steps(tracks)[held - 1] > LEAST_BREAK else 0


def junk_at_ends(tracks: Tracks) -> tuple[int, int]:
    """How many frames at the start, and at the end, are cut off from the rest by a jump."""
    steps, window = _steps(tracks), max(round(EDGE_TIME * tracks.rate), EDGE_FRAMES)
    counts = []
    for way in (steps, steps[::-1]):
        breaks = [
            place + 1
            for place in range(min(window, len(way) - 2))
            if way[place] > max(LEAST_BREAK, BREAK_RATIO * way[place + 1 :][:window].max())
        ]
        counts.append(max(breaks, default=0))
    return counts[0], counts[1]


def without_flips(tracks: Tracks) -> tuple[Tracks, list[str]]:
    """Swapped markers turn a bone right round for a few frames. Returns the names of those bridged."""
    turns, mended, longest = dict(tracks.turns), [], max(round(LONGEST_FLIP * tracks.rate), 1)
    for name in MENDED:
        track = continuous(tracks.turns[name])
        angles = 2 * np.arccos((track[1:] * track[:-1]).sum(1).clip(-1, 1))
        jumps = np.flatnonzero(angles > min(FLIP_ANGLE, max(FLIP_SPEED / tracks.rate, 0.7)))
        for group in np.split(jumps, np.flatnonzero(np.diff(jumps) > longest) + 1) if len(jumps) else ():
            before, after = max(group[0] - 1, 0), min(group[-1] + 2, len(track) - 1)
            start = track[after] if group[0] == 0 else track[before]
            end = start if group[-1] == len(angles) - 1 else track[after]
            track[before : after + 1] = slerp(start, end, np.linspace(0, 1, after - before + 1))
            turns[name] = track
            mended.append(f"{name} at {group[0] / tracks.rate:.2f} s")
    return replace(tracks, turns=turns), mended


def _steps(tracks: Tracks) -> Floats:
    """The furthest that any joint moves between each two frames, in leg lengths."""
    places = np.stack(list(tracks.places.values()), 1)
    return np.asarray(np.linalg.norm(np.diff(places, axis=0), axis=-1).max(1) / tracks.leg_length)


def _is_t_pose(pose: Tracks) -> bool:
    left = normalised(pose.across("UpperArm"))[0]
    for side, outwards in zip(SIDES, (1, -1), strict=True):
        thigh, shin = (
            normalised(pose.bone(side + a, side + b))[0]
            for a, b in (("UpperLeg", "LowerLeg"), ("LowerLeg", "Foot"))
        )
        if (
            normalised(pose.bone(side + "UpperArm", side + "Hand"))[0] @ left * outwards < 0.65
            or thigh @ shin < 0.8
        ):
            return False
    return True
