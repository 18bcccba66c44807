"""A walking character's whole tick, physical and kinematic, beside a bare Box3D step of the same bodies.

    python benchmarks/tick.py [ACTORS]

Two equal physical worlds and a kinematic one run turn about. In the twin, only the engine's step is timed.
"""

import sys
from time import perf_counter

import numpy as np

import pratfall as pf

WARM_UP, TICKS = 3.0, 600  # s; ticks timed


def walking_world(cast: list[pf.Character], tier: str = "near") -> pf.World:
    world = pf.World()
    for place, person in enumerate(cast):
        world.spawn(person, (3 * place, 0, 0), tier=tier).move((0, 0, 1.0 + 0.5 * place / len(cast)))
    world.run(WARM_UP)
    return world


def time_engine(world: pf.World, times: list[float]) -> None:
    physics = world._troupe.physics
    advance = physics.advance

    def timed() -> None:
        began = perf_counter()
        advance()
        times.append(perf_counter() - began)

    physics.advance = timed


def main(count: int = 50) -> None:
    cast, whole, kinematic, bare = pf.people(count), [], [], []
    with walking_world(cast) as world, walking_world(cast) as twin, walking_world(cast, "mid") as mid:
        time_engine(twin, bare)
        for _ in range(TICKS):
            for timed, times in ((world, whole), (mid, kinematic)):
                began = perf_counter()
                timed.step()
                times.append(perf_counter() - began)
            twin.step()
        walking = sum(actor.state == "moving" for actor in world.actors)
        print(f"{walking} of {count} walking; state hashes {world.state_hash()} and {twin.state_hash()}")
    for name, times in (("bare Box3D step", bare), ("physical tick", whole), ("kinematic tick", kinematic)):
        mean = np.mean(times)
        print(f"{name:16} {mean / count * 1e6:6.1f} µs an actor, ratio {mean / np.mean(bare):.2f}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
