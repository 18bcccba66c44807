"""Hair: a cap that gives it its bulk, and locks that are combed over that."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from pratfall.body.geometry import smoothstep
from pratfall.body.skull import CENTRE, azimuths, by_azimuth, hairline, reach
from pratfall.maths.arrays import Floats
from pratfall.maths.curves import distances_along, resampled
from pratfall.maths.quaternions import normalised
from pratfall.tailoring import dummy
from pratfall.tailoring.lofts import swept
from pratfall.tailoring.pieces import Part, Piece, facing, merged, sheet

STRIDE = 0.005  # m by which a lock grows at a time
MOST_STRIDES = 110  # in one lock
LANES = 5  # strips of the texture, which the locks share
LANE_WIDTH = 0.085  # m
LANE_LENGTH = 0.33  # m
THINNING = 0.009  # m from its edge, over which a cap thins to nothing
SHOULDER_ROOM = 0.022  # m, for a collar
SIDEBURN = (74, 9)  # degrees, and its half width: a lock from there would cross the ear
DOWN = np.array([0.0, -1.0, 0.0])


def _laid(points: Floats, part: Part, lift: float | Floats) -> Floats:
    """Moved on to the style's surface. Hair that `falls` leaves the skull at its widest."""
    drop = np.maximum(CENTRE[1] - points[..., 1], 0) * ("falls" in part)
    directions = normalised(points - drop[..., None] * DOWN - CENTRE)
    top, front, side, back = part["bulk"]
    around = by_azimuth([[0, front], [30, front], [80, side], [110, side], [180, back]], azimuths(points))
    bulk = around + (top - around) * smoothstep(0.3, 1, directions[..., 1])
    bulk = bulk * np.interp(points[..., 1], *np.transpose(part.get("taper", [[0, 1]])))
    radii = reach(directions) + bulk + lift - part.get("falls", 0) * np.minimum(drop, 0.14) ** 2
    laid = CENTRE + directions * radii[..., None] + drop[..., None] * DOWN
    if "falls" in part:
        laid = dummy.kept_off(laid, SHOULDER_ROOM * smoothstep(1.54, 1.48, laid[..., 1]) + lift)
    return np.asarray(laid)


def _edge(part: Part, degrees: Floats) -> Floats:
    return by_azimuth(part["edge"], degrees) if "edge" in part else hairline(degrees) + 0.003


def cap(part: Part, _: Sequence[Piece]) -> list[Piece]:
    """From the crown to `edge`, where it rounds off over `rounding` metres. `coils` are bumps."""
    rows, columns = (40, 101) if "coils" in part else (18, 61)
    degrees, polar = np.linspace(-180, 180, columns), np.linspace(0, 2.6, 70)[:, None, None]
    level = np.stack([np.sin(np.radians(degrees)), 0 * degrees, np.cos(np.radians(degrees))], -1)
    rays = np.sin(polar) * level - np.cos(polar) * DOWN
    strands = CENTRE + rays * reach(rays)[..., None]
    if "falls" in part:
        strands = np.where(
            polar > np.pi / 2, CENTRE + 0.08 * level + 0.33 * (polar - np.pi / 2) * DOWN, strands
        )
    edges = ndimage.gaussian_filter1d(_edge(part, degrees), 0.5, mode="mirror") + part.get("short_by", 0)
    bare = np.stack([_until(strands[:, k], edges[k], rows) for k in range(columns)], 1)
    scalp, full = _laid(bare, {**part, "bulk": [0.0008] * 4}, 0.0), _laid(bare, part, 0.0)
    from_edge = KDTree(resampled(bare[-1], 600)).query(bare)[0]
    fullness = np.sqrt(1 - (1 - np.minimum(from_edge / part["rounding"], 1)) ** 2)
    grid, shading = scalp + (full - scalp) * fullness[..., None], np.ones(fullness.shape)
    if "coils" in part:
        apart = KDTree(_spiral(part["coils"][0], np.random.default_rng(1))).query(normalised(grid - CENTRE))[
            0
        ]
        bumps = 1 - (apart * np.sqrt(part["coils"][0]) / 2.3).clip(max=1) ** 2
        grid, shading = (
            grid + normalised(grid - CENTRE) * (part["coils"][1] * bumps * fullness)[..., None],
            0.75 + 0.35 * bumps,
        )
    grid[:, -1], grid[0] = grid[:, 0], grid[0].mean(axis=0)
    piece = replace(
        sheet("cap", grid),
        weave="coils" if "coils" in part else "strands",
        shading=shading.ravel(),
        fullness=np.minimum(0.1 + from_edge / THINNING, 1).ravel(),
    )
    return [facing(piece, piece.positions - CENTRE)]


def _until(strand: Floats, height: float, rows: int) -> Floats:
    """Its rows crowd towards the end."""
    end = [np.interp(-height, -np.minimum.accumulate(strand[:, 1]), part) for part in strand.T]
    fine = resampled(np.vstack([strand[np.minimum.accumulate(strand[:, 1]) > height], end]), 100)
    return np.stack(
        [np.interp(1 - np.linspace(1, 0, rows) ** 1.4, np.linspace(0, 1, 100), part) for part in fine.T], -1
    )


def _spiral(count: int, random: np.random.Generator) -> Floats:
    """Directions spread nearly evenly over a sphere."""
    y, angle = 1 - 2 * (np.arange(count) + 0.5) / count, np.arange(count) * np.pi * (3 - np.sqrt(5))
    even = np.stack([np.sqrt(1 - y**2) * np.sin(angle), y, np.sqrt(1 - y**2) * np.cos(angle)], -1)
    return normalised(even + random.normal(0, 0.5 / np.sqrt(count), even.shape))


def locks(part: Part, _: Sequence[Piece]) -> list[Piece]:
    """They are combed `from` a parting or `to` a tie, and end at `edge`, at the tie or after `length`."""
    random = np.random.default_rng(part.get("seed", 0))
    roots = _roots(part, random)
    lifts = random.uniform(0, part.get("layering", 0.003), len(roots))
    lifts += part.get("layering", 0.003) * smoothstep(1.6, 1.72, roots[:, 1])
    paths = [_laid(roots, part, lifts)]
    stray = random.normal(0, part.get("tousle", 0.04), roots.shape)
    for _stride in range(min(round(part.get("length", 1) / STRIDE), MOST_STRIDES)):
        normals, flow = (
            normalised(np.maximum(paths[-1], (-1, CENTRE[1] * ("falls" in part), -1)) - CENTRE),
            _flow(part, paths[-1]) + stray,
        )
        flow -= normals * (flow * normals).sum(axis=1, keepdims=True)
        paths.append(_laid(paths[-1] + STRIDE * normalised(flow), part, lifts))
    made = []
    for path in np.swapaxes(paths, 0, 1):
        ended = path[:, 1] < _edge(part, azimuths(path)) + part.get("ragged", 0.004) * random.uniform(-1, 1)
        if "to" in part:
            ended = np.linalg.norm(path - part["to"], axis=1) < 0.022
        if (count := int(np.argmax(ended)) if ended.any() else len(path)) > 3:
            made.append(
                _lock(part, ndimage.gaussian_filter1d(path[: count + 1], 1, axis=0, mode="nearest"), random)
            )
    return [merged(made)]


def _roots(part: Part, random: np.random.Generator) -> Floats:
    """All over the scalp, and close together along the parting or the hairline."""
    directions = _spiral(2 * part["count"], random)
    roots = CENTRE + directions * reach(directions)[:, None]
    roots = roots[roots[:, 1] > np.maximum(hairline(azimuths(roots)) + 0.004, part.get("roots_over", 0))]
    if "to" in part or part.get("from_hairline"):
        degrees = np.linspace(-1, 1, part["count"] // 2) * part.get("from_hairline", 165)
        degrees = degrees[np.abs(np.abs(degrees) - SIDEBURN[0]) > SIDEBURN[1]]
        rise = np.arcsin((hairline(degrees) + 0.002 - CENTRE[1]) / 0.112)
        line = np.stack(
            [
                np.sin(np.radians(degrees)) * np.cos(rise),
                np.sin(rise),
                np.cos(np.radians(degrees)) * np.cos(rise),
            ],
            -1,
        )
        for _ in range(3):
            line[:, 1] = (hairline(degrees) + 0.002 - CENTRE[1]) / reach(line)
            line = normalised(line)
        return np.concatenate([roots, CENTRE + line * reach(line)[:, None]])
    line = np.linspace(part["from"][0], part["from"][1], part.get("along_parting", 6))
    return np.concatenate([roots, line + np.array([0.002, 0, 0]), line - np.array([0.002, 0, 0])])


def _flow(part: Part, points: Floats) -> Floats:
    if "to" in part:
        return normalised(part["to"] - points)
    start, end = np.array(part["from"], float)
    along = ((points - start) @ (end - start) / ((end - start) @ (end - start))).clip(0, 1)
    flow = normalised(points - start - along[:, None] * (end - start)) + part.get("sweep", 0)
    flow += DOWN * part.get("weight", 1) * smoothstep(1.71, 1.62, points[:, 1])[:, None] ** 2
    if "falls" in part:
        hanging = smoothstep(1.64, 1.58, points[:, 1])[:, None]
        flow += (3 * DOWN - flow) * hanging
        # Clear of the face, and behind the shoulders.
        front = smoothstep(part.get("face", 0.05), part.get("face", 0.05) + 0.05, points[:, 2])
        front *= smoothstep(1.7, 1.66, points[:, 1]) * (np.abs(azimuths(points)) > part.get("fringe", -1))
        flow += (
            1.6 * front[:, None] * np.stack([np.sign(points[:, 0] - start[0]), 0 * front, -1 + 0 * front], -1)
        )
        flow[:, 2] -= (
            3
            * smoothstep(1.54, 1.47, points[:, 1])
            * smoothstep(-0.06, 0.0, points[:, 2])
            * part.get("behind", 0)
        )
    return np.asarray(flow)


def _lock(part: Part, path: Floats, random: np.random.Generator) -> Piece:
    rows = max(round(distances_along(path)[-1] / 0.014), 4) + 1
    spine, along = resampled(path, rows), np.linspace(0, 1, rows)
    ups = normalised(np.maximum(spine, (-1, CENTRE[1] if "falls" in part else 0, -1)) - CENTRE)
    half, ridge = part["size"][0] * random.uniform(0.8, 1.2), part["size"][1]
    spine = spine + ups * (part.get("flick", 0) * random.uniform(0.2, 1) * along**2)[:, None]
    across = normalised(np.cross(np.gradient(spine, axis=0), ups))
    if "wave" in part:
        phase = spine[:, 1] * 2 * np.pi / part["wave"][1] + random.normal(0, 0.6)
        depth = part["wave"][0] * smoothstep(1.69, 1.6, spine[:, 1])
        spine = (
            spine
            + across * (depth * np.sin(phase))[:, None]
            + ups * (0.6 * depth * (1 + np.cos(phase)))[:, None]
        )
    lane = LANE_WIDTH * 1.1 * random.integers(LANES)
    if part.get("round"):
        girth = half * np.minimum(1, 12 * (1 - along))[:, None] * (1, 1)
        piece, shading = swept("locks", spine, ups, girth, 4), np.tile([0.6, 0.8, 1.1, 0.8, 0.6], rows)
    else:
        taper = 1 - along ** part.get("bluntness", 3)
        width = np.minimum(0.75 + 2.5 * along, 1) * (0.7 + 0.45 * taper)
        fullness = (
            np.outer(np.minimum(0.45 + 5 * along, 1) * taper**0.8, (0.42, 1.15, 0.42)).clip(max=1).ravel()
        )
        crest = spine + ups * (ridge * taper * np.minimum(5 * along, 1))[:, None]
        grid = np.stack(
            [spine - across * (half * width)[:, None], crest, spine + across * (half * width)[:, None]], 1
        )
        piece, shading = (
            facing(sheet("locks", grid), ups.repeat(3, axis=0)),
            np.tile([0.86, 1.04, 0.86], rows),
        )
        piece = replace(piece, fullness=fullness)
    flat = piece.flat / np.ptp(piece.flat, axis=0) * (LANE_WIDTH, LANE_LENGTH) + (lane, 0)
    shading = shading * (0.92 + 0.16 * np.sin(1.2 * lane / LANE_WIDTH) ** 2)
    return replace(piece, flat=flat, shading=shading, weave="coils" if part.get("round") else "strands")
