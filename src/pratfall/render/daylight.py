"""Sun, sky and haze."""

from typing import NamedTuple

import numpy as np

from pratfall.maths.arrays import Floats, Record
from pratfall.maths.kernel import kernel
from pratfall.maths.vectors import Vec, dot, mix, unit
from pratfall.render.camera import Rays, ray_at
from pratfall.render.fragments import load, store
from pratfall.render.raster import SKY
from pratfall.render.style import style
from pratfall.render.surfaces import times

KNEE = 0.7  # light above this is squeezed towards 1, so that bright cloth keeps its folds
WRAP = 0.12  # how far sunlight reaches round a curve, as a cosine
REFLECTANCE = 0.04  # of skin, cloth and paint, seen straight on


class Daylight(NamedTuple):
    sunward: Vec
    half_distance: float
    sun: Vec
    sky: Vec
    bounce: Vec
    fill: Vec
    zenith: Vec
    horizon: Vec


def daylight(sunward: Floats) -> Daylight:
    colours = {name: Vec(*colour) for name, colour in style("light").items()}
    return Daylight(Vec(*sunward.tolist()), style("haze")["half_distance"], **colours)


@kernel
def _squeezed(light: float) -> float:
    """A parabola that leaves the straight line at the knee and levels off at 1."""
    over = min(max(light - KNEE, 0.0), 2 * (1 - KNEE))
    return min(light, KNEE) + over - over * over * (0.25 / (1 - KNEE))


@kernel
def _root(light: float) -> float:
    return float(np.sqrt(np.float32(min(light, 1.0) if light > 0 else 0.0)))


@kernel
def _glint(normal: Vec, halfway: Vec, roughness: float) -> float:
    """The GGX lobe, without its shadowing term."""
    spread, square, along = max(roughness, 0.2) ** 4, dot(halfway, halfway), max(dot(normal, halfway), 0.0)
    return REFLECTANCE * spread * square * square / (4 * (along * along * (spread - 1) + square) ** 2 + 1e-12)


@kernel
def light(batch: Record, rays: Rays, day: Daylight) -> None:
    """Has no branch, so that it compiles to vector instructions."""
    per_area = 1 / day.half_distance**2
    for index in range(batch.count):
        ray = ray_at(rays, batch.x[index], batch.y[index])
        eyeward, normal = -unit(ray), unit(load(batch.normal, index))
        openness, roughness = 1.0 * batch.openness[index], 1.0 * batch.roughness[index]
        facing = max(dot(normal, eyeward), 0.0)
        direct = max(dot(normal, day.sunward) + WRAP, 0.0) * (1 / (1 + WRAP)) * batch.sunlit[index]
        ambient = (mix(day.bounce, day.sky, 0.5 + 0.5 * normal.y) + day.fill * facing) * (
            0.15 + 0.85 * openness
        )
        colour = times(load(batch.colour, index), ambient + day.sun * (direct * (0.55 + 0.45 * openness)))
        sheen = (0.02 + 0.3 * (1 - facing) ** 4) * (1 - roughness) * openness
        glint = _glint(normal, eyeward + day.sunward, roughness) * min(2 * direct, 1.0)
        colour = colour + day.sun * glint + day.sky * sheen
        colour = Vec(_squeezed(colour.x), _squeezed(colour.y), _squeezed(colour.z))
        thickness, rise = batch.depth[index] ** 2 * dot(ray, ray) * per_area, max(-eyeward.y, 0.0)
        sky = mix(day.horizon, day.zenith, 1.15 * rise / (rise + 0.15))
        colour = sky if batch.triangle[index] == SKY else mix(sky, colour, 1 / (1 + thickness))
        store(batch.colour, index, Vec(_root(colour.x), _root(colour.y), _root(colour.z)))
