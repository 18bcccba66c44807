"""The path of one foot through its steps: heel, flat, ball, swing."""

import math
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from scipy.interpolate import CubicSpline

from pratfall.maths.arrays import Bools, Floats
from pratfall.motion.gait.curves import Ground, ease, eased_keys, in_space, on_ground, smooth_below
from pratfall.motion.gait.footsteps import LEFT, RIGHT, Step
from pratfall.motion.gait.tuning import BALANCE, FASTEST_WALK, FEET, LIMP, POSTURE, STEPS, fitted, posture
from pratfall.motion.reference import HEEL, TOE_TIP, reference_skeleton

_REST = dict(zip(reference_skeleton().names, reference_skeleton().rest_positions(), strict=True))
# In the foot's own plane a point is forward + i up, from the ground under the ankle.
_ANKLE, _BALL = (complex(_REST[name][2], _REST[name][1]) for name in ("leftFoot", "leftToes"))
_KNOTS = np.linspace(0, 1, 8)
_KEPT = np.arange(8) != 1  # passing through the first captured knot would jerk the foot off the ground
_NEVER = 1e6  # s
_LONGEST_STANCE = 0.9  # s: a foot that stands for longer rolls no more slowly


@dataclass(frozen=True)
class Foot:
    ankles: Floats  # (frame, 3)
    yaws: Floats
    pitches: Floats  # toes down is positive
    toe_bends: Floats
    planted: Bools
    pressures: Ground  # where it bears on the ground


@dataclass(frozen=True)
class _Stance:
    place: complex
    yaw: float
    start: float
    end: float
    arrival: float  # m/s forward, over the stride that ends here
    departure: float  # and over the one that starts here
    brace: float
    roll: float  # multiplies the pitch
    push_off: float  # multiplies the pitch again at the lift
    push_seconds: float  # a heel that would take longer to rise is hurried toward this

    def pose(self, times: Floats) -> Floats:
        """The ankle's x, y and z, and the pitch, in columns."""
        seconds = min(self.end - self.start, _LONGEST_STANCE)
        strike = self.roll * math.radians(fitted("strike_pitch", self.arrival))
        lift = self.roll * self.push_off * FEET.push_off * math.radians(fitted("lift_pitch", self.departure))
        settling = seconds * (FEET.heel_settling if strike < 0 else FEET.ball_settling)
        landed = np.minimum((times - self.start) / settling, 1)
        unhurried = seconds * float(posture("rolling", self.departure))
        rolling = min(unhurried, math.sqrt(unhurried * self.push_seconds), seconds - settling)
        leaving = np.maximum(1 - (self.end - times) / rolling, 0)
        pitch = strike * (1 - landed) ** 2 * (1 + landed) + lift * leaving**2 * (0.35 + 0.65 * leaving)
        pivot = np.where(pitch < 0, HEEL, _BALL)
        ankle = pivot + (_ANKLE - pivot) * np.exp(-1j * pitch)
        return np.column_stack([in_space(self.place + ankle.real * np.exp(1j * self.yaw), ankle.imag), pitch])

    def pressure(self, times: Floats) -> Ground:
        """From heel to ball when walking forward, and the other way when backing."""
        seconds = min(self.end - self.start, _LONGEST_STANCE)
        heel, middle, ball = BALANCE.heel_pressure, BALANCE.standing_pressure, BALANCE.ball_pressure
        first = (
            np.interp(self.arrival, [-0.6, 0, 0.6, *POSTURE.speeds[1:3]], [ball, middle, heel, heel, ball])
            - middle
        )
        last = np.interp(self.departure, [-0.6, 0, 1.0], [heel, middle, ball]) - middle
        arriving = 1 - ease((times - self.start) / (0.4 * seconds))
        ahead = middle + first * arriving + last * ease(1.3 - (self.end - times) / (0.6 * seconds))
        braced = np.clip(ahead + 1.5 * self.brace * ease((self.start + 0.8 - times) / 0.4), heel, ball)
        return np.asarray(self.place + braced * np.exp(1j * self.yaw))


def trace_feet(steps: list[Step], times: Floats, limping: bool) -> tuple[Foot, Foot]:
    """The left foot and the right."""
    left, right = (_trace(steps, side, times, limping) for side in (LEFT, RIGHT))
    left = _passing(left, right, LEFT)
    return left, _passing(right, left, RIGHT)


def _passing(foot: Foot, other: Foot, side: int) -> Foot:
    """The foot with its swings bowed outward wherever they would brush the other leg."""
    facing = np.exp(0.5j * (foot.yaws + other.yaws))
    apart = on_ground(foot.ankles - other.ankles) / facing
    toes_in = TOE_TIP * np.maximum(side * (other.yaws - foot.yaws), 0) / 2
    spare = side * apart.imag - FEET.passing_gap - toes_in + 0.5 * np.maximum(np.abs(apart.real) - 0.3, 0)
    bow = -smooth_below(np.zeros(len(spare)), np.where(foot.planted, 0, spare), 0.06, foot.planted)
    return replace(foot, ankles=foot.ankles + in_space(1j * side * facing * bow, 0.0))


def _trace(steps: list[Step], side: int, times: Floats, limping: bool) -> Foot:
    stances = _stances(steps, side, LIMP.roll if limping and side == LEFT else 1.0)
    poses, pressures = np.zeros((len(times), 4)), np.zeros(len(times), complex)
    swung = np.zeros(len(times))  # the share of the swing that is done
    for stance in stances:
        frames = slice(*np.searchsorted(times, [stance.start, stance.end]))
        poses[frames], pressures[frames] = stance.pose(times[frames]), stance.pressure(times[frames])
    bends = np.maximum(poses[:, 3], 0)
    for before, after in pairwise(stances):
        frames = slice(*np.searchsorted(times, [before.end, after.start]))
        swung[frames] = (times[frames] - before.end) / (after.start - before.end)
        poses[frames], bends[frames] = _swing(before, after, swung[frames])
        pressures[frames] = np.where(swung[frames] < 0.5, before.place, after.place)
    yaws = eased_keys([(time, s.yaw) for s in stances for time in (s.start, s.end)], times)
    poses[:, 1] += _lift_clear(poses, bends, swung)
    return Foot(poses[:, :3], yaws, poses[:, 3], bends, swung == 0, pressures)


def _stances(steps: list[Step], side: int, roll: float) -> list[_Stance]:
    own = [step for step in steps if step.side == side]
    own.append(replace(own[-1], lift=_NEVER, strike=_NEVER + 1))
    speeds = [0.0, *(_stride_speed(before, after) for before, after in pairwise(own))]
    return [
        _Stance(
            place=step.place,
            yaw=step.heading + side * math.radians(STEPS.toe_out),
            start=step.strike,
            end=following.lift,
            arrival=arrival,
            departure=departure,
            brace=step.brace,
            roll=roll,
            # A first step begins with the body over the foot, which has nothing to push against.
            push_off=FEET.first_push if following.from_rest else 1.0,
            push_seconds=FEET.brisk_push * (following.strike - following.lift),
        )
        for (step, following), (arrival, departure) in zip(pairwise(own), pairwise(speeds), strict=True)
    ]


def _stride_speed(before: Step, after: Step) -> float:
    """The steady forward speed whose strides look like this one: a running one if it is run."""
    forward = ((after.place - before.place) * np.exp(-0.5j * (before.heading + after.heading))).real
    speed = float(forward * fitted("cadence", after.pace) / 2)
    return max(speed, after.pace) if after.pace > FASTEST_WALK else min(speed, FASTEST_WALK)


def _swing(before: _Stance, after: _Stance, shares: Floats) -> tuple[Floats, Floats]:
    """The captured swing between two stances, meeting each at its speed. Also the toes' bend."""
    seconds, tick = after.start - before.end, 1e-5
    earlier, start = before.pose(np.array([before.end - tick, before.end]))
    end, later = after.pose(np.array([after.start, after.start + tick]))
    progress, height, pitch = (
        np.r_[0, fitted(name, after.arrival), last]
        for name, last in (("swing_progress", 1), ("swing_height", 0), ("swing_pitch", 0))
    )
    least_jerk = _KNOTS**3 * (10 - 15 * _KNOTS + 6 * _KNOTS**2)
    progress += posture("soft_landing", after.arrival) * _KNOTS**2 * (least_jerk - progress)
    knots = start + np.column_stack([progress, _KNOTS, progress, _KNOTS]) * (end - start)
    knots[:, 1] += height * after.roll * (1 + before.push_off) / 2 * posture("heel_kick", after.arrival)
    knots[:, 3] += np.radians(pitch) * after.roll
    slopes = (1, (start - earlier) * seconds / tick), (1, (later - end) * seconds / tick)
    poses = CubicSpline(_KNOTS[_KEPT], knots[_KEPT], bc_type=slopes)(shares)
    # The toes stay level as they leave or meet the ground, and are straight in between.
    bent = (start[3] > 0) * (1 - ease(shares / 0.4)) + (end[3] > 0) * ease((shares - 0.6) / 0.4)
    return poses, poses[:, 3] * bent


def _lift_clear(poses: Floats, bends: Floats, swung: Floats) -> Floats:
    """The smooth extra height that keeps the whole sole clear of the ground through each swing."""
    foot, toes = np.exp(-1j * poses[:, 3]), np.exp(-1j * (poses[:, 3] - bends))
    ball = (_BALL - _ANKLE) * foot
    sole = [(HEEL - _ANKLE) * foot, ball - 1j * _BALL.imag * toes, ball + (TOE_TIP - _BALL) * toes]
    lowest = poses[:, 1] + np.min(np.imag(sole), 0)
    spare = lowest - FEET.clearance * ease(swung / 0.3) * ease((1 - swung) / 0.25)
    return -smooth_below(np.zeros(len(swung)), np.where(swung == 0, 0, spare), 0.04, swung == 0)
