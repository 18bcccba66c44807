"""The get-up clips: the key poses of get_ups.toml, joined by smooth curves and solved for the limbs."""

from functools import cache
from typing import Annotated, Any

import numpy as np
from scipy.interpolate import PchipInterpolator

from pratfall.assets.tables import table
from pratfall.maths.arrays import Floats, Records
from pratfall.maths.quaternions import (
    about,
    continuous,
    forward_kinematics,
    identity,
    inverse,
    multiply,
    rotate,
)
from pratfall.maths.records import (
    Row,
    Vector64,
)
from pratfall.model.clip import Clip
from pratfall.model.humanoid import BONE_COUNT, POSE_BONES, SIDES
from pratfall.model.recording import TICK, TICK_RATE
from pratfall.motion.frames import ANKLES, centre_of_mass, mirrored
from pratfall.motion.limbs import two_bones
from pratfall.motion.reference import reference_skeleton

FRONT, BACK = 0, 2  # rows; the next row is the mirror image
X, Y, Z = np.eye(3)
LONGEST_LIMB = 0.995  # of its straight length


class GetUpFrameRow(Row):
    rotations: Annotated[Floats, "f4", (BONE_COUNT, 4)]
    height: float  # of the hips
    velocity: Vector64  # of the centre of mass
    over_feet: Vector64  # the centre of mass, from between the ankles
    on_feet: float
    remaining: int  # frames


GET_UP_FRAME = GetUpFrameRow.dtype

Key = dict[str, Any]


@cache
def get_up_clips() -> Records:
    """(clip, frame). A shorter clip holds its last frame."""
    return build_get_ups(table("control", "get_ups"))


def get_up_motion(name: str) -> Clip:
    """From the "front" or the "back"."""
    return _solved(name, _tracks(_keys(table("control", "get_ups"), name)))


def build_get_ups(document: dict[str, Any]) -> Records:
    rows = []
    for name in ("front", "back"):
        tracks = _tracks(_keys(document, name))
        clip = _solved(name, tracks)
        rows += [_frames(each, tracks["on_feet"]) for each in (clip, mirrored(clip))]
    frames = np.arange(max(map(len, rows)) + 1)
    return np.stack([row[frames.clip(max=len(row) - 1)] for row in rows], dtype=GET_UP_FRAME)


def _keys(document: dict[str, Any], name: str) -> list[Key]:
    keys: list[Key] = []
    for key in document[name]["keys"]:
        keys.append((keys[-1] if keys else {}) | key)
    if then := document[name].get("then"):
        rest = _keys(document, then["clip"])[then["from_key"] :]
        keys += [_moved(key, then, then["time"] - rest[0]["time"]) for key in rest]
    return keys


def _moved(key: Key, then: dict[str, Any], delay: float) -> Key:
    def place(point: list[float]) -> list[float]:
        x, y, z = rotate(about(Y, np.radians(then["heading"])), point)
        return [x + then["at"][0], y, z + then["at"][1]]

    moved = key | {"time": key["time"] + delay, "hips": place(key["hips"])}
    moved["pelvis"] = np.add(key["pelvis"], [0, then["heading"], 0])
    for side in SIDES:
        leg, arm = key[f"{side}_leg"], key[f"{side}_arm"]
        moved[f"{side}_leg"] = [*place(leg[:3]), *place(leg[3:6]), leg[6], leg[7] + then["heading"]]
        moved[f"{side}_arm"] = [*place(arm[:3]), *place(arm[3:6]), arm[6]]
    return moved


def _tracks(keys: list[Key]) -> dict[str, Floats]:
    """The curves never overshoot, so a hand or foot that two keys agree on stays put."""
    times = [key["time"] for key in keys]
    ticks = np.arange(round(times[-1] * TICK_RATE) + 1) * TICK
    return {name: PchipInterpolator(times, [key[name] for key in keys])(ticks) for name in keys[0]}


def _turn(pitch: Floats, heading: Floats, roll: Floats) -> Floats:
    pitch, heading, roll = np.radians([pitch, heading, roll])
    return multiply(about(Y, heading), multiply(about(Z, roll), about(X, pitch)))


def _solved(name: str, tracks: dict[str, Floats]) -> Clip:
    skeleton, bone = reference_skeleton(), POSE_BONES.index
    rotations = identity(len(tracks["time"]), BONE_COUNT)
    rotations[:, 0], rotations[:, bone("neck")] = _turn(*tracks["pelvis"].T), _turn(*tracks["head"].T)
    rotations[:, bone("spine")] = rotations[:, bone("upperChest")] = _turn(*tracks["spine"].T / 2)
    places, turns = forward_kinematics(skeleton.parents, skeleton.translations, rotations)
    places += tracks["hips"][:, None] - places[:, :1]
    for side, outwards in zip(SIDES, (1, -1), strict=True):
        for limb, top, hinge in (("leg", "UpperLeg", X), ("arm", "UpperArm", -Y * outwards)):
            first, track = bone(side + top), tracks[f"{side}_{limb}"]
            aim, hint = track[:, :3] - places[:, first], track[:, 3:6] - places[:, first]
            bones = skeleton.translations[first + 1 : first + 3]
            upper, bend = two_bones(bones, hinge, aim, np.cross(hint, aim), LONGEST_LIMB)
            rotations[:, first] = multiply(inverse(turns[:, skeleton.parents[first]]), upper)
            rotations[:, first + 1] = bend
            if limb == "leg":
                foot = _turn(track[:, 6], track[:, 7], 0 * track[:, 6])
                rotations[:, first + 2] = multiply(inverse(multiply(upper, bend)), foot)
            else:
                rotations[:, first + 2] = _wrist(np.radians(track[:, 6]), outwards)
    return Clip(name, skeleton, TICK_RATE, tracks["hips"], continuous(rotations))


def _wrist(bend: Floats, outwards: int) -> Floats:
    """The forearm turns the palm down as the wrist bends back to meet the ground."""
    return multiply(about(X, bend), about(Z, bend * outwards))


def _frames(clip: Clip, on_feet: Floats) -> Records:
    places, turns = clip.world_pose()
    centre = centre_of_mass(places, turns)
    frames = np.zeros(len(centre), GET_UP_FRAME)
    frames["rotations"], frames["height"] = clip.rotations, clip.root_positions[:, 1]
    frames["velocity"], frames["over_feet"] = (
        np.gradient(centre, TICK, axis=0),
        centre - places[:, ANKLES].mean(1),
    )
    frames["on_feet"], frames["remaining"] = on_feet, np.arange(len(frames))[::-1]
    return frames
