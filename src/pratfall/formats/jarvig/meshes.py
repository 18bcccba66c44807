"""The mesh of an entity, in its own frame, and the file in which a part's is kept."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from pratfall.errors import PratfallError
from pratfall.formats.gltf.reader import read_gltf
from pratfall.formats.gltf.writer import encode_glb
from pratfall.formats.jarvig.project import CATALOGUE, file_in, read_catalogue
from pratfall.formats.jarvig.schema import AssetMesh, BuiltinMesh, MeshRenderer
from pratfall.formats.toml import blaming
from pratfall.model.mesh import Material, Mesh
from pratfall.model.model_transforms import moved_mesh
from pratfall.model.poser import Poser, meshes_of
from pratfall.model.ragdoll import as_vector
from pratfall.model.scenery import Prop
from pratfall.model.solids import capsule_mesh, prop_mesh
from pratfall.model.stage import Node, Stage

MATERIAL_NAME = "check"
SIDES = 24  # of a round solid
THIN = 1e-3  # m: the thickness given to what is flat


def part_file(name: str, meshes: tuple[Mesh, ...]) -> bytes:
    """One identity node, with texture coordinates and 32-bit indices."""
    meshes = tuple(
        replace(
            mesh,
            name=name,
            uvs=np.zeros((len(mesh.positions), 2)) if mesh.uvs is None else mesh.uvs,
            material=replace(mesh.material, name=MATERIAL_NAME) if len(meshes) == 1 else mesh.material,
        )
        for mesh in meshes
    )
    return encode_glb(Stage((Node(name, shape=0),), (meshes,)), wide_indices=True)


class MeshStore:
    def __init__(self, project: Path) -> None:
        self._project = project
        self._catalogue: dict[str, dict[str, Any]] | None = None
        self._read: dict[str, tuple[Mesh, ...]] = {}

    def meshes(self, renderer: MeshRenderer) -> tuple[Mesh, ...]:
        paint, source = renderer.material, renderer.mesh
        meshes = self._asset(source) if isinstance(source, AssetMesh) else _built_in(source)
        if paint.scheme == "jarvig.mesh" and isinstance(source, AssetMesh):
            return meshes
        material = Material(paint.name, as_vector(np.clip(paint.base_color[:3], 0, 1)), None, paint.roughness)
        return tuple(replace(mesh, material=material) for mesh in meshes)

    def _asset(self, source: AssetMesh) -> tuple[Mesh, ...]:
        self._catalogue = self._catalogue or read_catalogue(self._project / CATALOGUE)
        if source.id not in self._catalogue:
            raise PratfallError(f"the mesh {source.name!r} ({source.id}) is not in {CATALOGUE}")
        if source.id not in self._read:
            with blaming(CATALOGUE):
                stage = read_gltf(file_in(self._project, self._catalogue[source.id]["source"])).stage
            placed = zip(stage.nodes, Poser(stage).matrices(None), strict=True)
            self._read[source.id] = tuple(
                moved_mesh(mesh, matrix) for node, matrix in placed for mesh in meshes_of(stage, node)
            )
        return self._read[source.id]


def _built_in(source: BuiltinMesh) -> tuple[Mesh, ...]:
    """Its test triangles have no stated size, and are left out."""
    if source.radius_m and source.name in ("sphere", "capsule"):
        half = (source.height_m or 0) / 2 * (source.name == "capsule") + 1e-9
        return (capsule_mesh((0, -half, 0), (0, half, 0), source.radius_m, Material(), SIDES),)
    if source.name.endswith("triangle"):
        return ()
    x, y, z = (
        (source.size_m if source.name == "cube" else each) or THIN
        for each in (source.width_m, source.height_m, source.depth_m)
    )
    box = prop_mesh(Prop("box", (0, 0, 0), (x, y, z)))
    return (replace(box, positions=box.positions - (0, y / 2, 0)),)
