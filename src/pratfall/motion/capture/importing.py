"""Reads one motion file into clips that are ready for a database."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import msgspec

from pratfall.errors import PratfallError, unknown_name
from pratfall.formats.toml import blaming, read_toml
from pratfall.model.clip import Clip
from pratfall.motion.capture.licences import credit_for
from pratfall.motion.capture.preparing import Prepared, prepare
from pratfall.motion.capture.reading import read_clips
from pratfall.motion.capture.sidecar import Row
from pratfall.motion.capture.tagging import posture_tags, styles_among, tags_from_motion
from pratfall.rigging.naming import USED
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
    """Each of the file's clips, or why it cannot be used."""
    try:
        clips = read_clips(path)
    except PratfallError as error:
        return [error]
    results: list[Prepared | PratfallError] = []
    for clip in clips:
        try:
            with blaming(f"{path}: {clip.name.partition('/')[2]}" if len(clips) > 1 else str(path)):
                results.append(_import_clip(clip, path, row, own_map, non_commercial))
        except PratfallError as error:
            results.append(error)
    return results


def _import_clip(
    clip: Clip, path: Path, row: Row, own_map: Mapping[str, str], non_commercial: bool
) -> Prepared:
    credit = credit_for(clip, path.absolute(), row.stated, non_commercial)
    prepared = prepare(replace(clip, rate=row.rate or clip.rate, credit=credit), own_map, slice(*row.kept))
    tags = row.tags | posture_tags(prepared.clip) if row.tags else tags_from_motion(prepared.clip)
    tagged = replace(prepared.clip, tags=tags | row.styles, styles=styles_among(tags) | row.styles)
    return replace(prepared, clip=tagged)
