"""Reads an optional part of a file, leaving out only what is wrong with it."""

from typing import Any, TypeVar, get_args, get_origin

import msgspec

Kind = TypeVar("Kind", bound=msgspec.Struct)
MOST_WARNINGS = 8
DAMAGED_ANIMATION = "an animation is left out"  # begins its warning


def usable_part(found: Any, kind: type[Kind], where: str, warnings: list[str]) -> Kind | None:
    """A field that is wrong takes its default, and an entry that cannot is left out. Each gives a warning."""
    faults: list[str] = []
    part: Kind | None = _converted(found, kind, where, faults)
    warnings += faults[:MOST_WARNINGS]
    return part


def _converted(found: Any, kind: Any, where: str, faults: list[str]) -> Any:
    try:
        return msgspec.convert(found, kind, strict=False)
    except msgspec.ValidationError as error:
        fault = f"{where} is left out: {error}"
    inner = next((each for each in (kind, *get_args(kind)) if _is_struct(each)), None)
    if get_origin(kind) is list and isinstance(found, list):
        rows = (_converted(row, get_args(kind)[0], f"{where}[{k}]", faults) for k, row in enumerate(found))
        # An empty entry keeps the place of one that others may refer to.
        blank = inner() if inner and not any(f.required for f in msgspec.structs.fields(inner)) else None
        return [each for row in rows if (each := blank if row is None else row) is not None]
    if get_origin(kind) is dict and isinstance(found, dict):
        named = {
            key: _converted(row, get_args(kind)[1], f"{where}.{key}", faults) for key, row in found.items()
        }
        return {key: row for key, row in named.items() if row is not None}
    if inner and isinstance(found, dict) and get_origin(kind) is not list:
        fields, own = msgspec.structs.fields(inner), list[str]()
        values = {
            each.name: _converted(found[key], each.type, f"{where}.{key}".lstrip("."), own)
            for each in fields
            if (key := each.encode_name) in found
        }
        if all(values.get(each.name) is not None for each in fields if each.required):
            faults += own
            return inner(**{name: value for name, value in values.items() if value is not None})
    faults.append(fault)
    return None


def _is_struct(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, msgspec.Struct)
