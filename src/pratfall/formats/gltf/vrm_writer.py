"""Adds VRM 1.0's extensions to a character's document, or to an animation's."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from pratfall.formats.gltf import extras, schema
from pratfall.formats.gltf.material_binds import material_binds
from pratfall.formats.gltf.meshes import morph_names
from pratfall.formats.gltf.vrm_constraints import NAME as CONSTRAINT
from pratfall.formats.gltf.vrm_look import VIEW_KEY
from pratfall.maths.arrays import Floats
from pratfall.maths.quaternions import normalised
from pratfall.model.dynamics import Dynamics, Spring, SpringCollider
from pratfall.model.expression import Expression
from pratfall.model.figure import Figure
from pratfall.model.humanoid import SIDES
from pratfall.model.look_at import RangeMap, scaled_look_at
from pratfall.model.model_transforms import carried
from pratfall.model.poser import Poser, meshes_of
from pratfall.model.ragdoll import as_vector
from pratfall.model.skeleton import Skeleton
from pratfall.model.stage import Stage

SPEC = {"specVersion": "1.0"}
LOOKS = ("lookUp", "lookDown", "lookLeft", "lookRight")
PRESETS = (
    *("happy", "angry", "sad", "relaxed", "surprised", "aa", "ih", "ou", "ee", "oh"),
    *("blink", "blinkLeft", "blinkRight", *LOOKS, "neutral"),
)
OVERRIDES = {"blink": "overrideBlink", "look": "overrideLookAt", "mouth": "overrideMouth"}
RANGES = ("HorizontalInner", "HorizontalOuter", "VerticalDown", "VerticalUp")
USUAL_EYES = (0.0, 0.04, 0.05)  # from the head, as shares of its height
TOGETHER = 1e-4  # m
EXTENDED = "VRMC_springBone_extended_collider"
FAR_AWAY = 10_000.0  # m down to the sphere that stands in for an inside collider
WIDE = 1000.0  # m: the radius of the sphere that stands in for a plane


def add_avatar(
    document: schema.Document,
    stage: Stage,
    figure: Figure,
    meta: Mapping[str, Any],
    expressions: Mapping[str, Expression],
    dynamics: Dynamics,
) -> None:
    binds: dict[str, list[dict[str, int]]] = {}
    for index, node in enumerate(document.nodes):
        for place, name in enumerate([] if node.mesh is None else morph_names(document.meshes[node.mesh])):
            binds.setdefault(name, []).append({"node": index, "index": place})
    listed = {name: _expression(document, expression, binds) for name, expression in expressions.items()}
    _add(
        document,
        "VRMC_vrm",
        meta=_filled({**meta, "thumbnailImage": document.skins[0].extras[extras.KEY].character.thumbnail}),
        humanoid=_humanoid(document),
        expressions=_sorted_expressions(listed),
        lookAt=_look_at(figure),
        firstPerson=_filled(
            {"meshAnnotations": [{"node": k, "type": view} for k, view in _views(stage).items()]}
        ),
    )
    document.extensions_used += meta.get("extensions", ())
    if dynamics.springs:
        _add(document, "VRMC_springBone", **_springs(document, stage, figure.skeleton, dynamics))
    if dynamics.springs and any(each.kind != "outside" for each in dynamics.colliders):
        document.extensions_used.append(EXTENDED)


def add_node_notes(document: schema.Document, stage: Stage, constraints: Mapping[int, Any]) -> None:
    """What needs no other part of VRM, and so goes in a GLB too: constraints, and first-person views."""
    for index, constraint in constraints.items():
        node = document.nodes[index]
        node.extensions = node.extensions or schema.NodeExtensions()
        node.extensions.constraint = SPEC | {"constraint": constraint}
    document.extensions_used += [CONSTRAINT] * bool(constraints)
    for index, view in _views(stage).items():
        own = document.nodes[index].extras
        document.nodes[index].extras = (own if isinstance(own, dict) else {}) | {VIEW_KEY: view}


def _views(stage: Stage) -> dict[int, str]:
    found = {k: mesh.first_person for k, node in enumerate(stage.nodes) for mesh in meshes_of(stage, node)}
    return {index: view for index, view in found.items() if view != "auto"}


def _add(document: schema.Document, name: str, **parts: Any) -> None:
    document.extensions[name] = SPEC | _filled(parts)
    document.extensions_used.append(name)


def _filled(parts: Mapping[str, Any]) -> dict[str, Any]:
    """VRM allows no empty list."""
    return {name: part for name, part in parts.items() if part not in (None, [], {})}


def _humanoid(document: schema.Document) -> dict[str, Any]:
    roles = (extras.field(node.extras, "humanBone") for node in document.nodes)
    return {"humanBones": {role: {"node": node} for node, role in enumerate(roles) if role}}


def _sorted_expressions(listed: Mapping[str, Any]) -> dict[str, Any]:
    presets = {name: each for name, each in listed.items() if name in PRESETS}
    return _filled(
        {"preset": presets, "custom": {name: listed[name] for name in listed if name not in presets}}
    )


def _expression(
    document: schema.Document, expression: Expression, binds: Mapping[str, list[dict[str, int]]]
) -> dict[str, Any]:
    targets = [
        target | {"weight": min(round(float(weight), 6), 1.0)}
        for morph, weight in expression.morphs.items()
        for target in binds.get(morph, ())
        if weight > 0
    ]
    overrides = {OVERRIDES[kind]: rule for kind, rule in expression.overrides.items() if kind in OVERRIDES}
    return _filled(
        {
            "morphTargetBinds": targets,
            **material_binds(document, expression.morphs),
            "isBinary": expression.binary,
            **overrides,
        }
    )


def _look_at(figure: Figure) -> dict[str, Any]:
    skeleton, look_at = figure.skeleton, figure.look_at or scaled_look_at(1.0)
    places, eyes = skeleton.rest_positions(), [skeleton.humanoid.get(side + "Eye", -1) for side in SIDES]
    head, boned = places[skeleton.humanoid["head"]], min(eyes) >= 0
    if (offset := figure.viewpoint) is None:
        offset = places[eyes].mean(axis=0) - head if boned else np.multiply(USUAL_EYES, head[1])
    maps = [look_at.inner, look_at.outer, look_at.down, look_at.up]
    maps = maps if look_at.kind or boned else [RangeMap(each.input_degrees, 1.0) for each in maps]
    ranges = {
        f"rangeMap{way}": {"inputMaxValue": each.input_degrees, "outputScale": each.output}
        for way, each in zip(RANGES, maps, strict=True)
    }
    kind = look_at.kind or ("bone" if boned else "expression")
    return {"type": kind, "offsetFromHeadBone": as_vector(offset.round(9)), **ranges}


def _springs(
    document: schema.Document, stage: Stage, skeleton: Skeleton, dynamics: Dynamics
) -> dict[str, Any]:
    """VRM's chains end in a node, so each gets a new one at its last tail."""
    nodes, groups, chains = document.skins[0].joints, list[tuple[int, ...]](), []
    inwards = np.linalg.inv(Poser(stage).matrices(None)[nodes])
    for chain in _chains(skeleton, dynamics):
        first, last = chain[0], chain[-1]
        above, tip = document.nodes[nodes[last.bone]], len(document.nodes)
        end = carried(inwards[last.bone], np.array(last.tail))
        document.nodes.append(schema.Node(f"{above.name} tip", translation=as_vector(end)))
        above.children = [*(above.children or ()), tip]
        groups += [first.colliders] if first.colliders and first.colliders not in groups else []
        # A centre must be above its chain. One that is not was above the hips, as the figure's root is.
        is_above = first.centre in skeleton.line_to(first.bone)
        centre = nodes[first.centre] if is_above else stage.nodes[nodes[0]].parent
        own = {
            "name": first.chain or skeleton.names[first.bone],
            "joints": [*(_joint(spring, nodes[spring.bone]) for spring in chain), _joint(last, tip)],
            "colliderGroups": [groups.index(first.colliders)] if first.colliders else None,
            "center": centre if first.centre >= 0 else None,
        }
        chains.append(_filled(own))
    return {
        "colliders": [
            {"node": nodes[each.bone], **_collider(each, inwards[each.bone])} for each in dynamics.colliders
        ],
        "colliderGroups": [{"colliders": each} for each in groups],
        "springs": chains,
    }


def _collider(collider: SpringCollider, inwards: Floats) -> dict[str, Any]:
    """An extended one also gets the plain shape that its specification suggests for other readers."""
    start, end = carried(inwards, np.array([collider.start, collider.end]))
    solid: dict[str, Any] = {"offset": as_vector(start), "radius": max(collider.radius, 0.0)}
    name, solid = (
        ("sphere", solid) if collider.start == collider.end else ("capsule", solid | {"tail": as_vector(end)})
    )
    if collider.kind == "outside":
        return {"shape": {name: solid}}
    shape, plain = {name: solid | {"inside": True}}, {"offset": (0.0, -FAR_AWAY, 0.0), "radius": 0.0}
    if collider.kind == "plane":
        normal = normalised(end - start)
        shape = {"plane": {"offset": as_vector(start), "normal": as_vector(normal)}}
        plain = {"offset": as_vector(start - WIDE * normal), "radius": WIDE}
    return {"shape": {"sphere": plain}, "extensions": {EXTENDED: SPEC | {"shape": shape}}}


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
