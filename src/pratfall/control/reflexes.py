"""What the trunk and arms do when balance is threatened or lost. Each changes goals that are already set."""

from pratfall.maths.arrays import Record
from pratfall.maths.kernel import kernel
from pratfall.maths.rotations import Quat, about_x, about_y, arc, blend, exp, put_quat, quat, unrotate
from pratfall.maths.vectors import FORWARD, LEFT, UP, Vec, clamp, cross, flat, put_vec, smoothstep, unit, vec
from pratfall.model.humanoid import CHEST, HEAD, PELVIS, SEGMENT_COUNT, SEGMENTS_A_LIMB, THIGH, UPPER_ARM

LOOSE_ARMS, LOOSE_NECK, LOOSE_SPINE = 0.3, 0.4, 0.35  # firmness when alarmed
FULL_ALARM, LEAST_ALARM = 0.3, 0.06  # m


@kernel
def throw_arms_out(control: Record) -> None:
    """The arms go out to the sides, and they, the trunk and the head give a little, as in a stagger."""
    alarm = smoothstep((control.alarm - LEAST_ALARM) / (FULL_ALARM - LEAST_ALARM))
    if alarm == 0.0:
        return
    travel = unrotate(quat(control.parts[CHEST].rotation), flat(vec(control.velocity)))
    control.parts[HEAD].firmness = 1.0 + (LOOSE_NECK - 1.0) * alarm
    for index in (PELVIS + 1, CHEST):
        control.parts[index].firmness = 1.0 + (LOOSE_SPINE - 1.0) * alarm
    for side in range(2):
        outwards = 1 - 2 * side
        # The arm away from the fall rises further, and both come forward.
        height = clamp(-0.55 - 0.45 * travel.x * outwards, -0.9, 0.0)
        direction = Vec(0.75 * outwards, height, 0.3 + 0.25 * min(abs(travel.z), 1.5))
        _aim_arm(control, side, direction, 0.75, alarm, LOOSE_ARMS)


@kernel
def brace_for_ground(control: Record) -> None:
    """The goals of a falling body: knees give, hands go out to meet the ground, and the head keeps off it."""
    chest = quat(control.parts[CHEST].rotation)
    toppling = flat(vec(control.parts[CHEST].centre) - vec(control.parts[THIGH + 1].centre))
    ground = unrotate(chest, unit(unit(toppling + vec(control.velocity) * 0.2) * 0.9 - UP))
    share, forwards = smoothstep(control.clock / 0.08), smoothstep(0.5 + ground.z * 2.0)
    for index in range(1, SEGMENT_COUNT):
        put_vec(control.parts[index].goal_spin, Vec(0.0, 0.0, 0.0))
    for side in range(2):
        outwards, hip = 1 - 2 * side, THIGH + side * SEGMENTS_A_LIMB
        direction = Vec(ground.x + 0.45 * outwards, ground.y * 0.8, max(ground.z, -0.35))
        direction = Vec(
            outwards * max(direction.x * outwards, -0.1),
            direction.y,
            direction.z + max(-direction.x * outwards, 0.0),
        )
        _aim_arm(control, side, direction, 0.6, share, 1.0)
        # The legs bend unevenly, so that no two falls are mirror-still.
        _ease(
            control.parts[hip],
            exp(Vec(-0.75 + 0.45 * forwards - 0.15 * outwards, 0.0, 0.12 * outwards)),
            share,
            0.06,
        )
        _ease(control.parts[hip + 1], about_x(0.85 + 0.2 * outwards - 0.25 * forwards), share, 0.05)
        _ease(control.parts[hip + 2], about_x(0.3 * forwards), share, 0.03)
    away = cross(Vec(ground.x, 0.0, ground.z), UP)
    for index in (PELVIS + 1, CHEST):
        _ease(control.parts[index], exp(away * 0.2), share, 0.15)
    _ease(control.parts[HEAD], exp(away * 0.55), share, 0.9)


@kernel
def _aim_arm(control: Record, side: int, direction: Vec, bend: float, share: float, firmness: float) -> None:
    """`direction` is the upper arm's, in the chest's frame. The elbow points down and back."""
    outwards, shoulder = 1.0 - 2 * side, UPPER_ARM + side * SEGMENTS_A_LIMB
    half_way = unit(LEFT * (0.6 * outwards) - UP * 0.7 + FORWARD * 0.3)
    _ease(control.parts[shoulder], arc(half_way, direction) * arc(LEFT * outwards, half_way), share, firmness)
    _ease(control.parts[shoulder + 1], about_y(-bend * outwards), share, firmness)
    _ease(control.parts[shoulder + 2], exp(Vec(0.0, 0.0, 0.3 * outwards)), share, firmness)


@kernel
def _ease(part: Record, goal: Quat, share: float, firmness: float) -> None:
    put_quat(part.goal, blend(quat(part.goal), goal, share))
    put_vec(part.goal_spin, vec(part.goal_spin) * (1.0 - share))
    part.firmness += (firmness - part.firmness) * share
