"""`pratfall district`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import pratfall
from pratfall.cli.output import AsJson, file_lines, show


def district(
    out: Annotated[Path, Option(help="The file to write (.glb).")],
    count: Annotated[int, Option(min=1, max=64, help="Outfits, which are the first of people().")] = 12,
    seed: Annotated[int, Option(help="Picks the people.")] = 0,
    theme: Annotated[str, Option(help="Such as winter or police.")] = "street",
    motion: Annotated[Path | None, Option(help="The world's motion database, if it has its own.")] = None,
    as_json: AsJson = False,
) -> None:
    """Bake outfits and walking loops for drawing a far crowd by instancing."""
    pratfall.save_district(pratfall.people(count, seed, theme=theme), out, motion=motion)
    show({"files": [str(out)], "outfits": count}, file_lines([out]), as_json)
