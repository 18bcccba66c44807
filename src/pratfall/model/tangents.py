"""Tangents for normal maps whose meshes have none."""

from dataclasses import replace

import numpy as np

from pratfall.maths.arrays import Floats
from pratfall.maths.quaternions import normalised
from pratfall.model.mesh import Mesh, gathered


def with_tangents(mesh: Mesh, uvs: Floats) -> Mesh:
    """As in Mikkelsen's thesis (2008): weighted by angle, and parted where the texture is mirrored."""
    corners, flat = mesh.positions[mesh.triangles].astype(float), uvs[mesh.triangles].astype(float)
    sides, (first, second) = corners[:, 1:] - corners[:, :1], (flat[:, 1:] - flat[:, :1]).swapaxes(0, 1)
    areas = first[:, 0] * second[:, 1] - first[:, 1] * second[:, 0]
    along_u = (sides[:, 0] * second[:, 1:] - sides[:, 1] * first[:, 1:]) * np.sign(areas)[:, None]
    keys, triangles = np.unique((2 * mesh.triangles + (areas > 0)[:, None]).ravel(), return_inverse=True)
    mesh = gathered(mesh, keys // 2, triangles.reshape(-1, 3))
    normals, sums = normalised(mesh.normals), np.zeros((len(keys), 3))
    ahead, behind = (normalised(np.roll(corners, step, axis=1) - corners) for step in (-1, 1))
    angles = np.arccos((ahead * behind).sum(-1, keepdims=True).clip(-1, 1))
    np.add.at(sums, mesh.triangles, angles * _across(along_u[:, None], normals[mesh.triangles]))
    any_way = _across(np.eye(3)[np.abs(normals).argmin(axis=1)], normals)
    tangents = np.where(np.linalg.norm(sums, axis=1, keepdims=True) > 1e-9, normalised(sums), any_way)
    # glTF's v runs down the picture, and a normal map's green runs up it.
    signs = np.where(keys % 2, -1.0, 1.0)
    return replace(mesh, attributes={**mesh.attributes, "TANGENT": np.c_[tangents, signs]})


def _across(vectors: Floats, normals: Floats) -> Floats:
    return normalised(vectors - normals * (vectors * normals).sum(-1, keepdims=True))
