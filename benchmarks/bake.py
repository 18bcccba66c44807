"""Bakes and saves new looks in a row, and then changes outfits in a running world.

python benchmarks/bake.py [COUNT]
"""

import sys
import tempfile
from pathlib import Path
from time import perf_counter

import numpy as np

import pratfall as pf
from pratfall.bake.meshes import BUDGETS
from pratfall.maths.simplification import simplified
from pratfall.tailoring.stock import cloth_of
from pratfall.wardrobe.catalogue import catalogue

SAVED = 10  # one look in so many


def resident_megabytes() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * 4096 / 1e6


def spread(seconds: list[float]) -> str:
    return "median {:.1f} ms, 99th percentile {:.1f}, most {:.1f}".format(
        *np.percentile(seconds, [50, 99, 100]) * 1e3
    )


def bake_in_a_row(count: int, folder: Path) -> None:
    bakes, saves, memory = [], [], []
    for seed in range(1, count + 1):
        start = perf_counter()
        person = pf.person(seed)
        ((mesh, _), *_) = person._figure.lods()
        bakes.append(perf_counter() - start)
        if seed % SAVED == 0:
            person.save(folder / "person.glb", lods=[0, 1, 2])
            saves.append(perf_counter() - start - bakes[-1])
            memory.append(resident_megabytes())
    start = perf_counter()
    simplified(mesh.positions, mesh.triangles, BUDGETS[1:], mesh.weights)
    peer = perf_counter() - start
    print(f"bake  {spread(bakes)}")
    print(f"save  {spread(saves)}")
    print(f"The median bake takes {np.median(bakes) / peer:.2f} of the time to simplify one baked mesh.")
    print("MB by quarter:", *(f"{np.median(part):.0f}" for part in np.array_split(memory, 4)))


def change_while_running() -> None:
    calm, busy = [], []
    with pf.World() as world:
        actors = [world.spawn(person, (2 * place, 0, 0)) for place, person in enumerate(pf.people(20))]
        world.run(1)
        for actor, model in zip(actors, pf.people(20, seed=1), strict=True):
            for _ in range(30):
                start = perf_counter()
                world.step()
                calm.append(perf_counter() - start)
            start = perf_counter()
            baking = actor.dress(model.look.outfit)
            while not baking.done():
                world.step()
                busy.append(perf_counter() - start)
                start = perf_counter()
    print(f"tick of 20 actors  {spread(calm)}")
    print(f"  during a change  {spread(busy)}")


if __name__ == "__main__":
    for item in catalogue().values():
        cloth_of(item)
    pf.person(0)._figure.lods()
    with tempfile.TemporaryDirectory() as scratch:
        bake_in_a_row(int(sys.argv[1]) if len(sys.argv) > 1 else 1000, Path(scratch))
    change_while_running()
