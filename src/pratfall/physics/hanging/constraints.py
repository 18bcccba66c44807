"""Sequential impulses (Catto, 2005). A constraint keeps one speed between two bodies within a range."""

import math

from pratfall.maths.kernel import kernel
from pratfall.maths.records import Row, Rows, Vector64
from pratfall.maths.vectors import Vec, clamp, dot, put_vec, vec
from pratfall.model.recording import TICK
from pratfall.physics.hanging.rigid_bodies import RigidRow, spin_from

# Authors count on the give in Bullet's joints. A finer solution than this strays further from it.
SUBSTEPS = 2  # in a tick
ITERATIONS = 8  # in a substep
STEP = TICK / SUBSTEPS
SOLVED = 1e-3  # m/s or rad/s by which an iteration changes any speed
RECOVERY = 0.3 / STEP  # 1/s at which what has passed a limit is put back


class ConstraintRow(Row):
    """Its speed is that of the second body less that of the first, along `way` and about their levers."""

    first: int
    second: int
    way: Vector64
    first_lever: Vector64
    second_lever: Vector64
    first_spin: Vector64  # that a unit impulse gives
    second_spin: Vector64
    lightness: float  # the speed that a unit impulse gives
    mass: float
    slowest: float
    fastest: float
    pull: float  # a spring adds this to the speed, and then leaves this share of the sum
    share: float
    friction: float  # if it has any, its impulse is at most so many times that of the row `normal`
    normal: int
    impulse: float


@kernel
def constrain(
    row: ConstraintRow, bodies: Rows[RigidRow], first: int, second: int, way: Vec, one: Vec, other: Vec
) -> None:
    """Leaves it with no spring, and holding its speed at zero. `one` and `other` are the levers."""
    first_spin, second_spin = spin_from(bodies[first], one), spin_from(bodies[second], other)
    row.first, row.second = first, second
    put_vec(row.way, way)
    put_vec(row.first_lever, one)
    put_vec(row.second_lever, other)
    put_vec(row.first_spin, first_spin)
    put_vec(row.second_spin, second_spin)
    linear = (bodies[first].lightness + bodies[second].lightness) * dot(way, way)
    row.lightness = linear + dot(one, first_spin) + dot(other, second_spin)
    row.mass = 1.0 / row.lightness if row.lightness > 1e-30 else 0.0
    row.slowest = row.fastest = row.pull = row.friction = row.impulse = 0.0
    row.share = 1.0


@kernel
def closing_speed(gap: float) -> float:
    """The fastest at which it may near a limit that is this far off."""
    return gap * (1.0 / STEP if gap > 0.0 else RECOVERY)


@kernel
def add_spring(row: ConstraintRow, stiffness: float, stretch: float) -> None:
    """By a backward Euler step, so no stiffness is too great."""
    rate = stiffness * row.lightness * STEP
    row.pull, row.share = -rate * stretch, 1.0 / (1.0 + rate * STEP)


@kernel
def _push(bodies: Rows[RigidRow], row: ConstraintRow, impulse: float) -> None:
    first, second = bodies[row.first], bodies[row.second]
    row.impulse += impulse
    put_vec(first.velocity, vec(first.velocity) - vec(row.way) * (impulse * first.lightness))
    put_vec(second.velocity, vec(second.velocity) + vec(row.way) * (impulse * second.lightness))
    put_vec(first.spin, vec(first.spin) - vec(row.first_spin) * impulse)
    put_vec(second.spin, vec(second.spin) + vec(row.second_spin) * impulse)


@kernel
def solve(bodies: Rows[RigidRow], rows: Rows[ConstraintRow], iterations: int) -> None:
    for _ in range(iterations):
        change = 0.0
        for row in rows:
            first, second = bodies[row.first], bodies[row.second]
            speed = dot(vec(row.way), vec(second.velocity) - vec(first.velocity))
            speed += dot(vec(row.second_lever), vec(second.spin)) - dot(vec(row.first_lever), vec(first.spin))
            free = speed - row.impulse * row.lightness
            impulse = (clamp((free + row.pull) * row.share, row.slowest, row.fastest) - free) * row.mass
            most = row.friction * rows[row.normal].impulse if row.friction > 0.0 else math.inf
            impulse = clamp(impulse, -most, most)
            if impulse != row.impulse:
                change = max(change, abs(impulse - row.impulse) * row.lightness)
                _push(bodies, row, impulse - row.impulse)
        if change < SOLVED:
            return
