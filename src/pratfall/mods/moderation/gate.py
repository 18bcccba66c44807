"""The public `Gate`: the operator's choice of models, words and emblems."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import cache, partial
from typing import Annotated

from msgspec import Meta, Struct, field

from pratfall.errors import PratfallError, checked_path
from pratfall.formats.toml import read_toml
from pratfall.maths.arrays import Pixels
from pratfall.mods.findings import Finding
from pratfall.mods.moderation.classifiers import Classifier, ZeroShot
from pratfall.storage import PathLike, read_text
from pratfall.wardrobe.words import listed_word

VERSION = 1
CHECKS = ("nsfw", "text", "emblems", "zero_shot")  # zero_shot runs only if it has a model
EXTRA = 'pip install "pratfall[moderation]"'

Pictures = Mapping[str, Pixels]


class Settings(Struct):
    version: int = VERSION
    words: str | list[str] = []  # or a file of them, one a line
    emblems: str | None = None  # a folder of pictures
    match: Annotated[float, Meta(gt=0, le=1)] = 0.6
    nsfw: Classifier = field(default_factory=Classifier)
    zero_shot: ZeroShot = field(default_factory=ZeroShot)


class Gate:
    """The moderation checks for uploads, read from a TOML file that docs/moderation.md describes.

    Its models are loaded when they are first needed.
    """

    def __init__(self, path: PathLike) -> None:
        file = checked_path("path", path)
        self._settings, self._folder = read_toml(file, Settings, VERSION), file.parent
        words = self._settings.words
        listed = re.split("\n+", read_text(file.parent / words)) if isinstance(words, str) else words
        self.words = tuple(word.strip() for word in listed if word.strip())
        self._model = cache(self._load)

    def findings(self, textures: Pictures, views: Pictures) -> Iterator[Finding]:
        """Each picture is judged alone. A check that cannot run says so, and so does not pass."""
        both = {**textures, **views}
        checks: dict[str, Callable[[], Finding]] = {
            "nsfw": partial(self._scored, "nsfw", self._settings.nsfw, both),
            "text": partial(self._text, textures, views),
            "emblems": partial(self._emblems, both),
        }
        if self._settings.zero_shot.model:
            checks["zero_shot"] = partial(self._scored, "zero_shot", self._settings.zero_shot, both)
        for check, run in checks.items():
            try:
                yield run()
            except ImportError as error:
                yield Finding(check, "not run", f"{error}: {EXTRA}")
            except Exception as error:  # the runtimes' errors have no common base
                yield Finding(check, "not run", str(error) or type(error).__name__)

    def _load(self, check: str) -> Callable[[Pixels], float]:
        from pratfall.mods.moderation import runtime

        if check == "zero_shot":
            return runtime.zero_shot(self._settings.zero_shot, self._folder)
        return runtime.classifier(self._settings.nsfw, self._folder)

    def _scored(self, check: str, settings: Classifier | ZeroShot, pictures: Pictures) -> Finding:
        if not settings.model:
            return Finding(check, "not run", "the gate names no model")
        scores = {name: self._model(check)(pixels) for name, pixels in pictures.items()}
        worst = max(scores, key=scores.__getitem__)
        detail, doubtful = (
            f"{scores[worst]:.2f} on the {worst}",
            {k: pictures[k] for k in scores if scores[k] >= min(settings.flag, settings.block)},
        )
        return Finding(
            check,
            "failed" if scores[worst] >= settings.block else "flagged" if doubtful else "passed",
            detail,
            doubtful,
        )

    def _text(self, textures: Pictures, views: Pictures) -> Finding:
        from pratfall.mods.moderation.ocr import readings

        seen: dict[str, Pixels] = {}
        lines: dict[str, None] = {}
        for name, pixels in {**textures, **views}.items():
            for reading in readings(pixels, turned=name in textures):
                if word := listed_word(reading, self.words):
                    return Finding("text", "failed", f"{word!r} on the {name}", {name: pixels})
                seen[name], lines[reading] = pixels, None
        return (
            Finding("text", "flagged", "it reads " + ", ".join(map(repr, lines))[:300], seen)
            if seen
            else Finding("text", "passed")
        )

    def _emblems(self, pictures: Pictures) -> Finding:
        if self._settings.emblems is None:
            return Finding("emblems", "not run", "the gate names no folder of emblems")
        from pratfall.mods.moderation.emblems import best_match, read_emblems

        emblems = read_emblems(self._folder / self._settings.emblems)
        for name, pixels in pictures.items():
            if (match := best_match(emblems, pixels)).score >= self._settings.match:
                return Finding(
                    "emblems",
                    "failed",
                    f"{match.name} on the {name} ({match.score:.2f})",
                    {name: match.outlined(pixels)},
                )
        return Finding("emblems", "passed", f"against {len(emblems)}")


def checked_gate(gate: object) -> Gate | None:
    if gate is not None and not isinstance(gate, Gate):
        raise PratfallError(f"gate must be a Gate, not {gate!r}")
    return gate
