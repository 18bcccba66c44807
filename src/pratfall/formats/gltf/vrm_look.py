"""A VRM's lookAt and firstPerson: where its eyes are, how they turn, and which meshes they see."""

from dataclasses import replace
from typing import Literal

import numpy as np

from pratfall.formats.gltf import extras, schema, vrm_schema
from pratfall.maths.arrays import Floats
from pratfall.model.look_at import LookAt, RangeMap, scaled_look_at
from pratfall.model.model_transforms import carried
from pratfall.model.ragdoll import Vector, as_vector
from pratfall.model.stage import Stage

VIEWS = ("auto", "both", "thirdPersonOnly", "firstPersonOnly")
VIEW_KEY = "firstPerson"  # in the extras of a node of ours, since a GLB has no VRM extension
USUAL_SHARE = 0.3  # of a person's turn of the eyes, for a VRM that does not say
USUAL_INPUT = 90.0  # degrees, for a range map that is left out
USUAL_OUTPUTS = {"bone": 10.0, "expression": 1.0}  # degrees or a weight, for a range map that is left out
STRAIGHT = [0, 0, 0, 1, 1, 1, 1, 0]  # version 0.x's curve: a time, a value and two slopes for each key


def vrm_look_at(vrm: vrm_schema.Extensions, stage: Stage, pose: Floats, warnings: list[str]) -> LookAt | None:
    """`pose` has each node's matrix."""
    head = next((k for k, node in enumerate(stage.nodes) if node.human_bone == "head"), -1)
    if vrm.new and (new := vrm.new.look_at):
        stored = (
            new.range_map_horizontal_inner,
            new.range_map_horizontal_outer,
            new.range_map_vertical_down,
            new.range_map_vertical_up,
        )
        ranges = [(each.input_max_value, each.output_scale) if each else (None, None) for each in stored]
        return _look_at(new.type == "expression", ranges, _origin(pose, head, new.offset_from_head_bone))
    if not vrm.new and vrm.old and (old := vrm.old.first_person):
        maps = (
            old.look_at_horizontal_inner,
            old.look_at_horizontal_outer,
            old.look_at_vertical_down,
            old.look_at_vertical_up,
        )
        if any(each and each.curve not in ([], STRAIGHT) for each in maps):
            warnings.append("the curves of its look-at ranges are taken as straight, as VRM 1.0 has them")
        ranges = [(each.x_range, each.y_range) if each else (None, None) for each in maps]
        bone = old.first_person_bone if 0 <= old.first_person_bone < len(pose) else head
        offset = old.first_person_bone_offset.flipped() if old.first_person_bone_offset else None
        return _look_at(old.look_at_type_name == "BlendShape", ranges, _origin(pose, bone, offset))
    return scaled_look_at(USUAL_SHARE) if vrm.old or vrm.new else None


def _origin(pose: Floats, node: int, offset: Vector | None) -> Vector | None:
    return None if node < 0 or offset is None else as_vector(carried(pose[node], np.array(offset)))


def _look_at(
    by_expression: bool, ranges: list[tuple[float | None, float | None]], origin: Vector | None
) -> LookAt:
    kind: Literal["bone", "expression"] = "expression" if by_expression else "bone"
    inner, outer, down, up = (
        RangeMap(
            USUAL_INPUT if reach is None else min(max(reach, 0.0), 180.0),
            USUAL_OUTPUTS[kind] if output is None else output,
        )
        for reach, output in ranges
    )
    return LookAt(inner, outer, down, up, kind, origin)


def with_first_person(vrm: vrm_schema.Extensions, document: schema.Document, stage: Stage) -> Stage:
    """Each mesh gets its annotation. One that has two is shown in both views."""
    views = {index: extras.field(node.extras, VIEW_KEY) for index, node in enumerate(document.nodes)}
    if vrm.new and vrm.new.first_person:
        views |= {each.node: each.type for each in vrm.new.first_person.mesh_annotations}
    elif not vrm.new and vrm.old and vrm.old.first_person:
        flags = {each.mesh: each.first_person_flag for each in vrm.old.first_person.mesh_annotations}
        named = {view.lower(): view for view in VIEWS}
        views |= {
            k: named.get(flags[n.mesh].lower()) for k, n in enumerate(document.nodes) if n.mesh in flags
        }
    found: dict[int | None, str] = {}
    for index, node in enumerate(stage.nodes):
        if (view := views.get(index)) in VIEWS[1:]:
            for shape in (node.shape, *node.lods):
                found[shape] = view if found.get(shape, view) == view else "both"
    shapes = (
        tuple(replace(mesh, first_person=found[index]) for mesh in shape) if index in found else shape
        for index, shape in enumerate(stage.shapes)
    )
    return replace(stage, shapes=tuple(shapes))
