"""A person's one texture: the skin on the left, and a tile for each worn item on the right."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from pratfall.body.atlas import SIZE, Tile, rgb
from pratfall.body.complexion import paint_scalp, painted_skin
from pratfall.body.eyes import paint_eyes
from pratfall.body.mouth import paint_mouth
from pratfall.model.look import Look
from pratfall.model.mesh import Material, Mesh
from pratfall.model.solids import has_holes
from pratfall.wardrobe.dyes import dyed, worn_colours
from pratfall.wardrobe.layer import Cloth
from pratfall.wardrobe.palette import find_colour

DRY, SOAKED = 0.8, 0.45  # roughness
BLANK = (96, 96, 96, 255)


@dataclass(frozen=True, eq=False)
class Sheet:
    material: Material
    tiles: list[Tile]  # the skin's, and then each item's

    def holding(self, mesh: Mesh, tile: Tile) -> Mesh:
        assert mesh.uvs is not None
        return replace(mesh, uvs=(mesh.uvs.clip(0, 1) * tile[2:] + tile[:2]) / (2 * SIZE, SIZE))


def sheet_for(look: Look, clothes: Sequence[Cloth]) -> Sheet:
    worn, colouring = {each.item: each for each in look.outfit}, look.colouring
    atlas = painted_skin(colouring, look.body.feminine, rgb(find_colour(colouring.hair)))
    paint_eyes(colouring.eyes, atlas)
    paint_mouth(atlas)
    channels = 4 if any(has_holes(cloth.garment.mesh.material) for cloth in clothes) else 3
    pixels = (
        np.tile(np.array(BLANK[:channels], np.uint8), 2 * SIZE).reshape(1, -1, channels).repeat(SIZE, axis=0)
    )
    tiles = tiles_for(clothes)
    for cloth, (left, top, side, _) in zip(clothes, tiles, strict=True):
        colours = worn_colours(worn[cloth.entry.id], cloth.entry)
        tile = dyed(cloth.garment, worn[cloth.entry.id], colours, side)
        pixels[top : top + side, left : left + side] = tile[..., :channels]
        paint_scalp(atlas, colours[0], cloth.entry.scalp)
    atlas.copy_into(pixels[:, :SIZE])
    wet = float(np.mean([each.wet for each in look.outfit] or 0))
    material = Material("person", texture=pixels, roughness=DRY + (SOAKED - DRY) * wet, double_sided=True)
    return Sheet(material, [Tile(0, 0, SIZE, SIZE), *tiles])


def tiles_for(clothes: Sequence[Cloth]) -> list[Tile]:
    """The sides are powers of two. While they do not fit, the innermost of the largest is halved."""
    sides = [len(cloth.garment.tints) for cloth in clothes]
    while sum(side**2 for side in sides) > SIZE**2:
        sides[sides.index(max(sides))] //= 2
    free, tiles = [Tile(SIZE, 0, SIZE, SIZE)], {}
    for index in sorted(range(len(sides)), key=lambda index: -sides[index]):
        while free[-1].width > sides[index]:
            left, top, side, _ = free.pop()
            free += [
                Tile(left + x, top + y, side // 2, side // 2) for y in (side // 2, 0) for x in (side // 2, 0)
            ]
        tiles[index] = free.pop()
    return [tiles[index] for index in range(len(sides))]
