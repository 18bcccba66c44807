"""Time and memory at ten times a usual size, over those at that size: `python benchmarks/growth.py [WORD]`.

Memory is the peak of what Python and numpy allocate. It needs the test extra.
"""

import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from makers import biped, glb, mmd_bone, pmx, rigged, saved, skinned, strand, vmd

import pratfall as pf
from pratfall.batch.planner import plan
from pratfall.formats.bvh_writer import write_bvh
from pratfall.motion.gait.clips import perform

Work = Callable[[], object]


def grid(triangles: int) -> tuple[np.ndarray, np.ndarray]:
    """Rolling ground, a metre across."""
    side = round((triangles / 2) ** 0.5) + 1
    x, z = np.indices((side, side)).reshape(2, -1) / side
    corners = np.arange(side * side).reshape(side, side)[:-1, :-1].reshape(-1, 1)
    faces = corners + np.array([0, 1, side, 1, side + 1, side])
    return np.column_stack([x, 0.01 * np.sin(9 * x + 7 * z), z]), faces.reshape(-1, 3)


def converting(file: Path) -> Work:
    return lambda: pf.load(file).save(file.with_name("out.glb"), clips=False)


def gltf_triangles(folder: Path, count: int) -> Work:
    stage = skinned(biped())
    copies = count // sum(len(mesh.triangles) for mesh in stage.shapes[0])
    return converting(glb(folder / "in.glb", replace(stage, shapes=(stage.shapes[0] * copies,))))


def gltf_bones(folder: Path, count: int) -> Work:
    hair = [strand(10, (0, 1.6, -0.1), (0, -0.03, 0), 0.01, "head", f"hair{k}_") for k in range(count // 10)]
    return converting(rigged(folder / "in.glb", biped() + [row for lock in hair for row in lock], str))


def pmx_triangles(folder: Path, count: int) -> Work:
    points, faces = grid(count)
    bones = [mmd_bone("root", (0, 0, 0)), mmd_bone("tip", (10, 0, 0), 0)]
    vertices = [(10 * point, 0, 1, 1 - point[0]) for point in points]
    return converting(saved(folder / "in.pmx", pmx(bones, vertices, faces.tolist(), index="i")))


def obj_triangles(folder: Path, count: int) -> Work:
    points, faces = grid(count)
    lines = [f"v {x} {y} {z}\n" for x, y, z in points] + [f"f {a} {b} {c}\n" for a, b, c in faces + 1]
    return partial(pf.inspect_file, saved(folder / "in.obj", "".join(lines)))


def vmd_keys(folder: Path, count: int) -> Work:
    keys = [(f"bone{k % 50}", k // 50, (0, 0, 0), (0, 0.001 * k, 0)) for k in range(count)]
    return partial(pf.load_motion, saved(folder / "in.vmd", vmd(keys)))


def bvh_seconds(folder: Path, count: int) -> Work:
    write_bvh(perform("walk", [[count, 1.2]], frozenset()), folder / "in.bvh")
    return partial(pf.build_motion, folder / "in.bvh", folder / "out.pfmotion")


def scene_props_and_events(folder: Path, count: int) -> Work:
    prop = "[[props]]\nat = [{}, 0, {}]\nsize = [1, 1, 1]\n"
    event = '[[events]]\ntime = 0.05\nactor = "a"\ndo = "express"\nexpression = "happy"\n'
    rows = [prop.format(3 + 2 * (k % 100), 2 * (k // 100)) + event for k in range(count)]
    return partial(
        pf.run_scene, saved(folder / "in.toml", 'seconds = 0.1\nactors = [{name = "a"}]\n' + "".join(rows))
    )


def batch_jobs(folder: Path, count: int) -> Work:
    return partial(plan, saved(folder / "in.toml", f'[[scenes]]\nname = "a"\ndemo = "bus"\ncount = {count}'))


def scenery_triangles(folder: Path, count: int) -> Work:
    (points, faces), person = grid(count), pf.person(1)

    def work() -> None:
        with pf.World(ground=None) as world:
            world.add_mesh(points * (count**0.5, 10, count**0.5), faces)
            world.spawn(person, (5, 0.1, 5))
            world.step()

    return work


def take_seconds(folder: Path, count: int) -> Work:
    people = pf.people(4)

    def work() -> None:
        with pf.World() as world:
            world.spawn_crowd(people, [(2 * k, 0, 0) for k in range(4)]).move((0, 0, 1.2))
            take = world.record()
            world.run(count)
        take.save(folder / "out.glb")

    return work


def snapshot_people(folder: Path, count: int) -> Work:
    people = pf.people(4)

    def work() -> None:
        with pf.World() as world:
            world.spawn_crowd(people, [(2 * (k % 100), 0, k // 50) for k in range(count)], tier="mid")
            world.step()
            pf.Snapshot.from_bytes(world.snapshot().to_bytes())

    return work


USUAL = {
    gltf_triangles: 50_000,
    gltf_bones: 200,
    pmx_triangles: 50_000,
    obj_triangles: 30_000,
    vmd_keys: 20_000,
    bvh_seconds: 30,
    scene_props_and_events: 300,
    batch_jobs: 200,
    scenery_triangles: 100_000,
    take_seconds: 10,
    snapshot_people: 300,
}


def cost(work: Work) -> np.ndarray:
    """Seconds and MB. The first run also loads the kernels."""
    times = []
    for _ in range(3):
        began = time.process_time()
        work()
        times.append(time.process_time() - began)
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return np.array([min(times), peak / 1e6])


if __name__ == "__main__":
    for case, size in USUAL.items():
        if "".join(sys.argv[1:]) in case.__name__:
            with tempfile.TemporaryDirectory() as scratch:
                usual, large = (cost(case(Path(scratch), size * times)) for times in (1, 10))
            slower, larger = large / usual
            costs = f"{usual[0]:.2f} s × {slower:.1f}; {usual[1]:.0f} MB × {larger:.1f}"
            print(f"{case.__name__} {size:,}: {costs}", flush=True)
