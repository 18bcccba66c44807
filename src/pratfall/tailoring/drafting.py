"""Drafts sewing patterns for the chart from a few measurements, in metres.

Only the left half is drawn. A panel's y is about its height when worn, and x is from the midline.
"""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pratfall.maths.arrays import Floats
from pratfall.maths.curves import bezier, distances_along, through
from pratfall.model.sewing_pattern import Edge, Panel, SewingPattern, Stitch
from pratfall.tailoring.pieces import Part
from pratfall.wardrobe.form import LEG_SPREAD

FACES = {"front": 0.175, "back": -0.155}  # z at which panels start
NECK_SIDE = 1.492  # y of the shoulder seam beside the neck
SHOULDER_SLOPE = 0.47  # m that the shoulder seam drops for each metre outwards
WAIST = 1.08  # y
HIP = 0.87  # y
KNEE = 0.49  # y
SHOULDER, WRIST = np.array([0.177, 1.364]), np.array([0.51, 0.994])
CROTCH = {"front": 0.038, "back": 0.078}  # how far each reaches under the body
MIRROR = np.array([-1, 1, 1])


class _Draft:
    def __init__(self) -> None:
        self._panels: list[Panel] = []
        self._stitches: list[Stitch] = []
        self._edges: dict[tuple[str, str], tuple[int, int]] = {}

    def add(
        self,
        key: str,
        name: str,
        edges: Mapping[str, Any],
        origin: ArrayLike,
        axes: Floats | None = None,
    ) -> None:
        """A panel and its twin. Each edge starts where the last ended. One of no length is left out."""
        lines = [np.asarray(points, float).reshape(-1, 2) for points in edges.values()]
        drawn = {
            label: line
            for label, before, points in zip(edges, [lines[-1], *lines], lines, strict=False)
            if distances_along(line := np.concatenate([before[-1:], points]))[-1] > 1e-4
        }
        self._edges |= {(key, label): (len(self._panels), index) for index, label in enumerate(drawn)}
        axes = np.eye(3) if axes is None else axes
        for side, flip in (("left", np.ones(3)), ("right", MIRROR)):
            loop = tuple(Edge(line * flip[:2], label) for label, line in drawn.items())
            self._panels.append(
                Panel(
                    name.format(side=side), loop, flip[:, None] * axes * flip, flip * np.array(origin, float)
                )
            )

    def sew(self, first: tuple[str, str], second: tuple[str, str], shows: bool = True) -> None:
        if first in self._edges:
            (one, one_edge), (other, other_edge) = self._edges[first], self._edges[second]
            self._stitches += [
                Stitch((one + k, one_edge), (other + k, other_edge), shows=shows) for k in (0, 1)
            ]

    def close(self, key: str, edge: str, shows: bool = False, gap: float = 0.0) -> None:
        """To its twin."""
        if (key, edge) in self._edges:
            panel, index = self._edges[key, edge]
            self._stitches.append(Stitch((panel, index), (panel + 1, index), False, gap, shows))

    def join_faces(self, key: str, *edges: str, shows: bool = True) -> None:
        for edge in edges:
            self.sew((f"front {key}", edge), (f"back {key}", edge), shows)

    def pattern(self) -> SewingPattern:
        return SewingPattern(tuple(self._panels), tuple(self._stitches))


def top(part: Part) -> SewingPattern:
    """Anything that hangs from the shoulders."""
    draft, hem = _Draft(), part["hem"] + part.get("band", (0,))[0]
    for face, z in FACES.items():
        armhole = _bodice(draft, part, face, hem)
        if "sleeve" in part:
            _sleeve(draft, part, face, distances_along(armhole)[-1])
        if "band" in part:
            width = part["band"][1] / 4
            outline = {
                "grip": (width, part["hem"]),
                "side": (width, hem),
                "top": (0, hem),
                "middle": (0, part["hem"]),
            }
            draft.add(f"{face} band", f"band {face}", outline, (0, 0, z))
            draft.sew((f"{face} band", "top"), (f"{face} body", "hem"))
            if face == "back" or not part.get("open"):
                draft.close(f"{face} band", "middle")
        if "skirt" in part:
            _skirt(draft, face, hem, part["girths"][-1], *part["skirt"])
            draft.sew((f"{face} skirt", "top"), (f"{face} body", "hem"))
    for key in ("body", "band", "skirt", "sleeve", "cuff"):
        draft.join_faces(key, "side", "shoulder")
        draft.join_faces(key, "ridge", shows=False)
    return draft.pattern()


def _bodice(draft: _Draft, part: Part, face: str, hem: float) -> Floats:
    """Returns its armhole."""
    front, (neck, *drops), reach = face == "front", part["neck"], part.get("shoulder", 0.188)
    chest, waist, bottom = np.array(part["girths"]) / 4 + (0.006 if front else -0.006)
    underarm = np.array([chest, part.get("underarm", 1.215)])
    nape, tip = (
        (neck, NECK_SIDE - SHOULDER_SLOPE * (neck - 0.08)),
        (reach, NECK_SIDE - SHOULDER_SLOPE * (reach - 0.08)),
    )
    scoop = min(reach - 0.012, chest - 0.06)
    armhole = bezier([underarm, (scoop, underarm[1] + 0.005), (scoop - 0.008, tip[1] - 0.12), tip])
    throat = NECK_SIDE - drops[not front]
    bend = (0.55 * neck, throat + 0.45 * drops[0]) if front and part.get("vee") else (0.95 * neck, throat)
    fastened = max(part.get("fastened_to", hem), hem) if front else hem
    side = [(bottom, hem), *[(waist, WAIST)] * (hem < WAIST - 0.03), underarm]
    outline = {"hem": side[0], "side": through(side, 25), "armhole": armhole, "shoulder": nape}
    outline |= {"neck": bezier([nape, bend, (0, throat)]), "middle": (0, fastened), "slit": (0, hem)}
    draft.add(f"{face} body", face, outline, (0, 0, FACES[face]))
    draft.close(f"{face} body", "middle", gap=part.get("open", 0) * front)
    return armhole


def _sleeve(draft: _Draft, part: Part, face: str, armhole: float) -> None:
    """Half of one: x runs from its ridge round to the underarm, and y up the arm to 0 at the shoulder."""
    (length, biceps, wrist), (cuff, cuff_girth) = part["sleeve"], part.get("cuff", (0, part["sleeve"][2]))
    way = 1 if face == "front" else -1
    width, end, tight = way * biceps / 2, way * wrist / 2, way * cuff_girth / 2
    crown = math.sqrt(max((0.96 * armhole) ** 2 - width**2, 0.003))
    along = (WRIST - SHOULDER) / np.linalg.norm(WRIST - SHOULDER)
    over = np.array([-along[1], along[0]])
    start = SHOULDER + 0.075 * over - 0.012 * along
    up = start - (SHOULDER + max(length, 0.45) * along + over * min(cuff_girth, wrist) / 4)
    up /= np.linalg.norm(up)
    axes = np.array([[-way * up[1], up[0], 0], [way * up[0], up[1], 0], [0, 0, 1]])
    origin, low = (*start, 0.006 + 0.1 * way), min(cuff - length, -crown - 0.025)
    cap = bezier([(width, -crown), (0.6 * width, -crown), (0.55 * width, 0), (0, 0)])
    outline = {"hem": (end, low), "side": (width, -crown), "cap": cap, "ridge": (0, low)}
    draft.add(f"{face} sleeve", "sleeve {side}", outline, origin, axes)
    draft.sew((f"{face} sleeve", "cap"), (f"{face} body", "armhole"))
    if cuff:
        outline = {"hem": (tight, -length), "side": (tight, low), "top": (0, low), "ridge": (0, -length)}
        draft.add(f"{face} cuff", "cuff {side}", outline, origin, axes)
        draft.sew((f"{face} cuff", "top"), (f"{face} sleeve", "hem"))


def skirt(part: Part) -> SewingPattern:
    draft = _Draft()
    for face in FACES:
        _skirt(draft, face, *part["waist"], *part["skirt"])
    draft.join_faces("skirt", "side")
    return draft.pattern()


def _skirt(
    draft: _Draft, face: str, waist: float, girth: float, hem: float, hips: float, sweep: float
) -> None:
    flare = (sweep - girth) / 4 / (waist - hem)
    corner, top = (sweep / 4, hem + 0.45 * flare * sweep / 4), (girth / 4, waist + 0.2 * flare * girth / 4)
    outline = {
        "hem": bezier([(0, hem), (sweep / 8, hem), corner]),
        "side": through([corner, (hips / 4, HIP + 0.02), top], 25),
    }
    outline |= {"top": bezier([top, (girth / 8, waist), (0, waist)]), "middle": np.array([0, hem])}
    draft.add(f"{face} skirt", f"skirt {face}", outline, (0, 0, FACES[face]))
    draft.close(f"{face} skirt", "middle")


def trousers(part: Part) -> SewingPattern:
    draft, (waist, hips, knee, ankle), rise, hem = _Draft(), part["girths"], part["waist"], part["hem"]
    for face, z in FACES.items():
        fork, back = np.array([-CROTCH[face] * hips, part.get("fork", 0.778)]), face == "back"
        levels = np.array([hem, KNEE if hem < KNEE - 0.1 else (hem + fork[1]) / 2])
        middles = 0.104 + (0.9 - levels) * math.tan(LEG_SPREAD)
        halves = np.array([ankle, knee]) / 4 + (0.006 if back else -0.006)
        outer, inner = (np.column_stack([middles + way * halves, levels]) for way in (1, -1))
        top, centre = (waist / 4 + 0.012, rise + 0.014), (0.012, rise + 0.03 * back)
        outline = {
            "hem": outer[0],
            "side": through([*outer, (hips / 4, HIP - 0.02), top], 40),
            "waist": centre,
        }
        outline |= {"rise": bezier([centre, (0, 0.86), (0.008, fork[1] + 0.004), fork])}
        outline |= {"inside": through([fork, *inner[::-1]], 30)}
        draft.add(f"{face} leg", f"{face} {{side}}", outline, (0, 0, z))
        draft.close(f"{face} leg", "rise", shows=True)
    draft.join_faces("leg", "side", "inside")
    return draft.pattern()
