"""The figures of benchmarks/course.py, which are simulated and so do not depend on the machine's speed."""

import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import pratfall as pf
from pratfall.maths.quaternions import rotate

run_course = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "course.py"))["run_course"]


@pytest.fixture(scope="module", params=["default", "cmu"])
def motion(request, tmp_path_factory):
    if request.param == "default":
        return None
    folder, path = (
        request.getfixturevalue("shared") / "data" / "motion",
        tmp_path_factory.mktemp("db") / "cmu.pfmotion",
    )
    pf.build_motion([folder / "cmu120", folder / "cmu24"], path)
    return path


@pytest.mark.parametrize("height", [1.5, 1.78, 2.0])
def test_an_actor_keeps_to_the_course_without_skating(motion, height):
    figures = run_course(motion, height)
    assert figures["distance_cm"] <= 10 and figures["facing_degrees"] <= 10 and figures["skate_cm_s"] <= 5


def test_the_course_passes_the_outside_judge(motion, shared, tmp_path):
    run_course(motion, 1.5, tmp_path / "course.glb")
    command = [sys.executable, shared / "tools" / "judge_take.py", tmp_path / "course.glb"]
    judged = subprocess.run(command, capture_output=True, text=True, check=False)
    assert judged.returncode == 0, judged.stdout


@pytest.mark.parametrize("height", [1.5, 1.78, 2.0])
@pytest.mark.parametrize("stairs", [True, False])
def test_a_planted_foot_is_on_the_stairs_or_the_slope(motion, height, stairs):
    """Up and down a hill that is centred on z = 7."""
    slope, gaps = np.tan(np.radians(15)), []
    with pf.World(motion=motion) as world:
        for step in range(8 * stairs):
            world.add_box((0, 0.17 * step, 7), (3, 0.17, 10 - 0.58 * step))
        for middle, facing in [] if stairs else [(4.5, 0), (9.5, np.pi)]:
            world.add_ramp((0, 0, middle), (3, 5 * slope, 5), facing=facing)
        actor = world.spawn(pf.person(1, height=height), tier="mid")
        sole = actor._row()["rig"]["sole"]
        points = [(0, -sole["depth"], along) for along in np.linspace(sole["heel"], sole["ball"], 17)]
        actor.move((0, 0, 1.2))
        while actor.position()[2] < 13 and world.time < 20:
            world.step()
            for side, foot in zip(("left", "right"), actor._row()["animation"]["feet"], strict=True):
                _, y, z = (actor.position(side + "Foot") + rotate(foot["rotation"], points)).T
                inside = (5 - np.abs(z - 7)).clip(min=0)
                surface = 0.17 * np.ceil(inside / 0.29).clip(max=8) if stairs else slope * inside
                gaps += [(y - surface).min()] if foot["planted"] else []
        assert actor.position()[2] >= 13
    assert np.abs(gaps).max() <= 0.02
