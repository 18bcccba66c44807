"""`pratfall convert`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

import pratfall
from pratfall.cli.output import AsJson, BoneMap, file_lines, note_lines, show


def convert(
    source: Annotated[Path, Argument(metavar="IN", help="A clip, an animated glTF or a take.")],
    out: Annotated[Path, Argument(metavar="OUT", help="The file to write (.bvh).")],
    bone_map: BoneMap = None,
    as_json: AsJson = False,
) -> None:
    """Write motion as BVH, cleaned and retargeted to the reference skeleton."""
    report = pratfall.convert_file(source, out, bone_map=bone_map)
    show(report, note_lines(report) + file_lines(clip["file"] for clip in report["clips"]), as_json)
