"""Adds arrays, images and meshes to a document and its one binary buffer, storing equal data once."""

import io
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from pratfall.errors import PratfallError
from pratfall.formats.gltf import schema
from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats, Ints, Pixels
from pratfall.model.mesh import Material, Mesh
from pratfall.model.solids import has_holes

PNG_EFFORT = 2  # of 9; more takes several times as long to save a few per cent
_COMPONENT_TYPES = {np.dtype(name): code for code, name in schema.COMPONENTS.items()}
_TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}


class Packer:
    def __init__(self, document: schema.Document, wide_indices: bool) -> None:
        self.document, self._short_index = document, "<u4" if wide_indices else "<u2"
        self.binary = bytearray()
        self._accessors: dict[tuple[Any, ...], int] = {}
        self._textures: dict[int, int] = {}  # by the identity of the pixels

    def floats(self, values: Floats, what: str, target: int | None = None, bounds: bool = False) -> int:
        stored = np.asarray(values, "<f4")
        if not np.isfinite(stored).all():
            raise PratfallError(f"{what} must be finite")
        return self._accessor(stored, target, bounds)

    def shorts(self, values: Floats, what: str) -> int:
        """From -1 to 1, in 16 bits."""
        if not np.isfinite(values).all():
            raise PratfallError(f"{what} must be finite")
        index = self._accessor(np.rint(values * 32767).astype("<i2"), None)
        self.document.accessors[index].normalized = True
        return index

    def add_textures(self, pictures: Sequence[Pixels]) -> list[int]:
        textures = {id(pixels): pixels for pixels in pictures}
        sources: dict[bytes, int] = {}
        with ThreadPoolExecutor() as pool:
            for key, png in zip(textures, pool.map(_png, textures.values()), strict=True):
                if png not in sources:
                    sources[png] = len(self.document.images)
                    self.document.images.append(schema.Image(None, self._view(png, None), "image/png"))
                    self.document.textures.append(schema.Texture(sources[png]))
                self._textures[key] = sources[png]
        return [self._textures[id(pixels)] for pixels in pictures]

    def primitive(self, mesh: Mesh) -> schema.Primitive:
        vertex_data = {"POSITION": mesh.positions, "NORMAL": _unit_normals(mesh.normals)}
        attributes = {}
        if mesh.uvs is not None:
            vertex_data["TEXCOORD_0"] = mesh.uvs
        if mesh.colours is not None:
            vertex_data["COLOR_0"] = mesh.colours.clip(0, 1)
        if mesh.joints is not None and mesh.weights is not None:
            joints, vertex_data["WEIGHTS_0"] = _tidy_influences(mesh.joints, mesh.weights)
            attributes["JOINTS_0"] = self._accessor(_narrowest(joints, "u1", "<u2"), schema.VERTEX_DATA)
        for name, values in vertex_data.items():
            what = f"{name} of mesh {mesh.name!r}"
            attributes[name] = self.floats(values, what, schema.VERTEX_DATA, bounds=name == "POSITION")
        indices = self._accessor(
            _narrowest(mesh.triangles.ravel(), self._short_index, "<u4"), schema.INDEX_DATA
        )
        targets = [
            {"POSITION": self.floats(offsets, f"the morph {name!r}", schema.VERTEX_DATA, bounds=True)}
            for name, offsets in mesh.morphs.items()
        ]
        material = self._material(mesh.material, mesh.uvs is not None)
        return schema.Primitive(attributes, indices, material, targets=targets)

    def _material(self, material: Material, has_uvs: bool) -> int:
        red, green, blue, roughness = np.clip([*material.colour, material.roughness], 0, 1).tolist()
        alpha = 1.0 if material.opacity is None else material.opacity
        surface = schema.Surface((red, green, blue, alpha), None, 0.0, roughness)
        if material.texture is not None and has_uvs:
            surface.base_color_texture = schema.TextureUse(self._textures[id(material.texture)])
        alpha_mode = "BLEND" if material.opacity is not None else "MASK" if has_holes(material) else "OPAQUE"
        stored = schema.Material(material.name, surface, alpha_mode, double_sided=material.double_sided)
        if stored not in self.document.materials:
            self.document.materials.append(stored)
        return self.document.materials.index(stored)

    def _accessor(self, values: NDArray[Any], target: int | None, bounds: bool = False) -> int:
        rows = values.reshape(len(values), -1)
        content = rows.tobytes()
        key = content, rows.dtype, rows.shape, target, bounds
        if key not in self._accessors:
            kind, view = _TYPES[rows.shape[1]], self._view(content, target)
            accessor = schema.Accessor(_COMPONENT_TYPES[rows.dtype], len(rows), kind, view)
            if bounds:
                accessor.min, accessor.max = rows.min(0).tolist(), rows.max(0).tolist()
            self._accessors[key] = len(self.document.accessors)
            self.document.accessors.append(accessor)
        return self._accessors[key]

    def _view(self, content: bytes, target: int | None) -> int:
        self.document.buffer_views.append(schema.BufferView(0, len(content), len(self.binary), target=target))
        self.binary += content + bytes(-len(content) % 4)
        return len(self.document.buffer_views) - 1


def _png(pixels: Pixels) -> bytes:
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "PNG", compress_level=PNG_EFFORT)
    return file.getvalue()


def _narrowest(indices: Ints, narrow: str, wide: str) -> Ints:
    # A type's largest value is reserved for restarting a strip.
    return indices.astype(narrow if indices.max() < np.iinfo(narrow).max else wide)


def _unit_normals(normals: Floats) -> Floats:
    unit = quaternions.normalised(normals)
    return np.where(np.linalg.norm(unit, axis=1, keepdims=True) < 0.5, [0.0, 1.0, 0.0], unit)


def _tidy_influences(joints: Ints, weights: Floats) -> tuple[Ints, Floats]:
    """glTF wants each joint once in a vertex, weights that sum to 1, and joint 0 in unused places."""
    shares = weights.astype(float).clip(0)
    for later in range(1, 4):
        for earlier in range(later):
            repeated = joints[:, earlier] == joints[:, later]
            shares[repeated, earlier] += shares[repeated, later]
            shares[repeated, later] = 0
    shares[shares.sum(1) == 0, 0] = 1
    stored = (shares / shares.sum(1, keepdims=True)).astype(np.float32)
    return np.where(stored > 0, joints, 0), stored
