"""A robot, a doll or an artist's mannequin may show its joints as balls that are shells of their own."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csgraph

from pratfall.autorig.draft import Draft
from pratfall.autorig.solid import welded_graph
from pratfall.maths.arrays import Floats, Ints
from pratfall.maths.quaternions import normalised
from pratfall.maths.topology import face_areas
from pratfall.model.humanoid import SIDES

LIMBS = ("UpperArm", "LowerArm", "Hand", "UpperLeg", "LowerLeg", "Foot")
JOINTS = ("head", *(side + part for side in SIDES for part in LIMBS))
LEAST_POINTS = 20  # in a ball
ROUND = 0.04  # the most spread in its points' distances from a ball's middle, over its radius
WHOLE = 0.8  # share of a whole sphere's area that a ball must have
RADII = (0.012, 0.07)  # a ball's least and greatest, as shares of the height
FURTHEST = 0.06  # share of the height by which a joint may move to a ball
PAST_THE_JOINT = 1.6  # radii: a ball that is nearer to the tip of a hand or a head is that part itself


def on_ball_joints(draft: Draft, points: Floats, triangles: Ints, height: float) -> Draft:
    """A humanoid's joint moves to the middle of a ball that is near it."""
    centres, radii = _balls(points, triangles, height)
    bones, places = [draft.names.index(name) for name in JOINTS], draft.places.copy()
    neck, head, chest = (draft.names.index(name) for name in ("neck", "head", "upperChest"))
    gaps = np.linalg.norm(centres[:, None] - places[bones], axis=2)
    for ball in np.argsort(-gaps.min(axis=1)):  # so that the nearest has the last word
        bone = bones[gaps[ball].argmin()]
        to_tip = np.linalg.norm(centres[ball] - draft.tips[bone])
        if bone not in draft.parents and to_tip < PAST_THE_JOINT * radii[ball]:
            continue
        aside = np.cross(centres[ball] - draft.places[bone], normalised(draft.places[head] - places[chest]))
        is_on_the_face = bone == head and np.linalg.norm(aside) > radii[ball] / 2
        if gaps[ball].min() < min(FURTHEST * height, 2 * radii[ball]) and not is_on_the_face:
            places[bone] = centres[ball]
    shares = np.linalg.norm(places[head] - places[chest]) / np.linalg.norm(draft.places[head] - places[chest])
    places[neck] += (places[neck] - places[chest]) * (shares - 1)
    return replace(draft, places=places)


def _balls(points: Floats, triangles: Ints, height: float) -> tuple[Floats, Floats]:
    places, numbers, edges = welded_graph(points, triangles)
    count, shells = csgraph.connected_components(edges, directed=False)
    sizes = np.bincount(shells)
    centres = np.array([np.bincount(shells, column) for column in places.T]).T / sizes[:, None]
    reaches = np.linalg.norm(places - centres[shells], axis=1)
    radii = np.bincount(shells, reaches) / sizes
    spreads = np.sqrt(np.bincount(shells, (reaches - radii[shells]) ** 2) / sizes)
    # The corners of a box or of a drum are as far from its middle too, but its faces are not.
    areas, owners = face_areas(points, triangles), shells[numbers[triangles[:, 0]]]
    inner = np.linalg.norm(points[triangles].mean(axis=1) - centres[owners], axis=1)
    area, depth = (np.bincount(owners, each, count) for each in (areas, areas * inner))
    is_ball = (sizes >= LEAST_POINTS) & (spreads < ROUND * radii) & (depth > (1 - 2.5 * ROUND) * radii * area)
    is_ball &= (
        (area > WHOLE * 4 * np.pi * radii**2) & (radii > RADII[0] * height) & (radii < RADII[1] * height)
    )
    return centres[is_ball], radii[is_ball]
