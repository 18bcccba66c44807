"""`pratfall render`."""

import re
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

import pratfall
from pratfall.cli.output import AsJson, file_lines, show


def render(
    file: Annotated[Path, Argument(help="A model or a take.")],
    out: Annotated[Path, Option(help="A .png turntable or filmstrip, or a .webp, .gif or .mp4.")],
    overlay: Annotated[list[str] | None, Option(help="skeleton or colliders. Repeat it for both.")] = None,
    size: Annotated[str | None, Option(help="Of each frame in pixels, such as 768x432.")] = None,
    actor: Annotated[str | None, Option(help="The name of the actor to follow, or a place from 0.")] = None,
    start: Annotated[float | None, Option(help="In seconds.")] = None,
    end: Annotated[float | None, Option(help="In seconds.")] = None,
    angle_degrees: Annotated[float | None, Option(help="0 looks from +Z, and 90 from +X.")] = None,
    frames: Annotated[int | None, Option(help="In a turntable or filmstrip.")] = None,
    close_up: Annotated[str | None, Option(help="A bone for a turntable to show, such as head.")] = None,
    rate: Annotated[float | None, Option(help="Frames a second.")] = None,
    quality: Annotated[int | None, Option(help="From 1 to 100.")] = None,
    as_json: AsJson = False,
) -> None:
    """Draw a model or a take."""
    warnings = pratfall.render_file(
        file,
        out,
        overlays=overlay or (),
        size=None if size is None else _pixels(size),
        actor=int(actor) if actor and actor.isdecimal() else actor,
        start=start,
        end=end,
        angle_degrees=angle_degrees,
        frames=frames,
        close_up=close_up,
        rate=rate,
        quality=quality,
    )
    show({"files": [str(out)], "warnings": warnings}, file_lines([out]), as_json)


def _pixels(size: str) -> tuple[int, int]:
    if not (found := re.fullmatch(r"(\d{1,6})[xX×](\d{1,6})", size.strip())):
        raise BadParameter(f"{size!r} is not a width and a height, such as 768x432", param_hint="--size")
    return int(found[1]), int(found[2])
