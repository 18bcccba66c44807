"""Adds VRM 1.0's extensions to a character's document, or to an animation's."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from pratfall.formats.gltf import schema
from pratfall.formats.gltf.meshes import morph_names
from pratfall.model.dynamics import Dynamics, Spring
from pratfall.model.ragdoll import as_vector
from pratfall.model.skeleton import Skeleton
from pratfall.model.source import Expression

SPEC = {"specVersion": "1.0"}
LOOKS = ("lookUp", "lookDown", "lookLeft", "lookRight")
PRESETS = (
    *("happy", "angry", "sad", "relaxed", "surprised", "aa", "ih", "ou", "ee", "oh"),
    *("blink", "blinkLeft", "blinkRight", *LOOKS, "neutral"),
)
OVERRIDES = {"blink": "overrideBlink", "look": "overrideLookAt", "mouth": "overrideMouth"}
EYE_TURNS = {
    "HorizontalInner": 34.0,
    "HorizontalOuter": 34.0,
    "VerticalDown": 31.0,
    "VerticalUp": 23.0,
}  # degrees
USUAL_EYES = (0.0, 0.04, 0.05)  # from the head, as shares of its height
TOGETHER = 1e-4  # m


def add_avatar(
    document: schema.Document,
    skeleton: Skeleton,
    meta: Mapping[str, Any],
    expressions: Mapping[str, Expression],
    eye_range: float,
    dynamics: Dynamics,
) -> None:
    nodes = document.skins[0].joints
    binds: dict[str, list[dict[str, int]]] = {}
    for index, node in enumerate(document.nodes):
        for place, name in enumerate([] if node.mesh is None else morph_names(document.meshes[node.mesh])):
            binds.setdefault(name, []).append({"node": index, "index": place})
    listed = {name: _expression(expression, binds) for name, expression in expressions.items()}
    _add(
        document,
        "VRMC_vrm",
        meta=meta,
        humanoid=_humanoid(document),
        expressions=_sorted_expressions(listed),
        lookAt=_look_at(skeleton, eye_range),
    )
    if dynamics.springs:
        _add(document, "VRMC_springBone", **_springs(document, nodes, skeleton, dynamics))


def add_animation(document: schema.Document, expressions: Mapping[str, int], gaze: int | None) -> None:
    """Those are nodes: one whose X is each expression's weight, and one that turns as the eyes do."""
    faces = _sorted_expressions({name: {"node": node} for name, node in expressions.items()})
    look_at = None if gaze is None else {"node": gaze}
    _add(document, "VRMC_vrm_animation", humanoid=_humanoid(document), expressions=faces, lookAt=look_at)


def _add(document: schema.Document, name: str, **parts: Any) -> None:
    document.extensions[name] = SPEC | _filled(parts)
    document.extensions_used.append(name)


def _filled(parts: Mapping[str, Any]) -> dict[str, Any]:
    """VRM allows no empty list."""
    return {name: part for name, part in parts.items() if part not in (None, [], {})}


def _humanoid(document: schema.Document) -> dict[str, Any]:
    roles = ((node.extras or {}).get("humanBone") for node in document.nodes)
    return {"humanBones": {role: {"node": node} for node, role in enumerate(roles) if role}}


def _sorted_expressions(listed: Mapping[str, Any]) -> dict[str, Any]:
    presets = {name: each for name, each in listed.items() if name in PRESETS}
    return _filled(
        {"preset": presets, "custom": {name: listed[name] for name in listed if name not in presets}}
    )


def _expression(expression: Expression, binds: Mapping[str, list[dict[str, int]]]) -> dict[str, Any]:
    targets = [
        target | {"weight": min(round(float(weight), 6), 1.0)}
        for morph, weight in expression.morphs.items()
        for target in binds.get(morph, ())
        if weight > 0
    ]
    overrides = {OVERRIDES[kind]: rule for kind, rule in expression.overrides.items() if kind in OVERRIDES}
    return _filled({"morphTargetBinds": targets, "isBinary": expression.binary, **overrides})


def _look_at(skeleton: Skeleton, eye_range: float) -> dict[str, Any]:
    places = skeleton.rest_positions()
    head, eyes = (
        places[skeleton.humanoid["head"]],
        [skeleton.humanoid.get(side + "Eye", -1) for side in ("left", "right")],
    )
    boned = min(eyes) >= 0
    offset = places[eyes].mean(axis=0) - head if boned else np.multiply(USUAL_EYES, head[1])
    ranges = {
        f"rangeMap{way}": {"inputMaxValue": turn, "outputScale": turn * eye_range if boned else 1.0}
        for way, turn in EYE_TURNS.items()
    }
    return {"type": "bone" if boned else "expression", "offsetFromHeadBone": as_vector(offset), **ranges}


def _springs(
    document: schema.Document, nodes: list[int], skeleton: Skeleton, dynamics: Dynamics
) -> dict[str, Any]:
    """VRM's chains end in a node, so each gets a new one at its last tail."""
    places, groups, chains = skeleton.rest_positions(), list[tuple[int, ...]](), []
    for chain in _chains(skeleton, dynamics):
        first, last = chain[0], chain[-1]
        above, tip = document.nodes[nodes[last.bone]], len(document.nodes)
        document.nodes.append(
            schema.Node(f"{above.name} tip", translation=as_vector(last.tail - places[last.bone]))
        )
        above.children = [*(above.children or ()), tip]
        groups += [first.colliders] if first.colliders and first.colliders not in groups else []
        own = {
            "name": skeleton.names[first.bone],
            "joints": [*(_joint(spring, nodes[spring.bone]) for spring in chain), _joint(last, tip)],
            "colliderGroups": [groups.index(first.colliders)] if first.colliders else None,
            "center": nodes[first.centre] if first.centre in skeleton.line_to(first.bone) else None,
        }
        chains.append(_filled(own))
    colliders = []
    for each in dynamics.colliders:
        sphere = {"offset": as_vector(each.start - places[each.bone]), "radius": max(each.radius, 0.0)}
        capsule = sphere | {"tail": as_vector(each.end - places[each.bone])}
        shape = {"sphere": sphere} if each.start == each.end else {"capsule": capsule}
        colliders.append({"node": nodes[each.bone], "shape": shape})
    return {
        "colliders": colliders,
        "colliderGroups": [{"colliders": each} for each in groups],
        "springs": chains,
    }


def _chains(skeleton: Skeleton, dynamics: Dynamics) -> list[list[Spring]]:
    places, chains, ends = skeleton.rest_positions(), list[list[Spring]](), dict[int, list[Spring]]()
    for spring in sorted(dynamics.springs, key=lambda each: each.bone):
        chain = ends.get(parent := int(skeleton.parents[spring.bone]), [])
        alike = chain and (chain[-1].colliders, chain[-1].centre) == (spring.colliders, spring.centre)
        if alike and np.abs(chain[-1].tail - places[spring.bone]).max() < TOGETHER:
            del ends[parent]
        else:
            chains.append(chain := [])
        chain.append(spring)
        ends[spring.bone] = chain
    return chains


def _joint(spring: Spring, node: int) -> dict[str, Any]:
    power = float(np.linalg.norm(spring.gravity))
    return {
        "node": node,
        "hitRadius": max(spring.radius, 0.0),
        "stiffness": spring.stiffness,
        "dragForce": spring.drag,
        "gravityPower": power,
        "gravityDir": as_vector(np.divide(spring.gravity, power)) if power else (0.0, -1.0, 0.0),
    }
