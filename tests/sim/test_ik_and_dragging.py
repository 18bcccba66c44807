import numpy as np
import pytest
from makers import biped, rigged, saved, strand
from scipy.spatial.transform import Rotation

import pratfall as pf

TAIL = strand(5, (0, 1, -0.1), (0, 0, -0.2), 0.02, "hips", "tail")


def with_chains(tmp_path, world, text, extra=TAIL):
    saved(tmp_path / "m.profile.toml", text)
    return world.spawn(pf.load(rigged(tmp_path / "m.glb", biped() + extra, str)), tier="mid")


def chain(link, name="tail", more=""):
    links = ", ".join(f'{{ bone = "{name}{k}"{link} }}' for k in range(4))
    return f'[[ik]]\nname = "{name}"\neffector = "{name}4"\nlinks = [{links}]\n{more}\n'


def bends(actor):
    """Each link's turn in its parent's frame."""
    bones = actor._sim.armatures.of(actor._slot).rows.bones
    return Rotation.from_quat([bones[actor.character.bones.index(f"tail{k}")]["local"] for k in range(4)])


@pytest.mark.parametrize(("tier", "within"), [("mid", 0.002), ("near", 0.06)])
def test_a_hand_reaches_for_a_point_by_weight_and_lets_go(world, man, tier, within):
    actor, point = world.spawn(man, (5, 0, 0), tier=tier), np.array([5.3, 1.4, 0.4])
    misses = []
    for weight in (1, 0.5, 0):
        actor.reach("leftArm", point, weight=weight)
        world.run(1.5)
        misses.append(np.linalg.norm(actor.position("leftHand") - point))
    assert misses[0] < within
    assert misses[1] == pytest.approx(misses[2] / 2, abs=0.06)
    assert actor.chains["leftArm"] is None


def test_a_free_chain_reaches_points_and_directions_and_reports_a_miss(tmp_path, world):
    actor = with_chains(tmp_path, world, chain(""))
    for point in np.random.default_rng(0).uniform((-0.4, 0.6, -0.5), (0.4, 1.4, -0.3), (10, 3)):
        actor.reach("tail", point)
        world.step()
        assert np.linalg.norm(actor.position("tail4") - point) < 1e-3
    actor.reach("tail", direction=(0, 2, 0))
    world.step()
    assert np.allclose(actor.position("tail4") - actor.position("tail3"), (0, 0.2, 0), atol=1e-3)
    actor.reach("tail", far := (0, 1, -3))
    world.step()
    assert actor.chains["tail"] == pytest.approx(np.linalg.norm(actor.position("tail4") - far), abs=1e-4)
    assert actor.chains["tail"] > 2


def test_hinges_cones_and_euler_boxes_hold(tmp_path):
    def tried(link):
        with pf.World() as world:
            actor, found = with_chains(tmp_path, world, chain(link)), []
            for point in np.random.default_rng(1).uniform(-1, 2, (20, 3)):
                actor.reach("tail", point)
                world.step()
                found.append(bends(actor))
        return Rotation.concatenate(found)

    hinged = tried(", axis = [1, 0, 0], hinge_degrees = [-10, 30]").as_rotvec(degrees=True)
    assert np.allclose([hinged.min(0), hinged.max(0)], [(-10, 0, 0), (30, 0, 0)], atol=0.01)
    coned = tried(", axis = [0, 0, -1], cone_degrees = 25").apply((0, 0, -1))
    assert np.degrees(np.arccos(-coned[:, 2])).max() == pytest.approx(25, abs=0.01)
    boxed = tried(", low_degrees = [-20, -5, 0], high_degrees = [10, 15, 0]").as_euler("YXZ", degrees=True)
    assert np.allclose([boxed.min(0), boxed.max(0)], [(-5, -20, 0), (15, 10, 0)], atol=0.01)


def test_two_chains_close_a_loop(tmp_path, world):
    other = strand(5, (0, 1, -0.1), (0.15, 0.05, -0.1), 0.02, "hips", "other")
    actor = with_chains(tmp_path, world, chain("", more='meets = "other"') + chain("", "other"), TAIL + other)
    actor.move((1, 0, 0))
    for _ in range(60):
        world.step()
        assert np.linalg.norm(actor.position("tail4") - actor.position("other4")) < 1e-3


def test_a_body_is_dragged_by_a_hand_lifted_and_let_go(world, man):
    actor = world.spawn(man)
    actor.go_limp()
    world.run(4)
    assert actor.asleep
    for x in np.linspace(0, 3, 180):
        actor.drag((x, 0.6, 0), "leftHand")
        world.step()
    assert np.linalg.norm(actor.position("leftHand") - (3, 0.6, 0)) < 0.3
    actor.drag((3, 3, 0))
    world.run(3)
    hips = np.mean([(world.run(0.1), actor.position()[1])[1] for _ in range(40)])  # it swings
    assert actor.position("leftHand")[1] > 2.7 > 2 > hips > 1
    actor.drag(None)
    world.run(3)
    assert actor.position()[1] < 0.4


def test_wrong_targets_are_refused(world, man):
    actor = world.spawn(man, tier="mid")
    for call, complaint in (
        (lambda: actor.reach("leftarm", (0, 0, 0)), "leftArm"),
        (lambda: actor.reach("leftArm", direction=(0, 0, 0)), "not zero"),
        (lambda: actor.reach("leftArm", (np.nan, 0, 0)), "point"),
        (lambda: actor.drag((0, 1, 0)), "kinematic"),
    ):
        with pytest.raises(pf.PratfallError, match=complaint):
            call()


def test_our_own_long_hair_swings_when_its_wearer_stops_and_then_rests(world):
    actor = world.spawn(pf.person(2, outfit=["wear/long_hair"]), tier="mid")
    actor.move((0, 0, 3))
    world.run(3)
    actor.move((0, 0, 0))
    lags = [
        world.step() or (actor.position("back hair L2") - actor.position("back hair L1"))[2]
        for _ in range(300)
    ]
    assert np.ptp(lags[:90]) > 0.02 > 4 * np.ptp(lags[-30:])
