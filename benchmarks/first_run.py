"""Times a first run, from an empty cache, here and in another checkout. Run it on a quiet machine.

python benchmarks/first_run.py [OTHER_CHECKOUT [ITS_PYTHON]]

Memory is the most that a run holds, and the most that it and the processes that it starts hold at once.
"""

import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

HERE = Path(__file__).parents[1]
PEOPLE = """
import statistics, time
import pratfall as pf
def seconds(seed):
    began = time.perf_counter()
    pf.person(seed).save("person.glb")
    return time.perf_counter() - began
seconds(0)
first, later = ([seconds(seed) for seed in seeds] for seeds in (range(1, 101), range(101, 131)))
print(*(f"{statistics.mean(part):.2f}" for part in (first[:40], first, later)), end="")
"""
TICK = """
import statistics, time
import pratfall as pf
with pf.World(seed=1, threads=1) as world:
    for place in range(60):
        actor = world.spawn(pf.person(place % 4), (2 * place, 0, 0), tier="near" if place < 20 else "mid")
        actor.move((0, 0, 1.2))
    world.run(1)
    ticks = []
    for _ in range(600):
        began = time.perf_counter()
        world.step()
        ticks.append(time.perf_counter() - began)
print(f"{1000 * statistics.median(ticks):.2f}", end="")
"""


def measured(command: list[str], checkout: Path, cache: str) -> tuple[float, str, str]:
    """Seconds, its memory, and what it prints."""
    environment = os.environ | {"PRATFALL_CACHE": cache, "PYTHONPATH": str(checkout.absolute() / "src")}
    began, alone, peak = time.perf_counter(), 0, 0
    with subprocess.Popen(command, cwd=cache, env=environment, stdout=subprocess.PIPE, text=True) as run:
        while run.poll() is None:
            with suppress(psutil.Error):
                own = psutil.Process(run.pid)
                sizes = [each.memory_info().rss / 1e6 for each in (own, *own.children(recursive=True))]
                alone, peak = max(alone, sizes[0]), max(peak, sum(sizes))
            time.sleep(0.25)
        if run.returncode:
            sys.exit(f"it failed in {checkout}")
        return time.perf_counter() - began, f"{alone:.0f} MB, or {peak:.0f} MB in all", run.communicate()[0]


def first_runs(checkout: Path, python: str) -> list[float]:
    example = re.findall(r"```python\n(.*?)```", (HERE / "README.md").read_text("utf-8"), re.DOTALL)[0]
    times = []
    for title, arguments, afterwards, program in (
        ("The README's example", ["-c", example], "ms a tick, of 20 near and 40 mid", TICK),
        ("pratfall demo", ["-m", "pratfall", "demo"], "s a person: the first 40, 100, the next 30", PEOPLE),
    ):
        with tempfile.TemporaryDirectory() as cache:
            seconds, memory, _ = measured([python, *arguments], checkout, cache)
            print(f"{checkout}: {title}: {seconds:.0f} s, {memory}", flush=True)
            print(f"  then {measured([python, '-c', program], checkout, cache)[2]} {afterwards}", flush=True)
            times.append(seconds)
    return times


if __name__ == "__main__":
    ours = first_runs(HERE, sys.executable)
    if len(sys.argv) > 1:
        theirs = first_runs(Path(sys.argv[1]), (*sys.argv[2:], sys.executable)[0])
        print("Shares of its times:", *(f"{a / b:.2f}" for a, b in zip(ours, theirs, strict=True)))
