"""Fetches clips from a data set's own home, with a clip table that holds their cuts and their credit."""

import csv
import io
import re
import zlib
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import Any
from zipfile import ZipFile, ZipInfo

from pratfall import progress
from pratfall.assets.remote_zip import remote_zip
from pratfall.assets.tables import table
from pratfall.errors import PratfallError, checked_path, unknown_name
from pratfall.formats.csv import read_table
from pratfall.motion.capture.licences import credit_of
from pratfall.storage import PathLike, check_writable, most_unpacked, replacing

CUTS = "frame_cuts.csv"
PLAIN_STYLE = "neutral"
SAFE_NAME = re.compile(r"\w[\w. -]*")


def fetch_motion(
    name: str, out: PathLike, *, clips: Sequence[str] = (), url: str | None = None
) -> dict[str, Any]:
    """Get `clips` of the set `name` into the folder `out`, from `url` if a mirror is given.

    A choice is a clip's name or the part before its underscore (a style or a subject), and may hold `*`.
    """
    sets, folder = table("motion.capture", "sets"), checked_path("out", out)
    name = str(name).lower()
    if name not in sets:
        raise PratfallError(unknown_name("data set", name, sets))
    check_writable(folder / "clips.csv")
    with remote_zip(url or sets[name]["url"], folder) as archive:
        members = {PurePosixPath(info.filename).name: info for info in archive.infolist()}
        members = {file: info for file, info in members.items() if SAFE_NAME.fullmatch(file)}
        wanted = _chosen(members, [clips] if isinstance(clips, str) else clips or sets[name]["chosen"])
        skeletons = {f"{file.partition('_')[0].lower()}.asf" for file in wanted}
        needed = [file for file in members if file.lower() in {*skeletons, CUTS}] + wanted
        missing = [file for file in needed if not _is_whole(folder / file, members[file])]
        with progress.task(f"Fetching {name}", sum(members[file].file_size for file in missing)) as advance:
            for file in missing:
                _extract(archive, members[file], folder / file, advance)
    cuts = next((folder / file for file in needed if file.lower() == CUTS), None)
    _write_table(folder / "clips.csv", wanted, name, cuts)
    return {"folder": str(folder), "clips": wanted, "fetched": len(missing), "credit": credit_of(name).credit}


def _chosen(members: dict[str, ZipInfo], choices: Sequence[str]) -> list[str]:
    stems = {file: file.rpartition(".")[0] for file in members if file.lower().endswith((".bvh", ".amc"))}
    wanted = set()
    for choice in choices:
        patterns = choice.lower(), choice.lower() + "_*"
        found = {
            file for file, stem in stems.items() if any(fnmatchcase(stem.lower(), each) for each in patterns)
        }
        if not found:
            raise PratfallError(
                unknown_name("choice", choice, sorted({s.partition("_")[0] for s in stems.values()}))
            )
        wanted |= found
    return sorted(wanted)


def _is_whole(path: Path, member: ZipInfo) -> bool:
    return (
        path.is_file()
        and path.stat().st_size == member.file_size
        and zlib.crc32(path.read_bytes()) == member.CRC
    )


def _extract(archive: ZipFile, member: ZipInfo, path: Path, advance: progress.Advance) -> None:
    if member.file_size > (most := most_unpacked(member.compress_size)):
        raise PratfallError(f"{member.filename} would unpack to more than {most >> 20} MiB")
    content = io.BytesIO()
    with archive.open(member) as source:
        while block := source.read(2**20):
            advance(content.write(block))
    with replacing(path) as scratch:
        scratch.write_bytes(content.getvalue())


def _write_table(path: Path, files: list[str], name: str, cuts_file: Path | None) -> None:
    """Rows that are there already, which the user may have edited, are kept."""
    rows = {cells.get("file", ""): cells for _, cells in read_table(path, "file")} if path.exists() else {}
    cuts = (
        {cells.get("style_name", "").lower(): cells for _, cells in read_table(cuts_file, "style_name")}
        if cuts_file
        else {}
    )
    credit = credit_of(name)
    for file in files:
        row = {"file": file, "source": credit.source, "licence": credit.licence, "credit": credit.credit}
        style, _, code = file.rpartition(".")[0].lower().rpartition("_")
        if style in cuts:
            ends = {"start": cuts[style].get(f"{code}_start", ""), "end": cuts[style].get(f"{code}_stop", "")}
            row |= {key: frame for key, frame in ends.items() if frame.isdecimal()}
            row["style"] = "" if style == PLAIN_STYLE else style
        rows.setdefault(file, row)
    columns = dict.fromkeys(
        ["file", "tags", "style", "start", "end", *(key for row in rows.values() for key in row)]
    )
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file_out:
        writer = csv.DictWriter(file_out, list(columns))
        writer.writeheader()
        writer.writerows(rows.values())
