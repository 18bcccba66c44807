"""`pratfall run`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import pratfall
from pratfall.cli.output import AsJson, event_lines, file_lines, show
from pratfall.storage import check_writable, checked_suffix, sparing_inputs


@sparing_inputs()
def run(
    scene: Annotated[Path, Argument(help="A scene file (TOML).")],
    out: Annotated[Path, Option(help="The take to write: .glb, .npz for arrays, or .vrma.")],
    actor: Annotated[str | None, Option(help="Whose motion a .vrma is to hold.")] = None,
    video: Annotated[Path | None, Option(help="A moving picture to write (.webp, .gif or .mp4).")] = None,
    seed: Annotated[int | None, Option(help="Replaces the scene's own seed.")] = None,
    as_json: AsJson = False,
) -> None:
    """Run a scene file, and write its take."""
    files = [out] if video is None else [out, video]
    checked_suffix(out, "take", [".glb", ".npz", ".vrma"])
    if video is not None:
        checked_suffix(video, "moving picture", [".webp", ".gif", ".mp4"])
    for file in files:
        check_writable(file)
    played = pratfall.run_scene(scene, seed=seed)
    played.take.save(out, actor=actor)
    if video is not None:
        played.save_video(video)
    report = played.report | {"files": list(map(str, files))}
    show(report, event_lines(report) + file_lines(files), as_json)
