"""Polar plots of the share of people who stay up, by the way that they are pushed."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

SIDE, RADIUS, FINENESS = 420, 140, 3  # pixels; it is drawn this many times as large, to smooth its lines
COLOURS = ("#2a6fb0", "#d9762b", "#3c9a5f")
WAYS = ("forwards", "left", "backwards", "right")

Curves = Mapping[str, Sequence[float]]  # shares at even angles, from forwards through left


def save_polar_plots(path: Path, panels: Mapping[str, Curves]) -> None:
    size = SIDE * len(panels), SIDE + 50
    picture = Image.new("RGB", (size[0] * FINENESS, size[1] * FINENESS), "white")
    for place, (title, curves) in enumerate(panels.items()):
        _draw(ImageDraw.Draw(picture), SIDE * (place + 0.5), title, curves)
    picture.resize(size, Image.Resampling.LANCZOS).save(path, optimize=True)


def _draw(pen: ImageDraw.ImageDraw, middle: float, title: str, curves: Curves) -> None:
    def point(share: float, turns: float) -> tuple[float, float]:
        angle, reach = math.tau * turns, share * RADIUS
        return (middle - reach * math.sin(angle)) * FINENESS, (SIDE / 2 - reach * math.cos(angle)) * FINENESS

    def write(at: tuple[float, float], text: str, colour: str = "black", size: int = 13) -> None:
        pen.text(at, text, colour, ImageFont.load_default(size * FINENESS), "mm")

    for share in (0.25, 0.5, 0.75, 1):
        pen.line([point(share, step / 72) for step in range(73)], "#d0d0d0", FINENESS)
        write(point(share - 0.07, -1 / 24), f"{share:.0%}", "#707070", 11)
    for spoke in range(12):
        pen.line([point(0, 0), point(1, spoke / 12)], "#e4e4e4", FINENESS)
    for quarter, way in enumerate(WAYS):
        write(point(1.1 + 0.07 * (quarter % 2), quarter / 4), way)
    write((middle * FINENESS, 20 * FINENESS), title, size=16)
    for row, ((name, shares), colour) in enumerate(zip(curves.items(), COLOURS, strict=False)):
        ring = [point(share, way / len(shares)) for way, share in enumerate(shares)]
        pen.line([*ring, *ring[:2]], colour, 2 * FINENESS, "curve")
        write((middle * FINENESS, (SIDE - 20 + 20 * row) * FINENESS), name, colour, 14)
