"""How much motion a database holds at each speed and turn rate."""

from typing import Any

import numpy as np
from scipy import ndimage

from pratfall.model.recording import TICK, TICK_RATE
from pratfall.motion.database import Database
from pratfall.motion.search import LABEL_SHIFT

SPEEDS = np.arange(-1.625, 5.7, 0.25)  # m/s: the bins' edges. A negative speed is backwards.
TURN_RATES = np.arange(-195, 196, 30)  # degrees/s


def coverage(database: Database) -> dict[str, Any]:
    """`seconds` has a row for each turn rate. Clips that are used only when asked for are left out."""
    frames, prices = database.motions.frames, database.prices({})
    frames = frames[prices[frames["tags"] >> LABEL_SHIFT] == prices.min()]
    aside, _, ahead = ndimage.uniform_filter1d(frames["velocity"], TICK_RATE // 2, axis=0).T
    speeds = np.hypot(aside, ahead) * np.where(-ahead > np.abs(aside), -1, 1)
    values = [np.degrees(frames["turn_rate"]), speeds]
    values = [
        each.clip(edges[0], edges[-1]) for each, edges in zip(values, (TURN_RATES, SPEEDS), strict=True)
    ]
    counts = np.histogram2d(values[0], values[1], (TURN_RATES, SPEEDS))[0]
    return {
        "speeds": ((SPEEDS[1:] + SPEEDS[:-1]) / 2).tolist(),
        "turn_rates_degrees": ((TURN_RATES[1:] + TURN_RATES[:-1]) / 2).tolist(),
        "seconds": (counts * TICK).round(2).tolist(),
    }
