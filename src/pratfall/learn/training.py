"""A training run: rounds of rollouts by the batch runner's workers, each followed by an update."""

import io
import time
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import numpy as np
import torch
from stable_baselines3.common.utils import set_random_seed

from pratfall import progress
from pratfall.batch.processes import Runner
from pratfall.batch.schema import Job
from pratfall.drill.rollouts import Rollout
from pratfall.errors import PratfallError
from pratfall.formats.policy import encode_onnx, encode_policy
from pratfall.learn.checkpoints import Round, Run, read_checkpoint, save_checkpoint
from pratfall.learn.curve import save_curve
from pratfall.learn.learner import Learner
from pratfall.maths.arrays import Floats
from pratfall.storage import replacing

FILES = CHECKPOINT, POLICY, ONNX, CURVE = (
    "checkpoint.safetensors",
    "policy.safetensors",
    "policy.onnx",
    "curve.png",
)
PUBLISHING_ROUNDS, RECENT_ROUNDS = 20, 20


def train(
    folder: Path,
    steps: int,
    seed: int,
    motion: Path | None,
    rollouts: int,
    workers: AbstractContextManager[Runner],
) -> dict[str, Any]:
    torch.set_num_threads(1)  # the last bits of a sum depend on how many threads share it
    set_random_seed(_seed(seed, 0))
    learner = Learner(rollouts)
    run = _resumed(folder / CHECKPOINT, learner, Run(seed, motion.name if motion else None))
    first, database = run.steps, str(motion.absolute()) if motion else None
    with workers as runner, progress.task("Learning", max(steps - first, 1)) as advance:
        while run.steps < steps:
            began, before = time.monotonic(), run.steps
            rollout = Rollout(encode_policy(learner.policy), learner.noise, database)
            jobs = [
                Job(f"rollout {k}", _seed(seed, before, k + 1), {}, {}, rollout=rollout)
                for k in range(rollouts)
            ]
            arrays, pushes = _gathered(runner, jobs)
            set_random_seed(_seed(seed, before))
            learner.learn(arrays, before / steps)
            scores = float(arrays["rewards"].mean()), 1 - int(arrays["fell"].sum()) / pushes
            seconds = run.seconds + time.monotonic() - began
            run.rounds.append(
                Round(before + arrays["fell"].size, *(round(each, 4) for each in (seconds, *scores)))
            )
            save_checkpoint(folder / CHECKPOINT, run, learner.state())
            if len(run.rounds) % PUBLISHING_ROUNDS == 1:
                _publish(folder, learner, run)
            advance(run.steps - before)
    _publish(folder, learner, run)
    reward, survived = (
        np.mean([(each.reward, each.survived) for each in run.rounds[-RECENT_ROUNDS:]], 0).round(3).tolist()
    )
    figures = {"steps": run.steps, "resumed_at": first, "seconds": round(run.seconds), "reward": reward}
    return figures | {"survived": survived, "files": [str(folder / name) for name in FILES]}


def _seed(*parts: int) -> int:
    """Each round's chance depends only on where it is in the run, so a resumed run is the same run."""
    return int(np.random.SeedSequence(parts).generate_state(1)[0])


def _resumed(path: Path, learner: Learner, asked: Run) -> Run:
    if not path.exists():
        return asked
    run, state = read_checkpoint(path, learner.state())
    if (run.seed, run.motion) != (asked.seed, asked.motion):
        raise PratfallError(
            f"{path}: this run has the seed {run.seed} and {run.motion or 'the default motion'}."
            " Give those to resume it, or another folder."
        )
    learner.restore(state)
    return run


def _gathered(runner: Runner, jobs: list[Job]) -> tuple[dict[str, Floats], int]:
    """Their arrays side by side, and the number of pushes."""
    outcomes = {job.stem: outcome for job, outcome in runner(jobs)}
    if error := next((each.error for each in outcomes.values() if each.error), None):
        raise PratfallError(f"a rollout failed: {error}")
    files = [np.load(io.BytesIO(outcomes[job.stem].files[".npz"]), allow_pickle=False) for job in jobs]
    arrays = {name: np.concatenate([file[name] for file in files], axis=1) for name in files[0]}
    return arrays, sum(each.report["pushes"] for each in outcomes.values())


def _publish(folder: Path, learner: Learner, run: Run) -> None:
    for name, encode in ((POLICY, encode_policy), (ONNX, encode_onnx)):
        with replacing(folder / name) as scratch:
            scratch.write_bytes(encode(learner.policy))
    save_curve(folder / CURVE, run.rounds)
