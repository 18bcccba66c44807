"""What a learned policy costs to run and to train: `python benchmarks/policy.py [POLICY]`.

It needs the test extra, Chromium, and `npm ci` in web/. docs/learning.md has the method.
"""

import shutil
import sys
import tempfile
from pathlib import Path
from statistics import median
from time import perf_counter

import numpy as np
import onnxruntime

import pratfall as pf
from pratfall.formats.policy import encode_onnx, read_policy
from pratfall.model.tracking import ACTION_COUNT, DECISION_TICKS, OBSERVATION_COUNT
from pratfall.sim.ragdolls.policy import OUR_POLICIES, run_policy
from pratfall.training.tracking_rewards import STEP_TIME

sys.path += [str(Path(__file__).parents[1] / folder) for folder in ("tools", "tests")]
from browsing import chromium, serving
from web_trials import WEB, Trials, bundle

PEOPLE, ROUNDS = 100, 50
IN_PAGE = """async (job) => {
    const bytes = async (path) => (await fetch(path)).arrayBuffer();
    return (await import("./jobs.js")).runJob(job, bytes);
}"""


def seconds(work) -> float:
    began = perf_counter()
    work()
    return perf_counter() - began


def report_python(file: Path, cast: list[pf.Character]) -> None:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    peer = onnxruntime.InferenceSession(encode_onnx(read_policy(file)), options)
    senses = {"senses": np.ones((len(cast) // DECISION_TICKS, OBSERVATION_COUNT), np.float32)}
    with pf.World(policy=file) as world:
        sim = world._sim
        for place, person in enumerate(cast):
            world.spawn(person, (5 * place, 0, 0)).move((0, 0, 1.3))
        world.run(2)

        def decide_for_all() -> None:
            for tick in range(DECISION_TICKS):
                run_policy(
                    0, 1, tick, sim.table.rows, sim.ragdolls.slots, sim.table.surroundings, sim.networks
                )

        rounds = [(seconds(decide_for_all), seconds(lambda: peer.run(None, senses))) for _ in range(ROUNDS)]
        ours, theirs = np.median(rounds, 0) / (len(cast), len(senses["senses"]))
        tick = median(seconds(world.step) for _ in range(20)) / len(cast)
    print(f"Python: {1e6 * ours:.1f} µs a decision, {ours / DECISION_TICKS / tick:.1%} of an actor's ticks")
    print(f"  ONNX Runtime, the network alone, in batches: {1e6 * theirs:.1f} µs; ratio {ours / theirs:.1f}")


def report_chromium(file: Path, person: pf.Character, folder: Path) -> None:
    person.save(folder / "person.glb", lods=[2])
    shutil.copy(file, folder / "policy")
    bundle(WEB / "trials/jobs.ts", folder / "jobs.js")
    trials = [("inference", "person.glb", {"policy": "policy"}), ("cost", "person.glb", {})] * 3
    job = {"motions": Trials(folder).motions.name, "trials": [list(each) for each in trials]}
    with serving(folder) as address, chromium() as browser:
        (page := browser.new_page()).goto(address)
        results = page.evaluate(IN_PAGE, job)
    ours, engine = median(results[::2]), median(each["engine"] for each in results[1::2])
    print(
        f"Chromium: {ours:.1f} µs a decision, {ours / DECISION_TICKS / engine:.1%} of Rapier's steps for it"
    )


def report_environment(cast: list[pf.Character], count: int = 96, steps: int = 200) -> None:
    env, actions = pf.balance_env(count, bodies=cast), np.zeros((count, ACTION_COUNT))
    env.reset(seed=0)
    env.step(actions)
    ours = seconds(lambda: [env.step(actions) for _ in range(steps)]) / steps
    with pf.World() as world:
        for place, person in enumerate(cast[:count]):
            world.spawn(person, (5 * place, 0, 0)).move((0, 0, 1.3))
        world.run(2)
        theirs = median(seconds(lambda: world.run(STEP_TIME)) for _ in range(20))
    print(f"Environment: {count / ours:.0f} steps a second, {theirs / ours:.1f} times as many as a world")


if __name__ == "__main__":
    policy, people = (
        Path(sys.argv[1]) if len(sys.argv) > 1 else OUR_POLICIES / "tracking.safetensors",
        pf.people(PEOPLE),
    )
    print(f"Size: {policy.stat().st_size / 1000:.0f} kB")
    report_python(policy, people)
    with tempfile.TemporaryDirectory() as scratch:
        report_chromium(policy, people[0], Path(scratch))
    report_environment(people)
