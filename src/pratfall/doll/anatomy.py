"""Joins pieces as a skeleton would: each limb from the trunk outwards, with its knots and fingers on it."""

import math
import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from pratfall.assets.tables import table
from pratfall.doll.bone_roles import cast_roles, is_connector, letters
from pratfall.doll.boxes import union
from pratfall.doll.contact import Jointing, nearest
from pratfall.doll.oriented_boxes import Bulk, bulk_of
from pratfall.doll.pieces import Piece
from pratfall.maths.arrays import Floats
from pratfall.model.humanoid import FINGERS, SIDES

LINES = (
    ("hips", "spine", "chest", "neck", "head"),
    *(
        ("hips", "spine", "chest", *(side + part for part in ("Shoulder", "UpperArm", "LowerArm", "Hand")))
        for side in SIDES
    ),
    *(("hips", *(side + part for part in ("UpperLeg", "LowerLeg", "Foot", "Toes"))) for side in SIDES),
)
LARGEST_BALL = 0.05  # radius, as a share of the height
BALL_REACH = 0.035  # share of the height by which a ball's surface may miss a joint
RIVET = 0.4  # of the largest ball at a joint
SHORT = 0.6  # of a limb's length: a piece at its joint that is shorter than this is a connector
CENTRES_COUNT = 0.05  # for which of two pieces that both touch a third is its parent


def anatomical_tree(pieces: Sequence[Piece], usual_forward: float = 1.0) -> Jointing | None:
    """None if it is no humanoid."""
    bulks = [bulk_of(piece) for piece in pieces]
    if not (found := cast_roles(pieces, bulks, usual_forward)):
        return None
    tree = _Tree(pieces, bulks, found[0])
    for line in LINES:
        for above, role in pairwise(role for role in line if role in tree.roles):
            if tree.parents[tree.roles[role]] == -2:
                tree.join(role, tree.roles[above])
    for side in (side for side in SIDES if side + "Hand" in tree.roles):
        tree.hang_fingers(side)
    tree.hang_the_rest()
    return Jointing(tree.parents, tree.sockets, tree.roles, found[1])


class _Tree:
    def __init__(self, pieces: Sequence[Piece], bulks: Sequence[Bulk], roles: dict[str, int]) -> None:
        self._pieces, self._bulks, self.roles = pieces, bulks, roles
        self._height = float(np.ptp(union(piece.box for piece in pieces)[:, 1]))
        self.parents, self.sockets = np.full(len(pieces), -2), np.array([piece.centre for piece in pieces])
        self.parents[roles["hips"]] = -1

    def join(self, role: str, parent: int) -> None:
        """Through any connectors at the joint, such as an elbow."""
        child, junction = self.roles[role], self._junction(role, parent)
        socket = self._socket(child, parent, junction)
        longest = SHORT * max(
            self._bulks[child].length, self._bulks[parent].length * role.endswith(("Hand", "Foot"))
        )
        words = table("doll", "anatomy")["before"].get(role.removeprefix("left").removeprefix("right"), "$^")
        between = [
            row
            for row in self._loose()
            for miss in [self._bulks[row].distances(np.array([socket, junction])).min()]
            if (miss == 0 and self._bulks[row].length < longest)
            or (miss < BALL_REACH * self._height and re.search(words, letters(self._pieces[row])))
        ]
        for row in sorted(
            between, key=lambda row: np.linalg.norm(self._bulks[row].centre - self.sockets[parent])
        ):
            own = self._pieces[row].balls[:, :3]
            self.parents[row], self.sockets[row], parent = (
                parent,
                nearest(own, self.sockets[parent]) if len(own) else socket,
                row,
            )
        self.parents[child], self.sockets[child] = parent, socket

    def hang_fingers(self, side: str) -> None:
        hand, other = self.roles[side + "Hand"], self.roles[SIDES[side == "left"] + "LowerArm"]
        for finger, words in table("doll", "anatomy")["fingers"].items():
            named = [row for row in self._loose() if re.search(words, self._pieces[row].name.lower())]
            away = {row: float(np.linalg.norm(self._bulks[row].centre - self.sockets[hand])) for row in named}
            own = [
                row
                for row in named
                if away[row]
                < min(math.dist(self._bulks[row].centre, self.sockets[other]), 0.2 * self._height)
            ]
            chain = sorted(own, key=away.__getitem__)
            for parent, row in pairwise([hand, *chain]):
                self.parents[row], self.sockets[row] = (
                    parent,
                    nearest(self._handles(row, parent), self.sockets[parent]),
                )
            bones = [row for row in chain if not is_connector(self._pieces[row])][-3:]
            self.roles |= {
                side + finger + joint: row for joint, row in zip(FINGERS[finger], bones, strict=False)
            }

    def hang_the_rest(self) -> None:
        """Whichever is nearest to the tree joins it next."""
        waiting, offers, newcomers = (
            self._loose(),
            dict[int, tuple[float, int]](),
            np.flatnonzero(self.parents > -2).tolist(),
        )
        handles = {row: self._handles(row, self.roles["hips"]) for row in waiting}
        while waiting:
            for parent in newcomers:
                for row in waiting:
                    apart = float(np.linalg.norm(self._bulks[row].centre - self._bulks[parent].centre))
                    offer = (
                        float(self._bulks[parent].distances(handles[row]).min()) + CENTRES_COUNT * apart,
                        parent,
                    )
                    offers[row] = min(offers.get(row, offer), offer)
            waiting.remove(row := min(waiting, key=offers.__getitem__))
            self.parents[row], newcomers = offers[row][1], [row]
            self.sockets[row] = nearest(handles[row], self._bulks[self.parents[row]].centre)

    def _socket(self, child: int, parent: int, junction: Floats) -> Floats:
        """The child's own ball there, or else another's. It is larger than any rivet beside it."""
        balls = np.concatenate([self._pieces[row].balls for row in (child, parent, *self._loose())])
        misses, radii = np.linalg.norm(balls[:, :3] - junction, axis=1), balls[:, 3]
        near = misses < radii + min(BALL_REACH * self._height, 0.4 * self._bulks[child].length)
        own = (
            near
            & (np.arange(len(balls)) < len(self._pieces[child].balls))
            & (radii > RIVET * radii[near].max(initial=0))
        )
        choices = own if own.any() else near
        return balls[choices][(misses - 2 * radii)[choices].argmin(), :3] if near.any() else junction

    def _loose(self) -> list[int]:
        return [row for row in np.flatnonzero(self.parents == -2).tolist() if row not in self.roles.values()]

    def _handles(self, row: int, parent: int) -> Floats:
        """Where it could be joined: at its balls, or else at its ends."""
        balls = self._pieces[row].balls
        return balls[:, :3] if len(balls) else self._bulks[row].ends(self._bulks[parent].centre)

    def _junction(self, role: str, parent: int) -> Floats:
        """Where the joint would be if there were no ball to tell."""
        own, above, box = (
            self._bulks[self.roles[role]],
            self._bulks[parent],
            self._pieces[self.roles[role]].box,
        )
        if role in LINES[0]:
            return np.array(
                [
                    own.centre[0],
                    (box[0, 1] + self._pieces[parent].box[1, 1]) / 2,
                    (own.centre[2] + above.centre[2]) / 2,
                ]
            )
        if role.endswith(("UpperArm", "UpperLeg")):
            tip, root = own.ends(self._bulks[self.roles[role.replace("Upper", "Lower")]].centre)
            return np.asarray(root + (tip - root) * min(own.halves[1:].mean() / own.length, 0.2))
        if role.endswith(("Shoulder", "Toes")):
            return np.asarray(own.ends(above.centre)[0])
        end = above.ends(self.sockets[parent])[1]
        if role.endswith("Foot"):
            return np.array([end[0], (end[1] + box[1, 1]) / 2, end[2]])
        return np.asarray((end + own.ends(above.centre)[0]) / 2)
