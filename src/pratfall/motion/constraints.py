"""Works out, with no world, the bones that follow others or keep to one axis."""

from dataclasses import replace

import numpy as np

from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats
from pratfall.model.dynamics import Dynamics, Follower
from pratfall.model.recording import Performance
from pratfall.motion.armature import bone_rows, step_rows
from pratfall.motion.ik import perform

STILL = 1e-6  # of a quaternion's parts


def with_followers(performance: Performance) -> Performance:
    """Node constraints always apply. Any other follower does unless the motion has already turned it."""
    figure, skeleton = performance.figure, performance.figure.skeleton
    followers = [step for step in figure.dynamics.steps if isinstance(step, Follower)]
    if not followers:
        return performance
    turns = quaternions.identity(len(performance.rotations), len(skeleton.names))
    turns[:, performance.bones] = performance.rotations
    turned = np.abs(turns[..., :3]).max(axis=(0, 2), initial=0) > STILL
    steps = [
        replace(step, translation=False) for step in followers if step.is_constraint or not turned[step.bone]
    ]
    shifts, whole = np.zeros((*turns.shape[:2], 3)), turns.copy()
    for bone, places in performance.translations.items():
        shifts[:, bone] = places - skeleton.translations[bone]
    solving = np.ones((len(turns), len(steps)), bool)
    perform(bone_rows(skeleton), *step_rows(steps, skeleton), shifts, whole, solving)
    own = np.array([step.bone for step in steps], int)
    turns[:, own] = quaternions.multiply(quaternions.inverse(whole[:, skeleton.parents[own]]), whole[:, own])
    bones = np.append(performance.bones, np.setdiff1d(own, performance.bones))
    return replace(performance, bones=bones, rotations=turns[:, bones])


def on_fixed_axes(turns: Floats, dynamics: Dynamics) -> Floats:
    """`turns` is (time, bone, 4). As in MMD, a key keeps its angle, the nearer way round the axis."""
    turns = turns.copy()
    for bone, axis in dynamics.fixed_axes:
        asked = quaternions.to_rotation_vector(turns[:, bone])
        angles = np.linalg.norm(asked, axis=1) * np.where(asked @ axis < -STILL, -1, 1)
        turns[:, bone] = quaternions.about(axis, angles)
    return turns
