"""Writes the files that are derived from the Python source: the web package's tables, and the JSON Schema."""

import ast
import json
from importlib import import_module
from pathlib import Path
from typing import Any

import msgspec

from pratfall.assets.tables import table
from pratfall.face.shapes import UNITS
from pratfall.formats.gltf.makeup_schema import Character
from pratfall.model import wire
from pratfall.model.humanoid import HIT_GROUPS
from pratfall.model.skills import SKILLS
from pratfall.motion.feet import REFERENCE_OFFSETS

ROOT = Path(__file__).resolve().parents[1]
# The web package reads these modules' constants by their own names, so that each number has one home.
SHARED = (
    *("control.muscles", "control.reflexes.grab", "control.state", "maths.chance", "model.tracking"),
    *("motion.contacts", "motion.matching", "motion.database", "motion.frames", "motion.search"),
    *("rigging.rig", "sim.core.status", "sim.ragdolls.api", "sim.ragdolls.hits", "sim.verbs.jumping"),
)


def derived() -> dict[Path, Any]:
    return {
        ROOT / "web/src/lib/tables.json": {
            "policies": {name: skill.ends for name, skill in SKILLS.items()},
            "delays": table("control.reflexes", "delays"),
            "hitGroups": HIT_GROUPS,
            "referenceOffsets": REFERENCE_OFFSETS.round(9).tolist(),
            "wire": {kind: wire.names(kind) for kind in ("items", "colours", "patterns", "eyes", "decals")},
            "units": UNITS,
            "palette": table("wardrobe", "palette")["colours"],
        },
        ROOT / "web/src/lib/constants.json": {name.split(".")[-1]: _constants(name) for name in SHARED},
        ROOT / "docs/character.schema.json": {
            "$schema": "https://json-schema.org/draft/2020-12/schema",
            **msgspec.json.schema(Character),
        },
    }


def _constants(name: str) -> dict[str, Any]:
    """The numbers and names, and the tuples of them, that a module itself defines."""
    module = import_module(f"pratfall.{name}")
    body = ast.parse(Path(module.__file__).read_text("utf-8")).body
    targets = (target for each in body if isinstance(each, ast.Assign) for target in each.targets)
    names = (node.id for target in targets for node in ast.walk(target) if isinstance(node, ast.Name))
    values = {name: getattr(module, name) for name in names if not name.startswith("_")}
    return {name: value for name, value in values.items() if _is_plain(value)}


def _is_plain(value: object) -> bool:
    return all(map(_is_plain, value)) if isinstance(value, tuple) else isinstance(value, int | float | str)


def text_of(value: Any, depth: int, indent: str = "") -> str:
    """A line for each entry, down to that depth."""
    if not (depth and isinstance(value, dict) and value):
        return json.dumps(value, ensure_ascii=False)
    lines = (f'{indent}  "{key}": {text_of(each, depth - 1, indent + "  ")}' for key, each in value.items())
    return "{\n" + ",\n".join(lines) + f"\n{indent}}}"


if __name__ == "__main__":
    for path, content in derived().items():
        path.write_text(text_of(content, 4) + "\n", "utf-8")
