"""From any model or motion that we read to the formats that we write."""

from pathlib import Path
from typing import Any

import numpy as np

from pratfall.character import SAVED_AS, load
from pratfall.errors import PratfallError, checked_path
from pratfall.export.vrma import save_vrma
from pratfall.formats.bvh_writer import write_bvh
from pratfall.formats.policy import encode_onnx, read_policy
from pratfall.model.clip import Clip
from pratfall.model.figure import Figure
from pratfall.model.ragdoll import RagdollSpec
from pratfall.model.recording import Performance
from pratfall.motion.capture.building import describe
from pratfall.motion.capture.importing import import_file, read_bone_map
from pratfall.motion.capture.sidecar import ClipTables
from pratfall.storage import PathLike, checked_suffix, replacing, sparing_inputs

MOTIONS, ONNX = (".bvh", ".vrma"), ".onnx"


@sparing_inputs()
def convert_file(
    source: PathLike,
    out: PathLike,
    *,
    bone_map: PathLike | None = None,
    profile: PathLike | None = None,
    scale: float | None = None,
    author: str | None = None,
    khr_physics: bool = False,
) -> dict[str, Any]:
    """A model to `.glb`, `.vrm` or `.xml`, motion to `.bvh` or `.vrma`, or a policy to `.onnx`.

    `bone_map` is for motion, and the other options are those of `load` and `Character.save`. A file of
    several clips gives `out` with a number for each. Returns what was written.
    """
    file, target = checked_path("source", source), checked_path("out", out)
    is_motion = checked_suffix(target, "output", (*SAVED_AS, *MOTIONS, ONNX)) in MOTIONS
    of_models = {"profile": profile, "scale": scale, "author": author, "khr_physics": khr_physics or None}
    of_motion, is_policy = {"bone_map": bone_map}, target.suffix.lower() == ONNX
    others = of_models | of_motion if is_policy else of_models if is_motion else of_motion
    if unused := [name for name, given in others.items() if given is not None]:
        raise PratfallError(f"{out}: a {target.suffix} file does not take {' or '.join(unused)}")
    if is_policy:
        data = encode_onnx(read_policy(file))
        with replacing(target) as scratch:
            scratch.write_bytes(data)
        return {"files": [str(target)], "warnings": []}
    if is_motion:
        return _convert_motion(file, target, bone_map)
    character = load(file, profile=profile, scale=scale)
    character.save(target, author=author, khr_physics=khr_physics)
    withheld = character.terms is not None and character.terms.redistribution is False
    terms = [f"the terms of {file} do not allow it to be passed on, so keep the copy to yourself"] * withheld
    return {"files": [str(target)], "warnings": [*character.warnings, *terms]}


def _convert_motion(file: Path, target: Path, bone_map: PathLike | None) -> dict[str, Any]:
    """It is cleaned, and put on the reference skeleton."""
    results, is_bvh = (
        import_file(file, ClipTables().row_for(file), read_bone_map(bone_map), True),
        target.suffix.lower() == ".bvh",
    )
    usable = [result for result in results if not isinstance(result, PratfallError)]
    if not usable:
        raise PratfallError("\n".join(map(str, results)) or f"{file}: it holds no clip")
    if is_bvh and (
        credit := next((each.clip.credit for each in usable if each.clip.credit.non_commercial), None)
    ):
        raise PratfallError(
            f"{file}: it is from {credit.source}, and BVH has no place for its non-commercial mark"
        )
    clips = []
    for number, prepared in enumerate(usable, 1):
        path = target if len(results) == 1 else target.with_stem(f"{target.stem}-{number}")
        (write_bvh if is_bvh else _write_vrma)(prepared.clip, path)
        clips.append({"name": prepared.clip.name, "file": str(path), **describe(prepared)})
    doubts = [f"{file}: {doubt}" for prepared in usable for doubt in prepared.doubts]
    return {
        "clips": clips,
        "files": [clip["file"] for clip in clips],
        "warnings": [f"skipped {each}" for each in results if isinstance(each, PratfallError)] + doubts,
    }


def _write_vrma(clip: Clip, path: PathLike) -> None:
    figure, bones = (
        Figure(clip.name, clip.skeleton, tuple, RagdollSpec((), ()), 0.0),
        np.arange(len(clip.skeleton.names)),
    )
    save_vrma(
        Performance(clip.name, figure, (), 0, clip.root_positions, bones, clip.rotations),
        path,
        (clip.credit,),
    )
