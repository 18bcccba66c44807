"""The clips for getting up and for crawling: the key poses of get_ups.toml, solved for the limbs."""

import math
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
from pratfall.maths.records import Row, Vector64
from pratfall.model.clip import Clip
from pratfall.model.humanoid import BONE_COUNT, POSE_BONES, SIDES
from pratfall.model.recording import TICK, TICK_RATE
from pratfall.motion.frames import centre_of_mass, mirrored
from pratfall.motion.limbs import two_bones
from pratfall.motion.reference import reference_skeleton

# The clips' rows in `get_up_clips`.
FRONT = 0  # getting up from the front. The next row is its mirror image.
BACK = 2  # getting up from the back. The next row is its mirror image.
ROLL = 4  # getting up from the back by rolling on to the front. The next row is its mirror image.
CRAWL = 6  # crawling straight ahead. The next two rows turn left and right.
X, Y, Z = np.eye(3)
LONGEST_LIMB = 0.995  # of its straight length


class GetUpFrameRow(Row):
    rotations: Annotated[Floats, "f4", (BONE_COUNT, 4)]
    height: float  # of the hips
    velocity: Vector64  # of the centre of mass
    facing: float  # rad from the heading in which it began
    on_feet: float
    past_all_fours: int  # frames since it was on its hands and knees, from where it may crawl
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
    for name in ("front", "back", "roll"):
        tracks = _tracks(_keys(document, name))
        clip = _solved(name, tracks)
        rows += [_frames(each, tracks, way) for each, way in ((clip, 1), (mirrored(clip), -1))]
    for way in (0, 1, -1):
        tracks = _crawl(document, way)
        rows.append(_frames(_solved("crawl", tracks), tracks, 1))
    front = _keys(document, "front")
    to_stand = round((front[-1]["time"] - front[document["crawl"]["from_key"]]["time"]) * TICK_RATE)
    for row in rows[:CRAWL]:
        row["past_all_fours"] = to_stand - row["remaining"]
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


def _crawl(document: dict[str, Any], way: int) -> dict[str, Floats]:
    """The left knee lifts at its start, and the right one half way through. A `way` of 1 turns left."""
    gait, count = document["crawl"], round(document["crawl"]["seconds"] * TICK_RATE)
    key, phases = _keys(document, "front")[gait["from_key"]], np.arange(count + 1) / count
    tracks = {name: np.array([value] * len(phases), float) for name, value in key.items()}
    tracks["hips"] = tracks["hips"] * (0, 1, 1) + np.outer(phases, Z * gait["stride"])
    for side, outwards, start in zip(SIDES, (1, -1), (0, 0.5), strict=True):
        for limb, lifts, height, back in (
            ("leg", start, gait["knee_lift"], -gait["knee_ahead"]),
            ("arm", start + 0.5 - gait["hand_lead"], gait["hand_lift"], gait["hand_back"]),
        ):
            steps, own = np.divmod(phases - lifts, 1)
            swung, track = (own / gait["swing"]).clip(0, 1), tracks[f"{side}_{limb}"]
            strides = steps + lifts + (1 - np.cos(np.pi * swung)) / 2 - (1 - gait["swing"]) / 2
            track[:] = key[f"left_{limb}"]
            track[:, [0, 3]] *= outwards
            # A limb that is down goes round the body's middle, against the turn.
            angles = np.radians(gait["turn"]) * way * (strides - phases)
            aside, along = angles * gait["reach"] * (1 if limb == "arm" else -1), -angles * track[:, 0]
            track[:, [0, 3]] += aside[:, None]
            track[:, [2, 5]] += (strides * gait["stride"] + along - back)[:, None]
            track[:, 1] += height * np.sin(np.pi * swung)
    tracks["pelvis"][:, 2] = gait["roll"] * np.cos(math.tau * (phases - gait["swing"] / 2))
    tracks["spine"][:, 1] = -tracks["pelvis"][:, 2]
    tracks["spine"][:, 2] = -gait["bend"] * way
    return tracks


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
                foot = _turn(track[:, 6], track[:, 7], tracks["feet_roll"])
                rotations[:, first + 2] = multiply(inverse(multiply(upper, bend)), foot)
            else:
                rotations[:, first + 2] = _wrist(np.radians(track[:, 6]), outwards)
    return Clip(name, skeleton, TICK_RATE, tracks["hips"], continuous(rotations))


def _wrist(bend: Floats, outwards: int) -> Floats:
    """The forearm turns the palm down as the wrist bends back to meet the ground."""
    return multiply(about(X, bend), about(Z, bend * outwards))


def _frames(clip: Clip, tracks: dict[str, Floats], way: int) -> Records:
    places, turns = clip.world_pose()
    centre = centre_of_mass(places, turns)
    frames = np.zeros(len(centre), GET_UP_FRAME)
    frames["rotations"], frames["height"] = clip.rotations, clip.root_positions[:, 1]
    frames["velocity"] = np.gradient(centre, TICK, axis=0)
    frames["facing"] = np.radians(tracks["pelvis"][:, 1]) * way
    frames["on_feet"], frames["remaining"] = tracks["on_feet"], np.arange(len(frames))[::-1]
    return frames
