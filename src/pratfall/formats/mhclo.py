"""Reads MakeHuman's clothes and hair: an OBJ whose vertices are each tied to three of the base mesh's."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from pratfall.errors import PratfallError
from pratfall.formats.folders import file_beside
from pratfall.formats.obj import Faces, colour_from, read_obj
from pratfall.formats.pictures import picture_beside
from pratfall.maths.arrays import Floats, Ints
from pratfall.model.mesh import Material
from pratfall.storage import PathLike, read_text

BASE_VERTICES = 19158  # of the mesh hm08
METRES_PER_UNIT = 0.1
LARGEST_TIE = 1000


@dataclass(frozen=True, eq=False)
class Proxy:
    anchors: Ints  # (vertex, 3) in the base mesh
    shares: Floats  # (vertex, 3)
    offsets: Floats  # (vertex, 3), in the file's units
    gauges: dict[int, tuple[int, int, float]]  # by axis: two of the base's vertices, and their span as made
    faces: Faces
    notes: dict[str, str]  # such as "author" and "license"
    warnings: tuple[str, ...]

    def on(self, base: Floats) -> Floats:
        """Its vertices on a base mesh that is in metres."""
        scale = np.full(3, METRES_PER_UNIT)
        for axis, (first, second, span) in self.gauges.items():
            scale[axis] = abs(base[first, axis] - base[second, axis]) / span
        return np.asarray(np.einsum("vk,vki->vi", self.shares, base[self.anchors]) + self.offsets * scale)


def read_mhclo(path: PathLike) -> Proxy:
    notes: dict[str, str] = {}
    rows, gauges, section = [], {}, ""
    for number, line in enumerate(read_text(path).splitlines(), 1):
        key, *words = line.lstrip("# \t").split() or [""]
        try:
            if line.lstrip().startswith("#") or not key:
                _note_comment(notes, line, key, words)
            elif key.isdigit() and section == "verts":
                rows.append(_tie([key, *words]))
            elif key in ("verts", "delete_verts", "weights"):
                section = key
            elif key in ("x_scale", "y_scale", "z_scale"):
                first, second, span = words
                gauges["xyz".index(key[0])] = _vertex(first), _vertex(second), max(1e-6, float(span))
            elif not key.isdigit():
                notes[key] = " ".join([notes.get(key, "")] * (key == "tag") + words)
        except ValueError:
            raise PratfallError(f"{path}: line {number} cannot be read: {line[:60]!r}") from None
    if notes.get("basemesh", "hm08") != "hm08" or "obj_file" not in notes or not rows:
        raise PratfallError(f"{path}: it must have basemesh hm08, an obj_file and verts")
    mesh, ties = read_obj(file_beside(Path(path), notes["obj_file"]), materials=False), np.array(rows)
    if not (np.abs(ties[:, 3:]) < LARGEST_TIE).all():
        raise PratfallError(f"{path}: a tie's weight or offset is not finite, or is over {LARGEST_TIE}")
    if len(ties) != len(mesh.positions):
        raise PratfallError(
            f"{path}: it must tie each of {len(mesh.positions)} vertices, and ties {len(ties)}"
        )
    warnings: list[str] = []
    faces = replace(mesh.groups[0], material=_material(Path(path), notes.get("material"), warnings))
    return Proxy(ties[:, :3].astype(int), ties[:, 3:6], ties[:, 6:], gauges, faces, notes, tuple(warnings))


def _note_comment(notes: dict[str, str], line: str, key: str, words: list[str]) -> None:
    if (name := key.lower().rstrip(":")) in ("author", "license"):
        notes.setdefault(name, " ".join(words))
    elif "released as CC0" in line:
        notes.setdefault("license", "CC0-1.0")


def _vertex(word: str) -> int:
    if not 0 <= int(word) < BASE_VERTICES:
        raise ValueError
    return int(word)


def _tie(words: list[str]) -> list[float]:
    if len(words) == 1:
        return [*[_vertex(words[0])] * 3, 1, 0, 0, 0, 0, 0]
    if len(words) != 9:
        raise ValueError
    return [*map(_vertex, words[:3]), *map(float, words[3:])]


def _material(owner: Path, name: str | None, warnings: list[str]) -> Material:
    if name is None:
        return Material()
    try:
        file = file_beside(owner, name)
        keys = {key: words for key, *words in filter(None, map(str.split, read_text(file).splitlines()))}
    except PratfallError as error:
        warnings.append(f"{error}; its material is left out")
        return Material()
    picture = " ".join(keys.get("diffuseTexture", ()))
    texture = picture_beside(file, picture, warnings) if picture else None
    return Material(file.stem, colour_from(keys.get("diffuseColor")), texture)
