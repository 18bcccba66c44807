"""`pratfall inspect`."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any

from typer import Argument

import pratfall
from pratfall.cli.output import AsJson, show


def inspect(
    file: Annotated[Path, Argument(help="A model, a take, a clip, a motion database or a scene.")],
    as_json: AsJson = False,
) -> None:
    """Say what is in a file."""
    facts = pratfall.inspect_file(file)
    show(facts, _lines(facts), as_json)


def _lines(facts: Mapping[str, Any]) -> Iterator[str]:
    for key, value in facts.items():
        label = key.replace("_", " ")
        if key == "humanoid":
            yield f"{label}: {len(value)} bones"
        elif isinstance(value, list) and value and isinstance(value[0], dict):
            yield f"{label}: {len(value)}"
            yield from ("  " + ", ".join(f"{name} {part}" for name, part in row.items()) for row in value)
        elif key != "warnings":
            yield f"{label}: {(', '.join(map(str, value)) or 'none') if isinstance(value, list) else value}"
