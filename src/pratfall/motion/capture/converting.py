"""Writes any clip that we read as BVH on the reference skeleton."""

from typing import Any

from pratfall.errors import PratfallError, checked_path
from pratfall.formats.bvh_writer import write_bvh
from pratfall.motion.capture.building import describe
from pratfall.motion.capture.importing import import_file, read_bone_map
from pratfall.motion.capture.sidecar import ClipTables
from pratfall.storage import PathLike, checked_suffix


def convert_file(source: PathLike, out: PathLike, *, bone_map: PathLike | None = None) -> dict[str, Any]:
    """A file of several clips gives `out` with a number for each. Returns what was written and found."""
    file, target = checked_path("source", source), checked_path("out", out)
    checked_suffix(target, "output", [".bvh"])
    if target.exists() and file.exists() and target.samefile(file):
        raise PratfallError(f"{out}: the output would replace the input")
    results = import_file(file, ClipTables().row_for(file), read_bone_map(bone_map), True)
    usable = [result for result in results if not isinstance(result, PratfallError)]
    if not usable:
        raise PratfallError("\n".join(map(str, results)) or f"{file}: it holds no clip")
    if credit := next((each.clip.credit for each in usable if each.clip.credit.non_commercial), None):
        raise PratfallError(
            f"{file}: it is from {credit.source}, and BVH has no place for its non-commercial mark"
        )
    clips = []
    for number, prepared in enumerate(usable, 1):
        path = target if len(results) == 1 else target.with_stem(f"{target.stem}-{number}")
        write_bvh(prepared.clip, path)
        clips.append({"name": prepared.clip.name, "file": str(path), **describe(prepared)})
    doubts = [f"{file}: {doubt}" for prepared in usable for doubt in prepared.doubts]
    return {
        "clips": clips,
        "warnings": [f"skipped {each}" for each in results if isinstance(each, PratfallError)] + doubts,
    }
