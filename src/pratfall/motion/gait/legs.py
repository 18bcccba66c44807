"""The height of the pelvis, and the legs that join it to the feet."""

import numpy as np

from pratfall.maths.arrays import Floats
from pratfall.maths.quaternions import about, between, inverse, multiply, rotate
from pratfall.motion.gait.curves import Ground, X, Y, blurred, on_ground, smooth_below
from pratfall.motion.gait.feet import Foot
from pratfall.motion.gait.tuning import LEGS, RATE
from pratfall.motion.limbs import two_bones
from pratfall.motion.reference import reference_skeleton

_OFFSETS = dict(zip(reference_skeleton().names, reference_skeleton().translations, strict=True))
_LIFT_SECONDS = 0.06
_THIGH, _SHIN = (float(-_OFFSETS[name][1]) for name in ("leftLowerLeg", "leftFoot"))


def pelvis_heights(ground: Ground, pelvis: Floats, feet: dict[str, Foot], rise: Floats) -> Floats:
    """As near to `rise` above the standing height as is smooth and lets both legs reach their feet."""
    ceilings = []
    for side, foot in feet.items():
        from_foot = foot.ankles - rotate(pelvis, _OFFSETS[side + "UpperLeg"])
        spare = _span(_straightest_knee(foot)) ** 2 - np.abs(on_ground(from_foot) - ground) ** 2
        ceilings.append(from_foot[:, 1] + np.sqrt(np.maximum(spare, 0)))
    standing = _OFFSETS["hips"][1] - _THIGH - _SHIN + _span(LEGS.standing_knee)
    wanted = standing + rise
    dip = smooth_below(np.zeros(len(rise)), np.min(ceilings, 0) - wanted, LEGS.height_smoothing)
    return np.asarray(wanted + dip)


def solve_leg(side: str, root: Floats, pelvis: Floats, hip_headings: Floats, foot: Foot) -> dict[str, Floats]:
    """Local rotations by bone name. The knee is a hinge that points nearly where the foot does."""
    reach = foot.ankles - root - rotate(pelvis, _OFFSETS[side + "UpperLeg"])
    heading = about(Y, hip_headings + LEGS.knee_follows_foot * (foot.yaws - hip_headings))
    aim, bones = rotate(inverse(heading), reach), np.outer([_THIGH, _SHIN], -Y)
    swing, knee = two_bones(bones, X, aim, rotate(between(-Y, aim), X), longest=1, shortest=0)
    thigh = multiply(heading, swing)
    shin = multiply(thigh, knee)
    return {
        side + "UpperLeg": multiply(inverse(pelvis), thigh),
        side + "LowerLeg": knee,
        side + "Foot": multiply(inverse(shin), multiply(about(Y, foot.yaws), about(X, foot.pitches))),
        side + "Toes": about(X, -foot.toe_bends),
    }


def _straightest_knee(foot: Foot) -> Floats:
    """Degrees. Near full extension a knee snaps when the foot moves, so only a standing leg goes there."""
    lifts = np.diff(foot.planted.astype(float), prepend=1) < 0
    lifting = blurred(lifts.astype(float), _LIFT_SECONDS) * _LIFT_SECONDS * RATE * np.sqrt(2 * np.pi)
    swinging = blurred(1.0 - foot.planted, _LIFT_SECONDS)
    return np.asarray(LEGS.straightest_knee + LEGS.lifting_bend * lifting + LEGS.swinging_bend * swinging)


def _span(knee_degrees: Floats | float) -> Floats:
    """From the hip to the ankle."""
    return np.asarray(np.sqrt(_THIGH**2 + _SHIN**2 + 2 * _THIGH * _SHIN * np.cos(np.radians(knee_degrees))))
