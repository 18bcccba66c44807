"""Tells someone who is losing their balance who is in their way, so that they can put a hand out."""

import numpy as np

from pratfall.maths.kernel import allocating
from pratfall.maths.placements import inwards
from pratfall.maths.vectors import dot, flat, put_vec, vec
from pratfall.sim.core.neighbours import Neighbours, find_nearby
from pratfall.sim.core.state import ActorRow

SIGHT = 1.8  # m within which a bystander is looked for
CANDIDATES = 4  # how many of the nearest are considered


@allocating
def note_bystander(actor: ActorRow, neighbours: Neighbours, slot: int) -> None:
    """The nearest who is on their feet, on the side that it is going to."""
    control, found = actor.control, np.empty(CANDIDATES, np.int32)
    for other in found[: find_nearby(neighbours, slot, vec(neighbours.spots[slot].place), SIGHT, found)]:
        spot = neighbours.spots[other]
        place = inwards(actor.outlook.in_world, vec(spot.place))
        if spot.girth > 0.0 and dot(flat(place - vec(control.centre)), vec(control.velocity)) > 0.0:
            put_vec(control.bystander, place)
            control.bystander_girth = spot.girth
            return
