"""Parts the skin of a limb that comes off, so that nothing stretches across the gap.

The stump gets a bone of its own. Until the cut it moves as the limb does, so the skin looks whole.
"""

from dataclasses import replace

import numpy as np

from pratfall.maths.arrays import Bools, Floats, Ints
from pratfall.model.mesh import Mesh, gathered, merged_influences
from pratfall.model.recording import Performance
from pratfall.model.skeleton import Skeleton
from pratfall.model.solids import face_normals

STUMP_SHARE = 0.5  # of the limb's first bone that stays on the body, which keeps the base layer whole
LEAST_WEIGHT = 0.9  # on the limb's bones, of skin that goes with it
WELD = 1e-5  # m within which two vertices are one


def severed(performance: Performance, bone: int, shifts: Floats) -> Performance:
    """`shifts` is (frame, 3): how far `bone` is from its joint, which is nothing until the cut."""
    figure, skeleton = performance.figure, performance.figure.skeleton
    stump, cut = len(skeleton.names), int(shifts.any(1).argmax())
    rotations = performance.rotations[:, performance.bones.tolist().index(bone)]
    held = rotations[np.arange(len(rotations)).clip(max=max(cut - 1, 0))]
    with_stump = skeleton.extended(
        [f"{skeleton.names[bone]} stump"], [skeleton.parents[bone]], skeleton.translations[bone], [bone]
    )
    outfits = (tuple(_parted(mesh, skeleton, bone, stump) for mesh in worn) for worn in performance.outfits)
    return replace(
        performance,
        figure=replace(figure, skeleton=with_stump),
        outfits=tuple(outfits),
        bones=np.append(performance.bones, stump),
        rotations=np.concatenate([performance.rotations, held[:, None]], 1),
        translations={**performance.translations, bone: skeleton.translations[bone] + shifts},
    )


def _parted(mesh: Mesh, skeleton: Skeleton, bone: int, stump: int) -> Mesh:
    if mesh.joints is None or mesh.weights is None or mesh.strokes is not None:
        return mesh
    in_limb = np.array([bone in skeleton.line_to(each) for each in range(stump)])[mesh.joints]
    places = skeleton.bound_positions()
    along = places[skeleton.parents.tolist().index(bone)] - places[bone]
    beyond = (mesh.positions - places[bone]) @ along > STUMP_SHARE * (along @ along)
    leaves = (beyond & ((mesh.weights * in_limb).sum(1) > LEAST_WEIGHT))[mesh.triangles].all(1)
    # Each side gets its own vertices: the body's first, then the limb's, then those of the caps.
    count, going = len(mesh.positions), np.unique(mesh.triangles[leaves])
    joints = np.where(in_limb, stump, mesh.joints)
    joints[going] = stump
    triangles = np.where(leaves[:, None], count + np.searchsorted(going, mesh.triangles), mesh.triangles)
    edges = _cut_edges(mesh, leaves)
    # A cap is a fan whose triangles each take one colour from the rim, so a cut shows only cloth and skin.
    rim = np.tile(edges[:, 0].repeat(3), 2)
    middle = np.broadcast_to(mesh.positions[edges[:, 0]].sum(0) / max(len(edges), 1), (len(edges), 1, 3))
    fan = np.concatenate([mesh.positions[edges], middle], 1)
    caps = np.concatenate([fan, fan[:, ::-1]])
    source = np.concatenate([np.arange(count), going, rim])
    cap_joints = np.repeat([stump, bone], len(rim) // 2)[:, None].repeat(4, 1)
    joints = np.vstack([joints, np.where(in_limb[going], mesh.joints[going], bone), cap_joints])
    joints, weights = merged_influences(joints, mesh.weights[source])
    triangles = np.vstack([triangles, count + len(going) + np.arange(len(rim)).reshape(-1, 3)])
    return replace(
        gathered(mesh, source, triangles),
        positions=np.vstack([mesh.positions, mesh.positions[going], caps.reshape(-1, 3)]),
        normals=np.vstack([mesh.normals, mesh.normals[going], face_normals(caps).repeat(3, 0)]),
        joints=joints,
        weights=weights,
    )


def _cut_edges(mesh: Mesh, leaves: Bools) -> Ints:
    """(edge, 2): those between the two sides, in the order of the triangle that leaves."""
    welded = np.unique(np.rint(mesh.positions / WELD), axis=0, return_inverse=True)[1].ravel()
    edges = np.stack([mesh.triangles, np.roll(mesh.triangles, -1, 1)], -1)
    keys = np.sort(welded[edges], -1) @ (len(welded), 1)
    return np.asarray(edges[leaves][np.isin(keys[leaves], keys[~leaves])])
