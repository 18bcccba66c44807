"""What the commands print: one JSON document, or lines for a person to read."""

import json
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
BoneMap = Annotated[Path | None, typer.Option("--map", help="A TOML file that names a rig's bones.")]


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        print(f"warning: {warning}", file=sys.stderr)


def show(document: Mapping[str, Any], lines: Iterable[str], as_json: bool) -> None:
    warn(document.get("warnings", ()))
    print(json.dumps(document, indent=2) if as_json else "\n".join(lines))


def event_lines(report: Mapping[str, Any]) -> list[str]:
    """Harmless bumps are left to the report."""
    lines = []
    for event in report["events"]:
        detail = f" on the {event['bone']}, damage {event['damage']:g}" if event["kind"] == "hit" else ""
        if not detail or event["damage"]:
            lines.append(
                f"{event['time']:6.2f} s  {event['actor']}: {event['kind'].replace('_', ' ')}{detail}"
            )
    return lines


def note_lines(report: Mapping[str, Any]) -> list[str]:
    return [f"{clip['name']}: {'; '.join(clip['notes'])}" for clip in report["clips"] if clip["notes"]]


def file_lines(paths: Iterable[object]) -> list[str]:
    return [f"Wrote {path}" for path in paths]
