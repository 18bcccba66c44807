"""`pratfall wear new`, `check`, `pack` and `add`."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

import pratfall
from pratfall.cli.output import AsJson, file_lines, show

Home = Annotated[Path, Option("--mods", help="The folder of the lockfile, the store and the approvals.")]
GateFile = Annotated[Path | None, Option("--gate", help="A TOML file that sets up the moderation gate.")]
Report = Annotated[Path | None, Option(help="A folder for a page with pictures of what failed.")]


def new(
    name: Annotated[str, Argument(help="Its id, such as my_mod:wear/my_tee.")],
    out: Annotated[Path, Option(help="The folder to write the item in.")],
    like: Annotated[str, Option(help="The item of ours to start from.")] = "wear/tee",
    author: str = "unknown",
    licence: Annotated[str, Option(help="Such as CC0-1.0.")] = "unknown",
    fabric: Annotated[Path | None, Option(help="A picture to print on it.")] = None,
    fabric_size: Annotated[float, Option(help="The width of that picture on the cloth, in metres.")] = 0.25,
    as_json: AsJson = False,
) -> None:
    """Start a mod's item as a copy of one of ours."""
    entry = pratfall.new_item(
        name, out, like=like, author=author, licence=licence, fabric=fabric, fabric_size=fabric_size
    )
    show(entry, [f"Wrote {entry['id']} in {out}"], as_json)


def check(
    path: Annotated[Path, Argument(help="A package, an item's folder, or a folder of those.")],
    gate: GateFile = None,
    report: Report = None,
    as_json: AsJson = False,
) -> None:
    """Validate items. It exits with 1 if they are not valid, or do not clear a gate that was given."""
    found = pratfall.check_items(path, gate=pratfall.Gate(gate) if gate else None, report=report)
    show(found, report_lines(found), as_json)
    raise Exit(int(not found["cleared" if gate else "valid"]))


def pack(
    folders: Annotated[list[Path], Argument(help="Items' folders, or folders of those.")],
    out: Annotated[Path, Option(help="The package to write (.pfwear).")],
    as_json: AsJson = False,
) -> None:
    """Validate one mod's items and write them as a package."""
    found = pratfall.pack_items(folders, out)
    show(found, [*file_lines([out]), f"Its hash is {found['hash']}"], as_json)


def add(
    package: Annotated[str, Argument(help="A package's file, or its hash.")],
    mods: Home = Path("mods"),
    source: Annotated[list[str] | None, Option(help="A folder or an address to fetch a hash from.")] = None,
    gate: GateFile = None,
    report: Report = None,
    as_json: AsJson = False,
) -> None:
    """Validate a package, store it and lock its mod to it. If it clears the gate, it awaits review."""
    found = pratfall.Mods(mods, source or ()).add(
        package, gate=pratfall.Gate(gate) if gate else None, report=report
    )
    show(
        found,
        [*report_lines(found), f"Locked {found['mod']} to {found['hash']}, which is {found['state']}"],
        as_json,
    )


def report_lines(report: Mapping[str, Any]) -> Iterator[str]:
    for name in report["items"]:
        yield name
        yield from (
            "  {check:11} {result:8} {detail}".format(**row).rstrip()
            for row in report["checks"]
            if row["item"] == name
        )
    yield from file_lines([report["page"]] if "page" in report else [])
