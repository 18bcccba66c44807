"""VRMC_vrm_animation: which nodes are a motion's bones, its expressions and its gaze."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np

from pratfall.errors import PratfallError
from pratfall.formats.gltf import schema
from pratfall.formats.gltf.source import item
from pratfall.formats.gltf.vrm_writer import LOOKS, PRESETS, SPEC
from pratfall.maths import quaternions
from pratfall.model.clip import Clip
from pratfall.model.credit import Credit
from pratfall.model.gaze import gaze_turns
from pratfall.model.humanoid import EYES
from pratfall.model.ragdoll import as_vector
from pratfall.model.stage import Animation, Node, Stage, Track

NAME = "VRMC_vrm_animation"


class _Binding(msgspec.Struct):
    node: int | None = None


class _Expressions(msgspec.Struct):
    preset: dict[str, _Binding] = {}
    custom: dict[str, _Binding] = {}


class _Extension(msgspec.Struct, rename="camel"):
    expressions: _Expressions | None = None
    look_at: _Binding | None = None


@dataclass(frozen=True)
class FaceNodes:
    expressions: Mapping[str, int]  # the X of each one's translation is its weight
    gaze: int | None  # it turns as the eyes do


def face_nodes(document: schema.Document) -> FaceNodes | None:
    """None if the file is no VRMA."""
    if NAME not in document.extensions:
        return None
    try:
        stored = msgspec.convert(document.extensions[NAME], _Extension, strict=False)
    except msgspec.ValidationError as error:
        raise PratfallError(f"not valid VRMA: {error}") from None
    listed = stored.expressions.custom | stored.expressions.preset if stored.expressions else {}
    nodes = {name: each.node for name, each in listed.items() if each.node is not None}
    for name, node in nodes.items():
        item(document.nodes, node, f"the node of the expression {name!r}")
    if (gaze := stored.look_at.node if stored.look_at else None) is not None:
        item(document.nodes, gaze, "lookAt.node")
    return FaceNodes(nodes, gaze)


def vrma_stage(clip: Clip, credits: tuple[Credit, ...]) -> tuple[Stage, FaceNodes]:
    """Its skeleton must rest in a T-pose with no rotations. With no humanoid, only its face is kept."""
    skeleton, times = clip.skeleton, (np.arange(len(clip.rotations)) / clip.rate).astype(np.float32)
    bones = {bone: role for role, bone in skeleton.humanoid.items() if role not in EYES}
    numbers = {bone: node for node, bone in enumerate(sorted(bones))}
    places, turns = skeleton.rest_positions(), clip.world_pose()[1]
    nodes, tracks = [], []
    for bone, node in numbers.items():
        above = next((each for each in skeleton.line_to(bone)[-2::-1] if each in numbers), -1)
        offset, keys = places[bone], turns[:, bone]
        if above < 0:
            tracks.append(Track(node, "translation", times, clip.root_positions))
        else:
            offset, keys = (
                offset - places[above],
                quaternions.multiply(quaternions.inverse(turns[:, above]), keys),
            )
        nodes.append(Node(bones[bone], numbers.get(above, -1), as_vector(offset), human_bone=bones[bone]))
        tracks.append(Track(node, "rotation", times, quaternions.continuous(quaternions.normalised(keys))))
    expressions, gaze = {}, None
    for name, weights in clip.expressions.items():
        if name not in LOOKS:  # the specification leaves those to the gaze
            expressions[name] = len(nodes)
            tracks.append(Track(len(nodes), "translation", times, np.outer(weights.clip(0, 1), (1, 0, 0))))
            nodes.append(Node(name))
    if clip.gaze is not None:
        gaze = len(nodes)
        tracks.append(Track(gaze, "rotation", times, gaze_turns(clip.gaze.mean(axis=1))))
        nodes.append(Node("lookAt"))
    stage = Stage(tuple(nodes), (), animations=(Animation(clip.name, tuple(tracks)),), credits=credits)
    return stage, FaceNodes(expressions, gaze)


def add_animation(stage: Stage, face: FaceNodes, document: schema.Document) -> None:
    parts: dict[str, Any] = {}
    if bones := {each.human_bone: {"node": node} for node, each in enumerate(stage.nodes) if each.human_bone}:
        parts["humanoid"] = {"humanBones": bones}
    for name, node in face.expressions.items():
        kind = "preset" if name in PRESETS else "custom"
        parts.setdefault("expressions", {}).setdefault(kind, {})[name] = {"node": node}
    if face.gaze is not None:
        parts["lookAt"] = {"node": face.gaze}
    document.extensions[NAME] = SPEC | parts
    document.extensions_used.append(NAME)
