"""One body's observations and actions, as Gymnasium describes them."""

from typing import Any

import numpy as np
from gymnasium.spaces import Box, Space

from pratfall.model.tracking import ACTION_COUNT, LARGEST_OBSERVATION, OBSERVATION_COUNT


def spaces() -> tuple[Space[Any], Space[Any]]:
    senses = Box(-LARGEST_OBSERVATION, LARGEST_OBSERVATION, (OBSERVATION_COUNT,), np.float32)
    return senses, Box(-1, 1, (ACTION_COUNT,), np.float32)
