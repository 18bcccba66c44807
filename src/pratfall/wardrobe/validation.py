"""The rules that an item's files must keep. They may come from a stranger."""

import io
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image

from pratfall.body.chart import chart
from pratfall.errors import PratfallError
from pratfall.formats.gltf.maps import with_maps
from pratfall.formats.gltf.reader import GltfFile, parse_gltf
from pratfall.formats.gltf.source import Source
from pratfall.maths.arrays import Pixels
from pratfall.model.mesh import Mesh
from pratfall.wardrobe.entry import Entry, slot_rules
from pratfall.wardrobe.form import MORPHS

LOD_RATIO = 0.66  # of each level's triangles to those of the level before
COARSEST = 40  # the slot's budget over that of the coarsest level
FURTHEST = 3.0  # m from the origin
OFF_BONE = 1e-3  # m by which a bone may be out of place
MOST_PICTURES = 3  # the base colour, the normal map and the surface map
MOST_MESHES = 16
MOST_NODES = 256
WIDEST_PICTURE = 2048  # px
LONGEST_ACCESSOR = 200_000  # rows


@dataclass(frozen=True, eq=False)
class Contents:
    entry: Entry
    file: GltfFile
    levels: list[Mesh]  # finest first
    tints: Pixels


class _Nothing:
    def read(self, name: str) -> bytes:
        raise PratfallError(f"it names the file {name!r}, and must hold all its own data")


def level_counts(most: int) -> list[int]:
    steps = round(np.log(COARSEST) / -np.log(LOD_RATIO))
    return [round(most / COARSEST ** (step / steps)) for step in range(steps + 1)]


def checked_picture(data: bytes | memoryview) -> bytes:
    """By its header, before any of it is unpacked."""
    try:
        size = Image.open(io.BytesIO(data), formats=["PNG", "JPEG"]).size
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise PratfallError("a picture is damaged or vast, or is no PNG or JPEG") from None
    if max(size) > WIDEST_PICTURE:
        raise PratfallError(f"a picture is over {WIDEST_PICTURE} pixels across")
    return bytes(data)


def read_levels(data: bytes) -> tuple[GltfFile, list[Mesh]]:
    """Refuses whatever could make a small file large, before it is read."""
    document = (source := Source(data, _Nothing())).document
    primitives = [each for mesh in document.meshes for each in mesh.primitives]
    if any(view.extensions for view in document.buffer_views) or any(each.extensions for each in primitives):
        raise PratfallError("it must not be compressed")
    if any(each.buffer_view is None or each.count > LONGEST_ACCESSOR for each in document.accessors):
        raise PratfallError(f"each accessor must have data of its own, of at most {LONGEST_ACCESSOR} rows")
    if (
        len(primitives) > MOST_MESHES
        or len(document.nodes) > MOST_NODES
        or any(len(p.targets) > MOST_MESHES for p in primitives)
    ):
        raise PratfallError("it has too many meshes, morphs or nodes")
    if (
        document.animations
        or len(document.skins) != 1
        or len(document.materials) > 1
        or len(document.images) > MOST_PICTURES
        or any(each.uri for each in document.images)
    ):
        raise PratfallError(
            "it must have one skin, one material, up to three embedded pictures and no animation"
        )
    for image in document.images:
        checked_picture(source.view(image.buffer_view or 0, "its picture"))
    stage = (file := parse_gltf(data, _Nothing(), True)).stage
    nodes = [node for node in stage.nodes if node.shape is not None]
    if len(nodes) != 1 or nodes[0].skin is None or len(nodes[0].lods) > MOST_MESHES:
        raise PratfallError("it must show one skinned mesh")
    levels = [mesh for shape in (nodes[0].shape, *nodes[0].lods) for mesh in stage.shapes[shape or 0]]
    if any(mesh.strokes is not None for mesh in levels):
        raise PratfallError("it must have only triangles")
    # Nothing is worn, or saved again, but the maps that have been checked.
    plain = {
        each: replace(with_maps(each), definition=None, morphs={}) for each in {m.material for m in levels}
    }
    levels = [replace(m, material=plain[m.material], attributes={}, extras=(None,) * 3) for m in levels]
    if not levels or levels[0].uvs is None or levels[0].joints is None or tuple(levels[0].morphs) != MORPHS:
        raise PratfallError(f"it needs texture coordinates, weights and the morphs {', '.join(MORPHS)}")
    if not all(np.array_equal(mesh.positions, levels[0].positions) for mesh in levels):
        raise PratfallError("its levels must share their vertices")
    if np.abs([levels[0].positions, *levels[0].morphs.values()]).max() > FURTHEST:
        raise PratfallError(f"it reaches over {FURTHEST:g} m")
    return file, levels


def _skeleton(item: Contents) -> str | None:
    stage, ours = item.file.stage, chart().skeleton
    joints, inverses = stage.skins[0].joints, stage.skins[0].inverse_binds
    if tuple(stage.nodes[joint].name for joint in joints) != ours.names:
        return "its skin does not have Pratfall's bones"
    wanted = np.tile(np.eye(4), (len(joints), 1, 1))
    wanted[:, :3, 3] = -ours.rest_positions()
    wrong = np.abs(inverses - wanted).max(axis=(1, 2)) > OFF_BONE
    wrong |= (ours.parents >= 0) & (joints[ours.parents] != [stage.nodes[joint].parent for joint in joints])
    return f"its bone {ours.names[wrong.argmax()]} is not where Pratfall's is" if wrong.any() else None


def _influences(item: Contents) -> str | None:
    names = {
        name for mesh in item.file.document.meshes for each in mesh.primitives for name in each.attributes
    }
    more = [name for name in names - {"JOINTS_0", "WEIGHTS_0"} if name.startswith(("JOINTS", "WEIGHTS"))]
    return "its vertices have more than four influences" if more else None


def _triangles(item: Contents) -> str | None:
    counts, allowed = (
        [len(mesh.triangles) for mesh in item.levels],
        level_counts(slot_rules(item.entry.slot)["triangles"]),
    )
    if counts != [lod.triangles for lod in item.entry.lods]:
        return f"its levels have {counts} triangles, which is not what the entry says"
    if max(counts) > allowed[0] or counts[-1] > allowed[-1]:
        return f"its levels must run from at most {allowed[0]} triangles to at most {allowed[-1]}"
    return (
        "it has more vertices than its triangles use"
        if len(item.levels[0].positions) > 3 * counts[0]
        else None
    )


def _texture(item: Contents) -> str | None:
    material, most = item.levels[0].material, slot_rules(item.entry.slot)["texture"]
    texture, maps = material.texture, (material.normal_map, material.surface_map)
    sides = {
        side for pixels in (texture, *maps, item.tints) if pixels is not None for side in pixels.shape[:2]
    }
    if texture is None or len(sides) > 1 or max(sides) not in 2 ** np.arange(4, most.bit_length()):
        return (
            f"its texture, its maps and its tints must be squares of one size: a power of two, up to {most}"
        )
    return None


# Each says what is wrong, if anything is.
RULES: dict[str, Callable[[Contents], str | None]] = {
    "skeleton": _skeleton,
    "influences": _influences,
    "triangles": _triangles,
    "texture": _texture,
}
