"""A heat map with labelled axes, as PNG."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from pratfall.storage import PathLike, checked_suffix, replacing

CELL, MARGIN = 30, 64  # pixels
SHADES = {0.0: (245, 245, 242), 0.01: (214, 230, 242), 0.5: (96, 160, 208), 1.0: (12, 48, 104)}


def save_heat_map(
    path: PathLike,
    values: Sequence[Sequence[float]],
    columns: Sequence[float],
    rows: Sequence[float],
    titles: Sequence[str],
) -> None:
    """`titles` are those of the plot, its columns and its rows. The first row is at the bottom."""
    checked_suffix(path, "plot", [".png"])
    width, height = CELL * len(columns), CELL * len(rows)
    picture = Image.new("RGB", (width + 2 * MARGIN, height + 2 * MARGIN), "white")
    pen, small, large = ImageDraw.Draw(picture), ImageFont.load_default(11), ImageFont.load_default(15)
    depths = np.log1p(values) / max(np.log1p(values).max(), 1e-9)
    for (row, column), depth in np.ndenumerate(depths):
        x, y, value = MARGIN + column * CELL, MARGIN + height - (row + 1) * CELL, values[row][column]
        shade = tuple(
            int(np.interp(depth, list(SHADES), part)) for part in zip(*SHADES.values(), strict=True)
        )
        pen.rectangle((x, y, x + CELL, y + CELL), shade, "white")
        if value >= 0.05:
            text = f"{value:.0f}" if value >= 3 else f"{value:.1f}"
            pen.text((x + CELL / 2, y + CELL / 2), text, "white" if depth > 0.5 else "black", small, "mm")
    for column, value in list(enumerate(columns))[::2]:
        pen.text((MARGIN + (column + 0.5) * CELL, MARGIN + height + 6), f"{value:g}", "black", small, "mt")
    for row, value in enumerate(rows):
        pen.text((MARGIN - 6, MARGIN + height - (row + 0.5) * CELL), f"{value:g}", "black", small, "rm")
    pen.text((MARGIN + width / 2, 22), titles[0], "black", large, "mm")
    pen.text((MARGIN + width / 2, MARGIN + height + 38), titles[1], "black", large, "mm")
    pen.text((12, MARGIN - 14), titles[2], "black", large, "lm")
    with replacing(path) as scratch:
        picture.save(scratch, "PNG")
