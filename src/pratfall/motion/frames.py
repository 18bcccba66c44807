"""Turns a clip on the reference skeleton into the rows that the matcher plays and searches.

A frame's root is the point on the ground under the centre of mass, turned to the heading.
"""

from dataclasses import replace
from typing import Annotated

import numpy as np
from scipy import ndimage

from pratfall.assets.tables import table
from pratfall.maths import quaternions
from pratfall.maths.arrays import Bools, Floats, Ints, Records
from pratfall.maths.records import Float32, Int32, Row, UInt32
from pratfall.model.clip import Clip
from pratfall.model.humanoid import BONE_COUNT, BONES_A_LIMB, POSE_BONES, THIGH_BONE
from pratfall.model.recording import TICK, TICK_RATE
from pratfall.motion.contacts import label_contacts, switch_frames

FUTURE_FRAMES = (20, 40, 60)
# Feet, their velocities, the body's velocity, then future places and future headings.
FEATURE_GROUPS = (slice(0, 6), slice(6, 12), slice(12, 15), slice(15, 21), slice(21, 27))
FEATURE_COUNT = 27
FIRST_VELOCITY, FIRST_PLACE, FIRST_HEADING = 12, 15, 21  # where those groups of features start
SWAY_FRAMES = 14  # the spread of the filter that takes each step's sway out of the path
ANKLES = [THIGH_BONE + 2, THIGH_BONE + BONES_A_LIMB + 2]


class FrameRow(Row):
    rotations: Annotated[
        Floats, "f4", (BONE_COUNT, 4)
    ]  # the hips' is in the root's frame, as are the vectors
    hips: Annotated[Floats, "f4", 3]
    velocity: Annotated[Floats, "f4", 3]  # of the centre of mass
    acceleration: Annotated[Floats, "f4", 3]
    turn_rate: Float32
    landings: Annotated[Floats, "f4", (2, 3)]  # where each ankle stands now, or will next
    until: Annotated[Floats, "f4", 2]  # s before each foot lifts or lands
    features: Annotated[Floats, "f4", FEATURE_COUNT]
    tags: UInt32  # see database.py
    remaining: Int32  # frames after this one in its clip
    contacts: Annotated[Ints, "u1", 2]


FRAME = FrameRow.dtype


def mirrored(clip: Clip) -> Clip:
    twins = [POSE_BONES.index(_twin(name)) for name in POSE_BONES]
    return replace(
        clip,
        root_positions=clip.root_positions * [-1, 1, 1],
        rotations=clip.rotations[:, twins] * [1, -1, -1, 1],
        contacts=None if clip.contacts is None else clip.contacts[:, ::-1],
        headings=None if clip.headings is None else -clip.headings,
    )


def describe_clip(clip: Clip) -> Records:
    """Every field but the tags. The features are not yet weighted."""
    places, turns = clip.world_pose()
    centre = centre_of_mass(places, turns)
    headings = clip.headings if clip.headings is not None else _headings(places)
    root, unturn = centre * [1, 0, 1], quaternions.about((0, 1, 0), -headings)
    contacts = label_contacts(places, turns) if clip.contacts is None else clip.contacts
    velocity = np.gradient(centre, TICK, axis=0)

    frames = np.zeros(len(centre), FRAME)
    frames["rotations"] = clip.rotations
    frames["rotations"][:, 0] = quaternions.multiply(unturn, clip.rotations[:, 0])
    frames["hips"] = quaternions.rotate(unturn, places[:, 0] - root)
    frames["velocity"] = quaternions.rotate(unturn, velocity)
    acceleration = ndimage.gaussian_filter1d(np.gradient(velocity, TICK, axis=0), 2, axis=0)
    frames["acceleration"] = quaternions.rotate(unturn, acceleration)
    frames["turn_rate"] = np.gradient(headings, TICK)
    frames["contacts"], frames["remaining"] = contacts, np.arange(len(frames))[::-1]
    frames["until"] = np.minimum((switch_frames(contacts) - np.arange(len(frames))[:, None]) * TICK, 9.0)
    ankles = places[:, ANKLES]
    frames["landings"] = quaternions.rotate(unturn[:, None], _landings(ankles, contacts) - root[:, None])
    pose = np.concatenate([ankles - root[:, None], np.gradient(ankles, TICK, axis=0), velocity[:, None]], 1)
    frames["features"][:, :FIRST_PLACE] = quaternions.rotate(unturn[:, None], pose).reshape(len(frames), -1)
    frames["features"][:, FIRST_PLACE:] = _futures(root, headings)
    return frames


def centre_of_mass(places: Floats, turns: Floats) -> Floats:
    centre = np.zeros_like(places[:, 0])
    for bone, name in enumerate(POSE_BONES):
        if row := table("motion", "reference")["masses"].get(name.replace("right", "left")):
            offset = np.multiply(row["centre"], [-1 if name.startswith("right") else 1, 1, 1])
            centre += row["share"] * (places[:, bone] + quaternions.rotate(turns[:, bone], offset))
    return centre


def _twin(name: str) -> str:
    if name.startswith("left"):
        return "right" + name.removeprefix("left")
    return "left" + name.removeprefix("right") if name.startswith("right") else name


def _headings(places: Floats) -> Floats:
    across = places[:, THIGH_BONE] - places[:, THIGH_BONE + BONES_A_LIMB]
    return _steadied(np.unwrap(np.arctan2(-across[:, 2], across[:, 0])))


def _landings(ankles: Floats, contacts: Bools) -> Floats:
    next_down = np.minimum(switch_frames(contacts), len(ankles) - 1)
    return ankles[np.where(contacts, np.arange(len(ankles))[:, None], next_down), [0, 1]]


def _continued(track: Floats, count: int) -> Floats:
    """The track, run on at both ends at its mean rate over the nearest half second."""
    span = min(TICK_RATE // 2, len(track) - 1)
    steps = np.arange(1, count + 1).reshape(-1, *[1] * (track.ndim - 1)) / span
    before, after = (
        track[0] - steps * (track[span] - track[0]),
        track[-1] + steps * (track[-1] - track[-1 - span]),
    )
    return np.concatenate([before[::-1], track, after])


def _steadied(track: Floats) -> Floats:
    """Filtered twice over, once on what the first pass removed, so that starts and stops stay sharp."""
    margin = 6 * SWAY_FRAMES
    long = _continued(track, margin)
    rough = ndimage.gaussian_filter1d(long, SWAY_FRAMES, axis=0)
    return np.asarray((2 * rough - ndimage.gaussian_filter1d(rough, SWAY_FRAMES, axis=0))[margin:-margin])


def _futures(root: Floats, headings: Floats) -> Floats:
    margin, now = FUTURE_FRAMES[-1], np.arange(len(root))[:, None]
    path, later = _continued(_steadied(root), margin), now + margin + FUTURE_FRAMES
    ahead = quaternions.rotate(
        quaternions.about((0, 1, 0), -headings[:, None]), path[later] - path[now + margin]
    )
    turned = _continued(headings, margin)[later] - headings[:, None]
    directions = np.stack([np.sin(turned), np.cos(turned)], -1)
    return np.concatenate([ahead[..., [0, 2]], directions], 1).reshape(len(root), -1)
