"""The web package's core is given what Python's controllers sensed and were told, and must decide the same.

If it does not, run tools/build_web_core.py.
"""

import json
import re
from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pytest
from build_web_core import BINDINGS, CORE
from web_trials import Trials
from write_tables import derived

import pratfall as pf
from pratfall.control.state import REFLEXES
from pratfall.control.wounds import wound
from pratfall.maths.quaternions import about, multiply
from pratfall.maths.vectors import Vec
from pratfall.model.gait import Gait
from pratfall.model.humanoid import HEAD, UPPER_ARM
from pratfall.motion.default_database import default_database
from pratfall.motion.frames import ANKLES
from pratfall.rigging.rig import measure_rig

KERB = [0, 0.06, 4, 3, 0.06, 1.5]  # its middle and its half sizes
# The package takes ground with nothing in reach to be bare, so these are all along the way.
KERBS = [KERB, [6, 0.06, 11, 8, 0.06, 1]]
WALL = [0, 1, 1.5, 3, 1, 0.3]
RAIL = [(0.35, 1.15, -1), (0.35, 1.15, 1)]
STAIRS = [[0, 0.075 + 0.15 * step, 3.5, 3, 0.075, 2 - 0.3 * step] for step in range(5)]


@pytest.fixture(scope="module")
def trials(packages, tmp_path_factory):
    """With the feet tipped a little, or rounding would choose whether a level one rolls on heel or toes."""
    database = default_database()
    frames = database.motions.frames.copy()
    frames["rotations"][:, ANKLES] = multiply(frames["rotations"][:, ANKLES], about((1, 0, 0), 1e-4))
    tipped = replace(database, motions=database.motions._replace(frames=frames))
    return Trials(tmp_path_factory.mktemp("vectors"), tipped)


def record(
    trials, person, seconds, orders, tier="near", assist=0, boxes=(), rails=(), chill=0, **temperament
):
    """The vectors, and what Python made of each tick. `orders` are by tick: a method and its arguments."""
    wounds = []

    def noted(control, rig, *blow):
        wounds.append(blow)
        return wound(control, rig, *blow)

    with (
        pf.World(assist=assist, motion=trials.motions) as world,
        patch("pratfall.sim.ragdolls.hits.wound", noted),
    ):
        for x, y, z, *half in boxes:
            world.add_box((x, y - half[1], z), np.multiply(half, 2))
        for rail in rails:
            world.add_rail(*rail)
        # The web package has no gaits, and nobody fidgets there.
        actor, sim = world._add_actor(person, Gait(), Vec(0.0, 0.0, 0.0), 0.0, tier, "plain"), world._sim
        actor.set_idle("still")
        actor.set_armour({})
        actor.set_chill(chill)
        actor.set_temperament(**temperament)
        control, animation = sim.table.rows[0]["control"], sim.table.rows[0]["animation"]
        traits = {name: control[name].item() for name in ("habit", "dice", "chill")}
        vectors = {"frame": animation["frame"], "assist": assist, "boxes": boxes, "rails": rails}
        vectors |= {
            "traits": traits | {"temperament": actor.temperament},
            "delays": control["reflexes"]["delay"].tolist(),
        }
        ticks, made = [], []
        for tick in range(seconds * 60):
            if tick in orders:
                method, *given = orders[tick]
                getattr(actor, method)(*given[:1], **(given[1:] or [{}])[0])
            sim.ragdolls.lay_out()
            bodies = np.hstack([sim.physics.poses, sim.physics.velocities])[: 16 * (tier == "near")]
            told = {
                "velocity": sim.table.rows[0]["command"].tolist(),
                "heading": animation["intent"]["wanted_heading"],
                "jump": orders.get(tick) == ("jump",),
                "crawling": bool(control["crawling"]),
                "draining": control["draining"],
                "wounds": wounds.copy(),
            }
            ticks.append(told | {"bodies": bodies.tolist()})
            wounds.clear()
            world.step()
            made.append(
                (sim.table.rows[:1].copy()[0], [each.kind for each in world.events if each.kind != "hit"])
            )
    return vectors | {"ticks": ticks}, made


def assert_same_turns(ours, theirs, within):
    assert np.abs(np.abs((np.array(ours) * theirs).sum(-1)) - 1).max() < within**2 / 8 + 1e-6


def assert_same(results, made, physical=True):
    for tick, (result, (row, events)) in enumerate(zip(results, made, strict=True)):
        control, pose = row["control"], row["animation"]["pose"]
        assert (tick, result["mode"], sorted(result["events"])) == (tick, control["mode"], sorted(events))
        assert result["frame"] == pytest.approx(row["animation"]["frame"], abs=0.01), tick
        assert result["hips"] == pytest.approx(pose["hips"], abs=1e-3), tick
        if not physical:
            assert_same_turns(np.reshape(result["rotations"], (-1, 4)), pose["rotations"], 0.01)
            continue
        assert result["actions"] == pytest.approx(control["actions"], abs=2e-3), tick
        assert result["reacting"] == pytest.approx(control["reflexes"]["weight"], abs=0.01), tick
        assert result["weaknesses"] == pytest.approx(control["injuries"]["wounds"]["weakness"], abs=1e-4), (
            tick
        )
        shared = [*range(1, HEAD), *range(UPPER_ARM, 16)]  # Python's head also looks about
        parts, theirs = np.array(result["parts"])[shared], control["parts"][shared]
        assert_same_turns(parts[:, :4], theirs["goal"], 0.01)
        assert parts[:, 4:7] == pytest.approx(theirs["goal_spin"], abs=0.05), tick
        assert parts[:, 7:10] == pytest.approx(theirs["torque"], abs=0.5), tick
        assert parts[:, 10] == pytest.approx(theirs["firmness"], abs=0.01), tick
        assert parts[:, 11:] == pytest.approx(theirs["correction"], abs=2e-3), tick
        assert result["assist"] == pytest.approx(
            [*control["assist_force"], *control["assist_torque"]], abs=0.5
        ), tick


@pytest.mark.parametrize(
    ("seconds", "orders", "options", "events"),
    [
        pytest.param(3, {}, {}, set(), id="standing"),
        pytest.param(5, {30: ("push", (0, 0, 70))}, {}, {"stumbled", "recovered"}, id="steps forwards"),
        pytest.param(5, {30: ("push", (65, 0, -25))}, {"assist": 1}, {"stumbled"}, id="steps across"),
        pytest.param(2, {30: ("push", (0, 0, -400))}, {}, {"fell"}, id="falling"),
        pytest.param(
            9,
            {0: ("move", (0, 0, 1.3)), 180: ("move", (1.2, 0, 0)), 360: ("move", (0, 0, 0))},
            {},
            set(),
            id="turning",
        ),
        pytest.param(5, {0: ("move", (0, 0, 3.5)), 180: ("move", (2, 0, -1))}, {}, set(), id="running"),
        pytest.param(5, {0: ("move", (0.6, 0, -0.4), {"facing": 0})}, {}, set(), id="sidling"),
        pytest.param(
            4, {0: ("move", (0, 0, 1.2)), 130: ("push", (-60, 0, 30))}, {}, set(), id="shoved walking"
        ),
        pytest.param(8, {0: ("move", (0, 0, 1.2))}, {"boxes": [KERB]}, set(), id="a kerb"),
        pytest.param(6, {0: ("move", (0, 0, 1.2))}, {"boxes": STAIRS}, set(), id="stairs"),
        pytest.param(9, {30: ("push", (0, 0, -300))}, {}, {"got_up"}, id="getting up from the back"),
        pytest.param(8, {30: ("push", (0, 0, 300))}, {"assist": 1}, {"got_up"}, id="from the front, helped"),
        pytest.param(7, {0: ("crawl", True), 200: ("move", (0, 0, 0.3))}, {}, set(), id="crawling"),
        pytest.param(2, {10: ("die", 1)}, {}, {"fell"}, id="dying"),
        pytest.param(3, {10: ("jump",)}, {}, {"jumped", "landed"}, id="a hop"),
        pytest.param(5, {0: ("move", (0, 0, 3)), 170: ("jump",)}, {}, {"jumped", "landed"}, id="a leap"),
    ],
)
def test_a_physical_body_is_given_the_same_goals_and_torques(trials, saved, seconds, orders, options, events):
    person, file = saved[seconds % len(saved)]
    vectors, made = record(trials, person, seconds, orders, **options)
    assert events <= {kind for _, kinds in made for kind in kinds}
    assert_same(trials.run("replay", file, **vectors), made)


def blow(at, damage):
    return "hit", (5, 0, -10), {"at": at, "damage": damage}


@pytest.mark.parametrize(
    ("seconds", "orders", "options", "reflexes"),
    [
        (3, {0: ("move", (0, 0, 1.3)), 60: blow("leftUpperLeg", 0.5)}, {}, {"flinch", "clutch"}),
        (2, {5: blow("rightLowerArm", 0.3), 60: blow("neck", 0.2)}, {"chill": 0.5}, {"reel", "shiver"}),
        (5, {5: blow("spine", 0.9)}, {}, {"writhe", "catch_fall", "protect_head"}),
        (2, {5: ("push", (0, 0, 140))}, {"alertness": 0.8, "strength": 1.2}, {"stagger", "windmill"}),
        (2, {5: ("push", (0, 0, 140))}, {"boxes": [WALL]}, {"brace"}),
        (2, {5: ("push", (0, 0, -110))}, {"rails": [RAIL]}, {"grab"}),
        (2, {5: ("push", (0, 600, 100))}, {}, {"flail"}),
    ],
)
def test_reflexes_and_wounds_are_the_same(trials, saved, seconds, orders, options, reflexes):
    vectors, made = record(trials, saved[0][0], seconds, orders, **options)
    weights = np.max([row["control"]["reflexes"]["weight"] for row, _ in made], 0)
    assert reflexes <= {name for name, weight in zip(REFLEXES, weights, strict=True) if weight}
    assert_same(trials.run("replay", saved[0][1], **vectors), made)


@pytest.mark.parametrize(("boxes", "meshed"), [([], False), (KERBS, False), (KERBS, True)])
def test_a_kinematic_body_has_the_same_poses(trials, saved, boxes, meshed):
    orders = {0: ("move", (0, 0, 1.3)), 330: ("move", (3, 0, 2)), 480: ("move", (0, 0, 0))}
    vectors, made = record(trials, saved[0][0], 10, orders, "mid", boxes=boxes)
    assert_same(trials.run("replay", saved[0][1], **vectors, meshed=meshed), made, physical=False)


def test_a_rig_is_measured_the_same(trials, saved):
    def differences(ours, row):
        for name, value in ours.items():
            theirs = row[re.sub("[A-Z]", lambda found: "_" + found[0].lower(), name)]
            if name == "segments":
                yield from (gap for pair in zip(value, theirs, strict=True) for gap in differences(*pair))
            elif name == "sole":
                yield from differences(value, theirs)
            else:
                yield np.abs(np.subtract(value, theirs, dtype=float)).max() / max(np.abs(theirs).max(), 1)

    for person, file in saved:
        gaps = list(differences(trials.run("rig", file), measure_rig(person._figure)))
        assert len(gaps) > 150 and max(gaps) < 1e-4


def test_the_tables_and_the_schema_are_up_to_date():
    for path, content in derived().items():
        assert json.loads(path.read_text("utf-8")) == json.loads(json.dumps(content)), (
            "run tools/write_tables.py"
        )


def test_the_cores_bindings_are_up_to_date():
    assert (CORE / "bindings.ts").read_text("utf-8") == BINDINGS, "run tools/build_web_core.py"
