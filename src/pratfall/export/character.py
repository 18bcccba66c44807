"""Saving one character."""

from collections.abc import Sequence
from dataclasses import replace

from pratfall.assets.licences import check_export
from pratfall.errors import PratfallError, checked_integer
from pratfall.export.character_stage import character_stage
from pratfall.export.clips import stock_clips
from pratfall.export.motion import performed
from pratfall.export.vrm_constraints import unturned_constraints
from pratfall.formats.gltf.khr_physics import add_rigid_bodies
from pratfall.formats.gltf.schema import Document
from pratfall.formats.gltf.vrm_writer import add_node_notes
from pratfall.formats.gltf.writer import write_glb
from pratfall.loading.motions import Motion
from pratfall.model.figure import Figure, Lods
from pratfall.model.makeup import Makeup
from pratfall.model.recording import TICK
from pratfall.model.stage_builder import animated
from pratfall.motion.constraints import with_followers
from pratfall.motion.default_database import default_database
from pratfall.storage import PathLike, check_writable


def checked_lods(figure: Figure, path: PathLike, lods: Sequence[int] | None) -> Lods:
    """The levels to save, once it is known that the figure may be saved there. With None, all of them."""
    if lods is not None and (not isinstance(lods, list | tuple | range) or not lods):
        raise PratfallError(f"lods must be a list of levels, such as [0, 1, 2], not {lods!r}")
    check_export(path, figure.credits, [(figure.name, figure.terms)])
    check_writable(path)
    levels = figure.lods()
    wanted = {
        checked_integer("a level in lods", lod, 0, len(levels) - 1) for lod in lods or range(len(levels))
    }
    return tuple(
        tuple(replace(mesh, name=f"{figure.name} {mesh.name}") for mesh in levels[lod])
        for lod in sorted(wanted)
    )


def save_glb(
    figure: Figure,
    path: PathLike,
    lods: Lods,
    makeup: Makeup,
    motions: dict[str, Motion] | None,
    khr_physics: bool,
) -> None:
    """Its own `motions` come first, and replace any stock clip of their name. With None it has no clips."""
    own = {name: (performed(figure, motion), TICK) for name, motion in (motions or {}).items()}
    stock = (
        [each for each in stock_clips(figure) if each[0].name not in own]
        if motions is not None and figure.walks
        else []
    )
    stage = character_stage(figure, lods, replace(makeup, clips=tuple(clip for clip, _, _ in stock)))
    stage = animated(
        stage, own | {clip.name: (with_followers(performance), step) for clip, performance, step in stock}
    )
    stage = replace(stage, credits=(*stage.credits, *(default_database().credits if stock else ())))

    def extend(document: Document) -> None:
        if khr_physics:
            add_rigid_bodies(figure.ragdoll, document)
        add_node_notes(document, stage, unturned_constraints(stage, figure.dynamics))

    write_glb(stage, path, extend)
