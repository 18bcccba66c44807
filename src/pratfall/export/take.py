"""Saving a take."""

from pratfall import progress
from pratfall.assets.licences import check_exportable
from pratfall.formats.gltf.writer import write_glb
from pratfall.model.recording import Recording
from pratfall.model.staging import stage_recording
from pratfall.storage import PathLike, checked_suffix


def save_recording(recording: Recording, path: PathLike) -> None:
    """Write the recording as a GLB, laid out as docs/takes.md describes."""
    checked_suffix(path, "take", [".glb"])
    check_exportable(recording.credits, path)
    with progress.task("Saving the take"):
        write_glb(stage_recording(recording), path)
