"""Jointed pieces as a character's entities."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from pratfall.assets.tables import table
from pratfall.doll.contact import Jointing
from pratfall.doll.pieces import Piece
from pratfall.errors import PratfallError
from pratfall.formats.jarvig.levels import derived_uuid
from pratfall.formats.jarvig.schema import (
    AssetMesh,
    Entity,
    Joint,
    Material,
    MeshRenderer,
    Transform,
    wide_joint,
)
from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats
from pratfall.model.humanoid import SIDES
from pratfall.model.mesh import Mesh
from pratfall.model.model_transforms import affine, moved_mesh
from pratfall.model.poser import generations
from pratfall.model.ragdoll import as_rotation, as_vector

MOST_PARTS = 256  # the engine's limit
MOST_LEVELS = 27  # the engine's limit on the depth of the tree
PLACES = 9  # decimals, which hide the rounding of sums
UUID_STEM = "33333333-3333-4333-8333-33333333"


@dataclass(frozen=True, eq=False)
class Member:
    piece: Piece
    entity: Entity
    parent: int  # its place among the members
    socket: Floats
    pose: Transform
    asset: AssetMesh
    meshes: tuple[Mesh, ...]  # in its own frame


def members_of(
    pieces: Sequence[Piece], jointing: Jointing, name: str, body_code: int, paint: Material
) -> list[Member]:
    """Breadth first."""
    levels, roles = generations(jointing.parents), {row: role for role, row in jointing.roles.items()}
    if len(levels) > MOST_LEVELS:
        raise PratfallError(f"its tree is {len(levels)} parts deep, and the most is {MOST_LEVELS}")
    order, members = np.concatenate(levels).tolist(), list[Member]()
    for row in order:
        piece, parent, socket = pieces[row], int(jointing.parents[row]), jointing.sockets[row]
        turn, scale = piece.part.rotation, piece.part.scale.round(PLACES)
        scale = np.where(scale == 0, 1, scale)
        back = quaternions.inverse(pieces[parent].part.rotation) if parent >= 0 else quaternions.identity()
        shift = quaternions.rotate(back, socket - jointing.sockets[parent] * (parent >= 0))
        local = quaternions.multiply(back, turn)
        pose = Transform(
            1,
            as_vector(shift.round(PLACES)),
            as_rotation((local if local[3] >= 0 else -local).round(PLACES)),
            as_vector(scale),
        )
        joint = wide_joint("Ball" if parent >= 0 else "Fixed", pose)
        joint = _limited(joint, roles.get(row), jointing, piece) if roles and parent >= 0 else joint
        asset, own = AssetMesh(derived_uuid("mesh", name, row), piece.name), f"{UUID_STEM}{body_code:02x}"
        entity = Entity(
            uuid=f"{own}{row:02x}",
            name=piece.name if parent >= 0 else name,
            parent_uuid=f"{own}{parent:02x}" if parent >= 0 else None,
            components=(pose, MeshRenderer(1, visible=True, mesh=asset, material=paint), joint),
        )
        inwards = np.linalg.inv(affine(quaternions.to_matrix(turn) * scale, socket))
        meshes = tuple(moved_mesh(mesh, inwards) for mesh in piece.meshes)
        members.append(
            Member(piece, entity, order.index(parent) if parent >= 0 else -1, socket, pose, asset, meshes)
        )
    return members


def _limited(joint: Joint, role: str | None, jointing: Jointing, piece: Piece) -> Joint:
    """What has no role, such as an elbow's ball, is fixed to what it hangs on."""
    if role is None or jointing.forward is None:
        return replace(joint, kind="Fixed")
    limits, back = table("doll", "anatomy")["limits"], quaternions.inverse(piece.part.rotation)
    row = limits.get(role.removeprefix(SIDES[0]).removeprefix(SIDES[1]), limits["finger"])
    socket = jointing.sockets[jointing.roles[role]]
    along = (
        quaternions.normalised(piece.centre - socket)
        if math.dist(piece.centre, socket) > 1e-3
        else np.array([0.0, 1, 0])
    )
    if "bend" in row:
        upper = quaternions.normalised(
            socket - jointing.sockets[jointing.roles[role.replace("Lower", "Upper")]]
        )
        axis = quaternions.normalised(np.cross(upper, jointing.forward * (1 if "Arm" in role else -1)))
        bent = max(math.atan2(np.cross(upper, along) @ axis, upper @ along), 0)
        low, high = round(-bent, 4), round(max(math.radians(row["bend"]) - bent, 0), 4)
        joint = replace(joint, kind="Hinge", hinge_min_rad=low, hinge_max_rad=high)
    else:
        axis, swing, twist = along, *(round(math.radians(row[key]), 4) for key in ("swing", "twist"))
        joint = replace(joint, swing_rad=swing, twist_min_rad=-twist, twist_max_rad=twist)
    return replace(joint, axis=as_vector(quaternions.rotate(back, axis).round(6)))
