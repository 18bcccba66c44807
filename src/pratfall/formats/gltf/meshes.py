"""Reads a file's meshes, each at its default morph weights."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import replace

import numpy as np

from pratfall.errors import PratfallError
from pratfall.formats.gltf import extras, schema
from pratfall.formats.gltf.accessors import Accessors
from pratfall.formats.gltf.materials import Materials
from pratfall.formats.gltf.source import Source, item
from pratfall.maths.arrays import Floats, Ints
from pratfall.model.mesh import Material, Mesh, SparseMorphs, gathered, moved_rows, strongest_influences
from pratfall.model.morphs import base_uvs, morphed, turned_normals
from pratfall.model.names import distinct
from pratfall.model.solids import face_normals
from pratfall.model.stage import Node
from pratfall.model.textures import found_at

MOST_SETS = 4  # of four joints each
HEAVIEST = 1e3  # default weight of a morph
# The valid types of each kind of attribute, and of its morphs. An application's own kind starts with "_".
TYPES = {
    "POSITION": (["VEC3"], ["VEC3"]),
    "NORMAL": (["VEC3"], ["VEC3"]),
    "TANGENT": (["VEC4"], ["VEC3"]),
    "TEXCOORD": (["VEC2"], ["VEC2"]),
    "COLOR": (["VEC3", "VEC4"], ["VEC3", "VEC4"]),
    "": (["SCALAR", "VEC2", "VEC3", "VEC4"],) * 2,
}


def read_shapes(
    source: Source, accessors: Accessors, materials: Materials, nodes: Sequence[Node], moving: Container[int]
) -> tuple[tuple[Node, ...], tuple[tuple[Mesh, ...], ...]]:
    """The nodes, and their shapes: the file's meshes, then one for each node with weights of its own.

    Morphs are large, so only those of the meshes in `moving`, or with default weights, are read.
    """
    document, shapes = source.document, []
    holders = {
        node.mesh: node.extras for node in document.nodes if node.skin is not None and not node.children
    }
    weighted = {node.mesh for node in document.nodes if any(node.weights)}
    for index, stored in enumerate(document.meshes):
        meshes, morphs = [], index in moving or index in weighted or any(stored.weights)
        names = morph_names(stored) if morphs else []
        for place, primitive in enumerate(stored.primitives):
            if "JOINTS_1" in primitive.attributes:
                source.warn("only the four strongest joints of each vertex are used")
            if primitive.mode < schema.TRIANGLES:
                source.warn("its points and lines are saved, but Pratfall's pictures and MJCF lack them")
            if "POSITION" in primitive.attributes:
                where = f"meshes[{index}].primitives[{place}]"
                accessors.decode(primitive, where)
                mesh = _mesh(stored.name or f"mesh {index}", primitive, where, accessors, materials)
                mesh = replace(
                    _with_morphs(mesh, names, primitive, where, accessors),
                    variants=_variants(document, primitive, where, materials)
                    | materials.toon_variant(primitive.material),
                    extras=tuple(map(extras.theirs, (stored.extras, primitive.extras, holders.get(index)))),
                )
                is_flat = "NORMAL" not in primitive.attributes and mesh.strokes is None
                meshes.append(_faceted(mesh) if is_flat else mesh)
        shapes.append(tuple(mesh for mesh in meshes if mesh.is_drawn))
    placed = list(nodes)
    for index, (node, own) in enumerate(zip(nodes, document.nodes, strict=True)):
        if node.shape is not None and own.weights and own.weights != document.meshes[node.shape].weights:
            placed[index] = replace(node, shape=len(shapes))
            shapes.append(shapes[node.shape])
            accessors.count_vertices(sum(len(mesh.positions) for mesh in shapes[-1]))
            shapes[-1] = _at_weights(shapes[-1], own.weights)
    for index, stored in enumerate(document.meshes):
        shapes[index] = _at_weights(shapes[index], stored.weights)
    return tuple(placed), tuple(shapes)


def _at_weights(meshes: tuple[Mesh, ...], weights: list[float]) -> tuple[Mesh, ...]:
    bounded = np.clip(weights, -HEAVIEST, HEAVIEST).tolist()
    return tuple(morphed(mesh, dict(zip(mesh.morphs, bounded, strict=False))) for mesh in meshes)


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

    others = {
        key: values
        for key in attributes
        if key != "POSITION" and (types := _types(key)) and (values := per_vertex(key, *types[0])) is not None
    }
    normals, colours = others.pop("NORMAL", None), others.pop("COLOR_0", None)
    if colours is not None and colours.shape[1] == 4:
        others["ALPHA"] = colours[:, 3:]
    if normals is None:  # glTF has its tangents ignored then
        others.pop("TANGENT", None)
    sets = [(per_vertex(f"JOINTS_{n}", "VEC4"), per_vertex(f"WEIGHTS_{n}", "VEC4")) for n in range(MOST_SETS)]
    joints, weights = _influences([(a, b) for a, b in sets if a is not None and b is not None], where)
    corners, material = (
        _corners(primitive, len(positions), where, accessors),
        materials.read(primitive.material, f"{where}.material"),
    )
    mesh = Mesh(
        name,
        positions,
        corners if corners.shape[1] == 3 else np.zeros((0, 3), int),
        np.zeros_like(positions) if normals is None else normals,
        None,
        None if colours is None else colours[:, :3],
        joints,
        weights,
        material,
        attributes=others,
        strokes=None if corners.shape[1] == 3 else corners,
    )
    if (uvs := base_uvs(mesh, material.definition or {})) is None:
        return replace(
            mesh, material=material if material.texture is None else replace(material, texture=None)
        )
    same = uvs is others.get("TEXCOORD_0")
    return replace(mesh, uvs=uvs, attributes={k: v for k, v in others.items() if not (same and v is uvs)})


def _types(key: str) -> tuple[list[str], ...] | None:
    """None for joints and weights, and for what glTF does not allow."""
    kind, _, number = key.partition("_")
    is_set = number.isascii() and number.isdecimal()
    return TYPES.get(kind) if not kind or (is_set if kind in ("TEXCOORD", "COLOR") else kind == key) else None


def _variants(
    document: schema.Document, primitive: schema.Primitive, where: str, materials: Materials
) -> dict[str, Material | None]:
    listed = found_at(document.extensions, "KHR_materials_variants/variants")
    if not (primitive.extensions and primitive.extensions.variants and isinstance(listed, list)):
        return {}
    names = distinct([str(extras.field(each, "name") or place) for place, each in enumerate(listed)])
    return dict[str, Material | None].fromkeys(names) | {
        item(names, variant, f"a variant of {where}"): materials.read(each.material, f"a variant of {where}")
        for each in primitive.extensions.variants.mappings
        for variant in each.variants
    }


def morph_names(stored: schema.Mesh) -> list[str]:
    """One without a name has its number, and the second of one name has "#2" after it."""
    places = stored.extras, *(primitive.extras for primitive in stored.primitives[:1])  # UniVRM has used both
    names = next(filter(None, (extras.field(place, "targetNames") for place in places)), None)
    count = max((len(primitive.targets) for primitive in stored.primitives), default=0)
    named = dict(enumerate(names if isinstance(names, list) else []))
    return list(distinct([str(named.get(place) or place) for place in range(count)]))


def _with_morphs(
    mesh: Mesh, names: list[str], primitive: schema.Primitive, where: str, accessors: Accessors
) -> Mesh:
    count = len(mesh.positions)
    # A file that has no normals for its morphs is lit without them elsewhere, so none are made up.
    moves: dict[str, dict[str, tuple[Ints, Floats]]] = {"NORMAL": {}}
    moves["POSITION"] = dict.fromkeys(names, moved_rows(np.zeros((0, 3), np.float32)))
    for name, target in zip(names, primitive.targets, strict=False):
        for key, index in target.items():
            if key in primitive.attributes and (types := _types(key)):
                offsets = accessors.floats(index, f"the morph {name!r} of {where}", *types[1])
                if len(offsets) != count:
                    raise PratfallError(
                        f"the morph {name!r} of {where} does not have a value for each vertex"
                    )
                for part, columns in _parts(mesh, key, offsets).items():
                    moves.setdefault(part, {})[name] = moved_rows(columns)
    tables = {
        key: SparseMorphs(count, each, next((offsets.shape[1] for _, offsets in each.values()), 3))
        for key, each in moves.items()
    }
    return replace(mesh, morphs=tables.pop("POSITION"), targets=tables)


def _parts(mesh: Mesh, key: str, offsets: Floats) -> Mapping[str, Floats]:
    """In the terms of `Mesh.targets`."""
    if key == "COLOR_0":
        has_alpha = offsets.shape[1] == 4 and "ALPHA" in mesh.attributes
        return {key: offsets[:, :3]} | ({"ALPHA": offsets[:, 3:]} if has_alpha else {})
    if key in ("POSITION", "NORMAL", "TEXCOORD_0"):
        return {key: offsets}
    if key not in mesh.attributes:
        return {}
    width = 3 if key == "TANGENT" else mesh.attributes[key].shape[1]
    return {key: np.pad(offsets, ((0, 0), (0, 4)))[:, :width]}


def _corners(primitive: schema.Primitive, vertices: int, where: str, accessors: Accessors) -> Ints:
    """A row for each triangle, line or point."""
    order: Ints = np.arange(vertices)
    if primitive.indices is not None:
        order = accessors.indices(primitive.indices, f"{where}.indices", "SCALAR")[:, 0]
    if len(order) and order.max() >= vertices:
        raise PratfallError(f"{where}.indices uses vertex {order.max()}, but there are {vertices}")
    if width := {schema.POINTS: 1, schema.LINES: 2, schema.TRIANGLES: 3}.get(primitive.mode):
        return order[: len(order) // width * width].reshape(-1, width)
    if primitive.mode in (schema.LINE_LOOP, schema.LINE_STRIP):
        return np.column_stack([order, np.roll(order, -1)])[
            : None if primitive.mode == schema.LINE_LOOP else -1
        ]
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
    normals = face_normals(mesh.positions[mesh.triangles].astype(float)).repeat(3, axis=0)
    mesh = replace(gathered(mesh, corners, np.arange(len(corners)).reshape(-1, 3)), normals=normals)
    turned = turned_normals(mesh, np.arange(len(corners))) if mesh.morphs and len(corners) else {}
    return replace(mesh, targets={**mesh.targets, "NORMAL": SparseMorphs(len(corners), turned)})
