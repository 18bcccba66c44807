"""`pratfall person`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

import pratfall
from pratfall import progress
from pratfall.cli.output import AsJson, show
from pratfall.storage import sparing_inputs

Share = Annotated[float | None, Option(help="From 0 to 1.")]


@sparing_inputs()
def person(
    out: Annotated[
        Path, Option(help="The file to write: .glb, .vrm or .xml. With --count, each gets a number.")
    ],
    seed: Annotated[int, Option(help="Draws whatever is left unset.")] = 0,
    height: Annotated[float | None, Option(help="In metres, from 1.4 to 2.1.")] = None,
    feminine: Share = None,
    weight: Share = None,
    muscle: Share = None,
    proportions: Share = None,
    face: Annotated[str | None, Option(help="A preset, such as angular or soft.")] = None,
    outfit: Annotated[
        list[str] | None,
        Option(
            help="An item or a built item's folder, as wear/tee or wear/tee=red,white:stripes. Repeat it."
        ),
    ] = None,
    theme: Annotated[str, Option(help="For an outfit that is drawn, such as winter or police.")] = "street",
    lod: Annotated[
        list[int] | None, Option(help="A level of detail to write, from 0 to 2, in place of all. Repeat it.")
    ] = None,
    unbaked: Annotated[
        bool, Option("--unbaked", help="A mesh for each item, with the traits as morphs.")
    ] = False,
    count: Annotated[int, Option(min=1, max=10_000, help="People to make, from consecutive seeds.")] = 1,
    as_json: AsJson = False,
) -> None:
    """Make a dressed adult, or several."""
    traits = {
        "height": height,
        "feminine": feminine,
        "weight": weight,
        "muscle": muscle,
        "proportions": proportions,
    }
    worn = dict(map(_wish, outfit or ())) or None
    made: list[dict[str, Any]] = []
    with progress.task("Making people", count) as advance:
        for place in range(count):
            file = (
                out if count == 1 else out.parent / f"{out.stem}-{place + 1:0{len(str(count))}}{out.suffix}"
            )
            character = pratfall.person(seed + place, face=face, outfit=worn, theme=theme, **traits)
            character.save(file, lods=lod or None, baked=not unbaked)
            sizes = {"height": round(character.height, 3), "mass": round(character.ragdoll.mass, 1)}
            made.append({"file": str(file), "seed": seed + place, **sizes})
            advance(1)
    show(
        {"people": made},
        ["Wrote {file}: {height:.2f} m, {mass:.0f} kg".format(**each) for each in made],
        as_json,
    )


def _wish(text: str) -> tuple[str, dict[str, Any]]:
    item, _, how = text.partition("=")
    tints, _, pattern = how.partition(":")
    name = pratfall.load_item(item) if (Path(item) / "item.json").is_file() else item
    return name, {"tints": tints.split(",") if tints else [], "pattern": pattern or "plain"}
