"""Reads a table as spreadsheets save it."""

import csv
import io
import unicodedata

from pratfall.errors import PratfallError
from pratfall.storage import PathLike, read_text


def read_table(path: PathLike, key: str) -> list[tuple[int, dict[str, str]]]:
    """Each row's line number and cells. The header is the first row that has the column `key`.

    Columns are named in lower case, cells are trimmed, and empty cells and rows are left out.
    """
    text = unicodedata.normalize("NFC", read_text(path))
    for delimiter in ",;\t|":
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        try:
            header = next(
                (names for row in reader if key in (names := [c.strip().lower() for c in row])), None
            )
            if header and (len(header) > 1 or delimiter == ","):
                rows = [(reader.line_num, _cells(header, row)) for row in reader]
                return [(line, cells) for line, cells in rows if cells]
        except csv.Error as error:
            raise PratfallError(f"{path}: line {reader.line_num}: {error}") from None
    raise PratfallError(f"{path}: no row names the column {key!r}")


def _cells(header: list[str], row: list[str]) -> dict[str, str]:
    return {name: cell.strip() for name, cell in zip(header, row, strict=False) if cell.strip()}
