"""One job of a training run: some bodies follow a policy, with noise, for a few seconds."""

import math
from functools import cache

import numpy as np
from msgspec import Struct
from safetensors.numpy import save

from pratfall.character import Character, load
from pratfall.formats.policy import decode_policy
from pratfall.maths.inference import infer_all, network_of
from pratfall.motion.database import Database
from pratfall.motion.database_file import open_database
from pratfall.motion.default_database import default_database
from pratfall.motion.frames import FRAME
from pratfall.training.bodies import PEOPLE, usual_cast
from pratfall.training.episodes import Episodes
from pratfall.training.falling_episodes import FallingEpisodes
from pratfall.training.played_clips import some_clips
from pratfall.training.retries import Retries
from pratfall.training.rising_episodes import RisingEpisodes
from pratfall.training.state import SECRET
from pratfall.training.tracking_episodes import PUSHES, TrackingEpisodes
from pratfall.training.twins import Twins

BODIES, STEPS = 96, 288
OWN_CLIPS = 8  # of the matcher's, which also go aside, that a job plays beside those that it is given
# The noise grows in a stagger and in a played clip, where small changes do little.
BOLDER = 2.0  # share by which it grows in a stagger, at FULL_ALARM
PLAYING_BOLDER = 0.6  # share by which it grows in a played clip
FULL_ALARM = 0.25  # m of alarm


class Rollout(Struct):
    policy: bytes
    noise: list[float]  # each action's standard deviation
    motion: str | None
    hardness: float  # from 0 to 1: the pushes grow with it, or the helper for getting up fades
    clips: list[bytes]  # the frames of each
    models: list[str]  # files, which take the place of half the usual bodies


@cache
def _cast(*models: str) -> tuple[Character, ...]:
    own = tuple(map(load, models))
    return usual_cast() + own * math.ceil(len(usual_cast()) / max(len(own), 1))


@cache
def _database(motion: str | None) -> Database:
    return default_database() if motion is None else open_database(motion)


def _episodes(rollout: Rollout, skill: str | None, random: np.random.Generator) -> Episodes:
    cast, database = _cast(*rollout.models), _database(rollout.motion)
    if skill == "falling":
        return FallingEpisodes(BODIES, random, cast, database)
    if skill == "rising":  # which depends far more on the build
        return RisingEpisodes(BODIES, random, cast + usual_cast()[PEOPLE:], database, 1 - rollout.hardness)
    pushes = PUSHES[0], PUSHES[0] + (PUSHES[1] - PUSHES[0]) * rollout.hardness
    clips = [
        np.frombuffer(each, FRAME) for each in (*rollout.clips, *some_clips(database, random, OWN_CLIPS))
    ]
    return TrackingEpisodes(BODIES, random, cast, database, pushes, clips)


def roll_out(rollout: Rollout, seed: int) -> bytes:
    """Arrays by step and body, as safetensors. The observations have a further row, for the end."""
    policy, random = decode_policy(rollout.policy), np.random.default_rng(seed)
    episodes = _episodes(rollout, policy.skill, random)
    inputs, outputs = episodes.skill.ends
    actions = random.standard_normal((STEPS, BODIES, outputs), np.float32)
    actions[:, 1::2] = -actions[:, ::2]
    arrays = {"actions": actions, "likelihoods": -np.square(actions).sum(2) / 2}
    actions *= np.array(rollout.noise, np.float32)
    seen = np.empty((STEPS + 1, BODIES, inputs + SECRET.itemsize // 4), np.float32)
    rewards, boldness = np.empty((2, STEPS, BODIES), np.float32)
    (fell, rose, cut), alarms = np.empty((3, STEPS, BODIES), bool), episodes.batch.actors["control"]["alarm"]
    retries, network = Retries(episodes, random), network_of(policy.weights, policy.biases)
    twins, means = Twins(episodes, random), np.empty_like(actions[0])
    playing = episodes.batch.actors["animation"]["whole"]["active"]
    for step in range(STEPS):
        np.concatenate(observed := episodes.observations(), axis=1, out=seen[step])
        infer_all(network, observed[0], means)
        boldness[step] = 1 + np.maximum(BOLDER * np.minimum(alarms / FULL_ALARM, 1), PLAYING_BOLDER * playing)
        actions[step] = means + actions[step] * boldness[step, :, None]
        rewards[step], _, fell[step], _, rose[step] = episodes.step(actions[step])
        rewards[step] += episodes.rows["bonus"]
        ended = fell[step] | rose[step]
        cut[step] = twins.after_step(ended | retries.after_step(fell[step], rose[step])) & ~ended
    np.concatenate(episodes.observations(), axis=1, out=seen[-1])
    arrays |= {"observations": seen, "boldness": boldness}
    return save(arrays | {"rewards": rewards, "fell": fell, "rose": rose, "cut": cut})
