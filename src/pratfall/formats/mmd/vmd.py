"""Reads VMD, and samples its keys."""

from dataclasses import dataclass

import numpy as np

from pratfall.errors import PratfallError
from pratfall.formats.binary import Cursor
from pratfall.formats.mmd.tables import FOUR, THREE, fixed_text
from pratfall.maths import quaternions
from pratfall.maths.arrays import Bools, Floats, Ints, Records

RATE = 30  # frames a second
NAME_BYTES, SWITCH_NAME_BYTES = 15, 20
SIGNATURES = {b"Vocaloid Motion Data 0002": 20, b"Vocaloid Motion Data file": 10}  # and the bytes of a name
BONE_KEY = [
    ("name", "S15"),
    ("frame", "<u4"),
    ("shift", THREE),
    ("rotation", FOUR),
    ("curves", "u1", (4, 4, 4)),
]
MORPH_KEY = [("name", "S15"), ("frame", "<u4"), ("weight", "<f4")]
SWITCH = [("name", "S20"), ("on", "u1")]
SKIPPED = {"camera": 61, "light": 28, "shadow": 9}  # bytes a key
HALVINGS = 20


@dataclass(frozen=True, eq=False)
class Vmd:
    """Tracks go by name, and their keys are in order. Shifts and rotations come out right-handed."""

    bones: dict[str, Records]
    morphs: dict[str, Records]
    switches: dict[str, Ints]  # (key, frame and whether that IK is on)
    counts: dict[str, int]

    @property
    def seconds(self) -> float:
        tracks = *self.bones.values(), *self.morphs.values()
        return max((int(keys["frame"][-1]) for keys in tracks), default=0) / RATE

    def bone(self, name: str, times: Floats) -> tuple[Floats, Floats] | None:
        if (keys := self.bones.get(cut_name(name))) is None:
            return None
        frames = times * RATE
        after = np.searchsorted(keys["frame"], frames, "right").clip(max=len(keys) - 1)
        start, end = keys[np.where(frames >= keys["frame"][-1], after, after - 1).clip(0)], keys[after]
        first = start["frame"].astype(float)
        shares = _eased(
            end["curves"][..., 0] / 127, ((frames - first) / (end["frame"] - first).clip(1)).clip(0, 1)
        )
        shifts = start["shift"] + (end["shift"] - start["shift"]) * shares[:, :3]
        turns = (quaternions.normalised(each["rotation"] + (0, 0, 0, 1e-12)) for each in (start, end))
        return shifts * (1, 1, -1), quaternions.slerp(next(turns), next(turns), shares[:, 3]) * (-1, -1, 1, 1)

    def morph(self, name: str, times: Floats) -> Floats | None:
        keys = self.morphs.get(cut_name(name))
        return None if keys is None else np.asarray(np.interp(times * RATE, keys["frame"], keys["weight"]))

    def solves(self, name: str, times: Floats) -> Bools:
        keys = self.switches.get(cut_name(name, SWITCH_NAME_BYTES), np.zeros((0, 2), int))
        return np.append(keys[:, 1] > 0, True)[np.searchsorted(keys[:, 0], times * RATE, "right") - 1]


def cut_name(name: str, size: int = NAME_BYTES) -> str:
    """A model's name for something, as a motion file would hold it."""
    return fixed_text(name.encode("cp932", "replace")[:size])


def parse_vmd(data: bytes) -> Vmd:
    file = Cursor(data)
    if (signature := file.take(30)[:25]) not in SIGNATURES:
        raise PratfallError("not a VMD file")
    file.skip(SIGNATURES[signature])
    # The file may end before any table but the first.
    bones = file.table("the bone keys", BONE_KEY)
    morphs = file.table("the morph keys", MORPH_KEY) if file.left else np.zeros(0, MORPH_KEY)
    counts = {"bone": len(bones), "morph": len(morphs)}
    for kind, size in SKIPPED.items():
        counts[kind] = len(file.table(f"the {kind} keys", f"V{size}")) if file.left else 0
    counts["property"] = file.count("the IK switches", 9) if file.left else 0
    switches: dict[str, list[tuple[int, int]]] = {}
    for _ in range(counts["property"]):
        frame = file.values("IB")[0]
        for name, on in file.table("the IK switches", SWITCH).tolist():
            switches.setdefault(fixed_text(name), []).append((frame, on))
    if not all((np.abs(each) < 1e9).all() for each in (bones["shift"], bones["rotation"], morphs["weight"])):
        raise PratfallError("a key holds NaN, infinity or a number over 1e9")
    ordered = {name: np.array(sorted(keys)) for name, keys in switches.items()}
    return Vmd(_tracks(bones), _tracks(morphs), ordered, counts)


def _tracks(keys: Records) -> dict[str, Records]:
    fields, owners = np.unique(keys["name"], return_inverse=True)
    names, same = np.unique(np.array([fixed_text(field) for field in fields], str), return_inverse=True)
    order = np.lexsort((keys["frame"], same[owners]))
    starts = np.searchsorted(same[owners][order], np.arange(1, len(names)))
    return dict(zip(names.tolist(), np.split(keys[order], starts), strict=False))


def _eased(curves: Floats, shares: Floats) -> Floats:
    """`curves` is (time, channel, x1 y1 x2 y2), and the answer (time, channel)."""

    def bezier(first: Floats, second: Floats, t: Floats) -> Floats:
        return np.asarray(3 * t * (1 - t) * ((1 - t) * first + t * second) + t**3)

    x1, y1, x2, y2 = np.moveaxis(curves, -1, 0)
    t = np.full(x1.shape, 0.5)
    for step in 0.25 * 0.5 ** np.arange(HALVINGS):
        t += np.where(bezier(x1, x2, t) < shares[:, None], step, -step)
    return np.where(shares[:, None] % 1 == 0, shares[:, None], bezier(y1, y2, t))
