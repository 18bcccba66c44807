"""Fits the 16-body ragdoll to a stranger's humanoid, whose skin may be open, sparse, stylised or absent.

Masses are a human's. Each size is measured from the skin, and then kept within what a body can balance on.
"""

from dataclasses import replace

import numpy as np

from pratfall.maths.arrays import Floats, Ints
from pratfall.model.humanoid import CHEST, HEAD, SEGMENT_BONES, SIDES, UPPER_ARM
from pratfall.model.ragdoll import Box, Capsule, RagdollSpec, as_vector
from pratfall.model.skeleton import Skeleton
from pratfall.rigging.bulk import middle_and_spread, touching
from pratfall.rigging.ragdoll_fit import (
    DENSITY,
    NEXT_JOINT,
    REFERENCE_HEIGHT,
    humanoid_ragdoll,
    segment_of_each_bone,
    segment_table,
    split_side,
)
from pratfall.rigging.volumes import Solids

SHOULDER_HEIGHT = 1.4  # m, on the reference body, for which all lengths below are given
# Mass by height, in kg and m. It is on the light side for the tall, since the helper's torque does not grow.
HEIGHTS, MASSES = (0.01, 1.0, 1.5, 1.75, 2.2, 200.0), (1.8e-5, 18.0, 44.0, 57.0, 66.0, 5e7)
# The least and the most that a measured size may be, as multiples of the usual.
TRUNK, SKULL, HAND, SOLE, ARM, LEG = (
    (0.8, 1.3),
    (0.5, 4.0),
    (0.6, 2.0),
    (0.95, 1.2),
    (0.75, 1.3),
    (0.75, 1.15),
)
LEAST_POINTS, STRAYS = 4, 2  # per cent at each end that are left out


def fit_to_skin(skeleton: Skeleton, points: Floats, bones: Ints, mass: float | None) -> RagdollSpec:
    """`points` are in the rest pose, each with its bone."""
    places = skeleton.rest_positions()
    at = {role: places[bone] for role, bone in skeleton.humanoid.items()}
    size = float(at["leftUpperArm"][1] + at["rightUpperArm"][1]) / 2 / SHOULDER_HEIGHT
    at, points = {role: place / size for role, place in at.items()}, points / size
    owners = segment_of_each_bone(skeleton, [skeleton.humanoid[name] for name in SEGMENT_BONES])[bones]
    # A rig may give the whole trunk to one bone, so it is parted by height.
    levels = np.searchsorted([at[name][1] for name in SEGMENT_BONES[1:UPPER_ARM]], points[:, 1])
    owners = np.where(owners <= CHEST, levels, owners)
    shapes = [_shape(name, at, points[owners == index]) for index, name in enumerate(SEGMENT_BONES)]
    close = touching(shapes, 0.005)
    shapes = [_scaled(shape, size) for shape in shapes]
    middles, spreads = map(np.array, zip(*map(middle_and_spread, shapes), strict=True))
    shares = np.array([segment_table()[split_side(name)[1]]["mass"] for name in SEGMENT_BONES])
    volume = (
        mass or np.exp(np.interp(np.log(REFERENCE_HEIGHT * size), np.log(HEIGHTS), np.log(MASSES)))
    ) / DENSITY
    solids = Solids(volume * shares / shares.sum(), middles, spreads)
    spec = humanoid_ragdoll(skeleton, shapes, solids, REFERENCE_HEIGHT * size)
    joined = {(joint.parent, joint.child) for joint in spec.joints} | set(spec.overlapping)
    crowded = [(a, b) for a, b in close if (a, b) not in joined and a <= HEAD]
    return replace(spec, overlapping=(*spec.overlapping, *crowded))


def _scaled(shape: Capsule | Box, size: float) -> Capsule | Box:
    if isinstance(shape, Box):
        return Box(as_vector(np.multiply(shape.centre, size)), as_vector(np.multiply(shape.half_size, size)))
    return Capsule(
        as_vector(np.multiply(shape.start, size)),
        as_vector(np.multiply(shape.end, size)),
        shape.radius * size,
    )


def _bounds(
    points: Floats, origin: Floats, usual: tuple[tuple[float, ...], ...], least: float, most: float
) -> Floats:
    """Low and high, from the origin. Each side is between these multiples of the usual."""
    if len(points) < LEAST_POINTS:
        return np.array(usual)
    ends = np.sort(np.multiply.outer([least, most], usual), axis=0)
    return np.asarray(np.percentile(points - origin, [STRAYS, 100 - STRAYS], axis=0).clip(*ends))


def _box(low: Floats, high: Floats) -> Box:
    return Box(as_vector((low + high) / 2), as_vector((high - low) / 2))


def _shape(name: str, at: dict[str, Floats], points: Floats) -> Capsule | Box:
    (side, part), origin = split_side(name), at[name]
    end, outwards = at[side + NEXT_JOINT.get(part, part)], np.array([1 if side == "left" else -1, 1, 1])
    if part in ("hips", "spine"):
        level = origin[1] - 0.02 if part == "hips" else (origin[1] + at["upperChest"][1]) / 2
        middle = _trunk_middle(at, points, level)
        low, high = _bounds(points, middle, ((-0.15, -0.1, -0.11), (0.15, 0.1, 0.11)), *TRUNK)
        radius, reach = (high[2] - low[2]) / 2, np.array([max(high[0] - (high[2] - low[2]) / 2, 0.01), 0, 0])
        return Capsule(as_vector(middle - reach), as_vector(middle + reach), float(radius))
    if part == "upperChest":
        middle = _trunk_middle(at, points, origin[1])
        low, high = _bounds(points, middle, ((-0.14, -0.1, -0.11), (0.14, 0.1, 0.11)), *TRUNK)
        width = min(high[0], 0.8 * np.mean([abs(at[each + "UpperArm"][0]) for each in SIDES]))
        top = max(at["leftUpperArm"][1] + 0.04 - origin[1], 0.1)
        return _box(middle + np.array([-width, 0.015, low[2]]), middle + np.array([width, top, high[2]]))
    if part == "neck":
        low, high = end + _bounds(
            points[points[:, 1] > end[1] - 0.06], end, ((-0.08, -0.05, -0.08), (0.08, 0.16, 0.11)), *SKULL
        )
        radius, middle = float((high - low)[[0, 2]].mean() / 2), (low + high) / 2
        reach = np.array([0, max((high - low)[1] / 2 - radius, 0.005), 0])
        return Capsule(as_vector(middle - reach), as_vector(middle + reach), radius)
    if part == "Hand":
        low, high = _bounds(
            (points - origin) * outwards, 0 * origin, ((-0.01, -0.03, -0.04), (0.17, 0.02, 0.04)), *HAND
        )
        return _box(*np.sort([origin + low * (0, 1, 1), origin + high * outwards * (0.9, 1, 1)], axis=0))
    if part == "Foot":
        low, high = _bounds(points, origin, ((-0.052, -0.07, -0.07), (0.052, 0.07, 0.18)), *SOLE)
        low[1], high[1] = -origin[1], max(0.85 * origin[1], 0.04) - origin[1]
        high[2] = max(high[2] - 0.02, end[2] - origin[2] + 0.02)
        inner = 0.004 - abs(origin[0])  # left and right do not meet at rest
        low[0], high[0] = (max(low[0], inner), high[0]) if side == "left" else (low[0], min(high[0], -inner))
        return _box(origin + low, origin + high)
    return _limb(
        points, origin, end, {"UpperArm": 0.052, "LowerArm": 0.04, "UpperLeg": 0.085, "LowerLeg": 0.06}[part]
    )


def _trunk_middle(at: dict[str, Floats], points: Floats, level: float) -> Floats:
    depth = (
        np.percentile(points[:, 2], [STRAYS, 100 - STRAYS]).mean()
        if len(points) >= LEAST_POINTS
        else at["hips"][2]
    )
    return np.array([at["hips"][0], level, np.clip(depth, at["hips"][2] - 0.07, at["hips"][2] + 0.07)])


def _limb(points: Floats, origin: Floats, end: Floats, usual: float) -> Capsule:
    bone, length = end - origin, float(np.linalg.norm(end - origin))
    across = np.linalg.norm(np.cross(points - origin, bone / length), axis=1)
    radius = (
        float(
            np.clip(np.percentile(across, 70), *np.multiply(LEG if bone[1] < -0.7 * length else ARM, usual))
        )
        if len(across) >= LEAST_POINTS
        else usual
    )
    radius = min(radius, 0.45 * length, max(abs(origin[0]) - 0.004, 0.02))
    return Capsule(as_vector(origin), as_vector(end - bone / length * radius * 0.7), radius)
