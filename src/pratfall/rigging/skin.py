"""A model's surface in its rest pose, shared out among the bodies of its ragdoll."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pratfall.maths.arrays import Floats, Ints
from pratfall.model.mesh import Mesh
from pratfall.model.skeleton import Skeleton
from pratfall.rigging.ragdoll_fit import body_shares, segment_of_each_bone

UNSEEN = 0.05  # opacity


class Skin(NamedTuple):
    points: Floats
    triangles: Ints
    owners: Ints  # the body that moves each point the most


def rest_skin(meshes: Sequence[Mesh], skeleton: Skeleton, bones: list[int], left_out: Ints) -> Skin:
    """`bones` are those with bodies. What follows the bones `left_out`, such as hair, is no part of it."""
    bodies, binds = segment_of_each_bone(skeleton, bones), skeleton.bind_matrices()[:, :3]
    is_firm, count = ~np.isin(np.arange(len(bodies)), left_out), 0
    parts = [Skin(np.zeros((0, 3)), np.zeros((0, 3), int), np.zeros(0, int))]
    for mesh in meshes:
        assert mesh.joints is not None and mesh.weights is not None
        if mesh.material.opacity is not None and mesh.material.opacity < UNSEEN:
            continue
        firm = (is_firm[mesh.joints] * mesh.weights).sum(axis=1) > 0.5
        triangles = mesh.triangles[firm[mesh.triangles].all(axis=1)]
        used = np.bincount(triangles.ravel(), minlength=len(firm)) > 0
        points = mesh.positions[used].astype(float)
        if skeleton.binds is not None:
            blends = np.einsum("vk,vkab->vab", mesh.weights[used], binds[mesh.joints[used]])
            points = np.einsum("vab,vb->va", blends[..., :3], points) + blends[..., 3]
        owners = body_shares(mesh, bodies)[used].argmax(axis=1)
        parts.append(Skin(points, (count + np.cumsum(used) - 1)[triangles], owners))
        count += len(points)
    return Skin(*map(np.concatenate, zip(*parts, strict=True)))
