"""A glTF, VRM or VRMA file as a model. Every node is a bone, but those that only hold a skinned mesh."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from pratfall.errors import PratfallError
from pratfall.formats.gltf import vrm_schema
from pratfall.formats.gltf.annotations import left_out, read_annotations
from pratfall.formats.gltf.bind_pose import bind_pose, kept_pose
from pratfall.formats.gltf.hierarchy import as_stored
from pratfall.formats.gltf.meshes import morph_names
from pratfall.formats.gltf.morphs import Morph, from_zero, morph_expressions, morph_keys, node_morphs
from pratfall.formats.gltf.reader import GltfFile
from pratfall.formats.gltf.rest_pose import lacks_rest_pose
from pratfall.formats.gltf.saved_character import kept_character
from pratfall.formats.gltf.springs import vrm_springs
from pratfall.formats.gltf.vrm import vrm_expressions, vrm_extensions, vrm_thumbnail
from pratfall.formats.gltf.vrm_constraints import node_constraints
from pratfall.formats.gltf.vrm_look import vrm_look_at, with_first_person
from pratfall.formats.gltf.vrm_terms import file_terms
from pratfall.maths.arrays import Floats, Ints
from pratfall.model.annotations import Annotations
from pratfall.model.clip import check_size
from pratfall.model.hierarchy import stage_hierarchy
from pratfall.model.makeup import Kept
from pratfall.model.mesh import Mesh
from pratfall.model.model_transforms import Mover, moved_mesh, turns_of
from pratfall.model.morphs import live_morphs, renamed
from pratfall.model.poser import Poser, influences, meshes_of, parents_first
from pratfall.model.skeleton import Skeleton, upright_skeleton
from pratfall.model.source import Animated, Model, Poses, cloud_of
from pratfall.model.stage import Animation, Node, Stage

LARGEST = 1e12  # of any number in a transform or a position
MOST_VERTICES = 20_000_000  # that all the nodes show


def gltf_model(file: GltfFile) -> Model:
    stage, document, warnings = (
        file.stage,
        file.document,
        [*file.warnings, *left_out(file.document, file.stage)],
    )
    stage = stage if stage.nodes else replace(stage, nodes=(Node("root"),))
    check_size(1, len(_bones(stage)[0]))
    vrm = vrm_extensions(document, warnings)
    stage = with_first_person(vrm, document, stage)
    is_vrm = bool(vrm.old or vrm.new)
    with np.errstate(all="ignore"):
        pose = Poser(stage).matrices(None)
    if not (np.abs(pose) < LARGEST).all():
        raise PratfallError(f"its nodes' transforms multiply to over {LARGEST:g}")
    if kept := kept_character(stage, warnings):
        pose = kept_pose(stage, pose)
    elif not is_vrm:  # whose nodes hold its T-pose
        pose = bind_pose(stage, pose, file.format == "fbx")
    nodes, skeleton = _bones(stage)[0], node_skeleton(stage, pose)
    bones = {node: bone for bone, node in enumerate(nodes.tolist())}
    keys = [*map(morph_names, document.meshes)] if kept else morph_keys(document)
    named = {(mesh, index): key for mesh, own in enumerate(keys) for index, key in enumerate(own)}
    presets = vrm_expressions(vrm, document, lambda mesh, index: named.get((mesh or 0, index)), warnings)
    if not kept:
        stage = from_zero(stage, document, keys, {key for each in presets.values() for key in each.morphs})
    morphs = node_morphs(stage, document, keys, shared=is_vrm or kept is not None)
    meshes = _meshes(stage, pose, bones, morphs)
    springs = vrm_springs(vrm, skeleton, bones, pose[nodes], warnings)
    model = Model(
        "",
        skeleton,
        lambda: meshes,
        cloud_of(meshes),
        skinned=bool(stage.skins),
        posed=lacks_rest_pose(file),
        dynamics=replace(springs, steps=node_constraints(document, skeleton, bones, pose[nodes], warnings)),
        expressions=morph_expressions(morphs) | presets,
        animations={
            each.name: Animated(each.seconds, partial(_poses, stage, each, nodes, pose, morphs))
            for each in stage.animations
        },
        look_at=vrm_look_at(vrm, stage, pose, warnings),
        numbered=bones,
        hierarchy=as_stored(stage_hierarchy(stage, nodes, pose), file),
        annotations=read_annotations(document, stage, skeleton, nodes, pose),
        terms=file_terms(document, stage),
        thumbnail=vrm_thumbnail(file, warnings),
        credits=stage.credits,
        maker=document.asset.generator or "",
        warnings=tuple(warnings),
        facts=gltf_facts(file) | {"format": _format(vrm) or file.format},
    )
    return (
        _with_makeup(model, replace(kept, bones=tuple(bones[n] for n in stage.skins[0].joints)))
        if kept
        else model
    )


def _with_makeup(model: Model, kept: Kept) -> Model:
    """Its dynamics go into the model's own terms, for a user who has it rigged anew."""
    makeup, numbers = kept.makeup, np.array([*kept.bones, -1])
    unbound = Mover(np.linalg.inv(kept.skeleton.bind_matrices()), numbers[:-1])
    dynamics, hair = unbound.dynamics(replace(makeup.dynamics, bodies=None)), makeup.dynamics.bodies
    hair = hair and hair.renumbered(numbers.tolist())
    return replace(
        model,
        dynamics=replace(dynamics, bodies=hair),
        expressions=makeup.expressions or model.expressions,
        look_at=makeup.look_at,
        kept=kept,
    )


def node_skeleton(stage: Stage, pose: Floats | None = None) -> Skeleton:
    """By default, in the pose that its nodes hold."""
    nodes, parents = _bones(stage)
    with np.errstate(all="ignore"):
        places = np.nan_to_num((Poser(stage).matrices(None) if pose is None else pose)[nodes, :3, 3]).clip(
            -LARGEST, LARGEST
        )
    roles = {role: bone for bone, node in enumerate(nodes) if (role := stage.nodes[node].human_bone)}
    return upright_skeleton([stage.nodes[node].name for node in nodes], parents, places, roles)


def node_annotations(file: GltfFile) -> Annotations:
    """In the pose that its nodes hold."""
    stage = file.stage
    return read_annotations(
        file.document, stage, node_skeleton(stage), _bones(stage)[0], Poser(stage).matrices(None)
    )


def gltf_facts(file: GltfFile) -> dict[str, Any]:
    stage, document = file.stage, file.document
    stored = [each.attributes.get("POSITION", -1) for mesh in document.meshes for each in mesh.primitives]
    return {
        "vertices": sum(document.accessors[k].count for k in stored if 0 <= k < len(document.accessors)),
        "triangles": sum(len(mesh.triangles) for shape in stage.shapes for mesh in shape),
        "bones": len({joint for skin in stage.skins for joint in skin.joints.tolist()}),
        "morphs": [key for own in morph_keys(document) for key in own],
        "ik": 0,
        "rigid_bodies": sum(len(skin.colliders) for skin in stage.skins),
        "joints": sum(skin.ragdoll_joints for skin in stage.skins),
    }


def _format(vrm: vrm_schema.Extensions) -> str | None:
    return "vrm 1.0" if vrm.new else "vrm 0.x" if vrm.old else "vrma" if vrm.animation else None


def _bones(stage: Stage) -> tuple[Ints, Ints]:
    """Their nodes, and their parents."""
    order, _, parents = parents_first(np.array([node.parent for node in stage.nodes]))
    needed = {joint for skin in stage.skins for joint in skin.joints.tolist()} | {
        n.parent for n in stage.nodes
    }
    kept = np.array([node in needed or stage.nodes[node].skin is None for node in order.tolist()])
    return order[kept], np.append(np.cumsum(kept) - 1, -1)[parents[kept]]


def _meshes(
    stage: Stage, pose: Floats, bones: Mapping[int, int], morphs: list[list[Morph]]
) -> tuple[Mesh, ...]:
    poser, meshes = Poser(stage), []
    if sum(len(mesh.positions) for node in stage.nodes for mesh in meshes_of(stage, node)) > MOST_VERTICES:
        raise PratfallError(f"its nodes show over {MOST_VERTICES:,} vertices")
    for index, node in enumerate(stage.nodes):
        palette = poser.palette(index, pose)
        carriers = [index] if node.skin is None else stage.skins[node.skin].joints.tolist()
        for mesh in meshes_of(stage, node):
            live, (joints, weights) = set(live_morphs(mesh)), influences(node, mesh)
            mesh = renamed(mesh, {each.name: each.key for each in morphs[index] if each.name in live})
            numbers = np.array([bones[each] for each in carriers], np.int32)
            mesh = replace(mesh, joints=numbers[joints], weights=weights)
            if not (np.abs(palette).max() * np.abs(mesh.positions).max() < LARGEST):
                raise PratfallError(f"the mesh of nodes[{index}] reaches beyond {LARGEST:g}")
            blended = sum(weights[:, k, None, None] * palette[joints[:, k]] for k in range(joints.shape[1]))
            meshes.append(moved_mesh(mesh, np.asarray(blended)))
    return tuple(meshes)


def _poses(
    stage: Stage,
    animation: Animation,
    nodes: Ints,
    pose: Floats,
    morphs: list[list[Morph]],
    times: Floats,
) -> Poses:
    poser = Poser(replace(stage, animations=(animation,)))
    matrices, weights = np.array([poser.matrices(time) for time in times]), [*map(poser.weights, times)]
    expressions = {
        morph.channel: column
        for node in weights[0]
        for morph, column in zip(morphs[node], np.array([each[node] for each in weights]).T, strict=False)
    }
    return Poses(
        matrices[:, nodes][..., :3, 3],
        turns_of(matrices[:, nodes] @ np.linalg.pinv(pose[nodes])),
        expressions,
    )
