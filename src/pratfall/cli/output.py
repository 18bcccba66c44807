"""What the commands print: one JSON document, or lines for a person to read."""

import json
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
BoneMap = Annotated[Path | None, typer.Option("--map", help="A TOML file that names a rig's bones.")]


def show(document: Mapping[str, Any], lines: Iterable[str], as_json: bool) -> None:
    for warning in document.get("warnings", ()):
        print(f"warning: {warning}", file=sys.stderr)
    print(json.dumps(document, indent=2) if as_json else "\n".join(lines))


def event_lines(report: Mapping[str, Any]) -> list[str]:
    return [f"{e['time']:6.2f} s  {e['actor']}: {e['kind'].replace('_', ' ')}" for e in report["events"]]


def note_lines(report: Mapping[str, Any]) -> list[str]:
    return [f"{clip['name']}: {'; '.join(clip['notes'])}" for clip in report["clips"] if clip["notes"]]


def file_lines(paths: Iterable[object]) -> list[str]:
    return [f"Wrote {path}" for path in paths]
