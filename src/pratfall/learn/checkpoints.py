"""A training run's checkpoint: the learner's arrays, with the run's settings and its history."""

from collections.abc import Mapping
from pathlib import Path

import msgspec

from pratfall.errors import PratfallError
from pratfall.formats.tensors import decode_tensors, encode_tensors
from pratfall.formats.toml import blaming
from pratfall.model.policy import Singles
from pratfall.storage import read_bytes, replacing

KIND, VERSION = "checkpoint", 1


class Round(msgspec.Struct):
    steps: int  # so far
    seconds: float  # likewise
    reward: float  # for each step
    survived: float  # share of the pushes


class Run(msgspec.Struct):
    seed: int
    motion: str | None  # the database's name
    rounds: list[Round] = []

    @property
    def steps(self) -> int:
        return self.rounds[-1].steps if self.rounds else 0

    @property
    def seconds(self) -> float:
        return self.rounds[-1].seconds if self.rounds else 0.0


def save_checkpoint(path: Path, run: Run, state: Mapping[str, Singles]) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(encode_tensors(KIND, VERSION, state, msgspec.to_builtins(run)))


def read_checkpoint(path: Path, like: Mapping[str, Singles]) -> tuple[Run, dict[str, Singles]]:
    data = read_bytes(path)
    with blaming(str(path)):
        state, about = decode_tensors(KIND, VERSION, data)
        if {name: each.shape for name, each in state.items()} != {
            name: each.shape for name, each in like.items()
        }:
            raise PratfallError("its arrays are not those of this learner")
        try:
            return msgspec.convert(about, Run), state
        except msgspec.ValidationError as error:
            raise PratfallError(f"its history is damaged: {error}") from None
