"""The gait model's numbers: those fitted to motion capture, and those set by hand."""

import json
from functools import cache
from importlib.resources import files
from types import SimpleNamespace

import numpy as np
from numpy.typing import ArrayLike

from pratfall.assets.tables import table
from pratfall.errors import PratfallError
from pratfall.maths.arrays import Floats

RATE = 60
_VERSION = 1
_STYLE = table("motion.gait", "style")
_FITTED = json.loads(files("pratfall.motion.gait").joinpath("coefficients.json").read_text("utf-8"))
if _FITTED["version"] != _VERSION:
    raise PratfallError(f"coefficients.json: version must be {_VERSION}, not {_FITTED['version']!r}")

INTENT, STEPS, BALANCE, FEET, LEGS, POSTURE, LIMP = (
    SimpleNamespace(**_STYLE[name])
    for name in ("intent", "steps", "balance", "feet", "legs", "posture", "limp")
)
FASTEST_WALK: float = POSTURE.speeds[1]
REACH: dict[str, list[float]] = _STYLE["reach"]
GAINS: dict[str, float] = _STYLE["gains"]
MASS_SHARES: dict[str, float] = _STYLE["mass"]
IDLE_SWAY: dict[str, float] = _FITTED["idle_sway"]


def fitted(name: str, speed: ArrayLike) -> Floats:
    """A fitted measure at forward speeds in m/s. Its own axis, if it has one, comes last."""
    speeds, values = _column(name)
    row = np.interp(np.asarray(speed, float), speeds, np.arange(len(speeds)))
    return np.asarray(np.maximum(1 - np.abs(row[..., None] - np.arange(len(speeds))), 0) @ values)


def posture(name: str, speed: Floats | float) -> Floats:
    """A hand-set figure at forward speeds in m/s."""
    return np.asarray(np.interp(speed, POSTURE.speeds, getattr(POSTURE, name)))


@cache
def _column(name: str) -> tuple[Floats, Floats]:
    rows = sorted([*_FITTED["rows"], {"speed": 0.0} | _STYLE["on_the_spot"]], key=lambda row: row["speed"])
    flat = np.zeros_like(rows[-1][name])
    return np.array([row["speed"] for row in rows]), np.array([row.get(name, flat) for row in rows])
