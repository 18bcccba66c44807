"""JSON as the engine reads and writes it."""

import json
import math
import re
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np

from pratfall.errors import PratfallError
from pratfall.formats.toml import blaming
from pratfall.storage import read_bytes, replacing

Layout = TypeVar("Layout")

DEEPEST = 64
_ESCAPE = re.compile(r"\\(u[dD][89a-fA-F]..|.)")
_SHORT_ESCAPES = {"b": r"\u0008", "f": r"\u000c"}  # which it refuses


def read_document(path: Path, schema: str, newest: int = 1) -> dict[str, Any]:
    data = read_bytes(path)
    with blaming(str(path)):
        document = parsed(data)
        if not isinstance(document, dict) or document.get("schema") != schema:
            raise PratfallError(f"its schema must be {schema!r}")
        if isinstance(version := document.get("format_version"), bool) or version not in range(1, newest + 1):
            raise PratfallError(f"its format_version is {version!r}, and this release reads 1 to {newest}")
    return document


def write_document(path: Path, document: object) -> None:
    data = encoded(document)
    with replacing(path) as scratch:
        scratch.write_bytes(data)


def converted(document: object, layout: type[Layout]) -> Layout:
    try:
        return msgspec.convert(document, layout)
    except msgspec.ValidationError as error:
        raise PratfallError(str(error).replace("`$.", "`")) from None


def parsed(data: bytes) -> Any:
    try:
        text = data.decode()
        if text.startswith("\ufeff"):
            raise PratfallError("it has a byte-order mark: save it as UTF-8 without one")
        if refused := [each for each in _ESCAPE.findall(text) if each in _SHORT_ESCAPES or len(each) > 1]:
            raise PratfallError(f"the escape \\{refused[0]} is not allowed")
        document = json.loads(text, object_pairs_hook=_table, parse_float=_finite, parse_constant=_finite)
    except (ValueError, RecursionError) as error:
        raise PratfallError(f"not valid JSON in UTF-8: {error}") from None
    level = [document]
    for _ in range(DEEPEST + 1):
        groups = (
            each.values() if isinstance(each, dict) else each
            for each in level
            if isinstance(each, dict | list)
        )
        level = [value for group in groups for value in group]
    if level:
        raise PratfallError(f"it is nested more than {DEEPEST} deep")
    return document


def _table(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for key, value in pairs:
        if key in table:
            raise PratfallError(f"the key {key!r} is repeated")
        table[key] = value
    return table


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise PratfallError(f"{text} is not a finite number")
    return number


def encoded(document: object) -> bytes:
    return (_text(msgspec.to_builtins(document), "") + "\n").encode()


def _text(value: object, indent: str) -> str:
    inner = indent + "  "
    if isinstance(value, dict) and value:
        rows = (f"{inner}{_text(key, inner)}: {_text(part, inner)}" for key, part in value.items())
        return "{\n" + ",\n".join(rows) + f"\n{indent}}}"
    if isinstance(value, list | tuple) and value:
        return "[\n" + ",\n".join(inner + _text(part, inner) for part in value) + f"\n{indent}]"
    if isinstance(value, float):
        return _number(value)
    return _ESCAPE.sub(
        lambda found: _SHORT_ESCAPES.get(found[1], found[0]), json.dumps(value, ensure_ascii=False)
    )


def _number(value: float) -> str:
    if value.is_integer() and abs(value) < 2**53:
        return str(int(value))
    is_single = abs(value) < 1e38 and float(np.float32(value)) == value
    return np.format_float_positional(np.float32(value) if is_single else value, trim="-")
