"""Plays a scene with a user's model in it, as often as is asked, and saves the model's clips."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from msgspec.structs import replace

from pratfall import progress
from pratfall.assets.licences import check_export
from pratfall.character import Character, load
from pratfall.errors import (
    PratfallError,
    checked_flag,
    checked_integer,
    checked_number,
    checked_path,
    unknown_name,
)
from pratfall.export.own_clip import CLIP_SUFFIXES, Excerpt, save_own_clip
from pratfall.model.credit import notice
from pratfall.scenes.files import SceneFiles, model_key, open_files
from pratfall.scenes.reader import read_scene
from pratfall.scenes.runner import play_scene
from pratfall.scenes.schema import ActorEntry, Scene
from pratfall.scenes.variations import variation, varied
from pratfall.sim.recording.trimming import RATES, NeverHappenedError, Trim
from pratfall.storage import PathLike, check_writable, plain_name, replacing, sparing_inputs, together

REPORT_VERSION = 1
MOST_CLIPS = 1000
TRIES = 5  # runs for each clip that is wanted
FIRST_TRIES = 10  # runs after which it gives up, if none has given a clip
ALIKE = 0.05  # clips whose quaternions' parts differ by less, which is about 6°, count as one
LOOKS = 30  # moments at which two clips are compared
FORMATS = tuple(suffix[1:] for suffix in CLIP_SUFFIXES)
GIVEN = "\0model"  # stands for the model among the scene's files, and can be no path


@sparing_inputs()
def save_clips(
    model: PathLike | Character,
    scene: PathLike,
    out: PathLike,
    *,
    actor: str | None = None,
    count: int = 1,
    seed: int | None = None,
    spread_degrees: float = 180.0,
    start: str | float | None = None,
    end: str | float | None = None,
    before: float = 0.25,
    after: float = 0.5,
    rate: float = 60.0,
    in_place: bool = False,
    formats: Sequence[str] = FORMATS,
) -> dict[str, Any]:
    """Play a scene file with `model` as its first actor, or as `actor`, and write clips on its own skeleton.

    The folder `out` gets `count` different clips in each of the `formats`, and the report that this returns.
    After the first, each run turns the actor's pushes by up to `spread_degrees`, and varies their strength
    and timing. The other arguments are those of `Take.save_clip`: see docs/clips.md.
    """
    file, folder, trim = (
        checked_path("scene", scene),
        checked_path("out", out),
        Trim(start, end, before, after),
    )
    count, rate = checked_integer("count", count, 1, MOST_CLIPS), checked_number("rate", rate, *RATES)
    spread, in_place = (
        checked_number("spread_degrees", spread_degrees, 0, 180),
        checked_flag("in_place", in_place),
    )
    formats, stem = _checked_formats(formats), plain_name(file).stem
    check_writable(listing := folder / f"{stem}.json")
    written = read_scene(file)
    name, seed = (
        _checked_actor(written, actor, file),
        written.seed if seed is None else checked_integer("seed", seed),
    )
    character = model if isinstance(model, Character) else load(checked_path("model", model))
    check_export(listing, character.credits, ())
    written, files = _cast(written, file, name, character)
    clips, skipped, seen, excerpt = list[dict[str, Any]](), list[dict[str, Any]](), list[Any](), None
    warnings = _doubts(character)
    with together(), progress.task("Making clips", count) as advance:
        for number in _runs(count, clips):
            change = variation(number, spread)
            run = play_scene(varied(written, name, change) if number else written, file, seed + number, files)
            entry = {"seed": seed + number, "variation": change._asdict()}
            warnings += [each.replace(GIVEN, character.name) for each in run.report["warnings"]]
            try:
                excerpt, facts = run.take._excerpt(name, trim, rate)
            except NeverHappenedError as error:
                skipped.append(entry | {"reason": str(error)})
                continue
            if not _is_new(excerpt, seen):
                skipped.append(entry | {"reason": "it is much like an earlier clip"})
                continue
            names = [f"{stem}-{seed + number}.{suffix}" for suffix in formats]
            for each in names:
                save_own_clip(excerpt, folder / each, rate, in_place)
            clips.append({"name": f"{stem}-{seed + number}", "files": names} | entry | facts)
            advance(1)
        if excerpt is None:
            runs = f"in {len(skipped)} runs, no clip could be cut. In the first, " * (len(skipped) > 1)
            raise PratfallError(f"{file}: {runs}{skipped[0]['reason']}")
        if len(clips) < count:
            warnings.append(
                f"{len(clips) + len(skipped)} runs gave only {len(clips)} of {count} clips. "
                f"Of the last that was skipped: {skipped[-1]['reason']}."
            )
        report = {"version": REPORT_VERSION, "model": character.name, "scene": stem, "actor": name}
        report |= {"rate": rate, "in_place": in_place, "clips": clips, "skipped": skipped}
        report |= {"credits": notice(excerpt.credits), "warnings": [*dict.fromkeys(warnings)]}
        report["files"] = [*(each for clip in clips for each in clip["files"]), listing.name]
        with replacing(listing) as scratch:
            scratch.write_text(json.dumps(report, indent=2) + "\n", "utf-8", newline="\n")
    return report


def _checked_formats(formats: Sequence[str]) -> list[str]:
    if not isinstance(formats, list | tuple) or not formats:
        raise PratfallError(f"formats must be a list, such as {list(FORMATS)}, not {formats!r}")
    for each in formats:
        if each not in FORMATS:
            raise PratfallError(unknown_name("clip format", each, FORMATS))
    return list(dict.fromkeys(formats))


def _checked_actor(scene: Scene, actor: str | None, file: Path) -> str:
    names = [each.name for each in scene.actors]
    if not names:
        raise PratfallError(f"{file}: it needs one of 'actors' for the model to play")
    if actor is not None and actor not in names:
        raise PratfallError(f"{file}: {unknown_name('actor', actor, names)}")
    return actor or names[0]


def _cast(scene: Scene, file: Path, name: str, character: Character) -> tuple[Scene, SceneFiles]:
    """Whatever model the scene gives that actor is not opened."""

    def played_by(model: str | None) -> Scene:
        own = dict.fromkeys(("person", "look", "corrections", "scale", "physics")) | {"model": model}
        return replace(scene, actors=[replace(a, **own) if a.name == name else a for a in scene.actors])

    files = open_files(played_by(None), file)
    files.models[model_key(ActorEntry(name, model=GIVEN))] = character
    return played_by(GIVEN), files


def _doubts(character: Character) -> list[str]:
    origin = character._figure.origin
    if origin is None or origin.model.hierarchy:
        return []
    return [
        f"{character.name} has no skeleton of its own, so the clips are for the GLB that it is converted to"
    ]


def _runs(count: int, clips: list[dict[str, Any]]) -> Iterator[int]:
    """The number of each run, while `clips` is short. A single clip is of the scene as it is written."""
    for number in range(max(TRIES * count, FIRST_TRIES) if count > 1 else 1):
        if len(clips) < count and (clips or number < FIRST_TRIES):
            yield number


def _is_new(excerpt: Excerpt, seen: list[Any]) -> bool:
    """Whether it differs from all that were `seen`, to which it is then added."""
    frames = np.linspace(excerpt.first, excerpt.last, LOOKS).astype(int)
    poses = excerpt.body_turns(frames)
    if any(np.minimum(*(np.abs(poses - s * other).max(-1) for s in (1, -1))).max() < ALIKE for other in seen):
        return False
    seen.append(poses)
    return True
