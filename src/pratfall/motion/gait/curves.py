"""Smooth curves over frames, and the ground plane as complex numbers.

A point on the ground is z + ix. So the heading `yaw` points along exp(i yaw), and i times that is its left.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.linalg import solveh_banded
from scipy.ndimage import gaussian_filter1d

from pratfall.maths.arrays import Floats
from pratfall.motion.gait.tuning import GAINS, RATE, fitted, posture

Ground: TypeAlias = NDArray[np.complexfloating[Any, Any]]
X, Y, Z = np.eye(3)
_GAIT_CHANGE = 0.16  # s: walking and running lie close in speed, but the body changes over a step or two
_FIRM = 1e5  # the weight of a frame that must keep its value


def in_space(ground: Ground, height: ArrayLike) -> Floats:
    return np.stack(np.broadcast_arrays(ground.imag, height, ground.real), -1)


def on_ground(points: Floats) -> Ground:
    return np.asarray(points[..., 2] + 1j * points[..., 0])


def ease(share: ArrayLike) -> Floats:
    """From 0 to 1, level at both ends and beyond them."""
    u = np.clip(np.asarray(share, float), 0, 1)
    return np.asarray(u * u * (3 - 2 * u))


def eased_keys(keys: list[tuple[float, float]], times: Floats) -> Floats:
    """A curve that comes to rest at each (time, value)."""
    key_times, values = np.array(keys).T
    place = np.interp(times, key_times, np.arange(len(keys)))
    return np.asarray(np.interp(np.floor(place) + ease(place % 1), np.arange(len(keys)), values))


def blurred(values: NDArray[Any], seconds: float) -> NDArray[Any]:
    return np.asarray(gaussian_filter1d(values, seconds * RATE, axis=0, mode="nearest"))


def rate_of(values: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(np.gradient(values, axis=0) * RATE)


def cycle(name: str, speeds: Floats, phases: Floats, gain: Floats | float = 1.0) -> Floats:
    """A fitted curve, at forward speeds and at phases that count strides from a strike of the left foot."""
    terms = blurred(fitted(name, speeds), _GAIT_CHANGE)
    angles = 2 * np.pi * phases[:, None] * np.arange(1, terms.shape[1] // 2 + 1)
    waves = (terms[:, 1::2] * np.cos(angles) + terms[:, 2::2] * np.sin(angles)).sum(1)
    return np.asarray(terms[:, 0] + GAINS.get(name, 1.0) * gain * waves)


def held(name: str, speeds: Floats) -> Floats:
    """A figure of posture through a clip."""
    return blurred(posture(name, speeds), _GAIT_CHANGE)


def wander(times: Floats, period: float, seed: int) -> Floats:
    """A slow drift of about unit size that does not visibly repeat."""
    offsets = np.random.default_rng(seed).uniform(0, 2 * np.pi, 3)
    waves = np.sin(2 * np.pi * times[:, None] / period * [0.62, 1.0, 1.73] + offsets)
    return np.asarray(waves @ [0.55, 0.6, 0.25])


def smooth_below(wanted: Floats, ceiling: Floats, seconds: float, pinned: ArrayLike = False) -> Floats:
    """The smoothing spline of `wanted` that stays under `ceiling` and keeps to `wanted` where pinned."""
    stiffness = (seconds * RATE) ** 4
    bands = np.tile(np.array([[6.0], [-4.0], [1.0]]) * stiffness, len(wanted))
    bands[0, [0, 1, -2, -1]] = np.array([1, 5, 5, 1]) * stiffness
    bands[1, [0, -2]] = -2 * stiffness
    weights = np.where(pinned, _FIRM, 1.0)
    curve = wanted
    # A spring pulls down on each frame that is too high. Stiffening it by stages finds those frames quickly.
    for spring in np.repeat(np.geomspace(10, _FIRM, 5), 3):
        pull = spring * (curve > ceiling)
        system = bands.copy()
        system[0] += weights + pull
        curve = solveh_banded(system, weights * wanted + pull * ceiling, lower=True)
    return np.asarray(np.minimum(np.where(pinned, wanted, curve), ceiling))
