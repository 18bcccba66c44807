"""Where the face looks: the eyes go first, and the head follows as far as a neck allows."""

import math

from pratfall.face.expression import roll
from pratfall.face.state import IDLE, NOBODY, FaceRow
from pratfall.maths.arrays import Floats
from pratfall.maths.kernel import kernel
from pratfall.maths.rotations import Quat, about_x, about_y, put_quat, rotate, unrotate
from pratfall.maths.vectors import FORWARD, Vec, clamp, sided, vec
from pratfall.model.recording import TICK

# rad. People can go a little further, and do not like to.
NECK_ASIDE, NECK_UP, NECK_DOWN, EYE_ASIDE, EYE_UP, EYE_DOWN = 1.05, 0.55, 0.6, 0.6, 0.4, 0.55
EYES_ALONE = 0.1  # rad of a turn that the head leaves to the eyes, at most
BEHIND = 2.5  # rad aside, beyond which the head keeps to the side that it is on
EYE_SPEED = 8.0  # rad/s
HEAD_EAGERNESS = 16.0  # 1/s: how quickly the head follows its target
IDLE_EAGERNESS = 6.0  # 1/s: how quickly the head follows an idle look
TAKING_TIME = 0.1  # s for a look to take over the head
RELEASING_TIME = 0.7  # s for a look to let the head go
LEAST_PRIORITY = 0.05  # an interest with no more than this is ignored
IDLE_GLANCE = 0.13  # rad by which the eyes wander with nothing to look at
FIXED_GLANCE = 0.014  # rad by which the eyes wander about a target


@kernel
def choose_focus(face: FaceRow) -> None:
    best, face.focus = LEAST_PRIORITY, NOBODY
    for index in range(len(face.interests)):
        interest = face.interests[index]
        interest.priority = max(interest.priority - interest.fading * TICK, 0.0)
        if interest.priority > best:
            best, face.focus = interest.priority, index


@kernel
def angles_of(direction: Vec) -> tuple[float, float]:
    """To the left, and upwards."""
    return math.atan2(direction.x, direction.z), math.atan2(direction.y, math.hypot(direction.x, direction.z))


@kernel
def turned_by(aside: float, up: float) -> Quat:
    return about_y(aside) * about_x(-up)


@kernel
def aim_head(face: FaceRow, chest: Quat, head: Quat, to_target: Vec, looking: bool) -> None:
    """Moves the head's aim, which is in the chest's frame. With nothing to look at, it lets the head go."""
    if face.attention == 0.0:
        face.head[0, 0], face.head[1, 0] = angles_of(unrotate(chest, rotate(head, FORWARD)))
        face.head[0, 1] = face.head[1, 1] = 0.0
    face.attention = clamp(face.attention + TICK / (TAKING_TIME if looking else -RELEASING_TIME), 0.0, 1.0)
    aside, up = angles_of(unrotate(chest, to_target))
    aside = (
        math.copysign(aside, face.head[0, 0]) if abs(aside) > BEHIND and abs(face.head[0, 0]) > 0.3 else aside
    )
    aside, up = (
        aside - clamp(aside * 0.3, -EYES_ALONE, EYES_ALONE),
        up - clamp(up * 0.3, -EYES_ALONE, EYES_ALONE),
    )
    eagerness = IDLE_EAGERNESS if face.focus == IDLE else HEAD_EAGERNESS
    _follow(face.head[0], clamp(aside, -NECK_ASIDE, NECK_ASIDE) if looking else face.head[0, 0], eagerness)
    _follow(face.head[1], clamp(up, -NECK_DOWN, NECK_UP) if looking else face.head[1, 0], eagerness)
    put_quat(face.aim, turned_by(clamp(face.head[0, 0], -NECK_ASIDE, NECK_ASIDE), face.head[1, 0]))


@kernel
def _follow(angle: Floats, goal: float, eagerness: float) -> None:
    angle[1] += (eagerness * (goal - angle[0]) - 2.0 * angle[1]) * eagerness * TICK
    angle[0] += angle[1] * TICK


@kernel
def aim_eyes(face: FaceRow, to_target: Vec, looking: bool) -> None:
    """`to_target` is from the head's joint, in its frame. Each eye aims for itself, so they converge."""
    face.glance_in -= TICK
    if face.glance_in < 0.0:
        face.glance_in = 0.4 + 2.0 * roll(face)
        face.glance[0], face.glance[1] = 2.0 * roll(face) - 1.0, roll(face) - 0.6
    size = FIXED_GLANCE if looking else IDLE_GLANCE
    for side in range(2):
        eye, turn = vec(face.eye), face.shown.eyes[side]
        aside, up = angles_of(to_target - sided(eye, side)) if looking else (0.0, 0.0)
        aside = (
            math.copysign(aside, face.head[0, 0])
            if abs(aside) > BEHIND - NECK_ASIDE and face.attention > 0.5
            else aside
        )
        aside = clamp(aside + size * face.glance[0], -EYE_ASIDE, EYE_ASIDE)
        up = clamp(up + size * face.glance[1], -EYE_DOWN, EYE_UP)
        turn[0] += clamp(aside - turn[0], -EYE_SPEED * TICK, EYE_SPEED * TICK)
        turn[1] += clamp(up - turn[1], -EYE_SPEED * TICK, EYE_SPEED * TICK)
