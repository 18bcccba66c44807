"""Measures how much of what should be under a garment shows through it, by drawing a person in poses.

A pixel counts if it shows skin or an inner layer that the garment covers at rest, and either the garment's
outside is just behind it there, or it is well inside the garment and has come out beyond its outline.
"""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache

import numpy as np
from scipy import ndimage

from pratfall import progress
from pratfall.assets.tables import table
from pratfall.bake.heads import head_parts
from pratfall.bake.meshes import BUDGETS, at_rest, visible_levels, within
from pratfall.body.chart import chart
from pratfall.body.complexion import base_layer_depth
from pratfall.maths import quaternions
from pratfall.maths.arrays import Bools, Floats, Ints
from pratfall.maths.rasters import NOTHING, rasterised
from pratfall.maths.topology import blending
from pratfall.model.humanoid import SIDES
from pratfall.model.look import SHAPE_TRAITS, BodyTraits
from pratfall.model.skeleton import Skeleton
from pratfall.wardrobe.cover import cover
from pratfall.wardrobe.form import Form, form_of
from pratfall.wardrobe.layer import Cloth, Layer, Skin
from pratfall.wardrobe.layering import Dressed, dress

LIMIT = 0.005  # of the garments' pixels
PIXEL = 0.006  # m across
JUST_BEHIND = 0.15  # m behind what is seen, within which an outer garment counts as pierced
WELL_INSIDE = 0.02  # m under an enclosing garment: what is deeper must not show outside its outline
VIEWS = ((20, 15), (110, -10), (200, 15), (290, -10))  # degrees round, and above
ENCLOSING = ("top_inner", "top_outer", "hands", "legs", "feet", "hat")


@dataclass(frozen=True, eq=False)
class View:
    pose: str
    garments: Bools  # (row, column)
    through: Bools
    depths: Floats
    base_layer: Bools


def corners(traits: BodyTraits) -> list[BodyTraits]:
    """This person at each corner of the trait cube."""
    ends = itertools.product((0.0, 1.0), repeat=len(SHAPE_TRAITS))
    return [replace(traits, **dict(zip(SHAPE_TRAITS, values, strict=True))) for values in ends]  # type: ignore[arg-type]


def worst_corner(cloth: Cloth) -> tuple[float, Form, list[Dressed]]:
    """Its share on the body of the trait cube that suits it least, and that body in it."""
    bodies, found = corners(BodyTraits()), []
    with progress.task("Checking it for clipping", len(bodies)) as advance:
        for form in map(form_of, bodies):
            found.append((share_through(form, layers := dress(form, [cloth])), form, layers))
            advance(1)
    return max(found, key=lambda each: each[0])


def share_through(form: Form, layers: Sequence[Dressed]) -> float:
    """Over all the poses and views."""
    counts = np.sum([(view.through.sum(), view.garments.sum()) for view in views(form, layers)], axis=0)
    return float(counts[0] / max(counts[1], 1))


def views(form: Form, layers: Sequence[Dressed]) -> Iterator[View]:
    """Of the finest level of detail, as a bake has it."""
    meshes, levels = (
        [at_rest(form, each) for each in layers],
        within(
            BUDGETS[0] - sum(len(each.triangles) for each in head_parts(chart(), 0)),
            layers,
            [*map(visible_levels, layers)],
        ),
    )
    firsts = np.cumsum([0, *(len(mesh.positions) for mesh in meshes)])
    triangles = np.concatenate([level + first for level, first in zip(levels, firsts, strict=False)])
    owners = np.append(np.arange(len(layers)).repeat([len(level) for level in levels]), NOTHING)
    base_layer = np.zeros(len(owners), bool)
    base_layer[: len(levels[0])] = _in_base_layer(layers[0].layer)[levels[0]].any(axis=1)
    rest, joints, weights = (
        np.concatenate([getattr(m, key) for m in meshes]) for key in ("positions", "joints", "weights")
    )
    outers = [_outer(layers, levels, index, int(firsts[index])) for index in range(1, len(layers))]
    for name, bones in zip(table("bake", "poses"), _palettes(form.body.skeleton), strict=True):
        palette = (blending(joints, weights, len(bones)) @ bones.reshape(-1, 12)).reshape(-1, 3, 4)
        posed = np.einsum("vij,vj->vi", palette[..., :3], rest) + palette[..., 3]
        for axes in _cameras():
            points = posed @ axes
            points -= points.min(axis=0) * (1, 1, 0)
            size = int(points[:, 1].max()) + 1, int(points[:, 0].max()) + 1
            nearest, depths = rasterised(points, triangles, *size)
            through = np.zeros(size, bool)
            for outer in outers:
                through |= outer.pierced(points, nearest, depths)
            yield View(name, (owners[nearest] > 0) | through, through, depths, base_layer[nearest])


@lru_cache(maxsize=1)
def _in_base_layer(skin: Layer) -> Bools:
    """For each vertex."""
    assert isinstance(skin, Skin)
    return base_layer_depth(chart().surface.positions[skin.sources[skin.point_of]]) > 0


@dataclass(frozen=True, eq=False)
class _Outer:
    triangles: Ints  # all of it, culled or not
    outside: Bools  # (triangle,)
    depths: Floats  # for each triangle that is drawn, and then for none: how far under this garment it is
    enclosing: bool

    def pierced(self, points: Floats, nearest: Ints, depths: Floats) -> Bools:
        under = self.depths[nearest]
        if not under.any():
            return np.zeros(nearest.shape, bool)
        own, own_depths = rasterised(points, self.triangles, *nearest.shape)
        first, second, third = points[self.triangles.T, :2] @ (1, 1j)
        faces_us = np.append(self.outside & (((second - first).conj() * (third - first)).imag < 0), False)
        crossed = (under > 0) & faces_us[own] & (own_depths < depths + JUST_BEHIND)
        beyond = self.enclosing & (under > WELL_INSIDE) & (own == NOTHING)
        if beyond.any():  # but not where one looks in at one opening and out at another
            beyond &= ~ndimage.binary_fill_holes(own != NOTHING)
        return np.asarray(crossed | beyond)


def _outer(layers: Sequence[Dressed], levels: Sequence[Ints], index: int, first: int) -> _Outer:
    cloth, depths = layers[index].layer, []
    assert isinstance(cloth, Cloth)
    for inner, (each, level) in enumerate(zip(layers, levels, strict=True)):
        found = cover(each.layer, cloth) if inner < index else None
        depths.append(found.depths[each.layer.point_of[level]].min(axis=1) if found else np.zeros(len(level)))
    a, b, c = cloth.places[cloth.triangles.T]
    outside = (np.cross(b - a, c - a) * cloth.outward[cloth.triangles[:, 0]]).sum(axis=1) > 0
    return _Outer(
        cloth.levels[0].triangles + first,
        outside,
        np.concatenate([*depths, [0]]),
        cloth.entry.slot in ENCLOSING,
    )


@cache
def _rotations_in(pose: str) -> Floats:
    skeleton = chart().skeleton
    turns, rotations = dict(table("bake", "poses")[pose]), quaternions.identity(len(skeleton.names))
    lowered = np.radians(turns.pop("arms"))
    for side, sign in zip(SIDES, (-1, 1), strict=True):
        rotations[skeleton.humanoid[f"{side}UpperArm"]] = quaternions.about((0, 0, sign), lowered)
    for name, degrees in turns.items():
        bone = skeleton.humanoid[name]
        rotations[bone] = quaternions.multiply(
            quaternions.from_rotation_vector(np.radians(degrees)), rotations[bone]
        )
    return rotations


def _palettes(skeleton: Skeleton) -> Floats:
    """(pose, bone, 3, 4)."""
    rotations = np.array([_rotations_in(pose) for pose in table("bake", "poses")])
    places, turns = quaternions.forward_kinematics(skeleton.parents, skeleton.translations, rotations)
    shifts = places - quaternions.rotate(turns, skeleton.rest_positions())
    return np.concatenate([quaternions.to_matrix(turns), shifts[..., None]], -1)


@cache
def _cameras() -> list[Floats]:
    """Each takes a point to a column, a row and a depth."""
    turns = [
        quaternions.multiply(quaternions.about((0, 1, 0), around), quaternions.about((1, 0, 0), -above))
        for around, above in np.radians(VIEWS)
    ]
    return [quaternions.to_matrix(turn) * (1 / PIXEL, -1 / PIXEL, -1) for turn in turns]
