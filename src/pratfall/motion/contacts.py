"""Labels when each foot of a clip on the reference skeleton is on the ground."""

import numpy as np
from scipy import ndimage

from pratfall.maths import quaternions
from pratfall.maths.arrays import Bools, Floats, Ints
from pratfall.model.humanoid import BONES_A_LIMB, THIGH_BONE
from pratfall.model.recording import TICK, TICK_RATE
from pratfall.motion.reference import HEEL, reference_skeleton

# A foot is down while its heel or ball is slow and low.
# Each set of limits is (speed in m/s, share of the body's speed that is added to it, height in m).
GENERATED_LIMITS, CAPTURED_LIMITS = (0.2, 0.0, 0.008), (0.25, 0.25, 0.04)
SHORTEST_FRAMES = 4  # a briefer contact or lift is noise
LONGEST_SCUFF = 10  # frames for which a captured foot may slide or pivot, low down, and still bear the body
RUN_UP_FRAMES = 91  # for which a body leans into a run and gathers speed, before it leaves the ground
NEVER = 10**6  # frames


def label_contacts(places: Floats, turns: Floats, captured: bool = False) -> Bools:
    """(frame, side): whether the heel or the ball is low and still. A `captured` one is never quite so."""
    still, share, low = CAPTURED_LIMITS if captured else GENERATED_LIMITS
    points = sole_points(places, turns)
    speeds = np.linalg.norm(np.gradient(points, TICK, axis=1), axis=-1)
    limits = still + share * np.linalg.norm(np.gradient(places[:, :1], TICK, axis=0), axis=-1)
    down = ((speeds < limits) & (points[..., 1] < low)).any(0)
    down = np.asarray(ndimage.median_filter(down, (2 * SHORTEST_FRAMES - 1, 1), mode="nearest"))
    if captured:
        down |= ndimage.binary_closing(down, np.ones((LONGEST_SCUFF + 1, 1))) & (points[..., 1] < low).any(0)
    return down


def sole_points(places: Floats, turns: Floats) -> Floats:
    """(heel or ball, frame, side, 3)."""
    rest = reference_skeleton().rest_positions()[THIGH_BONE + 2 : THIGH_BONE + 4, 1]
    ankles = np.array([0, BONES_A_LIMB]) + THIGH_BONE + 2
    heels = places[:, ankles] + quaternions.rotate(turns[:, ankles], (0, -rest[0], HEEL))
    return np.stack([heels, places[:, ankles + 1] - (0, rest[1], 0)])


def switch_frames(contacts: Bools) -> Ints:
    """(frame, side): the next frame on which the foot lifts or lands."""
    marks = np.full(contacts.shape, NEVER)
    marks[:-1] = np.where(contacts[1:] != contacts[:-1], np.arange(1, len(contacts))[:, None], NEVER)
    return np.minimum.accumulate(marks[::-1])[::-1]


def running(contacts: Bools) -> Bools:
    """(frame,): whether the body is within a step of leaving the ground."""
    return np.asarray(ndimage.maximum_filter1d(~contacts.any(1), TICK_RATE // 2 + 1))


def run_up(contacts: Bools) -> Bools:
    """(frame,): whether the body is not yet running, but soon will be."""
    runs = running(contacts)
    return np.asarray(ndimage.maximum_filter1d(runs, RUN_UP_FRAMES, origin=-(RUN_UP_FRAMES // 2)) & ~runs)
