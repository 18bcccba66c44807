"""Runs trials side by side in one world, and measures how each body stayed up and how it looked."""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from balance_tuning.trials import Trial
from balance_tuning.worlds import trial_world
from pratfall import World
from pratfall.control.state import FOLLOW, STEP
from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats, Record, Records
from pratfall.model.humanoid import CHEST, PELVIS, THIGH

SPACING = 40.0  # m
SAMPLE = 1 / 12  # s
SETTLING = 0.5  # s of calm that ends the trial of a push
FEET, SHINS = [THIGH + 2, THIGH + 5], [THIGH + 1, THIGH + 4]

Measures = dict[str, Floats]  # a value for each trial


def run_trials(
    trials: Sequence[Trial], gains: Record, assist: float, seed: int, train: float | None = None
) -> Measures:
    """`lost` is the share of a trial's time that a fall cut off. The rest are means over the time upright.

    If `train` is a speed, they all take place on a deck that goes so fast.
    """
    sums: Measures = defaultdict(lambda: np.zeros(len(trials)))
    upright, lasted = np.ones(len(trials), bool), np.zeros(len(trials))
    seconds = np.array([trial.seconds for trial in trials])
    push_times = np.array([trial.push_time for trial in trials])
    with trial_world(seed, assist) as world:
        world._sim.table.gains = gains
        origins = np.array([(place % 16, 0, place // 16) for place in range(len(trials))]) * SPACING
        if train is not None:
            world.add_vehicle(speed=train).add_box(
                origins.max(0) / 2, origins.max(0) + np.array([100, 1, 100])
            )
            origins[:, 1] = 1
        for trial, origin in zip(trials, origins, strict=True):
            for prop in trial.props:
                add = world.add_ramp if prop.shape == "ramp" else world.add_box
                add(origin + prop.at, prop.size, facing=prop.facing, seen=prop.seen)
        actors = [_spawn(world, trial, origin) for trial, origin in zip(trials, origins, strict=True)]
        goals = origins[:, 2] + [trial.goal for trial in trials]
        sums["bumps"] = np.zeros(len(trials))
        solid = np.zeros(len(trials))
        playing, soles = np.ones(len(trials), bool), _soles(world._sim.table.rows[: len(trials)])
        while playing.any():
            for place in np.flatnonzero(playing):
                _direct(actors[place], trials[place], world.time)
            world.run(SAMPLE)
            rows = world._sim.table.rows[: len(trials)]
            upright &= rows["control"]["mode"] <= STEP
            counted = playing & upright & rows["physical"]
            before, soles = soles, _soles(rows)
            skate = np.nan_to_num(np.linalg.norm(soles - before, axis=-1).min(-1)).sum(1) / SAMPLE
            for name, values in (_measure(rows) | {"skate": skate}).items():
                sums[name] += values * counted * SAMPLE
            for event in world.events:
                sums["bumps"][event.actor._slot] += (
                    event.kind in ("hit", "tripped") and upright[event.actor._slot]
                )
            lasted += (playing & upright) * SAMPLE
            solid += counted * SAMPLE
            recovered = (push_times + SETTLING < world.time) & (rows["control"]["calm"] > SETTLING)
            recovered &= rows["control"]["mode"] == FOLLOW
            recovered |= rows["shown"]["hips"][:, 2] > goals
            for place in np.flatnonzero(playing & (~upright | recovered | (seconds <= world.time))):
                playing[place] = False
                world.remove(actors[place])
    means = {name: total / np.maximum(solid, SAMPLE) for name, total in sums.items()}
    means["stepping"] = sums["stepping"] / seconds
    means["tripped"] = 1.0 * (sums["stumbling"] > 0)
    return {"fell": 1.0 * ~upright, "lost": np.where(upright, 0, 1 - lasted / seconds), **means}


def _spawn(world: World, trial: Trial, origin: Floats):
    actor = world.spawn(trial.person, origin + np.array([0, trial.floor, 0]))
    if trial.wound:
        actor.hit((0, 0, 0), trial.wound[0], damage=trial.wound[1])
    return actor


def _direct(actor, trial: Trial, time: float) -> None:
    for move in trial.moves:
        if time <= move.time < time + SAMPLE:
            actor.move(along(move.heading) * move.speed, facing=move.facing)
            if trial.path:
                actor.follow([actor.position() + np.array([x, 0, z]) for x, z in trial.path], move.speed)
    if trial.wind and time > 1:
        actor.push((trial.wind * SAMPLE * trial.person.ragdoll.mass, 0, 0), at="hips")
    if time >= trial.solid_time:
        actor._sim.make_physical(actor._slot)
    if time <= trial.push_time < time + SAMPLE:
        strength, heading = trial.push
        actor.push(along(heading) * strength * trial.person.ragdoll.mass)


def along(heading: float) -> Floats:
    return np.array([math.sin(heading), 0, math.cos(heading)])


def _soles(rows: Records) -> Floats:
    """The x and z of the heel and the toe of each foot, or NaN for one in the air. A roll keeps one still."""
    sole, feet = rows["rig"]["sole"], rows["control"]["parts"][:, FEET]
    ends = np.stack([np.stack([0 * sole[end], -sole["depth"], sole[end]], -1) for end in ("heel", "edge")], 1)
    places = feet["position"][:, :, None] + quaternions.rotate(feet["rotation"][:, :, None], ends[:, None])
    return np.where(rows["control"]["touching"][..., None, None], places[..., ::2], np.nan)


def _measure(rows: Records) -> Measures:
    control, animation, rig = rows["control"], rows["animation"], rows["rig"]
    parts, feet = control["parts"], animation["feet"]
    following = control["mode"] == FOLLOW
    lag = (control["velocity"] - animation["intent"]["wanted_velocity"])[:, [0, 2]]
    knees = 2 * np.arccos(np.abs(parts["local"][:, SHINS, 3]).clip(max=1))
    clip_knees = 2 * np.arccos((feet["animated_reach"] / (rig["thigh"] + rig["shin"])[:, None]).clip(max=1))
    turn = quaternions.multiply(parts["rotation"][:, FEET], quaternions.inverse(feet["rotation"]))
    astray = quaternions.multiply(parts["local"], quaternions.inverse(parts["posed"]))
    trunk = quaternions.rotate(parts["rotation"][:, [PELVIS, CHEST]], (0, 1, 0))
    stray = np.linalg.norm(feet["offset"][..., [0, 2]], axis=-1)
    across = quaternions.rotate(parts["rotation"][:, PELVIS], (1, 0, 0))
    apart = ((parts["position"][:, SHINS[0]] - parts["position"][:, SHINS[1]]) * across).sum(1)
    unturned = (animation["intent"]["wanted_heading"] - animation["heading"] + math.pi) % math.tau - math.pi
    between_feet = np.linalg.norm(parts["centre"][:, FEET[0]] - parts["centre"][:, FEET[1]], axis=1)
    return {
        "stepping": 1.0 * ~following,
        "stumbling": 1.0 * control["stumbling"],
        "upset": control["upset"],
        "peril": control["upset"].clip(0, 0.6) ** 2,
        "lag": np.linalg.norm(lag, axis=1),
        "disobedience": np.linalg.norm((control["velocity"] - rows["command"])[:, [0, 2]], axis=1)
        + 0.5 * np.abs(unturned),
        "pose": np.linalg.norm(quaternions.to_rotation_vector(astray), axis=-1).mean(1),
        "knee": np.abs(knees - clip_knees).mean(1),
        "foot_turn": np.linalg.norm(quaternions.to_rotation_vector(turn), axis=-1).mean(1),
        "lift": np.abs(parts["position"][:, FEET, 1] - (feet["animated_ankle"] + feet["floor"])[..., 1]).mean(
            1
        ),
        "stray": stray.mean(1) * following,
        "tilt": np.hypot(trunk[..., 0], trunk[..., 2]).mean(1),
        "wobble": np.linalg.norm(parts["spin"][:, PELVIS] - parts["posed_spin"][:, PELVIS], axis=1),
        "bounce": np.abs(control["velocity"][:, 1] - animation["velocity"][:, 1]),
        "rhythm": np.abs(animation["hurry"] - 1),
        "scuff": (control["touching"] * (np.abs(feet["progress"] - 0.5) < 0.3) * ~feet["planted"]).sum(1),
        "crossing": np.maximum(0.09 * rig["size"] - apart, 0) + (0.1 * rig["size"] - between_feet).clip(0),
    }
