"""Finds which piece is the main one for each of the humanoid's bones, by its name or else by where it is."""

import re
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from pratfall.assets.tables import table
from pratfall.doll.boxes import union
from pratfall.doll.oriented_boxes import Bulk
from pratfall.doll.pieces import Piece
from pratfall.maths.arrays import Floats
from pratfall.model.humanoid import SIDES

LIMBS = ("UpperLeg", "LowerLeg", "UpperArm", "LowerArm")  # without which it is no humanoid
ASTRIDE = 0.25  # share of a piece's width that must be on each side of the middle, for it to be of the trunk
MISMATCH = 0.12  # share of the height by which a part may miss its twin's mirror image
SHORTEST = 0.07  # share of the height: the least length of a part of a limb
TOES = 0.005  # share of the height: feet so far ahead of the shins show which way is the front


def letters(piece: Piece) -> str:
    return re.sub("[^a-z]", "", piece.name.lower())


def is_connector(piece: Piece) -> bool:
    return bool(re.search(table("doll", "anatomy")["connectors"], letters(piece)))


def cast_roles(
    pieces: Sequence[Piece], bulks: Sequence[Bulk], usual_forward: float
) -> tuple[dict[str, int], Floats] | None:
    """With the way that it faces, which is `usual_forward` along Z if neither its feet nor its names tell."""
    body = _Body(pieces, bulks)
    trunk = body.trunk()
    halves = [body.limbs(sign, trunk) for sign in (1, -1)] if trunk else [{}, {}]
    if not all(half.keys() >= set(LIMBS) and len(set(half.values())) == len(half) for half in halves):
        return None
    for role in LIMBS:
        one, other = (half[role] for half in halves)
        apart = body.centres[one] * (-1, 1, 1) - body.centres[other]
        if np.abs(apart[:2]).max() > MISMATCH * body.height or bulks[one].length < SHORTEST * body.height:
            return None
    toes = sum(body.centres[h["Foot"], 2] - body.centres[h["LowerLeg"], 2] for h in halves if "Foot" in h) / 2
    forward = (
        np.sign(toes) if abs(toes) > TOES * body.height else body.forward_by_names(halves[0]) or usual_forward
    )
    sided = zip(SIDES, halves if forward > 0 else halves[::-1], strict=True)
    return trunk | {
        side + role: piece for side, half in sided for role, piece in half.items()
    }, forward * body.axes[2]


class _Body:
    """Measured across, up and ahead or behind, from between its soles."""

    def __init__(self, pieces: Sequence[Piece], bulks: Sequence[Bulk]) -> None:
        whole, words = union(piece.box for piece in pieces), table("doll", "anatomy")["words"]
        (width, self.height, depth), self._pieces, self._bulks = whole[1] - whole[0], pieces, bulks
        self.axes = np.eye(3) if width >= depth else np.array([(0.0, 0, -1), (0, 1, 0), (1, 0, 0)])
        boxes = np.sort((np.array([piece.box for piece in pieces]) - whole[0]) @ self.axes.T, axis=1)
        low = boxes[boxes[:, 0, 1] <= 0.2 * self.height]  # since it may hold something in one hand
        boxes[..., 0] -= (low[:, 0, 0].min() + low[:, 1, 0].max()) / 2
        self.lows, self.highs, self.centres = boxes[:, 0], boxes[:, 1], boxes.mean(axis=1)
        astride = np.minimum(-self.lows[:, 0], self.highs[:, 0]) > ASTRIDE * (self.highs - self.lows)[:, 0]
        self._sides = np.where(astride, 0, np.sign(self.centres[:, 0]))
        self._named = [
            None
            if is_connector(piece)
            else next((role for role in words if re.search(words[role], letters(piece))), None)
            for piece in pieces
        ]

    def trunk(self) -> dict[str, int]:
        rows, found = np.flatnonzero(self._sides == 0).tolist(), dict[str, int]()
        if not rows:
            return {}
        crotch, top = self.lows[rows, 1].min(), self.highs[rows, 1].max()
        for role, share in (("hips", 0.08), ("head", 0.93), ("chest", 0.55)):
            self._fill(found, role, rows, self._spans(crotch + share * (top - crotch)))
        for role, below, above in (("spine", "hips", "chest"), ("neck", "chest", "head")):
            if below in found and above in found:
                low, high = self.centres[found[below], 1], self.centres[found[above], 1]
                gap = (self.highs[found[below], 1] + self.lows[found[above], 1]) / 2
                within = (
                    k for k in rows if low < self.centres[k, 1] < high and self._is_in_line(k, found[above])
                )
                self._fill(found, role, list(within), self._spans(gap))
        return found if "hips" in found else {}

    def limbs(self, sign: int, trunk: dict[str, int]) -> dict[str, int]:
        rows, found, crotch = (
            np.flatnonzero(self._sides == sign).tolist(),
            dict[str, int](),
            self.lows[trunk["hips"], 1],
        )
        for role, share in (("Foot", 0.02), ("LowerLeg", 0.3), ("UpperLeg", 0.8)):
            self._fill(found, role, rows, self._spans(share * crotch))
        if "LowerLeg" not in found and "Foot" in found and self._spans(0.3 * crotch)(found["Foot"]):
            found["LowerLeg"] = found.pop("Foot")
        if "UpperLeg" not in found:
            return {}
        thigh = self._bulks[found["UpperLeg"]]
        clear = [
            k for k in rows if thigh.distances(self._bulks[k].centre) > 0 and self.highs[k, 1] > 0.7 * crotch
        ]
        longest = sorted(clear, key=lambda k: -self._bulks[k].length)[:2]
        neck = np.array([0, self.highs[trunk.get("chest", trunk["hips"]), 1], 0])
        longest.sort(key=lambda k: np.linalg.norm((self.centres[k] - neck)[:2]))
        self._fill(found, "UpperArm", rows, longest[:1].__contains__)
        self._fill(found, "LowerArm", rows, longest.__contains__)
        if "UpperArm" in found and "LowerArm" in found:
            upper, lower = self._bulks[found["UpperArm"]], self._bulks[found["LowerArm"]]
            wrist = lower.ends(upper.centre)[1]
            beyond = [k for k in clear if (self._bulks[k].centre - wrist) @ (wrist - lower.centre) > 0]
            near = [k for k in beyond if self._bulks[k].distances(wrist) < 0.3 * lower.length]
            self._fill(found, "Hand", rows, near.__contains__)
        for role in ("Shoulder", "Toes"):
            self._fill(found, role, rows, lambda _: False)
        if "Shoulder" not in found:  # a collarbone's knot is all the collarbone that some have
            words = table("doll", "anatomy")["words"]["Shoulder"]
            knots = [k for k in rows if re.search(words, letters(self._pieces[k]))]
            self._fill(found, "Shoulder", knots, lambda _: True)
        return found

    def forward_by_names(self, plus_half: dict[str, int]) -> float:
        """Its left is on +X if it faces +Z. The endings that splitting gives tell nothing."""
        name = self._pieces[plus_half["UpperLeg"]].part.name.lower()
        said = [bool(re.search(rf"{side}|(?<![a-z]){side[0]}(?![a-z])", name)) for side in SIDES]
        return float(said[0] - said[1])

    def _spans(self, height: float) -> Callable[[int], bool]:
        return lambda row: bool(self.lows[row, 1] <= height <= self.highs[row, 1])

    def _is_in_line(self, row: int, other: int) -> bool:
        return bool(self.lows[other, 2] < self.centres[row, 2] < self.highs[other, 2])

    def _fill(
        self, found: dict[str, int], role: str, rows: Iterable[int], fits: Callable[[int], bool]
    ) -> None:
        """With the largest that has the name, or else the largest that fits and has no other role's name."""
        free = [row for row in rows if row not in found.values()]
        named = [row for row in free if self._named[row] == role]
        if choices := named or [row for row in free if self._named[row] is None and fits(row)]:
            found[role] = max(choices, key=lambda row: self._bulks[row].volume)
