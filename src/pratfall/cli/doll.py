"""`pratfall doll assemble` and `place`."""

import math
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

import pratfall
from pratfall.cli.output import AsJson, file_lines, show

app = Typer(help="Make a character from loose rigid parts.", no_args_is_help=True)


class Pivots(StrEnum):
    balls = "balls"
    nodes = "nodes"


class Tree(StrEnum):
    contact = "contact"
    anatomical = "anatomical"


@app.command()
def assemble(
    file: Annotated[Path, Argument(help="A GLB of loose parts.")],
    name: Annotated[str, Option(help="The character's.")],
    out: Annotated[Path, Option(help="The project's folder.")],
    material: Annotated[int, Option(help="The slot that is kept.")] = 0,
    all_materials: Annotated[bool, Option("--all-materials", help="Keep every slot.")] = False,
    contact_gap: Annotated[float, Option(help="Metres within which two boxes touch.")] = 0.02,
    min_height: Annotated[float, Option(help="Of the standing body, in metres.")] = 1.40,
    max_height: float = 2.05,
    max_depth: float = 0.50,
    max_width: float = 0.90,
    max_foot_gap: Annotated[float, Option(help="From its lowest point to y = 0.")] = 0.05,
    largest_ball: Annotated[float, Option(help="The radius that a joint's ball must be under.")] = 0.04,
    pivots: Annotated[Pivots, Option(help="nodes keeps whole meshes and their origins.")] = Pivots.balls,
    tree: Annotated[Tree, Option(help="anatomical gives a skeleton with real limits.")] = Tree.contact,
    body_code: Annotated[
        int | None, Option(help="0 to 255, in each part's id. By default, from the name.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Find the standing body, joint it, and write its character, meshes and bind-pose report."""
    report = pratfall.assemble_doll(
        file,
        name,
        out,
        material=None if all_materials else material,
        contact_gap=contact_gap,
        min_height=min_height,
        max_height=max_height,
        max_depth=max_depth,
        max_width=max_width,
        max_foot_gap=max_foot_gap,
        largest_ball=largest_ball,
        pivots=pivots.value,
        tree=tree.value,
        body_code=body_code,
    )
    summary = "Kept {meshes} meshes as {parts} parts of {triangles} triangles, and left out {outliers} meshes"
    show(report, [summary.format(**report), *file_lines([report["character"], report["report"]])], as_json)


@app.command()
def place(
    character: Annotated[Path, Argument(help="A .jarvigcharacter.")],
    level: Annotated[Path, Option(help="A .jarviglevel in its project, which may be new.")],
    at: Annotated[tuple[float, float, float], Option(help="What is added to its root.")] = (0.0, 0.0, 0.0),
    facing_degrees: float = 0.0,
    as_json: AsJson = False,
) -> None:
    """Give a level a player start for a character."""
    report = pratfall.place_doll(character, level, at=at, facing=math.radians(facing_degrees))
    show(report, file_lines(report.values()), as_json)
