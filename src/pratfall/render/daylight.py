"""Sun, sky and haze."""

import math
from typing import NamedTuple

from pratfall.maths.arrays import Floats, Records
from pratfall.maths.kernel import kernel
from pratfall.maths.vectors import Vec, dot, length, mix, put_vec, unit, vec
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
    over = light - KNEE
    return light if over <= 0 else KNEE + over * (1 - KNEE) / (over + 1 - KNEE)


@kernel
def _glint(normal: Vec, eyeward: Vec, sunward: Vec, roughness: float) -> float:
    """The GGX lobe, without its shadowing term."""
    spread = max(roughness, 0.2) ** 4
    cosine = max(dot(normal, unit(eyeward + sunward)), 0.0)
    return REFLECTANCE * spread / (4 * (cosine * cosine * (spread - 1) + 1) ** 2)


@kernel
def light(fragments: Records, day: Daylight) -> None:
    for index in range(len(fragments)):
        fragment = fragments[index]
        ray = vec(fragment.ray)
        stretch = length(ray)
        eyeward = ray * (-1 / stretch)
        if fragment.triangle == SKY:
            rise = max(-eyeward.y, 0.0)
            put_vec(fragment.colour, mix(day.horizon, day.zenith, 1.25 * rise / (rise + 0.25)))
            continue
        normal, openness = vec(fragment.normal), fragment.openness
        facing = max(dot(normal, eyeward), 0.0)
        direct = max(dot(normal, day.sunward) + WRAP, 0.0) * (1 / (1 + WRAP)) * fragment.sunlit
        ambient = (mix(day.bounce, day.sky, 0.5 + 0.5 * normal.y) + day.fill * facing) * (
            0.15 + 0.85 * openness
        )
        colour = times(vec(fragment.colour), ambient + day.sun * (direct * (0.55 + 0.45 * openness)))
        if fragment.roughness < 0.9:
            sheen = (0.012 + 0.16 * (1 - facing) ** 4) * (1.2 - fragment.roughness) * openness
            glint = _glint(normal, eyeward, day.sunward, fragment.roughness) * math.sqrt(direct)
            colour = colour + day.sun * glint + day.sky * sheen
        colour = Vec(_squeezed(colour.x), _squeezed(colour.y), _squeezed(colour.z))
        thickness = (fragment.depth * stretch / day.half_distance) ** 2
        put_vec(fragment.colour, mix(colour, day.horizon, thickness / (1 + thickness)))
