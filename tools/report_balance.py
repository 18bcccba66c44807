"""Print how often people stay up, as the table in docs/balance.md. They are not the people tuned on.

python tools/report_balance.py [SEED]
"""

import math
import sys

import numpy as np
from balance_tuning.scoring import run_trials
from balance_tuning.trials import Trial, course, standing_push, walking_push

import pratfall as pf
from pratfall.control.gains import default_gains

PEOPLE, DIRECTIONS = 24, 12
ASSISTS = (0.0, 1.0)


def cases(cast: list[pf.Character], random: np.random.Generator) -> dict[str, list[Trial]]:
    pairs = [(person, math.tau * way / DIRECTIONS) for person in cast for way in range(DIRECTIONS)]
    table = {
        "Standing for 60 s": [Trial(person, 60) for person in cast],
        "Walking for 60 s, with turns, stops and side steps": [course(person, random, 60) for person in cast],
    }
    for strength in (0.9, 1.3):
        table[f"Standing, pushed with {strength} N·s/kg"] = [
            standing_push(p, strength, way) for p, way in pairs
        ]
    for strength in (0.6, 0.9):
        pushes = [walking_push(person, random, strength, way) for person, way in pairs]
        table[f"Walking, pushed with {strength} N·s/kg"] = pushes
    return table


def risen(cast: list[pf.Character], assist: float) -> float:
    """Each person is pushed from four of the directions."""
    with pf.World(assist=assist) as world:
        for place, person in enumerate(cast * 4):
            angle = math.tau * (place + 3 * (place // len(cast))) / DIRECTIONS
            impulse = np.array([math.sin(angle), 0, math.cos(angle)]) * 4.5 * person.ragdoll.mass
            world.spawn(person, (30 * place, 0, 0)).push(impulse)
        world.run(10)
        return len({event.actor for event in world.events if event.kind == "got_up"}) / len(world.actors)


def main(seed: int = 0) -> None:
    cast = pf.people(PEOPLE, seed)
    print("| Share who stay up | `assist=0` | Default assist |\n|---|---|---|")
    for name, trials in cases(cast, np.random.default_rng(seed)).items():
        shares = [1 - run_trials(trials, default_gains(), assist, seed)["fell"].mean() for assist in ASSISTS]
        print(f"| {name} | {shares[0]:.0%} | {shares[1]:.0%} |", flush=True)
    print(
        "| Felled by 4.5 N·s/kg, and up again within 10 s | {:.0%} | {:.0%} |".format(
            *(risen(cast, a) for a in ASSISTS)
        )
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
