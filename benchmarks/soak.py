"""Runs the 5,000 of crowd.py under random shoves, and watches memory, NaN and the ground.

python benchmarks/soak.py [MINUTES]
"""

import sys
from collections import Counter

import numpy as np
import psutil
from plaza import Plaza

import pratfall as pf

CHECK_TICKS, LEAK = 30, 0.03  # between looks at every joint; share by which memory may grow after a minute
TOE_DIP = 0.03  # m, since the far tier's loops have no foot IK


def main(minutes: int = 10) -> None:
    plaza, events, memory, lowest = Plaza(pf.people(200), 5000), Counter(), [], np.inf
    toes = np.strings.endswith(pf.Crowd.bones, "Toes")
    for minute in range(1, minutes + 1):
        for tick in range(3600):
            plaza.direct()
            plaza.world.step()
            events.update(event.kind for event in plaza.world.events)
            if tick % CHECK_TICKS == 0:
                if not np.isfinite(joints := plaza.crowd.joints()).all():
                    raise SystemExit(f"NaN at {plaza.world.time:.2f} s")
                heights = np.where(toes, joints[..., 1] + TOE_DIP, joints[..., 1])
                for member in np.flatnonzero(heights.min(1) < 0).tolist():
                    actor, bone = plaza.crowd[member], pf.Crowd.bones[heights[member].argmin()]
                    depth = actor.position(bone)[1]
                    print(f"{plaza.world.time:.1f} s: {actor.tier}, {actor.state}, {bone} at {depth:.3f} m")
                lowest = np.minimum(lowest, [joints[:, toes, 1].min(), joints[:, ~toes, 1].min()])
        memory.append(psutil.Process().memory_info().rss / 1e6)
        print(f"{minute:2} min: {memory[-1]:.0f} MB, lowest toe, other joint {lowest.round(3)} m")
    print(f"{dict(events)}\nState hash: {plaza.world.state_hash()}")
    if (lowest < (-TOE_DIP, 0)).any() or memory[-1] > memory[0] * (1 + LEAK):
        raise SystemExit("a joint went under the ground, or memory grew")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
