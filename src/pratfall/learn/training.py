"""A training run: rounds of rollouts by the batch runner's workers, each followed by an update."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
import torch
from msgspec.structs import replace
from safetensors.numpy import load

from pratfall import progress
from pratfall.batch.processes import Runner
from pratfall.batch.schema import Job
from pratfall.errors import PratfallError
from pratfall.formats.policy import encode_onnx, encode_policy
from pratfall.learn.checkpoints import Round, Run, read_checkpoint, save_checkpoint
from pratfall.learn.curve import save_curve
from pratfall.learn.learner import Learner
from pratfall.learn.old_runs import old_policy
from pratfall.learn.recipes import RECIPES, scheduled
from pratfall.maths.arrays import Floats
from pratfall.model.policy import Policy
from pratfall.motion.database import Database
from pratfall.motion.database_file import open_database
from pratfall.storage import replacing
from pratfall.training.played_clips import some_clips
from pratfall.training.rollouts import Rollout
from pratfall.training.tracking_rewards import STEP_TIME

FILES = CHECKPOINT, NETWORKS, POLICY, ONNX, CURVE = (
    *("checkpoint.safetensors", "networks.safetensors"),
    *("policy.safetensors", "policy.onnx", "curve.png"),
)
PUBLISHING_ROUNDS = 20  # rounds between writings of the policy, the networks and the curve
RECENT_ROUNDS = 20  # the last rounds, over which the report's figures are averaged
KEPT_ROUNDS = 400  # the most rounds of history that the NETWORKS file keeps


class Plan(NamedTuple):
    steps: int
    seed: int
    motion: Path | None
    clips: Path | None
    models: list[Path]
    start: Path | None
    rollouts: int
    skill: str


def train(folder: Path, plan: Plan, workers: AbstractContextManager[Runner]) -> dict[str, Any]:
    torch.set_num_threads(1)  # the last bits of a sum depend on how many threads share it
    torch.manual_seed(_seed(plan.seed, 0))
    learner, clips = Learner(plan.skill), open_database(plan.clips) if plan.clips else None
    matched, played = (each.name if each else None for each in (plan.motion, plan.clips))
    run = Run(plan.seed, matched, played, [each.name for each in plan.models], plan.skill)
    if (path := folder / CHECKPOINT).exists():
        stored, state = read_checkpoint(path, learner.state())
        if stored.version == 1:
            _save_policy(folder, old_policy(path, stored, state, plan.steps), stored)
            return _report(folder, stored, stored.steps)
        run = _resumed(path, stored, run)
        learner.restore(state)
    elif plan.start:
        earlier, networks = read_checkpoint(plan.start, learner.networks())
        if earlier.version == 1:
            raise PratfallError(f"{plan.start}: a tracking policy cannot start from a version 1 policy's run")
        run.rounds = earlier.rounds
        learner.start_from(networks)
    first, recipe = run.steps, RECIPES[plan.skill]
    task = progress.task("Learning", max(plan.steps - first, 1))
    with ThreadPoolExecutor(1) as waiter, workers as runner, task as advance:
        # The workers make the next round's rollouts while this process learns from the last.
        coming = None
        while run.steps < plan.steps:
            began, before = time.monotonic(), run.steps
            coming = coming or waiter.submit(
                _gathered, runner, _jobs(plan, before, learner.earlier_policy(), clips)
            )
            arrays = coming.result()
            if (after := before + arrays["fell"].size) < plan.steps:
                coming = waiter.submit(_gathered, runner, _jobs(plan, after, learner.policy(), clips))
            torch.manual_seed(_seed(plan.seed, before))
            learner.learn(arrays, scheduled(recipe.spreads, before), scheduled(recipe.divergences, before))
            scores = float(arrays["rewards"].mean()), float(arrays["fell"].mean()) * 60 / STEP_TIME
            figures = (round(each, 3) for each in (run.seconds + time.monotonic() - began, *scores))
            run.rounds.append(Round(after, *figures))
            save_checkpoint(path, run, learner.state())
            if len(run.rounds) % PUBLISHING_ROUNDS == 1:
                _publish(folder, learner, run)
            advance(run.steps - before)
    _publish(folder, learner, run)
    return _report(folder, run, first)


def _report(folder: Path, run: Run, first: int) -> dict[str, Any]:
    report: dict[str, Any] = {"steps": run.steps, "resumed_at": first, "seconds": round(run.seconds)}
    for name in ("reward", "survived" if run.version == 1 else "falls"):
        report[name] = round(fmean(getattr(each, name) for each in run.rounds[-RECENT_ROUNDS:]), 3)
    return report | {"files": [str(folder / name) for name in FILES if (folder / name).exists()]}


def _seed(*parts: int) -> int:
    """Each round's chance depends only on where it is in the run, so a resumed run is the same run."""
    return int(np.random.SeedSequence(parts).generate_state(1)[0])


def _resumed(path: Path, stored: Run, asked: Run) -> Run:
    if replace(stored, rounds=[]) != asked:
        raise PratfallError(
            f"{path}: this run has the seed {stored.seed}, {stored.motion or 'the default motion'},"
            f" {stored.clips or 'no clips'} and {', '.join(stored.models) or 'no models'}."
            " Give those to resume it, or another folder."
        )
    return stored


def _jobs(plan: Plan, steps: int, acting: Policy, clips: Database | None) -> list[Job]:
    policy, motion = encode_policy(acting), str(plan.motion.absolute()) if plan.motion else None
    recipe, jobs = RECIPES[plan.skill], []
    noise, hardness = (
        (recipe.noises * scheduled(recipe.spreads, steps)).tolist(),
        scheduled(recipe.hardness, steps),
    )
    for index in range(plan.rollouts):
        seed = _seed(plan.seed, steps, index + 1)
        played = some_clips(clips, np.random.default_rng(seed)) if clips else []
        rollout = Rollout(
            policy, noise, motion, hardness, played, [str(each.absolute()) for each in plan.models]
        )
        jobs.append(Job(f"rollout {index}", seed, {}, {}, rollout=rollout))
    return jobs


def _gathered(runner: Runner, jobs: list[Job]) -> dict[str, Floats]:
    """Their arrays side by side."""
    outcomes = {job.stem: outcome for job, outcome in runner(jobs)}
    if error := next((each.error for each in outcomes.values() if each.error), None):
        raise PratfallError(f"a rollout failed: {error}")
    files = [load(outcomes[job.stem].files[".safetensors"]) for job in jobs]
    return {name: np.concatenate([file[name] for file in files], axis=1) for name in files[0]}


def _publish(folder: Path, learner: Learner, run: Run) -> None:
    thinned = run.rounds[:: -(len(run.rounds) // KEPT_ROUNDS + 1)][::-1]
    save_checkpoint(folder / NETWORKS, replace(run, rounds=thinned), learner.networks())
    _save_policy(folder, learner.policy(averaged=True), run)


def _save_policy(folder: Path, policy: Policy, run: Run) -> None:
    for name, encode in ((POLICY, encode_policy), (ONNX, encode_onnx)):
        with replacing(folder / name) as scratch:
            scratch.write_bytes(encode(policy))
    save_curve(folder / CURVE, run.rounds)
