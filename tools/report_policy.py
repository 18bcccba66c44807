"""Print the table of docs/learning.md: the balance controller without a policy, and with one.

python tools/report_policy.py [POLICY] [--people 24] [--seed 0] [--workers 2]
"""

import argparse
from dataclasses import replace
from functools import cache, partial
from multiprocessing import Pool
from pathlib import Path

import numpy as np
from balance_tuning.cases import HEADINGS
from balance_tuning.scoring import Measures, run_trials
from balance_tuning.trials import course, standing_push, walking_push
from balance_tuning.worlds import POLICY

import pratfall as pf
from pratfall.control.gains import default_gains

STRENGTHS = (0.6, 0.9, 1.2, 1.5, 1.8, 2.1, 2.4)  # N·s/kg
PATIENCE = 6.0  # s after a push, so that a fall which is only put off still counts
SHARES = (0.9, 0.75, 0.5)
LOOKS = {
    "pose": ("Joints from the pose, °", 180 / np.pi),
    "lag": ("Velocity from the wanted one, cm/s", 100),
    "skate": ("Foot skate, cm/s", 100),
}
JUDGED = 0.9  # N·s/kg, at which those are compared
CASES = [("course", 0.0), *((state, strength) for state in ("walking", "standing") for strength in STRENGTHS)]


@cache
def cast_of(people: int, seed: int) -> list[pf.Character]:
    return pf.people(people, seed)


def measure(people: int, seed: int, job: tuple[Path | bool, int]) -> Measures:
    policy, row = job
    (state, strength), cast, random = CASES[row], cast_of(people, seed), np.random.default_rng([seed, row])
    if state == "course":
        trials = [course(person, random, 60, aside=False) for person in cast]
    else:
        make = partial(walking_push, random=random) if state == "walking" else standing_push
        trials = [make(person, strength=strength, heading=way) for person in cast for way in HEADINGS]
        trials = [replace(trial, seconds=trial.push_time + PATIENCE) for trial in trials]
    POLICY.set(policy)
    return run_trials(trials, default_gains(), 0, seed)


def survived(staying: list[float], share: float) -> float:
    """The strength at which the share who stay up first drops to this, between the two measured."""
    curve = np.minimum.accumulate([1.0, *staying])
    return float(np.interp(-share, -curve, (0, *STRENGTHS)))


def report(policy: Path | None, people: int, seed: int, workers: int) -> None:
    jobs = [(each, row) for row in range(len(CASES)) for each in (False, policy or True)]
    with Pool(workers) as pool:
        runs = pool.map(partial(measure, people, seed), jobs, 1)
    pairs = dict(zip(CASES, zip(runs[::2], runs[1::2], strict=True), strict=True))
    print("| | Without | With | Change |\n|---|---|---|---|")
    for state in ("walking", "standing"):
        staying = [[1 - pairs[state, each][side]["fell"].mean() for each in STRENGTHS] for side in (0, 1)]
        for share in SHARES:
            _row(f"N·s/kg that {share:.0%} survive, {state}", [survived(each, share) for each in staying], 2)
        for strength, shares in zip(STRENGTHS, np.transpose(staying), strict=True):
            _row(f"Stay up, {state}, at {strength} N·s/kg, %", 100 * shares, 1)
    for case, where in ((CASES[0], "on a course"), (("walking", JUDGED), f"pushed with {JUDGED} N·s/kg")):
        both = sum(run["fell"] for run in pairs[case]) == 0
        for name, (title, unit) in LOOKS.items():
            _row(f"{title}, {where}", [unit * run[name][both].mean() for run in pairs[case]], 1)


def _row(title: str, pair, digits: int) -> None:
    change = f"{pair[1] / pair[0] - 1:+.0%}" if pair[0] else ""
    print(f"| {title} | {pair[0]:.{digits}f} | {pair[1]:.{digits}f} | {change} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("policy", type=Path, nargs="?", help="by default, the one that ships")
    for option, usual in (("people", 24), ("seed", 0), ("workers", 2)):
        parser.add_argument(f"--{option}", type=int, default=usual)
    report(**vars(parser.parse_args()))
