"""What a change of axes does to a mesh's normals, tangents, morphs and material."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from pratfall.maths.arrays import Floats
from pratfall.model.mesh import Mesh, SparseMorphs, moves_of
from pratfall.model.textures import found_at, with_value

THICKNESS = "extensions/KHR_materials_volume/thicknessFactor"  # in the mesh's own units


def through(mesh: Mesh, linear: Floats) -> Mesh:
    """All but its positions, through a 3 x 3 matrix for each vertex."""
    x, y, z = np.moveaxis(linear, -1, 0)
    volumes = np.einsum("vi,vi->v", x, np.cross(y, z))
    signs = np.where(volumes < 0, -1, 1)[:, None]
    cofactors = np.stack([np.cross(y, z), np.cross(z, x), np.cross(x, y)], -1) * signs[..., None]
    attributes, targets = dict(mesh.attributes), dict(mesh.targets)

    def directions(key: str, matrices: Floats, given: Floats) -> Floats:
        """Their morphs are scaled with them, so that the sum points the same way."""
        turned = np.einsum("vij,vj->vi", matrices, given)
        lengths = np.maximum(np.linalg.norm(turned, axis=1, keepdims=True), 1e-100)
        if key in targets:
            targets[key] = _carried(
                targets[key], matrices / lengths[..., None] * (lengths > 1e-100)[..., None]
            )
        return np.asarray(turned / lengths, np.float32)

    normals, material = directions("NORMAL", cofactors, mesh.normals), mesh.material
    if (tangents := attributes.get("TANGENT")) is not None:
        attributes["TANGENT"] = np.c_[directions("TANGENT", linear, tangents[:, :3]), tangents[:, 3:] * signs]
    if isinstance(thickness := found_at(definition := material.definition or {}, THICKNESS), int | float):
        size = float(f"{np.cbrt(np.abs(volumes).mean()):.5g}")
        thicker = replace(material, definition=with_value(definition, THICKNESS, thickness * size))
        material = material if size == 1 else thicker
    return replace(
        mesh,
        normals=normals,
        triangles=mesh.triangles[:, ::-1] if volumes.sum() < 0 else mesh.triangles,
        material=material,
        morphs=_carried(mesh.morphs, linear),
        attributes=attributes,
        targets=targets,
    )


def _carried(morphs: Mapping[str, Floats], matrices: Floats) -> SparseMorphs:
    moves = {
        name: (rows, np.einsum("vij,vj->vi", matrices[rows], offsets).astype(np.float32))
        for name, (rows, offsets) in moves_of(morphs).items()
    }
    return SparseMorphs(len(matrices), moves)
