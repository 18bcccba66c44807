"""The public functions by which a modder starts, checks and packs items."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec

from pratfall.bake.items import fabric_note, printed
from pratfall.errors import PratfallError, checked_number, checked_path
from pratfall.formats.pictures import read_picture
from pratfall.mods.moderation.gate import Gate, checked_gate
from pratfall.mods.package import SUFFIX, open_package, packed
from pratfall.mods.validation import failures, report_on
from pratfall.storage import PathLike, check_writable, checked_suffix, replacing, sparing_inputs
from pratfall.tailoring.finishing import finished
from pratfall.tailoring.stock import cloth_of, pieces_of
from pratfall.wardrobe.catalogue import check_mod_id, find_item
from pratfall.wardrobe.contents import describe_entry
from pratfall.wardrobe.entry import entry_from
from pratfall.wardrobe.garment import ENTRY, Garment, save_item


@sparing_inputs()
def new_item(
    name: str,
    out: PathLike,
    *,
    like: str = "wear/tee",
    author: str = "unknown",
    licence: str = "unknown",
    fabric: PathLike | None = None,
    fabric_size: float = 0.25,
) -> dict[str, Any]:
    """Start the item `my_mod:wear/my_tee` in a new folder, as a copy of one of ours. Returns its entry.

    `fabric` is a picture to print on it, `fabric_size` metres wide.
    """
    folder, model, size = (
        checked_path("out", out),
        find_item(like),
        checked_number("fabric_size", fabric_size, 0.01, 10),
    )
    if isinstance(model.source, Garment):
        raise PratfallError(f"like must be one of Pratfall's own items, not {like}")
    picture = None if fabric is None else checked_path("fabric", fabric)
    terms = {"source": f"Pratfall's {like} (Apache-2.0)", "author": author, "licence": licence}
    entry = entry_from(
        msgspec.to_builtins(model.entry) | {"id": name, "provenance": terms | fabric_note(picture)}
    )
    check_mod_id(entry.id)
    check_writable(folder / ENTRY)
    if (folder / ENTRY).exists():
        raise PratfallError(f"{folder}: it holds an item already")
    if picture is None:
        garment = cloth_of(model).garment
    else:
        pixels = read_picture(picture)
        garment = finished(
            entry, [printed(each, pixels, size) for each in pieces_of(entry, model.source)], model.source
        )
    return describe_entry(save_item(entry, garment, folder)) | {"folder": str(folder)}


@sparing_inputs()
def check_items(
    path: PathLike, *, gate: Gate | None = None, report: PathLike | None = None
) -> dict[str, Any]:
    """Validate a package, an item's folder, or a folder of those. `report` is a folder for a page."""
    folder = None if report is None else checked_path("report", report)
    if folder:
        check_writable(folder / "index.html")
    return report_on(open_package(checked_path("path", path)), checked_gate(gate), folder)


@sparing_inputs()
def pack_items(folders: PathLike | Sequence[PathLike], out: PathLike) -> dict[str, Any]:
    """Write one mod's items as a package, if they are valid. Returns the check's report, with its `file`."""
    checked_suffix(out, "package", [SUFFIX])
    check_writable(out)
    package = packed(
        [
            checked_path("folder", each)
            for each in (folders if isinstance(folders, list | tuple) else [folders])
        ]
    )
    if not (report := report_on(package, None))["valid"]:
        raise PratfallError(f"{out} was not written: {failures(report)}")
    with replacing(out) as scratch:
        scratch.write_bytes(package.data)
    return report | {"file": str(Path(out))}
