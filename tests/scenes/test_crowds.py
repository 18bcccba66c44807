import pytest

import pratfall as pf

SCENE = """
seconds = {seconds}
props = [{{ at = [0, 0, 0], size = [6, 3, 6] }}]
actors = [{{ name = "eye", at = [5, 0, 0] }}]
viewers = {{ actors = ["eye"], near = 3, mid = 6 }}
crowds = [{{ outfits = 2, {crowd} }}]
events = [{{ time = 0, actor = "eye", do = "walk_to", goal = [-5, 0, 0] }}]
"""


def played(folder, crowd, seconds=0, seed=0):
    (path := folder / "scene.toml").write_text(SCENE.format(crowd=crowd, seconds=seconds))
    return pf.run_scene(path, seed=seed)


def test_a_crowd_is_scattered_round_the_props_and_keeps_wandering(tmp_path):
    run = played(tmp_path, "count = 30, area = [[-9, -9], [9, 9]], wander = true", 28, seed=1)
    hips, (crowd,) = run.take.arrays()["joint_positions"][:, :, 0], run.report["crowds"]
    assert abs(hips[..., ::2]).max(-1).min() > 3
    assert hips[-1, 0, ::2] == pytest.approx((-5, 0), abs=1.3)
    assert crowd["count"] == 30 and crowd["states"]["moving"] > 20 and {"mid", "far"} <= crowd["tiers"].keys()


@pytest.mark.parametrize(
    ("crowd", "message"),
    [
        ("count = 50, area = [[4, 4], [6, 6]]", r"crowds\[0\]: its area has free floor"),
        (
            "count = 5, area = [[4, 4], [9, 9]], wander = true, goals = [[0, 0, 9]]",
            "either 'goals' or 'wander'",
        ),
    ],
)
def test_a_crowd_that_cannot_be_is_refused(tmp_path, crowd, message):
    with pytest.raises(pf.PratfallError, match=message):
        played(tmp_path, crowd)
