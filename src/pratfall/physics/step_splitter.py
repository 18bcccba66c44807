"""How many engine steps a tick needs, so that nothing sinks into what it strikes.

Box3D looks for contacts once in a step, and only 2 cm ahead. Its continuous collision stops one body of a
ragdoll while the rest go on, which opens the joints, and it takes no notice of vehicles. So a tick in which
something fast is about to touch is split into shorter steps.
"""

import math
from collections.abc import Collection, Sequence
from typing import Annotated

import numpy as np

from pratfall.maths.arrays import Floats
from pratfall.maths.kernel import kernel
from pratfall.maths.placements import inwards
from pratfall.maths.records import Row, Rows
from pratfall.maths.rotations import quat, rotate
from pratfall.maths.vectors import UP, ZERO, Vec, cross, flat, length, put_vec, vec
from pratfall.model.humanoid import SEGMENTS_A_LIMB, THIGH
from pratfall.model.recording import TICK
from pratfall.physics.binding import SCENERY_SHAPE, Handle
from pratfall.physics.bodies import BOUNDS, Bodies, BoundsRow
from pratfall.physics.overlaps import overlaps
from pratfall.physics.solids import MOVER, MoverRow, Solid

TRAVEL = 0.04  # m by which two shapes may close in one step
MOST_SPLITS = 64  # steps into which a tick may be split
SAFE_SPEED = TRAVEL / TICK
FLESH = 2.5  # times that speed at which two ragdolls may meet, since both give way
LOWER_LEGS = tuple(THIGH + side * SEGMENTS_A_LIMB + part for side in range(2) for part in (1, 2))
STAMP_SPEED = 3.2  # m/s above which a stumbler's sinking foot counts as aimed at the ground
STAMP_SINKING = 0.3  # m/s downwards, above which that foot counts as sinking
MOST_SWEPT = 32  # bodies of one ragdoll: a query takes 64 points


class SpanRow(Row):
    first: int
    count: int
    mass: float
    reach: float  # m from its root, within which all of it lies
    upright: bool
    stumbling: bool
    # Found in each tick, of those of its bodies that are fast.
    speed: float
    radius: float
    swept: int
    points: Annotated[Floats, "f8", (2 * MOST_SWEPT, 3)]  # their centres now, and after the tick


SPAN = SpanRow.dtype


class Splitter:
    """For one layout of the engine's arrays."""

    def __init__(self, world: Handle, ragdolls: Sequence[Bodies]) -> None:
        self._world, self._ragdolls = world, list(ragdolls)
        self._bounds = np.concatenate([np.zeros(0, BOUNDS), *(each.bounds for each in ragdolls)])
        self._spans = spans = np.zeros(len(self._ragdolls), SPAN)
        spans["first"] = [each.first_body for each in self._ragdolls]
        spans["count"] = [len(each.bodies) for each in self._ragdolls]
        spans["mass"] = [each.mass for each in self._ragdolls]
        spans["reach"] = [each.reach for each in self._ragdolls]
        self._no_movers = np.zeros(0, MOVER)

    def splits(self, poses: Floats, velocities: Floats, loads: Floats, vehicles: Collection[Solid]) -> int:
        """A power of two."""
        if not self._ragdolls:
            return 1
        spans = self._spans
        spans["upright"] = [each.upright for each in self._ragdolls]
        spans["stumbling"] = [each.stumbling for each in self._ragdolls]
        movers = np.array([each.motion() for each in vehicles], MOVER) if vehicles else self._no_movers
        closing, fastest = _measure(spans, self._bounds, movers, poses, velocities, loads)
        for index in np.argsort(-spans["speed"], kind="stable").tolist() if fastest > closing else ():
            span = spans[index]
            if span["speed"] <= closing:
                break
            if overlaps(self._world, span["points"][: 2 * span["swept"]], span["radius"], SCENERY_SHAPE):
                closing = span["speed"]
        return min(1 << math.ceil(math.log2(closing / SAFE_SPEED)), MOST_SPLITS)


@kernel
def _measure(
    spans: Rows[SpanRow],
    bounds: Rows[BoundsRow],
    movers: Rows[MoverRow],
    poses: Floats,
    velocities: Floats,
    loads: Floats,
) -> tuple[float, float]:
    """The speed at which anything closes on a vehicle or a ragdoll, and the greatest speed of any body."""
    closing, fastest = SAFE_SPEED, 0.0
    for index in range(len(spans)):
        span, pushed = spans[index], ZERO
        span.speed, span.radius, span.swept = 0.0, 0.0, 0
        for row in range(span.first, span.first + span.count):
            pushed = pushed + vec(loads[row]) * (TICK / span.mass)
        for row in range(span.first, span.first + span.count):
            body, pose = bounds[row], poses[row]
            centre = vec(pose) + rotate(quat(pose[3:]), vec(body.centre))
            # A walker's swinging feet are fast and near the ground, but they are aimed to clear it.
            velocity = vec(velocities[span.first if span.upright else row]) + pushed
            turning = 0.0 if span.upright else length(vec(velocities[row, 3:])) * body.lever
            radius = body.radius + turning * TICK
            # And a runner's lower legs only skim it.
            skimming = span.upright and row - span.first in LOWER_LEGS
            speed = length(UP * velocity.y + flat(pushed) if skimming else velocity) + turning
            own = vec(velocities[row])
            if skimming and span.stumbling and own.y < -STAMP_SINKING and length(own) > STAMP_SPEED:
                velocity, speed = own, length(own)
            if speed > SAFE_SPEED and span.swept < MOST_SWEPT:
                put_vec(span.points[2 * span.swept], centre)
                put_vec(span.points[2 * span.swept + 1], centre + velocity * TICK)
                span.speed, span.radius = max(span.speed, speed), max(span.radius, radius)
                span.swept += 1
            for mover in range(len(movers)):
                closing = max(closing, _closing_on(movers[mover], centre, velocity, radius, turning))
        fastest = max(fastest, span.speed)
        if span.speed > FLESH * SAFE_SPEED:
            closing = max(closing, _closing_on_others(spans, span, poses, velocities) / FLESH)
    return closing, fastest


@kernel
def _closing_on(mover: MoverRow, centre: Vec, velocity: Vec, radius: float, turning: float) -> float:
    """0 unless the body may be within the vehicle's bounds in this tick."""
    arm = centre - vec(mover.pose.origin)
    speed = length(velocity - vec(mover.velocity) - cross(vec(mover.spin), arm))
    own, low, high = inwards(mover.pose, centre), vec(mover.bounds[0]), vec(mover.bounds[1])
    below, above = low - own, own - high
    gap = max(below.x, below.y, below.z, above.x, above.y, above.z)
    return speed + turning if gap < radius + speed * TICK else 0.0


@kernel
def _closing_on_others(spans: Rows[SpanRow], span: SpanRow, poses: Floats, velocities: Floats) -> float:
    closing = 0.0
    for index in range(len(spans)):
        other = spans[index]
        speed = length(vec(velocities[span.first]) - vec(velocities[other.first]))
        if length(vec(poses[span.first]) - vec(poses[other.first])) < span.reach + other.reach + speed * TICK:
            closing = max(closing, speed)
    return closing
