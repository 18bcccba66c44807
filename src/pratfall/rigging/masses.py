"""Gives a humanoid of any build the masses and the muscles with which it can walk and get up."""

import math
from dataclasses import replace

import numpy as np
from scipy.optimize import brentq

from pratfall.maths.arrays import Floats
from pratfall.model.humanoid import CHEST, PELVIS, SEGMENT_BONES, SEGMENT_COUNT, SEGMENT_PARENTS, THIGH
from pratfall.model.ragdoll import Box, Capsule, RagdollSpec, as_vector
from pratfall.model.skeleton import Skeleton
from pratfall.rigging.ragdoll_fit import (
    REFERENCE_HEIGHT,
    REFERENCE_MASS,
    humanoid_ragdoll,
    segment_table,
    split_side,
)
from pratfall.rigging.rig import foot_roll
from pratfall.rigging.volumes import Solids

HIGHEST_CENTRE = 0.21  # m over the hips at the reference's size, where a person's is about 0.08
STEEPEST_GRADING = 30.0  # 1/m at the reference's size
# m at the reference's size: swaying any wider part would throw such legs off their feet.
WIDEST_GYRATION = 0.18
BROADEST_FOOT = 0.33  # m out from the ankle at the reference's size: a broader foot needs a stronger ankle
STRONGEST_LEGS = 1.6  # times a person's strength for their mass and size
# The least inertia of each link under the upper body, as a share of that body's about the hips.
# With less, the solver lets a large head wobble.
LINK_INERTIAS = np.array([*[0.01] * (CHEST + 1), *[0] * (THIGH - CHEST - 1), *[0.003, 0.0015, 0.001] * 2])
MOMENTS = np.array([segment_table()[split_side(name)[1]].get("moment", np.inf) for name in SEGMENT_BONES])


def weighted_ragdoll(
    skeleton: Skeleton, shapes: list[Capsule | Box], solids: Solids, size: float
) -> RagdollSpec:
    """`size` is its legs' length over the reference's."""
    origins = skeleton.rest_positions()[[skeleton.humanoid[name] for name in SEGMENT_BONES]]
    solids = _ballasted(solids, (solids.centres[:, 1] - origins[PELVIS, 1]) / size)
    burdens = _burdens(solids, origins, size)
    spec = humanoid_ragdoll(skeleton, shapes, solids, REFERENCE_HEIGHT * size, burdens)
    upper = sum(
        body.inertia[0] + body.mass * math.dist(body.centre[1:], origins[PELVIS, 1:]) ** 2
        for body in spec.bodies[PELVIS + 1 : THIGH]
    )
    widest = (WIDEST_GYRATION * size) ** 2
    bodies = (
        replace(
            body, inertia=as_vector(np.maximum(np.minimum(body.inertia, body.mass * widest), share * upper))
        )
        for body, share in zip(spec.bodies, LINK_INERTIAS, strict=True)
    )
    # Hips and knees lift the trunk. An ankle gives way under a long foot, which would else brake each step.
    foot, lifting = shapes[THIGH + 2], min(float(burdens[PELVIS + 1]), STRONGEST_LEGS)
    assert isinstance(foot, Box)
    outwards, _, ahead = (np.add(foot.centre, foot.half_size) - origins[THIGH + 2]) / size
    ankle = foot_roll(ahead) ** 0.35 * max(float(outwards) / BROADEST_FOOT, 1)
    factors = [1.0] * (THIGH - 1) + [lifting, lifting, ankle] * 2
    joints = (
        replace(j, strength=j.strength * factor) for j, factor in zip(spec.joints, factors, strict=True)
    )
    return replace(spec, bodies=tuple(bodies), joints=tuple(joints))


def _ballasted(solids: Solids, rises: Floats) -> Solids:
    """Short legs cannot balance a weight far above them, so such a body is lighter upwards, and heavier in
    the pelvis. The whole stays the same.
    """

    def graded(steepness: float) -> Floats:
        volumes = solids.volumes * np.exp(-steepness * rises.clip(0))
        volumes[PELVIS] += solids.volumes.sum() - volumes.sum()
        return np.asarray(volumes)

    def excess(steepness: float) -> float:
        return float(np.average(rises, weights=graded(steepness))) - HIGHEST_CENTRE

    if excess(0) <= 0 or excess(STEEPEST_GRADING) >= 0:
        return solids
    return solids._replace(volumes=graded(brentq(excess, 0, STEEPEST_GRADING)))


def _burdens(solids: Solids, origins: Floats, size: float) -> Floats:
    """For each joint above the legs, the moment of all that it carries, over that on a person; at least 1."""
    carries = np.eye(SEGMENT_COUNT)
    for child in range(SEGMENT_COUNT - 1, 0, -1):
        carries[SEGMENT_PARENTS[child]] += carries[child]
    masses = solids.volumes / solids.volumes.sum() * REFERENCE_MASS
    moments = (carries * np.linalg.norm(solids.centres - origins[:, None], axis=2)) @ masses / size
    return np.asarray(np.maximum(moments / MOMENTS, 1))
