"""Gives a model the skeleton that its shape suggests, or weights for one that it came with."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from pratfall.autorig.ball_joints import on_ball_joints
from pratfall.autorig.binding import bind
from pratfall.autorig.creature import find_creature
from pratfall.autorig.draft import Draft
from pratfall.autorig.humanoid import find_humanoid
from pratfall.autorig.skirts import with_skirt
from pratfall.autorig.solid import solid_of, surface_samples
from pratfall.errors import PratfallError, unknown_name
from pratfall.formats.profile import Shape
from pratfall.maths.arrays import Floats, Ints
from pratfall.maths.topology import face_areas
from pratfall.model.annotations import Annotations
from pratfall.model.dynamics import Dynamics
from pratfall.model.humanoid import POSE_BONES
from pratfall.model.mesh import Mesh
from pratfall.model.model_transforms import affine
from pratfall.model.skeleton import upright_skeleton
from pratfall.model.source import Model, cloud_of
from pratfall.rigging.placement import placed
from pratfall.rigging.skin import UNSEEN

MOST_TRIANGLES, MOST_BOUND_BONES = 5_000_000, 256
USUAL_HEIGHTS = (0.3, 4.0)  # m: a humanoid outside this range is taken to be in another unit
USUAL_HEIGHT = 1.7  # m: the unit that brings it nearest to this is chosen
UNITS = {"millimetres": 1e-3, "centimetres": 1e-2, "inches": 0.0254, "decimetres": 0.1, "feet": 0.3048}
UNITS |= {"tens of metres": 10.0, "hundreds of metres": 100.0, "kilometres": 1e3}


def auto_rigged(model: Model, shape: Shape, joints: Mapping[str, Sequence[float]], is_scaled: bool) -> Model:
    """`joints` take the place of those that are found. Unless `is_scaled`, a humanoid's unit is guessed."""
    points, triangles, skin = _surface(model.meshes())
    samples = surface_samples(points, skin)
    found = None if shape == "creature" else find_humanoid(samples)
    if shape == "humanoid" and not found:
        raise PratfallError(
            "no humanoid was found in it. It must stand upright, with its arms out or at its sides."
        )
    draft, mirror = found or find_creature(samples)
    size = float(np.ptp(samples @ mirror.axes[1]))
    draft = on_ball_joints(draft, points, skin, size) if found else draft
    draft, warnings, metres = _corrected(draft, joints), list(model.warnings), model.metres
    for why, names in draft.doubts.items():
        if unsure := [name for name in names if name not in joints]:
            warnings.append(f"unsure of {', '.join(unsure)}: {why}. A profile's [joints] can correct that.")
    height = size * metres
    if found and not is_scaled and not USUAL_HEIGHTS[0] < height < USUAL_HEIGHTS[1]:
        unit = min(UNITS, key=lambda name: abs(math.log(height * UNITS[name] / USUAL_HEIGHT)))
        warnings.append(
            f"it would be {height:.3g} m tall, so it is taken to be in {unit}: give a scale to choose"
        )
        metres *= UNITS[unit]
    upright = draft.turned(mirror.axes.T), points @ mirror.axes.T, triangles
    solid = solid_of(np.vstack([samples @ mirror.axes.T, upright[1]]), mirror.middle)
    bones, weights = bind(solid, *upright)
    if draft.is_hollow:
        draft, bones, weights = with_skirt(draft, points, bones, weights)
    meshes = _weighted(model.meshes(), bones, weights)
    roles = {name: bone for bone, name in enumerate(POSE_BONES)} if found else {}
    rigged = replace(
        model,
        skeleton=upright_skeleton(draft.names, draft.parents, draft.places, roles),
        meshes=lambda: meshes,
        cloud=cloud_of(meshes),
        metres=metres,
        skinned=True,
        jointed=False,
        # All of these went by its old bones.
        dynamics=Dynamics(),
        expressions={name: replace(each, moves=()) for name, each in model.expressions.items()},
        animations={},
        look_at=None,
        numbered={},
        hierarchy=None,
        annotations=Annotations(model.annotations.extras),
        kept=None,
        notes=(),
        warnings=(*warnings, *["its own animations are left out"] * bool(model.animations)),
    )
    if not found and not mirror.axes[1, 1]:  # a humanoid is stood up later, by its bones
        rigged = placed(rigged, affine(mirror.axes, np.zeros(3)))
    return rigged


def bound(model: Model) -> Model:
    """With weights for its own skeleton."""
    skeleton, (points, triangles, skin) = model.skeleton, _surface(model.meshes())
    if len(skeleton.names) > MOST_BOUND_BONES:
        raise PratfallError(
            f"weights can be found for up to {MOST_BOUND_BONES} bones, not {len(skeleton.names):,}"
        )
    places = skeleton.rest_positions()
    solid = solid_of(np.vstack([surface_samples(points, skin), points]), float(np.median(places[:, 0])))
    meshes = _weighted(
        model.meshes(),
        *bind(solid, Draft(skeleton.names, skeleton.parents, places, places), points, triangles),
    )
    return replace(model, meshes=lambda: meshes, cloud=cloud_of(meshes), skinned=True)


def _surface(meshes: Sequence[Mesh]) -> tuple[Floats, Ints, Ints]:
    """All of the points and triangles, and the triangles that can be seen."""
    if sum(len(mesh.triangles) for mesh in meshes) > MOST_TRIANGLES:
        raise PratfallError(f"it has over {MOST_TRIANGLES:,} triangles, which is too many to rig")
    starts, none = np.cumsum([0, *(len(mesh.positions) for mesh in meshes)]), np.zeros((0, 3), int)
    points = np.vstack([none, *(mesh.positions for mesh in meshes)]).astype(float)
    faces = [mesh.triangles + start for mesh, start in zip(meshes, starts, strict=False)]
    seen = [mesh.material.opacity is None or mesh.material.opacity >= UNSEEN for mesh in meshes]
    skin = np.vstack([none, *(each for each, is_seen in zip(faces, seen, strict=True) if is_seen)])
    if not len(skin) or not face_areas(points, skin).sum() > 1e-9 * np.ptp(points, axis=0).max() ** 2:
        raise PratfallError("it has no surface to rig")
    return points, np.vstack(faces), skin


def _corrected(draft: Draft, joints: Mapping[str, Sequence[float]]) -> Draft:
    places = draft.places.copy()
    for name, place in joints.items():
        if name not in draft.names:
            raise PratfallError(f"joints: {unknown_name('bone', name, draft.names)}")
        places[draft.names.index(name)] = place
    return replace(draft, places=places)


def _weighted(meshes: Sequence[Mesh], joints: Ints, weights: Floats) -> tuple[Mesh, ...]:
    ends = np.cumsum([len(mesh.positions) for mesh in meshes])[:-1]
    parts = zip(meshes, np.split(joints, ends), np.split(weights, ends), strict=True)
    return tuple(replace(mesh, joints=bones, weights=shares) for mesh, bones, shares in parts)
