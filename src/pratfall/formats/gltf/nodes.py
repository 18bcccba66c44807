"""Reads a file's tree of nodes, and which of them are humanoid bones."""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from pratfall.errors import PratfallError
from pratfall.formats.gltf import extras, schema
from pratfall.formats.gltf.source import item
from pratfall.maths.arrays import Floats, Ints
from pratfall.model.clip import MOST_BONES
from pratfall.model.poser import generations
from pratfall.model.ragdoll import Rotation, Vector
from pratfall.model.scenery import Ground
from pratfall.model.stage import Node

LARGEST = 1e15  # of any number in a transform
_NEWER_THUMB = {"Proximal": "Metacarpal", "Intermediate": "Proximal"}  # VRM 0.x to 1.0


def read_nodes(
    document: schema.Document, scene: schema.Scene | None, warn: Callable[[str], None]
) -> tuple[tuple[Node, ...], Ground | None]:
    """Nodes outside the scene keep their place but draw nothing. Our own ground's mesh becomes a `Ground`."""
    parents, roles = _parents(document), _vrm_roles(document)
    shown = _in_scene(document, parents, scene)
    nodes, ground = [], None
    for index, stored in enumerate(document.nodes):
        where, shape = f"nodes[{index}]", stored.mesh if shown[index] else None
        for field, items, value in (
            ("mesh", document.meshes, stored.mesh),
            ("skin", document.skins, stored.skin),
        ):
            if value is not None:
                item(items, value, f"{where}.{field}")
        transform, ours = _transform(stored, where), extras.ours(stored.extras, extras.NodeExtras, where)
        if ours and ours.role == "ground":
            ground, shape = Ground(transform[0][1], ours.colour or Ground().colour), None
        role = extras.field(stored.extras, "humanBone")
        role = role if isinstance(role, str) else roles.get(index)
        name = stored.name or f"node {index}"
        node = Node(name, int(parents[index]), *transform, shape, stored.skin, role, ours is not None)
        if ours and ours.role == "outfit":
            node = replace(node, shape=stored.mesh, scenery=False, present=ours.present)
        nodes.append(replace(node, lods=_lods(document, stored, where, warn)))
    return tuple(nodes), ground


def _lods(
    document: schema.Document, node: schema.Node, where: str, warn: Callable[[str], None]
) -> tuple[int | None, ...]:
    ids = node.extensions.lods.ids if node.extensions and node.extensions.lods else []
    if any(index >= len(document.nodes) for index in ids):
        warn(f"the levels of detail of {where} are left out: one is not among the nodes")
        return ()
    return tuple(document.nodes[index].mesh for index in ids)


def _parents(document: schema.Document) -> Ints:
    parents = np.full(len(document.nodes), -1)
    for index, node in enumerate(document.nodes):
        for child in node.children or ():
            item(document.nodes, child, f"a child of nodes[{index}]")
            if parents[child] >= 0:
                raise PratfallError(
                    f"nodes[{child}] is a child of both nodes[{parents[child]}] and nodes[{index}]"
                )
            parents[child] = index
    if sum(map(len, levels := generations(parents))) < len(parents):
        raise PratfallError("the nodes' children form a loop")
    if len(levels) > MOST_BONES:
        raise PratfallError(f"its nodes are nested over {MOST_BONES:,} deep")
    return parents


def _in_scene(document: schema.Document, parents: Ints, scene: schema.Scene | None) -> list[bool]:
    shown = np.full(len(parents), scene is None)
    for root in (scene.nodes or ()) if scene else ():
        item(document.nodes, root, "a node of the scene")
        shown[root] = True
    for generation in generations(parents)[1:]:
        shown[generation] |= shown[parents[generation]]
    return list(shown)


def _transform(node: schema.Node, where: str) -> tuple[Vector, Rotation, Vector]:
    parts = (
        node.translation or (0.0, 0.0, 0.0),
        node.rotation or (0.0, 0.0, 0.0, 1.0),
        node.scale or (1.0, 1.0, 1.0),
    )
    if max(abs(value) for part in (*parts, node.matrix or ()) for value in part) > LARGEST:
        raise PratfallError(f"the transform of {where} holds a number over {LARGEST:g}")
    if node.matrix is None:
        return parts
    matrix = np.reshape(node.matrix, (4, 4)).T
    scale = np.linalg.norm(matrix[:3, :3], axis=0) * (-1 if np.linalg.det(matrix[:3, :3]) < 0 else 1)
    turn = _nearest_rotation(matrix[:3, :3] / np.where(scale == 0, 1, scale))
    return tuple(matrix[:3, 3].tolist()), tuple(turn.tolist()), tuple(scale.tolist())


def _nearest_rotation(matrix: Floats) -> Floats:
    """The quaternion is the leading eigenvector of this matrix (Bar-Itzhack, 2000)."""
    spin, trace = (matrix - matrix.T)[[2, 0, 1], [1, 2, 0]], np.trace(matrix)
    symmetric = np.block([[matrix + matrix.T - trace * np.eye(3), spin[:, None]], [spin, trace]])
    return np.asarray(np.linalg.eigh(symmetric)[1][:, -1])


def _vrm_roles(document: schema.Document) -> dict[int, str]:
    old, new, animated = (
        extras.field(extras.field(document.extensions.get(name), "humanoid"), "humanBones")
        for name in ("VRM", "VRMC_vrm", "VRMC_vrm_animation")
    )
    new = new or animated
    named = list(new.items()) if isinstance(new, dict) else []
    for bone in old if isinstance(old, list) and not named else ():
        if isinstance(role := extras.field(bone, "bone"), str):
            named.append(
                (re.sub(r"(?<=Thumb)\w+", lambda part: _NEWER_THUMB.get(part[0], part[0]), role), bone)
            )
    return {node: role for role, bone in named if isinstance(node := extras.field(bone, "node"), int)}
