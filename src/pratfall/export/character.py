"""Saving one character."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pratfall.assets.licences import check_exportable
from pratfall.errors import PratfallError, checked_integer
from pratfall.export.take import save_recording
from pratfall.face.borrowing import borrowed_units, morph_weights
from pratfall.face.shapes import UNITS
from pratfall.formats.gltf.writer import write_glb
from pratfall.loading.motions import Motion, in_parents
from pratfall.model.figure import Figure
from pratfall.model.recording import TICK, Performance, Recording
from pratfall.model.scenery import Ground
from pratfall.model.staging import stage_figure
from pratfall.storage import PathLike, check_writable, checked_suffix

STILL = 1e-5  # m


def save_figure(figure: Figure, path: PathLike, lods: Sequence[int] = (0,)) -> None:
    """Write the figure in its rest pose. The suffix picks the format."""
    checked_suffix(path, "character", [".glb"])
    if not isinstance(lods, list | tuple | range) or not lods:
        raise PratfallError(f"lods must be a list of levels, such as [0, 1, 2], not {lods!r}")
    check_exportable(figure.credits, path)
    check_writable(path)
    levels = figure.lods()
    wanted = sorted({checked_integer("a level in lods", lod, 0, len(levels) - 1) for lod in lods})
    named = (
        tuple(replace(mesh, name=f"{figure.name} {mesh.name}") for mesh in levels[lod]) for lod in wanted
    )
    stage = stage_figure(figure.name, figure.skeleton, tuple(named), figure.ragdoll)
    write_glb(replace(stage, credits=figure.credits), path)


def save_motion(figure: Figure, motion: Motion, path: PathLike) -> None:
    """Write a take of the motion just as it is, with its IK and the bones that follow others."""
    if not isinstance(motion, Motion):
        raise PratfallError(f"motion must come from load_motion or a character's motions, not {motion!r}")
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
    performance = Performance(figure.name, figure, (figure.meshes,), 0, *keys, morphs=morphs)
    save_recording(
        Recording(
            len(places),
            (0.0, 0.0, 0.0),
            (performance,),
            Ground(),
            credits=(*motion._credits, *figure.credits),
        ),
        path,
    )
