"""Runs a bundled scene and writes all that it makes."""

import json
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pratfall.errors import checked_path
from pratfall.scenes.playing import run_scene
from pratfall.scenes.reading import bundled_scene
from pratfall.storage import PathLike, check_writable, replacing


def demo(name: str = "street", out: PathLike = "out", *, seed: int = 0, video: bool = True) -> dict[str, Any]:
    """Write NAME.glb, NAME.webp and NAME.json into the folder `out`. Returns what is in the last."""
    scene, stem = bundled_scene(name), checked_path("out", out) / name
    check_writable(stem.with_suffix(".glb"))
    run = run_scene(scene, seed=seed)
    report: dict[str, Any] = run.report | {"files": []}

    def write(part: str, save: Callable[[Path], None], suffix: str) -> None:
        began = time.perf_counter()
        save(stem.with_suffix(suffix))
        report["timings"][part] = round(time.perf_counter() - began, 3)
        report["files"].append(name + suffix)

    write("take", run.take.save, ".glb")
    if video:
        write("video", run.save_video, ".webp")
    report["files"].append(f"{name}.json")
    with replacing(stem.with_suffix(".json")) as scratch:
        scratch.write_text(json.dumps(report, indent=2) + "\n", "utf-8")
    return report
