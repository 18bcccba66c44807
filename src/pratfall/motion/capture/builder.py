"""Builds a motion database from files and folders of clips."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from pratfall import progress
from pratfall.errors import PratfallError, checked_path
from pratfall.formats.toml import blaming
from pratfall.model.recording import TICK
from pratfall.motion.capture.importer import import_file, read_bone_map
from pratfall.motion.capture.preparation import Prepared
from pratfall.motion.capture.reader import READERS
from pratfall.motion.capture.sidecar import ClipTables
from pratfall.motion.database import IDLE, build_database
from pratfall.motion.database_file import save_database
from pratfall.motion.default_database import default_database
from pratfall.storage import PathLike, check_writable, checked_suffix, plain_name, sparing_inputs

NO_STANDING = "no clip stands still for a second, so actors will shuffle when they stop"


def save_default_motion(out: PathLike) -> None:
    """Write the database that a world uses when it is given none, as the web package needs it."""
    path = checked_path("out", out)
    checked_suffix(path, "motion database", [".pfmotion"])
    check_writable(path)
    save_database(default_database(), path)


@sparing_inputs()
def build_motion(
    paths: PathLike | Iterable[PathLike],
    out: PathLike,
    *,
    bone_map: PathLike | None = None,
    non_commercial: bool = False,
) -> dict[str, Any]:
    """Write the database `out`, and return the report that docs/capture.md describes."""
    given = paths if isinstance(paths, Iterable) and not isinstance(paths, str) else [paths]
    files = list(dict.fromkeys(file for path in given for file in _motion_files(checked_path("path", path))))
    check_writable(checked_path("out", out))
    if plain_name(out).suffix.lower() in (*READERS, ".asf", ".csv"):
        raise PratfallError(
            f"{out}: that is the name of a clip. Give the database one that ends in .pfmotion."
        )
    own_map, tables = read_bone_map(bone_map), ClipTables()
    rows = [tables.row_for(file) for file in files]
    made: dict[str, tuple[Path, Prepared]] = {}
    skipped = []
    with progress.task("Reading clips", len(files)) as advance:
        for file, row in zip(files, rows, strict=True):
            for result in import_file(file, row, own_map, non_commercial):
                if isinstance(result, PratfallError):
                    skipped.append({"file": str(file), "reason": str(result)})
                else:
                    made[_free_name(result.clip.name, file, made)] = file, result
            advance(1)
    if not made:
        raise PratfallError(
            "\n  ".join(["no clip could be used:", *(each["reason"] for each in skipped[:20])])
        )
    with progress.task("Building the database"), blaming(str(out)):
        database = build_database([replace(prepared.clip, name=name) for name, (_, prepared) in made.items()])
    save_database(database, out)
    warnings = [f"skipped {each['reason']}" for each in skipped]
    warnings += [f"{file}: {doubt}" for file, prepared in made.values() for doubt in prepared.doubts]
    warnings += [] if (database.motions.frames["tags"] >> IDLE & 1).any() else [NO_STANDING]
    return {
        "file": str(out),
        "frames": len(database.motions.frames),
        "clips": [
            {"name": name, "file": str(file), **describe(prepared)} for name, (file, prepared) in made.items()
        ],
        "skipped": skipped,
        "non_commercial": any(credit.non_commercial for credit in database.credits),
        "warnings": warnings,
    }


def describe(prepared: Prepared) -> dict[str, Any]:
    clip = prepared.clip
    found = {"rig": prepared.family, "units": prepared.units, "up": prepared.up, "notes": prepared.notes}
    return {
        "duration": round(len(clip.rotations) * TICK, 2),
        "tags": sorted(clip.tags),
        **found,
        **asdict(clip.credit),
    }


def _motion_files(path: Path) -> list[Path]:
    if not path.exists():
        raise PratfallError(f"{path}: there is no such file or folder")
    # By their parts, since Windows would sort paths without regard to case, and build another database.
    files = sorted(_clips_under(path), key=lambda file: file.parts) if path.is_dir() else [path]
    if not files:
        raise PratfallError(f"{path}: it holds no clip. Valid: {', '.join(READERS)}, gzipped or not.")
    return files


def _clips_under(folder: Path) -> Iterator[Path]:
    for parent, _, names in os.walk(folder):
        # macOS leaves a "._" file beside each one in a zip.
        yield from (
            Path(parent, name)
            for name in names
            if name[0] != "." and plain_name(name).suffix.lower() in READERS
        )


def _free_name(name: str, file: Path, taken: dict[str, Any]) -> str:
    """The clip's own, or else that after its folder's, or else with a number too."""
    longer = f"{file.absolute().parent.name}/{name}"
    numbered = (f"{longer} {number}" for number in range(2, len(taken) + 3))
    return next(each for group in ((name, longer), numbered) for each in group if each not in taken)
