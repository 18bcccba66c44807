"""The contacts' constraints: each point pushes, and friction holds their middle from sliding and twisting."""

from pratfall.maths.kernel import kernel
from pratfall.maths.lanes import (
    Lanes,
    any_positive,
    if_positive,
    lesser,
    put_wide,
    put_wide_vec,
    wide,
    wide_capped,
    wide_clamp,
    wide_length,
    wide_quat,
    wide_vec,
)
from pratfall.maths.rotations import unrotate
from pratfall.maths.vectors import Vec, cross, dot
from pratfall.training.solver.joints import one_sided, strike, twist, velocity_at
from pratfall.training.solver.matrices import inverted_across, matrix, mobility, plus, put_matrix, times
from pratfall.training.solver.state import APART, BodyRow, ContactRow, PointRow


@kernel
def prepare_contact(contact: ContactRow, first: BodyRow, second: BodyRow, count: int) -> None:
    """Its normal, and its points' places and gaps, have been found."""
    normal = wide_vec(contact.normal)
    inertias = matrix(first.inverse_inertia), matrix(second.inverse_inertia)
    middle, total = normal * 0.0, normal.x * 0.0
    for index in range(count):
        point = contact.points[index]
        near, give = if_positive(APART - wide(point.gap), 1.0, 0.0), wide(first.inverse_mass)
        middle, total = middle + wide_vec(point.place) * near, total + near
        put_wide(point.first_gap, wide(point.gap))
        for end in range(2):
            body = second if end else first
            arm = wide_vec(point.place) - wide_vec(body.position)
            lever = cross(arm, normal)
            put_wide_vec(point.anchors[end], unrotate(wide_quat(body.rotation), arm))
            put_wide_vec(point.levers[end], lever)
            put_wide_vec(point.turns[end], times(inertias[end], lever))
            give += dot(lever, wide_vec(point.turns[end]))
        put_wide(point.mass, 1.0 / (give + wide(second.inverse_mass)))
        put_wide(point.impulse, wide(point.impulse) * near)
    touching = lesser(total, 1.0)
    middle = middle / (total + 1e-9) + wide_vec(second.position) * (1.0 - touching)
    for index in range(count):
        put_wide(contact.points[index].reach, wide_length(wide_vec(contact.points[index].place) - middle))
    upper, lower = middle - wide_vec(first.position), middle - wide_vec(second.position)
    put_wide_vec(contact.arms[0], upper)
    put_wide_vec(contact.arms[1], lower)
    both = plus(
        mobility(wide(first.inverse_mass), inertias[0], upper),
        mobility(wide(second.inverse_mass), inertias[1], lower),
    )
    put_matrix(contact.sliding_mass, inverted_across(both, normal))
    put_wide(contact.twisting_mass, 1.0 / (dot(normal, times(plus(*inertias), normal)) + 1e-9))
    held = wide_vec(contact.sliding_impulse)
    put_wide_vec(contact.sliding_impulse, (held - normal * dot(held, normal)) * touching)
    put_wide(contact.twisting_impulse, wide(contact.twisting_impulse) * touching)


@kernel
def count_points(contact: ContactRow, most: int) -> int:
    """Up to the last that any lane has. The impulses of the rest are forgotten."""
    for index in range(most - 1, -1, -1):
        if any_positive(APART - wide(contact.points[index].gap)):
            return index + 1
        put_wide(contact.points[index].impulse, 0.0)
    put_wide(contact.twisting_impulse, 0.0)
    put_wide_vec(contact.sliding_impulse, Vec(0.0, 0.0, 0.0))
    return 0


@kernel
def warm_contact(contact: ContactRow, first: BodyRow, second: BodyRow, count: int) -> None:
    normal, impulse = wide_vec(contact.normal), wide_vec(contact.sliding_impulse)
    upper = normal * wide(contact.twisting_impulse) + cross(wide_vec(contact.arms[0]), impulse)
    lower = normal * wide(contact.twisting_impulse) + cross(wide_vec(contact.arms[1]), impulse)
    for index in range(count):
        point, push = contact.points[index], wide(contact.points[index].impulse)
        upper, lower = upper + wide_vec(point.levers[0]) * push, lower + wide_vec(point.levers[1]) * push
        impulse = impulse + normal * push
    strike(first, -impulse, -upper)
    strike(second, impulse, lower)


@kernel
def solve_contact(
    contact: ContactRow, first: BodyRow, second: BodyRow, count: int, soft: Vec, substep: float
) -> None:
    normal = wide_vec(contact.normal)
    for index in range(count):
        point, before = contact.points[index], wide(contact.points[index].impulse)
        rate = _parting(point, normal, first, second)
        after = one_sided(before, wide(point.mass), wide(point.gap), rate, soft, substep)
        put_wide(point.impulse, after)
        for end in range(2):
            body, more = (second, after - before) if end else (first, before - after)
            put_wide_vec(body.velocity, wide_vec(body.velocity) + normal * (more * wide(body.inverse_mass)))
            put_wide_vec(body.spin, wide_vec(body.spin) + wide_vec(point.turns[end]) * more)


@kernel
def solve_friction(contact: ContactRow, first: BodyRow, second: BodyRow, count: int, friction: Lanes) -> None:
    normal, before = wide_vec(contact.normal), wide(contact.twisting_impulse)
    grip = moment = friction * 0.0
    for index in range(count):
        share = wide(contact.points[index].impulse) * friction
        grip, moment = grip + share, moment + share * wide(contact.points[index].reach)
    rate = dot(wide_vec(second.spin) - wide_vec(first.spin), normal)
    after = wide_clamp(before - rate * wide(contact.twisting_mass), -moment, moment)
    put_wide(contact.twisting_impulse, after)
    twist(first, second, normal * (after - before))
    upper, lower, held = (
        wide_vec(contact.arms[0]),
        wide_vec(contact.arms[1]),
        wide_vec(contact.sliding_impulse),
    )
    sliding = velocity_at(second, lower) - velocity_at(first, upper)
    more = wide_capped(held - times(matrix(contact.sliding_mass), sliding), grip) - held
    put_wide_vec(contact.sliding_impulse, held + more)
    strike(first, -more, cross(more, upper))
    strike(second, more, cross(lower, more))


@kernel
def follow_gaps(contact: ContactRow, first: BodyRow, second: BodyRow, count: int) -> None:
    """Each anchor turns with its body, as in the engine. A rolling heel so rises, and stays hard."""
    normal = wide_vec(contact.normal)
    apart = dot(wide_vec(second.position) - wide_vec(first.position), normal)
    upper, lower = unrotate(wide_quat(first.rotation), normal), unrotate(wide_quat(second.rotation), normal)
    for index in range(count):
        point = contact.points[index]
        opened = apart + dot(wide_vec(point.anchors[1]), lower) - dot(wide_vec(point.anchors[0]), upper)
        put_wide(point.gap, wide(point.first_gap) + if_positive(APART - wide(point.first_gap), opened, 0.0))


@kernel
def _parting(point: PointRow, normal: Vec, first: BodyRow, second: BodyRow) -> Lanes:
    turning = dot(wide_vec(second.spin), wide_vec(point.levers[1]))
    turning -= dot(wide_vec(first.spin), wide_vec(point.levers[0]))
    return dot(wide_vec(second.velocity) - wide_vec(first.velocity), normal) + turning
