"""A limp ragdoll for any skeleton: a capsule along each bone that is long enough to matter."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pratfall.maths.arrays import Floats, Ints
from pratfall.maths.quaternions import normalised
from pratfall.model.ragdoll import UNTURNED, Box, Capsule, Joint, RagdollSpec, RigidBody, as_vector
from pratfall.model.recording import GRAVITY
from pratfall.model.skeleton import Skeleton
from pratfall.rigging.bounding_shapes import GIVE, covering_capsule
from pratfall.rigging.inertia import balanced, middle_and_spread, touching, volume
from pratfall.rigging.ragdoll_fit import DENSITY, segment_of_each_bone
from pratfall.rigging.skin import Skin
from pratfall.rigging.voxels import enclosed

MOST_BODIES = 32
SHORTEST = 0.06  # share of the creature's size: a bone whose skin spans less gets no body
THINNEST = 0.012  # share of the creature's size: the least radius of a collider
HOLLOW = 0.005  # share of its colliders' volume: a skin that holds less is only a sheet
LEAST_SHARE = 0.3  # of the mass that a body's collider would give it
CONE, TWIST = math.radians(45), math.radians(25)
STIFFNESS = 0.3  # a joint's, for each rad, as a share of the torque of its body's own weight
FRICTION = 0.12  # a joint's, as a share of the torque of its body's own weight
LEAST_SPREAD = 0.05  # share of the size: the least radius of gyration


def body_bones(skeleton: Skeleton, points: Floats, bones: Ints) -> list[int]:
    """The first is the root: the last bone that has all of the skin under it."""
    places, count = skeleton.rest_positions(), len(skeleton.names)
    size = np.ptp(points if len(points) else places, axis=0).max()
    skinned = np.bincount(bones, minlength=count) > 0 if len(points) else np.ones(count, bool)
    lows, highs = np.full((count, 3), np.inf), np.full((count, 3), -np.inf)
    for found, extreme in ((lows, np.minimum), (highs, np.maximum)):
        extreme.at(found, bones if len(points) else np.arange(count), points if len(points) else places)
    # Working in from the tips, what is too small to be a body joins its parent.
    carrying, chosen = skinned.astype(int), list[tuple[float, int]]()
    for bone in reversed(range(count)):
        parent, extent = skeleton.parents[bone], (highs[bone] - lows[bone]).max()
        if carrying[bone] == skinned.sum():
            return [bone, *sorted(bone for _, bone in sorted(chosen)[: MOST_BODIES - 1])]
        if extent > SHORTEST * size and (
            parent < 0 or math.dist(places[bone], places[parent]) > THINNEST * size
        ):
            chosen.append((-extent, bone))
        elif parent >= 0:
            lows[parent], highs[parent] = (
                np.minimum(lows[parent], lows[bone]),
                np.maximum(highs[parent], highs[bone]),
            )
        carrying[parent] += carrying[bone] * (parent >= 0)
    largest = [bone for _, bone in sorted(chosen)[:MOST_BODIES]]
    return sorted(largest) or [0]


def fit_creature(skeleton: Skeleton, chosen: list[int], whole: Skin, mass: float | None) -> RagdollSpec:
    """`chosen` are the bones that get bodies, in order, from bone 0."""
    places, owners, points = skeleton.rest_positions(), segment_of_each_bone(skeleton, chosen), whole.points
    size = max(float(np.ptp(points if len(points) else places, axis=0).max()), 0.02)
    parents = [int(owners[skeleton.parents[bone]]) for bone in chosen]
    shapes: list[Capsule | Box] = []
    for index, bone in enumerate(chosen):
        skin, ends = (
            points[whole.owners == index],
            [c for c, p in zip(chosen[1:], parents[1:], strict=True) if p == index],
        )
        if len(chosen) == 1 and len(skin):
            low, high = skin.min(axis=0), skin.max(axis=0)
            shapes.append(
                Box(as_vector((low + high) / 2), as_vector(np.maximum((high - low) / 2, THINNEST * size)))
            )
        else:
            before = places[chosen[parents[index]]] if index else places[bone]
            shapes.append(
                _capsule(places[bone], _tip(places[bone], places[ends], skin, before, size), skin, size)
            )
    rough, volumes = np.array([volume(shape) for shape in shapes]), enclosed(whole, len(shapes)).volumes
    volumes = volumes if volumes.sum() > HOLLOW * rough.sum() else rough
    shares = np.maximum(volumes / volumes.sum(), LEAST_SHARE * rough / rough.sum())
    masses = shares / shares.sum() * (mass or DENSITY * volumes.sum())
    bodies, joints = [], []
    for index, (bone, shape, own) in enumerate(zip(chosen, shapes, masses.tolist(), strict=True)):
        (middle, spread), name = middle_and_spread(shape), skeleton.names[bone]
        inertia = own * np.maximum(spread.sum() - spread, (LEAST_SPREAD * size) ** 2)
        place = name, bone, as_vector(places[bone]), shape
        heft = own, as_vector(middle), as_vector(inertia)
        bodies.append(RigidBody(*place, *heft, "body", "rotation" if index else "full", (0.0, 0.5)))
    spec = balanced(
        RagdollSpec(tuple(bodies), tuple(_joint(bodies, p, c, 0) for c, p in enumerate(parents) if c))
    )[0]
    for child, parent in list(enumerate(parents))[1:]:
        lever = max(math.dist(spec.bodies[child].centre, spec.bodies[child].origin), LEAST_SPREAD * size)
        joints.append(_joint(spec.bodies, parent, child, spec.bodies[child].mass * GRAVITY * lever))
    joined = set(zip(parents, range(len(parents)), strict=True))
    close = touching(shapes, THINNEST * size)
    return RagdollSpec(
        spec.bodies, tuple(joints), tuple(pair for pair in close if pair not in joined), passive=True
    )


def _tip(origin: Floats, ends: Floats, skin: Floats, before: Floats, size: float) -> Floats:
    """Its furthest child. Of those that are as far, the first, so that rounding cannot turn a collider."""
    if len(ends):
        lengths = np.linalg.norm(ends - origin, axis=1)
        return np.asarray(ends[(lengths >= lengths.max() * (1 - 1e-4)).argmax()])
    onwards = 2 * (skin.mean(axis=0) - origin) if len(skin) else 0.55 * (origin - before)
    return np.asarray(
        origin + (onwards if np.linalg.norm(onwards) > THINNEST * size else (0, SHORTEST * size, 0))
    )


def _capsule(origin: Floats, tip: Floats, skin: Floats, size: float) -> Capsule:
    if len(skin) < 4:
        radius, run = max(0.25 * math.dist(origin, tip), THINNEST * size), tip - origin
        inset = normalised(run) * min(0.7 * radius, math.hypot(*run) / 2)
        return Capsule(as_vector(origin + inset), as_vector(tip - inset), radius)
    capsule = covering_capsule(skin, normalised(tip - origin), GIVE * size)
    return replace(capsule, radius=max(capsule.radius, THINNEST * size))


def _joint(bodies: Sequence[RigidBody], parent: int, child: int, torque: float) -> Joint:
    axis = normalised(np.subtract(bodies[child].centre, bodies[child].origin) + np.array([0, 1e-9, 0]))
    motor = STIFFNESS * torque, 0.0, FRICTION * torque
    return Joint(
        bodies[child].name, "ball", parent, child, as_vector(axis), (-TWIST, TWIST), CONE, UNTURNED, *motor
    )
