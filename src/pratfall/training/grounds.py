"""The plot of ground on which one body trains: level, a vehicle's deck, stairs, slopes, kerbs or ledges."""

import math
from typing import NamedTuple

import numpy as np

from pratfall.model.scenery import Prop

# With each one's share of the plots.
# On a level plot for "shoves", a body is pushed again and again, about as hard as it can bear.
KINDS = {
    "shoves": 0.31,
    "level": 0.45,
    "deck": 0.025,
    "stairs": 0.12,
    "slopes": 0.025,
    "kerbs": 0.03,
    "ledges": 0.04,
}
RISES = (0.12, 0.19)  # m: a stair's height
TREADS = (0.26, 0.34)  # m: a stair's depth
STAIRS = (5, 10)  # how many there are in a flight
LANDINGS = (1.0, 4.5)  # m at the top, on which a walker may come up to speed
LEDGES = 5  # how many there are on a plot
LEDGE_DEPTH = 1.8  # m
LEDGE_HEIGHTS = (0.4, 1.1)  # m
SLOPES = (4.0, 20.0)  # degrees
SLOPE_LENGTH = 7.0  # m
KERBS = 7  # how many there are on a plot
KERB_HEIGHTS = (0.04, 0.2)  # m, of a kerb that the body sees
UNSEEN_HEIGHTS = (0.04, 0.13)  # m, of a kerb that the body does not see


class Plot(NamedTuple):
    kind: str
    x: float
    z: float
    reach: float  # m from its middle, within which there is something to walk on
    props: list[Prop]


def draw_plot(x: float, z: float, kind: str, size: float, random: np.random.Generator) -> Plot:
    """`size` scales it for a body smaller than a person."""
    reach, props = 0.0, []
    if kind == "stairs":  # a stepped ridge, wide enough to be crossed at a slant
        rise, tread, top = (
            random.uniform(*RISES) * size,
            random.uniform(*TREADS) * size,
            random.uniform(*LANDINGS),
        )
        count = int(random.integers(*STAIRS, endpoint=True))
        for step in range(count):
            props.append(Prop("box", (x, step * rise, z), (14.0, rise, top + 2 * tread * (count - 1 - step))))
        reach = top / 2 + tread * (count - 1)
    elif kind == "slopes":
        height, reach = SLOPE_LENGTH * math.tan(math.radians(random.uniform(*SLOPES))), SLOPE_LENGTH
        for way in (-1, 1):
            props.append(
                Prop("ramp", (x, 0, z - way * reach / 2), (24.0, height, reach), math.pi * (way < 0))
            )
    elif kind == "kerbs":
        for kerb in range(KERBS):
            seen = bool(random.random() < 0.5)
            height = random.uniform(*KERB_HEIGHTS if seen else UNSEEN_HEIGHTS) * size
            at, extent = (x, 0, z + 3.5 * (kerb - KERBS // 2)), (20.0, height, random.uniform(0.3, 2))
            props.append(Prop("box", at, extent, random.normal(0, 0.05), seen=seen))
        reach = 5.0
    elif kind == "ledges":  # a stepped pyramid, which is begun at the top
        base = 0.0
        for ledge in range(LEDGES, 0, -1):
            height, width = random.uniform(*LEDGE_HEIGHTS) * size, 2 * LEDGE_DEPTH * ledge
            props.append(Prop("box", (x, base, z), (width, height, width)))
            base += height
    return Plot(kind, x, z, reach, props)
