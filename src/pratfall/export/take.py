"""Saving a take."""

from pratfall import progress
from pratfall.assets.licences import check_export
from pratfall.errors import PratfallError, unknown_name
from pratfall.export.vrma import save_vrma
from pratfall.formats.gltf.writer import write_glb
from pratfall.model.recording import Recording
from pratfall.model.stage_builder import stage_recording
from pratfall.storage import PathLike, checked_suffix


def save_recording(recording: Recording, path: PathLike, actor: str | None = None) -> None:
    """Write it as a GLB, laid out as docs/takes.md describes, or one actor's motion as a VRMA."""
    if checked_suffix(path, "take", [".glb", ".vrma"]) == ".vrma":
        cast = {each.name: each for each in recording.performances}
        if actor is None and len(cast) != 1:
            raise PratfallError(
                f"{path}: a VRMA holds one actor, and this take has {len(cast)}. "
                "Name one of: "
                f"{', '.join(cast)}."
            )
        if actor is not None and actor not in list(cast):
            raise PratfallError(unknown_name("actor", actor, cast))
        floor = recording.ground.height if recording.ground else 0.0
        save_vrma(cast[actor or next(iter(cast))], path, recording.credits, floor)
        return
    check_export(
        path, recording.credits, ((each.figure.name, each.figure.terms) for each in recording.performances)
    )
    with progress.task("Saving the take"):
        write_glb(stage_recording(recording), path)
