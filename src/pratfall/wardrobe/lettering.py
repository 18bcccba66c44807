"""Prints a decal and a line of text on a top: on the chest of an inner one, and the back of an outer one."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage

from pratfall.maths.arrays import Floats
from pratfall.maths.rasters import NOTHING, rasterised
from pratfall.model.look import Worn
from pratfall.wardrobe.garment import Garment

WIDTH = 0.26  # m across the printed square, on the chart
TOP = 1.39  # m: the y of the square's top, on the chart
CANVAS = 192  # px across the square
DECAL = 112  # px across
TALLEST_TEXT = 52  # px
LEAST_TEXT = 30  # px: text that would be smaller takes two lines


def _disc(z: NDArray[Any], centre: complex, radius: float) -> NDArray[Any]:
    return np.asarray(np.abs(z - centre) < radius)


def _polygon(z: NDArray[Any], *corners: complex) -> NDArray[Any]:
    turns = sum(np.angle((b - z) / (a - z)) for a, b in zip(corners, (*corners[1:], corners[0]), strict=True))
    return np.asarray(np.abs(turns) > 1)


# The approved decals, on the complex square from -1 - 1j to 1 + 1j.
DECALS: dict[str, Callable[[NDArray[Any]], NDArray[Any]]] = {
    "star": lambda z: _polygon(
        z, *(1j * (0.42 if k % 2 else 1) * np.exp(0.2j * np.pi * k) for k in range(10))
    ),
    "heart": lambda z: (1.25 * z.real) ** 2 + (1.45 * z.imag + 0.25 - np.sqrt(np.abs(z.real))) ** 2 < 1,
    "lightning": lambda z: _polygon(
        z, 0.35 + 1j, -0.55 - 0.15j, -0.05 - 0.15j, -0.3 - 1j, 0.55 + 0.2j, 0.05 + 0.2j
    ),
    "smile": lambda z: (
        _disc(z, 0, 0.95)
        & ~_disc(np.abs(z.real) + 1j * z.imag, 0.33 + 0.3j, 0.13)
        & ~((np.abs(np.abs(z) - 0.55) < 0.07) & (z.imag < -0.15))
    ),
    "sun": lambda z: (
        _disc(z, 0, 0.48) | (~_disc(z, 0, 0.6) & _disc(z, 0, 0.55 + 0.42 * np.cos(12 * np.angle(z))))
    ),
    "arrow": lambda z: _polygon(
        z, 1j, -0.7 + 0.1j, -0.25 + 0.1j, -0.25 - 1j, 0.25 - 1j, 0.25 + 0.1j, 0.7 + 0.1j
    ),
    "paw": lambda z: (
        _disc(z, -0.38j, 0.48)
        | np.any([_disc(z, 0.85j * np.exp(0.62j * k) - 0.2j, 0.22) for k in (-1.5, -0.5, 0.5, 1.5)], axis=0)
    ),
    "moon": lambda z: _disc(z, 0, 0.9) & ~_disc(z, 0.42 + 0.2j, 0.75),
}


def inked(garment: Garment, worn: Worn, side: int) -> Floats:
    """How much of each texel the print covers."""
    return np.asarray(
        ndimage.map_coordinates(_print(worn.decal, worn.text), _places(garment, worn.slot, side), order=1)
    )


def _print(decal: str, text: str) -> Floats:
    canvas, top = Image.new("L", (CANVAS, CANVAS)), 16
    if decal in DECALS:
        steps = np.linspace(-1.0001, 1, 3 * DECAL)
        shape = Image.fromarray(DECALS[decal](steps - 1j * steps[:, None]).astype(np.uint8) * 255)
        canvas.paste(shape.resize((DECAL, DECAL), Image.Resampling.BOX), ((CANVAS - DECAL) // 2, 2))
        top = DECAL + 6
    if text := " ".join(text.split()):
        spaces = [place for place, letter in enumerate(text) if letter == " "]
        if spaces and _size_for(text) < LEAST_TEXT:
            middle = min(spaces, key=lambda place: abs(place - len(text) / 2))
            text = f"{text[:middle]}\n{text[middle + 1 :]}"
        font = ImageFont.load_default(min(_size_for(text), (CANVAS - top) // (text.count("\n") + 1) * 0.8))
        ImageDraw.Draw(canvas).multiline_text(
            (CANVAS / 2, top), text, 255, font, "ma", 0, "center", stroke_width=1
        )
    return np.asarray(ndimage.gaussian_filter(np.asarray(canvas, np.float32) / 255, 0.7))


def _size_for(text: str) -> float:
    widest = max(map(ImageFont.load_default(TALLEST_TEXT).getlength, text.split("\n")))
    return float(TALLEST_TEXT * min((CANVAS - 8) / max(widest, 1), 1))


@lru_cache(maxsize=16)
def _places(garment: Garment, slot: str, side: int) -> Floats:
    """(row or column of the print, row, column). A texel that is elsewhere is off the print."""
    mesh, facing = garment.mesh, 1 if slot == "top_inner" else -1
    assert mesh.uvs is not None
    drawn = [
        rasterised(np.c_[mesh.uvs * side, axis], mesh.triangles, side, side) for axis in mesh.positions.T
    ]
    # Beyond a seam too, or the print would be cut along it.
    nearest = ndimage.distance_transform_edt(
        drawn[0][0] == NOTHING, return_distances=False, return_indices=True
    )
    x, y, z = (np.nan_to_num(values[tuple(nearest)]) for _, values in drawn)
    return np.where(facing * z > 0.02, np.array([TOP - y, facing * x + WIDTH / 2]) * (CANVAS / WIDTH), -9)
