"""The 1.75 m adult on whom generated motion is expressed."""

import tomllib
from functools import cache
from importlib.resources import files

import numpy as np

from pratfall.maths.quaternions import identity
from pratfall.model.humanoid import POSE_BONES, POSE_PARENTS
from pratfall.model.skeleton import Skeleton

_FIGURES = tomllib.loads(files("pratfall.motion").joinpath("reference.toml").read_text("utf-8"))

REFERENCE_HEIGHT: float = _FIGURES["height"]
# The ends of the sole, in metres ahead of the ankle.
HEEL: float = _FIGURES["sole"]["heel"]
TOE_TIP: float = _FIGURES["sole"]["tip"]


@cache
def reference_skeleton() -> Skeleton:
    """A normalised humanoid of exactly `POSE_BONES`, in that order."""
    places = np.array([_FIGURES["joints"][name.replace("right", "left")] for name in POSE_BONES])
    places[[name.startswith("right") for name in POSE_BONES], 0] *= -1
    translations = places - np.where(POSE_PARENTS[:, None] < 0, 0, places[POSE_PARENTS])
    humanoid = {name: bone for bone, name in enumerate(POSE_BONES)}
    return Skeleton(POSE_BONES, POSE_PARENTS, translations, identity(len(POSE_BONES)), humanoid)
