"""One job of a training run: some bodies follow a policy, with noise, for a few seconds."""

import io
import math
from functools import cache

import numpy as np
from msgspec import Struct

from pratfall.character import Character, load
from pratfall.formats.policy import decode_policy
from pratfall.model.recording import TICK_RATE
from pratfall.model.tracking import ACTION_COUNT
from pratfall.motion.database import Database
from pratfall.motion.frames import FRAME
from pratfall.training.bodies import usual_cast
from pratfall.training.episodes import Episodes

BODIES, STEPS = 48, 250  # shorter than an episode, so none times out
CLIPS, LONGEST_CLIP = 16, 5 * TICK_RATE  # that a job has to play; frames


class Rollout(Struct):
    policy: bytes
    noise: list[float]  # each action's standard deviation
    motion: str | None
    pushes: tuple[float, float]
    clips: list[bytes]  # the frames of each
    models: list[str]  # files, which take the place of half the usual bodies


def some_clips(database: Database, random: np.random.Generator) -> list[bytes]:
    """Whole clips, or stretches of long ones, which are picked more often."""
    counts = np.array([clip.count for clip in database.clips])
    chances, found = np.sqrt(counts.clip(LONGEST_CLIP)), []
    for index in random.choice(len(counts), CLIPS, p=chances / chances.sum()):
        count = min(counts[index], LONGEST_CLIP)
        first = database.clips[index].first + random.integers(counts[index] - count + 1)
        frames = database.motions.frames[first : first + count].copy()
        frames["features"] /= database.motions.scales
        frames["remaining"] = np.arange(count)[::-1]
        found.append(frames.tobytes())
    return found


@cache
def _cast(*models: str) -> tuple[Character, ...]:
    own = tuple(map(load, models))
    return usual_cast() + own * math.ceil(len(usual_cast()) / max(len(own), 1))


def roll_out(rollout: Rollout, seed: int) -> bytes:
    """Arrays by step and body as an `.npz`. The observations have a further row, for the end."""
    policy, random = decode_policy(rollout.policy), np.random.default_rng(seed)
    clips = [np.frombuffer(each, FRAME) for each in rollout.clips]
    episodes = Episodes(BODIES, random, _cast(*rollout.models), rollout.motion, rollout.pushes, clips)
    noises = random.standard_normal((STEPS, BODIES, ACTION_COUNT), np.float32) * np.array(
        rollout.noise, np.float32
    )
    seen, rows = [], []
    with episodes.world:
        for noise in noises:
            observations, secrets = episodes.observations()
            seen.append(np.hstack([observations, secrets]))
            actions = policy.outputs(observations) + noise
            result = episodes.step(actions)
            rows.append((actions, result.rewards, result.fell))
            episodes.restart(np.flatnonzero(result.fell).tolist())
        seen.append(np.hstack(episodes.observations()))
    names, columns = ("actions", "rewards", "fell"), zip(*rows, strict=True)
    arrays = dict(zip(names, map(np.array, columns), strict=True))
    np.savez(file := io.BytesIO(), allow_pickle=False, observations=np.array(seen), **arrays)
    return file.getvalue()
