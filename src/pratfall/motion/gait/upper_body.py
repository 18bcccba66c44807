"""The turn of the pelvis, and every bone above it."""

from dataclasses import dataclass

import numpy as np

from pratfall.maths.arrays import Floats
from pratfall.maths.quaternions import about, identity, inverse, multiply, slerp
from pratfall.motion.gait.curves import Ground, X, Y, Z, cycle, held, wander
from pratfall.motion.gait.tuning import IDLE_SWAY, LIMP, POSTURE

_MIRROR = np.array([1, -1, -1, 1])


@dataclass(frozen=True)
class Carriage:
    """What the upper body responds to, frame by frame."""

    times: Floats
    phases: Floats  # strides since a strike of the left foot
    speeds: Floats  # m/s forward
    side_speeds: Floats  # m/s to either side
    tilts: Ground  # rad forward + i left, of the pendulum once the steps are averaged out
    hip_headings: Floats
    headings: Floats
    gazes: Floats
    stillness: Floats
    weight_shifts: Floats  # share of the weight moved to the left foot while standing
    limps: Floats  # how fully a limping stride is under way, from 0 to 1


def upper_body(carriage: Carriage) -> dict[str, Floats]:
    """Local rotations by bone name."""
    breath = np.sin(2 * np.pi * carriage.times / POSTURE.breath_period) * carriage.stillness
    pelvis, chest, head = _trunk(carriage, breath)
    spine = slerp(identity(), multiply(inverse(pelvis), chest), np.full(len(breath), 1 / 3))
    neck = slerp(identity(), multiply(inverse(chest), head), np.full(len(breath), 1 / 2))
    bones = {"hips": pelvis, "spine": spine, "chest": spine, "upperChest": spine, "neck": neck, "head": neck}
    bones |= {"left" + part: turn for part, turn in _left_arm(carriage, 0.0, breath).items()}
    return bones | {"right" + part: turn * _MIRROR for part, turn in _left_arm(carriage, 0.5, breath).items()}


def _trunk(c: Carriage, breath: Floats) -> tuple[Floats, Floats, Floats]:
    """World rotations of the pelvis, the chest and the head."""
    tilt = c.tilts * np.degrees(POSTURE.lean_into_acceleration)
    lean = held("lean", c.speeds) + tilt.real
    hip_roll = POSTURE.idle_hip_roll * c.weight_shifts
    on_sore_leg = c.limps * (0.5 + 0.5 * np.cos(2 * np.pi * (c.phases - 0.25)))
    stoop, lurch = LIMP.stoop * (c.limps + on_sore_leg), LIMP.lurch * on_sore_leg
    chest_pitch = lean + stoop - POSTURE.breath_pitch * breath
    chest_heading = (c.hip_headings + c.headings) / 2
    return (
        _oriented(c, "pelvis", c.hip_headings, 0.7 * lean, hip_roll - 0.7 * tilt.imag),
        _oriented(c, "chest", chest_heading, chest_pitch, -tilt.imag - 0.4 * hip_roll - lurch),
        _oriented(c, "head", c.gazes, POSTURE.look_down + 0.3 * (lean + stoop), -0.4 * (tilt.imag + lurch)),
    )


def _oriented(c: Carriage, part: str, heading: Floats, pitch: Floats, roll: Floats) -> Floats:
    """A posture (degrees of pitch and roll) with the part's captured stride cycle and idle sway on top."""

    def moved(turn: str, degrees: Floats | float) -> Floats:
        name = f"{part}_{turn}"
        sway = (
            IDLE_SWAY[name] * POSTURE.idle_sway * wander(c.times, 7.0, seed=list(IDLE_SWAY).index(name) + 1)
        )
        return np.asarray(np.radians(degrees + cycle(name, c.speeds, c.phases) + sway * c.stillness))

    tipped = multiply(about(X, moved("pitch", pitch)), about(Z, moved("roll", roll)))
    return multiply(about(Y, heading + moved("yaw", 0.0)), tipped)


def _left_arm(c: Carriage, phase_offset: float, breath: Floats) -> dict[str, Floats]:
    phases = c.phases + phase_offset
    lean = held("lean", c.speeds) + LIMP.stoop * c.limps
    # The captured swing is measured from the vertical, so a leaning chest must not carry the arm back.
    swing = np.radians(cycle("arm_swing", c.speeds, phases, held("arm_vigour", c.speeds)) + lean)
    spread = np.radians(held("arm_spread", c.speeds) + cycle("arm_spread", c.speeds, phases))
    spread += np.radians(POSTURE.side_step_spread * c.side_speeds + LIMP.lurch / 2 * c.limps)
    elbow = np.radians(cycle("elbow", c.speeds, phases) + held("elbow_offset", c.speeds))
    drop = np.radians(POSTURE.shoulder_drop - POSTURE.breath_shrug * breath)
    shoulder = multiply(about(Y, -POSTURE.shoulder_swing * swing), about(Z, -drop))
    hanging = multiply(about(Z, spread - np.pi / 2), about(X, np.radians(held("arm_inward", c.speeds))))
    return {
        "Shoulder": shoulder,
        "UpperArm": multiply(inverse(shoulder), multiply(about(X, -swing), hanging)),
        "LowerArm": about(Y, -elbow),
        "Hand": about(Z, np.full(len(phases), -np.radians(POSTURE.wrist_curl))),
    }
