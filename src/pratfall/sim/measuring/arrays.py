"""A take as plain arrays, for simulation and learning. docs/takes.md lists them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pratfall.maths.arrays import Floats, Ints, Records
from pratfall.model.figure import Figure
from pratfall.model.humanoid import BONE_COUNT, FEET, POSE_BONES, SEGMENT_BONES, SEGMENT_COUNT
from pratfall.model.recording import TICK
from pratfall.rigging.rig import measure_rig
from pratfall.sim.core.actor_handle import ActorHandle
from pratfall.sim.core.joints import centre_of_mass, joint_frames
from pratfall.sim.core.state import TIERS
from pratfall.sim.core.status import STATES
from pratfall.sim.measuring.angles import ANGLES, joint_angles
from pratfall.sim.measuring.readings import LOOSE, TOUCH, Measures

VERSION = 1
ABSENT = -1
_POSED = {
    "joint_positions": (BONE_COUNT, 3),
    "joint_rotations": (BONE_COUNT, 4),
    "centre_of_mass": (3,),
    "mass": (),
    "joint_angles": (len(ANGLES),),
}
_FORCED = {
    "joint_torques": (SEGMENT_COUNT - 1, 3),
    "joint_powers": (SEGMENT_COUNT - 1,),
    "head_acceleration": (3,),
    "centres_of_pressure": (2, 3),
    "helper_force": (3,),
    "helper_torque": (3,),
    "ground_reaction": (3,),
    "foot_reactions": (2, 3),
}

Arrays = dict[str, NDArray[Any]]


class Stretch(NamedTuple):
    """Frames with one cast. The first may be the last of the stretch before."""

    first_frame: int
    cast: Sequence[ActorHandle]
    figures: list[Figure]
    offset: Floats  # of the anchor then, from the take's
    poses: Records  # (frame, actor)
    measures: list[Measures]


def tabulated(stretches: list[Stretch], frames: int) -> Arrays:
    numbers = {actor: n for n, actor in enumerate(dict.fromkeys(a for each in stretches for a in each.cast))}
    shape = frames, len(numbers)
    arrays: Arrays = {
        name: np.full(shape + own, np.nan, np.float32) for name, own in (_POSED | _FORCED).items()
    }
    arrays |= {name: np.full(shape, ABSENT, np.int8) for name in ("states", "tiers")}
    arrays["gait_events"] = np.zeros((*shape, 2), np.int8)
    touches, times, measured = [np.zeros(0, TOUCH)], [np.zeros(0, int)], 0
    for stretch in stretches:
        columns = np.array([numbers[actor] for actor in stretch.cast], int)
        _add_poses(arrays, stretch, columns)
        for frame, measures in enumerate(stretch.measures, stretch.first_frame):
            arrays["states"][frame, columns] = measures.actors["state"]
            arrays["tiers"][frame, columns] = measures.actors["tier"]
            if frame >= measured:  # a shared frame's forces are those of the tick that led to it
                touches.append(_add_forces(arrays, frame, measures, columns, stretch.offset))
                times.append(np.full(len(touches[-1]), frame))
                arrays["gait_events"][frame, columns], measured = measures.actors["gait_events"], frame + 1
    contacts = np.concatenate(touches)
    arrays |= {f"contact_{name}s": np.ascontiguousarray(contacts[name]) for name in TOUCH.names or ()}
    names = {
        "bones": POSE_BONES,
        "segments": SEGMENT_BONES,
        "state_names": STATES,
        "tier_names": TIERS,
        "angle_names": ANGLES,
    }
    return arrays | {
        "version": np.array(VERSION),
        "time": np.arange(frames) * TICK,
        "actors": np.array([actor.name for actor in numbers], str),
        "contact_frames": np.concatenate(times).astype(np.int32),
        **{name: np.array(each) for name, each in names.items()},
    }


def prop_arrays(journeys: list[tuple[str, int, list[Floats]]], frames: int) -> Arrays:
    """From each loose prop's name, first frame and poses."""
    transforms = np.full((frames, len(journeys), 7), np.nan, np.float32)
    for column, (_, first, poses) in enumerate(journeys):
        transforms[first : first + len(poses), column] = poses
    return {"props": np.array([name for name, *_ in journeys], str), "prop_transforms": transforms}


def _add_poses(arrays: Arrays, stretch: Stretch, columns: Ints) -> None:
    frames = slice(stretch.first_frame, stretch.first_frame + len(stretch.poses))
    for column, figure, poses in zip(columns, stretch.figures, stretch.poses.T, strict=True):
        arrays["mass"][frames, column] = figure.ragdoll.mass
        if not figure.walks:
            arrays["joint_positions"][frames, column, 0] = poses["hips"] + stretch.offset
            arrays["joint_rotations"][frames, column, 0] = poses["rotations"][:, 0]
            continue
        rig = measure_rig(figure)
        arrays["joint_positions"][frames, column] = joint_frames(poses, rig["offsets"])[0] + stretch.offset
        arrays["joint_rotations"][frames, column] = poses["rotations"]
        arrays["joint_angles"][frames, column] = joint_angles(poses["rotations"])
        arrays["centre_of_mass"][frames, column] = centre_of_mass(poses, rig) + stretch.offset


def _add_forces(arrays: Arrays, frame: int, measures: Measures, columns: Ints, offset: Floats) -> Records:
    """Returns the frame's contacts, with the take's numbers for the actors."""
    physical, touches = columns[measures.actors["physical"]], measures.touches.copy()
    arrays["joint_torques"][frame, physical] = measures.efforts["torques"]
    arrays["joint_powers"][frame, physical] = measures.efforts["powers"]
    arrays["head_acceleration"][frame, physical] = measures.efforts["head_acceleration"]
    arrays["helper_force"][frame, physical] = measures.efforts["helper"][:, 0]
    arrays["helper_torque"][frame, physical] = measures.efforts["helper"][:, 1]
    arrays["ground_reaction"][frame, physical] = arrays["foot_reactions"][frame, physical] = 0
    bumps = touches["other"] >= 0
    touches["actor"], touches["other"][bumps] = columns[touches["actor"]], columns[touches["other"][bumps]]
    touches["point"] += offset
    ground = touches[~bumps & (touches["other"] != LOOSE)]
    np.add.at(arrays["ground_reaction"][frame], ground["actor"], ground["force"])
    for side, foot in enumerate(FEET):
        sole = ground[ground["segment"] == foot]
        np.add.at(arrays["foot_reactions"][frame, :, side], sole["actor"], sole["force"])
        loads, moments = np.zeros(len(arrays["mass"][frame])), np.zeros((len(arrays["mass"][frame]), 3))
        np.add.at(loads, sole["actor"], load := np.linalg.norm(sole["force"], axis=1))
        np.add.at(moments, sole["actor"], sole["point"] * load[:, None])
        arrays["centres_of_pressure"][frame, loads > 0, side] = moments[loads > 0] / loads[loads > 0, None]
    return touches
