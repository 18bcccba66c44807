"""Saving one character."""

from pratfall.formats.gltf.writer import write_glb
from pratfall.model.figure import Figure
from pratfall.model.staging import stage_figure
from pratfall.storage import PathLike, checked_suffix


def save_figure(figure: Figure, path: PathLike) -> None:
    """Write the figure in its rest pose. The suffix picks the format."""
    checked_suffix(path, "character", [".glb"])
    write_glb(stage_figure(figure.name, figure.skeleton, figure.meshes, figure.ragdoll), path)
