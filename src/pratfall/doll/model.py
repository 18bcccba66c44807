"""A doll's document, or a pile of parts, as the model that any other reader would give."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from pratfall.doll.anatomy import LARGEST_BALL, anatomical_tree
from pratfall.doll.boxes import union
from pratfall.doll.contact import Jointing
from pratfall.doll.document import open_doll
from pratfall.doll.pieces import Piece, in_order, split, whole
from pratfall.doll.pile import Part, Standing, clusters_of, parts_of
from pratfall.errors import PratfallError
from pratfall.formats.jarvig.entities import component, transform_of
from pratfall.formats.jarvig.meshes import MeshStore
from pratfall.formats.jarvig.schema import AssetMesh, Joint, MeshRenderer
from pratfall.formats.toml import blaming
from pratfall.maths import quaternions
from pratfall.maths.arrays import Ints
from pratfall.model.mesh import Mesh
from pratfall.model.model_transforms import affine
from pratfall.model.poser import parents_first
from pratfall.model.skeleton import upright_skeleton
from pratfall.model.source import Cloud, Model
from pratfall.model.stage import Stage
from pratfall.model.textures import texture_uses

USUAL_HEIGHT = 1.62  # m, of the doll for which the rules' lengths are given
GAPS = (0.0125, 0.03, 0.07)  # shares of the pile's height, tried in turn
FEWEST_PARTS = 5  # in a doll
MOST_PARTS = 1024  # in a doll
MOST_TRIED = 4  # clusters that are tried at each gap


def doll_in_pile(stage: Stage) -> Model | None:
    """None unless a humanoid stands in it. Outline shells and other copies are left out."""
    parts = parts_of(stage, lambda mesh: True)
    shells = {mesh for part in parts for mesh in part.own_meshes[1:] if _is_shell(mesh, part.own_meshes[0])}
    parts = parts_of(stage, lambda mesh: mesh not in shells and "outline" not in mesh.material.name.lower())
    if len(parts) < FEWEST_PARTS:
        return None
    height, tried = float(np.ptp(union(part.box for part in parts)[:, 1])), set[tuple[Part, ...]]()
    for gap in (0.02, *(share * height for share in GAPS)):
        clusters = [each for each in clusters_of(parts, gap) if FEWEST_PARTS <= len(each) <= MOST_PARTS]
        clusters.sort(key=lambda each: len(Standing().failures(union(part.box for part in each))))
        for cluster in (each for each in map(tuple, clusters[:MOST_TRIED]) if each not in tried):
            tried.add(cluster)
            if model := _humanoid(cluster, 1.0):
                others = (
                    f"{len(parts) - len(cluster)} meshes that do not touch the standing body are left out"
                )
                stroked = any(mesh.strokes is not None for shape in stage.shapes for mesh in shape)
                strokes = ("points and lines are no parts of a doll, and are left out",) * stroked
                return replace(model, warnings=(others,) * (len(cluster) < len(parts)) + strokes)
    return None


def read_doll_model(path: Path) -> Model:
    """In its joints' rest pose. One that is no humanoid keeps its document's own tree."""
    doll = open_doll(path)
    order, _, parents = parents_first(doll._tree.parents())
    entities, store = [doll._tree.entities[place] for place in order], MeshStore(doll._project)
    rests = [
        (joint.rest_translation, joint.rest_rotation)
        if joint and each.parent_uuid
        else (pose.translation, pose.rotation)
        for each in entities
        for pose, joint in [(transform_of(each), component(each, Joint))]
    ]
    # Only an entity with a joint follows its parent.
    carriers = np.where([component(each, Joint) is not None for each in entities], parents, -1)
    places, turns = quaternions.forward_kinematics(
        carriers, [at for at, _ in rests], quaternions.normalised([turn for _, turn in rests])
    )
    parts: dict[int, Part] = {}
    with blaming(str(path)):
        for row, each in enumerate(entities):
            if (
                (renderer := component(each, MeshRenderer))
                and renderer.visible
                and (meshes := store.meshes(renderer))
            ):
                matrix = affine(quaternions.to_matrix(turns[row]) * transform_of(each).scale, places[row])
                is_renamed = each.parent_uuid is None and isinstance(renderer.mesh, AssetMesh)
                parts[row] = Part(renderer.mesh.name if is_renamed else each.name, meshes, matrix, turns[row])
        if not 0 < len(parts) <= MOST_PARTS or not all(
            (np.abs(part.box) < 1e9).all() for part in parts.values()
        ):
            raise PratfallError(f"it must show 1 to {MOST_PARTS} meshes, within 1e9 m")
    names, pieces = [each.name for each in entities], {row: whole(part) for row, part in parts.items()}
    model = _humanoid(list(parts.values()), -1.0) or _model(names, pieces, Jointing(parents, places))
    facts = {
        "format": "jarvig",
        "vertices": sum(len(mesh.positions) for part in parts.values() for mesh in part.own_meshes),
        "triangles": sum(part.triangles for part in parts.values()),
        "bones": len(entities),
        "joints": sum(component(each, Joint) is not None for each in entities),
    }
    return replace(model, name=doll.name, facts=facts | {"morphs": [], "ik": 0, "rigid_bodies": 0})


def _is_shell(mesh: Mesh, inner: Mesh) -> bool:
    """An outline is a copy of the part, turned inside out."""
    if len(mesh.triangles) != len(inner.triangles):
        return False
    volumes = [
        np.linalg.det(each.positions[each.triangles] - inner.positions.mean(axis=0)).sum()
        for each in (mesh, inner)
    ]
    return bool(-volumes[0] > 0.9 * volumes[1] > 0)


def _humanoid(parts: Sequence[Part], usual_forward: float) -> Model | None:
    height = float(np.ptp(union(part.box for part in parts)[:, 1]))
    pieces = in_order(
        [piece for part in parts for piece in split(part, height / USUAL_HEIGHT, LARGEST_BALL * height)]
    )
    if len(pieces) > MOST_PARTS or not (jointing := anatomical_tree(pieces, usual_forward)):
        return None
    names, parents, sockets, roles = (
        [p.name for p in pieces],
        jointing.parents,
        jointing.sockets,
        dict(jointing.roles),
    )
    for side in ("left", "right"):
        if side + "Foot" not in roles:  # its shin ends in a foot that cannot turn
            shin, roles[side + "Foot"] = roles[side + "LowerLeg"], len(names)
            ankle = sockets[shin] * (1, 0, 1) + (0, pieces[shin].box[0, 1] + 0.04 * height, 0)
            names, parents, sockets = (
                [*names, side + "Foot"],
                np.append(parents, shin),
                np.vstack([sockets, ankle]),
            )
    return _model(names, dict(enumerate(pieces)), Jointing(parents, sockets, roles))


def _model(names: Sequence[str], pieces: dict[int, Piece], jointing: Jointing) -> Model:
    order, numbers, parents = parents_first(jointing.parents)
    roles = {role: int(numbers[row]) for role, row in jointing.roles.items()}
    skeleton = upright_skeleton([names[row] for row in order], parents, jointing.sockets[order], roles)
    alike = defaultdict(list)
    for row, piece in pieces.items():
        for mesh in piece.meshes:
            alike[_kind(mesh)].append((mesh, numbers[row]))
    meshes = tuple(
        _joined([mesh for mesh, _ in rows], np.array([bone for _, bone in rows])) for rows in alike.values()
    )
    bones = np.concatenate([mesh.joints[:, 0] for mesh in meshes if mesh.joints is not None])
    cloud = Cloud(np.concatenate([mesh.positions for mesh in meshes]).astype(float), bones)
    return Model("", skeleton, lambda: meshes, cloud, skinned=False, jointed=True)


def _kind(mesh: Mesh) -> Hashable:
    """Meshes of one kind can be drawn together."""
    paint = mesh.material
    return (
        (paint.colour, paint.roughness, paint.double_sided, paint.opacity),
        None if paint.texture is None else paint.texture.tobytes(),
        repr((paint.definition, mesh.extras)),
        tuple(
            image.data
            for _, use in texture_uses(paint.definition or {})
            for image in use["index"].images.values()
        ),
        (
            mesh.uvs is None,
            mesh.colours is None,
            *((key, each.shape[1]) for key, each in mesh.attributes.items()),
        ),
        tuple(mesh.variants.items()),
    )


def _joined(meshes: Sequence[Mesh], bones: Ints) -> Mesh:
    """One draw, with each mesh wholly on its bone."""
    counts, first = [len(mesh.positions) for mesh in meshes], meshes[0]
    starts = np.cumsum([0, *counts])
    return Mesh(
        first.material.name,
        np.concatenate([mesh.positions for mesh in meshes]),
        np.concatenate([mesh.triangles + start for mesh, start in zip(meshes, starts, strict=False)]),
        np.concatenate([mesh.normals for mesh in meshes]),
        None if first.uvs is None else np.concatenate([mesh.uvs for mesh in meshes if mesh.uvs is not None]),
        None
        if first.colours is None
        else np.concatenate([m.colours for m in meshes if m.colours is not None]),
        np.outer(bones.repeat(counts), [1, 0, 0, 0]).astype(np.int32),
        np.tile(np.array([1, 0, 0, 0], np.float32), (starts[-1], 1)),
        first.material,
        attributes={
            key: np.concatenate([mesh.attributes[key] for mesh in meshes]) for key in first.attributes
        },
        variants=first.variants,
        extras=first.extras,
    )
