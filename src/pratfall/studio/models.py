"""The meshes that the page is told to fetch, by keys that it cannot make up."""

import hashlib
import itertools
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial

from pratfall.character import Character
from pratfall.formats.gltf.writer import encode_glb
from pratfall.model.look_code import code_of
from pratfall.model.recording import Recording
from pratfall.model.scenery import Fixture
from pratfall.model.stage_builder import stage_recording
from pratfall.sim.tiers.district import save_district
from pratfall.studio.downloads import saved
from pratfall.studio.maker import drawable, person_of
from pratfall.studio.refusals import MissingError

MOST_OPEN = 16  # loaded models that are kept
MOST_OFFERED = 1000  # other things that are kept for the page to fetch
DISTRICT = "~district"


class Models:
    def __init__(self) -> None:
        self._opened: dict[str, Character] = {}
        self._made: dict[str, Callable[[], bytes]] = {}
        self._numbers = itertools.count()

    def key_of(self, character: Character) -> str:
        """A person's is their code."""
        if character.look is not None:
            return code_of(character.look)
        key = next(
            (key for key, each in self._opened.items() if each is character), f"~{next(self._numbers)}"
        )
        self._opened.pop(key, None)
        self._opened = dict([*self._opened.items(), (key, character)][-MOST_OPEN:])
        return key

    def offer_fixtures(self, fixtures: list[Fixture]) -> str:
        made = _glb_of(fixtures)
        return self._offer("~fixtures", made, lambda: made)

    def offer_district(self, people: list[Character]) -> str:
        looks = b"".join(bytes(each._own_look()) for each in people)
        return self._offer(DISTRICT, looks, cache(partial(saved, partial(save_district, people))))

    def glb(self, key: str, lod: int, draft: bool) -> bytes:
        if make := self._made.get(key):
            return make()
        if key.startswith("~") and key not in self._opened:
            raise MissingError("that model is no longer open: reload the page")
        return drawable((self._opened.get(key) or person_of(key))._figure, lod, draft)

    def _offer(self, kind: str, content: bytes, make: Callable[[], bytes]) -> str:
        """Equal things have one key, so the page fetches them once."""
        key = kind + hashlib.sha256(content).hexdigest()[:16]
        others = [each for each in self._made.items() if each[0] != key]
        self._made = dict([*others, (key, self._made.get(key, make))][-MOST_OFFERED:])
        return key


def _glb_of(fixtures: list[Fixture]) -> bytes:
    stage = stage_recording(Recording(1, (0, 0, 0), (), None, tuple(fixtures)))
    return encode_glb(replace(stage, animations=(), anchor=None))
