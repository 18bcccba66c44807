"""Finds the floor under a capture, which may lie anywhere and need not be level."""

from dataclasses import replace

import numpy as np
from scipy import ndimage

from pratfall.errors import PratfallError
from pratfall.maths.arrays import Bools, Floats
from pratfall.model.clip import Clip
from pratfall.model.humanoid import SIDES, THIGH_BONE
from pratfall.motion.capture.tracks import Tracks
from pratfall.motion.contacts import sole_points

STILL_SPEED = 0.2  # m/s under which an ankle counts as still
STILL_SHARE = 0.2  # of the body's speed, which is added to STILL_SPEED
FLAT_HEIGHT = 0.02  # m that a flat foot's ankle may be above its lowest within FLAT_SPAN
FLAT_SPAN = 1.2  # s around a frame in which the lowest height is looked for
FLESH = 0.05  # m under a joint
SMOOTHING = 0.5  # s
DEEPEST = 0.3  # m below the floor, beyond which a capture is refused
LYING_HEIGHT = 0.25  # m from y = 0, within which the hips and shoulders count as lying on it
LYING_TIME = 0.25  # s of such frames that show a body to be lying there


def flat_footed(tracks: Tracks) -> Bools:
    """(frame, side): whether the foot stands flat, under an upright body."""
    ankles, hips = np.stack([tracks.places[side + "Foot"] for side in SIDES], 1), tracks.middle("UpperLeg")
    speeds = np.linalg.norm(np.gradient(ankles, axis=0), axis=-1) * tracks.rate
    limit = STILL_SPEED + STILL_SHARE * np.linalg.norm(np.gradient(hips, axis=0), axis=-1) * tracks.rate
    standing = (hips[:, None, 1] - ankles[..., 1] > 0.6 * tracks.leg_length) & (speeds < limit[:, None])
    standing &= (tracks.middle("UpperArm") - hips)[:, 1:2] > 0
    heights = np.where(standing, ankles[..., 1], np.inf)
    lowest = ndimage.minimum_filter1d(heights, round(FLAT_SPAN * tracks.rate) | 1, axis=0, mode="nearest")
    return np.asarray(standing & (heights < lowest + FLAT_HEIGHT))


def standing_levels(tracks: Tracks, flat: Bools) -> Floats:
    """(frame, side): the height that the ankle has when its foot is flat."""
    levels, lowest = [], min(float(track[:, 1].min()) for track in tracks.places.values())
    for column, side in enumerate(SIDES):
        if not flat[:, column].any():
            column, side = 1 - column, SIDES[1 - column]
        known = np.flatnonzero(flat[:, column])
        heights = tracks.places[side + "Foot"][known, 1]
        level = (
            np.interp(np.arange(len(tracks)), known, heights) if len(known) else np.full(len(tracks), lowest)
        )
        levels.append(smoothed(level, tracks.rate))
    return np.stack(levels, 1)


def smoothed(level: Floats, rate: float) -> Floats:
    return np.asarray(ndimage.gaussian_filter1d(level, SMOOTHING * rate, mode="nearest"))


def check_above_floor(tracks: Tracks, levels: Floats) -> None:
    depths = levels.min() - np.stack(list(tracks.places.values()), 1)[..., 1].min(1)
    if depths.max() > DEEPEST:
        when = depths.argmax() / tracks.rate
        raise PratfallError(
            f"the body is {depths.max():.1f} m below the floor that it stands on, at {when:.2f} s"
        )
    # A bad conversion can leave a body lying on the file's own floor, y = 0, with its legs through it.
    hips, shoulders, ankles = (tracks.middle(part)[:, 1] for part in ("UpperLeg", "UpperArm", "Foot"))
    lying = (np.abs([hips, shoulders]) < LYING_HEIGHT).all(0) & (hips - ankles < 0.6 * tracks.leg_length)
    if lying.sum() > LYING_TIME * tracks.rate and levels.max() < -DEEPEST:
        raise PratfallError(f"the feet go {-ankles.min():.1f} m below the floor that the body lies on")


def set_down(clip: Clip) -> Clip:
    """Lowers what still floats: a dancer who is never flat-footed, or a fall on to an unseen mat."""
    places, turns = clip.world_pose()
    lowest = np.minimum(
        sole_points(places, turns)[..., 1].min((0, 2)), places[:, :THIGH_BONE, 1].min(1) - FLESH
    )
    floating = ndimage.minimum_filter1d(lowest, round(FLAT_SPAN * clip.rate), mode="nearest").clip(min=0)
    drop = ndimage.gaussian_filter1d(floating, SMOOTHING * clip.rate / 2, mode="nearest")
    return replace(clip, root_positions=clip.root_positions - np.outer(drop, (0, 1, 0)))
