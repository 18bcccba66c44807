"""Colours an item's texture: its tints, its pattern, and what has happened to it."""

from functools import cache, lru_cache

import numpy as np
from PIL import Image

from pratfall.body.atlas import rgb
from pratfall.maths.arrays import Floats, Pixels
from pratfall.maths.kernel import kernel
from pratfall.maths.noise import blotches
from pratfall.maths.vectors import Vec, mix, smoothstep, vec
from pratfall.model.look import Worn
from pratfall.model.surface_maps import FLAT, METALLIC, ROUGHNESS
from pratfall.wardrobe.catalogue import colours_of
from pratfall.wardrobe.entry import Entry
from pratfall.wardrobe.garment import Garment
from pratfall.wardrobe.lettering import inked
from pratfall.wardrobe.prints import repeat_of

UNSHADED = 204.0  # the texel that shows a tint as it is
MUD, SCORCH, CHAR = Vec(98.0, 80.0, 58.0), Vec(84.0, 52.0, 28.0), Vec(24.0, 21.0, 20.0)
# Colours are rounded to these steps of 255, which do not show on cloth and keep its file small.
CLEAN_GRADE, STAINED_GRADE = 1, 8
WHITE = (255, 255, 255)
SOAKED = 0.42  # the roughness of wet cloth
LEAST_CONTRAST = 80  # of 255
STAINS = 256  # px across the stains' noise
STAIN_WIDTH = 0.8  # m across the stains' noise


def worn_colours(worn: Worn, entry: Entry) -> Floats:
    return np.array([rgb(colour) for colour in colours_of(worn, entry)])


def dyed(garment: Garment, worn: Worn, colours: Floats, side: int) -> Pixels:
    """RGBA, `side` texels square. `colours` is (3, 3) sRGB."""
    density, out = side / garment.cloth_width, np.empty((side, side, 4), np.uint8)
    state = Vec(worn.wet, worn.dirt, worn.burnt)
    stain_step = STAINS / STAIN_WIDTH / density
    own, tints = _printed(garment, worn, colours, side)
    _dye(
        own,
        tints,
        colours,
        repeat_of(worn.pattern, density),
        state,
        stain_noise(),
        stain_step,
        out,
    )
    return out


def undyed(garment: Garment, worn: Worn, colours: Floats, side: int) -> tuple[Pixels, Pixels]:
    """Its own RGB, and how much of each tint each texel takes, with the pattern."""
    own, tints = _printed(garment, worn, colours, side)
    repeat = repeat_of(worn.pattern, side / garment.cloth_width)
    masks = np.empty_like(tints)
    _pattern(tints, repeat, masks)
    return own[..., :3], masks


@lru_cache(maxsize=128)
def item_maps(garment: Garment, side: int, surface_side: int) -> tuple[Pixels, Pixels]:
    """Its normal map and its surface map, times its factors. They are shared, so leave them unchanged."""
    material = garment.mesh.material
    normals, surface = (
        np.tile(np.array(plain, np.uint8), (size, size, 1))
        if pixels is None
        else _resized(pixels, "RGB", size)
        for pixels, plain, size in (
            (material.normal_map, FLAT, side),
            (material.surface_map, WHITE, surface_side),
        )
    )
    return normals, np.rint(surface * (1, material.roughness, material.metallic)).astype(np.uint8)


def stained_surface(surface: Pixels, garment: Garment, worn: Worn) -> Pixels:
    """Mud and char are dull, and water shines."""
    places = (np.arange(len(surface)) * (STAINS / STAIN_WIDTH * garment.cloth_width / len(surface))).astype(
        int
    )
    wet, dirt, burnt = np.moveaxis(stain_noise()[np.ix_(places % STAINS, places % STAINS)], -1, 0)
    dulled = np.maximum(
        ((0.85 * worn.dirt - dirt) / 0.35).clip(0, 1), ((1.05 * worn.burnt - burnt) / 0.2).clip(0, 1)
    )
    roughness = surface[..., ROUGHNESS] + (255 - surface[..., ROUGHNESS]) * dulled
    roughness += (np.minimum(roughness, 255 * SOAKED) - roughness) * ((1.3 * worn.wet - wet) / 0.3).clip(0, 1)
    stained = surface.copy()
    stained[..., ROUGHNESS], stained[..., METALLIC] = np.rint(
        [roughness, surface[..., METALLIC] * (1 - dulled)]
    )
    return stained


def _printed(garment: Garment, worn: Worn, colours: Floats, side: int) -> tuple[Pixels, Pixels]:
    own, tints = _textures(garment, side)
    if worn.is_lettered:
        cover = inked(garment, worn, side)[..., None]
        own = (own + cover * (np.append(_ink(colours), 255) - own) * (1, 1, 1, 0)).astype(np.uint8)
        tints = (tints * (1 - cover)).astype(np.uint8)
    return own, tints


def _ink(colours: Floats) -> Floats:
    """Whichever other tint stands out from the main one, or else black or white."""
    choices = np.vstack([colours[1:], *np.full((2, 3), [[25], [240]])])
    contrasts = np.abs((choices - colours[0]) @ (0.3, 0.59, 0.11))
    return np.asarray(choices[(contrasts > LEAST_CONTRAST).argmax()])


@lru_cache(maxsize=128)
def _textures(garment: Garment, side: int) -> tuple[Pixels, Pixels]:
    assert garment.mesh.material.texture is not None
    return _resized(garment.mesh.material.texture, "RGBA", side), _resized(garment.tints, "RGB", side)


def _resized(pixels: Pixels, mode: str, side: int) -> Pixels:
    """Each channel alone, or what is cut away would lose its colour and leave a dark fringe."""
    bands = Image.fromarray(pixels).convert(mode).split()
    return np.dstack([np.asarray(band.resize((side, side), Image.Resampling.BOX)) for band in bands])


@cache
def stain_noise() -> Floats:
    """For each state, how much of it there must be to reach each place: from 0 to 1, evenly."""
    broad = [blotches(STAINS, blur, seed) for seed, blur in enumerate([(26, 9), (12, 14), (16, 16)])]
    noises = [each + 0.35 * blotches(STAINS, 3, 7) + 0.14 * blotches(STAINS, 1.4, 8) for each in broad]
    ranks = [noise.ravel().argsort().argsort().reshape(noise.shape) / noise.size for noise in noises]
    return np.stack(ranks, -1).astype(np.float32)


@kernel
def _dye(
    own: Pixels,
    tints: Pixels,
    colours: Floats,
    repeat: Floats,
    state: Vec,
    stains: Floats,
    step: float,
    out: Pixels,
) -> None:
    main, second, third = vec(colours[0]), vec(colours[1]), vec(colours[2])
    stained = state.x + state.y + state.z > 0.0
    grade = STAINED_GRADE if stained else CLEAN_GRADE
    for row in range(len(own)):
        down, across = row % len(repeat), -1
        for column in range(len(own)):
            across = across + 1 if across + 1 < len(repeat) else 0
            cloth = mix(
                mix(main, second, 1.0 * repeat[down, across, 0]), third, 1.0 * repeat[down, across, 1]
            )
            a, b, c = tints[row, column, 0] / 255, tints[row, column, 1] / 255, tints[row, column, 2] / 255
            dye, bare = (cloth * a + second * b + third * c) * (1 / UNSHADED), max(1.0 - a - b - c, 0.0)
            red, green, blue = own[row, column, 0], own[row, column, 1], own[row, column, 2]
            colour = Vec(red * (dye.x + bare), green * (dye.y + bare), blue * (dye.z + bare))
            if stained:
                colour = _stained(
                    colour, state, vec(stains[int(row * step) % STAINS, int(column * step) % STAINS])
                )
            for channel in range(3):
                out[row, column, channel] = min(int(colour[channel] + grade // 2) & -grade, 255)
            out[row, column, 3] = own[row, column, 3]


@kernel
def _pattern(tints: Pixels, repeat: Floats, masks: Pixels) -> None:
    """Moves the main tint's share to the other two, where the pattern has them."""
    for row in range(len(tints)):
        down, across = row % len(repeat), -1
        for column in range(len(tints)):
            across = across + 1 if across + 1 < len(repeat) else 0
            main, second, third = tints[row, column, 0], repeat[down, across, 0], repeat[down, across, 1]
            masks[row, column, 0] = main * (1 - second) * (1 - third) + 0.5
            masks[row, column, 1] = min(tints[row, column, 1] + main * second * (1 - third) + 0.5, 255.0)
            masks[row, column, 2] = min(tints[row, column, 2] + main * third + 0.5, 255.0)


@kernel
def _stained(colour: Vec, state: Vec, needed: Vec) -> Vec:
    colour = mix(colour, MUD, 0.2 * state.y + 0.6 * smoothstep((0.85 * state.y - needed.y) / 0.35))
    colour = mix(colour, SCORCH, 0.8 * smoothstep((1.05 * state.z - needed.z) / 0.2))
    colour = mix(colour, CHAR, smoothstep((1.05 * state.z - needed.z - 0.14) / 0.16))
    # Water darkens cloth, and deepens its colour.
    grey = (colour.x + colour.y + colour.z) / 3
    soaked = (colour * 1.25 - Vec(grey, grey, grey) * 0.25) * 0.62
    soaked = Vec(max(soaked.x, 0.0), max(soaked.y, 0.0), max(soaked.z, 0.0))
    return mix(colour, soaked, smoothstep((1.3 * state.x - needed.x) / 0.3))
