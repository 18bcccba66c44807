"""Reads one motion file into clips that are ready for a database, or to be played."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

import msgspec

from pratfall.errors import PratfallError, unknown_name
from pratfall.formats.toml import blaming, read_toml
from pratfall.model.clip import Clip
from pratfall.motion.capture.licences import credit_for
from pratfall.motion.capture.played_clips import conform
from pratfall.motion.capture.preparation import Prepared, prepare
from pratfall.motion.capture.reader import read_clips
from pratfall.motion.capture.sidecar import ClipTables, Row
from pratfall.motion.capture.tags import posture_tags, styles_among, tags_from_motion
from pratfall.rigging.bone_names import USED
from pratfall.storage import PathLike

MAP_VERSION = 1


class BoneMap(msgspec.Struct):
    bones: dict[str, str]
    version: int = MAP_VERSION


def read_bone_map(path: PathLike | None) -> dict[str, str]:
    """From VRM 1.0 names to a rig's own."""
    bones = {} if path is None else read_toml(path, BoneMap, MAP_VERSION).bones
    for name in bones:
        if name not in USED:
            raise PratfallError(f"{path}: bones: {unknown_name('key', name, USED)}")
    return bones


def import_file(
    path: Path, row: Row, own_map: Mapping[str, str], non_commercial: bool
) -> list[Prepared | PratfallError]:
    """Each of the file's clips for a database, or why it cannot be used."""

    def tagged(clip: Clip) -> Prepared:
        if clip.floor is not None and not (clip.skeleton.humanoid or own_map):
            raise PratfallError("it moves no bone")
        prepared = prepare(clip, own_map, slice(*row.kept))
        tags = row.tags | posture_tags(prepared.clip) if row.tags else tags_from_motion(prepared.clip)
        styles = styles_among(tags) | row.styles
        return replace(prepared, clip=replace(prepared.clip, tags=tags | row.styles, styles=styles))

    return _each_clip(path, row, non_commercial, tagged)


def playable_clips(path: Path, own_map: Mapping[str, str]) -> list[Prepared | PratfallError]:
    """Each of the file's clips as it is, or why it cannot be used."""
    row = ClipTables().row_for(path)

    def tagged(clip: Clip) -> Prepared:
        prepared = conform(clip, own_map, slice(*row.kept))
        return replace(prepared, clip=replace(prepared.clip, tags=row.tags | row.styles))

    return _each_clip(path, row, True, tagged)


def _each_clip(
    path: Path, row: Row, non_commercial: bool, work: Callable[[Clip], Prepared]
) -> list[Prepared | PratfallError]:
    try:
        clips = read_clips(path)
    except PratfallError as error:
        return [error]
    results: list[Prepared | PratfallError] = []
    for clip in clips:
        try:
            with blaming(f"{path}: {clip.name.partition('/')[2]}" if len(clips) > 1 else str(path)):
                credit = credit_for(clip, path.absolute(), row.stated, non_commercial)
                results.append(work(replace(clip, rate=row.rate or clip.rate, credit=credit)))
        except PratfallError as error:
            results.append(error)
    return results
