"""Flattens what a fallen person lies on, such as a backpack, so that it stays out of the ground.

Clothes have no colliders. What stands well off the body passes part of its weight to an extra bone, which
shrinks towards the limb for as long as that is needed.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import ndimage

from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats, Ints
from pratfall.model.figure import Figure
from pratfall.model.mesh import Mesh
from pratfall.model.model_transforms import carried
from pratfall.model.ragdoll import Box, Capsule
from pratfall.model.recording import Performance

SNUG = 0.018  # m off the colliders, within which a mesh is left alone
SUNK = 0.028  # m under the ground that is allowed
GIVE = 0.02  # m into its colliders that a loaded model may be pressed, since they fit it only roughly
SWING = 0.015  # m further off that hair or cloth on a bone of its own may be
LOW = 0.8  # share of the hips' standing height under which the ground is near
UPRIGHT = 0.8  # cosine of the hips' tilt, beyond which a head may reach the ground first
ROUND = ("hips", "Hand", "Foot", "LowerLeg")  # of a model, which may be sat, leant or knelt on from any side
OVERSHOOT = 1.6  # times its slack that a vertex may be drawn in
FLATTEST = 0.02  # the least scale to which a part shrinks
EASING = 7  # frames over which the shrinking is smoothed


@dataclass(frozen=True, eq=False)
class _Slack:
    vertices: Ints
    hosts: Ints  # the bone that each mostly follows
    shares: Floats  # of its weight that goes to that bone's shrinking twin
    offsets: Floats  # which it loses when the twin has shrunk to nothing


def flattened(performance: Performance, ground: float) -> Performance:
    figure, skeleton = performance.figure, performance.figure.skeleton
    low = performance.hips_positions[:, 1] - ground < LOW * skeleton.translations[0, 1]
    frames = np.flatnonzero(
        low | (quaternions.rotate(performance.rotations[:, 0], (0, 1, 0))[:, 1] < UPRIGHT)
    )
    if not len(frames):
        return performance
    centres, axes = _pivots(figure)
    slacks = [_slack(mesh, figure, centres, axes) for worn in performance.outfits for mesh in worn]
    heights, shrinking = (
        _heights(performance, frames),
        np.zeros((len(performance.rotations), len(skeleton.names))),
    )
    for mesh, slack in zip((mesh for worn in performance.outfits for mesh in worn), slacks, strict=True):
        shrinking[frames] = np.maximum(
            shrinking[frames], _needed(mesh, slack, heights - np.array([0, 0, 0, ground]))
        )
    shrinking = ndimage.uniform_filter1d(ndimage.maximum_filter1d(shrinking, EASING, axis=0), EASING, axis=0)
    hosts = np.flatnonzero(shrinking.max(axis=0) > 1e-6)
    if not len(hosts):
        return performance
    twins = np.full(len(skeleton.names), -1)
    twins[hosts] = len(skeleton.names) + np.arange(len(hosts))
    names = [f"{skeleton.names[host]} slack" for host in hosts]
    with_twins = skeleton.extended(names, hosts, (centres - skeleton.rest_positions())[hosts])
    waiting = iter(slacks)
    return replace(
        performance,
        figure=replace(figure, skeleton=with_twins),
        outfits=tuple(
            tuple(_shared(mesh, next(waiting), twins) for mesh in worn) for worn in performance.outfits
        ),
        scales={int(twins[host]): 1 - np.outer(shrinking[:, host], axes[host]) for host in hosts},
    )


def _owners(figure: Figure) -> Ints:
    """The body that carries each bone."""
    bodies, owners = {body.bone: k for k, body in enumerate(figure.ragdoll.bodies)}, list[int]()
    for bone, parent in enumerate(figure.skeleton.parents.tolist()):
        owners.append(bodies[bone] if bone in bodies else owners[parent])
    return np.array(owners)


def _pivots(figure: Figure) -> tuple[Floats, Floats]:
    """For each bone: the middle of its collider, and 1 on the axes that lie across that part."""
    centres, axes = [], []
    for body in (figure.ragdoll.bodies[owner] for owner in _owners(figure)):
        shape = body.shape
        centres.append(shape.centre if isinstance(shape, Box) else np.add(shape.start, shape.end) / 2)
        is_round = body.hit_group == "head" or (not figure.tight_colliders and body.name.endswith(ROUND))
        axes.append((1, 1, 1) if is_round else (0, 1, 1) if "Arm" in body.hit_group else (1, 0, 1))
    return np.array(centres), np.array(axes, float)


def _slack(mesh: Mesh, figure: Figure, centres: Floats, axes: Floats) -> _Slack:
    if mesh.joints is None or mesh.weights is None:
        return _Slack(np.zeros(0, int), np.zeros(0, int), np.zeros(0), np.zeros((0, 3)))
    hosts = mesh.joints[np.arange(len(mesh.joints)), mesh.weights.argmax(axis=1)]
    binds = figure.skeleton.binds
    points = mesh.positions if binds is None else carried(binds[hosts], mesh.positions)
    outside = np.array([_outside(body.shape, points) for body in figure.ragdoll.bodies])
    # A model's part may be far from a collider that was beside it at rest.
    own = outside[_owners(figure)[hosts], np.arange(len(hosts))]
    slack = outside.min(axis=0) - SNUG if figure.tight_colliders else own + GIVE
    slack += SWING * ~np.isin(hosts, list(figure.skeleton.humanoid.values()))
    loose = np.flatnonzero(slack > 0)
    offsets = (points - centres[hosts])[loose] * axes[hosts[loose]]
    shares = np.minimum(
        OVERSHOOT * slack[loose] / (np.linalg.norm(offsets, axis=1) + 1e-9), mesh.weights[loose].max(axis=1)
    )
    offsets = offsets if binds is None else np.einsum("vi,vij->vj", offsets, binds[hosts[loose], :3, :3])
    return _Slack(loose, hosts[loose], shares, offsets * shares[:, None])


def _outside(shape: Capsule | Box, points: Floats) -> Floats:
    if isinstance(shape, Box):
        return np.asarray(np.linalg.norm((np.abs(points - shape.centre) - shape.half_size).clip(0), axis=1))
    run, offsets = np.subtract(shape.end, shape.start), points - shape.start
    return np.asarray(
        np.linalg.norm(offsets - np.outer((offsets @ run / (run @ run)).clip(0, 1), run), axis=1)
        - shape.radius
    )


def _heights(performance: Performance, frames: Ints) -> Floats:
    """(frame, bone, 4): the row of each bone's skinning matrix that gives a height."""
    skeleton = performance.figure.skeleton
    rotations, translations = (
        np.tile(each, (len(frames), 1, 1)) for each in (skeleton.rotations, skeleton.translations)
    )
    rotations[:, performance.bones], translations[:, 0] = (
        performance.rotations[frames],
        performance.hips_positions[frames],
    )
    places, turns = quaternions.forward_kinematics(skeleton.parents, translations, rotations)
    ups = quaternions.to_matrix(turns)[..., 1, :]
    rows = np.concatenate(
        [ups, places[..., 1:2] - (ups * skeleton.rest_positions()).sum(-1, keepdims=True)], -1
    )
    return np.asarray(np.einsum("fbi,bij->fbj", rows, skeleton.bind_matrices()))


def _needed(mesh: Mesh, slack: _Slack, heights: Floats) -> Floats:
    """(frame, bone): how far each twin must shrink."""
    needed = np.zeros(heights.shape[:2])
    for host in np.unique(slack.hosts):
        assert mesh.joints is not None and mesh.weights is not None
        own = slack.vertices[slack.hosts == host]
        movers, columns = np.unique(mesh.joints[own], return_inverse=True)
        weights = np.einsum("vk,vkb->vb", mesh.weights[own], np.eye(len(movers))[columns.reshape(-1, 4)])
        terms = weights[..., None] * np.column_stack([mesh.positions[own], np.ones(len(own))])[:, None]
        depths = -SUNK - heights[:, movers].reshape(len(heights), -1) @ terms.reshape(len(own), -1).T
        rises = -heights[:, host, :3] @ slack.offsets[slack.hosts == host].T
        needed[:, host] = (
            (depths / np.maximum(rises, 1e-3) * (rises > 1e-3)).max(axis=1).clip(0, 1 - FLATTEST)
        )
    return needed


def _shared(mesh: Mesh, slack: _Slack, twins: Ints) -> Mesh:
    """The twin takes the place of each vertex's least influence, which goes to its greatest."""
    if mesh.joints is None or mesh.weights is None:
        return mesh
    joints, weights, wanted = mesh.joints.copy(), mesh.weights.copy(), twins[slack.hosts] >= 0
    rows = slack.vertices[wanted]
    most, least = weights[rows].argmax(axis=1), 3 - weights[rows, ::-1].argmin(axis=1)
    weights[rows, most] += weights[rows, least] - slack.shares[wanted]
    joints[rows, least], weights[rows, least] = twins[slack.hosts[wanted]], slack.shares[wanted]
    return replace(mesh, joints=joints, weights=weights)
