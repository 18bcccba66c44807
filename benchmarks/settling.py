"""How soon 50 varied people fall asleep when dropped limp from 1 m and pushed, in simulated time.

python benchmarks/settling.py [SEED...]
"""

import sys

import numpy as np

import pratfall as pf
from pratfall.maths.quaternions import to_rotation_vector
from pratfall.model.humanoid import POSE_BONES
from pratfall.model.recording import TICK

LONGEST = 10.0  # s


def settle(seed: int) -> str:
    random = np.random.default_rng(seed)
    with pf.World(seed) as world:
        for place, person in enumerate(pf.people(50, seed)):
            actor, angle = world.spawn(person, (8 * place, 1, 0)), random.uniform(0, 2 * np.pi)
            actor.go_limp()
            actor.push(random.uniform(20, 120) * np.array([np.sin(angle), 0, np.cos(angle)]))
        take, last_awake = world.record(), np.zeros(50)
        while world.time < LONGEST:
            world.step()
            last_awake[[not actor.asleep for actor in world.actors]] = world.time + TICK
    bends = [
        (to_rotation_vector(performance.rotations[:, POSE_BONES.index(joint.name)]) @ joint.axis).min()
        for performance in take._recording().performances
        for joint in performance.figure.ragdoll.joints
        if joint.kind == "hinge"
    ]
    times = f"median {np.median(last_awake):.2f} s, last {last_awake.max():.2f} s"
    return f"seed {seed}: asleep in a {times}; straightest knee or elbow {np.degrees(min(bends)):+.1f}°"


if __name__ == "__main__":
    for argument in sys.argv[1:] or ["0"]:
        print(settle(int(argument)), flush=True)
