"""One actor's own rigid and soft bodies, which hang from their bones and never pull on them."""

from collections.abc import Sequence

import numpy as np

from pratfall.maths.arrays import Floats, Records
from pratfall.maths.kernel import kernel
from pratfall.maths.records import Rows
from pratfall.maths.rotations import arc, inverse, put_quat, quat
from pratfall.maths.vectors import Vec, dot, length, put_vec, slid, vec
from pratfall.model.figure import Figure
from pratfall.model.hanging import Hanging
from pratfall.model.model_transforms import turns_of
from pratfall.model.recording import TICK
from pratfall.motion.armature import BoneRow, place_bone, place_bones
from pratfall.physics.hanging.soft_bodies import soft, start_soft, step_soft
from pratfall.physics.hanging.solver import rigids, start_rigids, step_rigids
from pratfall.sim.animation.armature_kernels import BodyRow, body_rows, write_back

STILL = 1e-6  # m or rad in a tick, of the bones that carry it
# On still bones it is damped more and more, and sleeps once it has been slow for a while or time is up.
CALM_AFTER = 2.0  # s on still bones before the extra damping begins
CALMING = 4.0  # 1/s of extra damping for each second after CALM_AFTER
SLOW = 0.02  # body heights a second, under which it counts as slow
SLEEP_AFTER = 0.5  # s of being slow, after which it sleeps
SLEEP_BY = 6.0  # s on still bones, after which it sleeps at any speed
JUMP = 2.0  # m in a tick, which no body can go: the actor has been put somewhere else


class Hair:
    def __init__(self, figure: Figure, spec: Hanging) -> None:
        turns, places = turns_of(figure.skeleton.bind_matrices()), figure.skeleton.bound_positions()
        self._rigids, self._slow = rigids(spec), SLOW * max(figure.height, 0.1)
        self._soft = [soft(each, spec, places) for each in spec.soft_bodies]
        parts = [[(body.bone, body.write_back) for body in spec.bodies]]
        for each in spec.soft_bodies:
            parts.append([(bone, "none" if k < each.pinned else "full") for k, bone in enumerate(each.bones)])
        # For the rigid bodies, and then for each soft one.
        self._rows = [body_rows(each, turns) for each in parts]
        self._poses = [np.zeros((len(each), 7)) for each in parts]
        self._hips: Floats | None = None
        self._still_for = self._slow_for = 0.0

    def shift(self, by: Floats) -> None:
        self._rigids.bodies["place"][:-1] += by
        for cloth in self._soft:
            cloth.points[:] += by
            cloth.before[:] += by
        for poses in self._poses:
            poses[:, :3] += by
        if self._hips is not None:
            self._hips += by

    def step(self, bones: Records, floor: Vec, normal: Vec) -> None:
        """One tick, after the bones that carry it have been placed."""
        hips = bones["place"][0].copy()
        if self._hips is not None and np.abs(hips - self._hips).max() > JUMP:
            self.shift(hips - self._hips)
        new, self._hips = self._hips is None, hips
        asleep = self._slow_for > SLEEP_AFTER or self._still_for > SLEEP_BY
        moved, speed, calming = 0.0, 0.0, CALMING * max(self._still_for - CALM_AFTER, 0.0)
        for cloth, rows, poses in zip((None, *self._soft), self._rows, self._poses, strict=True):
            moved = max(moved, _read_bones(bones, rows, poses, new))
            if new:
                start_soft(cloth, poses) if cloth else start_rigids(self._rigids, poses)
            if moved > STILL or not asleep:
                if cloth:
                    speed = max(speed, step_soft(cloth, self._rigids.bodies, poses, floor, normal, calming))
                else:
                    speed = step_rigids(self._rigids, poses, floor, normal, calming)
            write_back(bones, rows, poses)
        _keep_above_floor(bones, self._rows[0], floor, normal)
        self._still_for = (self._still_for + TICK) * (moved <= STILL)
        self._slow_for = (self._slow_for + TICK) * (moved <= STILL and speed < self._slow)


def step_hair(first: int, every: int, hair: Sequence[tuple[Hair, Records, Records]]) -> None:
    """Each comes with its actor's bones and span."""
    for each, bones, spans in hair[first::every]:
        each.step(bones, Vec(*spans["floor"][0].tolist()), Vec(*spans["floor_normal"][0].tolist()))


@kernel
def _read_bones(bones: Rows[BoneRow], bodies: Rows[BodyRow], poses: Floats, every: bool) -> float:
    """Into the poses of those that are carried, or of every one. Gives the most that one changed."""
    moved = 0.0
    for body in bodies:
        if body.carried or every:
            bone, pose = bones[max(body.bone, 0)], poses[body.row]
            turn = quat(bone.rotation) * quat(body.bound)
            for axis in range(3):
                moved = max(moved, abs(pose[axis] - bone.place[axis]), abs(pose[3 + axis] - turn[axis]))
            put_vec(pose, vec(bone.place))
            put_quat(pose[3:], turn)
    return moved


@kernel
def _keep_above_floor(bones: Rows[BoneRow], bodies: Rows[BodyRow], floor: Vec, normal: Vec) -> None:
    """Lying on a skirt stretches its joints. Bones cannot follow that, and would end in the floor."""
    lifted = False
    for index in range(1, len(bones)):
        if lifted:
            place_bone(bones, index)
        bone, parent = bones[index], bones[max(bones[index].parent, 0)]
        depth = dot(floor - vec(bone.place), normal)
        if depth > 0.0 and _swings(bodies, bone.parent):
            reach, height = vec(bone.place) - vec(parent.place), dot(vec(parent.place) - floor, normal)
            turn = arc(reach, slid(reach, normal, -height, length(reach))) * quat(parent.rotation)
            put_quat(parent.local, inverse(quat(bones[parent.parent].rotation)) * turn)
            place_bone(bones, bone.parent)
            place_bone(bones, index)
            lifted = True
    if lifted:
        place_bones(bones, 0)


@kernel
def _swings(bodies: Rows[BodyRow], bone: int) -> bool:
    found = False
    for body in bodies:
        found |= body.bone == bone and not body.carried
    return found and bone > 0
