"""A motion on a figure, with no physics."""

import numpy as np

from pratfall.errors import PratfallError
from pratfall.export.take import save_recording
from pratfall.face.borrowing import borrowed_units, morph_weights
from pratfall.face.shapes import UNITS
from pratfall.loading.motions import Motion, in_parents
from pratfall.model.figure import Figure
from pratfall.model.recording import TICK, Performance, Recording
from pratfall.model.scenery import Ground
from pratfall.storage import PathLike

STILL = 1e-5  # m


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
