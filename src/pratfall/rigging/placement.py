"""Puts a model in metres, upright, facing +Z and standing on the origin."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache, partial

import numpy as np

from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats
from pratfall.model.humanoid import SIDES
from pratfall.model.model_transforms import Mover, affine, carried, moved_mesh, nearest_square_turn, turns_of
from pratfall.model.skeleton import Skeleton, upright_skeleton
from pratfall.model.source import Animated, Cloud, Model, Poses
from pratfall.rigging.names_by_shape import LEG

SQUARE = 0.93  # cosine within which a body is taken to stand along the axes
ANKLE = 0.08  # share of a leg's length from the sole to the ankle, where there is no skin to tell
HIGHEST_ANKLE = 0.7  # share of a leg's length from the sole to the ankle, at most


def standing(model: Model, roles: Mapping[str, int], scale: Floats) -> Floats:
    """The matrix that does so. Without roles it keeps its axes."""
    places, points = model.skeleton.rest_positions() * scale, model.cloud.points * scale
    if not roles:
        lowest = (points if len(points) else places)[:, 1].min()
        return affine(np.diag(scale), np.array([0, -lowest, 0]))
    arms, hips = (places[[roles[side + part] for side in SIDES]] for part in ("UpperArm", "UpperLeg"))
    legs = [[roles[side + part] for part in LEG if side + part in roles] for side in SIDES]
    feet = np.array(
        [
            places[bones[-1]]
            if side + "Foot" in roles
            else limb_end(model.skeleton, model.cloud, bones[-1]) * scale
            for side, bones in zip(SIDES, legs, strict=True)
        ]
    )
    up = quaternions.normalised((arms - feet).sum(axis=0))
    ahead = quaternions.normalised(np.cross((arms + hips)[0] - (arms + hips)[1], up))
    turn = np.array([np.cross(up, ahead), up, ahead])
    square = nearest_square_turn(turn)
    turn = square if (square * turn).sum(axis=1).min() > SQUARE else turn
    hips, feet, heights = hips @ turn.T, feet @ turn.T, points @ turn[1]
    # The soles are the lowest of what lies about the ankles, whichever bone has it.
    leg, ankle = float(np.linalg.norm(hips[0] - feet[0])), feet[:, 1].min()
    near = model.skeleton.under([bone for bones in legs for bone in bones[-2:]])[model.cloud.bones]
    near |= np.isin(model.cloud.bones, [step.bone for step in model.dynamics.steps if hasattr(step, "bone")])
    soles = heights[near & (np.abs(heights - ankle) < HIGHEST_ANKLE * leg)]
    floor = soles.min() if len(soles) else ankle - ANKLE * leg
    floor = floor if floor < ankle + ANKLE * leg else ankle - 0.01 * leg
    return affine(turn * scale, -np.array([hips[:, 0].mean(), floor, hips[:, 2].mean()]))


def limb_end(skeleton: Skeleton, cloud: Cloud, bone: int) -> Floats:
    """Where the skin of a limb's last bone ends, straight on through its middle."""
    start = skeleton.rest_positions()[bone]
    skin = cloud.points[skeleton.under([bone])[cloud.bones]] - start
    if not len(skin):
        return np.asarray(start)
    way = quaternions.normalised(skin.min(axis=0) + skin.max(axis=0))
    return np.asarray(start + way * (skin @ way).max())


def placed(model: Model, matrix: Floats) -> Model:
    """The one import scale: it goes on vertices, bones, shapes and joints alike."""
    skeleton, count = model.skeleton, len(model.skeleton.names)
    places = carried(matrix, skeleton.rest_positions())
    return replace(
        model,
        skeleton=upright_skeleton(skeleton.names, skeleton.parents, places, skeleton.humanoid),
        meshes=cache(lambda: tuple(moved_mesh(mesh, matrix) for mesh in model.meshes())),
        cloud=Cloud(model.cloud.points @ matrix[:3, :3].T + matrix[:3, 3], model.cloud.bones),
        placement=matrix @ model.placement,
        dynamics=Mover(np.broadcast_to(matrix, (count, 4, 4)), np.arange(count)).dynamics(model.dynamics),
        animations={
            name: replace(each, at=partial(_poses, each, matrix)) for name, each in model.animations.items()
        },
    )


def joints_in_file(model: Model) -> dict[str, list[float]]:
    """Where each bone starts, in its file's own units and axes, to about five figures."""
    places = carried(np.linalg.inv(model.placement), model.skeleton.rest_positions())
    decimals = 4 - int(np.log10(np.ptp(places, axis=0).max() or 1))
    return dict(zip(model.skeleton.names, (places.round(decimals) + 0.0).tolist(), strict=True))


def _poses(animated: Animated, matrix: Floats, times: Floats) -> Poses:
    poses = animated.at(times)
    axes = quaternions.rotate(turns_of(matrix), poses.turns[..., :3])
    return replace(
        poses, places=carried(matrix, poses.places), turns=np.concatenate([axes, poses.turns[..., 3:]], -1)
    )
