"""From a clip as its file has it to one that is played or converted: every bone, at its own pace."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from pratfall.errors import PratfallError
from pratfall.maths.arrays import Bools, Floats, Ints
from pratfall.maths.quaternions import about, identity, inverse, multiply, rotate
from pratfall.model.clip import Clip, check_size
from pratfall.model.humanoid import SIDES
from pratfall.model.skeleton import Skeleton, upright_skeleton
from pratfall.model.source import Poses
from pratfall.motion.capture import axes, cleanup, floor_fit
from pratfall.motion.capture.bone_turns import bone_turns
from pratfall.motion.capture.calibration import X, Y, foot_turns, stance_of
from pratfall.motion.capture.preparation import LONGEST, Prepared
from pratfall.motion.capture.tracks import Tracks, chosen_bones, rest_tracks, tracks_of
from pratfall.motion.transfer import as_clip, by_roles, likelier_floor, whole_skeleton
from pratfall.rigging.bone_names import USED, Naming, name_bones
from pratfall.rigging.rig import REFERENCE_LEG
from pratfall.rigging.roles import find_roles

LEAST_RATE = 15.0  # frames a second: a clip with fewer was keyed, and has no junk
LEAST_TIME = 1.0  # s: a shorter clip was keyed, and has no junk
MOST_DRIFT = 0.08  # m by which a capture's floor may rise and count as an error
MOST_TILT = 0.45  # rad by which a flat foot may tilt and count as an error
MOST_GUESSED_TILT = 0.9  # rad: takes the place of MOST_TILT for a foot that has no rest pose
ANKLE = 0.075  # m above the floor


def conform(clip: Clip, own_map: Mapping[str, str], kept: slice = slice(None)) -> Prepared:
    """On `whole_skeleton`. `kept` picks among the file's frames. A face with no body has no `humanoid`."""
    frames: Ints = np.arange(len(clip.rotations))[kept]
    skeleton, notes = whole_skeleton(), list[str]()
    if not len(frames) or (len(frames) - 1) / clip.rate > LONGEST:
        raise PratfallError(f"it has {len(frames)} frames at {clip.rate:g} a second: none, or too long")
    check_size(len(frames), len(skeleton.names))
    if clip.floor is not None and not (clip.skeleton.humanoid or own_map):
        if not clip.expressions and clip.gaze is None:
            raise PratfallError("it moves no humanoid bone, no expression and no gaze")
        stood = np.tile(skeleton.rest_positions(), (len(frames), 1, 1))
        poses = Poses(stood, identity(*stood.shape[:2]), *_face(clip, frames))
        return Prepared(_finished(clip, poses), "file", {}, "m", "+Y", notes, [])
    places, turns = clip.world_pose()
    naming = name_bones(clip.skeleton, places, own_map)
    bones = _every_bone(clip.skeleton, naming, places)
    whole, rest = tracks_of(clip.rate, places, turns, bones), rest_tracks(clip.skeleton, bones, clip.posed)
    stance = stance_of(rest) if naming.family == "file" else None  # such a rig rests in its T-pose
    if stance is None and _is_captured(whole):
        body = {name: track for name, track in whole.places.items() if name in USED}
        frames, rest, notes = _without_junk(replace(whole, places=body), whole, rest, frames)
        tracks, mended = cleanup.without_flips(whole.cut(frames))
        notes += [f"bridged a flip of {', '.join(mended[:4])}"] if mended else []
    else:
        tracks = whole.cut(frames)
    up = axes.find_up(tracks, rest) if stance is None else "+Y"
    upright = axes.turn_to_upright(up) if stance is None else inverse(stance)
    units, scale = axes.find_units(tracks)[0], REFERENCE_LEG / tracks.leg_length
    tracks = tracks.moved(upright, scale)
    own = bone_turns(tracks, rest, stance is None and _is_captured(tracks))
    if clip.floor is None:
        middle = _on_found_floor(tracks, own, stance is None, rest.posed)
    else:
        middle = _on_stated_floor(tracks, rest.moved(upright, scale), clip.floor * scale)
    result = _finished(clip, _on_whole_skeleton(middle, own, *_face(clip, frames)))
    result = floor_fit.set_down(result) if stance is None and _is_captured(tracks) else result
    humanoid = {name: clip.skeleton.names[bone] for name, bone in naming.bones.items()}
    return Prepared(result, naming.family, humanoid, units, up, notes, [])


def _every_bone(skeleton: Skeleton, naming: Naming, places: Floats) -> dict[str, int]:
    """The naming's, and the neck, shoulders, fingers, eyes and jaw."""
    found = dict(naming.bones)
    if naming.family != "file":
        tallest = np.linalg.norm(
            places[:, found["leftUpperArm"]] - places[:, found["leftFoot"]], axis=1
        ).argmax()
        posed = upright_skeleton(skeleton.names, skeleton.parents, places[tallest], {})
        more = find_roles(skeleton, found) or find_roles(posed, found)
        found = {
            role: bone for role, bone in (more.bones if more else {}).items() if bone not in found.values()
        } | found
    chosen = chosen_bones(skeleton, found)
    spine = [name for name in chosen if name.startswith("spine")]
    if len(spine) > 1 and chosen[spine[-1]] == found.get("neck"):
        del chosen[spine[-1]]  # Biped hangs the arms from the neck
    return chosen


def _is_captured(tracks: Tracks) -> bool:
    return tracks.rate >= LEAST_RATE and len(tracks) / tracks.rate >= LEAST_TIME


def _without_junk(body: Tracks, whole: Tracks, rest: Tracks, frames: Ints) -> tuple[Ints, Tracks, list[str]]:
    """The nearest sound frame stands in for a leading T-pose and for junk, so the clip keeps its time."""
    notes, t_poses = [], cleanup.leading_t_poses(body)
    if 0 < t_poses <= cleanup.EDGE_TIME * body.rate:
        notes += ["replaced the leading T-pose"] * bool(frames[0] < t_poses)
        frames, rest = frames.clip(min=t_poses), whole.cut(slice(0, 1))
    sound = np.unique(frames)
    first, last = cleanup.junk_at_ends(body.cut(sound))
    if first + last >= len(sound):
        return frames, rest, notes
    for count, place in ((first, "start"), (last, "end")):
        notes += [f"replaced {count} junk frame{'s' * (count > 1)} at the {place}"] if count else []
    return frames.clip(sound[first], sound[-1 - last]), rest, notes


def _on_stated_floor(tracks: Tracks, rest: Tracks, floor: float) -> Floats:
    """The hips' path. The rest pose may stand on the file's floor, or have its hips there, or be anywhere."""
    ankle, lowest = (
        float(rest.middle("Foot")[0, 1]),
        min(track[:, 1].min() for track in tracks.places.values()),
    )
    stands = 0 <= ankle - floor < 0.25 * REFERENCE_LEG
    level = ankle if stands else likelier_floor((ankle - ANKLE, floor), lowest) + ANKLE
    return tracks.middle("UpperLeg") - rest.middle("UpperLeg") * (1, 0, 1) + (ANKLE - level) * Y


def _on_found_floor(tracks: Tracks, turns: dict[str, Floats], levelling: bool, posed: bool) -> Floats:
    """The hips' path from the origin. It changes `turns` to start facing +Z, and may level the feet."""
    ankles = np.stack([tracks.places[side + "Foot"][:, 1] for side in SIDES], 1)
    twice = tracks.cut(np.arange(max(len(tracks), 2)) % len(tracks))  # a speed takes two frames
    flat = floor_fit.flat_footed(twice)[: len(tracks)] & (ankles < ankles.min(axis=1, keepdims=True) + 0.03)
    if len(known := np.flatnonzero(flat.any(axis=1))):
        heights = np.where(flat, ankles, np.inf).min(axis=1)[known]
        level = np.interp(np.arange(len(tracks)), known, heights.clip(max=heights.min() + MOST_DRIFT))
        level = floor_fit.smoothed(level, tracks.rate)
    else:
        level = np.full(len(tracks), min(track[:, 1].min() for track in tracks.places.values()))
    for side, down in zip(SIDES, flat.T, strict=True):
        if posed or (levelling and _is_captured(tracks) and not down.all()):
            _level_foot(tracks, turns, side, down, MOST_GUESSED_TILT if posed else MOST_TILT)
    middle, left = tracks.middle("UpperLeg"), rotate(turns["hips"][0], X)
    back = about(Y, np.arctan2(left[2], left[0]))
    turns |= {name: multiply(back, keys) for name, keys in turns.items()}
    return np.asarray(rotate(back, middle - middle[0] * (1, 0, 1)) + np.outer(ANKLE - level, Y))


def _level_foot(tracks: Tracks, turns: dict[str, Floats], side: str, flat: Bools, most: float) -> None:
    """A capture's foot is seldom level when it stands flat."""
    foot = turns[side + "Foot"]
    change = multiply(inverse(foot), foot_turns(tracks, side, foot, flat))
    if side + "Toes" not in turns or abs(change[0, 3]) > np.cos(most / 2):
        for name in {side + "Foot", side + "Toes"} & turns.keys():
            turns[name] = multiply(turns[name], change)


def _face(clip: Clip, frames: Ints) -> tuple[dict[str, Floats], Floats | None]:
    weights = {name: keys[frames] for name, keys in clip.expressions.items()}
    return weights, None if clip.gaze is None else clip.gaze[frames]


def _on_whole_skeleton(
    middle: Floats, turns: dict[str, Floats], expressions: dict[str, Floats], gaze: Floats | None
) -> Poses:
    skeleton = whole_skeleton()
    places, keys = (
        np.repeat(middle[:, None], len(skeleton.names), 1),
        identity(len(middle), len(skeleton.names)),
    )
    for bone, name in enumerate(skeleton.names):
        keys[:, bone] = turns.get(name, keys[:, skeleton.parents[bone]])
    return by_roles(Poses(places, keys, expressions, gaze), skeleton, skeleton)


def _finished(clip: Clip, poses: Poses) -> Clip:
    return replace(
        as_clip(clip.name, poses, whole_skeleton(), clip.rate), credit=clip.credit, title=clip.title
    )
