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
REFLECTANCE = 0.035  # of skin, cloth and paint, seen straight on
SMOOTHEST = 0.16  # roughness, under which the sun's glint would fall between pixels
SCATTERING = 0.16  # share of the sun's light that is scattered at the edge of shade
GROUND_SHARE = 0.8  # share of the ground's bounced light that a mirror shows
FUZZ = 0.3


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
    """The GGX lobe times π, with Kelemen and Szirmay-Kalos's visibility term (2001), before any Fresnel's."""
    spread, square, along = (
        max(roughness, SMOOTHEST) ** 4,
        dot(halfway, halfway),
        max(dot(normal, halfway), 0.0),
    )
    return spread * square / ((along * along * (spread - 1) + square) ** 2 + 1e-12)


@kernel
def _surroundings(day: Daylight, rise: float, roughness: float) -> Vec:
    """What a surface mirrors, along a ray that rises by that sine. A rough one blurs the horizon away."""
    sky = mix(day.horizon, day.sky, min(max(rise, 0.0) + roughness, 1.0))
    return mix(
        day.bounce * GROUND_SHARE, sky, min(max(0.5 + rise / (0.1 + 4 * roughness * roughness), 0.0), 1.0)
    )


@kernel
def light(batch: Record, rays: Rays, day: Daylight) -> None:
    """Has no branch, so that it compiles to vector instructions."""
    per_area = 1 / day.half_distance**2
    for index in range(batch.count):
        ray = ray_at(rays, batch.x[index], batch.y[index])
        eyeward, normal, own = -unit(ray), unit(load(batch.bumped, index)), load(batch.colour, index)
        openness, roughness = (
            1.0 * batch.openness[index] * batch.occlusion[index],
            1.0 * batch.roughness[index],
        )
        facing, metallic, sine = (
            max(dot(normal, eyeward), 0.0),
            1.0 * batch.metallic[index],
            dot(normal, day.sunward),
        )
        sunlit = batch.sunlit[index] * (0.5 + 0.5 * openness)
        direct = max(sine + WRAP, 0.0) * (1 / (1 + WRAP)) * sunlit
        ambient = (mix(day.bounce, day.sky, 0.5 + 0.5 * normal.y) + day.fill * facing) * (
            0.15 + 0.85 * openness
        )
        # Light that has gone into skin or cloth comes out in the shade, twice coloured.
        scattered = own * (SCATTERING * max(1 - abs(sine + 0.1) * 2, 0.0) * (0.4 + 0.6 * sunlit))
        colour = times(
            own * (1 - metallic), ambient + times(day.sun, Vec(direct, direct, direct) + scattered)
        )
        grazing, head_on = (1 - facing) ** 4, mix(Vec(REFLECTANCE, REFLECTANCE, REFLECTANCE), own, metallic)
        glint = _glint(normal, eyeward + day.sunward, roughness) * max(sine, 0.0) * sunlit
        mirrored = _surroundings(day, 2 * facing * normal.y - eyeward.y, roughness) * (openness * openness)
        fresnel = mix(
            head_on * (1 - 0.5 * roughness), Vec(1.0, 1.0, 1.0), 0.6 * grazing * (1 - roughness) ** 2
        )
        # The loose fibres of a rough cloth catch the light at its outline.
        fuzz = FUZZ * max(roughness - 0.75, 0.0) * (1 - facing) ** 2 * (batch.triangle[index] >= 0)
        colour = colour + (ambient + day.sun * direct) * fuzz
        colour = colour + times(day.sun, head_on) * glint + times(mirrored, fresnel)
        colour = Vec(_squeezed(colour.x), _squeezed(colour.y), _squeezed(colour.z))
        thickness, rise = batch.depth[index] ** 2 * dot(ray, ray) * per_area, max(-eyeward.y, 0.0)
        sky = mix(day.horizon, day.zenith, 1.15 * rise / (rise + 0.15))
        colour = sky if batch.triangle[index] == SKY else mix(sky, colour, 1 / (1 + thickness))
        store(batch.colour, index, Vec(_root(colour.x), _root(colour.y), _root(colour.z)))
