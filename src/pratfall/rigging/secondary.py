"""Makes an author's bodies into hair and cloth that hang from the skeleton, and never pull on it."""

import math
from collections.abc import Collection
from dataclasses import replace

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from pratfall.model.dynamics import Dynamics, Spring, SpringCollider
from pratfall.model.hanging import Hanging, SpringJoint
from pratfall.model.model_transforms import Mover
from pratfall.model.ragdoll import Capsule, RigidBody, as_vector
from pratfall.model.skeleton import Skeleton
from pratfall.rigging.inertia import balanced

MOST_BODIES = 2048
LOOSEST = 2.0  # m: a joint that slides further holds nothing up
USUAL_SPRING = (0.8, (0.0, -0.2, 0.0), 0.4, 0.01)  # stiffness, gravity, drag and radius
SHORTEST_SPRING = 1e-3  # m


def hanging(
    spec: Hanging, skeleton: Skeleton, driven: Collection[int], hybrid: bool
) -> tuple[Hanging | None, list[str]]:
    """Something else moves the bones `driven`. In a hybrid, only a body that slides moves its bone."""
    starts = skeleton.bound_positions()
    sliding = _sliding(spec, skeleton)
    bodies = [
        _body(body, body.bone in driven, hybrid and index not in sliding)
        for index, body in enumerate(spec.bodies[:MOST_BODIES])
    ]
    bodies = [replace(body, origin=as_vector(starts[max(body.bone, 0)])) for body in bodies]
    moving = [body.write_back != "none" for body in bodies]
    if not (any(moving) or spec.soft_bodies):
        return None, []
    joints = [each for each in spec.joints if max(each.parent, each.child) < len(bodies)]
    joints = [each for each in joints if moving[each.parent] or moving[each.child]]
    for index in _unhung(bodies, joints):
        body = bodies[index]
        hook = Capsule(body.origin, body.origin, 1e-3)
        bodies.append(
            replace(body, bone=int(skeleton.parents[body.bone]), shape=hook, write_back="none", mask=0)
        )
        bodies[-1] = replace(bodies[-1], origin=as_vector(starts[max(bodies[-1].bone, 0)]))
        joints.append(SpringJoint(body.name, len(bodies) - 1, index, body.origin))
    spec, raised = balanced(replace(spec, bodies=tuple(bodies), joints=tuple(joints)))
    note = f"{len(raised)} bodies are far lighter than one that they are joined to, and are made heavier"
    return spec, [f"{note}, such as {raised[0]!r}"] if raised else []


def as_springs(dynamics: Dynamics, skeleton: Skeleton) -> Dynamics:
    """With spring bones in place of its hanging bodies, for a format that has only those."""
    if dynamics.bodies is None:
        return dynamics
    mover, places = Mover(skeleton.bind_matrices(), np.arange(len(skeleton.names))), skeleton.rest_positions()
    bodies = [(body, mover.shape(body.bone, body.shape)) for body in dynamics.bodies.bodies if body.bone >= 0]
    solids = [
        (body, shape) for body, shape in bodies if body.write_back == "none" and isinstance(shape, Capsule)
    ]
    colliders = [SpringCollider(body.bone, shape.start, shape.end, shape.radius) for body, shape in solids]
    swinging = {
        body.bone: (body, shape)
        for body, shape in bodies
        if body.write_back != "none" and body.bone not in skeleton.humanoid.values()
    }
    children, springs = {skeleton.parents[bone]: bone for bone in sorted(swinging, reverse=True)}, []
    for bone, (body, shape) in swinging.items():
        middle = np.add(shape.start, shape.end) / 2 if isinstance(shape, Capsule) else np.array(shape.centre)
        tail = places[children[bone]] if bone in children else 2 * middle - places[bone]
        met = (
            k
            for k, (other, _) in enumerate(solids, len(dynamics.colliders))
            if body.mask >> other.group & other.mask >> body.group & 1
        )
        if math.dist(tail, places[bone]) > SHORTEST_SPRING:
            springs.append(Spring(bone, as_vector(tail), *USUAL_SPRING, tuple(met)))
    return Dynamics((), (*dynamics.springs, *springs), (*dynamics.colliders, *colliders))


def _body(body: RigidBody, driven: bool, turns_only: bool) -> RigidBody:
    if driven or body.write_back == "none":
        return replace(body, write_back="none")
    return replace(body, write_back="rotation") if turns_only else body


def _sliding(spec: Hanging, skeleton: Skeleton) -> set[int]:
    """The bodies that hang by joints that slide, and by no others."""
    slides: dict[int, bool] = {}
    for joint in spec.joints:
        for upper, lower in ((joint.parent, joint.child), (joint.child, joint.parent)):
            above, bone = spec.bodies[upper], max(spec.bodies[lower].bone, 0)
            if above.write_back == "none" or above.bone == skeleton.parents[bone]:
                slides[lower] = slides.get(lower, True) and joint.slides
    return {body for body, each in slides.items() if each}


def _unhung(bodies: list[RigidBody], joints: list[SpringJoint]) -> list[int]:
    """One body of each group that hangs from nothing, and yet must stay with its bone."""
    holding = (j for j in joints if np.ptp(j.travel, axis=1).max() < LOOSEST)
    ends = np.array([(j.parent, j.child) for j in holding], int).reshape(-1, 2).T
    links = sparse.csr_array((np.ones(ends.shape[1]), tuple(ends)), shape=(len(bodies),) * 2)
    groups = connected_components(links, directed=False)[1].tolist()
    hung = {group for group, body in zip(groups, bodies, strict=True) if body.write_back == "none"}
    staying = [k for k, body in enumerate(bodies) if body.write_back == "rotation" and body.bone > 0]
    tops = {groups[k]: k for k in sorted(staying, key=lambda k: -bodies[k].bone) if groups[k] not in hung}
    return sorted(tops.values())
