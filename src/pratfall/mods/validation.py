"""Automatic validation of a package, and then the moderation gate."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from pratfall import progress
from pratfall.assets.licences import objection
from pratfall.bake.clipping import LIMIT, worst_corner
from pratfall.errors import PratfallError
from pratfall.maths.arrays import Pixels
from pratfall.mods import pictures
from pratfall.mods.findings import VERSION, Finding, save_report
from pratfall.mods.moderation.gate import CHECKS, Gate
from pratfall.mods.package import Files, Package
from pratfall.wardrobe.catalogue import Item, credit_of
from pratfall.wardrobe.entry import Entry
from pratfall.wardrobe.garment import ENTRY, garment_of, read_contents, read_entry
from pratfall.wardrobe.layer import Cloth
from pratfall.wardrobe.validation import RULES, Contents

OF_THE_MESH = (*RULES, "clipping")
UNSTATED = ("", "unknown")


def report_on(package: Package, gate: Gate | None, folder: Path | None = None) -> dict[str, Any]:
    """It is `valid` if it keeps the rules, and `cleared` if it has also passed every check of the gate."""
    found = {}
    with progress.task("Checking the items", len(package.files)) as advance:
        for name, files in package.files.items():
            found[name] = list(findings(files, gate))
            advance(1)
    every = [(name, each) for name, own in found.items() for each in own]
    report = {
        "version": VERSION,
        "hash": package.hash,
        "mod": package.mod,
        "items": list(found),
        "valid": all(each.passes for _, each in every if each.check not in CHECKS),
        "cleared": all(each.passes for _, each in every),
        "checks": [
            {"item": name, "check": e.check, "result": e.result, "detail": e.detail} for name, e in every
        ],
    }
    shown = {
        name: {f"{e.check}, {title}": pixels for e in own for title, pixels in e.pictures.items()}
        for name, own in found.items()
    }
    return report if folder is None else report | {"page": save_report(report, shown, folder)}


def failures(report: dict[str, Any]) -> str:
    return "; ".join(
        "{item}: {check}: {detail}".format(**row) for row in report["checks"] if row["result"] == "failed"
    )


def findings(files: Files, gate: Gate | None) -> Iterator[Finding]:
    yield from _of_terms(read_entry(files[ENTRY]))
    try:
        contents = read_contents(files)
    except PratfallError as error:
        yield Finding("format", "failed", str(error))
        yield from (
            Finding(check, "not run", "its files cannot be read") for check in (*OF_THE_MESH, *CHECKS[:3])
        )
        return
    yield Finding("format", "passed")
    problems = {check: rule(contents) for check, rule in RULES.items()}
    for check, problem in problems.items():
        yield (
            Finding(check, "failed", problem, {"item": _picture(contents, check)})
            if problem
            else Finding(check, "passed")
        )
    if any(problems.values()):
        yield from (Finding(check, "not run", "it cannot be worn") for check in ("clipping", *CHECKS[:3]))
        return
    garment = garment_of(contents)
    with np.errstate(all="ignore"):
        share, form, layers = worst_corner(Cloth(contents.entry, garment))
    detail = f"the body shows through {share:.2%} of it on the worst body"
    yield (
        Finding("clipping", "passed", detail)
        if share < LIMIT
        else Finding("clipping", "failed", detail, {"in red": pictures.clipping(form, layers)})
    )
    if gate is None:
        yield from (Finding(check, "not run", "no gate was given") for check in CHECKS[:3])
    else:
        yield from gate.findings(
            pictures.textures(garment), pictures.turntable(Item(contents.entry, garment), garment)
        )


def _picture(contents: Contents, check: str) -> Pixels:
    texture = contents.levels[0].material.texture
    return texture if check == "texture" and texture is not None else pictures.alone(contents.file.stage)


def _of_terms(entry: Entry) -> Iterator[Finding]:
    lacking = [
        key
        for key in ("source", "author", "licence")
        if getattr(entry.provenance, key).strip().lower() in UNSTATED
    ]
    yield (
        Finding("provenance", "failed", f"give its {' and '.join(lacking)}")
        if lacking
        else Finding("provenance", "passed")
    )
    reason = objection(credit_of(entry))
    yield Finding("licence", "failed" if reason else "passed", reason or entry.provenance.licence)
