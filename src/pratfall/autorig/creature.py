"""A skeleton for any shape: bones along the branches of its solid, named for what they seem to be."""

from collections import Counter
from dataclasses import dataclass
from string import ascii_letters

import numpy as np

from pratfall.autorig.draft import Draft
from pratfall.autorig.reeb import Slices, lengths_along, points_along, sliced
from pratfall.autorig.solid import Solid, solid_of
from pratfall.autorig.symmetry import BETTER, Mirror, mirrors
from pratfall.maths.arrays import Floats, Ints
from pratfall.rigging.creature import MOST_BODIES

X, Y, Z = np.eye(3)
MIRRORED = 0.6  # share of the surface
SHORTEST_BRANCH = 0.075  # share of the longest side
THIN_BONE = 0.07  # share of the longest side: the usual length of a bone in the thinnest branches
THICK_BONE = 0.17  # share of the longest side: the usual length of a bone in the thickest branches
ON_THE_FLOOR = 0.04  # share of the longest side: a branch that ends lower may be a leg
STUBBY = 1.6  # times its own radius: a branch that is shorter is a bump
DOUBTFUL = 1.3  # a branch within this factor of being left out
TRUNK = {"neck": "chest", "tail": "hips"}


@dataclass(frozen=True, eq=False)
class _Branch:
    line: Floats  # from where it joins its parent, to its tip
    radius: float
    parent: int  # -1 for one that leaves the middle of the body
    margin: float  # its length over the least that is kept


def find_creature(samples: Floats) -> tuple[Draft, Mirror]:
    """Y is up, unless it stands on more legs with Z up."""
    draft, mirror = _standing(samples, Y)
    if _legs(draft) < 4 and _legs((other := _standing(samples, Z))[0]) >= 4:
        return other
    return draft, mirror


def _legs(draft: Draft) -> int:
    return sum("Leg" in name and name.endswith("1") for name in draft.names)


def _standing(samples: Floats, up: Floats) -> tuple[Draft, Mirror]:
    usual, other = mirrors(samples, up, X)
    widths = [np.ptp(samples @ each.axes[0]) for each in (usual, other)]
    is_better = other.share > usual.share + BETTER * (-1 if widths[1] < 0.7 * widths[0] else 1)
    mirror = other if is_better else usual
    solid = solid_of(samples @ mirror.axes.T, mirror.middle)
    size = float(np.ptp(solid.places, axis=0).max())
    sources = _sources(solid, mirror.share > MIRRORED)
    slices, centre = sliced(solid, sources), solid.places[sources].mean(axis=0)
    shortest = SHORTEST_BRANCH * size
    while len(branches := _branches(slices, solid, centre, shortest)) >= MOST_BODIES:
        shortest *= 1.1
    stretch = 1.0
    while len((draft := _drafted(branches, solid, centre, size, stretch)).names) > MOST_BODIES:
        stretch *= 1.1
    return draft.turned(mirror.axes), mirror


def _sources(solid: Solid, is_mirrored: bool) -> Ints:
    """Deep inside, near the centre of mass, and on both sides of any mirror, so that the slices are twins."""
    merits = solid.depths - 0.3 * np.linalg.norm(solid.places - solid.places.mean(axis=0), axis=1)
    middle = np.flatnonzero(np.abs(solid.places[:, 0] - solid.middle) < solid.cell)
    if not is_mirrored or not len(middle):
        return np.array([merits.argmax()])
    best = solid.cells[middle[merits[middle].argmax()]]
    return np.asarray(middle[(solid.cells[middle, 1:] == best[1:]).all(axis=1)])


def _branches(slices: Slices, solid: Solid, centre: Floats, shortest: float) -> list[_Branch]:
    """Parents first. A line ends where it forks into twins, so that neither is taken for the trunk."""
    children: list[list[int]] = [[] for _ in slices.parents]
    margins = slices.reaches / np.maximum(shortest, STUBBY * slices.radii)
    for child in np.flatnonzero(slices.reaches > shortest)[::-1].tolist():
        if child and (margins[child] > 1 or slices.heirs[slices.parents[child]] == child):
            children[slices.parents[child]].append(child)
    aside = (slices.centres[:, 0] - solid.middle) / solid.cell

    def has_twin(child: int) -> bool:
        twins = [each for each in children[slices.parents[child]] if aside[each] * aside[child] < -1]
        return any(abs(slices.reaches[each] / slices.reaches[child] - 1) < 0.1 for each in twins)

    def onwards(last: int) -> int:
        if children[last]:
            single = [each for each in children[last] if not has_twin(each)]
            return max(single, key=lambda each: slices.reaches[each], default=-1)
        return int(slices.heirs[last])

    root = 0  # the first slices are shells round the source, until one breaks up
    while len(children[root]) == 1 and np.linalg.norm(slices.centres[root] - centre) < slices.radii[root] / 4:
        root = children[root][0]
    branches: list[_Branch] = []
    waiting = [(first, -1) for first in children[root]]
    while waiting:
        first, parent = waiting.pop(0)
        line = [first]
        while (heir := onwards(line[-1])) >= 0:
            waiting += [(each, len(branches)) for each in children[line[-1]] if each != heir]
            line.append(heir)
        waiting += [(each, len(branches)) for each in children[line[-1]]]
        points, radius = slices.centres[line], float(np.median(slices.radii[line]))
        start = centre if parent < 0 else _socket(points, slices.radii[first], solid)
        branches.append(_Branch(np.vstack([start, _smoothed(points, solid)]), radius, parent, margins[first]))
    return branches


def _smoothed(line: Floats, solid: Solid) -> Floats:
    """A twig that is too short for a bone, such as one ear, must not draw the line out of the mirror."""
    aside = np.abs(line[:, :1] - solid.middle)
    if np.median(aside) < solid.cell / 2:
        line = np.where(aside < 0.2 * np.ptp(line, axis=0).max(), line * (0, 1, 1) + X * solid.middle, line)
    return np.vstack([line[:1], (line[:-2] + line[1:-1] + line[2:]) / 3, line[1:][-1:]])


def _socket(line: Floats, radius: float, solid: Solid) -> Floats:
    """A limb turns about a point within the trunk, and not where it comes out."""
    inwards = line[0] - line[min(3, len(line) - 1)]
    tried = line[0] + inwards / max(np.linalg.norm(inwards), 1e-12) * np.linspace(0, 2 * radius, 8)[:, None]
    return np.asarray(tried[solid.holds(tried).cumprod().sum() - 1 if solid.holds(tried[:1])[0] else 0])


def _drafted(branches: list[_Branch], solid: Solid, centre: Floats, size: float, stretch: float) -> Draft:
    names, parents, places, tips = ["body"], [-1], [centre], [centre]
    owned, doubtful = list[range](), list[int]()
    for branch, title in zip(branches, _titles(branches, solid, size), strict=True):
        length = lengths_along(branch.line)[-1]
        bone = stretch * np.clip(3 * branch.radius, THIN_BONE * size, THICK_BONE * size)
        count = max(round(length / bone + 0.2), 1 + (branch.parent < 0 and stretch < 3))
        joints = points_along(branch.line, np.linspace(0, length, count + 1))
        if branch.parent < 0:  # the body's own bone takes the first half of a bone each way
            parent, joints = 0, points_along(branch.line, np.linspace(length / count / 2, length, count + 1))
        else:
            above = owned[branch.parent]
            parent = min((*above, 0), key=lambda k: np.linalg.norm((places[k] + tips[k]) / 2 - joints[0]))
        owned.append(range(len(names), len(names) + count))
        doubtful += [len(names)] * bool(branch.margin < DOUBTFUL)
        names += [f"{title}{k + 1}" for k in range(count)]
        parents += [parent, *owned[-1][:-1]]
        places += list(joints[:-1])
        tips += list(joints[1:])
    for bones in owned:  # a neck or a tail starts beyond the last legs
        title = names[bones[0]][:-1]
        if title in TRUNK:
            last = max(
                (parents[k] for k, name in enumerate(names) if "Leg" in name and parents[k] in bones[:-1]),
                default=bones[0] - 1,
            )
            for k in bones:
                names[k] = f"{title}{k - last}" if k > last else f"{TRUNK[title]}{k - bones[0] + 1}"
    doubts = {"it may be only a bump": tuple(names[k] for k in doubtful)} if doubtful else {}
    doubts |= {} if branches else {"it has no limbs, so it is one rigid body": ("body",)}
    return Draft(tuple(names), np.array(parents), np.array(places), np.array(tips), doubts)


def _titles(branches: list[_Branch], solid: Solid, size: float) -> list[str]:
    """The head's end is the one whose line rises further."""
    floor, centre = solid.places[:, 1].min(), solid.places.mean(axis=0)
    tips = np.array([each.line[-1] for each in branches]).reshape(-1, 3)
    aside = np.array([np.median(each.line[1:, 0]) - solid.middle for each in branches])
    is_leg = (np.abs(aside) > solid.cell) & (tips[:, 1] < floor + ON_THE_FLOOR * size)
    is_leg &= np.array([each.line[0, 1] for each in branches]) > floor + 2 * ON_THE_FLOOR * size
    gaps = np.linalg.norm(tips[:, None] * (-1, 1, 1) + X * 2 * solid.middle - tips, axis=2)
    is_single = ~is_leg & ((gaps + size * np.eye(len(tips))).min(axis=1, initial=size) > 2 * solid.cell)
    single = np.flatnonzero(is_single).tolist()
    ends = [pick(single, key=lambda k: tips[k, 2]) for pick in (max, min)] if single else []
    ends = sorted(dict.fromkeys(ends), key=lambda k: -np.quantile(branches[k].line[:, 1], 0.75))
    ahead = -1 if ends and tips[ends[0], 2] < centre[2] else 1
    titles, counts = [], Counter[str]()
    for index, tip in enumerate(tips):
        side = "left" if aside[index] * ahead > 0 else "right"
        if index in ends:
            title = ("neck", "tail")[ends.index(index)]
        elif is_leg[index]:
            is_front = (tip[2] - tips[is_leg, 2].mean()) * ahead > 0
            title = side + ("" if is_leg.sum() < 4 else "Front" if is_front else "Hind") + "Leg"
        else:
            title = "limb" if is_single[index] else side + "Limb"
        counts[title] += 1
        titles.append(title if counts[title] == 1 else title + ascii_letters.swapcase()[counts[title] - 1])
    return titles
