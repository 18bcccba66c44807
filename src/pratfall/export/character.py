"""Saving one character."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from pratfall.assets.licences import check_exportable, check_terms
from pratfall.errors import PratfallError, checked_integer
from pratfall.export.clips import stock_clips
from pratfall.export.staging import character_stage
from pratfall.export.take import save_recording
from pratfall.face.borrowing import borrowed_units, morph_weights
from pratfall.face.shapes import UNITS
from pratfall.formats.gltf.khr_physics import add_rigid_bodies
from pratfall.formats.gltf.writer import write_glb
from pratfall.loading.motions import Motion, in_parents
from pratfall.model.figure import Figure, Lods
from pratfall.model.makeup import Makeup
from pratfall.model.recording import TICK, Performance, Recording
from pratfall.model.scenery import Ground
from pratfall.model.staging import animated
from pratfall.motion.default_database import default_database
from pratfall.storage import PathLike, check_writable

STILL = 1e-5  # m


def checked_lods(figure: Figure, path: PathLike, lods: Sequence[int] | None) -> Lods:
    """The levels to save, once it is known that the figure may be saved there. With None, all of them."""
    if lods is not None and (not isinstance(lods, list | tuple | range) or not lods):
        raise PratfallError(f"lods must be a list of levels, such as [0, 1, 2], not {lods!r}")
    check_exportable(figure.credits, path)
    if figure.origin:
        check_terms(figure.origin.model.terms, figure.name, path)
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
    stage = animated(stage, own | {clip.name: (performance, step) for clip, performance, step in stock})
    stage = replace(stage, credits=(*stage.credits, *(default_database().credits if stock else ())))
    write_glb(stage, path, partial(add_rigid_bodies, figure.ragdoll) if khr_physics else None)


def save_motion(figure: Figure, motion: Motion, path: PathLike) -> None:
    """Write a take of the motion just as it is."""
    if not isinstance(motion, Motion):
        raise PratfallError(f"motion must come from load_motion or a character's motions, not {motion!r}")
    performance, credits = performed(figure, motion), (*motion._credits, *figure.credits)
    frames = len(performance.hips_positions)
    save_recording(Recording(frames, (0.0, 0.0, 0.0), (performance,), Ground(), credits=credits), path)


def performed(figure: Figure, motion: Motion) -> Performance:
    """With its IK, and the bones that follow others."""
    poses, skeleton = motion._poses(figure, TICK), figure.skeleton
    (places, turns), own = (
        in_parents(poses, skeleton),
        figure.origin.model.expressions if figure.origin else {},
    )
    asked = {name: keys for name, keys in poses.expressions.items() if name in own}
    units = borrowed_units(poses.expressions, own, len(places))
    morphs = (
        morph_weights(own, units, asked)
        if figure.origin
        else {n: k for n, k in zip(UNITS, units.T, strict=True) if k.any()}
    )
    moved = np.flatnonzero(np.abs(places - skeleton.translations).max(axis=(0, 2)) > STILL)
    shifts = {int(bone): places[:, bone] for bone in moved[moved > 0]}
    keys = places[:, 0], np.arange(len(skeleton.names)), turns, shifts
    return Performance(figure.name, figure, (figure.meshes,), 0, *keys, morphs=morphs)
