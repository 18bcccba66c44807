"""Write docs/api.md from the public names' signatures and docstrings: `python tools/write_api.py`."""

import dataclasses
import inspect
import re
from collections.abc import Iterator
from pathlib import Path

import pratfall

PAGE = Path(__file__).parents[1] / "docs/api.md"
OPENING = """# API reference

These are all the public names, each an attribute of `pratfall`. Everything in the subpackages may change.
Units are metres, kilograms, seconds and radians, unless a name ends in `_degrees`.
Bad input raises `PratfallError`.
"""


def called(name: str, function: object) -> str:
    """Without its types, which an editor shows."""
    signature = inspect.signature(function)
    given = [each for each in signature.parameters.values() if each.name != "self"]
    bare = [each.replace(annotation=each.empty) for each in given]
    return f"{name}{signature.replace(parameters=bare, return_annotation=signature.empty)}"


def described(thing: object) -> str:
    text = " ".join((thing.__doc__ or "").split())
    return re.sub(r"docs/(\w+)\.md", r"[\1](\1.md)", text)


def members(kind: type) -> Iterator[tuple[str, object]]:
    for name, member in inspect.getmembers(kind):
        if name.startswith("_"):
            continue
        if isinstance(member, property):
            yield name, member
        elif inspect.isfunction(member) or inspect.ismethod(member):
            yield called(name, member), member


def table(rows: list[tuple[str, object]]) -> str:
    lines = "".join(f"| `{name}` | {described(thing)} |\n" for name, thing in rows)
    return f"| | |\n|---|---|\n{lines}"


def page() -> str:
    public = {name: getattr(pratfall, name) for name in pratfall.__all__}
    functions = [(called(name, each), each) for name, each in public.items() if not inspect.isclass(each)]
    parts = [OPENING, "## Functions\n", table(functions)]
    for name, kind in public.items():
        if inspect.isclass(kind):
            parts += [f"## {name}\n", f"{_made(name, kind)}{described(kind)}\n"]
            if rows := list(members(kind)):
                parts.append(table(rows))
    return "\n".join(parts)


def _made(name: str, kind: type) -> str:
    if name in ("Gate", "LiveVisemes", "Mods", "SnapshotBuffer", "World", "WorldRules"):  # users make these
        return f"`{called(name, kind)}`\n\n"
    fields = [each.name for each in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else []
    shown = [f"`{each}`" for each in fields or getattr(kind, "_fields", ()) if not each.startswith("_")]
    return f"Fields: {', '.join(shown)}.\n\n" if shown else ""


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
