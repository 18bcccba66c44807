"""The clip table: a CSV beside a folder's clips that gives their tags, cuts, frame rates and credit."""

import math
import re
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path

from pratfall.errors import PratfallError
from pratfall.formats.csv import read_table
from pratfall.formats.toml import blaming
from pratfall.storage import note_input, plain_name

NAMES = ("clips.csv", "index.csv")  # that a clip table may have, in the order in which they are tried
VERSION = 1  # the newest `table_version` that can be read
LEVELS = 3  # a clip's own folder and those above it, in which a table is looked for


@dataclass(frozen=True)
class Row:
    tags: frozenset[str] = frozenset()
    styles: frozenset[str] = frozenset()
    kept: tuple[int | None, int | None] = (None, None)  # frames of the file
    rate: float | None = None
    stated: dict[str, str] = field(default_factory=dict)  # source, licence and credit


class ClipTables:
    """Reads each table once."""

    def __init__(self) -> None:
        self._folders: dict[Path, dict[str, Row]] = {}

    def row_for(self, clip_file: Path) -> Row:
        file = clip_file.absolute()
        for folder in file.parents[:LEVELS]:
            if folder not in self._folders:
                self._folders[folder] = _read_folder(folder)
            name = _key(file.relative_to(folder).as_posix())
            for key in (
                name,
                name.rpartition(".")[0],
                plain_name(file).name.lower(),
                plain_name(file).stem.lower(),
            ):
                if key in self._folders[folder]:
                    return self._folders[folder][key]
        return Row()


def _read_folder(folder: Path) -> dict[str, Row]:
    for table in (folder / name for name in NAMES):
        note_input(table)
        if table.is_file():
            rows = {}
            for line, cells in read_table(table, "file"):
                with blaming(f"{table}: line {line}"):
                    rows[_key(cells.get("file", ""))] = _row(cells)
            return rows
    return {}


def _key(name: str) -> str:
    # macOS spells accents in file names as separate characters.
    name = unicodedata.normalize("NFC", name)
    return name.replace("\\", "/").lower().removeprefix("./").removesuffix(".gz")


def _row(cells: dict[str, str]) -> Row:
    if (version := _number(cells, "table_version") or VERSION) > VERSION:
        raise PratfallError(f"it is version {version:g}, and this release reads up to {VERSION}")
    tags, styles = (frozenset(re.findall(r"[\w-]+", cells.get(key, "").lower())) for key in ("tags", "style"))
    start, end, rate = (_number(cells, key) for key in ("start", "end", "rate"))
    if rate == 0 or not all(re.fullmatch(r"\d+([.,]00?)?", cells.get(key, "0")) for key in ("start", "end")):
        raise PratfallError("start and end are whole frames, and rate is more than 0")
    cells = {"licence": cells["license"], **cells} if "license" in cells else cells
    stated: dict[str, str] = {key: cells[key] for key in ("source", "licence", "credit") if key in cells}
    return Row(
        tags, styles, (None if start is None else int(start), None if end is None else int(end)), rate, stated
    )


def _number(cells: dict[str, str], key: str) -> float | None:
    if key not in cells:
        return None
    # A comma before three digits could be a decimal point or could mark thousands.
    if not re.fullmatch(r"\d+(\.\d*|,\d{1,2})?([eE][-+]?\d+)?", cells[key]) or math.isinf(
        value := float(cells[key].replace(",", "."))
    ):
        raise PratfallError(f"{key} must be a plain number, such as 1200 or 29.97, not {cells[key]!r}")
    return value
