"""Joins pieces in the order in which their boxes touch, from the hip."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from pratfall.doll.boxes import gaps
from pratfall.doll.pieces import Piece
from pratfall.errors import PratfallError
from pratfall.maths.arrays import Floats, Ints

ROOT_WORDS = ("hip", "pelvis", "waist")
BORROWING = 0.12  # m within which a piece with no ball turns about its parent's


@dataclass(frozen=True, eq=False)
class Jointing:
    """For each piece."""

    parents: Ints
    sockets: Floats  # in the world
    roles: dict[str, int] = field(default_factory=dict)  # by VRM 1.0 name
    forward: Floats | None = None


def contact_tree(pieces: Sequence[Piece], gap: float) -> Jointing:
    boxes, parents = np.array([piece.box for piece in pieces]), np.full(len(pieces), -2)
    queue = [
        next((k for word in ROOT_WORDS for k, piece in enumerate(pieces) if word in piece.name.lower()), 0)
    ]
    parents[queue] = -1
    for reacher in queue:
        reached = np.flatnonzero((gaps(boxes, boxes[reacher]) <= gap).all(axis=1) & (parents == -2))
        parents[reached] = reacher
        queue += reached.tolist()
    if len(loose := np.flatnonzero(parents == -2)):
        least = gaps(boxes[loose, None], boxes[queue]).max(axis=-1).min()
        raise PratfallError(
            f"{len(loose)} pieces do not connect to {pieces[queue[0]].name!r}, "
            f"such as {pieces[loose[0]].name!r}. "
            f"Try --all-materials, or --contact-gap {np.ceil(least * 1000) / 1000:g}."
        )
    return Jointing(
        parents,
        np.array(
            [_socket(piece, pieces[k] if k >= 0 else None) for piece, k in zip(pieces, parents, strict=True)]
        ),
    )


def _socket(piece: Piece, parent: Piece | None) -> Floats:
    if parent and len(piece.balls):
        return nearest(piece.balls[:, :3], parent.centre)
    if (
        parent
        and len(parent.balls)
        and np.linalg.norm((ball := nearest(parent.balls[:, :3], piece.centre)) - piece.centre) < BORROWING
    ):
        return ball
    return piece.centre


def nearest(points: Floats, to: Floats) -> Floats:
    return np.asarray(points[np.linalg.norm(points - to, axis=1).argmin()])
