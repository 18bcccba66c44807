"""Gives a person the spring bones that long hair and skirts swing on, and shares their cloth out to them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from pratfall.assets.tables import table
from pratfall.maths.arrays import Floats
from pratfall.model.dynamics import Dynamics, Spring, SpringCollider
from pratfall.model.mesh import Mesh, strongest_influences
from pratfall.model.ragdoll import as_vector
from pratfall.model.skeleton import Skeleton
from pratfall.wardrobe.entry import Entry

HEAD_HEIGHT = 1.567  # m of that joint, on the body for which the table is given
BLENDING = 0.05  # m across which cloth passes from one strand to the next
WALL = 2.0  # m: the radius of a collider that stands for a flat side
DOWN = np.array([0.0, -1.0, 0.0])


@dataclass(frozen=True, eq=False)
class _Strand:
    kind: str
    row: dict[str, Any]
    first: int  # of its bones
    pivot: Floats
    length: float
    collider: SpringCollider


def _kind(entry: Entry) -> str | None:
    return ("hair" if entry.slot == "hair" else "skirt") if entry.swings else None


@lru_cache(maxsize=64)
def _strung(bare: Skeleton) -> tuple[Skeleton, list[_Strand]]:
    """It gets all of them or none, so that outfits can share a skeleton in a take."""
    places, skeleton, strands = bare.rest_positions(), bare, []
    size = places[bare.humanoid["head"], 1] / HEAD_HEIGHT
    for kind, rows in table("wardrobe", "swings").items():
        for row, side in ((row, side) for row in rows for side in ("left", "right")):
            if side == "right" and not (row["pivot"][0] or row["bone"].startswith("left")):
                continue
            host, other = (bare.humanoid[each["bone"].replace("left", side)] for each in (row, row["clears"]))
            scale, first = size * np.array([1 if side == "left" else -1, 1, 1]), len(skeleton.names)
            ends = (as_vector(places[other] + row["clears"][end] * scale) for end in ("start", "end"))
            collider = SpringCollider(other, next(ends), next(ends), row["clears"]["radius"] * size)
            strands.append(
                _Strand(kind, row, first, places[host] + row["pivot"] * scale, row["length"] * size, collider)
            )
            names = [f"{row['name']} {side[0].upper()}{joint + 1}" for joint in range(row["joints"])]
            offsets = [row["pivot"] * scale, *[DOWN * strands[-1].length] * (len(names) - 1)]
            skeleton = skeleton.extended(names, [host, *range(first, first + len(names) - 1)], offsets)
    return skeleton, strands


def with_springs(bare: Skeleton, entries: Sequence[Entry]) -> tuple[Skeleton, Dynamics]:
    if not (kinds := {_kind(entry) for entry in entries} - {None}):
        return bare, Dynamics()
    (skeleton, strands), springs = _strung(bare), []
    worn, colliders = [strand for strand in strands if strand.kind in kinds], list[SpringCollider]()
    for strand in worn:
        row, first = strand.row, len(colliders)
        colliders += [strand.collider, *_walls(strand)]
        met = tuple(range(first, len(colliders)))
        for joint in range(row["joints"]):
            tail, gravity = strand.pivot + DOWN * strand.length * (joint + 1), DOWN * row["gravity"]
            motion = row["stiffness"], as_vector(gravity), row["drag"]
            springs.append(Spring(strand.first + joint, as_vector(tail), *motion, 0.0, met))
    return skeleton, Dynamics(springs=tuple(springs), colliders=tuple(colliders))


def _walls(strand: _Strand) -> list[SpringCollider]:
    """One on each side, where swinging aside would draw the cloth through a leg."""
    tops = [
        strand.pivot + np.array([way * (WALL + strand.row["aside"]), 0, 0])
        for way in (-1, 1)
        if "aside" in strand.row
    ]
    return [SpringCollider(strand.collider.bone, as_vector(top), as_vector(top + DOWN), WALL) for top in tops]


def swung(mesh: Mesh, entry: Entry, bare: Skeleton) -> Mesh:
    """An item's mesh, at rest."""
    if not entry.swings or mesh.joints is None or mesh.weights is None:
        return mesh
    strands = [strand for strand in _strung(bare)[1] if strand.kind == _kind(entry)]
    apart = np.array([np.linalg.norm((mesh.positions - strand.pivot)[:, ::2], axis=1) for strand in strands])
    nearness = np.exp((apart.min(axis=0) - apart) / BLENDING)
    joints, weights, left = [mesh.joints], [], mesh.weights.copy()
    for strand, near in zip(strands, nearness / nearness.sum(axis=0), strict=True):
        # A skirt's strand takes only from its own thigh, so that the cloth still keeps clear of the other.
        own = mesh.weights * (1 if strand.kind == "hair" else mesh.joints == strand.collider.bone)
        if strand.kind == "skirt":
            near = near / sum(
                n
                for s, n in zip(strands, nearness / nearness.sum(axis=0), strict=True)
                if s.collider.bone == strand.collider.bone
            )
        depths = (strand.pivot[1] - mesh.positions[:, 1]) / strand.length
        taken = own * (near * strand.row["share"] * (1.5 * depths).clip(0, 1))[:, None]
        lower = (1.5 * (depths - 1) + 0.3).clip(0, 1) * (strand.row["joints"] > 1)
        left -= taken
        joints.append(np.tile([strand.first, strand.first + strand.row["joints"] - 1], (len(depths), 1)))
        weights.append(taken.sum(axis=1, keepdims=True) * np.c_[1 - lower, lower])
    strongest, shares = strongest_influences(np.hstack(joints), np.hstack([left, *weights]))
    return replace(mesh, joints=strongest, weights=shares)
