"""Reading Acclaim motion (AMC) with its skeleton (ASF), as CMU publishes them."""

import re
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from pratfall.errors import PratfallError, unknown_name
from pratfall.formats.toml import blaming
from pratfall.maths.arrays import Floats
from pratfall.maths.quaternions import about, continuous, identity, inverse, multiply, normalised
from pratfall.model.clip import LARGEST_NUMBER, Clip, check_size
from pratfall.model.skeleton import Skeleton
from pratfall.storage import PathLike, plain_name, read_text

RATE = 120.0  # CMU's usual one, for a file that gives none
AXES = "xyz"
CHANNELS = ("tx", "ty", "tz", "rx", "ry", "rz", "l")
_KEYWORD = re.compile(r"^[ \t]*:(\S+)([^#\n]*)", re.MULTILINE)


@dataclass
class _Bone:
    reach: Floats = field(default_factory=lambda: np.zeros(3))  # from its start to its end
    frame: Floats = field(default_factory=identity)  # in which its channels turn
    channels: list[str] = field(default_factory=list)


def read_amc(path: PathLike) -> Clip:
    """The motion in the file's own units and axes. Its skeleton is looked for beside it."""
    motion_text, skeleton_file = read_text(path), _skeleton_beside(Path(path))
    skeleton_text = read_text(skeleton_file)
    with blaming(str(skeleton_file)):
        sections = _sections(skeleton_text)
        bones = _read_bones(sections)
        skeleton = _read_hierarchy(sections["hierarchy"], bones)
    with blaming(str(path)):
        values = _read_frames(motion_text, bones)
        check_size(len(values["root"]), len(skeleton.names))
        header = {key.lower(): rest.split() for key, rest in _KEYWORD.findall(motion_text)}
        (rate,) = _numbers(header.get("samples-per-second", [str(RATE)]), 1, ":SAMPLES-PER-SECOND")
        if rate < 1e-3:
            raise PratfallError(f":SAMPLES-PER-SECOND must be more than 0, not {rate:g}")
    radians = 1.0 if "radians" in header else np.pi / 180
    count = len(values["root"])
    rotations, root = identity(count, len(skeleton.names)), np.zeros((count, 3))
    for name, rows in values.items():
        turn = identity(count)
        for channel, column in zip(bones[name].channels, rows.T, strict=True):
            if channel[0] == "r":
                turn = multiply(about(np.eye(3)[AXES.index(channel[1])], column * radians), turn)
            elif channel[0] == "t" and name == "root":
                root[:, AXES.index(channel[1])] = column
        frame = bones[name].frame
        rotations[:, skeleton.names.index(name)] = multiply(frame, multiply(turn, inverse(frame)))
    return Clip(plain_name(path).stem, skeleton, float(rate), root, continuous(rotations))


def _skeleton_beside(path: Path) -> Path:
    """The one with the clip's own name, or its subject's (16.asf for 16_15.amc), or the only one."""
    stem = plain_name(path).stem.lower()
    files = sorted(path.parent.iterdir())
    found = {
        plain_name(file).stem.lower(): file for file in files if plain_name(file).suffix.lower() == ".asf"
    }
    for name in (stem, stem.rpartition("_")[0]):
        if name in found:
            return found[name]
    if len(found) == 1 and not re.fullmatch(r"\d+", next(iter(found))):
        return next(iter(found.values()))
    raise PratfallError(f"{path}: its skeleton, {stem.rpartition('_')[0] or stem}.asf, must be beside it")


def _sections(text: str) -> dict[str, list[list[str]]]:
    sections: dict[str, list[list[str]]] = {"": []}
    name = ""
    for line in text.lower().splitlines():
        if line.strip().startswith(":"):
            name = line.split()[0][1:]
            sections[name] = []
        elif words := line.partition("#")[0].replace(",", " ").split():
            sections[name].append(words)
    if missing := [name for name in ("root", "bonedata", "hierarchy") if name not in sections]:
        raise PratfallError(f"not an ASF skeleton: it has no :{missing[0]} section")
    return sections


def _read_bones(sections: dict[str, list[list[str]]]) -> dict[str, _Bone]:
    radians = 1.0 if ["angle", "rad"] in sections.get("units", []) else np.pi / 180
    check_size(1, sum(key == "end" for key, *_ in sections["bonedata"]))
    root = {key: rest for key, *rest in sections["root"]}
    bones = {"root": _Bone(channels=_channels(root.get("order", [])))}
    entry: dict[str, list[str]] = {}
    for key, *rest in sections["bonedata"]:
        entry[key] = rest
        if key == "end":
            name = " ".join(entry.get("name", ["?"]))
            with blaming(f"bone {name!r}"):
                bones[name], entry = _bone(entry, radians), {}
    return bones


def _bone(entry: dict[str, list[str]], radians: float) -> _Bone:
    reach = normalised(_numbers(entry.get("direction", []), 3, "direction"))
    reach = reach * _numbers(entry.get("length", []), 1, "length")
    *angles, order = entry.get("axis") or ["0", "0", "0", AXES]
    if sorted(order) != list(AXES):
        raise PratfallError(f"axis must end with an order such as XYZ, not {order!r}")
    frame = identity()
    for axis, angle in zip(order, _numbers(angles, 3, "axis"), strict=True):
        frame = multiply(about(np.eye(3)[AXES.index(axis)], angle * radians), frame)
    return _Bone(reach, frame, _channels(entry.get("dof", [])))


def _channels(words: list[str]) -> list[str]:
    for word in words:
        if word not in CHANNELS:
            raise PratfallError(unknown_name("channel", word, CHANNELS))
    return words


def _read_hierarchy(rows: list[list[str]], bones: dict[str, _Bone]) -> Skeleton:
    children: dict[str, list[str]] = {}
    for parent, *rest in rows:
        children.setdefault(parent, []).extend(rest)
    names, parents, offsets = ["root"], [-1], [bones["root"].reach]
    for index, name in enumerate(names):  # grows as it is read
        below = children.get(name, [])
        for child in below:
            if child not in bones or child in names or below.count(child) > 1:
                raise PratfallError(f"the hierarchy names {child!r}, which is not a bone or has two parents")
        added = below or ([f"{name}_end"] if name in bones else [])
        names += added
        parents += [index] * len(added)
        offsets += [bones[name].reach for _ in added]
    if loose := set(bones) - set(names):
        raise PratfallError(f"the hierarchy leaves out the bone {min(loose)!r}")
    return Skeleton(tuple(names), np.array(parents), np.array(offsets), identity(len(names)), {})


def _read_frames(text: str, bones: dict[str, _Bone]) -> dict[str, Floats]:
    rows: dict[str, list[Floats]] = {}
    count = 0
    for number, line in enumerate(text.lower().splitlines(), 1):
        name, *words = line.split() or ["#"]
        if name.isdecimal() and not words:
            count += 1
        elif name[0] not in "#:":
            if name not in bones:
                raise PratfallError(f"line {number}: {unknown_name('bone', name[:40], bones)}")
            rows.setdefault(name, []).append(
                _numbers(words, len(bones[name].channels), f"line {number}: {name}")
            )
    for name in ("root", *rows):
        if not count or len(rows.get(name, ())) != count:
            raise PratfallError(
                f"it has {count} frames, and {name!r} is in {len(rows.get(name, ()))} of them"
            )
    return {name: np.array(found) for name, found in rows.items()}


def _numbers(words: list[str], count: int, what: str) -> Floats:
    try:
        values = np.array(words, float)
    except ValueError:
        values = np.array([np.nan])
    if len(values) != count or not (np.abs(values) < LARGEST_NUMBER).all():
        raise PratfallError(f"{what} needs {count} finite numbers, not {' '.join(words)[:60]!r}")
    return values
