"""Carries poses from one normalised humanoid to another, bone by bone."""

from dataclasses import replace
from functools import cache

import numpy as np

from pratfall.assets.tables import table
from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats
from pratfall.model.clip import Clip
from pratfall.model.gaze import gaze_angles
from pratfall.model.humanoid import EYES, FINGERS, SIDES
from pratfall.model.skeleton import Skeleton
from pratfall.model.source import Poses
from pratfall.motion.reference import reference_skeleton

STILL = 1e-5  # rad


@cache
def whole_skeleton() -> Skeleton:
    """The reference skeleton, followed by its jaw, its eyes and its fingers."""
    body, figures = reference_skeleton(), table("motion", "extremities")
    rows = [("jaw", "head", np.array(figures["jaw"]))]
    for side, mirror in zip(SIDES, np.array([(1, 1, 1), (-1, 1, 1)]), strict=True):
        rows.append((side + "Eye", "head", mirror * figures["eye"]))
        for finger, joints in FINGERS.items():
            line = [side + "Hand", *(side + finger + joint for joint in joints)]
            rows += zip(line[1:], line, mirror * figures[finger], strict=False)
    numbers = {name: bone for bone, name in enumerate((*body.names, *(row[0] for row in rows)))}
    names, parents, offsets = zip(*rows, strict=True)
    return replace(body.extended(names, [numbers[name] for name in parents], offsets), humanoid=numbers)


def by_roles(poses: Poses, source: Skeleton, skeleton: Skeleton) -> Poses:
    """The turns are copied, the hips' path is scaled by their height, and the eyes' turns become a gaze."""
    rest = skeleton.rest_positions()
    given = {
        skeleton.humanoid[role]: bone
        for role, bone in source.humanoid.items()
        if role in skeleton.humanoid and role not in EYES
    }
    theirs, ours = ([each.humanoid[side + "UpperLeg"] for side in SIDES] for each in (source, skeleton))
    stood, stands = source.rest_positions()[theirs].mean(axis=0), rest[ours].mean(axis=0)
    middle = (poses.places[:, theirs].mean(axis=1) - stood) * stands[1] / stood[1] + stands
    places, turns = np.zeros((len(middle), len(rest), 3)), quaternions.identity(len(middle), len(rest))
    for bone, parent in enumerate(skeleton.parents.tolist()):
        turns[:, bone] = poses.turns[:, given[bone]] if bone in given else turns[:, parent]
        start, arm = (places[:, parent], rest[bone] - rest[parent]) if bone else (middle, rest[0] - stands)
        places[:, bone] = start + quaternions.rotate(turns[:, max(parent, 0)], arm)
    gaze = eye_angles(poses.turns, source) if poses.gaze is None else poses.gaze
    return replace(poses, places=places, turns=turns, gaze=gaze)


def eye_angles(turns: Floats, skeleton: Skeleton) -> Floats | None:
    """(time, side, 2), from every bone's turn in the world. None unless the eyes turn in the head."""
    if not skeleton.humanoid.keys() >= {*EYES, "head"}:
        return None
    head, eyes = (turns[:, [skeleton.humanoid[role] for role in roles]] for roles in (["head"], EYES))
    angles = gaze_angles(quaternions.multiply(quaternions.inverse(head), eyes))
    return angles if np.abs(angles).max() > STILL else None


def in_parents(poses: Poses, skeleton: Skeleton) -> tuple[Floats, Floats]:
    """Each bone's translation and rotation in its parent's frame."""
    back = quaternions.inverse(poses.turns[:, skeleton.parents])
    places = quaternions.rotate(back, poses.places - poses.places[:, skeleton.parents])
    turns = quaternions.multiply(back, poses.turns)
    places[:, 0], turns[:, 0] = poses.places[:, 0], poses.turns[:, 0]
    return places, turns


def as_clip(name: str, poses: Poses, skeleton: Skeleton, rate: float) -> Clip:
    turns = quaternions.continuous(in_parents(poses, skeleton)[1])
    return Clip(
        name, skeleton, rate, poses.places[:, 0], turns, expressions=poses.expressions, gaze=poses.gaze
    )


def sampled(clip: Clip, times: Floats) -> Poses:
    """The clip's skeleton must rest with no rotations. Its last frame holds."""
    frames = (times * clip.rate).clip(max=len(clip.rotations) - 1)
    before, after, shares = frames.astype(int), np.ceil(frames).astype(int), frames % 1

    def mixed(keys: Floats) -> Floats:
        return np.asarray(keys[before] + ((keys[after] - keys[before]).T * shares).T)

    turns = quaternions.slerp(clip.rotations[before], clip.rotations[after], shares[:, None])
    return Poses(
        *replace(clip, root_positions=mixed(clip.root_positions), rotations=turns).world_pose(),
        {name: mixed(keys) for name, keys in clip.expressions.items()},
        None if clip.gaze is None else mixed(clip.gaze),
    )


def likelier_floor(floors: tuple[float, ...], lowest: float) -> float:
    """The one under a motion whose lowest point is this high. Sinking is less likely than floating."""
    return min(floors, key=lambda floor: max(lowest - floor, 3 * (floor - lowest)))
