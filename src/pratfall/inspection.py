"""Says what is in any file that we read."""

from pathlib import Path
from typing import Any

from pratfall.errors import checked_path
from pratfall.formats.bvh import read_bvh
from pratfall.loading.describe import describe_model
from pratfall.model.recording import TICK
from pratfall.motion.database_file import open_database
from pratfall.scenes.reading import read_scene
from pratfall.storage import PathLike, checked_suffix


def inspect_file(path: PathLike) -> dict[str, Any]:
    """Plain JSON values, listed in docs/commands.md. `kind` says which sort of file it is."""
    file = checked_path("path", path)
    unpacked = file.with_suffix("") if file.name.lower().endswith(".bvh.gz") else file
    return _DESCRIBERS[checked_suffix(unpacked, "file", _DESCRIBERS)](file)


def _clip(file: Path) -> dict[str, Any]:
    clip = read_bvh(file)
    frames, bones = clip.rotations.shape[:2]
    seconds = round((frames - 1) / clip.rate, 4)
    return {
        "kind": "clip",
        "bones": bones,
        "frames": frames,
        "rate": round(clip.rate, 3),
        "duration": seconds,
    }


def _database(file: Path) -> dict[str, Any]:
    database = open_database(file)
    clips = [{"name": clip.name, "duration": round(clip.count * TICK, 4)} for clip in database.clips]
    return {
        "kind": "motion",
        "frames": len(database.motions.frames),
        "tags": list(database.tags),
        "clips": clips,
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
    ".pfmotion": _database,
    ".toml": _scene,
}
