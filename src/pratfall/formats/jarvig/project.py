"""A project's folder, and its catalogue of meshes."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from msgspec import Struct

from pratfall.errors import PratfallError
from pratfall.formats.folders import DiskFolder
from pratfall.formats.jarvig.schema import Uuid
from pratfall.formats.jarvig.text import converted, read_document, write_document
from pratfall.formats.toml import blaming
from pratfall.model.mesh import Mesh

CATALOGUE = "Content/Assets/catalog.jarvigassets"


class _Asset(Struct):
    id: Uuid
    name: str
    source: str


class _Catalogue(Struct):
    assets: list[_Asset]


def project_of(file: Path) -> Path:
    """The nearest folder above it with a catalogue, or else with its `Content`, or else its own."""
    folders = file.resolve().parents
    found = [folder for folder in folders if (folder / CATALOGUE).is_file()]
    return [*found, *(folder.parent for folder in folders if folder.name == "Content"), folders[0]][0]


def checked_source(path: str, suffix: str = "") -> str:
    if set(path) & set("\\:\0") or {"", ".", ".."} & set(path.split("/")):
        raise PratfallError(
            f"the path {path!r} must stay in the project, with no . or .. and only / between its parts"
        )
    if not path.endswith(suffix):
        raise PratfallError(f"the path {path!r} must end in {suffix}")
    return path


def file_in(project: Path, path: str, suffix: str = "") -> Path:
    if not (project / checked_source(path, suffix)).resolve().is_relative_to(project.resolve()):
        raise PratfallError(f"the path {path!r} is a link that leaves the project")
    return DiskFolder(project).find(path)


def read_catalogue(path: Path) -> dict[str, dict[str, Any]]:
    """Each entry as it is stored, by its id in lower case."""
    document, entries = read_document(path, "jarvig.assets"), dict[str, dict[str, Any]]()
    with blaming(str(path)):
        for asset, stored in zip(converted(document, _Catalogue).assets, document["assets"], strict=True):
            checked_source(asset.source)
            if entries.setdefault(asset.id.lower(), stored) is not stored:
                raise PratfallError(f"the id {asset.id} is repeated")
    return entries


def write_catalogue(path: Path, entries: Sequence[dict[str, Any]]) -> None:
    write_document(path, {"schema": "jarvig.assets", "format_version": 1, "assets": entries})


def catalogue_entry(
    uuid: str, name: str, source: str, origin: str, meshes: Sequence[Mesh], data: bytes
) -> dict[str, Any]:
    points = np.concatenate([mesh.positions for mesh in meshes])
    return {
        "id": uuid,
        "kind": "mesh",
        "name": name,
        "source": source,
        "external_source": origin,
        "importer": "jarvig.gltf",
        "importer_version": 1,
        # The engine's own algorithm is not known. A mismatch only makes it import the mesh again.
        "source_fingerprint": hashlib.sha256(data).hexdigest()[:16],
        "triangles": sum(len(mesh.triangles) for mesh in meshes),
        "submeshes": len(meshes),
        "bounds_min": points.min(axis=0).tolist(),
        "bounds_max": points.max(axis=0).tolist(),
    }
