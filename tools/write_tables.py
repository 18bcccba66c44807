"""Writes the files that are derived from the Python source: the web package's tables, and the JSON Schema."""

import json
from pathlib import Path
from typing import Any

import msgspec

from pratfall.assets.tables import table
from pratfall.control.actions import EASINGS
from pratfall.face.shapes import UNITS
from pratfall.formats.gltf.makeup_schema import Character
from pratfall.model import wire
from pratfall.model.tracking import ACTION_RANGES, OBSERVATION_COUNT
from pratfall.motion.feet import REFERENCE_OFFSETS

ROOT = Path(__file__).resolve().parents[1]


def derived() -> dict[Path, Any]:
    gains = table("control", "gains")
    return {
        ROOT / "web/src/lib/tables.json": {
            "gains": {name: gains[name] for name in ("stagger", "fall")},
            "observations": OBSERVATION_COUNT,
            "actions": {"ranges": _plain(ACTION_RANGES), "easings": _plain(EASINGS)},
            "delays": {"stagger": table("control.reflexes", "delays")["seconds"]["stagger"]},
            "referenceOffsets": REFERENCE_OFFSETS.round(9).tolist(),
            "wire": {kind: wire.names(kind) for kind in ("items", "colours", "patterns", "eyes", "decals")},
            "units": UNITS,
            "palette": table("wardrobe", "palette")["colours"],
        },
        ROOT / "docs/character.schema.json": {
            "$schema": "https://json-schema.org/draft/2020-12/schema",
            **msgspec.json.schema(Character),
        },
    }


def _plain(values: Any) -> list[float]:
    return list(values.astype(float).round(6).tolist())


def text_of(value: Any, depth: int, indent: str = "") -> str:
    """A line for each entry, down to that depth."""
    if not (depth and isinstance(value, dict) and value):
        return json.dumps(value, ensure_ascii=False)
    lines = (f'{indent}  "{key}": {text_of(each, depth - 1, indent + "  ")}' for key, each in value.items())
    return "{\n" + ",\n".join(lines) + f"\n{indent}}}"


if __name__ == "__main__":
    for path, content in derived().items():
        path.write_text(text_of(content, 4) + "\n", "utf-8")
