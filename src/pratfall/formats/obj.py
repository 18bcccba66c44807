"""Reads a Wavefront OBJ's faces, with the colours and pictures of its materials."""

from array import array
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pratfall.errors import PratfallError
from pratfall.formats.folders import file_beside
from pratfall.formats.pictures import picture_beside
from pratfall.formats.toml import blaming
from pratfall.maths.arrays import Floats, Ints, Pixels
from pratfall.model.mesh import Material
from pratfall.model.solids import linear_colour
from pratfall.storage import PathLike, read_text

LARGEST = 1e9  # of any number in the file
MOST_LIBRARIES = 64  # of materials
MOST_MATERIALS = 64
MOST_TRIANGLES = 5_000_000
NORMAL_MAPS = ["norm", "map_bump", "bump"]


@dataclass(frozen=True, eq=False)
class Faces:
    material: Material
    vertices: Ints  # (triangle, 3)
    uvs: Floats | None  # (triangle, 3, 2), v downwards as in glTF
    normals: Floats | None = None  # (triangle, 3, 3)


@dataclass(frozen=True, eq=False)
class ObjFile:
    positions: Floats
    groups: tuple[Faces, ...]  # one for each material
    warnings: tuple[str, ...]
    colours: Floats | None  # (vertex, 3) linear RGB, which scanners and sculpting programs add


def read_obj(path: PathLike, materials: bool = True) -> ObjFile:
    rows = {kind: array("d") for kind in ("v", "vt", "vn")}
    corners: dict[str, array[int]] = defaultdict(lambda: array("q"))
    libraries: dict[str, None] = {}
    warnings: list[str] = []
    material, colours, triangles, text = "", array("d"), 0, read_text(path).replace("\\\n", " ")
    too_many = PratfallError(f"{path}: it has over {MOST_TRIANGLES:,} triangles or vertices")
    if max(text.count("\nf "), text.count("\nv ")) > MOST_TRIANGLES:
        raise too_many
    for number, line in enumerate(text.splitlines(), 1):
        kind, *words = line.partition("#")[0].split() or [""]
        try:
            if kind in rows:
                x, y, z = map(float, [*words, *["0"] * (kind == "vt") * 2][:3])
                rows[kind].extend((x, y, z))
                colours.extend(map(float, words[3:6] if kind == "v" and len(words) >= 6 else ()))
            elif kind == "f":
                if (triangles := triangles + len(words) - 2) > MOST_TRIANGLES:
                    raise too_many
                counts = [len(each) // 3 for each in rows.values()]
                face = [_corner(word, *counts) for word in words]
                for last in range(2, len(face)):
                    corners[material].extend(face[0] + face[last - 1] + face[last])
        except (ValueError, OverflowError):
            raise PratfallError(f"{path}: line {number} is no valid {kind!r} line: {line[:60]!r}") from None
        if kind == "usemtl" and materials:
            material = " ".join(words)
        elif kind == "mtllib" and materials:
            libraries[" ".join(words)] = None
    positions, uvs, normals = (np.reshape(each, (-1, 3)) for each in rows.values())
    uvs, painted = uvs[:, :2] * (1, -1) + (0, 1), np.reshape(colours, (-1, 3))
    with blaming(str(path)):
        if not any(corners.values()):
            raise PratfallError("it has no faces")
        if not all((np.abs(each) < LARGEST).all() for each in (positions, uvs, normals, painted)):
            raise PratfallError(f"it holds NaN, infinity or a number over {LARGEST:g}")
        if len(libraries) > MOST_LIBRARIES or len(corners) > MOST_MATERIALS:
            raise PratfallError(
                f"it has over {MOST_MATERIALS} materials, or {MOST_LIBRARIES} libraries of them"
            )
    groups, found = [], dict[str, Material]()
    for name in libraries:
        found |= _library(Path(path), name, corners.keys() - found.keys(), warnings)
    if libraries and not warnings and (missing := sorted(corners.keys() - found.keys() - {""})):
        warnings.append(f"{', '.join(libraries):.100} lacks the materials {', '.join(missing):.200}")
    for name, listed in corners.items():
        if listed:
            vertices, *indices = np.reshape(listed, (-1, 3, 3)).transpose(2, 0, 1)
            extras = (
                own[at] if at.min() >= 0 else None for own, at in zip((uvs, normals), indices, strict=True)
            )
            groups.append(Faces(found.get(name, Material()), vertices, *extras))
    shades = linear_colour((painted / (255 if painted.max(initial=0) > 2 else 1)).clip(0, 1))
    return ObjFile(
        positions, tuple(groups), tuple(warnings), shades if len(shades) == len(positions) else None
    )


def _corner(word: str, vertices: int, uvs: int, normals: int) -> tuple[int, int, int]:
    """Some programs name normals that they have not written."""
    vertex, uv, normal, *_ = (word + "//").split("/")
    return (
        _index(vertex, vertices),
        _index(uv, uvs) if uv else -1,
        _index(normal, normals) if normal and normals else -1,
    )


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
        section[kind.lower()] = words
    materials = {}
    for title, keys in (each for each in sections.items() if each[0] in wanted):
        texture, bumps = (_picture(owner, keys, names, warnings) for names in (["map_kd"], NORMAL_MAPS))
        opacity = colour_from(keys.get("d", [])[-1:] * 3)[0]
        # The same words name a map of heights, which is grey where one of normals is blue.
        is_blue = bumps is not None and bumps[..., 2].mean() > bumps[..., 0].mean() + 40
        materials[title] = Material(
            title,
            colour_from(keys.get("kd") if texture is None else None),
            texture,
            opacity=opacity if 0 < opacity < 1 else None,
            normal_map=bumps[..., :3] if bumps is not None and is_blue else None,
        )
    return materials


def _picture(owner: Path, keys: dict[str, list[str]], names: list[str], warnings: list[str]) -> Pixels | None:
    words = next((keys[name] for name in names if name in keys), [])
    # Options, which start with a dash, come before the file's name.
    file = " ".join(words[-1:] if words and words[0].startswith("-") else words)
    return picture_beside(owner, file, warnings) if file else None


def colour_from(words: list[str] | None) -> tuple[float, float, float]:
    """White unless they are three numbers."""
    try:
        red, green, blue = np.nan_to_num([float(word) for word in words or ()]).clip(0, 1).tolist()
    except ValueError:
        return 1.0, 1.0, 1.0
    return red, green, blue
