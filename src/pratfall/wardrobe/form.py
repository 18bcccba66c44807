"""A body in the fitting pose: arms half lowered and feet apart, so that no cloth is caught between limbs."""

import hashlib
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.spatial import KDTree

from pratfall.assets.tables import table
from pratfall.body.build import Body, build_body
from pratfall.body.chart import chart
from pratfall.body.geometry import vertex_normals
from pratfall.body.template import template
from pratfall.maths.arrays import Floats, Ints
from pratfall.maths.digests import source_digest
from pratfall.maths.quaternions import normalised
from pratfall.maths.topology import averaging, blending, edge_lengths, smoothed
from pratfall.model.humanoid import SIDES
from pratfall.model.look import SHAPE_TRAITS, BodyTraits
from pratfall.wardrobe.base_layer import base_layer

LEG_SPREAD = np.radians(6)
MORPHS = tuple(f"{trait}_{end}" for trait in SHAPE_TRAITS for end in ("down", "up"))
SAMPLE_SPACING = 0.005  # m
OUTWARD_ROUNDS = 12


class Stance(NamedTuple):
    """From the T-pose to the fitting pose. Every turn is about Z, so x and y are one complex number."""

    turns: NDArray[Any]
    shifts: NDArray[Any]

    def blended(self, joints: Ints, weights: Floats) -> "Stance":
        """For each vertex, from one for each bone."""
        return Stance(*(np.einsum("vk,vk->v", part[joints], weights) for part in self))

    def posed(self, rest: Floats) -> Floats:
        return _with_plane(rest, _plane(rest) * self.turns + self.shifts)

    def rested(self, points: Floats) -> Floats:
        return _with_plane(points, (_plane(points) - self.shifts) / self.turns)

    def turned(self, normals: Floats, way: int) -> Floats:
        """To the fitting pose if `way` is 1, and back if it is -1."""
        return normalised(_with_plane(normals, _plane(normals) * self.turns**way))


@dataclass(frozen=True, eq=False)
class Form:
    traits: BodyTraits
    body: Body
    stance: Stance
    skin: Floats  # (skin vertex, 3), with the base layer's shape
    guide: Floats  # the same with the hollows of the chest filled, which is what cloth follows

    @property
    def scale(self) -> float:
        return self.traits.height / BodyTraits().height

    def morph_weights(self) -> Floats:
        values = np.array([getattr(self.traits, trait) for trait in SHAPE_TRAITS])
        return np.asarray(np.maximum(np.outer(2 * values - 1, (-1, 1)), 0).ravel())


def form_of(traits: BodyTraits, body: Body | None = None) -> Form:
    body, shared = body or build_body(traits), template()
    lowering = body.binding.lowering
    turns, shifts = lowering[:, 0, 0] + 1j * lowering[:, 1, 0], _plane(lowering[..., 3])
    for side, sign in zip(SIDES, (1, -1), strict=True):
        leg = [shared.bones[name] for name in shared.descendants(f"{side}UpperLeg")]
        turns[leg] = np.exp(1j * sign * LEG_SPREAD)
        shifts[leg] = _plane(body.binding.rest[leg[:1]]) * (1 - turns[leg])
    stance, (rest, hang) = Stance(turns, shifts), base_layer(body)
    skin = stance.blended(shared.joints, shared.weights).posed(rest)
    return Form(traits, body, stance, skin, skin + np.outer(hang, (0, 0, 1)))


def at_extremes(traits: BodyTraits) -> list[BodyTraits]:
    """For each of MORPHS."""
    return [replace(traits, **{trait: end}) for trait in SHAPE_TRAITS for end in (0.0, 1.0)]  # type: ignore[arg-type]


@cache
def body_digest(module: str) -> str:
    """Keys what a module of ours makes from the body."""
    tables = [table("assets", "mpfb"), *(table("body", name) for name in ("bones", "shape", "complexion"))]
    return hashlib.sha256(repr([source_digest(module), tables]).encode()).hexdigest()[:16]


@cache
def chart_form() -> Form:
    return form_of(BodyTraits(), chart())


@cache
def morph_forms() -> list[Form]:
    return [form_of(traits) for traits in at_extremes(BodyTraits())]


@cache
def skin_outward() -> Floats:
    """The chart's normals, without their detail."""
    points, triangles = chart_form().guide, template().triangles
    average = averaging(edge_lengths(points, triangles))
    return normalised(smoothed(vertex_normals(points, triangles), average, OUTWARD_ROUNDS))


@cache
def skin_samples() -> sparse.csr_array:
    """(sample, skin vertex): places close together all over the skin."""
    triangles = template().triangles
    corners = chart_form().guide[triangles]
    longest = np.linalg.norm(corners - corners[:, [1, 2, 0]], axis=-1).max(axis=1)
    divisions, rows = np.ceil(longest / SAMPLE_SPACING).astype(int), []
    for count in np.unique(divisions):
        steps = np.array([(a, b, count - 1 - a - b) for a in range(count) for b in range(count - a)])
        chosen = triangles[divisions == count]
        rows.append((chosen.repeat(len(steps), 0), np.tile((steps + 1 / 3) / count, (len(chosen), 1))))
    vertices, shares = (np.concatenate(part) for part in zip(*rows, strict=True))
    return blending(vertices, shares, template().skin_count)


def nearest_skin(points: Floats) -> tuple[sparse.csr_array, Floats]:
    """For points on the chart: the nearest place on the skin, as a blend of its vertices, and how far."""
    distances, nearest = _skin_tree().query(points, eps=0.02)
    return skin_samples()[nearest], distances


@cache
def _skin_tree() -> KDTree:
    return KDTree(skin_samples() @ chart_form().guide, leafsize=24, balanced_tree=False)


def _plane(points: Floats) -> NDArray[Any]:
    return np.asarray(points[:, 0] + 1j * points[:, 1])


def _with_plane(points: Floats, plane: NDArray[Any]) -> Floats:
    return np.stack([plane.real, plane.imag, points[:, 2]], -1)
