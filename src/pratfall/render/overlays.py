"""Skeletons and colliders as meshes that ride on a stage's own joints."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats
from pratfall.model.mesh import Material, Mesh
from pratfall.model.model_transforms import affine, moved_mesh
from pratfall.model.ragdoll import Box
from pratfall.model.scenery import Prop
from pratfall.model.solids import capsule_mesh, linear_colour, prop_mesh
from pratfall.model.stage import Node, Skin, Stage
from pratfall.render.style import style

_Part = tuple[
    Mesh, int, Sequence[float]
]  # a mesh in the bound pose, the joint that carries it, and its sRGB colour
_MATERIAL = Material("overlay", roughness=0.5)


def overlay_stage(stage: Stage, overlay: str) -> Stage:
    """The same nodes and animation, showing nothing but one of the `OVERLAYS`."""
    nodes = [replace(node, shape=None, skin=None, lods=()) for node in stage.nodes]
    shapes: list[tuple[Mesh, ...]] = []
    for index, skin in enumerate(stage.skins):
        if meshes := tuple(_carried(*part) for part in OVERLAYS[overlay](stage, skin)):
            nodes.append(Node(overlay, shape=len(shapes), skin=index))
            shapes.append(meshes)
    return replace(stage, nodes=tuple(nodes), shapes=tuple(shapes))


def bound_positions(skin: Skin) -> Floats:
    """Where each joint was when the skin was bound."""
    return np.asarray(np.linalg.pinv(skin.inverse_binds)[:, :3, 3])


def _colliders(_: Stage, skin: Skin) -> Iterator[_Part]:
    colours = style("overlays")
    for collider in skin.colliders:
        shape = collider.shape
        if isinstance(shape, Box):
            mesh = prop_mesh(Prop("box", (0, 0, 0), (2, 2, 2)))
            linear = quaternions.to_matrix(quaternions.normalised(shape.rotation)) * shape.half_size
            mesh = moved_mesh(mesh, affine(linear, shape.centre - linear[:, 1]))
        else:
            mesh = capsule_mesh(shape.start, shape.end, shape.radius, _MATERIAL, 20)
        yield mesh, collider.joint, colours["hit_groups"].get(collider.hit_group, colours["middle"])


def _skeleton(stage: Stage, skin: Skin) -> Iterator[_Part]:
    places, colours = bound_positions(skin), style("overlays")
    slots = {node: slot for slot, node in enumerate(skin.bones.tolist())}
    thickest = 0.0045 * np.ptp(places, axis=0).max()
    for node, slot in slots.items():
        role, parent = stage.nodes[node].human_bone or "", slots.get(stage.nodes[node].parent, slot)
        colour = colours[next((side for side in ("left", "right") if role.startswith(side)), "middle")]
        radius = float(np.clip(0.1 * np.linalg.norm(places[slot] - places[parent]), 0.3 * thickest, thickest))
        yield capsule_mesh(places[slot], places[slot], 1.9 * radius, _MATERIAL, 8), slot, colour
        yield capsule_mesh(places[parent], places[slot], radius, _MATERIAL, 8), parent, colour


def _carried(mesh: Mesh, joint: int, colour: Sequence[float]) -> Mesh:
    count = len(mesh.positions)
    joints, weights = np.full((count, 4), joint), np.tile([1.0, 0, 0, 0], (count, 1))
    colours = np.tile(linear_colour(colour), (count, 1))
    return replace(mesh, joints=joints, weights=weights, colours=colours, material=_MATERIAL)


# In the order in which they are drawn.
OVERLAYS: dict[str, Callable[[Stage, Skin], Iterator[_Part]]] = {
    "colliders": _colliders,
    "skeleton": _skeleton,
}
