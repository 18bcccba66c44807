"""Converts a motion file to BVH or VRMA, on the reference body and at its own pace."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from pratfall.errors import PratfallError
from pratfall.export.vrma import save_clip
from pratfall.face.morph_mapping import borrowed_units, morph_weights
from pratfall.face.shapes import UNITS
from pratfall.formats.bvh_writer import write_bvh
from pratfall.formats.gltf.vrm_writer import LOOKS, PRESETS
from pratfall.model.clip import Clip
from pratfall.model.expression import Expression
from pratfall.model.gaze import gaze_turns
from pratfall.model.humanoid import BONE_COUNT, EYES
from pratfall.model.recording import TICK, TICK_RATE
from pratfall.model.skeleton import Skeleton
from pratfall.motion.capture.builder import describe
from pratfall.motion.capture.checks import rate_warnings
from pratfall.motion.capture.importer import playable_clips, read_bone_map
from pratfall.motion.capture.preparation import LEAST_FRAMES, Prepared
from pratfall.motion.capture.tags import tags_from_motion
from pratfall.motion.contacts import label_contacts
from pratfall.motion.transfer import STILL, as_clip, sampled
from pratfall.storage import PathLike, plain_name


def convert_motion(file: Path, target: Path, bone_map: PathLike | None) -> dict[str, Any]:
    results, is_bvh = playable_clips(file, read_bone_map(bone_map)), target.suffix.lower() == ".bvh"
    usable = [result for result in results if not isinstance(result, PratfallError)]
    if not usable:
        raise PratfallError("\n".join(map(str, results)) or f"{file}: it holds no clip")
    for each in usable if is_bvh else ():
        if (credit := each.clip.credit).non_commercial:
            raise PratfallError(
                f"{file}: it is from {credit.source}, and BVH has no place for its non-commercial mark"
            )
        if not each.humanoid:
            raise PratfallError(f"{file}: it moves only a face, and BVH has no place for one. Use .vrma.")
    clips, warnings = [], [f"skipped {each}" for each in results if isinstance(each, PratfallError)]
    for number, prepared in enumerate(usable, 1):
        path = target if len(results) == 1 else target.with_stem(f"{target.stem}-{number}")
        clip = _at_tick_rate(prepared.clip)
        if is_bvh:
            write_bvh(_with_moving_bones(_with_eye_bones(clip)), path)
            warnings += [f"{clip.name}: BVH has no place for its expressions"] * bool(clip.expressions)
        else:
            faced = clip if plain_name(file).suffix.lower() == ".vrma" else _with_presets(clip)
            bare = replace(faced, skeleton=replace(clip.skeleton, humanoid={}))
            save_clip(_with_moving_bones(faced) if prepared.humanoid else bare, path, (clip.credit,))
        facts, doubts = _described(prepared, clip)
        clips.append({"name": clip.name, "file": str(path), **facts})
        warnings += [f"{file}: {doubt}" for doubt in doubts]
    return {"clips": clips, "files": [clip["file"] for clip in clips], "warnings": warnings}


def _at_tick_rate(clip: Clip) -> Clip:
    poses = sampled(clip, np.arange(round(clip.seconds * TICK_RATE) + 1) * TICK)
    return replace(as_clip(clip.name, poses, clip.skeleton, TICK_RATE), credit=clip.credit, tags=clip.tags)


def _with_eye_bones(clip: Clip) -> Clip:
    rotations = clip.rotations.copy()
    if clip.gaze is not None:
        rotations[:, [clip.skeleton.humanoid[eye] for eye in EYES]] = gaze_turns(clip.gaze)
    return replace(clip, rotations=rotations)


def _with_presets(clip: Clip) -> Clip:
    """ARKit's units become the nearest mix of VRM's presets, which any avatar has."""
    units = {name: keys for name, keys in clip.expressions.items() if name in UNITS}
    if not units:
        return clip
    presets = {name: Expression({name: 1.0}) for name in PRESETS if name not in LOOKS}
    others = {name: keys for name, keys in clip.expressions.items() if name not in units}
    mixed = morph_weights(presets, borrowed_units(units, (), len(clip.rotations)), {})
    return replace(clip, expressions=mixed | others)


def _with_moving_bones(clip: Clip) -> Clip:
    """The jaw, the eyes and the fingers are each left out unless they move, so that a player poses them."""
    names, turned = clip.skeleton.names, np.abs(clip.rotations[..., :3]).max(axis=(0, 2)) > STILL
    groups = np.array(["eyes" if name in EYES else name if name == "jaw" else "fingers" for name in names])
    groups[:BONE_COUNT], turned[0] = "body", True
    return _of_bones(clip, np.flatnonzero(np.isin(groups, groups[turned])).tolist())


def _of_bones(clip: Clip, kept: list[int]) -> Clip:
    whole, numbers = clip.skeleton, {bone: number for number, bone in enumerate(kept)}
    names, parents = (
        tuple(whole.names[bone] for bone in kept),
        [numbers.get(k, -1) for k in whole.parents[kept]],
    )
    roles = {name: number for number, name in enumerate(names)}
    skeleton = Skeleton(names, np.array(parents), whole.translations[kept], whole.rotations[kept], roles)
    return replace(clip, skeleton=skeleton, rotations=clip.rotations[:, kept])


def _described(prepared: Prepared, clip: Clip) -> tuple[dict[str, Any], list[str]]:
    """Its entry in the report, and any doubt about its frame rate."""
    body, doubts = _of_bones(clip, list(range(BONE_COUNT))), []
    if prepared.humanoid and len(clip.rotations) >= LEAST_FRAMES:
        body = replace(body, contacts=label_contacts(*body.world_pose(), captured=True))
        body = replace(body, tags=clip.tags or tags_from_motion(body))
        try:
            doubts = rate_warnings(body, prepared.clip.rate)
        except PratfallError as error:
            doubts = [str(error)]
    return describe(replace(prepared, clip=body)) | {"duration": round(clip.seconds, 2)}, doubts
