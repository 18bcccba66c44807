"""Reads the text in a picture, whichever way round it is."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
from PIL import Image, ImageOps
from rapidocr import RapidOCR

from pratfall.maths.arrays import Pixels

SIDE = 768  # px to which a picture is brought
SURE = 0.7  # the least confidence in a line that is read
SHORTEST = 3  # the fewest letters in a picture that count as text


@cache
def _reader() -> Any:
    return RapidOCR(params={"Global.log_level": "error", "Det.limit_type": "max", "Det.limit_side_len": 1088})


def readings(pixels: Pixels, turned: bool) -> Iterator[str]:
    """All its lines as one text, for each way of holding it that shows any.

    The reader rights a line that is upside down, but not a mirrored one, and may miss a slanting one.
    """
    picture = ImageOps.contain(Image.fromarray(pixels), (SIDE, SIDE), Image.Resampling.BICUBIC)
    for degrees in (0, 135, 270) if turned else (0,):
        held = picture.rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor=(128, 128, 128))
        for each in (held, ImageOps.mirror(held)):
            found = _reader()(np.ascontiguousarray(np.asarray(each)[..., ::-1]))
            lines = [
                text for text, score in zip(found.txts or (), found.scores or (), strict=True) if score > SURE
            ]
            if sum(letter.isalnum() for letter in "".join(lines)) >= SHORTEST:
                yield " ".join(lines)
