"""The separate head: all that the face's 52 units move, with those units as morphs."""

from dataclasses import replace
from functools import cache, lru_cache

import numpy as np

from pratfall.assets.mpfb import body_data
from pratfall.body.build import Body
from pratfall.body.eyes import eyes
from pratfall.body.geometry import compacted, vertex_normals
from pratfall.body.mouth import helpers
from pratfall.body.regions import REGIONS
from pratfall.body.shape import head_length, target_offsets
from pratfall.body.template import template
from pratfall.face.shapes import UNITS
from pratfall.maths import quaternions
from pratfall.maths.arrays import Bools, Floats
from pratfall.model.humanoid import SIDES
from pratfall.model.mesh import Mesh
from pratfall.wardrobe.form import Form
from pratfall.wardrobe.layer import Cloth, Layer, Skin
from pratfall.wardrobe.layering import Dressed

STILL = 0.0003  # m: less movement than this is none
FAINT = 0.00015  # m: in a part of the face that moves, less movement than this is none
EYE_TURNS = {
    "Up": (-20, 0),
    "Down": (25, 0),
    "Out": (0, 28),
    "In": (0, -28),
}  # degrees about X and Y, for the left


def head_parts(body: Body, lod: int) -> list[Mesh]:
    """The eyes, and at the finest level lashes, teeth and tongue."""
    pair = eyes(body, lod + 1)
    if lod:
        return pair
    parts = [_with_turns(eye, side, body) for eye, side in zip(pair, SIDES, strict=True)]
    for helper, offsets in zip(helpers(), _helper_offsets(), strict=True):
        positions = helper.of(body.modelled) + helper.shifts * _head_scale(body)
        weights = np.tile([1.0, 0, 0, 0], (len(positions), 1))
        shape = positions, helper.triangles, vertex_normals(positions, helper.triangles), helper.uvs
        mesh = Mesh(helper.name, *shape, None, (weights * template().bones["head"]).astype(int), weights)
        parts.append(replace(mesh, morphs=dict(zip(UNITS, offsets * _head_scale(body), strict=True))))
    return parts


def parted(form: Form, mesh: Mesh, dressed: Dressed) -> tuple[Mesh, Mesh]:
    """A layer's triangles for the body and for the head. They share their vertices, so no seam shows."""
    on_head, offsets = _movements(dressed.layer)
    moving = on_head[mesh.triangles].any(axis=1)
    used, triangles = compacted(mesh.triangles[moving], len(mesh.positions))
    fields = {
        name: getattr(mesh, name)[used] for name in ("positions", "normals", "uvs", "joints", "weights")
    }
    units = dict(zip(UNITS, offsets[:, used] * _head_scale(form.body), strict=True)) if len(used) else {}
    morphs = units | {name: values[used] for name, values in mesh.morphs.items()}
    return replace(mesh, triangles=mesh.triangles[~moving]), replace(
        mesh, triangles=triangles, morphs=morphs, **fields
    )


def _head_scale(body: Body) -> np.float32:
    return np.float32(head_length(body.modelled) / head_length(body_data().positions))


@lru_cache(maxsize=256)
def _movements(layer: Layer) -> tuple[Bools, Floats]:
    """Which vertices are the head's, and (unit, vertex, 3)."""
    skin, none = (
        _skin_offsets(),
        (np.zeros(len(layer.point_of), bool), np.zeros((len(UNITS), 0, 3), np.float32)),
    )
    if isinstance(layer, Skin):
        offsets = skin[:, layer.sources]
        moving = (np.abs(offsets).max(axis=(0, 2)) > STILL) | (layer.regions == REGIONS.index("head"))
        return moving[layer.point_of], _without_faint(offsets * moving[:, None], FAINT)[:, layer.point_of]
    assert isinstance(layer, Cloth)
    if not layer.entry.follows_face:
        return none
    offsets = layer.follower.carried(skin.swapaxes(0, 1).reshape(skin.shape[1], -1)).reshape(
        -1, len(UNITS), 3
    )
    return ~none[0], _without_faint(offsets.swapaxes(0, 1), 2 * STILL)[:, layer.point_of].astype(np.float32)


def _without_faint(offsets: Floats, least: float) -> Floats:
    """Files list only the vertices that move."""
    return np.asarray(offsets * (np.abs(offsets).max(axis=2, keepdims=True) > least))


@cache
def _skin_offsets() -> Floats:
    return np.array([target_offsets(name)[: template().skin_count] for name in UNITS])


@cache
def _helper_offsets() -> list[Floats]:
    return [np.array([helper.of(target_offsets(name)) for name in UNITS], np.float32) for helper in helpers()]


def _with_turns(eye: Mesh, side: str, body: Body) -> Mesh:
    """For programs that look about by the units. Our own gaze turns the eyes' bones."""
    morphs = dict.fromkeys(UNITS, np.zeros(eye.positions.shape, np.float32))
    offsets = eye.positions - body.binding.rest[template().bones[f"{side}Eye"]]
    for way, (pitch, yaw) in EYE_TURNS.items():
        turn = quaternions.from_rotation_vector(np.radians([pitch, yaw if side == "left" else -yaw, 0]))
        morphs[f"eyeLook{way}{side.title()}"] = (offsets @ quaternions.to_matrix(turn).T - offsets).astype(
            np.float32
        )
    return replace(eye, morphs=morphs)
