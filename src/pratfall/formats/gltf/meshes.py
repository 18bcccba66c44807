"""Reads a file's meshes as triangles."""

from collections.abc import Container
from dataclasses import replace

import numpy as np

from pratfall.errors import PratfallError
from pratfall.formats.gltf import extras, schema
from pratfall.formats.gltf.accessors import Accessors
from pratfall.formats.gltf.materials import Materials, placed
from pratfall.formats.gltf.source import Source
from pratfall.maths.arrays import Floats, Ints
from pratfall.model.mesh import Mesh, strongest_influences
from pratfall.model.solids import face_normals

MOST_SETS = 4  # of four joints each


def read_shapes(
    source: Source, accessors: Accessors, morphed: Container[int]
) -> tuple[tuple[Mesh, ...], ...]:
    """Morphs are large, so only those of the meshes in `morphed` are read."""
    materials, shapes = Materials(source), []
    for index, stored in enumerate(source.document.meshes):
        meshes, names = [], morph_names(stored)
        for place, primitive in enumerate(stored.primitives):
            if "JOINTS_1" in primitive.attributes:
                source.warn("only the four strongest joints of each vertex are used")
            if primitive.mode < schema.TRIANGLES or "POSITION" not in primitive.attributes:
                source.warn("primitives without triangles, such as points and lines, are left out")
                continue
            where = f"meshes[{index}].primitives[{place}]"
            accessors.decode(primitive, where)
            mesh = _mesh(stored.name or f"mesh {index}", primitive, where, accessors, materials)
            mesh = _with_morphs(mesh, names, primitive, where, accessors) if index in morphed else mesh
            meshes.append(mesh if "NORMAL" in primitive.attributes else _faceted(mesh))
        shapes.append(tuple(mesh for mesh in meshes if len(mesh.triangles)))
    return tuple(shapes)


def _mesh(
    name: str, primitive: schema.Primitive, where: str, accessors: Accessors, materials: Materials
) -> Mesh:
    attributes = primitive.attributes
    positions = accessors.positions(attributes["POSITION"], f"{where}.POSITION")

    def per_vertex(key: str, *types: str) -> Floats | None:
        if key not in attributes:
            return None
        values = accessors.floats(attributes[key], f"{where}.{key}", *types)
        if len(values) != len(positions):
            raise PratfallError(f"{where}.{key} has {len(values)} values for {len(positions)} vertices")
        return values

    material, use = materials.read(primitive.material, f"{where}.material")
    normals, colours = per_vertex("NORMAL", "VEC3"), per_vertex("COLOR_0", "VEC3", "VEC4")
    uvs = per_vertex(f"TEXCOORD_{use.tex_coord if use else 0}", "VEC2")
    sets = [(per_vertex(f"JOINTS_{n}", "VEC4"), per_vertex(f"WEIGHTS_{n}", "VEC4")) for n in range(MOST_SETS)]
    joints, weights = _influences([(a, b) for a, b in sets if a is not None and b is not None], where)
    return Mesh(
        name,
        positions,
        _triangles(primitive, len(positions), where, accessors),
        positions if normals is None else normals,
        None if uvs is None else placed(uvs, use),
        None if colours is None else colours[:, :3],
        joints,
        weights,
        material if uvs is not None else replace(material, texture=None),
    )


def morph_names(stored: schema.Mesh) -> list[str]:
    """Their numbers, unless each has a name of its own."""
    places = stored.extras, *(primitive.extras for primitive in stored.primitives[:1])  # UniVRM has used both
    names = next(filter(None, (extras.field(place, "targetNames") for place in places)), None)
    count = max((len(primitive.targets) for primitive in stored.primitives), default=0)
    named = list(map(str, names)) if isinstance(names, list) else []
    return named if len(named) == len(set(named)) == count else list(map(str, range(count)))


def _with_morphs(
    mesh: Mesh, names: list[str], primitive: schema.Primitive, where: str, accessors: Accessors
) -> Mesh:
    morphs = {}
    for name, target in zip(names, primitive.targets, strict=False):
        morphs[name] = np.broadcast_to(np.float32(0), mesh.positions.shape)
        if "POSITION" in target:
            morphs[name] = accessors.floats(target["POSITION"], f"the morph {name!r} of {where}", "VEC3")
        if morphs[name].shape != mesh.positions.shape:
            raise PratfallError(f"the morph {name!r} of {where} does not have a value for each vertex")
    return replace(mesh, morphs=morphs)


def _triangles(primitive: schema.Primitive, vertices: int, where: str, accessors: Accessors) -> Ints:
    order: Ints = np.arange(vertices)
    if primitive.indices is not None:
        order = accessors.indices(primitive.indices, f"{where}.indices", "SCALAR")[:, 0]
    if len(order) and order.max() >= vertices:
        raise PratfallError(f"{where}.indices uses vertex {order.max()}, but there are {vertices}")
    if primitive.mode == schema.TRIANGLES:
        return order[: len(order) // 3 * 3].reshape(-1, 3)
    first = np.arange(max(len(order) - 2, 0))
    if primitive.mode == schema.TRIANGLE_FAN:
        return order[np.column_stack([first + 1, first + 2, 0 * first])]
    return order[np.column_stack([first, first + 1 + first % 2, first + 2 - first % 2])]


def _influences(sets: list[tuple[Floats, Floats]], where: str) -> tuple[Ints | None, Floats | None]:
    if not sets:
        return None, None
    joints, weights = (np.hstack(each) for each in zip(*sets, strict=True))
    if ((joints < 0) | (joints > 65535)).any():
        raise PratfallError(f"{where}.JOINTS_0 must be from 0 to 65535")
    return strongest_influences(joints.astype(np.int32), weights.astype(float))


def _faceted(mesh: Mesh) -> Mesh:
    """glTF asks for flat shading where a file has no normals."""
    corners = mesh.triangles.ravel()
    fields = ("positions", "uvs", "colours", "joints", "weights")
    spread = {name: values[corners] for name in fields if (values := getattr(mesh, name)) is not None}
    normals = face_normals(mesh.positions[mesh.triangles].astype(float)).repeat(3, axis=0)
    return replace(
        mesh,
        triangles=np.arange(len(corners)).reshape(-1, 3),
        normals=normals,
        morphs={name: offsets[corners] for name, offsets in mesh.morphs.items()},
        **spread,
    )
