"""`pratfall convert`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import pratfall
from pratfall.cli.output import AsJson, BoneMap, file_lines, note_lines, show


def convert(
    source: Annotated[Path, Argument(metavar="IN", help="A model, a clip, a take or a policy.")],
    out: Annotated[
        Path,
        Argument(
            metavar="OUT",
            help="For a model .glb, .vrm or .xml; for motion .bvh or .vrma; for a policy .onnx.",
        ),
    ],
    bone_map: BoneMap = None,
    profile: Annotated[Path | None, Option(help="How to rig the model.")] = None,
    scale: Annotated[float | None, Option(help="The metres in one of the model's units.")] = None,
    author: Annotated[str | None, Option(help="To name in a VRM, after the model's own.")] = None,
    khr_physics: Annotated[
        bool, Option("--khr-physics", help="Add the draft KHR_physics_rigid_bodies to a GLB.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Write a model with its ragdoll, or motion retargeted to the reference skeleton."""
    report = pratfall.convert_file(
        source, out, bone_map=bone_map, profile=profile, scale=scale, author=author, khr_physics=khr_physics
    )
    show(report, (note_lines(report) if "clips" in report else []) + file_lines(report["files"]), as_json)
