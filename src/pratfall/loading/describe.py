"""Says what is in a model or a take, as `pratfall inspect` prints it."""

from dataclasses import asdict
from typing import Any

import numpy as np

from pratfall.formats.gltf.reader import read_gltf
from pratfall.model.posing import Poser
from pratfall.model.stage import Skin, Stage
from pratfall.storage import PathLike


def describe_model(path: PathLike) -> dict[str, Any]:
    """Plain JSON values, listed in docs/commands.md. `kind` is "model" or "take"."""
    file = read_gltf(path)
    stage, warnings = file.stage, list(file.warnings)
    facts = {
        "triangles": sum(len(mesh.triangles) for shape in stage.shapes for mesh in shape),
        "bones": len({joint for skin in stage.skins for joint in skin.joints.tolist()}),
        "morphs": list(file.morphs),
    }
    if stage.anchor is not None:
        return {"kind": "take", **_take(stage), **facts, "warnings": warnings}
    model = _model(stage)
    if stage.skins and not model["humanoid"]:
        warnings.append("the file does not say which bones are humanoid")
    return {"kind": "model", **facts, **model, "warnings": warnings}


def _model(stage: Stage) -> dict[str, Any]:
    points = Poser(stage).points(None)
    return {
        "height": round(float(np.ptp(points[:, 1])), 5) if len(points) else 0.0,
        "humanoid": {node.human_bone: node.name for node in stage.nodes if node.human_bone},
        "rigid_bodies": sum(len(skin.colliders) for skin in stage.skins),
        "joints": sum(skin.ragdoll_joints for skin in stage.skins),
        "ik": 0,  # glTF has no IK
        "animations": [{"name": each.name, "duration": round(each.seconds, 4)} for each in stage.animations],
    }


def _take(stage: Stage) -> dict[str, Any]:
    return {
        "duration": round(stage.seconds, 4),
        "actors": [_actor(skin, stage.seconds) for skin in stage.skins],
        "props": sum(node.scenery and node.shape is not None for node in stage.nodes),
        "anchor": list(stage.anchor or ()),
        "credits": [asdict(credit) for credit in stage.credits],
        "non_commercial": any(credit.non_commercial for credit in stage.credits),
    }


def _actor(skin: Skin, seconds: float) -> dict[str, Any]:
    start, end = np.clip(skin.present or (0, seconds), 0, seconds).round(4).tolist()
    return {"name": skin.name, "start": start, "end": end}
