"""A PMX or PMD file as a model."""

import math
import re
from collections import Counter, defaultdict
from functools import partial
from typing import Any

import numpy as np

from pratfall.assets.tables import table
from pratfall.errors import PratfallError
from pratfall.formats.folders import Folder
from pratfall.formats.mmd import tables as mmd
from pratfall.formats.mmd.bodies import GRAVITY, MIRROR, Notes, author_bodies
from pratfall.formats.mmd.materials import read_materials
from pratfall.formats.mmd.meshes import LARGEST, finite, read_meshes
from pratfall.formats.mmd.pmd import parse_pmd
from pratfall.formats.mmd.pmx import parse_pmx
from pratfall.formats.mmd.skinning import linear_influences, with_spherical_bends
from pratfall.formats.mmd.soft_bodies import with_soft_bodies
from pratfall.formats.mmd.standard import standard_roles
from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats, Ints
from pratfall.model.clip import check_size
from pratfall.model.dynamics import Dynamics, EulerBox, Follower, Hinge, IkChain, Link
from pratfall.model.expression import Expression
from pratfall.model.hanging import Hanging
from pratfall.model.hierarchy import skeleton_hierarchy
from pratfall.model.look_at import scaled_look_at
from pratfall.model.names import distinct
from pratfall.model.poser import parents_first
from pratfall.model.ragdoll import Vector, as_rotation, as_vector
from pratfall.model.skeleton import Skeleton, upright_skeleton
from pratfall.model.source import Cloud, Model
from pratfall.model.terms import Terms

METRES = 0.08  # in one of MMD's units
EYE_RANGE = 0.3  # share of a person's turn of the eyes
MOST_ITERATIONS = 256  # of an IK chain
MOST_BODIES = 4096
MOST_JOINTS = 8192
MOST_SOFT_BODIES = 64
# The usual ways in which a model's comment forbids changes, in Japanese, Chinese and English.
NO_CHANGES = re.compile(
    r"(改変|改造)[はを]?(禁止|不可)|禁止(修改|改造|二改|改模)"
    r"|\b(do not|don't|no) (edit|edits|editing|modify|modifications?)\s*([.,;!]|$)",
    re.IGNORECASE | re.MULTILINE,
)


def is_mmd(data: bytes) -> bool:
    return data.startswith((b"PMX", b"Pmd"))


def read_mmd(data: bytes, folder: Folder) -> Model:
    tables, warnings = parse_pmx(data) if data.startswith(b"PMX") else parse_pmd(data), list[str]()
    _check(tables)
    skeleton, bones = _skeleton(tables, warnings)
    joints, weights = linear_influences(tables.vertices, bones)
    morphs = distinct([morph.name for morph in tables.morphs])
    materials, drawn = read_materials(tables, morphs, folder, warnings), np.zeros(len(joints), bool)
    for material, triangles in materials:
        drawn[triangles] |= material.opacity is None or material.opacity > 0.5
    notes: Notes = defaultdict(list)
    numbers = [*bones.tolist(), -1]
    rigid, springs = author_bodies(tables, numbers, skeleton.rest_positions(), notes)
    axes = _fixed_axes(tables, bones.tolist())
    steps = _steps(tables, skeleton, bones.tolist(), axes, warnings)
    hierarchy = skeleton_hierarchy(skeleton)
    skeleton, soft = with_soft_bodies(skeleton, tables, numbers, joints, weights, notes)
    bodies = Hanging(rigid, springs, GRAVITY, soft) if rigid or soft else None
    cloud = Cloud(tables.vertices["position"][drawn] * MIRROR, joints[drawn, 0])
    skeleton, bends = with_spherical_bends(skeleton, tables.vertices, joints, weights)
    attached = enumerate(tables.rigid_bodies["bone"].tolist())
    return Model(
        tables.name,
        skeleton,
        partial(read_meshes, tables, morphs, materials, joints, weights),
        cloud,
        METRES,
        dynamics=Dynamics((*steps, *bends), bodies=bodies, fixed_axes=tuple(axes.items())),
        expressions=_expressions(tables, morphs, bones.tolist(), warnings),
        look_at=scaled_look_at(EYE_RANGE),
        numbered={index: int(bones[bone]) if 0 <= bone < len(bones) else -1 for index, bone in attached},
        hierarchy=hierarchy,
        terms=_terms(tables),
        notes=tuple(f"{len(names)} {what}, such as {names[0]!r}" for what, names in notes.items() if names),
        warnings=tuple(warnings),
        facts=_facts(tables),
        tables=vars(tables),
    )


def _check(tables: mmd.Tables) -> None:
    check_size(1, len(tables.bones))
    if len(tables.rigid_bodies) > MOST_BODIES or len(tables.joints) > MOST_JOINTS:
        raise PratfallError(f"it has over {MOST_BODIES:,} rigid bodies or {MOST_JOINTS:,} joints")
    if len(tables.soft_bodies) > MOST_SOFT_BODIES:
        raise PratfallError(f"it has over {MOST_SOFT_BODIES} soft bodies")
    places = np.array([bone.position for bone in tables.bones]).reshape(-1, 3)
    if not ((np.abs(tables.vertices["position"]) < LARGEST).all() and (np.abs(places) < LARGEST).all()):
        raise PratfallError(f"a vertex or a bone is at NaN, infinity or beyond {LARGEST:g}")
    if tables.triangles.size and not 0 <= tables.triangles.min() <= tables.triangles.max() < len(
        tables.vertices
    ):
        raise PratfallError(f"a face uses a vertex that is not among its {len(tables.vertices)}")


def _skeleton(tables: mmd.Tables, warnings: list[str]) -> tuple[Skeleton, Ints]:
    """With our number for each of the file's bones."""
    stored = tables.bones or [mmd.Bone("root", (0.0, 0.0, 0.0), -1)]
    parents = np.array([bone.parent if 0 <= bone.parent < len(stored) else -1 for bone in stored])
    order, numbers, parents = parents_first(parents)
    if (parents < 0).sum() > sum(not 0 <= bone.parent < len(stored) for bone in stored):
        warnings.append("some bones' parents form a loop, which is cut")
    places = np.array([stored[bone].position for bone in order]) * MIRROR
    names = [stored[bone].name for bone in order]
    return upright_skeleton(names, parents, places, standard_roles(names)), numbers


def _fixed_axes(tables: mmd.Tables, bones: list[int]) -> dict[int, Vector]:
    given = (
        (bone, finite(np.array(each.fixed_axis or (0, 0, 0))))
        for bone, each in zip(bones, tables.bones, strict=False)
    )
    return {
        bone: as_vector(quaternions.normalised(axis * MIRROR))
        for bone, axis in given
        if np.abs(axis).max() > 1e-9
    }


def _steps(
    tables: mmd.Tables, skeleton: Skeleton, bones: list[int], axes: dict[int, Vector], warnings: list[str]
) -> list[Follower | IkChain]:
    steps: list[Follower | IkChain] = []
    ranks = [(bool(bone.flags & mmd.AFTER_PHYSICS), bone.layer) for bone in tables.bones]
    for index in sorted(range(len(ranks)), key=ranks.__getitem__):
        bone = tables.bones[index]
        if (
            bone.append
            and 0 <= bone.append[0] < len(bones)
            and bone.append[0] != index
            and abs(bone.append[1]) < 1e3
        ):
            frame = "model" if bone.flags & mmd.APPENDS_WORLD else "local"
            kinds = (
                frame if bone.flags & mmd.APPENDS_ROTATION else "none",
                bool(bone.flags & mmd.APPENDS_TRANSLATION),
            )
            steps.append(Follower(bones[index], bones[bone.append[0]], bone.append[1], *kinds))  # type: ignore[arg-type]
        if bone.ik and 0 <= bone.ik.effector < len(bones):
            line = skeleton.line_to(bones[bone.ik.effector])[:-1]
            limits = {bones[link.bone]: link.limits for link in bone.ik.links if 0 <= link.bone < len(bones)}
            if not limits.keys() <= set(line):
                warnings.append(f"the IK chain {bone.name!r} has links that cannot move its end")
            if links := tuple(
                Link(each, _limit(limits[each], axes.get(each))) for each in line if each in limits
            ):
                most_step = bone.ik.step if 0 < bone.ik.step < math.pi else math.pi
                effort = {
                    "iterations": min(max(bone.ik.iterations, 1), MOST_ITERATIONS),
                    "most_step": most_step,
                }
                ends = bones[bone.ik.effector], bones[index]
                steps.append(IkChain(bone.name, links, *ends, len(links) == 1, **effort))  # type: ignore[arg-type]
    # Whatever the layers say, a bone that copies a link must see what IK did to it.
    solved = {
        link.bone: k for k, step in enumerate(steps) if isinstance(step, IkChain) for link in step.links
    }
    early = [s for k, s in enumerate(steps) if isinstance(s, Follower) and solved.get(s.source, -1) > k]
    return [*(step for step in steps if step not in early), *early]


def _limit(stored: object, fixed_axis: Vector | None) -> Hinge | EulerBox | None:
    if stored is None:
        return fixed_axis and Hinge(fixed_axis, (-math.pi, math.pi))
    low, high = np.sort(np.nan_to_num(np.array(stored, float)).clip(-math.pi, math.pi) * -MIRROR, axis=0)
    if len(opened := np.flatnonzero((low != 0) | (high != 0))) == 1:
        return Hinge(as_vector(np.eye(3)[opened[0]]), (float(low[opened[0]]), float(high[opened[0]])))
    return EulerBox(as_vector(low), as_vector(high))


def _expressions(
    tables: mmd.Tables, morphs: tuple[str, ...], bones: list[int], warnings: list[str]
) -> dict[str, Expression]:
    """One for each morph, and one for each of VRM's presets that has a morph with its usual name."""
    found: dict[str, Expression] = {}
    named = [morph._replace(name=name) for morph, name in zip(tables.morphs, morphs, strict=True)]
    for morph in named:
        parts = [(morph, 1.0)]
        if morph.kind in (mmd.GROUP_MORPH, mmd.FLIP_MORPH):
            rows = morph.offsets if morph.kind == mmd.GROUP_MORPH else morph.offsets[-1:]
            listed = zip(rows["index"].tolist(), finite(rows["values"][:, 0]).tolist(), strict=True)
            parts = [(named[index], share) for index, share in listed if 0 <= index < len(tables.morphs)]
        moves = tuple(
            (
                bones[row["index"]],
                as_vector(values[:3] * MIRROR * share),
                as_rotation(_share_of(values[3:], share)),
            )
            for part, share in parts
            if part.kind == mmd.BONE_MORPH
            for row, values in zip(part.offsets, finite(part.offsets["values"]), strict=True)
            if 0 <= row["index"] < len(bones)
        )
        shares: dict[str, float] = {}
        for part, share in parts:
            if part.kind in (mmd.VERTEX_MORPH, *mmd.UV_MORPHS, mmd.MATERIAL_MORPH):
                shares[part.name] = shares.get(part.name, 0.0) + share
        found[morph.name] = Expression(shares, moves)
    if unshown := [each.name for each in named if each.kind == mmd.IMPULSE_MORPH]:
        warnings.append(f"{len(unshown)} impulse morphs do nothing, such as {unshown[0]!r}")
    for preset, choices in table("formats.mmd", "standard")["presets"].items():
        if names := next(
            (each for each in (choice.split("+") for choice in choices) if each[0] in found), None
        ):
            mix = {key: share for name in names if name in found for key, share in found[name].morphs.items()}
            found.setdefault(preset, Expression(mix))
    return found


def _share_of(turn: Floats, share: float) -> Floats:
    return quaternions.from_rotation_vector(quaternions.to_rotation_vector(turn * (-1, -1, 1, 1)) * share)


def _terms(tables: mmd.Tables) -> Terms:
    forbidden = NO_CHANGES.search(tables.comment)
    return Terms(tables.name, modification=False if forbidden else None, stated={"comment": tables.comment})


def _facts(tables: mmd.Tables) -> dict[str, Any]:
    bodies = tables.rigid_bodies
    return {
        "format": tables.format,
        "version": tables.version,
        "vertices": len(tables.vertices),
        "triangles": len(tables.triangles),
        "materials": len(tables.materials),
        "bones": len(tables.bones),
        "morphs": [morph.name for morph in tables.morphs],
        "ik": sum(bone.ik is not None for bone in tables.bones),
        "append_bones": sum(bone.append is not None for bone in tables.bones),
        "rigid_bodies": len(bodies),
        "body_modes": dict(sorted(Counter(map(str, bodies["mode"].tolist())).items())),
        "joints": len(tables.joints),
        "soft_bodies": len(tables.soft_bodies),
    }
