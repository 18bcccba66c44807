"""Runs a bundled scene and writes all that it makes."""

import json
import time
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from pratfall import progress
from pratfall.doll.sample import sample_doll
from pratfall.errors import PratfallError, checked_path
from pratfall.export.take import save_recording
from pratfall.face.recogniser import lipsync
from pratfall.formats.gltf.writer import write_glb
from pratfall.render.video import save_video
from pratfall.scenes.files import open_files
from pratfall.scenes.reader import bundled_scene, read_scene
from pratfall.scenes.runner import SceneRun, play_scene, run_scene
from pratfall.scenes.schema import Say
from pratfall.storage import PathLike, cache_folder, check_writable, replacing


def demo(
    name: str = "street",
    out: PathLike = "out",
    *,
    seed: int = 0,
    video: bool = True,
    audio: PathLike | None = None,
) -> dict[str, Any]:
    """Write NAME.glb, NAME.webp and NAME.json into the folder `out`. Returns what is in the last.

    `audio` is a recording that is spoken in place of the line in `talk`.
    """
    scene, stem = bundled_scene(name), checked_path("out", out) / name
    check_writable(stem.with_suffix(".glb"))
    with progress.plan(_stages(video)):
        run = run_scene(scene, seed=seed) if audio is None else _dubbed(scene, seed, audio)
        report: dict[str, Any] = run.report | {"files": []}

        def write(part: str, save: Callable[[Path], None], suffix: str) -> None:
            began = time.perf_counter()
            save(stem.with_suffix(suffix))
            report["timings"][part] = round(time.perf_counter() - began, 3)
            report["files"].append(name + suffix)

        recording = cache(run.take._recording)  # or everyone would be dressed twice
        write("take", lambda path: save_recording(recording(), path, None), ".glb")
        if name == "doll":
            write("parts", partial(write_glb, sample_doll()), ".parts.glb")
        if video:
            write("video", lambda path: save_video(path, recording(), shots=run._shots), ".webp")
    report["files"].append(f"{name}.json")
    with replacing(stem.with_suffix(".json")) as scratch:
        scratch.write_text(json.dumps(report, indent=2) + "\n", "utf-8", newline="\n")
    return report


def _stages(video: bool) -> dict[str, progress.Stage]:
    """As measured for the street."""
    stages = {"Simulating": progress.Stage(5), "Dressing people": progress.Stage(8)}
    if video:
        stages["Drawing the moving picture"] = progress.Stage(40)
    if not any(cache_folder().glob("kernels/control_ragdolls-*")):
        stages[progress.COMPILING] = progress.Stage(50, units=330)
    return stages


def _dubbed(file: Path, seed: int, audio: PathLike) -> SceneRun:
    """What comes after the line keeps its distance from the line's end."""
    scene = read_scene(file)
    if not (own := (files := open_files(scene, file)).lines):
        raise PratfallError(f"nobody speaks in {file.stem}, so it takes no audio. Try talk.")
    line, start = lipsync(audio), min(cue.time for cue in scene.events if isinstance(cue, Say))
    longer = line.duration - max(each.duration for each in own.values())
    events = [replace(cue, time=cue.time + longer) if cue.time > start else cue for cue in scene.events]
    return play_scene(
        replace(scene, seconds=scene.seconds + longer, events=events),
        file,
        seed,
        files._replace(lines=dict.fromkeys(own, line)),
    )
