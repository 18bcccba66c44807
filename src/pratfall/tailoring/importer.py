"""Other people's garments as pieces: GarmentCode patterns, MakeHuman clothes and hair, and plain meshes."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial import KDTree

from pratfall.assets.licences import check_export
from pratfall.body.geometry import strongest_four
from pratfall.body.template import template
from pratfall.errors import PratfallError
from pratfall.formats.garment_code import read_pattern
from pratfall.formats.gltf.reader import read_gltf
from pratfall.formats.gltf.vrm_terms import file_terms
from pratfall.formats.mhclo import read_mhclo
from pratfall.formats.obj import read_obj
from pratfall.formats.toml import blaming
from pratfall.maths.arrays import Floats
from pratfall.maths.topology import averaging, edge_lengths, face_areas, smoothed, welded
from pratfall.model.mesh import Material
from pratfall.model.poser import Poser, meshes_of
from pratfall.model.solids import face_normals, srgb_colour
from pratfall.tailoring import dummy, trims
from pratfall.tailoring.pieces import Piece, facing, joined, merged
from pratfall.tailoring.sewing import sewn
from pratfall.wardrobe.entry import slot_rules
from pratfall.wardrobe.form import chart_form, nearest_skin

MOST_TRIANGLES = 400_000
UNITS = {"m": 1.0, "dm": 0.1, "inches": 0.0254, "cm": 0.01, "mm": 0.001}
ON_THE_BODY = 0.16  # m: the most that half of a garment may be from the skin
LIP = 0.003  # m: the thickness shown at an open edge
STIFFNESS = 0.012  # share of a bend that is taken out in a step


@dataclass(frozen=True, eq=False)
class Imported:
    pieces: list[Piece]
    folds: float = 0.0
    warnings: list[str] = field(default_factory=list)
    notes: dict[str, str] = field(default_factory=dict)  # the file's own word on its author and licence
    is_clothing: bool = True


@dataclass(frozen=True, eq=False)
class _Faces:
    corners: Floats  # (triangle, 3, 3)
    uvs: Floats | None  # (triangle, 3, 2)
    material: Material


def from_pattern(path: Path, layer: int) -> Imported:
    pattern = read_pattern(path)
    with blaming(str(path)):
        return Imported(trims.hemmed(sewn(pattern, layer, STIFFNESS), LIP), folds=1.0)


def from_makehuman(path: Path, _: int) -> Imported:
    proxy, body, shared = read_mhclo(path), chart_form().body, template()
    faces, points = proxy.faces, proxy.on(body.modelled)
    # In the data's own pose the elbows are bent, so it is skinned from there by the nearest skin.
    skin = body.modelled[: shared.skin_count]
    weights = shared.influence[KDTree(skin).query(points, 4)[1]].mean(axis=1)
    firsts, point = welded(points)
    weights = smoothed(weights[firsts], averaging(edge_lengths(points[firsts], point[faces.vertices])), 2)[
        point
    ]
    skinning = strongest_four(weights)
    points = (
        chart_form().stance.blended(*skinning).posed(body.binding.bound(points, faces.vertices, *skinning)[0])
    )
    notes = {
        ours: proxy.notes[theirs]
        for ours, theirs in (("author", "author"), ("licence", "license"))
        if proxy.notes.get(theirs)
    }
    imported = _imported(
        path, [_Faces(points[faces.vertices], faces.uvs, faces.material)], list(proxy.warnings)
    )
    return replace(
        imported,
        notes=notes,
        is_clothing=bool(re.search(r"\b(hat|cap|helmet|hood)s?\b", proxy.notes.get("tag", ""), re.I)),
    )


def from_obj(path: Path, _: int) -> Imported:
    file = read_obj(path)
    groups = [_Faces(file.positions[each.vertices], each.uvs, each.material) for each in file.groups]
    return _imported(path, _on_the_body(path, groups, warnings := list(file.warnings)), warnings)


def from_gltf(path: Path, _: int) -> Imported:
    file, groups = read_gltf(path), []
    check_export(path, (), [(path.name, file_terms(file.document, file.stage))])
    for node, matrix in zip(file.stage.nodes, Poser(file.stage).matrices(None), strict=True):
        for mesh in (mesh for mesh in meshes_of(file.stage, node) if len(mesh.triangles)):
            points = (
                mesh.positions @ matrix[:3, :3].T + matrix[:3, 3] if node.skin is None else mesh.positions
            )
            groups.append(
                _Faces(
                    points[mesh.triangles],
                    None if mesh.uvs is None else mesh.uvs[mesh.triangles],
                    mesh.material,
                )
            )
    warnings = [*file.warnings, *["its own rig is left out"] * bool(file.stage.skins)]
    return _imported(path, _on_the_body(path, groups, warnings), warnings)


def likely_fields(imported: Imported, slot: str | None) -> dict[str, Any]:
    """For its entry. Clothing that goes over the crown has a hood."""
    slot = slot or _likely_slot(imported)
    if slot.startswith("top") and joined(imported.pieces)[0][:, 1].max() > 1.7:
        usual = slot_rules(slot)["usual"]
        return {"slot": slot, "occludes": [*usual["occludes"], "hair"], "hides": [*usual["hides"], "head"]}
    return {"slot": slot}


def _likely_slot(imported: Imported) -> str:
    """By where it is, and by a MakeHuman file's tags."""
    points = joined(imported.pieces)[0]
    low, middle, high = np.percentile(points[:, 1], (0, 50, 100))
    if middle > 1.45 and low > 1.05 and high > 1.68:
        return "hat" if imported.is_clothing else "hair"
    if low > 1.35:
        return "face" if points[:, 2].mean() > 0.07 and middle > 1.49 else "accessory"
    if np.abs(points[:, 0]).min() > 0.35:
        return "hands"
    if points[:, 2].mean() < -0.08:
        return "back"
    return "feet" if high < 0.55 else "legs" if high < 1.2 else "top_inner"


def _on_the_body(path: Path, groups: list[_Faces], warnings: list[str]) -> list[_Faces]:
    """Takes the unit, the up axis and the pose that put it nearest to the skin, for its size."""
    if not groups:
        raise PratfallError(f"{path}: it has no triangles")
    corners = np.concatenate([each.corners for each in groups]).reshape(-1, 3).astype(float)
    some, form, tried = corners[:: len(corners) // 1500 + 1], chart_form(), []
    trees = {"fitting pose": KDTree(form.skin), "T-pose": KDTree(form.body.surface.positions)}
    for unit, size in UNITS.items():
        for up, axes in (("Y", np.eye(3)), ("Z", np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]]))):
            extent = np.ptp(placed := some @ axes * size, axis=0).max()
            for pose, tree in trees.items() if 0.05 < extent < 2.6 else ():
                if (gap := tree.query(placed)[0].mean()) < min(ON_THE_BODY, extent / 2):
                    tried.append((gap / extent, unit, up, pose, axes * size))
    if not tried:
        raise PratfallError(f"{path}: it is not on the body. Model it on what `pratfall wear dummy` writes.")
    _, unit, up, pose, matrix = min(tried, key=lambda each: each[0])
    warnings += [f"it was taken to be in {unit}, with {up} up"] * ((unit, up) != ("m", "Y"))
    corners = corners @ matrix
    if pose == "T-pose":
        weights = template().influence[trees[pose].query(corners, 8)[1]].mean(axis=1)
        corners = form.stance.blended(*strongest_four(weights)).posed(corners)
    ends = np.cumsum([len(each.corners) for each in groups])[:-1]
    return [
        replace(each, corners=own)
        for each, own in zip(groups, np.split(corners.reshape(-1, 3, 3), ends), strict=True)
    ]


def _imported(path: Path, groups: list[_Faces], warnings: list[str]) -> Imported:
    if (count := sum(len(each.corners) for each in groups)) > MOST_TRIANGLES or len(groups) > 64:
        raise PratfallError(
            f"{path}: {count} triangles in {len(groups)} materials are over {MOST_TRIANGLES} in 64"
        )
    pieces = [piece for group in groups for piece in _pieces(group)]
    if not pieces or not np.median(nearest_skin(joined(pieces)[0][::7])[1]) < ON_THE_BODY:
        raise PratfallError(f"{path}: it has no triangles near the body")
    lifted = [replace(piece, positions=dummy.kept_off(piece.positions, -0.002)) for piece in pieces]
    return Imported([facing(piece, dummy.outward(piece.positions)) for piece in lifted], warnings=warnings)


def _pieces(faces: _Faces) -> list[Piece]:
    """Without texture coordinates of any use, it is laid flat from the front, the side and above."""
    order = np.arange(3 * len(faces.corners)).reshape(-1, 3)
    positions, (red, green, blue) = (
        faces.corners.reshape(-1, 3),
        np.rint(255 * srgb_colour(faces.material.colour)).astype(int),
    )
    areas = face_areas(positions, order)
    order, colour = order[areas > 1e-12], f"#{red:02x}{green:02x}{blue:02x}"
    if not len(order):
        return []
    flat = np.zeros((len(positions), 2)) if faces.uvs is None else faces.uvs.reshape(-1, 2) * (1.0, -1.0)
    if (uv_area := face_areas(np.pad(flat, ((0, 0), (0, 1))), order).sum()) > 1e-9:
        size, texture = np.sqrt(areas.sum() / uv_area), faces.material.texture
        piece = merged([Piece(faces.material.name, positions, order, flat * size)])
        return [
            piece if texture is None else replace(piece, tint=colour, picture=(texture, np.full(2, size)))
        ]
    nearest_axes = np.abs(face_normals(positions[order])).argmax(axis=1)
    planes = ((2, 1), (0, 2), (0, 1))
    sides = [
        Piece("side", positions, order[nearest_axes == axis], positions[:, plane])
        for axis, plane in enumerate(planes)
    ]
    return [merged([side]) for side in sides if len(side.triangles)]
