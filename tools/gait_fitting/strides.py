"""Cutting a capture into steady strides of the left foot, and measuring each."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from scipy.ndimage import gaussian_filter1d

from gait_fitting.capture import RATE, Capture
from pratfall.maths.arrays import Floats
from pratfall.maths.quaternions import about, inverse, multiply, normalised, rotate, to_rotation_vector

HARMONICS = 3
SWING_KNOTS = np.linspace(0, 1, 8)
Measures = dict[str, Floats]


def steady_strides(capture: Capture) -> Iterator[Measures]:
    """Every straight, even stride from one left strike to the next, forward or backward."""
    strikes, lifts = _contacts(capture)
    for start, end in pairwise(strikes):
        between = lifts[(lifts > start) & (lifts < end)]
        if len(between) == 1 and 0.5 < (end - start) / RATE < 1.8 and _is_steady(capture, start, end):
            yield (
                _timing(capture, start, between[0], end)
                | _foot(capture, start, between[0], end)
                | {
                    name: _symmetric(name, _fourier(curve))
                    for name, curve in body_curves(capture, slice(start, end)).items()
                }
            )


def body_curves(capture: Capture, frames: slice) -> Measures:
    """Angles in degrees, in the frame of the mean facing, and the pelvis's height in metres."""
    unturn = about([0, 1, 0], -_facing(capture)[frames].mean())
    height = capture.pelvis[frames, 1]
    curves = {} if capture.retargeted else {"bob": height - height.mean()}
    for name, bone in (("pelvis", "hips"), ("chest", "chest"), ("head", "head")):
        turns = multiply(unturn, capture.turns[bone][frames])
        # The mean is how the markers were worn more than it is posture.
        angles = np.degrees(to_rotation_vector(multiply(turns, inverse(normalised(turns.mean(0))))))
        curves |= dict(zip((f"{name}_pitch", f"{name}_yaw", f"{name}_roll"), angles.T, strict=True))
    shoulder, elbow, wrist = (capture.places["left" + b][frames] for b in ("UpperArm", "LowerArm", "Hand"))
    chest = multiply(about([0, 1, 0], -np.radians(curves["chest_yaw"])), unturn)
    upper, lower = normalised(rotate(chest, elbow - shoulder)), normalised(rotate(chest, wrist - elbow))
    spread = np.degrees(np.arcsin(upper[:, 0]))
    return curves | {
        "arm_swing": np.degrees(np.arctan2(upper[:, 2], -upper[:, 1])),
        "arm_spread": spread - spread.mean(),
        "elbow": np.degrees(np.arccos((upper * lower).sum(1).clip(-1, 1))) - capture.rest_elbow,
    }


def _facing(capture: Capture) -> Floats:
    leftward = capture.places["leftUpperLeg"] - capture.places["rightUpperLeg"]
    return np.unwrap(np.arctan2(-leftward[:, 2], leftward[:, 0]))


def _ground_speed(track: Floats) -> Floats:
    return np.linalg.norm(np.gradient(track[:, ::2], axis=0), axis=1) * RATE


def _contacts(capture: Capture) -> tuple[Floats, Floats]:
    """The frames at which the left foot lands and lifts: its slower end is well below the body's speed."""
    slower = np.minimum(_ground_speed(capture.places["leftFoot"]), _ground_speed(capture.places["leftToes"]))
    down = slower < 0.25 + 0.4 * gaussian_filter1d(_ground_speed(capture.pelvis), RATE / 5)
    edges = np.diff(down.astype(int))
    return np.flatnonzero(edges > 0) + 1, np.flatnonzero(edges < 0) + 1


def _velocity(capture: Capture, start: int, end: int) -> Floats:
    unturn = about([0, 1, 0], -_facing(capture)[start:end].mean())
    return rotate(unturn, capture.pelvis[end] - capture.pelvis[start]) * RATE / (end - start)


def _is_steady(capture: Capture, start: int, end: int) -> bool:
    sideways, _, forward = np.abs(_velocity(capture, start, end))
    speeds, facing = _ground_speed(capture.pelvis), _facing(capture)
    straight = abs(facing[end] - facing[start]) < 0.3 and sideways < 0.25 * forward
    return bool(straight and forward > 0.35 and abs(speeds[end] - speeds[start]) < 0.2 * forward)


def _timing(capture: Capture, start: int, lift: int, end: int) -> Measures:
    return {
        "speed": _velocity(capture, start, end)[2],
        "cadence": np.array(2 * RATE / (end - start)),
        "duty": np.array((lift - start) / (end - start)),
    }


def _foot(capture: Capture, start: int, lift: int, end: int) -> Measures:
    """Pitch (toes down is positive) from the flat foot, and the swing against the chord between its ends."""
    ankle = capture.places["leftFoot"]
    along = rotate(about([0, 1, 0], -_facing(capture)[start:end].mean()), capture.places["leftToes"] - ankle)
    pitch = np.degrees(np.unwrap(np.arctan2(-along[:, 1], along[:, 2])))
    pitch -= pitch[start + round(0.35 * (lift - start))]
    knots = np.round(lift + SWING_KNOTS * (end - lift)).astype(int)
    chord = (ankle[end] - ankle[lift])[::2]

    def above_chord(track: Floats) -> Floats:
        return (track[knots] - np.interp(SWING_KNOTS, [0, 1], track[[lift, end]]))[1:-1]

    return {
        "strike_pitch": pitch[end],
        "lift_pitch": pitch[lift],
        "swing_progress": ((ankle[knots] - ankle[lift])[:, ::2] @ chord / (chord @ chord))[1:-1],
        "swing_height": above_chord(ankle[:, 1]),
        "swing_pitch": above_chord(pitch),
    }


def _fourier(curve: Floats) -> Floats:
    """The mean, then the cosine and the sine of each harmonic."""
    terms = np.fft.rfft(curve)[1 : HARMONICS + 1] * 2 / len(curve)
    return np.r_[curve.mean(), np.c_[terms.real, -terms.imag].ravel()]


def _symmetric(name: str, terms: Floats) -> Floats:
    """In an even gait the trunk rises and nods once a step, but turns and rolls once a stride."""
    even = (np.arange(len(terms)) + 1) // 2 % 2 == 0
    if name == "bob" or name.endswith("_pitch"):
        return terms * even
    return terms * ~even if name.endswith(("_yaw", "_roll")) else terms
