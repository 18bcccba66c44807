"""Saving one character."""

from collections.abc import Sequence
from dataclasses import replace

from pratfall.errors import PratfallError, checked_integer
from pratfall.formats.gltf.writer import write_glb
from pratfall.model.figure import Figure
from pratfall.model.staging import stage_figure
from pratfall.storage import PathLike, check_writable, checked_suffix


def save_figure(figure: Figure, path: PathLike, lods: Sequence[int] = (0,)) -> None:
    """Write the figure in its rest pose. The suffix picks the format."""
    checked_suffix(path, "character", [".glb"])
    if not isinstance(lods, list | tuple | range) or not lods:
        raise PratfallError(f"lods must be a list of levels, such as [0, 1, 2], not {lods!r}")
    check_writable(path)
    levels = figure.lods()
    wanted = sorted({checked_integer("a level in lods", lod, 0, len(levels) - 1) for lod in lods})
    named = (
        tuple(replace(mesh, name=f"{figure.name} {mesh.name}") for mesh in levels[lod]) for lod in wanted
    )
    write_glb(stage_figure(figure.name, figure.skeleton, tuple(named), figure.ragdoll), path)
