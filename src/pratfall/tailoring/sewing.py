"""Sews a pattern round the dummy, with no gravity, and then lets it hang."""

from itertools import groupby

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from pratfall.body.geometry import smoothstep
from pratfall.errors import PratfallError
from pratfall.maths.arrays import Floats
from pratfall.maths.cloth import constraints
from pratfall.model.sewing_pattern import SewingPattern
from pratfall.tailoring import dummy
from pratfall.tailoring.cloth import Conditions, Constraints, settle
from pratfall.tailoring.pieces import Piece, facing, merged
from pratfall.tailoring.pinning import Pinned, pinned

CLEARANCES = (0.003, 0.005, 0.006, 0.008, 0.013, 0.018)  # m from the skin, by layer: room for those beneath
TOUCHING = 0.005  # m beyond its clearance, within which cloth touches the body
LEAST_TOUCHING = 0.02  # share of the cloth that must touch the body
IRONED_WIDTH = (0.1, 0.03)  # m from the neckline at which ironing starts, and at which it is full
IRONED_HEIGHT = (1.4, 1.46)  # m from the ground at which ironing starts, and at which it is full
SEWING_STEPS = 450  # in which the seams close
SEWING_STIFFNESS = 0.25  # share of a bend that is taken out in each of those steps
# Drag, friction and steps. It is let go gently, or it would spring up; then it slides, hangs and stops.
HANGING = ((150.0, 0.3, 120), (20.0, 0.1, 250), (7.0, 0.4, 380), (40.0, 0.4, 80))


def sewn(pattern: SewingPattern, layer: int, stiffness: float, fullness: float = 0.0) -> list[Piece]:
    """`stiffness` is about 0.005 for jersey and 0.1 for felt. `fullness` is padding, in m."""
    work, clearance = pinned(pattern), CLEARANCES[layer] + fullness
    flat, points = np.concatenate([cut.flat for cut in work.cuts]), work.points.copy()
    triangles = np.concatenate(
        [cut.triangles + first for cut, first in zip(work.cuts, work.firsts, strict=False)]
    )
    threads = np.concatenate([np.zeros((0, 2), int), *map(work.threads, pattern.stitches)])
    gaps = np.array([each.gap for each in pattern.stitches for _ in work.edge(each.first)])
    dummies = np.stack([dummy.distances(), dummy.distances(arms_up=True)])

    edges, lengths, hinges, weights = constraints(flat, triangles, np.arange(len(flat)))
    spans = np.linalg.norm(points[threads[:, 0]] - points[threads[:, 1]], axis=1)
    lengths = np.column_stack([np.concatenate([lengths, spans]), np.concatenate([lengths, gaps])])
    held = (~work.on_arms()).astype(np.int64), work.sides(), work.pins(sewing=True)
    cloth = Constraints(np.concatenate([edges, threads]), lengths, hinges, weights, *held)
    settle(points, cloth, dummies, Conditions(0.0, 60.0, 0.0, SEWING_STIFFNESS, clearance), SEWING_STEPS)

    closed = threads[gaps == 0]
    seams = sparse.csr_array((np.ones(len(closed)), tuple(closed.T)), shape=(len(flat),) * 2)
    count, point = connected_components(seams, directed=False)
    edges, lengths, hinges, weights = constraints(flat, triangles, point.astype(np.int64))
    edges, lengths = (
        np.concatenate([edges, point[threads[gaps > 0]]]),
        np.concatenate([lengths, gaps[gaps > 0]]),
    )
    points, pins = points[np.unique(point, return_index=True)[1]], np.full((count, 3), np.nan)
    np.fmax.at(pins, point, work.pins(sewing=False))
    held = np.zeros(count, np.int64), np.zeros(count), pins
    cloth = Constraints(edges, np.column_stack([lengths] * 2), hinges, weights, *held)
    for drag, friction, steps in HANGING:
        settle(points, cloth, dummies, Conditions(9.81, drag, friction, stiffness, clearance), steps)
    if not (dummy.distance(points) < clearance + TOUCHING).mean() > LEAST_TOUCHING:
        raise PratfallError(
            "it is not on the body: check its stitches, and that it stands round a 1.72 m person"
        )
    return _pieces(work, _pressed(work, points[point], clearance))


def _pressed(work: Pinned, points: Floats, clearance: float) -> Floats:
    """A shoulder seam stands up like a tent where it meets the neckline, until it is ironed."""
    neck = [
        points[first + line]
        for panel, cut, first in zip(work.pattern.panels, work.cuts, work.firsts, strict=False)
        for edge, line in zip(panel.edges, cut.edges, strict=True)
        if edge.label == "neck"
    ]
    if not neck:
        return points
    share = smoothstep(*IRONED_WIDTH, KDTree(np.concatenate(neck)).query(points)[0])
    share *= smoothstep(*IRONED_HEIGHT, points[:, 1]) * (dummy.distance(points) > clearance)
    return np.asarray(points + (dummy.kept_off(points, clearance, exactly=True) - points) * share[:, None])


def _pieces(work: Pinned, points: Floats) -> list[Piece]:
    showing = [
        side
        for each in work.pattern.stitches
        if each.shows and not each.gap
        for side in (each.first, each.second)
    ]
    hems, pieces = work.open_edges(), []
    for index, (panel, cut) in enumerate(zip(work.pattern.panels, work.cuts, strict=True)):
        own = points[work.firsts[index] : work.firsts[index + 1]]
        lines = {
            name: tuple(cut.flat[cut.edges[edge]] for owner, edge in sides if owner == index)
            for name, sides in (("seams", showing), ("hems", hems))
        }
        neck = tuple(
            own[line] for edge, line in zip(panel.edges, cut.edges, strict=True) if edge.label == "neck"
        )
        piece = Piece(
            panel.name, own, cut.triangles, cut.flat, seams=lines["seams"], hems=lines["hems"], neck=neck
        )
        pieces.append(facing(piece, dummy.outward(own)))
    by_name = groupby(sorted(pieces, key=lambda piece: piece.name), lambda piece: piece.name)
    return [merged(list(group)) for _, group in by_name]
