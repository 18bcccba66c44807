"""Says what is in any file that we read."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from pratfall.errors import PratfallError, checked_path
from pratfall.formats.clips import read_clips
from pratfall.loading.describe import describe_model
from pratfall.model.recording import TICK
from pratfall.motion.capture.building import describe
from pratfall.motion.capture.importing import import_file
from pratfall.motion.capture.sidecar import ClipTables
from pratfall.motion.coverage import coverage
from pratfall.motion.database import MIRRORED
from pratfall.motion.database_file import is_database, open_database
from pratfall.render.plots import save_heat_map
from pratfall.scenes.reading import read_scene
from pratfall.storage import PathLike, checked_suffix, plain_name


def inspect_file(path: PathLike, *, plot: PathLike | None = None) -> dict[str, Any]:
    """Plain JSON values, listed in docs/commands.md. `plot` is a PNG to write of a database's coverage."""
    file = checked_path("path", path)
    suffix = ".pfmotion" if is_database(file) else checked_suffix(plain_name(file), "file", _DESCRIBERS)
    facts = _DESCRIBERS[suffix](file)
    if plot is not None:
        if "coverage" not in facts:
            raise PratfallError(f"{path}: only a motion database has a plot")
        titles = f"Seconds of motion in {file.name}", "speed, m/s (backwards below 0)", "turn rate, degrees/s"
        grid = facts["coverage"]
        save_heat_map(plot, grid["seconds"], grid["speeds"], grid["turn_rates_degrees"], titles)
    return facts


def _clip(file: Path) -> dict[str, Any]:
    (clip,) = read_clips(file)
    frames, bones = clip.rotations.shape[:2]
    facts = {"kind": "clip", "bones": bones, "frames": frames, "rate": round(clip.rate, 3)}
    (result,) = import_file(file, ClipTables().row_for(file), {}, True)
    if isinstance(result, PratfallError):
        return facts | {"usable": False, "warnings": [str(result)]}
    return facts | {
        "usable": True,
        **describe(result),
        "humanoid": result.humanoid,
        "warnings": result.doubts,
    }


def _database(file: Path) -> dict[str, Any]:
    database = open_database(file)
    clips = [
        {"name": clip.name, "duration": round(clip.count * TICK, 2), "tags": list(clip.tags)}
        for clip in database.clips
        if not clip.name.endswith(f"({MIRRORED})")
    ]
    return {
        "kind": "motion",
        "frames": len(database.motions.frames),
        "clips": clips,
        "tags": sorted(database.tags),
        "styles": sorted(database.styles),
        "credits": [asdict(credit) for credit in database.credits],
        "non_commercial": any(credit.non_commercial for credit in database.credits),
        "coverage": coverage(database),
    }


def _scene(file: Path) -> dict[str, Any]:
    scene = read_scene(file)
    counts = {"props": len(scene.props), "events": len(scene.events), "shots": len(scene.shots)}
    return {
        "kind": "scene",
        "duration": scene.seconds,
        "actors": [{"name": a.name} for a in scene.actors],
        **counts,
    }


_DESCRIBERS = {
    ".glb": describe_model,
    ".gltf": describe_model,
    ".vrm": describe_model,
    ".bvh": _clip,
    ".amc": _clip,
    ".pfmotion": _database,
    ".toml": _scene,
}
