"""Reads a Wavefront OBJ's faces, with the colours and pictures of its materials."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pratfall.errors import PratfallError
from pratfall.formats.folders import file_beside
from pratfall.formats.pictures import picture_beside
from pratfall.formats.toml import blaming
from pratfall.maths.arrays import Floats, Ints
from pratfall.model.mesh import Material
from pratfall.storage import PathLike, read_text

LARGEST, MOST_LIBRARIES, MOST_MATERIALS = 1e9, 64, 64


@dataclass(frozen=True, eq=False)
class Faces:
    material: Material
    vertices: Ints  # (triangle, 3)
    uvs: Floats | None  # (triangle, 3, 2), v downwards as in glTF


@dataclass(frozen=True, eq=False)
class ObjFile:
    positions: Floats
    groups: tuple[Faces, ...]  # one for each material
    warnings: tuple[str, ...]


def read_obj(path: PathLike, materials: bool = True) -> ObjFile:
    rows: dict[str, list[list[float]]] = {"v": [], "vt": []}
    corners: dict[str, list[tuple[int, int]]] = defaultdict(list)
    libraries: dict[str, None] = {}
    warnings: list[str] = []
    material = ""
    for number, line in enumerate(read_text(path).replace("\\\n", " ").splitlines(), 1):
        kind, *words = line.partition("#")[0].split() or [""]
        try:
            if kind in rows:
                x, y, z = map(float, [*words, *["0"] * (kind == "vt") * 2][:3])
                rows[kind].append([x, y, z])
            elif kind == "f":
                face = [_corner(word, len(rows["v"]), len(rows["vt"])) for word in words]
                corners[material] += [face[k] for last in range(2, len(face)) for k in (0, last - 1, last)]
        except ValueError:
            raise PratfallError(f"{path}: line {number} is no valid {kind!r} line: {line[:60]!r}") from None
        if kind == "usemtl" and materials:
            material = " ".join(words)
        elif kind == "mtllib" and materials:
            libraries[" ".join(words)] = None
    positions, uvs = np.reshape(rows["v"], (-1, 3)), np.reshape(rows["vt"], (-1, 3))[:, :2] * (1, -1) + (0, 1)
    with blaming(str(path)):
        if not any(corners.values()):
            raise PratfallError("it has no faces")
        if not all((np.abs(each) < LARGEST).all() for each in (positions, uvs)):
            raise PratfallError(f"it holds NaN, infinity or a number over {LARGEST:g}")
        if len(libraries) > MOST_LIBRARIES or len(corners) > MOST_MATERIALS:
            raise PratfallError(
                f"it has over {MOST_MATERIALS} materials, or {MOST_LIBRARIES} libraries of them"
            )
    groups, found = [], dict[str, Material]()
    for name in libraries:
        found |= _library(Path(path), name, corners.keys() - found.keys(), warnings)
    for name, listed in corners.items():
        if listed:
            vertices, places = np.reshape(listed, (-1, 3, 2)).transpose(2, 0, 1)
            groups.append(
                Faces(found.get(name, Material()), vertices, uvs[places] if places.min() >= 0 else None)
            )
    return ObjFile(positions, tuple(groups), tuple(warnings))


def _corner(word: str, vertices: int, uvs: int) -> tuple[int, int]:
    vertex, uv, *_ = (word + "/").split("/")
    return _index(vertex, vertices), _index(uv, uvs) if uv else -1


def _index(word: str, count: int) -> int:
    """A negative one counts back from the last so far."""
    index = int(word) - 1 if int(word) > 0 else count + int(word)
    if not 0 <= index < count:
        raise ValueError
    return index


def _library(owner: Path, name: str, wanted: set[str], warnings: list[str]) -> dict[str, Material]:
    try:
        text = read_text(file_beside(owner, name))
    except PratfallError as error:
        warnings.append(f"{error}; its materials are left out")
        return {}
    sections: dict[str, dict[str, list[str]]] = {}
    section: dict[str, list[str]] = {}
    for kind, *words in filter(None, map(str.split, text.splitlines())):
        if kind == "newmtl":
            section = sections[" ".join(words)] = {}
        section[kind] = words
    materials = {}
    for title, keys in (each for each in sections.items() if each[0] in wanted):
        words = keys.get("map_Kd", [])
        # Options, which start with a dash, come before the file's name.
        file = " ".join(words[-1:] if words and words[0].startswith("-") else words)
        texture = picture_beside(owner, file, warnings) if file else None
        materials[title] = Material(title, colour_from(keys.get("Kd") if texture is None else None), texture)
    return materials


def colour_from(words: list[str] | None) -> tuple[float, float, float]:
    """White unless they are three numbers."""
    try:
        red, green, blue = np.nan_to_num([float(word) for word in words or ()]).clip(0, 1).tolist()
    except ValueError:
        return 1.0, 1.0, 1.0
    return red, green, blue
