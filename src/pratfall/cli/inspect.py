"""`pratfall inspect`."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import pratfall
from pratfall.cli.output import AsJson, show

MOST_NAMES = 16


def inspect(
    file: Annotated[Path, Argument(help="A model, a take, a clip, a motion database, a scene or a garment.")],
    plot: Annotated[Path | None, Option(help="A PNG to write of a motion database's coverage.")] = None,
    profile: Annotated[Path | None, Option(help="A profile that says how to rig a model.")] = None,
    write_profile: Annotated[
        Path | None, Option(help="A starting profile to write, such as hero.vrm.profile.toml.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Say what is in a file."""
    facts = pratfall.inspect_file(file, plot=plot, profile=profile, write_profile=write_profile)
    show(facts, _lines(facts), as_json)


def _plot(grid: Mapping[str, Any]) -> Iterator[str]:
    yield "coverage by turn rate (degrees/s) and speed (m/s); . is under 1 s of motion, + under 5 s, # more"
    for rate, row in reversed(list(zip(grid["turn_rates_degrees"], grid["seconds"], strict=True))):
        yield f"{rate:6.0f} |" + "".join(
            2 * " .+#"[(seconds > 0) + (seconds >= 1) + (seconds >= 5)] for seconds in row
        )
    yield " " * 8 + "".join(f"{speed:<4g}" if speed % 1 == 0 else " " * 4 for speed in grid["speeds"][::2])


def _lines(facts: Mapping[str, Any]) -> Iterator[str]:
    for key, value in facts.items():
        label = key.replace("_", " ")
        if key == "humanoid":
            yield f"{label}: {len(value)} bones"
            yield from (f"  {role}: {name}" for role, name in value.items())
        elif key == "terms":
            stated = (
                f"{name.replace('_', ' ')} {part}"
                for name, part in value.items()
                if name != "stated" and part not in (None, "", ())
            )
            yield f"{label}: {'; '.join(stated) or 'none stated'}"
        elif key == "approximated":
            yield from (f"{label}: {note}" for note in value)
        elif key in ("morphs", "expressions") and len(value) > MOST_NAMES:
            yield f"{label}: {', '.join(value[:MOST_NAMES])} and {len(value) - MOST_NAMES} more"
        elif key == "coverage":
            yield from _plot(value)
        elif isinstance(value, list) and value and isinstance(value[0], dict):
            yield f"{label}: {len(value)}"
            yield from ("  " + ", ".join(f"{name} {part}" for name, part in row.items()) for row in value)
        elif key != "warnings":
            yield f"{label}: {(', '.join(map(str, value)) or 'none') if isinstance(value, list) else value}"
