"""The log of every call that changes a world. docs/networking.md describes the file."""

import functools
import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import astuple
from numbers import Integral, Real
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar, cast

import msgspec
import numpy as np

from pratfall.character import Character
from pratfall.errors import PratfallError
from pratfall.face.lines import VoiceLine
from pratfall.loading.motions import Motion
from pratfall.model.look import Worn
from pratfall.sim.core.scenery_handle import Scenery
from pratfall.storage import checked_suffix, replacing

VERSION = 1
LOGGED: set[str] = set()  # the names of the methods that a log may call

Block = tuple[int, int, int]


class Call(msgspec.Struct, array_like=True, omit_defaults=True):
    tick: int  # before which it was made
    on: Any  # None for the world
    method: str
    arguments: list[Any]
    options: dict[str, Any]
    refused: bool = False


class Person(msgspec.Struct):
    name: str
    look: str  # in hex


class Log(msgspec.Struct):
    version: int
    world: dict[str, Any]
    ticks: int
    state_hash: str
    people: list[Person]
    # For each world of voxels: the tick, the calls so far, the block and the answer, whenever that changed.
    answers: list[list[tuple[int, int, Block, bool]]]
    calls: list[Call]


class _Handle(Protocol):
    @property
    def _input_log(self) -> "InputLog | None": ...


Owner = TypeVar("Owner", bound=_Handle)
Result = TypeVar("Result")
Given = ParamSpec("Given")


def logged(
    method: Callable[Concatenate[Owner, Given], Result],
) -> Callable[Concatenate[Owner, Given], Result]:
    LOGGED.add(method.__name__)

    @functools.wraps(method)
    def call(owner: Owner, /, *arguments: Given.args, **options: Given.kwargs) -> Result:
        if (input_log := owner._input_log) is None or input_log.busy:
            return method(owner, *arguments, **options)
        return cast(Result, input_log.call(method, owner, arguments, options))

    return call


class InputLog:
    def __init__(self, settings: dict[str, Any]) -> None:
        self.tick, self.busy = 0, False  # the second, inside a call that is being logged
        self._log = Log(VERSION, {}, 0, "", [], [], [])
        self._people: dict[tuple[str, str], int] = {}
        self._scenery: dict[Scenery, int] = {}  # the call that made each
        self._log.world = {name: self._written(value) for name, value in settings.items()}

    def call(
        self, method: Callable[..., Any], owner: object, arguments: tuple[Any, ...], options: dict[str, Any]
    ) -> Any:
        """A refused call is kept too, since it may have drawn from the world's dice."""
        arguments, options = tuple(map(self._held, arguments)), {k: self._held(v) for k, v in options.items()}
        named = {name: self._written(value) for name, value in options.items()}
        on = self._written(owner) if isinstance(owner, Scenery) or hasattr(owner, "_reference") else None
        entry = Call(self.tick, on, method.__name__, self._written(arguments), named, True)
        self._log.calls.append(entry)
        self.busy = True
        try:
            result = method(owner, *arguments, **options)
        finally:
            self.busy = False
        entry.refused = False
        if isinstance(result, Scenery):
            self._scenery[result] = len(self._log.calls) - 1
        return result

    def save(self, path: Path, state_hash: str) -> None:
        checked_suffix(path, "log of inputs", [".json"])
        self._log.ticks, self._log.state_hash = self.tick, state_hash
        self._log.people = [Person(*each) for each in self._people]
        try:
            text = msgspec.json.encode(self._log)
        except (UnicodeError, OverflowError) as error:
            raise PratfallError(f"{path}: a call cannot be written: {error}") from None
        with replacing(path) as scratch:
            scratch.write_bytes(text)

    def _held(self, value: Any) -> Any:
        """What can be read only once, or may answer differently next time, is made to keep its values."""
        if isinstance(value, Iterator):
            return list(value)
        if callable(value):
            self._log.answers.append([])
            return _LoggedAnswers(value, self, len(self._log.answers) - 1)
        return value

    def _written(self, value: Any) -> Any:
        """As JSON. What JSON has no form for is an object, whose one key says what it is."""
        match value:
            case None | str() | bool():
                return value
            case np.ndarray() | np.generic():
                plain = value.dtype.kind in "biuf" and np.isfinite(value).all()
                return value.tolist() if plain else self._written(value.tolist())
            case Integral():
                return int(value)
            case Real():
                return float(value) if math.isfinite(value) else {"number": str(float(value))}
            case list() | tuple() | range():
                return [self._written(each) for each in value]
            case Mapping():
                return {"map": {str(key): self._written(each) for key, each in value.items()}}
            case Character() if value.look is not None:
                key = value.name, bytes(value.look).hex()
                return {"person": self._people.setdefault(key, len(self._people))}
            case Character() | Motion() | Path():
                return {"supplied": value.name}
            case Worn():
                return {"worn": astuple(value)}
            case VoiceLine():
                return {"line": [list(cue) for cue in value.visemes]}
            case Scenery():
                return {"scenery": self._scenery.get(value, -1)}
            case _LoggedAnswers():
                return {"answers": value.number}
        if hasattr(value, "_reference"):
            return value._reference()
        # Not None, which a call that refused this might take.
        return self._written(np.asarray(value)) if hasattr(value, "__array__") else {"other": None}


class _LoggedAnswers:
    """Stands between a world of voxels and its host."""

    def __init__(self, is_solid: Callable[..., object], input_log: InputLog, number: int) -> None:
        self._is_solid, self._input_log, self.number, self._solid = is_solid, input_log, number, set[Block]()

    def __call__(self, x: int, y: int, z: int) -> bool:
        answer, log = bool(self._is_solid(x, y, z)), self._input_log._log
        if answer != ((x, y, z) in self._solid):
            self._solid ^= {(x, y, z)}
            log.answers[self.number].append((self._input_log.tick, len(log.calls), (x, y, z), answer))
        return answer
