"""An MMD model's vertices, with their morphs, as a mesh for each material."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pratfall.formats.mmd import tables as mmd
from pratfall.formats.mmd.bodies import MIRROR
from pratfall.maths.arrays import Floats, Ints
from pratfall.maths.quaternions import normalised
from pratfall.model.mesh import Material, Mesh, Moves, SparseMorphs, moves_of
from pratfall.model.morphs import morph_normals

LARGEST = 1e9


def read_meshes(
    tables: mmd.Tables,
    names: Sequence[str],
    materials: list[tuple[Material, Ints]],
    joints: Ints,
    weights: Floats,
) -> tuple[Mesh, ...]:
    """`names` are the morphs'. An additional UV has four parts, and a glTF set two, so it takes two sets."""
    vertices, count = tables.vertices, len(tables.vertices)
    positions, normals = vertices["position"] * MIRROR, normalised(finite(vertices["normal"])) * MIRROR
    sets = 2 * int(str(tables.header.get("additional_uvs", 0)))
    more_uvs = finite(vertices["additional_uvs"]).reshape(count, 8, 2)
    moves: dict[str, dict[str, tuple[Ints, Floats]]] = {"POSITION": {}}
    for name, morph in zip(names, tables.morphs, strict=True):
        rows, values = morph.offsets["index"].astype(np.int64), finite(morph.offsets["values"])
        known = (rows >= 0) & (rows < count)
        rows, values = rows[known], values[known]
        if morph.kind == mmd.VERTEX_MORPH:
            moves["POSITION"][name] = rows, values * MIRROR
        elif morph.kind in mmd.UV_MORPHS:
            last = 2 * (morph.kind - mmd.UV_MORPHS[0])
            for place, each in enumerate(range(max(last - 1, 0), last + 1) if last <= sets else ()):
                moves.setdefault(f"TEXCOORD_{each}", {})[name] = rows, values[:, 2 * place : 2 * place + 2]
    # Over the whole model, so that no seam opens between two materials.
    whole = Mesh(
        "", positions, tables.triangles[:, ::-1], normals, morphs=SparseMorphs(count, moves["POSITION"])
    )
    moves["NORMAL"], meshes = moves_of(morph_normals(whole)), []
    for material, triangles in (each for each in materials if len(each[1])):
        used, own = np.flatnonzero(np.bincount(triangles.ravel())), np.full(count, -1)
        own[used] = np.arange(len(used))
        parts = {key: _among(each, own) for key, each in moves.items()}
        live = [name for name in names if any(name in each for each in parts.values())]
        still = dict.fromkeys(live, (np.zeros(0, int), np.zeros((0, 3), np.float32)))
        shape = positions[used], own[triangles][:, ::-1], normals[used], finite(vertices["uv"][used])
        mesh = Mesh(material.name, *shape, None, joints[used], weights[used], material)
        meshes.append(
            replace(
                mesh,
                morphs=SparseMorphs(len(used), still | parts.pop("POSITION")),
                attributes={f"TEXCOORD_{k + 1}": more_uvs[used, k] for k in range(sets)},
                targets={
                    key: SparseMorphs(len(used), parts[key], 3 if key == "NORMAL" else 2) for key in parts
                },
            )
        )
    return tuple(meshes)


def _among(moves: Moves, places: Ints) -> dict[str, tuple[Ints, Floats]]:
    """On the vertices that have a place."""
    kept = ((name, rows, offsets, places[rows] >= 0) for name, (rows, offsets) in moves.items())
    return {name: (places[rows[own]], offsets[own]) for name, rows, offsets, own in kept if own.any()}


def finite(values: Floats) -> Floats:
    return np.where(np.abs(values) < LARGEST, values, 0)
