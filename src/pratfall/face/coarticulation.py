"""From cues to weights for each tick, by dominance functions (Cohen and Massaro, 1993)."""

from functools import lru_cache

import numpy as np

from pratfall.assets.tables import table
from pratfall.face.lines import Cue, VoiceLine
from pratfall.face.shapes import VISEMES
from pratfall.maths.arrays import Floats
from pratfall.model.recording import TICK

CLOSING = 0.2  # s added for the mouth to come to rest
FURTHEST = 0.4  # s from a cue, beyond which it does not count


@lru_cache(maxsize=64)
def blended(line: VoiceLine) -> Floats:
    """(tick, viseme), each row summing to 1. The first is a tick after the line starts."""
    times = np.arange(1, round((line.duration + CLOSING) / TICK) + 1) * TICK
    dominance = np.zeros((len(times), len(VISEMES)), np.float32)
    for cue in (Cue(-1.0, 0.0, "sil"), *line.visemes, Cue(line.duration, line.duration + 1, "sil")):
        row, near = (
            table("face", "speech")[cue.value],
            slice(*np.searchsorted(times, (cue.start - FURTHEST, cue.end + FURTHEST))),
        )
        # It is in full force for a tick at least, so that lips meet even in the briefest P.
        apart = np.abs(times[near] - (cue.start + cue.end) / 2) - max(cue.end - cue.start, TICK) / 2
        dominance[near, VISEMES.index(cue.value)] += row["dominance"] * np.exp(-apart.clip(0) / row["reach"])
    return np.asarray(dominance / dominance.sum(axis=1, keepdims=True))
