"""Runs trials side by side in one world, and notes who stumbled and who fell."""

import math
from collections.abc import Sequence

import numpy as np

from balance_trials.trials import Trial
from balance_trials.worlds import trial_world
from pratfall.maths.arrays import Floats

SPACING = 40.0  # m
SAMPLE = 1 / 12  # s

Measures = dict[str, Floats]  # a value for each trial


def run_trials(trials: Sequence[Trial], assist: float, seed: int, train: float | None = None) -> Measures:
    """If `train` is a speed, they all take place on a deck that goes so fast."""
    found = {kind: np.zeros(len(trials)) for kind in ("fell", "stumbled")}
    with trial_world(seed, assist) as world:
        origins = np.array([(place % 16, 0, place // 16) for place in range(len(trials))]) * SPACING
        if train is not None:
            sides = origins.max(0) + np.array([100, 1, 100])
            world.add_vehicle(speed=train).add_box(origins.max(0) / 2, sides)
            origins[:, 1] = 1
        for trial, origin in zip(trials, origins, strict=True):
            for prop in trial.props:
                add = world.add_ramp if prop.shape == "ramp" else world.add_box
                add(origin + prop.at, prop.size, facing=prop.facing, seen=prop.seen)
        places = {
            world.spawn(trial.person, origins[place] + np.array([0, trial.floor, 0])): place
            for place, trial in enumerate(trials)
        }
        while world.actors:
            for actor in world.actors:
                _direct(actor, trials[places[actor]], world.time)
            world.run(SAMPLE)
            for event in world.events:
                if event.kind in found:
                    found[event.kind][places[event.actor]] = 1
            for actor in world.actors:
                place, trial = places[actor], trials[places[actor]]
                arrived = actor.position()[2] - origins[place, 2] > trial.goal
                if found["fell"][place] or arrived or world.time >= trial.seconds:
                    world.remove(actor)
    return found


def _direct(actor, trial: Trial, time: float) -> None:
    for move in trial.moves:
        if time <= move.time < time + SAMPLE:
            actor.move(along(move.heading) * move.speed, facing=move.facing)
            if trial.path:
                actor.follow([actor.position() + np.array([x, 0, z]) for x, z in trial.path], move.speed)
    if time <= trial.push_time < time + SAMPLE:
        strength, heading = trial.push
        actor.push(along(heading) * strength * trial.person.ragdoll.mass)


def along(heading: float) -> Floats:
    return np.array([math.sin(heading), 0, math.cos(heading)])
