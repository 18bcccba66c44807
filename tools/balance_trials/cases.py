"""The rows of the balance report. Each is measured on people and seeds that training never sees."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from balance_trials.falls import count_steps, land, run_falls, time_to_rise
from balance_trials.rides import Ride, run_ride
from balance_trials.running import along, run_trials
from balance_trials.trials import (
    MANOEUVRES,
    Trial,
    course,
    hillside,
    manoeuvre,
    route,
    slope,
    stairs,
    standing_push,
    steady_run,
    unseen_kerb,
    walking_push,
)
from balance_trials.worlds import trial_world
from pratfall import Character
from pratfall.maths.arrays import Floats

DIRECTIONS = 12
HEADINGS = [math.tau * way / DIRECTIONS for way in range(DIRECTIONS)]
THROWN = 1.0  # m

Cast = list[Character]
Result = tuple[str, Floats | None]  # the figures, and the share who stay up in each direction


@dataclass(frozen=True)
class Case:
    name: str
    target: str
    measure: Callable[[Cast, int], Result]  # takes a seed
    plot: tuple[str, str] | None = None  # a panel, and a curve in it


def _up(fell: Floats) -> Result:
    return _share(1 - fell.mean()), 1 - fell.reshape(-1, DIRECTIONS).mean(0)


def _share(share: float) -> str:
    return f"{100 * share:.1f}%".replace(".0%", "%")


def _staying(assist: float, make: Callable[..., Trial], cast: Cast, seed: int) -> Result:
    random = np.random.default_rng(seed)
    trials = [make(person, random, heading) for person in cast for heading in HEADINGS]
    return _up(run_trials(trials, assist, seed)["fell"])


def _lasting(walking: bool, cast: Cast, seed: int) -> Result:
    random = np.random.default_rng(seed)
    trials = (
        [course(p, random, 60, aside=False) for p in cast * 3] if walking else [Trial(p, 60) for p in cast]
    )
    return f"{_share(1 - run_trials(trials, 0, seed)['fell'].mean())} of {len(trials)}", None


def _felled(cast: Cast, seed: int) -> Result:
    with trial_world(seed) as world:
        for row, person in enumerate(cast):
            for column, heading in enumerate(HEADINGS):
                world.spawn(person, (30 * column, 0, 30 * row)).push(
                    along(heading) * 4.5 * person.ragdoll.mass
                )
        world.run(10)
        fell, rose = (len({e.actor for e in world.events if e.kind == kind}) for kind in ("fell", "got_up"))
        count = len(world.actors)
    return f"{_share(fell / count)} fall; {_share(rose / count)} are up", None


def _stepping(cast: Cast, seed: int) -> Result:
    random = np.random.default_rng(seed)
    run = count_steps(
        [(each, random.uniform(1.3, 3), heading) for each in cast for heading in HEADINGS], seed
    )
    return f"{_share((run['steps'][run['fell']] >= 2).mean())} of {run['fell'].sum()}", None


def _rising(degrees: float, seconds: float, cast: Cast, seed: int) -> Result:
    random = np.random.default_rng(seed)
    shoves = [(each, random.uniform(3.5, 5), heading) for each in cast for heading in HEADINGS]
    times = time_to_rise(shoves, seed, degrees, seconds)
    return f"{_share((times <= seconds).mean())}; the median is {np.median(times):.1f} s", None


def _landing(height: float, cast: Cast, seed: int) -> Result:
    rounds = [land(cast * 3, seed + 1000 * each, height) for each in range(4)]
    return "; ".join(f"{how}, {_share(np.mean([each[how] for each in rounds]))}" for how in rounds[0]), None


def _heads(ways: list[int], cast: Cast, seed: int) -> Result:
    random = np.random.default_rng(seed)
    shoves = [(person, random.uniform(2.5, 4.5), HEADINGS[way]) for person in cast for way in ways]
    active, limp = (run_falls(shoves, seed, limp) for limp in (False, True))
    fell = active["fell"] > 0
    own, other = active["head"][fell].mean(), limp["head"][fell].mean()
    return f"{own / other:.2f}: {own:.1f} against {other:.1f} m/s", None


def _riding(ride: Ride, describe: str, cast: Cast, seed: int) -> Result:
    run = run_ride(ride, [(person, -heading) for person in cast for heading in HEADINGS], seed)
    up, stepped = run["fell"] == 0, run["stepped"] > 0
    outcomes = {"up": up, "down": ~up, "leant": up & ~stepped, "stepped": up & stepped}
    outcomes["thrown"] = ~up & (run["thrown"] > THROWN)
    return describe.format(**{name: _share(who.mean()) for name, who in outcomes.items()}), _up(run["fell"])[
        1
    ]


def _on_a_train(cast: Cast, seed: int) -> Result:
    random, figures = np.random.default_rng(seed), []
    walks = [course(person, random, 20, aside=False) for person in cast]
    pushes = [standing_push(person, 0.9, heading) for person in cast for heading in HEADINGS]
    pushes = [replace(trial, push_time=2.5, seconds=6.5) for trial in pushes]
    for name, trials in (("walking", walks), ("pushed with 0.9", pushes)):
        moving, still = (run_trials(trials, 0, seed, speed)["fell"] for speed in (30, None))
        figures.append(f"{name}, {_share(1 - moving.mean())} against {_share(1 - still.mean())}")
    return "; ".join(figures), None


def _limping(cast: Cast, seed: int) -> Result:
    with trial_world(seed) as world:
        actors = [world.spawn(person, (30 * place, 0, 0)) for place, person in enumerate(cast * 2)]
        sore, places = np.arange(len(cast)) % 2, np.arange(len(cast))
        for actor in actors:
            actor.move((0, 0, 1.3))
        world.run(2)
        for actor, side in zip(actors, sore, strict=False):
            actor.hit((0, 0, -5), ("left", "right")[side] + "UpperLeg", damage=0.5)
        world.run(3)
        start, down = np.array([actor.position()[2] for actor in actors]), np.zeros((len(cast), 2))
        for _ in range(600):
            world.step()
            down += world._sim.table.rows["control"]["touching"][: len(cast)]
        hurt, sound = np.split((np.array([actor.position()[2] for actor in actors]) - start) / 10, 2)
        up = np.array([actor.state in ("moving", "stumbling") for actor in actors[: len(cast)]])
    shorter = (1 - down[places, sore] / down[places, 1 - sore].clip(1))[up]
    stance = f"stance is {np.median(shorter):.0%} shorter (least {shorter.min():.0%})"
    return (
        f"{stance}; {hurt[up].mean():.2f} against {sound.mean():.2f} m/s; {(~up).sum()} fall",
        None,
    )


def _crossing(make: Callable[..., Trial], cast: Cast, seed: int) -> Result:
    random = np.random.default_rng(seed)
    trials = [make(person, random, place) for person in cast for place in range(4)]
    run = run_trials(trials, 0, seed)
    return f"{1 - run['fell'].mean():.0%} | {run['stumbled'].mean():.0%}", None


def _pushed(assist: float, walking: bool, strength: float, target: str) -> Case:
    def standing(person: Character, _: object, heading: float) -> Trial:
        return standing_push(person, strength, heading)

    def moving(person: Character, random: np.random.Generator, heading: float) -> Trial:
        return walking_push(person, random, strength, heading)

    state, helper = "Walking" if walking else "Standing", ", with the helper" if assist else ""
    measure = partial(_staying, assist, moving if walking else standing)
    return Case(
        f"{state}, pushed with {strength} N·s/kg{helper}",
        target,
        measure,
        (state, f"{strength} N·s/kg{helper}"),
    )


def _ride(name: str, target: str, ride: Ride, describe: str = "{up}") -> Case:
    return Case(name, target, partial(_riding, ride, describe))


def _ground(name: str, make: Callable[..., Trial]) -> Case:
    return Case(name, "", partial(_crossing, make))


CASES = (
    Case("Standing for 60 s", "100%", partial(_lasting, False)),
    Case("Walking for 60 s at 0.8 to 1.6 m/s, with turns, stops and starts", "95%", partial(_lasting, True)),
    replace(_pushed(0, False, 0.9, "95%"), plot=None),
    _pushed(0, False, 1.3, "60%"),
    _pushed(0, False, 2.0, "95%"),
    _pushed(0, False, 2.8, "50%"),
    replace(_pushed(0, False, 6, "0%"), plot=None),
    Case("Felled by 1.3 to 3 N·s/kg: two steps or more come first", "90%", _stepping),
    _pushed(0, True, 0.6, "90%"),
    _pushed(0, True, 0.9, "60%"),
    _pushed(0, True, 1.2, "95%"),
    _pushed(1, True, 0.9, "95%"),
    Case("Pushed with 4.5 N·s/kg, after 10 s", "all fall; 95% are up", _felled),
    Case("Up within 6 s of coming to rest", "95%", partial(_rising, 0, 6)),
    Case("Up within 10 s of that, on a 15° slope", "90%", partial(_rising, 15, 10)),
    Case("Landing a drop of 1 m on the feet", "90%", partial(_landing, 1)),
    Case(
        "Head's impact speed over a limp body's, falling forwards", "0.5 or less", partial(_heads, [11, 0, 1])
    ),
    Case("The same, sideways", "0.5 or less", partial(_heads, [2, 3, 4, 8, 9, 10])),
    _ride("Floor speeds up at 0.7 m/s²", "90% lean with no step", Ride("pull away", 0.7), "{leant}"),
    _ride("At 1.2 m/s²", "all stay up", Ride("pull away", 1.2)),
    _ride("At 2.5 m/s²", "80% step and stay up", Ride("pull away", 2.5), "{stepped} step, and {up} stay up"),
    _ride("Braking at 4 m/s², with a pole", "90%", Ride("brake", 4, 0.5, 2.5, pole=True)),
    _ride("Braking at 8 m/s², with none", "90% are thrown forward", Ride("brake", 8, 0.5, 1.5), "{thrown}"),
    _ride("A corner at 5 m/s², with none", "most are floored", Ride("corner", 5, 0.5), "{down}"),
    Case("A train at 30 m/s, against still ground", "the same", _on_a_train),
    _ride("A deck rolling ±8° every 5 s, for 15 s", "90%", Ride("roll", math.radians(8), 0, 14)),
    Case("A leg wound of 0.5, walking at 1.3 m/s", "stance differs by 15%; slower", _limping),
)
GROUND_CASES = (
    _ground(
        "Turns of 25° to 180°, walking or on the spot",
        lambda p, r, _: manoeuvre(p, r, r.choice(MANOEUVRES[:5])),
    ),
    _ground("A winding path, for 15 s", lambda p, r, _: route(p, r, 15)),
    _ground("Side, back and slanting steps", lambda p, r, n: manoeuvre(p, r, MANOEUVRES[5 + n % 3])),
    _ground("A run of 13 s from rest, at 2.3 to 3.5 m/s", lambda p, r, n: steady_run(p, 2.3 + 0.4 * n, 13)),
    _ground("Up a slope of 5° to 15°", lambda p, r, n: slope(p, r, 1, 5 + n * 10 / 3, 4)),
    _ground("Down it", lambda p, r, n: slope(p, r, -1, 5 + n * 10 / 3, 4)),
    _ground("Along the side of a slope of 3° to 12°", lambda p, r, n: hillside(p, r, 3 + 3 * n, 8)),
    _ground("Up a kerb of 10 to 16 cm", lambda p, r, _: stairs(p, r, 1, 1)),
    _ground("Down the kerb", lambda p, r, _: stairs(p, r, -1, 1)),
    _ground("Into an unseen kerb of 6 to 13 cm", lambda p, r, _: unseen_kerb(p, r)),
    _ground("Up ten stairs", lambda p, r, _: stairs(p, r, 1, 10)),
    _ground("Down ten stairs", lambda p, r, _: stairs(p, r, -1, 10)),
)
