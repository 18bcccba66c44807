"""Measure how physical actors move, with no helper, for the table in docs/balance.md.

python tools/report_tracking.py [--policy FILE] [--people 24] [--seed 0] [--only WORD]
                                [--clips FILE ...] [--models FILE ...]
"""

import argparse
import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import pratfall as pf
from pratfall.model.recording import GRAVITY, TICK, TICK_RATE

SPACING, WINDOW = 25.0, 12  # m between people; ticks over which a speed is taken
RISE, TREAD, STAIRS = 0.17, 0.3, 10  # m


@dataclass
class Setting:
    policy: Path | bool
    people: list[pf.Character]
    random: np.random.Generator
    clips: list[Path]
    models: list[Path]


class Group:
    """Some people side by side in one world, and who among them has fallen."""

    def __init__(self, setting: Setting, people: Sequence[pf.Character], spacing: float = SPACING) -> None:
        self.world = pf.World(int(setting.random.integers(2**31)), assist=0, policy=setting.policy)
        places = [(spacing * (k % 16 - 8), 0, spacing * 2 * (k // 16)) for k in range(len(people))]
        self.actors = [self.world.spawn(each, at) for each, at in zip(people, places, strict=True)]
        self.places, self.fallen = np.array(places, float), set()
        self.run(0.5)

    def run(self, seconds: float) -> None:
        self.world.run(seconds)
        self.fallen |= {event.actor for event in self.world.events if event.kind == "fell"}

    def hips(self, seconds: float) -> np.ndarray:
        """(tick, actor, axis), over so long."""
        rows = self.world._sim.table.rows["shown"]["hips"][: len(self.actors)]
        return np.array([self.run(TICK) or rows.copy() for _ in range(round(seconds * TICK_RATE))])

    def move(self, velocity: tuple[float, float, float]) -> None:
        for actor in self.actors:
            actor.move(velocity)

    @property
    def standing(self) -> np.ndarray:
        return np.array([actor not in self.fallen for actor in self.actors])


def response(setting: Setting) -> str:
    group, times = Group(setting, setting.people), []
    for way in (1, -1):
        before = group.hips(WINDOW / 2 * TICK)
        group.move((0, 0, 1.3 * way))
        along = np.concatenate([before, group.hips(4)])[..., 2] * way
        reached = (along[WINDOW:] - along[:-WINDOW]) / (WINDOW * TICK) >= 0.8 * 1.3
        times.append(np.median(np.where(reached.any(0) & group.standing, reached.argmax(0) * TICK, np.inf)))
    return "{:.2f} s from rest, and {:.2f} s to turn back".format(*times)


def stick(setting: Setting, seconds: int = 180) -> str:
    """Each person's stick jumps to a new place every 0.5 to 3 s."""
    group, random = Group(setting, setting.people, 100), setting.random
    due, lasted = np.zeros(len(group.actors)), np.zeros(len(group.actors))
    for time in np.arange(0, seconds, 0.1):
        for index in np.flatnonzero(due <= time):
            speed, heading = random.uniform(0, 4), random.uniform(0, math.tau)
            group.actors[index].move((speed * math.sin(heading), 0, speed * math.cos(heading)))
            due[index] = time + random.uniform(0.5, 3)
        group.run(0.1)
        lasted += 0.1 * group.standing
        if not group.standing.any():
            break
    between = lasted.sum() / max(len(group.fallen), 1)
    return f"{group.standing.mean():.0%} never fall; a fall every {between:.0f} s"


def running(setting: Setting, seconds: int = 60) -> str:
    group = Group(setting, setting.people)
    group.move((0, 0, 3.5))
    group.run(seconds - 2)
    hips = group.hips(2)
    speeds = (hips[-1, :, 2] - hips[0, :, 2])[group.standing] / 2
    return f"{group.standing.mean():.0%}, at {np.median(speeds) if len(speeds) else 0:.2f} m/s"


def pushed(speed: float, strength: float) -> Callable[[Setting], str]:
    def measure(setting: Setting, directions: int = 12) -> str:
        shares = []
        for direction in range(directions):
            group, random = Group(setting, setting.people), setting.random
            group.move((0, 0, speed))
            group.run(1.5 * (speed > 0))
            way = np.array([math.sin(angle := math.tau * direction / directions), 0, math.cos(angle)])
            for index in random.permutation(len(group.actors)):  # each at another moment of a stride
                group.actors[index].push(way * strength * group.actors[index].character.ragdoll.mass)
                group.run(1.1 / len(group.actors))
            group.run(3)
            shares.append(group.standing.mean())
            group.world.close()
        return f"{np.mean(shares):.1%}"

    return measure


def stairs(setting: Setting, repeats: int = 2) -> str:
    group, top = Group(setting, setting.people * repeats), 3.0
    starts = setting.random.uniform(1.5, 2.2, len(group.actors))
    length = 2 * (STAIRS - 1) * TREAD + top
    for (x, _, z), start in zip(group.places, starts, strict=True):
        for step in range(STAIRS):
            group.world.add_box(
                (x, step * RISE, z + start + length / 2), (6, RISE, length - 2 * step * TREAD)
            )
    group.move((0, 0, 1.3))
    flight, standing, hips = (STAIRS - 1) * TREAD, [], []
    for _ in range(14 * TICK_RATE):
        hips.append(group.hips(TICK)[0, :, 2] - group.places[:, 2] - starts)
        standing.append(group.standing)
    figures, upright, along = [], np.array(standing), np.array(hips)
    for begin in (0, flight + top):
        began, ended, beyond = ((along > begin + part) & upright for part in (0, flight, flight + 1.2))
        tried = ((along > begin - 1) & upright).any(0)
        speeds = flight / TICK / (ended.argmax(0) - began.argmax(0))[ended.any(0)]
        speed = np.median(speeds) if len(speeds) else 0
        figures.append(f"{beyond.any(0).sum() / max(tried.sum(), 1):.0%} at {speed:.2f} m/s")
    return "up, {}; down, {}".format(*figures)


def clips(setting: Setting) -> str:
    """Beside an animated twin. A clip counts if it ends on its feet, with a mean error under 6 cm."""
    finished, errors = [], []
    for index, file in enumerate(setting.clips):
        motion, person = pf.load_motion(file), setting.people[index % len(setting.people)]
        group = Group(setting, [person])
        for actor in (group.actors[0], group.world.spawn(person, (0, 0, 50), tier="mid")):
            actor.play(motion)
        take = group.world.record()
        group.run(motion.duration)
        places = take.arrays()["joint_positions"]
        places = places[:, :, 1:] - places[:, :, :1]
        finished.append(group.standing[0])
        errors.append(np.linalg.norm(places[:, 0] - places[:, 1], axis=-1).mean())
        group.world.close()
    close = np.array(finished) & (np.array(errors) < 0.06)
    error = 100 * np.median(errors)
    return f"{close.sum()} of {len(close)}; {sum(finished)} end on their feet; median error {error:.1f} cm"


def models(setting: Setting) -> str:
    cast = [each for each in map(pf.load, setting.models) if not each.ragdoll.passive]
    group = Group(setting, cast, 60)
    for x, z in ((0, 1.3), (1.3, 0), (-1.3, 0), (0, 0), (0, 3), (2, 2), (0, 1), (0, 0)):
        for actor, rig in zip(group.actors, group.world._sim.table.rows["rig"], strict=False):
            actor.move((x * rig["slowness"], 0, z * rig["slowness"]))
        group.run(3)
    return f"{group.standing.sum()} of {len(cast)}"


def looks(setting: Setting) -> str:
    group, figures = Group(setting, setting.people), []
    group.world.spawn(setting.people[0], (0, 0, -50), tier="mid")
    for speed in (0, 1.3):
        for actor in group.world.actors:
            actor.move((0, 0, speed))
        group.run(3)
        take = group.world.record()
        group.run(4)
        arrays = take.arrays()
        take.stop()
        jerks = np.linalg.norm(np.diff(arrays["joint_positions"].astype(float), 3, axis=0), axis=-1) / TICK**3
        jerks = np.median(jerks[:, :-1].mean((0, 2))), jerks[:, -1].mean()
        figures.append("jerk {:.0f} against the clips' {:.0f} m/s³ at {} m/s".format(*jerks, speed))
    peaks = (arrays["ground_reaction"][1:, :-1, 1] / arrays["mass"][1:, :-1] / GRAVITY).reshape(
        4, TICK_RATE, -1
    )
    rows, slips = group.world._sim.table.rows["control"][: len(group.actors)], []
    for _ in range(2 * TICK_RATE):
        group.run(TICK)
        slips += rows["slips"][rows["touching"] > 0].tolist()
    return "; ".join(
        [*figures, f"peak force {np.median(peaks.max(1)):.2f}", f"skate {100 * np.mean(slips):.1f} cm/s"]
    )


MEASURES = {
    "Reaching 80% of 1.3 m/s": response,
    "Three minutes of random stick input": stick,
    "A run at 3.5 m/s for a minute": running,
    "Walking, pushed with 1.2 N·s/kg": pushed(1.3, 1.2),
    "Standing, pushed with 1.3 N·s/kg": pushed(0, 1.3),
    "Ten stairs": stairs,
    "Clips played from a stand": clips,
    "Models that walk and run a course": models,
    "How it looks": looks,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--policy", type=Path, default=True, help="in place of ours")
    parser.add_argument("--people", type=int, default=24)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", default="", help="a regular expression for the rows' names")
    parser.add_argument(
        "--clips", type=Path, nargs="*", default=[], help="motions that it was not trained on"
    )
    parser.add_argument("--models", type=Path, nargs="*", default=[])
    given = parser.parse_args()
    people = pf.people(given.people, given.seed)
    for row, (name, measure) in enumerate(MEASURES.items()):
        lacking = (measure is clips and not given.clips) or (measure is models and not given.models)
        if re.search(given.only, name, re.IGNORECASE) and not lacking:
            random = np.random.default_rng([given.seed, row])
            setting = Setting(given.policy, people, random, given.clips, given.models)
            print(f"| {name} | {measure(setting)} |", flush=True)


if __name__ == "__main__":
    main()
