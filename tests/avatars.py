"""Writes small VRMs with the optional parts of the format."""

from dataclasses import replace

import numpy as np
from makers import biped, document_of, edited, glb, skinned

from pratfall.model.humanoid import HUMAN_BONES
from pratfall.model.stage import Node

OPEN = {
    "name": "Hero",
    "authors": ["Studio"],
    "licenseUrl": "https://vrm.dev/licenses/1.0/",
    "modification": "allowModificationRedistribution",
    "allowRedistribution": True,
}
EYES = [("leftEye", "head", (0.03, 0.05, 0.07), 0.01), ("rightEye", "head", (-0.03, 0.05, 0.07), 0.01)]
LOOKS = ("lookUp", "lookDown", "lookLeft", "lookRight")


def avatar(path, extra=(), version=1, seed=None, change=None, **parts):
    """`extra` are rows of bones, each placed from its parent. `parts` go in VRM's own extension.

    `change` gets the document and each node's number by name. The node "face" has a morph for each of LOOKS,
    and "inner" is a second mesh.
    """
    rows = biped(drop=0)
    for name, parent, offset, radius in extra:
        rows.append((name, parent, next(row[2] for row in rows if row[0] == parent) + offset, radius))
    rows = [(*row[:2], row[2] * ((1, 1, 1) if version else (-1, 1, -1)), row[3]) for row in rows]
    stage = skinned(rows, seed=seed)
    head = stage.shapes[0][4]
    face = replace(head, morphs={name: np.full_like(head.positions, 0.01) for name in LOOKS})
    inner = replace(head, positions=head.positions * 0.999)
    nodes = (*stage.nodes, Node("face", shape=1, skin=0), Node("inner", shape=2, skin=0))
    glb(path, replace(stage, nodes=nodes, shapes=(*stage.shapes, (face,), (inner,))))
    numbers = {node["name"]: k for k, node in enumerate(document_of(path)["nodes"])}
    roles = {name: k for name, k in numbers.items() if name in HUMAN_BONES}
    if version:
        binds = {
            n: {"morphTargetBinds": [{"node": numbers["face"], "index": k}]} for k, n in enumerate(LOOKS)
        }
        humanoid = {"humanBones": {role: {"node": k} for role, k in roles.items()}}
        own = {"VRMC_vrm": {"specVersion": "1.0", "meta": OPEN, "expressions": {"preset": binds}}}
    else:
        groups = [{"presetName": n.lower(), "binds": [{"mesh": 1, "index": k}]} for k, n in enumerate(LOOKS)]
        humanoid = {"humanBones": [{"bone": role, "node": k} for role, k in roles.items()]}
        own = {"VRM": {"meta": {"licenseName": "CC0"}, "blendShapeMaster": {"blendShapeGroups": groups}}}

    def extend(document):
        document["extensions"] = {name: part | {"humanoid": humanoid} | parts for name, part in own.items()}
        if change:
            change(document, numbers)
        on_nodes = (name for node in document["nodes"] for name in node.get("extensions", ()))
        document["extensionsUsed"] = sorted({*document["extensions"], *on_nodes})

    return edited(path, path, extend)


def extension(path, name="VRMC_vrm"):
    return document_of(path)["extensions"][name]
