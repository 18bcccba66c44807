"""`pratfall wear review`."""

import getpass
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option, Typer

import pratfall
from pratfall.cli.mods import Home, report_lines
from pratfall.cli.output import AsJson, file_lines, show
from pratfall.errors import PratfallError

if TYPE_CHECKING:
    from pratfall import Mods

app = Typer(help="Look at the packages that wait for a person, and decide on them.", no_args_is_help=True)

Package = Annotated[str, Argument(help="A package's hash, or at least eight digits from its start.")]
SHORTEST = 8


@app.command("list")
def list_packages(
    mods: Home = Path("mods"),
    state: Annotated[str, Option(help="private, proposed, approved, rejected, revoked or all.")] = "proposed",
    as_json: AsJson = False,
) -> None:
    """List the queue, oldest first."""
    wanted: Any = None if state == "all" else state
    rows = pratfall.Mods(mods).approvals.listed(wanted)
    show(
        {"packages": rows},
        ["{hash:.12}  {state:9} {name}".format(**row) for row in rows] or ["There are none."],
        as_json,
    )


@app.command()
def view(
    package: Package,
    mods: Home = Path("mods"),
    out: Annotated[Path, Option(help="The folder for its page.")] = Path("review"),
    as_json: AsJson = False,
) -> None:
    """Write a page of a package's checks, textures and turntables, and print its history."""
    digest = _whole_hash(home := pratfall.Mods(mods), package)
    page, report, history = (
        home.view(digest, out),
        home.approvals.report(digest),
        home.approvals.history(digest),
    )
    lines = [*report_lines({k: v for k, v in report.items() if k != "page"}), *map("  ".join, history)]
    show(
        report | {"page": page, "history": [each._asdict() for each in history]},
        [*lines, *file_lines([page])],
        as_json,
    )


def _deciding(state: Literal["approved", "rejected", "revoked"]) -> Callable[..., None]:
    def decide(
        package: Package,
        mods: Home = Path("mods"),
        by: Annotated[str | None, Option(help="Who decides. By default, this account's name.")] = None,
        note: Annotated[str, Option(help="Why, for the audit trail.")] = "",
        as_json: AsJson = False,
    ) -> None:
        digest = _whole_hash(home := pratfall.Mods(mods), package)
        home.approvals.decide(digest, state, by=by or getpass.getuser(), note=note)
        show({"hash": digest, "state": state}, [f"{digest} is {state}"], as_json)

    return decide


def _whole_hash(mods: "Mods", start: str) -> str:
    found = [row["hash"] for row in mods.approvals.listed() if row["hash"].startswith(start.lower())]
    if len(found) != 1 or len(start) < SHORTEST:
        raise PratfallError(
            f"give at least {SHORTEST} digits of one package's hash: {len(found)} start with {start!r}"
        )
    return found[0]


app.command("approve", help="Let everyone see a package that has cleared the gate.")(_deciding("approved"))
app.command("reject", help="Turn a package down.")(_deciding("rejected"))
app.command("revoke", help="Take an approval back.")(_deciding("revoked"))
