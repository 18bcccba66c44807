"""A training run's checkpoint: the learner's arrays, with the run's settings and its history."""

from collections.abc import Mapping
from pathlib import Path

import msgspec

from pratfall.errors import PratfallError
from pratfall.formats.tensors import decode_tensors, encode_tensors
from pratfall.formats.toml import blaming
from pratfall.model.policy import Singles
from pratfall.storage import read_bytes, replacing

KIND, VERSION = "checkpoint", 2


class Round(msgspec.Struct, omit_defaults=True):
    steps: int  # so far
    seconds: float  # so far
    reward: float  # for each step
    falls: float | None = None  # in a minute of one body
    survived: float | None = None  # share of the pushes, which version 1 had instead


class Run(msgspec.Struct):
    seed: int
    motion: str | None  # the databases' names
    clips: str | None = None
    models: list[str] = []
    skill: str = "tracking"
    rounds: list[Round] = []
    version: int = VERSION

    @property
    def steps(self) -> int:
        return self.rounds[-1].steps if self.rounds else 0

    @property
    def seconds(self) -> float:
        return self.rounds[-1].seconds if self.rounds else 0.0


def save_checkpoint(path: Path, run: Run, state: Mapping[str, Singles]) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(encode_tensors(KIND, VERSION, state, msgspec.to_builtins(run)))


def read_checkpoint(path: Path, needed: Mapping[str, Singles]) -> tuple[Run, dict[str, Singles]]:
    """One of the present version must have arrays of the names and shapes of those `needed`."""
    data = read_bytes(path)
    with blaming(str(path)):
        state, about = decode_tensors(KIND, VERSION, data)
        unlike = any(name not in state or state[name].shape != each.shape for name, each in needed.items())
        if unlike and about["version"] == VERSION:
            raise PratfallError("its arrays are not those of this learner. It may be for another skill.")
        try:
            return msgspec.convert(about, Run), state
        except msgspec.ValidationError as error:
            raise PratfallError(f"its history is damaged: {error}") from None
