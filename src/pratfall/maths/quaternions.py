"""Unit quaternions (xyzw) over whole numpy arrays, for building data. Leading axes broadcast."""

import numpy as np
from numpy.typing import ArrayLike

from pratfall.maths.arrays import Floats, Ints


def identity(*shape: int) -> Floats:
    quaternions = np.zeros((*shape, 4))
    quaternions[..., 3] = 1
    return quaternions


def normalised(vectors: ArrayLike) -> Floats:
    """Vectors or quaternions scaled to length 1. Zero stays zero."""
    values = np.asarray(vectors, float)
    return np.asarray(values / np.maximum(np.linalg.norm(values, axis=-1, keepdims=True), 1e-30))


def multiply(first: ArrayLike, second: ArrayLike) -> Floats:
    """The rotation that applies `second`, then `first`."""
    ax, ay, az, aw = np.moveaxis(np.asarray(first, float), -1, 0)
    bx, by, bz, bw = np.moveaxis(np.asarray(second, float), -1, 0)
    parts = [
        aw * bx + ax * bw + ay * bz - az * by,
        aw * by - ax * bz + ay * bw + az * bx,
        aw * bz + ax * by - ay * bx + az * bw,
        aw * bw - ax * bx - ay * by - az * bz,
    ]
    return np.stack(parts, -1)


def inverse(rotations: ArrayLike) -> Floats:
    return np.asarray(np.multiply(rotations, [-1.0, -1.0, -1.0, 1.0]))


def rotate(rotations: ArrayLike, vectors: ArrayLike) -> Floats:
    q, v = np.asarray(rotations, float), np.asarray(vectors, float)
    twice = 2 * _cross(q, v)
    return np.asarray(v + q[..., 3:] * twice + _cross(q, twice))


def _cross(a: Floats, b: Floats) -> Floats:
    """Of their first three columns. `np.cross` spends five times as long on a few rows."""
    (ax, ay, az), (bx, by, bz) = ((each[..., 0], each[..., 1], each[..., 2]) for each in (a, b))
    return np.stack([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx], -1)


def from_rotation_vector(vectors: ArrayLike) -> Floats:
    """From axis times angle in radians."""
    v = np.asarray(vectors, float)
    angle = np.linalg.norm(v, axis=-1, keepdims=True)
    return np.concatenate([v * 0.5 * np.sinc(angle / (2 * np.pi)), np.cos(angle / 2)], -1)


def to_rotation_vector(rotations: ArrayLike) -> Floats:
    """Axis times angle, the short way round."""
    q = np.asarray(rotations, float)
    q = np.where(q[..., 3:] < 0, -q, q)
    angle = 2 * np.arctan2(np.linalg.norm(q[..., :3], axis=-1, keepdims=True), q[..., 3:])
    return np.asarray(normalised(q[..., :3]) * angle)


def about(axis: ArrayLike, angles: ArrayLike) -> Floats:
    """Rotations by `angles` radians about a unit axis."""
    return from_rotation_vector(np.asarray(axis, float) * np.asarray(angles, float)[..., None])


def between(start: ArrayLike, end: ArrayLike) -> Floats:
    """The shortest rotation that turns direction `start` to direction `end`."""
    a, b = np.broadcast_arrays(normalised(start), normalised(end))
    w = 1 + (a * b).sum(-1, keepdims=True)
    any_normal = np.cross(a, np.eye(3)[np.abs(a).argmin(-1)])
    return normalised(np.concatenate([np.where(w < 1e-12, any_normal, np.cross(a, b)), w], -1))


def slerp(start: ArrayLike, end: ArrayLike, share: ArrayLike) -> Floats:
    turn = to_rotation_vector(multiply(end, inverse(start)))
    return multiply(from_rotation_vector(turn * np.asarray(share, float)[..., None]), start)


def to_matrix(rotations: ArrayLike) -> Floats:
    """3 x 3 matrices that multiply column vectors."""
    return rotate(np.asarray(rotations, float)[..., None, :], np.eye(3)).swapaxes(-1, -2)


def continuous(rotations: Floats) -> Floats:
    """The same rotations, signed so that neighbours along the first axis interpolate the short way."""
    flips = np.where((rotations[1:] * rotations[:-1]).sum(-1, keepdims=True) < 0, -1, 1)
    result = rotations.copy()
    result[1:] *= np.cumprod(flips, axis=0)
    return result


def forward_kinematics(parents: Ints, translations: ArrayLike, rotations: ArrayLike) -> tuple[Floats, Floats]:
    """World positions and rotations from local ones, shaped (..., bone, 3 or 4). Parents come first."""
    turns = np.array(rotations, float)
    places = np.array(np.broadcast_to(translations, (*turns.shape[:-1], 3)), float)
    for bone, parent in enumerate(parents):
        if parent >= 0:
            places[..., bone, :] = places[..., parent, :] + rotate(
                turns[..., parent, :], places[..., bone, :]
            )
            turns[..., bone, :] = multiply(turns[..., parent, :], turns[..., bone, :])
    return places, turns
