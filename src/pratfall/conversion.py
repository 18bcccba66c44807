"""From any model or motion that we read to the formats that we write."""

from pathlib import Path
from typing import Any

from pratfall.character import SAVED_AS, Character, load, rig
from pratfall.errors import PratfallError, checked_path
from pratfall.export.conversion import convert_motion
from pratfall.formats.gltf.vrm_terms import licence_settings
from pratfall.formats.policy import encode_onnx, read_policy
from pratfall.rigging.placement import joints_in_file
from pratfall.storage import PathLike, checked_suffix, replacing, sparing_inputs

MOTIONS = (".bvh", ".vrma")
ONNX = ".onnx"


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
        return convert_motion(file, target, bone_map)
    character = load(file, profile=profile, scale=scale)
    character.save(target, author=author, khr_physics=khr_physics)
    return _written(character, file, target)


@sparing_inputs()
def rig_file(
    source: PathLike,
    out: PathLike,
    *,
    shape: str | None = None,
    profile: PathLike | None = None,
    scale: float | None = None,
) -> dict[str, Any]:
    """Write what `rig` makes of a mesh. Returns its `shape`, `height` and `joints`."""
    file, target = checked_path("source", source), checked_path("out", out)
    checked_suffix(target, "output", SAVED_AS)
    character = rig(file, shape=shape, scale=scale, profile=profile)
    character.save(target)
    origin = (character._loaded or character._figure).origin
    assert origin
    return {
        "shape": "humanoid" if character._figure.walks else "creature",
        "height": round(character.height, 5),
        "joints": joints_in_file(origin.model),
        **_written(character, file, target),
    }


def _written(character: Character, file: Path, target: Path) -> dict[str, Any]:
    withheld = character.terms is not None and (
        character.terms.redistribution is False
        or licence_settings(character.terms)["modification"] == "allowModification"  # but not passing that on
    )
    terms = [f"the terms of {file} do not allow it to be passed on, so keep the copy to yourself"] * withheld
    return {"files": [str(target)], "warnings": [*character.warnings, *terms]}
