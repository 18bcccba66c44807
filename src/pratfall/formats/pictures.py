"""Reads the pictures that go on cloth."""

import io
import warnings
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from pratfall.errors import PratfallError
from pratfall.maths.arrays import Pixels
from pratfall.storage import PathLike, file_beside, read_bytes

FORMATS = ("PNG", "JPEG", "WEBP", "BMP", "TGA")
LONGEST_SIDE = 2048  # px


def read_picture(path: PathLike) -> Pixels:
    """RGBA if any of it is see-through, and otherwise RGB. A large one is scaled down."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error", Image.DecompressionBombWarning)
            picture = ImageOps.exif_transpose(Image.open(io.BytesIO(read_bytes(path)), formats=FORMATS))
        if picture.mode.startswith("I"):  # 16 bits of grey
            picture = Image.fromarray((np.asarray(picture) >> 8).astype(np.uint8))
        picture = picture.convert("RGBA")
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise PratfallError(f"{path}: the picture is too large") from None
    except (OSError, ValueError, SyntaxError):
        raise PratfallError(f"{path}: it is damaged, or is not {', '.join(FORMATS)}") from None
    picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    pixels = np.asarray(picture)
    return pixels[..., :3] if pixels[..., 3].min() == 255 else pixels


def picture_beside(owner: Path, name: str, problems: list[str]) -> Pixels | None:
    """A texture that a file names. One that cannot be had is only a warning."""
    try:
        return read_picture(file_beside(owner, name))
    except PratfallError as error:
        problems.append(f"{error}; the texture is left out")
        return None
