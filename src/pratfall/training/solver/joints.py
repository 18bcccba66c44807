"""The joints' constraints: the point that two bodies share, a hinge's axis, the limits and the motor."""

from pratfall.maths.kernel import kernel
from pratfall.maths.lanes import (
    Lanes,
    any_positive,
    greater,
    if_positive,
    lesser,
    load,
    put_wide,
    put_wide_vec,
    square_root,
    wide,
    wide_capped,
    wide_length,
    wide_quat,
    wide_vec,
)
from pratfall.maths.rotations import inverse, rotate
from pratfall.maths.vectors import FORWARD, Vec, cross, dot
from pratfall.training.solver.matrices import (
    inverted,
    inverted_across,
    matrix,
    mobility,
    plus,
    put_matrix,
    times,
)
from pratfall.training.solver.state import BodyRow, JointRow, LimitRow, softness

NEAR_LIMIT = 0.15  # rad, within which a limit is solved


@kernel
def prepare_joint(joint: JointRow, parent: BodyRow, child: BodyRow, is_hinge: bool, substep: float) -> None:
    """What holds for the whole tick."""
    turning = plus(matrix(parent.inverse_inertia), matrix(child.inverse_inertia))
    put_matrix(joint.motor_mass, inverted(turning))
    put_wide_vec(joint.motor_softness, softness(wide(joint.hertz), wide(joint.damping_ratio), substep))
    put_wide(joint.most_impulse, wide(joint.strength) * wide(joint.vigour) * substep)
    above = wide_quat(parent.rotation) * wide_quat(joint.frames[0])
    below = wide_quat(child.rotation) * wide_quat(joint.frames[1])
    turn, middle, own = inverse(above) * below, rotate(above, FORWARD), rotate(below, FORWARD)
    swing_sine = square_root(turn.x * turn.x + turn.y * turn.y)
    swing_cosine = square_root(turn.z * turn.z + turn.w * turn.w + 1e-12)
    scale = if_positive(turn.w, 1.0, -1.0) / swing_cosine
    over_low = 2.0 * scale * (turn.z * load(joint.bounds, 1) - turn.w * load(joint.bounds, 0))
    under_high = 2.0 * scale * (turn.w * load(joint.bounds, 2) - turn.z * load(joint.bounds, 3))
    twisting = (middle + own) * (if_positive(under_high - over_low, 1.0, -1.0) / (1.0001 + dot(middle, own)))
    closing, in_cone = cross(own, middle), load(joint.bounds, 4) * swing_cosine
    in_cone = 2.0 * (in_cone - load(joint.bounds, 5) * swing_sine) + 9.0 * is_hinge
    # Each gap is twice the sine of half the angle, which is the angle where it matters.
    for index in range(2):
        limit, axis = joint.limits[index], closing / wide_length(closing) if index else twisting
        gap = in_cone if index else lesser(over_low, under_high)
        put_wide_vec(limit.axis, axis)
        put_wide(limit.gap, gap)
        put_wide(limit.mass, 1.0 / (dot(axis, times(turning, axis)) + 1e-12))
        put_wide(limit.impulse, if_positive(NEAR_LIMIT - gap, wide(limit.impulse), 0.0))


@kernel
def measure_joint(joint: JointRow, parent: BodyRow, child: BodyRow, is_hinge: bool) -> None:
    """What changes with each substep."""
    above, below = wide_quat(parent.rotation), wide_quat(child.rotation)
    upper, lower = rotate(above, wide_vec(joint.anchor)), -rotate(below, wide_vec(child.centre))
    put_wide_vec(joint.arms[0], upper)
    put_wide_vec(joint.arms[1], lower)
    put_wide_vec(joint.gap, wide_vec(child.position) + lower - wide_vec(parent.position) - upper)
    first, second = matrix(parent.inverse_inertia), matrix(child.inverse_inertia)
    both = plus(
        mobility(wide(parent.inverse_mass), first, upper), mobility(wide(child.inverse_mass), second, lower)
    )
    put_matrix(joint.mass, inverted(both))
    error = below * inverse(above * wide_quat(joint.target))
    put_wide_vec(joint.motor_error, Vec(error.x, error.y, error.z) * if_positive(error.w, 2.0, -2.0))
    if is_hinge:
        axis, held = rotate(above, wide_vec(joint.axis)), wide_vec(joint.hinge_impulse)
        put_matrix(joint.hinge_mass, inverted_across(plus(first, second), axis))
        put_wide_vec(joint.hinge_error, cross(axis, rotate(below, wide_vec(joint.axis))))
        put_wide_vec(joint.hinge_impulse, held - axis * dot(held, axis))


@kernel
def follow_limits(joint: JointRow, parent: BodyRow, child: BodyRow, substep: float) -> None:
    turned = (wide_vec(child.spin) - wide_vec(parent.spin)) * substep
    for index in range(2):
        limit = joint.limits[index]
        put_wide(limit.gap, wide(limit.gap) + dot(turned, wide_vec(limit.axis)))


@kernel
def warm_joint(joint: JointRow, parent: BodyRow, child: BodyRow) -> None:
    """Apply the last substep's impulses again, as a first guess."""
    turn = wide_vec(joint.motor_impulse) + wide_vec(joint.hinge_impulse)
    for index in range(2):
        turn = turn + wide_vec(joint.limits[index].axis) * wide(joint.limits[index].impulse)
    impulse = wide_vec(joint.impulse)
    strike(parent, -impulse, -(turn + cross(wide_vec(joint.arms[0]), impulse)))
    strike(child, impulse, turn + cross(wide_vec(joint.arms[1]), impulse))


@kernel
def solve_joint(
    joint: JointRow, parent: BodyRow, child: BodyRow, is_hinge: bool, soft: Vec, substep: float
) -> None:
    for index in range(2):
        limit = joint.limits[index]
        if any_positive(NEAR_LIMIT - wide(limit.gap)) or any_positive(wide(limit.impulse)):
            _solve_limit(limit, parent, child, soft, substep)
    if is_hinge:
        rate = wide_vec(child.spin) - wide_vec(parent.spin) + wide_vec(joint.hinge_error) * soft.x
        before = wide_vec(joint.hinge_impulse)
        more = times(matrix(joint.hinge_mass), rate) * -soft.y - before * soft.z
        put_wide_vec(joint.hinge_impulse, before + more)
        twist(parent, child, more)
    upper, lower, before = wide_vec(joint.arms[0]), wide_vec(joint.arms[1]), wide_vec(joint.impulse)
    rate = velocity_at(child, lower) - velocity_at(parent, upper) + wide_vec(joint.gap) * soft.x
    more = times(matrix(joint.mass), rate) * -soft.y - before * soft.z
    put_wide_vec(joint.impulse, before + more)
    strike(parent, -more, cross(more, upper))
    strike(child, more, cross(lower, more))


@kernel
def solve_motor(joint: JointRow, parent: BodyRow, child: BodyRow) -> None:
    soft, before = wide_vec(joint.motor_softness), wide_vec(joint.motor_impulse)
    rate = wide_vec(child.spin) - wide_vec(parent.spin) + wide_vec(joint.motor_error) * soft.x
    after = wide_capped((before - times(matrix(joint.motor_mass), rate)) * soft.y, wide(joint.most_impulse))
    put_wide_vec(joint.motor_impulse, after)
    twist(parent, child, after - before)


@kernel
def one_sided(before: Lanes, mass: Lanes, gap: Lanes, rate: Lanes, soft: Vec, substep: float) -> Lanes:
    """The impulse that keeps a gap from closing within a substep, or that eases it open again."""
    open_impulse = before - mass * (rate + gap * (1.0 / substep))
    return greater(if_positive(gap, open_impulse, (before - mass * (rate + gap * soft.x)) * soft.y), 0.0)


@kernel
def velocity_at(body: BodyRow, arm: Vec) -> Vec:
    return wide_vec(body.velocity) + cross(wide_vec(body.spin), arm)


@kernel
def strike(body: BodyRow, impulse: Vec, moment: Vec) -> None:
    put_wide_vec(body.velocity, wide_vec(body.velocity) + impulse * wide(body.inverse_mass))
    put_wide_vec(body.spin, wide_vec(body.spin) + times(matrix(body.inverse_inertia), moment))


@kernel
def twist(first: BodyRow, second: BodyRow, moment: Vec) -> None:
    put_wide_vec(first.spin, wide_vec(first.spin) - times(matrix(first.inverse_inertia), moment))
    put_wide_vec(second.spin, wide_vec(second.spin) + times(matrix(second.inverse_inertia), moment))


@kernel
def _solve_limit(limit: LimitRow, parent: BodyRow, child: BodyRow, soft: Vec, substep: float) -> None:
    axis, before = wide_vec(limit.axis), wide(limit.impulse)
    rate = dot(wide_vec(child.spin) - wide_vec(parent.spin), axis)
    after = one_sided(before, wide(limit.mass), wide(limit.gap), rate, soft, substep)
    put_wide(limit.impulse, after)
    twist(parent, child, axis * (after - before))
