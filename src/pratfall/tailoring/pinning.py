"""Stands a pattern's panels round the dummy, threads its stitches, and pins what would otherwise slip."""

from dataclasses import dataclass

import numpy as np

from pratfall.body.template import template
from pratfall.maths.arrays import Bools, Floats, Ints
from pratfall.model.sewing_pattern import SewingPattern, Stitch
from pratfall.tailoring.panels import Cut, cut_out
from pratfall.wardrobe.form import nearest_skin

Side = tuple[int, int]  # a panel, and one of its edges

OFF_CENTRE = 0.04  # m: a panel further out than this is sewn on its own side
SHOULDER_LINE = ((0.06, 0.13, 0.2), (1.485, 1.45, 1.42))  # x and y at which a seam clears the dummy
NEAR_SHOULDER = 0.15  # m above or below SHOULDER_LINE within which a seam may be a shoulder's
TOP_BAND = 0.045  # m from a garment's top, within which an edge is one of its highest


@dataclass(frozen=True, eq=False)
class Pinned:
    """All the panels' vertices in one list. A pin is a coordinate that is held, or NaN."""

    pattern: SewingPattern
    cuts: list[Cut]
    firsts: Ints  # of each panel, with the end last
    points: Floats

    def edge(self, side: Side) -> Ints:
        return np.asarray(self.cuts[side[0]].edges[side[1]] + self.firsts[side[0]])

    def open_edges(self) -> list[Side]:
        sewn = {side for each in self.pattern.stitches if not each.gap for side in (each.first, each.second)}
        sides = [(panel, edge) for panel, cut in enumerate(self.cuts) for edge in range(len(cut.edges))]
        return [side for side in sides if side not in sewn]

    def threads(self, stitch: Stitch) -> Ints:
        first, second, opposed = self.edge(stitch.first), self.edge(stitch.second), stitch.opposed
        if opposed is None:
            ways = [self.points[edge[-1]] - self.points[edge[0]] for edge in (first, second)]
            opposed = bool(ways[0] @ ways[1] < 0)
        return np.column_stack([first, second[::-1] if opposed else second])

    def middles(self) -> Floats:
        """Of each vertex's panel."""
        counts = np.diff(self.firsts)
        return np.asarray(
            (np.add.reduceat(self.points, self.firsts[:-1]) / counts[:, None]).repeat(counts, 0)
        )

    def sides(self) -> Floats:
        across = self.middles()[:, 0]
        return np.asarray(np.sign(across) * (np.abs(across) > OFF_CENTRE))

    def on_arms(self) -> Bools:
        shared, middles = template(), self.middles()[self.firsts[:-1]]
        arms = shared.share(*shared.descendants("leftUpperArm"), *shared.descendants("rightUpperArm"))
        nearest = nearest_skin(middles * (1, 1, 0))[0] @ arms
        return np.asarray(((nearest > 0.5) & (middles[:, 1] > 0.9)).repeat(np.diff(self.firsts)))

    def shoulders(self) -> Ints:
        """The vertices of the seams that join a front to a back over the shoulders."""
        found, on_arms = [np.zeros(0, int)], self.on_arms()
        for stitch in self.pattern.stitches:
            pairs = self.threads(stitch)
            (x, y, z), (wide, high, _) = self.points[pairs].T, np.ptp(self.points[pairs[:, 0]], axis=0)
            over = 0.05 < np.abs(x).mean() < 0.2 and abs(y.mean() - SHOULDER_LINE[1][1]) < NEAR_SHOULDER
            if over and wide > high and z[0].mean() * z[1].mean() < 0 and not on_arms[pairs].any():
                found.append(pairs.ravel())
        return np.concatenate(found)

    def pins(self, sewing: bool) -> Floats:
        """Shoulder seams keep their x. What has none hangs by its highest edges."""
        held, shoulders = np.zeros(self.points.shape, bool), self.shoulders()
        held[shoulders, 0], held[shoulders, 1] = True, sewing
        top, on_arms = self.points[:, 1].max(), self.on_arms()
        for panel, index in self.open_edges():
            edge, label = self.edge((panel, index)), self.pattern.panels[panel].edges[index].label
            highest = not len(shoulders) and top < 1.5 and self.points[edge, 1].min() > top - TOP_BAND
            # A hem that is not held rides up the hips as the seams close.
            held[edge, 1] |= (
                highest or label == "grip" or (sewing and label == "hem" and not on_arms[edge[0]])
            )
        return np.where(held, self.points, np.nan)


def pinned(pattern: SewingPattern) -> Pinned:
    cuts = cut_out(pattern)
    placed = [
        cut.flat @ each.rotation[:, :2].T + each.translation
        for each, cut in zip(pattern.panels, cuts, strict=True)
    ]
    work = Pinned(pattern, cuts, np.cumsum([0, *(len(cut.flat) for cut in cuts)]), np.concatenate(placed))
    work.points[:, 1] += _lifts(work).repeat(np.diff(work.firsts))
    return work


def _lifts(work: Pinned) -> Floats:
    """For each panel. Shoulder seams rise clear, and the rest come level with what they join."""
    count, shoulders, on_arms = len(work.cuts), work.shoulders(), work.on_arms()[work.firsts[:-1]]
    x, y, _ = work.points[shoulders].T
    anchors = np.searchsorted(work.firsts, shoulders if len(x) else [work.points[:, 1].argmax()], "right") - 1
    rows, aims = list(1e-3 * np.eye(count)), [0.0] * count
    for panel in np.unique(anchors):
        rows.append(100 * np.eye(count)[panel])
        aims.append(100 * float((np.interp(np.abs(x), *SHOULDER_LINE) - y).max(initial=0)))
    for stitch in work.pattern.stitches:
        if not on_arms[[stitch.first[0], stitch.second[0]]].any():
            rows.append(np.eye(count)[stitch.first[0]] - np.eye(count)[stitch.second[0]])
            aims.append(float(np.diff(work.points[work.threads(stitch), 1]).mean()))
    return np.asarray(np.linalg.lstsq(np.array(rows), np.array(aims))[0])
