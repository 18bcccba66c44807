"""A CMU clip as joint tracks under common names, scaled to the reference adult."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.ndimage import gaussian_filter1d

from pratfall.formats.bvh import read_bvh
from pratfall.maths.arrays import Floats
from pratfall.maths.quaternions import inverse, multiply, normalised
from pratfall.motion.reference import reference_skeleton

RATE = 120
_JUNK_SECONDS = 0.1  # the T-pose and the bad frames that can follow it
_MIDDLE = {"hips": ("Hips", "hip"), "chest": ("Spine1", "chest"), "head": ("Head", "head")}
_SIDED = {
    "UpperLeg": ("UpLeg", "Thigh"),
    "LowerLeg": ("Leg", "Shin"),
    "Foot": ("Foot", "Foot"),
    "Toes": ("ToeBase", "Foot_end"),
    "UpperArm": ("Arm", "Shldr"),
    "LowerArm": ("ForeArm", "ForeArm"),
    "Hand": ("Hand", "Hand"),
}
# Each joint's name in the cgspeed and in the Daz release.
_NAMES = _MIDDLE | {
    side + part: (side.title() + cgspeed, side[0] + daz)
    for side in ("left", "right")
    for part, (cgspeed, daz) in _SIDED.items()
}


@dataclass(frozen=True)
class Capture:
    places: dict[str, Floats]  # (frame, 3) m
    turns: dict[str, Floats]  # (frame, 4) from the T-pose, in the world
    retargeted: bool  # moved onto another body, which spoils the pelvis's height
    rest_elbow: float  # degrees of bend that the T-pose already shows

    @property
    def pelvis(self) -> Floats:
        return (self.places["leftUpperLeg"] + self.places["rightUpperLeg"]) / 2

    def mirrored(self) -> "Capture":
        return Capture(
            {_opposite(name): track * [-1, 1, 1] for name, track in self.places.items()},
            {_opposite(name): track * [1, -1, -1, 1] for name, track in self.turns.items()},
            self.retargeted,
            self.rest_elbow,
        )


def load_capture(path: Path) -> Capture:
    """Lengths scale with the leg and times with its square root, which keeps the Froude number."""
    clip = read_bvh(path)
    release = 0 if "Hips" in clip.skeleton.names else 1
    bones = {name: clip.skeleton.names.index(names[release]) for name, names in _NAMES.items()}
    reference = reference_skeleton()
    scale = _leg_length(reference.translations, reference.humanoid) / _leg_length(
        clip.skeleton.translations, bones
    )
    places, turns = clip.world_pose()
    turns = multiply(turns, inverse(turns[0]))
    metres_per_unit = (0.056444, 0.01)[release]
    times = np.arange(len(places)) / clip.rate * np.sqrt(scale / metres_per_unit)
    kept = times >= _JUNK_SECONDS
    wanted = np.arange(times[kept][0], times[-1], 1 / RATE)

    arm = [bones[name] for name in ("leftUpperArm", "leftLowerArm", "leftHand")]
    upper_arm, forearm = normalised(np.diff(places[0, arm], axis=0))

    def resampled(track: Floats) -> Floats:
        return gaussian_filter1d(CubicSpline(times[kept], track[kept])(wanted), 1, axis=0, mode="nearest")

    return Capture(
        {name: resampled(places[:, bone] * scale) for name, bone in bones.items()},
        {name: normalised(resampled(turns[:, bones[name]])) for name in _MIDDLE},
        retargeted=release == 1,
        rest_elbow=float(np.degrees(np.arccos(min(upper_arm @ forearm, 1)))),
    )


def _leg_length(translations: Floats, bones) -> float:
    return float(np.linalg.norm(translations[[bones["leftLowerLeg"], bones["leftFoot"]]], axis=1).sum())


def _opposite(name: str) -> str:
    return name.replace("left", "right") if name.startswith("left") else name.replace("right", "left")
