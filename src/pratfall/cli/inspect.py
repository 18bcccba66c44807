"""`pratfall inspect`."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import pratfall
from pratfall.cli.output import AsJson, show


def inspect(
    file: Annotated[Path, Argument(help="A model, a take, a clip, a motion database, a scene or a garment.")],
    plot: Annotated[Path | None, Option(help="A PNG to write of a motion database's coverage.")] = None,
    as_json: AsJson = False,
) -> None:
    """Say what is in a file."""
    facts = pratfall.inspect_file(file, plot=plot)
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
        elif key == "coverage":
            yield from _plot(value)
        elif isinstance(value, list) and value and isinstance(value[0], dict):
            yield f"{label}: {len(value)}"
            yield from ("  " + ", ".join(f"{name} {part}" for name, part in row.items()) for row in value)
        elif key != "warnings":
            yield f"{label}: {(', '.join(map(str, value)) or 'none') if isinstance(value, list) else value}"
