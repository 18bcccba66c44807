"""Finds reference emblems in a picture, however they are turned, scaled, mirrored or coloured.

A plain emblem has too few local features to outvote a pattern. So each matched SIFT feature, with its place,
size and angle, is a guess at the whole emblem, and the guess is judged by how well the edges then agree.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageOps

from pratfall.errors import PratfallError
from pratfall.formats.pictures import read_picture
from pratfall.maths.arrays import Pixels

SIDE = 128  # px across a reference, with its margin
MARGIN = 12  # px round the shape in a reference
PATCH = 48  # px across the square in which edges are compared
PICTURE = 768  # px to which a picture is brought
SMALLEST = 22  # px across the smallest emblem that is sought in a picture of that size
INKS = 8  # main colours of a picture that are searched
GUESSES = 48  # poses tried for each way round of an emblem, in each colour
POLISHED = 3  # of each emblem's guesses, the best so many are refined
SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".bmp", ".gif")

Array = NDArray[Any]
Pose = tuple[complex, complex]  # a point z of the reference, from its middle, is at a * z + b


@dataclass(frozen=True, eq=False)
class Emblem:
    """One way round of one reference."""

    name: str
    places: Array  # of its features, as complex numbers
    frames: Array  # their sizes and angles, likewise
    descriptors: Array
    edges: Array
    near: Array  # the part of the patch that is on it or beside it


@dataclass(frozen=True)
class Match:
    score: float = 0.0
    name: str = ""
    pose: Pose = (0j, 0j)  # in shares of the picture's longer side

    def outlined(self, pixels: Pixels) -> Pixels:
        picture, corners = Image.fromarray(pixels), SIDE / 2 * np.array([1 + 1j, 1 - 1j, -1 - 1j, -1 + 1j])
        points = (self.pose[0] * corners + self.pose[1]) * max(picture.size)
        ImageDraw.Draw(picture).polygon([(z.real, z.imag) for z in points], outline="red", width=3)
        return np.asarray(picture)


def read_emblems(folder: Path) -> dict[str, list[Emblem]]:
    files = sorted(path for path in folder.glob("*") if path.suffix.lower() in SUFFIXES)
    if not files:
        raise PratfallError(f"{folder}: it holds no pictures of emblems")
    return {path.stem: list(_ways_round(path)) for path in files}


def best_match(emblems: dict[str, list[Emblem]], pixels: Pixels) -> Match:
    picture = np.asarray(
        ImageOps.contain(Image.fromarray(pixels), (PICTURE, PICTURE), Image.Resampling.BICUBIC)
    )
    guesses: dict[str, list[tuple[float, Pose, Emblem, Sequence[Array]]]] = {name: [] for name in emblems}
    for plane in _planes(picture):
        places, frames, descriptors = _features(plane)
        levels = [plane.astype(np.float32)]
        while len(levels) < 5 and min(levels[-1].shape) > 8:
            levels.append(cv2.pyrDown(levels[-1]))
        for emblem in (each for ways in emblems.values() for each in ways if len(places)):
            likeness = emblem.descriptors @ descriptors.T
            ours, theirs = np.arange(len(likeness)), likeness.argmax(axis=1)
            for own in np.argsort(-likeness[ours, theirs])[:GUESSES]:
                turn = frames[theirs[own]] / emblem.frames[own]
                pose = turn, places[theirs[own]] - turn * emblem.places[own]
                guesses[emblem.name].append((_agreement(emblem, levels, pose), pose, emblem, levels))
    best = Match()
    for name, own_guesses in guesses.items():
        for _, pose, emblem, pyramid in sorted(own_guesses, key=lambda guess: -guess[0])[:POLISHED]:
            score, (turn, place) = _polished(emblem, pyramid, pose)
            best = Match(score, name, (turn / PICTURE, place / PICTURE)) if score > best.score else best
    return best


def _ways_round(path: Path) -> Iterator[Emblem]:
    pixels = read_picture(path).astype(np.float32)
    if pixels.shape[2] == 4:  # on a ground that is unlike it
        alpha = pixels[..., 3:] / 255
        pixels = pixels[..., :3] * alpha + (1 - alpha) * 255 * (
            (pixels[..., :3] * alpha).mean() < 128 * alpha.mean()
        )
    rim = np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])
    ink = np.linalg.norm(pixels - np.median(rim, axis=0), axis=-1)
    shape = Image.fromarray((ink * (255 / max(ink.max(), 1))).astype(np.uint8))
    shape = shape.crop(shape.point(lambda value: value > 40).getbbox())
    square = np.pad(
        np.asarray(ImageOps.pad(shape, (SIDE - 2 * MARGIN,) * 2, Image.Resampling.BICUBIC)), MARGIN
    )
    for way in map(np.ascontiguousarray, (square, square[:, ::-1])):
        both = [_features(np.pad(each, SIDE // 2, "edge")) for each in (way, 255 - way)]
        places, frames, descriptors = map(np.concatenate, zip(*both, strict=True))
        if not len(places):
            raise PratfallError(f"{path}: it has no features to match")
        patch = cv2.resize(way.astype(np.float32), (PATCH, PATCH), interpolation=cv2.INTER_AREA)
        near = cv2.dilate((patch > 40).astype(np.uint8), np.ones((5, 5), np.uint8)) > 0
        yield Emblem(
            path.stem, places - (SIDE - 0.5) * (1 + 1j), frames, descriptors, _edges(patch)[near], near
        )


def _planes(picture: Pixels) -> Iterator[Array]:
    """Its lightness, then each pixel's nearness to each of its main colours, which leaves a pattern out."""
    yield cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
    colours = cv2.cvtColor(picture, cv2.COLOR_RGB2Lab).astype(np.float32) * np.array([0.5, 1, 1], np.float32)
    samples, inks = colours[::3, ::3].reshape(-1, 3), list[Array]()
    cells = (samples // 10).astype(int) @ (1024, 32, 1)
    counts = np.bincount(cells)
    # The commonest colours that are unlike each other, so that a small emblem's is not lost to the shading.
    for cell in np.argsort(-counts)[: min(200, int((counts > SMALLEST).sum()))]:
        ink = samples[cells == cell].mean(axis=0)
        if len(inks) < INKS and all(np.linalg.norm(ink - other) > 20 for other in inks):
            inks.append(ink)
    for ink in inks:
        apart = np.sqrt(np.einsum("rck,rck->rc", colours - ink, colours - ink))
        yield (255 * (1 - (apart - 10) / 24).clip(0, 1)).astype(np.uint8)


def _features(plane: Array) -> tuple[Array, Array, Array]:
    points, descriptors = cv2.SIFT.create(6000, 3, 0.03, 20).detectAndCompute(plane, None)
    if not points:
        return np.zeros(0, complex), np.zeros(0, complex), np.zeros((0, 128), np.float32)
    frames = [each.size * np.exp(1j * np.radians(each.angle)) for each in points]
    return (
        np.array([complex(*each.pt) for each in points]),
        np.array(frames),
        np.sqrt(descriptors / descriptors.sum(1, keepdims=True).clip(1)),
    )


def _edges(patch: Array) -> Array:
    """With each angle doubled, so that light on dark is the same as dark on light."""
    smooth = cv2.GaussianBlur(patch, (5, 5), 0.8)
    slopes = cv2.Sobel(smooth, cv2.CV_32F, 1, 0) + 1j * cv2.Sobel(smooth, cv2.CV_32F, 0, 1)
    return np.asarray(slopes**2 / (np.abs(slopes) + 8))


def _agreement(emblem: Emblem, levels: Sequence[Array], pose: Pose) -> float:
    if not SMALLEST < abs(pose[0]) * SIDE < 2 * PICTURE:
        return 0.0
    step = pose[0] * SIDE / PATCH
    level = min(max(int(np.log2(abs(step))), 0), len(levels) - 1)
    corner = pose[1] - step * (PATCH - 1) / 2 * (1 + 1j)
    matrix = np.array([[step.real, -step.imag, corner.real], [step.imag, step.real, corner.imag]]) / 2**level
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    edges = _edges(
        cv2.warpAffine(levels[level], matrix, (PATCH, PATCH), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    )[emblem.near]
    return float(
        np.vdot(emblem.edges, edges).real / (np.linalg.norm(emblem.edges) * (np.linalg.norm(edges) + 50))
    )


def _polished(emblem: Emblem, levels: Sequence[Array], pose: Pose) -> tuple[float, Pose]:
    score = _agreement(emblem, levels, pose)
    for size in (0.06, 0.04, 0.03, 0.02, 0.015, 0.01):
        for move in (1, -1, 1j, -1j):
            for tried in (
                (pose[0] * (1 + size * move), pose[1]),
                (pose[0], pose[1] + abs(pose[0]) * SIDE / 2 * size * move),
            ):
                score, pose = max(
                    (score, pose), (_agreement(emblem, levels, tried), tried), key=lambda each: each[0]
                )
    return score, pose
