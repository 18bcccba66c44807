"""Reads a user's TOML file into typed records. An error names the file, the key and the nearest valid one."""

import math
import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import msgspec
from msgspec import inspect as types

from pratfall.errors import PratfallError, unknown_name
from pratfall.storage import PathLike, read_text

Document = TypeVar("Document", bound=msgspec.Struct)

_DEEP_KEY = re.compile(r"(?:\.[^.,=\n]++){100}")  # tomllib takes the square of its length
_PLAIN_WORDS = {"object": "a table", "array": "a list", "str": "text", "float": "a number"}
_PLAIN_WORDS |= {"int": "a whole number", "bool": "true or false"}


def read_toml(path: PathLike, layout: type[Document], version: int) -> Document:
    """`version` is the newest that `layout` covers. A file that gives none is version 1."""
    document = toml_document(path)
    with blaming(str(path)):
        return converted(document, layout, version)


def toml_document(path: PathLike) -> dict[str, Any]:
    text = read_text(path)
    if _DEEP_KEY.search(text):
        raise PratfallError(f"{path}: a key has over 100 parts")
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise PratfallError(f"{path}: not valid TOML: {error}") from None


def converted(document: dict[str, Any], layout: type[Document], version: int) -> Document:
    if isinstance(document.get("version"), int) and not 1 <= document["version"] <= version:
        raise PratfallError(f"it is version {document['version']!r}, and this release reads up to {version}")
    _check(document, types.type_info(layout), "")
    try:
        return msgspec.convert(document, layout)
    except msgspec.ValidationError as error:
        raise PratfallError(_reworded(str(error))) from None


@contextmanager
def blaming(place: str) -> Iterator[None]:
    """Puts `place` before the message of any refusal in the block."""
    try:
        yield
    except PratfallError as error:
        raise PratfallError(f"{place}: {error}") from None


def _check(value: object, kind: types.Type, place: str) -> None:
    """Finds the misspelt keys and choices. Wrong types are left to msgspec."""
    options = kind.types if isinstance(kind, types.UnionType) else (kind,)
    if isinstance(value, dict) and (
        tables := [each for each in options if isinstance(each, types.StructType)]
    ):
        _check_table(value, tables, place)
    elif isinstance(value, list):
        item = kind.item_type if isinstance(kind, types.ListType) else types.AnyType()
        for index, entry in enumerate(value):
            _check(entry, item, f"{place}[{index}]")
    elif isinstance(value, float) and not math.isfinite(value):
        raise PratfallError(f"{place}: must be finite, not {value}")
    elif isinstance(options[0], types.LiteralType) and value not in options[0].values:
        raise PratfallError(f"{place}: {unknown_name('choice', value, map(str, options[0].values))}")


def _check_table(table: dict[str, Any], kinds: list[types.StructType], place: str) -> None:
    tag, where = kinds[0].tag_field, f"{place}: " if place else ""
    if tag in table:
        if not (tagged := [kind for kind in kinds if kind.tag == table[tag]]):
            raise PratfallError(
                f"{place}.{tag}: {unknown_name('choice', table[tag], (str(k.tag) for k in kinds))}"
            )
        kinds = tagged
    fields = {field.name: field.type for kind in kinds for field in kind.fields}
    fields |= {tag: types.StrType()} if tag else {}
    for key, value in table.items():
        if key not in fields:
            raise PratfallError(where + unknown_name("key", key, fields))
        _check(value, fields[key], f"{place}.{key}" if place else key)


def _reworded(message: str) -> str:
    problem, _, place = message.partition(" - at `$.")
    problem = problem.replace(" | null", "").replace("Object missing required field", "missing the key")
    problem = re.sub(r"`(\w+)`", lambda word: _PLAIN_WORDS.get(word[1], repr(word[1])), problem)
    problem = problem[0].lower() + problem[1:]
    return f"{place.rstrip('`')}: {problem}" if place else problem
