"""A district's outfits and the far tier's loops, baked for drawing by instancing. See docs/crowds.md."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pratfall import progress
from pratfall.assets.licences import check_export
from pratfall.character import Character
from pratfall.errors import PratfallError, checked_path
from pratfall.formats.gltf.writer import write_glb
from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats, Records
from pratfall.maths.rotations import IDENTITY
from pratfall.model.figure import Figure
from pratfall.model.humanoid import BONE_COUNT, POSE_BONES, POSE_PARENTS
from pratfall.model.look_at import third_person
from pratfall.model.mesh import Mesh
from pratfall.model.skeleton import Skeleton, upright_skeleton
from pratfall.model.stage import Animation, District, Skin, Track
from pratfall.model.stage_builder import stage_row
from pratfall.motion.database_file import open_database
from pratfall.motion.default_database import default_database
from pratfall.motion.feet import hips_shift
from pratfall.motion.loops import LOOP_FRAMES, far_loops
from pratfall.motion.playback import spread_arms
from pratfall.rigging.rig import RigRow, measure_rig
from pratfall.rigging.skin_weights import carried_by
from pratfall.storage import PathLike, check_writable, checked_suffix

MOST_OUTFITS = 64
SPACING = 1.0  # m between outfits in the file


def save_district(characters: Sequence[Character], path: PathLike, *, motion: PathLike | None = None) -> None:
    """Write a `.glb` for drawing a far crowd by instancing: see docs/crowds.md.

    It has these characters' coarsest meshes, with bone textures. `motion` must be the world's.
    """
    checked_suffix(path, "district", [".glb"])
    if not isinstance(characters, list | tuple) or not 0 < len(characters) <= MOST_OUTFITS:
        raise PratfallError(f"characters must be a list of 1 to {MOST_OUTFITS}, such as people(12) returns")
    for character in characters:
        if not isinstance(character, Character) or not character._figure.walks:
            raise PratfallError(f"a district takes only humanoid characters, not {character!r}")
    database = default_database() if motion is None else open_database(checked_path("motion", motion))
    figures, loops = [character._figure for character in characters], far_loops(database)
    credits = (*database.credits, *dict.fromkeys(c for each in figures for c in each.credits))
    check_export(path, credits, ((each.name, each.terms) for each in figures))
    check_writable(path)
    outfits = []
    with progress.task("Dressing people", len(figures)) as advance:
        for figure in figures:
            outfits.append(_simplified(figure))
            advance(1)
    rigs, stage = [measure_rig(figure) for figure in figures], stage_row(outfits, SPACING)
    turns = [_turns(rig, loops) for rig in rigs]
    animations = tuple(
        Animation(
            f"loop {index}",
            tuple(
                t for each in zip(stage.skins, rigs, turns, strict=True) for t in _tracks(*each, loops, index)
            ),
        )
        for index in range(len(loops))
    )
    district = District(
        tuple(loops["speed"].tolist()),
        tuple(loops["seconds"].tolist()),
        tuple(float(rig["size"]) for rig in rigs),
        tuple(character.look.hash if character.look else None for character in characters),
        np.stack([_matrices(skeleton, own) for (_, skeleton, _), own in zip(outfits, turns, strict=True)]),
        np.stack([_hips(rig, loops) for rig in rigs]),
    )
    write_glb(replace(stage, animations=animations, credits=credits, district=district), path)


def _simplified(figure: Figure) -> tuple[str, Skeleton, tuple[tuple[Mesh, ...]]]:
    """On the loops' bones alone."""
    skeleton = figure.skeleton
    posed = [skeleton.humanoid[name] for name in POSE_BONES]
    meshes = [
        carried_by(mesh, skeleton, posed) for mesh in third_person(figure.lods()[-1]) if len(mesh.triangles)
    ]
    roles = dict(zip(POSE_BONES, range(BONE_COUNT), strict=True))
    return (
        figure.name,
        upright_skeleton(POSE_BONES, POSE_PARENTS, skeleton.rest_positions()[posed], roles),
        (tuple(meshes),),
    )


def _turns(rig: RigRow, loops: Records) -> Floats:
    """(loop, frame, bone, 4)."""
    return quaternions.multiply([spread_arms(rig, bone) for bone in range(BONE_COUNT)], loops["rotations"])


def _hips(rig: RigRow, loops: Records) -> Floats:
    return np.asarray(loops["hips"] * rig["size"] + hips_shift(rig, IDENTITY))


def _matrices(skeleton: Skeleton, turns: Floats) -> Floats:
    offsets = np.array(np.broadcast_to(skeleton.translations, (*turns.shape[:-1], 3)))
    offsets[:, :, 0] = 0
    places, rotations = quaternions.forward_kinematics(skeleton.parents, offsets, turns)
    shifts = places - quaternions.rotate(rotations, skeleton.rest_positions())
    return np.concatenate([quaternions.to_matrix(rotations), shifts[..., None]], -1)


def _tracks(skin: Skin, rig: RigRow, turns: Floats, loops: Records, index: int) -> list[Track]:
    """The same loop as a plain animation, for viewers that know nothing of the textures."""
    frames, nodes = np.arange(LOOP_FRAMES + 1), skin.joints.tolist()
    times = (frames / LOOP_FRAMES * loops[index]["seconds"] * rig["slowness"]).astype(np.float32)
    hips = _hips(rig, loops)[index, frames % LOOP_FRAMES]
    keys = quaternions.continuous(quaternions.normalised(turns[index, frames % LOOP_FRAMES]))
    return [
        Track(nodes[0], "translation", times, hips),
        *(Track(node, "rotation", times, keys[:, bone], coarse=True) for bone, node in enumerate(nodes)),
    ]
