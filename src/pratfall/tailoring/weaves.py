"""Paints a piece's cloth: its grain, its ribs, its wrinkles and its frayed edges. See weaves.toml."""

from functools import cache
from typing import Any

import numpy as np
from scipy import ndimage

from pratfall.assets.tables import table
from pratfall.body.geometry import smoothstep
from pratfall.maths.arrays import Floats
from pratfall.maths.noise import blotches
from pratfall.tailoring.marks import ALPHA, HEIGHT, Canvas

NOISE = 256  # px after which a noise repeats
MM = 1e-3  # m
FINEST_RIBS = 2.8  # px apart, under which they would shimmer
CREASE_LENGTH = 3.2  # times the distance between creases
FRAY_SOFTNESS = 0.3  # share of the strands over which a frayed edge fades


def weave_of(name: str) -> dict[str, Any]:
    return dict(table("tailoring", "weaves")["weaves"][name])


def weave(canvas: Canvas, name: str) -> None:
    planes, cloth = canvas.planes, weave_of(name)
    for seed, (along, across, shade, height) in enumerate(cloth.get("grain", ())):
        noise = _noise(canvas, along, across, seed)
        planes[..., :3] *= 1 + shade * noise[..., None]
        planes[..., HEIGHT] += height * MM * noise
    if "ribs" in cloth:
        apart, degrees, height = cloth["ribs"]
        phases = _turned(canvas, degrees)[1] / max(apart * MM * canvas.density, FINEST_RIBS)
        planes[..., HEIGHT] += height * MM * np.cos(2 * np.pi * phases)


def wrinkle(canvas: Canvas, name: str, places: Floats, amount: float) -> None:
    """`places` has each texel's on the chart, in its T-pose."""
    cloth, heights = weave_of(name), np.zeros(places.shape[:2])
    folded = np.dstack([np.abs(places[..., 0]), places[..., 1:]])
    for number, zone in enumerate(table("tailoring", "weaves")["wrinkles"] * ("wrinkles" in cloth)):
        within = np.exp(-(((folded - zone["centre"]) / zone["radii"]) ** 2).sum(-1))
        if within.max() > 0.05:
            first, second = (
                _creases(canvas, zone["apart"], degrees, 7 * number + 3 * turn + len(heights))
                for turn, degrees in enumerate(zone["angles"])
            )
            heights += within * zone["height"] * np.maximum(first, second)
    heights *= amount * cloth.get("wrinkles", 0)
    canvas.planes[..., HEIGHT] += heights * MM
    canvas.planes[..., :3] *= 1 + cloth.get("fading", 0) * heights[..., None]


def fray(canvas: Canvas, name: str, fullness: Floats) -> None:
    """Keeps that share of the strands at each texel, and cuts the rest away."""
    along, across = weave_of(name)["strands"]
    noise = _noise(canvas, along, across, 5)
    needed = 0.5 + 0.5 * np.tanh(0.85 * noise)  # about even, from 0 to 1
    kept = smoothstep(
        -FRAY_SOFTNESS, FRAY_SOFTNESS, fullness * (1 + 2 * FRAY_SOFTNESS) - FRAY_SOFTNESS - needed
    )
    canvas.planes[..., ALPHA] *= kept


def _creases(canvas: Canvas, apart: float, degrees: float, shift: int) -> Floats:
    """From about -1 to 1: ridges, with sharper tops than troughs, that come and go along their length."""
    along, across = np.array(_turned(canvas, 90 - degrees)) / (apart * MM * canvas.density)
    lengths, bends = (
        ndimage.map_coordinates(
            _blotches(4.0, 4.0, seed),
            [along * (12 / CREASE_LENGTH) + 37 * shift, across * spread + 11 * shift],
            order=1,
            mode="grid-wrap",
        )
        for seed, spread in ((1, 9), (2, 4))
    )
    ridges = 1 - 2 * np.sqrt(np.sin(np.pi * (across + 0.3 * bends)) ** 2 + 0.08) + 0.5
    return np.asarray(ridges * smoothstep(-0.6, 1.2, lengths))


def _turned(canvas: Canvas, degrees: float) -> tuple[Floats, Floats]:
    """Each texel's place along a line at that angle to the grain, and across it, in px."""
    rows, columns = np.indices(canvas.planes.shape[:2])
    turned = (rows + 1j * columns) * np.exp(-1j * np.radians(degrees))
    return turned.real, turned.imag


def _noise(canvas: Canvas, along: float, across: float, seed: int) -> Floats:
    blurs = (min(round(max(each * MM * canvas.density, 0.4), 1), 60) for each in (along, across))
    rows, columns = (np.arange(count) % NOISE for count in canvas.planes.shape[:2])
    return _blotches(*blurs, seed)[np.ix_(rows, columns)]


@cache
def _blotches(along: float, across: float, seed: int) -> Floats:
    return blotches(NOISE, (along, across), seed)
