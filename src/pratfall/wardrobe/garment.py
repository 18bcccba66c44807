"""An item's mesh and texture, and the folder that holds them with its entry."""

from dataclasses import dataclass, replace
from pathlib import Path

import msgspec
import numpy as np
from PIL import Image

from pratfall.body.chart import chart
from pratfall.errors import PratfallError
from pratfall.formats.gltf.reader import read_gltf
from pratfall.formats.gltf.writer import write_glb
from pratfall.formats.pictures import read_picture
from pratfall.formats.toml import blaming
from pratfall.maths.arrays import Pixels
from pratfall.maths.simplifying import Level
from pratfall.model.mesh import Mesh
from pratfall.model.stage import Stage
from pratfall.model.staging import stage_figure
from pratfall.storage import read_text, replacing
from pratfall.wardrobe.entry import Entry, Lod, entry_from, slot_rules
from pratfall.wardrobe.form import MORPHS

ENTRY, MODEL, TINTS = "item.json", "item.glb", "tints.png"
LOD_RATIO, COARSEST = (
    0.66,
    40,
)  # of each level's triangles to the last's; of the slot's budget to the coarsest's
FURTHEST = 3.0  # m from the origin


@dataclass(frozen=True, eq=False)
class Garment:
    mesh: Mesh  # on the chart, at its finest. Its texture is its own colour, or a shade of its tints
    levels: tuple[Level, ...]  # finest first, all on that mesh's vertices
    tints: Pixels  # how much of each texel takes each of the three
    cloth_width: float  # m across the texture


def level_counts(most: int) -> list[int]:
    steps = round(np.log(COARSEST) / -np.log(LOD_RATIO))
    return [round(most / COARSEST ** (step / steps)) for step in range(steps + 1)]


def save_item(entry: Entry, garment: Garment, folder: Path) -> Entry:
    """Returns the entry as it was written. It goes last, so a folder that has one is whole."""
    lods = [
        (replace(garment.mesh, name=f"LOD{n}", triangles=each.triangles),)
        for n, each in enumerate(garment.levels)
    ]
    write_glb(stage_figure(entry.id, chart().skeleton, tuple(lods)), folder / MODEL)
    with replacing(folder / TINTS) as scratch:
        Image.fromarray(garment.tints).save(scratch)
    levels = tuple(Lod(len(level.triangles), round(level.error, 6)) for level in garment.levels)
    entry = msgspec.structs.replace(entry, lods=levels, morphs=MORPHS, cloth_width=garment.cloth_width)
    with replacing(folder / ENTRY) as scratch:
        scratch.write_bytes(msgspec.json.format(msgspec.json.encode(entry)) + b"\n")
    return entry


def open_item(folder: Path) -> tuple[Entry, Garment]:
    text = read_text(folder / ENTRY)
    with blaming(str(folder / ENTRY)):
        try:
            entry = entry_from(msgspec.json.decode(text, type=dict))
        except (msgspec.MsgspecError, RecursionError) as error:
            raise PratfallError(f"not an item's entry: {error}") from None
    stage, tints = read_gltf(folder / MODEL, morphs=True).stage, read_picture(folder / TINTS)[..., :3]
    with blaming(str(folder / MODEL)):
        meshes = _levels(stage, entry)
        _check_texture(meshes[0].material.texture, tints, slot_rules(entry.slot)["texture"])
    levels = tuple(Level(mesh.triangles, lod.error) for mesh, lod in zip(meshes, entry.lods, strict=True))
    return entry, Garment(meshes[0], levels, tints, entry.cloth_width)


def _levels(stage: Stage, entry: Entry) -> list[Mesh]:
    nodes = [node for node in stage.nodes if node.shape is not None]
    if len(nodes) != 1 or nodes[0].skin is None:
        raise PratfallError("it must show one skinned mesh")
    bones = tuple(stage.nodes[joint].name for joint in stage.skins[nodes[0].skin].joints)
    if bones != chart().skeleton.names:
        raise PratfallError("its skin does not have Pratfall's bones")
    meshes = [mesh for shape in (nodes[0].shape, *nodes[0].lods) for mesh in stage.shapes[shape or 0]]
    counts, allowed = (
        [len(mesh.triangles) for mesh in meshes],
        level_counts(slot_rules(entry.slot)["triangles"]),
    )
    if not counts or counts != [lod.triangles for lod in entry.lods]:
        raise PratfallError(f"its levels have {counts} triangles, which is not what the entry says")
    if counts[0] > allowed[0] or counts[-1] > allowed[-1]:
        raise PratfallError(
            f"its levels must run from at most {allowed[0]} triangles to at most {allowed[-1]}"
        )
    finest = meshes[0]
    if finest.uvs is None or finest.joints is None or tuple(finest.morphs) != MORPHS:
        raise PratfallError(f"it needs texture coordinates, weights and the morphs {', '.join(MORPHS)}")
    if not all(np.array_equal(mesh.positions, finest.positions) for mesh in meshes):
        raise PratfallError("its levels must share their vertices")
    if np.abs([finest.positions, *finest.morphs.values()]).max() > FURTHEST:
        raise PratfallError(f"it reaches over {FURTHEST:g} m")
    return meshes


def _check_texture(texture: Pixels | None, tints: Pixels, most: int) -> None:
    sides = {side for pixels in (texture, tints) if pixels is not None for side in pixels.shape[:2]}
    if texture is None or len(sides) > 1 or max(sides) not in 2 ** np.arange(4, most.bit_length()):
        raise PratfallError(
            f"its texture and {TINTS} must be squares of one size: a power of two, up to {most}"
        )
