"""People who stand braced on a deck that speeds up, brakes, corners or rolls."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from balance_trials.running import Measures
from balance_trials.worlds import trial_world
from pratfall import Character, Vehicle, World
from pratfall.control.state import UPRIGHT
from pratfall.maths import quaternions
from pratfall.model.humanoid import FEET

SPACING, DECK_HEIGHT, MOST_RIDERS = 7.0, 1.0, 24  # m, m
BRACING, SAMPLE = 2.5, 0.1  # s
POLE = (0.3, 0.0, 0.35)  # from between the feet, to the rider's left and ahead
STEP_LENGTH = 0.05  # m by which an ankle must move to have stepped
CORNERING_SPEED = 30.0  # m/s: at this, all of a long row of riders feel the same

Rider = tuple[Character, float]  # and the way that they face


@dataclass(frozen=True)
class Ride:
    kind: str  # "pull away", "brake", "corner" or "roll"
    amount: float  # m/s², or rad of roll
    ramp: float = 1.0  # s, at each end
    hold: float = 3.0  # s
    pole: bool = False


def run_ride(ride: Ride, riders: Sequence[Rider], seed: int) -> Measures:
    """`stepped` is by the end of the hold. `fell` also covers the easing off and a second after it."""
    batches = [riders[first : first + MOST_RIDERS] for first in range(0, len(riders), MOST_RIDERS)]
    runs = [_run(ride, batch, seed + place) for place, batch in enumerate(batches)]
    return {name: np.concatenate([run[name] for run in runs]) for name in runs[0]}


def _run(ride: Ride, riders: Sequence[Rider], seed: int) -> Measures:
    count, change = len(riders), ride.amount * (ride.ramp + ride.hold)
    speed = {"brake": change, "corner": CORNERING_SPEED}.get(ride.kind, 0.0)
    with trial_world(seed, 0) as world:
        deck = world.add_vehicle(speed=speed)
        places = _board(world, deck, ride, riders)
        world.run(BRACING)
        start = _on_deck(world, deck, count)
        _begin(deck, ride, change)
        names = ("fell", "stepped", "thrown")
        totals = {name: np.zeros(count) for name in names}
        held, samples = (
            round((ride.ramp + ride.hold) / SAMPLE),
            round((2 * ride.ramp + ride.hold + 1) / SAMPLE),
        )
        for sample in range(samples):
            if sample == held:
                deck.turn(0, ramp=ride.ramp)
            world.run(SAMPLE)
            control, now = world._sim.table.rows["control"][:count], _on_deck(world, deck, count)
            totals["fell"] = np.maximum(totals["fell"], control["mode"] != UPRIGHT)
            totals["thrown"] = np.maximum(totals["thrown"], now[:, 0, 2] - places[:, 2])
            if sample < held:
                moved = np.linalg.norm((now - start)[:, FEET][..., [0, 2]], axis=-1).max(1)
                totals["stepped"] = np.maximum(totals["stepped"], moved > STEP_LENGTH)
    return totals


def _board(world: World, deck: Vehicle, ride: Ride, riders: Sequence[Rider]) -> np.ndarray:
    """They stand in a row, across the way that they will be thrown."""
    along, places = SPACING * (np.arange(len(riders)) - len(riders) / 2), np.zeros((len(riders), 3))
    places[:, 1], places[:, 2 if ride.kind in ("corner", "roll") else 0] = DECK_HEIGHT, along
    if ride.kind == "roll":
        places[:, 0] = 1.5 * np.sin(np.arange(len(riders)))  # m from the keel
    sides = np.ptp(places, axis=0) + 40
    deck.add_box((0, DECK_HEIGHT - 0.5, 0), (sides[0] if ride.kind != "roll" else 6, 0.5, sides[2]))
    for (_, facing), place in zip(riders, places, strict=True):
        if ride.pole:
            foot = place + quaternions.rotate(quaternions.about((0, 1, 0), facing), POLE)
            deck.add_rail(foot, foot + np.array([0, 2.2, 0]))
    for (person, facing), place in zip(riders, places, strict=True):
        world.spawn(person, place, facing=facing)
    return places


def _begin(deck: Vehicle, ride: Ride, change: float) -> None:
    if ride.kind == "corner":
        deck.turn(ride.amount / CORNERING_SPEED, ramp=ride.ramp)
    elif ride.kind == "roll":
        deck.rock(ride.amount, 5.0)
    else:
        deck.drive(0 if ride.kind == "brake" else change, ride.amount, ramp=ride.ramp)


def _on_deck(world: World, deck: Vehicle, count: int) -> np.ndarray:
    """(rider, body, 3)."""
    places = world._sim.physics.poses[:, :3].reshape(count, -1, 3) - deck.position()
    return quaternions.rotate(quaternions.inverse(deck.rotation), places)
