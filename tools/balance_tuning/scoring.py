"""Runs trials side by side in one world, and measures how each body stayed up and how it looked."""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from balance_tuning.trials import Trial
from pratfall import Character, World
from pratfall.control.state import FOLLOW, RISE, STEP
from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats, Record, Records
from pratfall.model.humanoid import CHEST, PELVIS, THIGH

SPACING = 40.0  # m
SAMPLE = 1 / 12  # s
FAILURE = 3.0  # s
SETTLING = 0.5  # s of calm that ends the trial of a push
FEET, SHINS = [THIGH + 2, THIGH + 5], [THIGH + 1, THIGH + 4]

Measures = dict[str, Floats]  # a value for each trial


def run_trials(trials: Sequence[Trial], gains: Record, assist: float, seed: int) -> Measures:
    """`lost` is the share of a trial's time that a fall cut off. The rest are means over the time upright."""
    sums: Measures = defaultdict(lambda: np.zeros(len(trials)))
    upright, lasted = np.ones(len(trials), bool), np.zeros(len(trials))
    seconds = np.array([trial.seconds for trial in trials])
    push_times = np.array([trial.push_time for trial in trials])
    with World(seed, assist=assist) as world:
        world._crowd.gains = gains
        actors = [
            world.spawn(trial.person, (SPACING * (place % 6), 0, SPACING * (place // 6)))
            for place, trial in enumerate(trials)
        ]
        playing = np.ones(len(trials), bool)
        while playing.any():
            for place in np.flatnonzero(playing):
                _direct(actors[place], trials[place], world.time)
            world.run(SAMPLE)
            rows = world._crowd.rows[: len(trials)]
            upright &= rows["control"]["mode"] <= STEP
            for name, values in _measure(rows).items():
                sums[name] += values * (playing & upright) * SAMPLE
            lasted += (playing & upright) * SAMPLE
            recovered = (push_times + SETTLING < world.time) & (rows["control"]["calm"] > SETTLING)
            recovered &= rows["control"]["mode"] == FOLLOW
            for place in np.flatnonzero(playing & (~upright | recovered | (seconds <= world.time))):
                playing[place] = False
                world.remove(actors[place])
    means = {name: total / np.maximum(lasted, SAMPLE) for name, total in sums.items()}
    means["stepping"] = sums["stepping"] / seconds
    return {"fell": 1.0 * ~upright, "lost": np.where(upright, 0, 1 - lasted / seconds), **means}


def rising_delays(cast: Sequence[Character], gains: Record, random: np.random.Generator) -> Floats:
    """Fells everyone. For each, the seconds lost in the first try at getting up; more for one that fails."""
    costs, before = np.full(len(cast), FAILURE), np.zeros(len(cast), int)
    with World() as world:
        world._crowd.gains = gains
        actors = [world.spawn(person, (SPACING * place, 0, 0)) for place, person in enumerate(cast)]
        for actor in actors:
            actor.push(
                _along(random.uniform(0, math.tau)) * random.uniform(2.5, 4) * actor.character.ragdoll.mass
            )
        while world.actors and world.time < 11:
            world.run(0.1)
            control = world._crowd.rows["control"][: len(cast)]
            for place in np.flatnonzero((before == RISE) & (control["mode"] != RISE)):
                risen, rising = control["mode"][place] <= STEP, control["rising"][place]
                unsteadiness = np.linalg.norm(control["velocity"][place])
                costs[place] = rising["delay"] + unsteadiness if risen else FAILURE - rising["frame"] / 300
                world.remove(actors[place])
            before = control["mode"].copy()
    return costs


def _direct(actor, trial: Trial, time: float) -> None:
    for move in trial.moves:
        if time <= move.time < time + SAMPLE:
            actor.move(_along(move.heading) * move.speed, facing=move.facing)
    if time <= trial.push_time < time + SAMPLE:
        strength, heading = trial.push
        actor.push(_along(heading) * strength * trial.person.ragdoll.mass)


def _along(heading: float) -> Floats:
    return np.array([math.sin(heading), 0, math.cos(heading)])


def _measure(rows: Records) -> Measures:
    control, animation, rig = rows["control"], rows["animation"], rows["rig"]
    parts, feet = control["parts"], animation["feet"]
    following = control["mode"] == FOLLOW
    lag = (control["velocity"] - animation["intent"]["wanted_velocity"])[:, [0, 2]]
    knees = 2 * np.arccos(np.abs(parts["local"][:, SHINS, 3]).clip(max=1))
    clip_knees = 2 * np.arccos((feet["animated_reach"] / (rig["thigh"] + rig["shin"])[:, None]).clip(max=1))
    turn = quaternions.multiply(parts["rotation"][:, FEET], quaternions.inverse(feet["rotation"]))
    trunk = quaternions.rotate(parts["rotation"][:, [PELVIS, CHEST]], (0, 1, 0))
    stray = np.linalg.norm(feet["offset"][..., [0, 2]], axis=-1)
    across = quaternions.rotate(parts["rotation"][:, PELVIS], (1, 0, 0))
    apart = ((parts["position"][:, SHINS[0]] - parts["position"][:, SHINS[1]]) * across).sum(1)
    return {
        "stepping": 1.0 * ~following,
        "stumbling": 1.0 * control["stumbling"],
        "upset": control["upset"],
        "lag": np.linalg.norm(lag, axis=1),
        "knee": np.abs(knees - clip_knees).mean(1),
        "foot_turn": np.linalg.norm(quaternions.to_rotation_vector(turn), axis=-1).mean(1),
        "lift": np.abs(parts["position"][:, FEET, 1] - feet["animated_ankle"][..., 1]).mean(1),
        "stray": stray.mean(1) * following,
        "tilt": np.hypot(trunk[..., 0], trunk[..., 2]).mean(1),
        "wobble": np.linalg.norm(parts["spin"][:, PELVIS] - parts["posed_spin"][:, PELVIS], axis=1),
        "bounce": np.abs(control["velocity"][:, 1] - animation["velocity"][:, 1]),
        "rhythm": np.abs(animation["hurry"] - 1),
        "scuff": (control["touching"] * (np.abs(feet["progress"] - 0.5) < 0.3) * ~feet["planted"]).sum(1),
        "crossing": np.maximum(0.09 * rig["size"] - apart, 0),
    }
