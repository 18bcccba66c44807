"""Reads textures."""

import io
import warnings
from collections.abc import Callable, Hashable
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from pratfall.errors import PratfallError
from pratfall.formats.folders import file_beside
from pratfall.formats.toml import blaming
from pratfall.maths.arrays import Pixels
from pratfall.storage import PathLike, read_bytes

FORMATS = ("PNG", "JPEG", "WEBP", "BMP", "DDS", "GIF", "TGA")
LONGEST_SIDE = 2048  # px, of what goes on cloth
MOST_TEXELS = 2**29  # in one model; 2 GiB once decoded


def read_picture(path: PathLike) -> Pixels:
    data = read_bytes(path)
    with blaming(str(path)):
        return picture_from(data)


def picture_from(data: bytes) -> Pixels:
    """RGBA if any of it is see-through, and otherwise RGB. A large one is scaled down."""
    picture = ImageOps.exif_transpose(_decoded(data, MOST_TEXELS))
    picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    return _pixels(picture)


def picture_beside(owner: Path, name: str, problems: list[str]) -> Pixels | None:
    """A texture that a file names. One that cannot be had is only a warning."""
    try:
        return read_picture(file_beside(owner, name))
    except PratfallError as error:
        problems.append(f"{error}; the texture is left out")
        return None


class Textures:
    """Those of one model, each decoded once. One that cannot be had is only a warning."""

    def __init__(self, problems: list[str]) -> None:
        self._problems, self._room = problems, MOST_TEXELS
        self._known: dict[Hashable, Pixels | None] = {}

    def get(self, name: str, fetch: Callable[[], bytes | memoryview], opaque: bool = False) -> Pixels | None:
        if (name, opaque) not in self._known:
            self._known[name, opaque] = None
            try:
                data = fetch()
                with blaming(name):
                    picture = _decoded(data, self._room)
                self._room -= picture.width * picture.height
                self._known[name, opaque] = _pixels(picture.convert("RGB") if opaque else picture)
            except PratfallError as error:
                self._problems.append(f"{error}; the texture is left out")
        return self._known[name, opaque]


def _decoded(data: bytes | memoryview, room: int) -> Image.Image:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error", Image.DecompressionBombWarning)
            picture: Image.Image = Image.open(io.BytesIO(data), formats=FORMATS)
        if picture.width * picture.height <= room:
            if picture.mode.startswith("I"):  # 16 bits of grey
                picture = Image.fromarray((np.asarray(picture) >> 8).astype(np.uint8))
            return picture.convert("RGBA")
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        pass
    except (OSError, ValueError, SyntaxError, NotImplementedError):
        raise PratfallError(f"it is damaged, or is not {', '.join(FORMATS)}") from None
    raise PratfallError("the picture is too large")


def _pixels(picture: Image.Image) -> Pixels:
    pixels = np.asarray(picture)
    return np.ascontiguousarray(pixels[..., :3]) if pixels[..., 3:].min(initial=255) == 255 else pixels
