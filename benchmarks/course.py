"""How closely kinematic actors keep to a 60 s course of starts, stops, turns, back and side steps, and runs.

    python benchmarks/course.py [DATABASE] [--save FOLDER]

The wanted path is the wanted velocity summed from the start, so no error is ever forgiven.
"""

import argparse
import math
from pathlib import Path

import numpy as np

import pratfall as pf

HEIGHTS = (1.5, 1.78, 2.0)
WALKING = 1.9  # m/s
# Seconds, speed (m/s), then the direction of travel and the facing, in degrees.
COURSE = [
    *[(1, 0, 0, 0), (5, 1.3, 0, 0), (3, 0, 0, 0), (4, 0.8, 0, 0), (4, 1.3, 90, 90), (4, 1.3, 270, 270)],
    *[(3, 0, 270, 270), (4, 0.8, 90, 270), (2, 0, 270, 270), (4, 0.8, 0, 270), (4, 1.6, 270, 270)],
    *[
        (5, 2.5, 270, 270),
        (4, 3.5, 270, 270),
        (4, 3.5, 180, 180),
        (3, 1.3, 180, 180),
        (3, 1.3, 0, 0),
        (3, 0, 0, 0),
    ],
]


def skate(toes: np.ndarray, counted: np.ndarray) -> float:
    """Level speed of `toes` (tick, side, 3) at 20 Hz, weighted from 1 on the floor to 0 at 2.5 cm up."""
    toes, counted = toes[::3], counted[::3][1:]
    heights = (toes[1:, :, 1] - np.percentile(toes[1:][counted][..., 1], 10, axis=0)).clip(0, 1)
    speeds = np.linalg.norm(np.diff(toes[..., ::2], axis=0), axis=-1) * 20
    return float((speeds * (2 - 2 ** (heights / 0.025)).clip(0, 1))[counted].mean())


def run_course(motion: Path | None, height: float, take_file: Path | None = None) -> dict[str, float]:
    with pf.World(motion=motion) as world:
        actor, picks, toes = world.spawn(pf.person(1, height=height), tier="mid"), [], []
        take, start = world.record(), actor.pick.position
        for seconds, speed, travel, facing in COURSE:
            way = math.radians(travel)
            actor.move((speed * math.sin(way), 0, speed * math.cos(way)), facing=math.radians(facing))
            for _ in range(seconds * 60):
                world.step()
                picks.append(actor.pick)
                toes.append([actor.position("leftToes"), actor.position("rightToes")])
    if take_file:
        take.save(take_file)
    velocities = np.array([pick.wanted_velocity for pick in picks])
    wanted = start + (np.cumsum(velocities, 0) - velocities / 2) / 60
    speeds = np.linalg.norm(velocities, axis=1)
    return {
        "distance_cm": 100 * np.linalg.norm([pick.position for pick in picks] - wanted, axis=1).mean(),
        "facing_degrees": np.degrees(
            np.mean([abs(math.remainder(p.facing - p.wanted_facing, math.tau)) for p in picks])
        ),
        "skate_cm_s": 100 * skate(np.array(toes), (speeds > 0.3) & (speeds < WALKING)),
        "jumps_a_second": sum(pick.reason in ("better match", "clip ended") for pick in picks) / 60,
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("database", type=Path, nargs="?")
    parser.add_argument("--save", type=Path, help="a folder for the takes")
    given = parser.parse_args()
    for each in HEIGHTS:
        figures = run_course(given.database, each, given.save and given.save / f"course-{each}.glb")
        print(f"{each:.2f} m:", ", ".join(f"{name} {value:.1f}" for name, value in figures.items()))
