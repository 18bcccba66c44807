"""People in Rapier under Node: their cost beside its own step or, given a count, how so many balance."""

import statistics
import sys
import tempfile
from pathlib import Path

import pratfall as pf

sys.path.append(str(Path(__file__).parents[1] / "tools"))
from web_trials import Trials

SEED, ROUNDS = 21, 3  # the settings were chosen on other people


def report_cost(trials: Trials, file: Path) -> None:
    kinds = {
        "near": {},
        "near, given a floor": {"floor": 0},
        "mid": {"tier": "mid"},
        "mid, given a floor": {"tier": "mid", "floor": 0},
    }
    results = trials.run_all([("cost", file, options) for _ in range(ROUNDS) for options in kinds.values()])
    peer = statistics.median(each["engine"] for each in results[:: len(kinds)])
    print(f"Rapier's step: {peer:.0f} µs a ragdoll")
    for place, kind in enumerate(kinds):
        whole = statistics.median(each["whole"] for each in results[place :: len(kinds)])
        print(f"{kind}: {whole:.0f} µs a tick, {whole / peer:.2f} times that")


def report_balance(trials: Trials, files: list[Path]) -> None:
    def each(name: str, **options: object) -> list:
        turned = ({"bearing": place, "mirror": (-1) ** place} for place in range(len(files)))
        return trials.run_all([(name, file, options | way) for file, way in zip(files, turned, strict=True)])

    stood = each("stand")
    stayed, creep = sum("fell" not in r["events"] for r in stood), max(r["drift"] for r in stood)
    print(f"stand 30 s: {stayed}; feet creep up to {creep:.3f} m")
    for options in ({"impulse": 45}, {"impulse": 70}, {"impulse": 70, "speed": 1.2}):
        survived = [sum(push["up"] for push in pushes) for pushes in each("pushes", **options)]
        print(f"pushed, {options}: {sum(survived)} of {12 * len(files)}, and at least {min(survived)} of 12")
    for assist in (0, 1):
        walked = each("course", assist=assist)
        stayed, stumbles = sum(not r["fell"] for r in walked), sum(r["stumbles"] for r in walked)
        print(f"course, assist {assist}: {stayed}, with {stumbles} stumbles")
    limp, felled = each("limp"), each("rise")
    print(f"limp: {sum(r['asleep'] for r in limp)} asleep within {max(r['settled'] for r in limp):.1f} s")
    bend, skew = min(r["leastBend"] for r in limp), max(r["mostSkew"] for r in limp)
    print(f"least bend of a hinge: {bend:.1f}°; most skew {skew:.1f}°")
    up = [r["time"] for r in felled if r["events"].count("fell") == 1 and "got_up" in r["events"]]
    print(f"felled: {len(up)} get up and stay up, within {max(up):.1f} s")


if __name__ == "__main__":
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 0
    with tempfile.TemporaryDirectory() as scratch:
        trials, files = Trials(Path(scratch)), [Path(scratch, f"{k}.glb") for k in range(count or 1)]
        for person, file in zip(pf.people(len(files), SEED), files, strict=True):
            person.save(file, lods=[2])
        report_balance(trials, files) if count else report_cost(trials, files[0])
