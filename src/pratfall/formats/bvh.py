"""Reading Biovision hierarchy (BVH) motion files."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from pratfall.errors import PratfallError, checked_number, unknown_name
from pratfall.formats.toml import blaming
from pratfall.maths.arrays import Floats
from pratfall.maths.quaternions import about, continuous, identity, multiply
from pratfall.model.clip import LARGEST_NUMBER, Clip, check_size
from pratfall.model.skeleton import Skeleton
from pratfall.storage import PathLike, plain_name, read_text

_CHANNELS = ("Xposition", "Yposition", "Zposition", "Xrotation", "Yrotation", "Zrotation")
_CHANNEL_INDEX = {name.lower(): index for index, name in enumerate(_CHANNELS)}
# Where a statement starts, other than at the start of a line. A joint's name may hold any word.
_BREAK = re.compile(
    r"[{}]|(?<!\S)(?:OFFSET|CHANNELS|JOINT|ROOT|END|MOTION|FRAMES?)(?![^\s{:])", re.IGNORECASE
)
_NAME = re.compile(r"(?:JOINT|ROOT|END)\b[^{}]*", re.IGNORECASE)
_WORD = re.compile(r"\S")
USUAL_RATES = (24, 30, 48, 60, 72, 90, 120, 144, 240)  # frames a second


@dataclass
class _Joint:
    name: str
    parent: int
    offset: list[float] = field(default_factory=lambda: [0.0, 0.0, 0.0])
    channels: list[int] = field(default_factory=list)  # indices into _CHANNELS


def _statements(line: str) -> Iterator[str]:
    """A line may hold several. Each brace is one."""
    if line.lstrip()[:1] in "+-.0123456789":
        yield line
        return
    end = 0
    while word := _WORD.search(line, end):
        start = word.start()
        if word[0] in "{}":
            end = start + 1
        elif named := _NAME.match(line, start):
            end = named.end()
        else:
            end = following.start() if (following := _BREAK.search(line, start + 1)) else len(line)
        yield line[start:end]


class _Lines:
    """The file's statements and frames, as words, with the place kept for errors."""

    def __init__(self, path: PathLike) -> None:
        self._path = path
        self._number = 1
        lines = enumerate(read_text(path).splitlines(), 1)
        self._rest = ((number, part) for number, line in lines for part in _statements(line))

    @property
    def place(self) -> str:
        return f"{self._path}: line {self._number}"

    def error(self, message: str) -> PratfallError:
        return PratfallError(f"{self.place}: {message}")

    def next_or_none(self) -> list[str] | None:
        for number, line in self._rest:
            self._number = number
            if words := line.split():
                return words
        return None

    def next(self, expected: str) -> list[str]:
        words = self.next_or_none()
        if words is None:
            raise self.error(f"the file ends before {expected}")
        return words

    def numbers(self, words: list[str], count: int, what: str) -> list[float]:
        if len(words) != count:
            raise self.error(f"{what} needs {count} numbers, not {len(words)}")
        try:
            values = [float(word) for word in words]
        except ValueError as error:
            raise self.error(f"{what}: {error}") from None
        if not math.hypot(*values) < LARGEST_NUMBER:
            raise self.error(f"{what} holds a number that is not finite, or is over {LARGEST_NUMBER:g}")
        return values

    def labelled_number(self, label: str) -> float:
        found, _, value = " ".join(self.next(f"'{label}:'")).partition(":")
        if found.strip().lower() != label.lower():
            raise self.error(f"expected '{label}:', not {found[:40]!r}")
        return self.numbers(value.split(), 1, label)[0]


def read_bvh(path: PathLike, metres_per_unit: float = 1.0) -> Clip:
    """The file's motion on its own skeleton and axes. The file may be gzipped.

    An end site becomes a bone named after its parent, with "_end" added.
    """
    scale = checked_number("metres_per_unit", metres_per_unit, 1e-9)
    lines = _Lines(path)
    joints = _read_hierarchy(lines)
    rate, values = _read_motion(lines, joints)
    translations, rotations = _apply_channels(joints, values)
    offsets = np.vstack([joints[0].offset, translations[0, 1:]])
    names, parents = tuple(j.name for j in joints), np.array([j.parent for j in joints])
    skeleton = Skeleton(names, parents, offsets * scale, identity(len(joints)), {})
    clip = Clip(plain_name(path).stem, skeleton, rate, translations[:, 0] * scale, continuous(rotations))
    sliding = np.ptp(translations[:, 1:], axis=0).any()
    return replace(clip, translations=translations * scale) if sliding else clip


def _read_hierarchy(lines: _Lines) -> list[_Joint]:
    if lines.next("HIERARCHY")[0].upper() != "HIERARCHY":
        raise lines.error("not a BVH file: it must begin with HIERARCHY")
    joints: list[_Joint] = []
    current = -1
    while (words := lines.next("MOTION"))[0].upper() != "MOTION":
        if words == ["}"]:
            if current < 0:
                raise lines.error("'}' closes no joint")
            current = joints[current].parent
        elif words != ["{"]:
            current = _read_statement(lines, words[0].upper(), words[1:], joints, current)
    if current >= 0:
        raise lines.error(f"joint {joints[current].name!r} has no closing '}}'")
    if not any(joint.channels for joint in joints):
        raise lines.error("no joint with CHANNELS comes before MOTION")
    return joints


def _read_statement(lines: _Lines, keyword: str, rest: list[str], joints: list[_Joint], current: int) -> int:
    """Applies one statement of the hierarchy, and returns the joint that is then open."""
    if keyword == "ROOT" and joints:
        raise lines.error("a second ROOT: a file may hold only one skeleton")
    if keyword != "ROOT" and current < 0:
        raise lines.error(f"expected {'MOTION' if joints else 'ROOT'}, not {keyword[:40]!r}")
    if keyword in ("ROOT", "JOINT", "END"):
        joints.append(_Joint(joints[current].name + "_end" if keyword == "END" else " ".join(rest), current))
        return len(joints) - 1
    if keyword == "OFFSET":
        joints[current].offset = lines.numbers(rest, 3, "OFFSET")
    elif keyword == "CHANNELS":
        joints[current].channels = _read_channels(lines, rest)
    else:
        valid = ("JOINT", "End Site", "OFFSET", "CHANNELS")
        raise lines.error(unknown_name("keyword", keyword[:40], valid))
    return current


def _read_channels(lines: _Lines, words: list[str]) -> list[int]:
    names = words[1:]
    if lines.numbers(words[:1], 1, "CHANNELS")[0] != len(names):
        raise lines.error(f"CHANNELS promises {words[0]} names but lists {len(names)}")
    for name in names:
        if name.lower() not in _CHANNEL_INDEX:
            raise lines.error(unknown_name("channel", name[:40], _CHANNELS))
    return [_CHANNEL_INDEX[name.lower()] for name in names]


def _read_motion(lines: _Lines, joints: list[_Joint]) -> tuple[float, Floats]:
    promised, width = lines.labelled_number("Frames"), sum(len(joint.channels) for joint in joints)
    with blaming(lines.place):
        check_size(promised, len(joints))
    seconds = lines.labelled_number("Frame Time")
    if seconds < 1e-6 and promised != 1:
        raise lines.error(f"Frame Time must be at least a microsecond, not {seconds:g}")
    rows = [np.array(lines.numbers(words, width, "a frame")) for words in iter(lines.next_or_none, None)]
    # Recorders write a frame more than they count, or never go back to count them. Fewer is a file cut short.
    if len(rows) < max(promised, 1):
        raise lines.error(f"Frames promises {promised:g} frames but the file holds {len(rows)}")
    with blaming(lines.place):
        check_size(len(rows), len(joints))
    return (_rate(seconds) if seconds >= 1e-6 else USUAL_RATES[1]), np.array(rows)


def _rate(seconds: float) -> float:
    """Files round or cut the frame time, so 0.0083333 and 0.0083 stand for 120 frames a second."""
    for rate in USUAL_RATES:
        if seconds in (
            round(1 / rate, 4),
            math.floor(1e4 / rate) / 1e4,
            round(1 / rate, 5),
            math.floor(1e5 / rate) / 1e5,
        ):
            return float(rate)
    return (
        float(round(1 / seconds))
        if math.isclose(1 / seconds, round(1 / seconds), rel_tol=1e-4)
        else 1 / seconds
    )


def _apply_channels(joints: list[_Joint], values: Floats) -> tuple[Floats, Floats]:
    """Local translations and rotations, shaped (frame, joint, 3 or 4)."""
    translations = np.tile([joint.offset for joint in joints], (len(values), 1, 1))
    rotations = identity(len(values), len(joints))
    columns = iter(values.T)
    for index, joint in enumerate(joints):
        for channel in joint.channels:
            if channel < 3:
                translations[:, index, channel] = next(columns)
            else:
                turn = about(np.eye(3)[channel - 3], np.radians(next(columns)))
                rotations[:, index] = multiply(rotations[:, index], turn)
    return translations, rotations
