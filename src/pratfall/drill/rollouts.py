"""One job of a training run: some bodies follow a policy, with noise, for a few seconds."""

import io

import numpy as np
from msgspec import Struct

from pratfall.drill.episodes import Drill, usual_cast
from pratfall.formats.policy import decode_policy
from pratfall.model.policy import ACTION_COUNT

BODIES, STEPS = 32, 128  # shorter than an episode, so none times out


class Rollout(Struct):
    policy: bytes
    noise: list[float]  # each action's standard deviation
    motion: str | None


def roll_out(rollout: Rollout, seed: int) -> tuple[dict[str, float], bytes]:
    """A report, and arrays by step and body as an `.npz`. The senses have a further row, for the end."""
    policy, random, rows = decode_policy(rollout.policy), np.random.default_rng(seed), []
    drill = Drill(BODIES, random, usual_cast(), rollout.motion)
    with drill.world:
        for _ in range(STEPS):
            senses, authorities = drill.senses()
            actions = policy.outputs(senses) + random.normal(0, rollout.noise, (BODIES, ACTION_COUNT))
            result = drill.step(actions)
            drill.restart(np.flatnonzero(result.fell).tolist())
            rows.append((senses, authorities, actions.astype(np.float32), result.rewards, result.fell))
        names, columns = ("senses", "authorities", "actions", "rewards", "fell"), zip(*rows, strict=True)
        arrays = dict(zip(names, map(np.array, columns), strict=True))
        arrays["senses"] = np.concatenate([arrays["senses"], drill.senses()[0][None]])
    np.savez(file := io.BytesIO(), allow_pickle=False, **arrays)
    return {"pushes": drill.pushes_given}, file.getvalue()
