"""Reads and writes other programs' `extras`, lights and cameras, and says what of a file is not kept."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from pratfall.formats.gltf import extras, schema
from pratfall.formats.gltf.material_writer import extensions_in
from pratfall.formats.gltf.materials import UNMOVABLE
from pratfall.formats.gltf.source import is_known, item
from pratfall.maths.arrays import Floats, Ints
from pratfall.model.annotations import Annotations, Attachment
from pratfall.model.names import distinct
from pratfall.model.poser import Poser
from pratfall.model.skeleton import Skeleton
from pratfall.model.stage import Node, Stage
from pratfall.model.textures import found_at

LIGHTS = "KHR_lights_punctual"
WRITTEN_ANEW = ("MSFT_lod", "KHR_implicit_shapes", "KHR_physics_rigid_bodies")  # for a character of ours


def _file_extras(document: schema.Document) -> dict[str, Any]:
    scene = document.scenes[document.scene or 0].extras if document.scenes else None
    found = {"document": document.extras, "asset": document.asset.extras, "scene": extras.theirs(scene)}
    return {place: each for place, each in found.items() if each is not None}


def read_annotations(
    document: schema.Document, stage: Stage, skeleton: Skeleton, nodes: Ints, pose: Floats
) -> Annotations:
    """`nodes` are those of the skeleton's bones, and `pose` is each node's matrix as the meshes have it."""
    names, bones, attachments = distinct(skeleton.names), {}, []
    lights = found if isinstance(found := found_at(document.extensions, f"{LIGHTS}/lights"), list) else []
    stored, joints = Poser(stage).matrices(None), {int(k) for skin in stage.skins for k in skin.joints}
    for bone, index in enumerate(nodes.tolist() if document.nodes else ()):
        node, where, parent = document.nodes[index], f"nodes[{index}]", stage.nodes[index].parent
        if (own := extras.theirs(node.extras)) is not None:
            bones[names[bone]] = own
        number = extras.field(node.extensions and node.extensions.light, "light")
        light = item(lights, number, f"the light of {where}") if isinstance(number, int) else None
        camera = None if node.camera is None else item(document.cameras, node.camera, f"{where}.camera")
        if light is not None or camera is not None:
            is_placed = index in joints or parent < 0
            matrix = (
                pose[index] if is_placed else pose[parent] @ np.linalg.pinv(stored[parent]) @ stored[index]
            )
            line = tuple(names[each] for each in skeleton.line_to(bone)[::-1])
            attachments.append(Attachment(stage.nodes[index].name, line, matrix, light, camera))
    return Annotations(_file_extras(document), bones, tuple(attachments))


def left_out(document: schema.Document, stage: Stage) -> Iterator[str]:
    """Warnings, for a file that is loaded as a character."""
    carried = {name for each in document.materials for name in extensions_in(each)} - set(UNMOVABLE)
    carried |= set(WRITTEN_ANEW if any(skin.makeup for skin in stage.skins) else ())
    if unknown := [name for name in document.extensions_used if not (is_known(name) or name in carried)]:
        yield f"what it has under {', '.join(unknown)} is left out"
    if pointed := [
        each.name for each in document.animations for c in each.channels if c.target.path == "pointer"
    ]:
        yield f"{len(pointed)} channels by KHR_animation_pointer are left out, such as in {pointed[0]!r}"
    shown = {
        each.mesh for each, node in zip(document.nodes, stage.nodes, strict=False) if node.shape is not None
    }
    shown |= {shape for node in stage.nodes for shape in node.lods}
    if unshown := [mesh.name for index, mesh in enumerate(document.meshes) if index not in shown]:
        yield f"{len(unshown)} meshes that its scene does not show are left out, such as {unshown[0]!r}"


def add_annotations(document: schema.Document, stage: Stage) -> None:
    document.extras, document.asset.extras = stage.extras.get("document"), stage.extras.get("asset")
    document.scenes[0].extras = extras.joined(stage.extras.get("scene"), document.scenes[0].extras)
    _add_to_nodes(document, stage.nodes)


def _add_to_nodes(document: schema.Document, nodes: Sequence[Node]) -> None:
    for node, stored in zip(nodes, document.nodes, strict=False):
        stored.extras = extras.joined(node.extras, stored.extras)
        if node.camera is not None:
            stored.camera = len(document.cameras)
            document.cameras.append(dict(node.camera))
        if node.light is not None:
            lights = document.extensions.setdefault(LIGHTS, {"lights": []})["lights"]
            stored.extensions = schema.NodeExtensions(light={"light": len(lights)})
            document.extensions_used += [] if lights else [LIGHTS]
            lights.append(node.light)
