"""A voice line: the visemes of one recording, in Rhubarb Lip Sync's JSON and TSV."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby, pairwise
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import msgspec
from msgspec import Meta, Struct

from pratfall.assets.tables import table
from pratfall.errors import PratfallError, checked_number, checked_path, unknown_name
from pratfall.face.shapes import VISEMES
from pratfall.formats.toml import blaming
from pratfall.storage import PathLike, checked_suffix, read_bytes, read_text, replacing

VERSION = 1
LONGEST = 3600.0  # s
FROM_RHUBARB = dict(zip("ABCDEFGHX", ("PP", "DD", "E", "aa", "oh", "ou", "FF", "nn", "sil"), strict=True))
TRACK_SUFFIXES = (".json", ".tsv", ".txt")


class Cue(NamedTuple):
    start: float  # s
    end: float
    value: str


@dataclass(frozen=True)
class VoiceLine:
    """The mouth shapes of a recording over time, made by `lipsync` and `load_line`."""

    visemes: tuple[Cue, ...]  # end to end from 0, by Oculus's names
    audio_hash: str = ""  # the recording's SHA-256
    sound_file: str = ""
    text: str | None = None
    warnings: tuple[str, ...] = ()

    @property
    def duration(self) -> float:
        """Its length in seconds."""
        return self.visemes[-1].end

    def document(self) -> dict[str, Any]:
        """The line as Rhubarb Lip Sync's JSON, with `visemes` beside its `mouthCues`."""
        shapes = joined_cues(
            cue._replace(value=table("face", "speech")[cue.value]["rhubarb"]) for cue in self.visemes
        )
        metadata = {"soundFile": self.sound_file, "duration": self.duration, "version": VERSION}
        return {
            "metadata": metadata | {"audioHash": self.audio_hash, "text": self.text},
            "mouthCues": [cue._asdict() for cue in shapes],
            "visemes": [cue._asdict() for cue in self.visemes],
        }

    def save(self, path: PathLike) -> None:
        """Write it as `.json`, or as `.tsv`, which holds only Rhubarb's nine shapes."""
        suffix, document = checked_suffix(path, "voice line", TRACK_SUFFIXES), self.document()
        rows = [*((cue["start"], cue["value"]) for cue in document["mouthCues"]), (self.duration, "X")]
        text = "".join(f"{time:.2f}\t{shape}\n" for time, shape in rows).encode()
        with replacing(path) as scratch:
            scratch.write_bytes(
                msgspec.json.format(msgspec.json.encode(document)) + b"\n" if suffix == ".json" else text
            )


def joined_cues(cues: Iterable[Cue]) -> tuple[Cue, ...]:
    runs = (list(run) for _, run in groupby(cues, lambda cue: cue.value))
    return tuple(run[0]._replace(end=run[-1].end) for run in runs)


def audio_hash(path: Path) -> str:
    return hashlib.sha256(read_bytes(path)).hexdigest()


def load_line(path: PathLike, *, store: PathLike | None = None) -> VoiceLine:
    """Read a track. Given a `store`, `path` is a recording whose track `lipsync` put there."""
    file = checked_path("path", path)
    if store is not None:
        recording, file = file, checked_path("store", store) / f"{audio_hash(file)}.json"
        if not file.is_file():
            raise PratfallError(
                f"{recording}: {store} has no track for it. Run `pratfall lipsync` with --store."
            )
    checked_suffix(file, "voice line", TRACK_SUFFIXES)
    text = read_text(file)
    with blaming(str(file)):
        return _from_json(text) if text.lstrip().startswith("{") else _from_rows(text)


class _Cue(Struct):
    start: float
    end: float
    value: str


class _Metadata(Struct, rename="camel"):
    sound_file: str = ""
    audio_hash: str = ""
    text: str | None = None
    version: Annotated[int, Meta(ge=1)] = VERSION


class _Document(Struct, rename="camel"):
    mouth_cues: list[_Cue]
    visemes: list[_Cue] | None = None
    metadata: _Metadata = msgspec.field(default_factory=_Metadata)


def _from_json(text: str) -> VoiceLine:
    try:
        document = msgspec.json.decode(text, type=_Document)
    except (msgspec.MsgspecError, RecursionError) as error:
        raise PratfallError(f"not a Rhubarb track: {error}") from None
    facts, stored = document.metadata, document.visemes or document.mouth_cues
    if facts.version > VERSION:
        raise PratfallError(f"it is version {facts.version}, and this release reads up to {VERSION}")
    names = {name: name for name in VISEMES} if document.visemes else FROM_RHUBARB
    cues = _checked([Cue(cue.start, cue.end, cue.value) for cue in stored], names)
    return VoiceLine(cues, facts.audio_hash, facts.sound_file, facts.text)


def _from_rows(text: str) -> VoiceLine:
    rows = []
    for number, line in enumerate(text.splitlines(), 1):
        try:
            if words := line.replace('"', " ").split():
                time, shape = words
                rows.append((float(time.replace(",", ".")), shape))
        except ValueError:
            raise PratfallError(f"line {number} must hold a time and a shape, not {line[:40]!r}") from None
    # Rhubarb ends with a row at rest. Any other last shape is held for a moment.
    rows += [(time + 0.1, "X") for time, shape in rows[-1:] if shape != "X" or len(rows) == 1]
    return VoiceLine(
        _checked([Cue(start, end, shape) for (start, shape), (end, _) in pairwise(rows)], FROM_RHUBARB)
    )


def _checked(cues: list[Cue], names: dict[str, str]) -> tuple[Cue, ...]:
    """Gaps are silence."""
    whole, time = [], 0.0
    for index, cue in enumerate(cues):
        if cue.value not in names:
            raise PratfallError(unknown_name("shape", cue.value, names))
        start = checked_number(f"the start of cue {index}", cue.start, time, LONGEST)
        whole += [Cue(time, start, "sil")] * (start > time)
        time = checked_number(f"the end of cue {index}", cue.end, start, LONGEST)
        whole += [Cue(start, time, names[cue.value])] * (time > start)
    if not whole:
        raise PratfallError("it has no cues")
    return joined_cues(whole)
