"""Fits the 16-body ragdoll to a normalised humanoid: shapes from its skin, masses from its volume."""

import math
import tomllib
from dataclasses import replace
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np

from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats, Ints
from pratfall.model.humanoid import CHEST, HEAD, PELVIS, SEGMENT_BONES, SEGMENT_PARENTS, SIDES
from pratfall.model.mesh import Mesh
from pratfall.model.ragdoll import Box, Capsule, Joint, RagdollSpec, RigidBody, as_vector
from pratfall.model.skeleton import Skeleton
from pratfall.rigging.colliders import FITTERS, Part
from pratfall.rigging.volumes import Solids, split_volume

DENSITY = 1000.0  # kg/m³: a person barely floats
# The body for which the table's gains are given.
REFERENCE_MASS = 69.0  # kg
REFERENCE_HEIGHT = 1.75  # m
LEAST_INERTIA = 0.01  # kg·m² on that body: the solver cannot hold lighter parts still
DAMPING_TIME = 0.1  # s: a motor's damping over its stiffness, unless the table says otherwise
STOUTEST = 0.38  # a trunk's half-width over its length, above which it bends less than a person's
UNBURDENED = np.ones(len(SEGMENT_BONES))

NEXT_JOINT = {"neck": "head", "UpperArm": "LowerArm", "LowerArm": "Hand"}
NEXT_JOINT |= {"UpperLeg": "LowerLeg", "LowerLeg": "Foot", "Foot": "Toes"}


def fit_ragdoll(skeleton: Skeleton, surface: Mesh) -> RagdollSpec:
    """`surface` is the closed skin."""
    bones = [skeleton.humanoid[name] for name in SEGMENT_BONES]
    shares = body_shares(surface, segment_of_each_bone(skeleton, bones))
    triangle_owners = sum(shares.take(corner, axis=0) for corner in surface.triangles.T)
    solids = split_volume(surface.positions, surface.triangles, np.argmax(triangle_owners, 1), len(bones))
    owners, joints_at = shares.argmax(1), skeleton.rest_positions()
    ease = np.array([segment_table()[split_side(name)[1]]["ease"] for name in SEGMENT_BONES])
    points = surface.positions + surface.normals * ease[owners, None]
    shapes = []
    for index, (name, bone) in enumerate(zip(SEGMENT_BONES, bones, strict=True)):
        side, part = split_side(name)
        end = skeleton.humanoid[side + NEXT_JOINT.get(part, part)]
        fitter = FITTERS[segment_table()[part]["shape"]]
        shapes.append(fitter(Part(points[owners == index], joints_at[bone], joints_at[end])))
    return humanoid_ragdoll(skeleton, shapes, solids, float(np.ptp(surface.positions[:, 1])))


def humanoid_ragdoll(
    skeleton: Skeleton,
    shapes: list[Capsule | Box],
    solids: Solids,
    height: float,
    burdens: Floats = UNBURDENED,
) -> RagdollSpec:
    """`burdens` say how much more each body's joint has to move than on a person of that mass and height."""
    heft, size = solids.volumes.sum() * DENSITY / REFERENCE_MASS, height / REFERENCE_HEIGHT
    bodies, joints_at = [], skeleton.rest_positions()
    for index, (name, shape) in enumerate(zip(SEGMENT_BONES, shapes, strict=True)):
        (side, part), bone = split_side(name), skeleton.humanoid[name]
        mass, spread = float(solids.volumes[index] * DENSITY), solids.spreads[index]
        inertia = np.maximum(mass * (spread.sum() - spread), LEAST_INERTIA * heft * size**2 * burdens[index])
        origin, centre = as_vector(joints_at[bone]), as_vector(solids.centres[index])
        group = (
            side + segment_table()[part]["hit_group"].title() if side else segment_table()[part]["hit_group"]
        )
        bodies.append(RigidBody(name, bone, origin, shape, mass, centre, as_vector(inertia), group))
    joints = [_joint(child, float(heft * burdens[child]), size) for child in range(1, len(bodies))]
    suppleness = _suppleness(bodies)
    for index in (PELVIS, CHEST - 1):  # the spine's two joints
        joints[index] = replace(joints[index], cone=joints[index].cone * suppleness)
    overlapping = tuple(
        (SEGMENT_BONES.index(other), index)
        for index, name in enumerate(SEGMENT_BONES)
        for other in segment_table()[split_side(name)[1]].get("passes", ())
    )
    return RagdollSpec(tuple(bodies), tuple(joints), overlapping)


@cache
def segment_table() -> dict[str, Any]:
    return tomllib.loads(files("pratfall.rigging").joinpath("segments.toml").read_text("utf-8"))


def split_side(name: str) -> tuple[str, str]:
    side = next((side for side in SIDES if name.startswith(side)), "")
    return side, name.removeprefix(side)


def segment_of_each_bone(skeleton: Skeleton, bones: list[int]) -> Ints:
    """A bone without a body rides on its nearest ancestor that has one."""
    segments = np.zeros(len(skeleton.names), int)
    for bone, parent in enumerate(skeleton.parents):
        segments[bone] = bones.index(bone) if bone in bones else segments[max(parent, 0)]
    return segments


def body_shares(mesh: Mesh, segment_of_bone: Ints) -> Floats:
    """(vertex, segment): how much each segment moves each vertex."""
    if mesh.joints is None or mesh.weights is None:
        raise ValueError(f"mesh {mesh.name} is not skinned")
    count = int(segment_of_bone.max()) + 1
    cells = np.arange(len(mesh.joints))[:, None] * count + segment_of_bone[mesh.joints]
    shares = np.bincount(cells.ravel(), mesh.weights.ravel(), len(mesh.joints) * count)
    return np.asarray(shares, float).reshape(-1, count)


def _suppleness(bodies: list[RigidBody]) -> float:
    """The share of a person's bend that stretches this trunk's flanks no more than a stout person's."""
    waist, trunk = bodies[PELVIS + 1].shape, math.dist(bodies[PELVIS].origin, bodies[HEAD].origin)
    if isinstance(waist, Box):
        half_width = max(waist.half_size)
    else:
        half_width = math.dist(waist.start, waist.end) / 2 + waist.radius
    return min(STOUTEST * trunk / half_width, 1.0)


def _joint(child: int, heft: float, size: float) -> Joint:
    side, part = split_side(SEGMENT_BONES[child])
    row = segment_table()[part]["joint"]
    mirror = np.array([-1.0 if side == "right" else 1.0, 1.0, 1.0])
    axis = row["axis"] * mirror
    x, y, z, w = quaternions.between(axis, row.get("centre", row["axis"]) * mirror).tolist()
    if row["kind"] == "hinge":
        axis *= mirror[0]  # an axis of rotation mirrors with the opposite sign
    low, high = row["limits"]
    stiffness = row["stiffness"] * heft * size
    return Joint(
        name=SEGMENT_BONES[child],
        kind=row["kind"],
        parent=int(SEGMENT_PARENTS[child]),
        child=child,
        axis=as_vector(axis),
        limits=(math.radians(low), math.radians(high)),
        cone=math.radians(row.get("cone", 0)),
        centre=(x, y, z, w),
        stiffness=stiffness,
        damping=stiffness * row.get("damping_time", DAMPING_TIME) * math.sqrt(size),
        strength=row["strength"] * heft * size,
    )
