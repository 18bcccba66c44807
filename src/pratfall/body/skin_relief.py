"""The skin's creases and hollows on the chart, worked out once for every body and kept in the cache."""

import hashlib
from functools import cache

import numpy as np
from scipy.spatial import KDTree

from pratfall.assets.store import Arrays, remembered
from pratfall.assets.tables import table
from pratfall.body.chart import chart
from pratfall.body.geometry import smoothstep, vertex_normals
from pratfall.body.template import template
from pratfall.body.texels import as_picture, texel_mask, texel_places, texel_values, used_texels
from pratfall.maths.arrays import Floats
from pratfall.maths.curves import through
from pratfall.maths.digests import source_digest
from pratfall.maths.noise import blotches
from pratfall.maths.quaternions import normalised
from pratfall.maths.topology import averaging, edge_lengths, face_areas, smoothed
from pratfall.model.humanoid import FINGERS
from pratfall.model.surface_maps import tilts_of
from pratfall.storage import cache_folder

MM = 1e-3
NECK_BASE = 1.42  # m: y above which skin is the head's
WRIST = 0.66  # m: x beyond which skin is a hand's
ARMPIT = (0.18, 1.3, 0)  # which is creased in the T-pose, so as to be smooth with the arm down
PORES, LIP_LINES, KNUCKLE_LINES = (0.012, 0.03), (0.07, 0.12), (0.2, 0.4)  # mm high, at an age of 0 and of 1
SHELTER = 0.035  # m within which one part of the skin shades another
SMOOTHING = 3  # rounds, which take about as much from the normals as simplifying does


@cache
def skin_relief() -> Arrays:
    """For each texel in use: `tilts` (age, texel, 2), `creases` (age, texel) in mm, and `openness`."""
    tables = [table("assets", "mpfb"), *(table("body", name) for name in ("bones", "shape", "creases"))]
    digest = hashlib.sha256(repr([source_digest(__name__), tables]).encode()).hexdigest()[:16]
    return remembered(cache_folder() / "wardrobe" / f"skin-relief-{digest}.npz", _relief)


def _relief() -> Arrays:
    points, triangles, places = chart().surface.positions, template().triangles, texel_places()
    normals, average = vertex_normals(points, triangles), averaging(edge_lengths(points, triangles))
    folded, facing = np.column_stack([np.abs(places[:, 0]), places[:, 1:]]), texel_values(normals)
    creases = _lines(folded, facing) + np.outer(KNUCKLE_LINES, _knuckles(folded, facing))
    heights = np.outer(PORES, _grain(places)) + np.outer(LIP_LINES, _lip_lines(places)) - creases
    # How far the surface goes for one texel to the right, and for one up.
    downs, rights = (np.asarray(each)[used_texels()] for each in np.gradient(as_picture(places), axis=(0, 1)))
    steps = np.stack([rights, -downs], 1)
    spans = np.linalg.norm(steps, axis=-1).clip(0.5 * MM, 8 * MM)
    lost = texel_values(normals - normalised(smoothed(normals, average, SMOOTHING)))
    lost *= smoothstep(0.1, 0.18, np.linalg.norm(folded - ARMPIT, axis=1))[:, None]
    shape = np.einsum("tki,ti->tk", normalised(steps), lost).clip(-0.6, 0.6)
    tilts = [shape + tilts_of(as_picture(each * MM))[used_texels()] / spans for each in heights]
    found = {"tilts": tilts, "creases": creases, "openness": texel_values(_openness(points, normals))}
    return {name: np.asarray(values, np.float16) for name, values in found.items()}


def _lines(places: Floats, normals: Floats) -> Floats:
    """(age, texel): the depths of those in creases.toml."""
    (x, y, z), up = places.T, normals[:, 1]
    views = {
        "face": ((y > NECK_BASE) & (z > np.interp(y, (1.49, 1.52), (0.015, 0.075))), [0, 1]),
        "hand": ((x > WRIST) & (up > 0), [0, 2]),
        "palm": ((x > WRIST) & (up < 0), [0, 2]),
    }
    depths = np.zeros((2, len(places)))
    for crease in table("body", "creases")["creases"]:
        (among, axes), width, line = (
            views[crease["on"]],
            crease["width"] * MM,
            through(crease["through"], 120),
        )
        gaps, nearest = KDTree(line).query(places[among][:, axes], distance_upper_bound=3 * width)
        profile = np.exp(-((gaps / width) ** 2)) * np.sin(np.pi * nearest / len(line)).clip(0) ** 0.7
        depths[:, among] += np.outer(crease["depth"], profile)
    return depths


def _knuckles(places: Floats, normals: Floats) -> Floats:
    """From 0 to 1: three lines across the back of each finger's joints, and one across the front."""
    skeleton, found, among = chart().skeleton, np.zeros(len(places)), places[:, 0] > WRIST
    names = [f"left{finger}{joint}" for finger, joints in FINGERS.items() for joint in joints[1:]]
    for joint in skeleton.rest_positions()[[skeleton.humanoid[name] for name in names]]:
        along, rise, aside = (places[among] - joint).T
        spread = np.where(normals[among, 1] > 0, 5.5 * MM, 1.8 * MM)
        lines = np.cos(np.pi * along / (4.5 * MM)) ** 2 * np.exp(-((along / spread) ** 2))
        found[among] += lines * smoothstep(0.014, 0.009, np.hypot(rise * 0.7, aside))
    return found


def _grain(places: Floats) -> Floats:
    return np.asarray(blotches(len(used_texels()), 0.8, 4)[used_texels()] * (places[:, 1] > NECK_BASE))


def _lip_lines(places: Floats) -> Floats:
    across = places[:, 0] / (4 * MM)
    return np.asarray(texel_mask("lips") * np.cos(2 * np.pi * across + 1.5 * np.sin(2.3 * across)))


def _openness(points: Floats, normals: Floats) -> Floats:
    """Each vertex is shaded by the others, as by small discs (Bunnell, 2005)."""
    triangles, tree = template().triangles, KDTree(points)
    areas = np.bincount(triangles.ravel(), face_areas(points, triangles).repeat(3) / 3, len(points))
    pairs = tree.query_pairs(SHELTER, output_type="ndarray")
    hidden = np.zeros(len(points))
    for own, other in (pairs.T, pairs.T[::-1]):
        ways = points[other] - points[own]
        squares = np.einsum("pi,pi->p", ways, ways) + 1e-12
        rise, tilt = (np.einsum("pi,pi->p", ways, normals[each]) for each in (own, other))
        shares = areas[other] * rise.clip(0) * (-tilt).clip(0) / squares / (np.pi * squares + areas[other])
        hidden += np.bincount(own, shares, len(points))
    return np.asarray(1 - 0.9 * np.tanh(1.3 * hidden))
