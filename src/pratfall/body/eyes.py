"""Eyeballs, each on its own bone, with a painted iris and pupil."""

from functools import cache

import numpy as np

from pratfall.assets.mpfb import body_data
from pratfall.assets.tables import table
from pratfall.body.atlas import EYE_TILE, Atlas, Stencil, rgb, stencil
from pratfall.body.build import Body
from pratfall.body.geometry import grid_triangles, smoothstep
from pratfall.maths.arrays import Floats
from pratfall.model.humanoid import SIDES
from pratfall.model.mesh import Mesh

RINGS = np.radians([0.5, 14, 30, 48, 72, 105])  # from the pupil; the back is never seen
SPOKES = 12
PAINTED_RADIUS = 0.015  # m: the size of eyeball that the tile shows
FIT = 0.95  # of the data's stand-in for an eyeball, which touches the lids


def eyeball(body: Body) -> tuple[Floats, float]:
    """The left one's centre and radius."""
    points = body.modelled[body_data().groups["helper-l-eye"]]
    centre = body.binding.rest[body.skeleton.humanoid["leftEye"]]
    return centre, FIT * float(np.linalg.norm(points - centre, axis=1).mean())


def eyes(body: Body, step: int) -> list[Mesh]:
    """With every `step`th ring and spoke."""
    rings, spokes = RINGS[::step], np.arange(0, SPOKES, step)
    polar, around = (a.ravel() for a in np.meshgrid(rings, spokes * 2 * np.pi / SPOKES, indexing="ij"))
    normals = np.stack([np.sin(polar) * np.cos(around), np.sin(polar) * np.sin(around), np.cos(polar)], -1)
    triangles, uvs = (
        grid_triangles(len(rings), len(spokes), closed=True),
        EYE_TILE.uvs(0.5 + normals[:, :2] * (0.5, -0.5)),
    )
    weights, radius = np.tile([1.0, 0, 0, 0], (len(normals), 1)), eyeball(body)[1]
    meshes = []
    for side in SIDES:
        bone = body.skeleton.humanoid[f"{side}Eye"]
        positions, joints = body.binding.rest[bone] + radius * normals, (weights * bone).astype(int)
        meshes.append(Mesh("eye", positions, triangles, normals, uvs, joints=joints, weights=weights))
    return meshes


def paint_eyes(colour: str, atlas: Atlas) -> None:
    tuning = table("body", "complexion")
    iris, dark = rgb(tuning["irises"][colour]), rgb(tuning["eye"]["lashes"])
    atlas.fill(EYE_TILE, rgb(tuning["eye"]["white"]))
    for where, paint in zip(_stencils(), (0.45 * iris, iris, 0.4 * dark, dark, rgb("#fff")), strict=True):
        atlas.paint(where, paint)


@cache
def _stencils() -> list[Stencil]:
    """The iris's dark rim, its fibres, the pupil, the shadow of the upper lid and a glint."""
    eye = table("body", "complexion")["eye"]
    steps = (np.arange(EYE_TILE.width) + 0.5 - EYE_TILE.width / 2) / (EYE_TILE.width / 2 - 4)
    x, y = np.meshgrid(steps * PAINTED_RADIUS, -steps * PAINTED_RADIUS)
    radius, angle = np.hypot(x, y), np.arctan2(y, x)
    fibres = 0.82 + 0.1 * np.sin(17 * angle) + 0.08 * np.sin(29 * angle + 1)
    coats = (
        smoothstep(0.0003, -0.0003, radius - eye["iris_radius"]),
        smoothstep(-0.0003, -0.0016, radius - eye["iris_radius"]) * fibres,
        smoothstep(0.0003, -0.0003, radius - eye["pupil_radius"]),
        0.5 * smoothstep(0, 0.006, y) + 0.25 * smoothstep(0.008, 0.015, radius),
        0.8 * smoothstep(0.001, 0.0004, np.hypot(x - 0.0018, y - 0.0016)),
    )
    return [stencil(EYE_TILE.texels(), coat) for coat in coats]
