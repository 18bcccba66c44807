"""Reads PMD into PMX's terms."""

import math
import re
from typing import Any

import numpy as np

from pratfall.formats.binary import Cursor
from pratfall.formats.mmd import tables
from pratfall.formats.mmd.tables import FOUR, THREE, Bone, Ik, IkLink, Material, Morph, Tables, fixed_text
from pratfall.maths.arrays import Records

NAME = ("name", "S20")
VERTEX = [("position", THREE), ("normal", THREE), ("uv", "<f4", 2), ("bones", "<i2", 2), ("weight", "u1", 2)]
MATERIAL = [
    ("diffuse", FOUR),
    ("shine", FOUR),
    ("ambient", THREE),
    ("toon", "u1"),
    ("edge", "u1"),
    ("corners", "<u4"),
    NAME,
]
BONE = [NAME, ("parent", "<i2"), ("tail", "<i2"), ("kind", "u1"), ("other", "<i2"), ("position", THREE)]
OFFSET = np.dtype([("index", "<u4"), ("values", THREE)])
COPIES = 5  # the kind of bone that takes all of another's rotation
SHARES = 9  # the kind that takes a percentage of another's rotation
TWISTS = 8  # the kind that turns only about the line to its tail
KNEE = "ひざ"  # in the name of a knee's bone
KNEE_LIMITS = ((-math.pi, 0.0, 0.0), (math.radians(-0.5), 0.0, 0.0))  # rad about each axis: least, then most
SPHERE_MODES = {".sph": 1, ".spa": 2}
OWN_TOON = re.compile(r"toon(0[1-9]|10)\.bmp", re.IGNORECASE)


def parse_pmd(data: bytes) -> Tables:
    file = Cursor(data)
    _, version, name, comment = file.values("3sf20s256s")
    vertices, corners = _vertices(file.table("the vertices", VERTEX)), file.table("the faces", "<u2")
    paints, rows = file.table("the materials", MATERIAL), file.table("the bones", BONE, "H")
    bones = [_bone(row, rows) for row in rows]
    for place in range(file.count("the IK chains", 11, "H")):
        _read_chain(file, bones, place)
    morphs = [_morph(file) for _ in range(file.count("the morphs", 25, "H"))]
    file.table("the display frames", "<u2", "B")
    frames = len(file.table("the display frames", "S50", "B"))
    file.table("the display frames", "S3")
    # The file may end before any of the rest.
    if file.left and file.value("B"):
        file.skip(276 + 20 * (len(bones) + len(morphs[1:])) + 50 * frames)
    names = file.take(min(1000, file.left))
    toons = [fixed_text(names[at : at + 100]) for at in range(0, 1000, 100)]
    materials = [_material(index, row, toons) for index, row in enumerate(paints)]
    bodies = _named(file, "the rigid bodies", tables.BODY, [NAME, ("bone", "<i2"), *tables.BODY_FIELDS])
    joints = _named(file, "the joints", tables.JOINT, [NAME, ("bodies", "<i4", 2), *tables.JOINT_FIELDS])
    if bones:
        places = np.array([bone.position for bone in bones], np.float32)
        bodies["position"] += places[np.where(bodies["bone"] < len(bones), bodies["bone"], 0).clip(0)]
    mesh = vertices, corners[: len(corners) // 3 * 3].reshape(-1, 3).astype(np.int64), materials
    head = "pmd", version, fixed_text(name), fixed_text(comment)
    return Tables(*head, *mesh, bones, _on_vertices(morphs), bodies, joints, [], {})


def _vertices(stored: Records) -> Records:
    vertices = np.zeros(len(stored), tables.VERTEX)
    for field in ("position", "normal", "uv"):
        vertices[field] = stored[field]
    first = stored["weight"][:, 0].clip(0, 100) / 100
    vertices["kind"], vertices["bones"][:, :2] = tables.BDEF2, stored["bones"]
    vertices["weights"][:, :2] = np.c_[first, 1 - first]
    return vertices


def _material(index: int, row: np.void, toons: list[str]) -> Material:
    paths = {
        SPHERE_MODES.get(path[-4:].lower(), 0): path for path in fixed_text(row["name"]).split("*")[::-1]
    }
    colours, mode = (tuple(row["diffuse"].tolist()), tuple(row["ambient"].tolist())), max(paths)
    toon: str | int = ""
    if (number := int(row["toon"])) < len(toons):
        toon = number if not toons[number] or OWN_TOON.fullmatch(toons[number]) else toons[number]
    return Material(
        f"material {index}",
        *colours,
        colours[0][3] < 1,
        paths.get(0, ""),
        int(row["corners"]),
        tuple(np.roll(row["shine"], -1).tolist()),
        bool(row["edge"]),
        sphere=paths[mode] if mode else "",
        sphere_mode=mode,
        toon=toon,
    )


def _bone(row: np.void, rows: Records) -> Bone:
    bone = Bone(fixed_text(row["name"]), tuple(row["position"].tolist()), int(row["parent"]))
    if row["kind"] == TWISTS and 0 < row["tail"] < len(rows):
        with np.errstate(all="ignore"):
            axis = tuple((rows[row["tail"]]["position"] - row["position"]).tolist())
        return bone._replace(flags=tables.FIXED_AXIS, fixed_axis=axis)
    append = {COPIES: (int(row["other"]), 1.0), SHARES: (int(row["tail"]), int(row["other"]) / 100)}
    if row["kind"] not in append:
        return bone
    return bone._replace(layer=2**16, flags=tables.APPENDS_ROTATION, append=append[int(row["kind"])])


def _read_chain(file: Cursor, bones: list[Bone], place: int) -> None:
    """Chains are solved in the order of their table, and before any bone that copies."""
    owner, effector, count, iterations, step = file.values("2HBHf")
    known = [bone for bone in file.values(f"{count}H") if bone < len(bones)]
    links = tuple(IkLink(bone, KNEE_LIMITS if KNEE in bones[bone].name else None) for bone in known)
    if owner < len(bones):
        ik, flags = Ik(effector, iterations, 4 * step, links), bones[owner].flags | tables.HAS_IK
        bones[owner] = bones[owner]._replace(layer=1 + place, flags=flags, ik=ik)


def _morph(file: Cursor) -> Morph:
    name, count, _ = file.values("20sIB")
    return Morph(fixed_text(name), tables.VERTEX_MORPH, file.rows(OFFSET, count))


def _on_vertices(morphs: list[Morph]) -> list[Morph]:
    """The first is no morph: it lists the vertices that the others index."""
    found = []
    for morph in morphs[1:]:
        offsets = morph.offsets[morph.offsets["index"] < len(morphs[0].offsets)]
        offsets["index"] = morphs[0].offsets["index"][offsets["index"]]
        found.append(morph._replace(offsets=offsets))
    return found


def _named(file: Cursor, part: str, kind: np.dtype[np.void], layout: list[Any]) -> Records:
    stored = file.table(part, layout) if file.left else np.zeros(0, layout)
    rows = np.zeros(len(stored), kind)
    rows["name"] = [fixed_text(name) for name in stored["name"]]
    for field in (stored.dtype.names or ())[1:]:
        rows[field] = stored[field]
    return rows
