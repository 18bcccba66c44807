import numpy as np
import pytest

import pratfall as pf

G = 9.81


@pytest.mark.parametrize("floor", ["ground", "box", "mesh", "bus"])
def test_a_standing_persons_ground_reaction_is_their_weight(cast, floor):
    with pf.World(assist=0) as world:
        height = {"ground": 0, "box": 0.5, "mesh": 0.5}.get(floor)
        if floor == "bus":
            height, bus = 0.5, world.add_vehicle(speed=5)
            bus.add_box((0, 0, 0), (20, 0.5, 20))
        elif floor == "box":
            world.add_box((0, 0, 0), (20, 0.5, 20))
        elif floor == "mesh":
            world.add_height_field(np.full((20, 20), 0.5), at=(-9.9, 0, -9.1))
        crowd = world.spawn_crowd(cast[:4], [(2 * place, height, 0) for place in range(4)])
        world.run(2)
        take = world.record()
        world.run(1)
    arrays = take.arrays()
    weights = np.array([actor.character.ragdoll.mass * G for actor in crowd])
    errors = arrays["ground_reaction"] / weights[:, None] - (0, 1, 0)
    assert np.abs(errors.mean(0)).max() < 0.01 and np.percentile(np.abs(errors), 95) < 0.02
    assert np.allclose(arrays["foot_reactions"].sum(2), arrays["ground_reaction"], atol=0.01)
    assert np.allclose(arrays["contact_points"][:, 1], height, atol=0.02)
    assert set(arrays["contact_others"]) == {-2 if floor == "bus" else -1}
    # Nothing else holds them up, so the pressure is under the centre of mass.
    for actor in range(4):
        own = (arrays["contact_actors"] == actor) & (arrays["contact_frames"] == 30)
        pressure = np.average(arrays["contact_points"][own], 0, arrays["contact_forces"][own, 1])
        assert np.allclose(pressure[::2], arrays["centre_of_mass"][30, actor, ::2], atol=0.025)


def test_the_forces_account_for_a_walkers_momentum(world, man):
    actor = world.spawn(man)
    world.run(1)
    take = world.record()
    actor.move((0, 0, 1.2))
    world.run(3)
    arrays = {name: values[:, 0] for name, values in take.arrays().items() if values.shape[:2] == (181, 1)}
    forces = arrays["ground_reaction"] + arrays["helper_force"]
    gained = (forces[1:] / man.ragdoll.mass - (0, G, 0)).sum(0) / 60
    velocity = (arrays["centre_of_mass"][-1] - arrays["centre_of_mass"][-2]) * 60
    assert gained == pytest.approx(velocity, abs=0.01 * G * 3)  # 1% of the weight, for all that time
    assert forces[:, 1].mean() == pytest.approx(man.ragdoll.mass * G, rel=0.02)
    assert np.allclose(arrays["helper_force"][-1], actor.assist.force, atol=1e-3)
    shares = np.linalg.norm(arrays["joint_torques"], axis=-1) / [each.strength for each in man.ragdoll.joints]
    assert 0.3 < shares.max() < 1.01


def test_on_a_floor_with_no_friction_nothing_moves_a_walker_along(world, man):
    """Friction is completed from the momentum, so any hidden force would show here."""
    world.add_box((0, 0, 0), (20, 0.2, 20), friction=0)
    actor = world.spawn(man, (0, 0.2, 0))
    take = world.record()
    actor.move((0, 0, 1.2))
    world.run(1.5)
    shares = take.arrays()["ground_reaction"][1:, 0] / (man.ragdoll.mass * G)
    assert shares[:, 1].mean() > 0.8 and np.abs(shares[:, ::2].mean(0)).max() < 0.001


def test_a_shoulders_torque_holds_up_its_arm(world, man):
    world.spawn(man).reach("leftArm", (2, 1.45, 0))
    world.run(3)
    arrays = world.record().arrays()
    first = arrays["segments"].tolist().index("leftUpperArm")
    bodies = man.ragdoll.bodies[first : first + 3]
    moment = sum(body.mass * G * (body.centre[0] - bodies[0].origin[0]) for body in bodies)
    assert arrays["joint_torques"][0, 0, first - 1, 2] == pytest.approx(moment, rel=0.15)


def test_arrays_follow_a_changing_cast_and_save_alike_each_time(world, cast, tmp_path):
    take, first = world.record(), world.spawn(cast[0], name="first")
    first.push((0, 0, 200))
    world.run(0.5)
    late = world.spawn(cast[1], (5, 0, 0), tier="far", name="late")
    world.run(1.5)
    head = first.position("head")
    world.remove(first)
    world.run(0.5)
    for name in "ab":
        take.save(tmp_path / f"{name}.npz")
    assert (tmp_path / "a.npz").read_bytes() == (tmp_path / "b.npz").read_bytes()
    with np.load(tmp_path / "a.npz") as arrays:
        assert arrays["version"] == 1 and arrays["actors"].tolist() == ["first", "late"]
        assert (arrays["states"] >= 0).sum(0).tolist() == [121, 121]
        assert "falling" in arrays["state_names"][arrays["states"][:121, 0]]
        assert np.allclose(arrays["joint_positions"][120, 0, arrays["bones"] == "head"], head, atol=1e-4)
        assert np.allclose(arrays["joint_positions"][-1, 1, 0], late.position(), atol=1e-4)
        assert np.isnan(arrays["ground_reaction"][:, 1]).all()
        assert len(set(arrays["contact_segments"])) > 3


def test_two_who_collide_feel_opposite_forces(world, cast):
    world.spawn(cast[0]).push((0, 0, 200))
    world.spawn(cast[1], (0, 0, 0.7))
    take = world.record()
    world.run(1)
    arrays = take.arrays()
    first, second = (arrays["contact_forces"][arrays["contact_others"] == other].sum(0) for other in (1, 0))
    assert second[2] > 100 and np.allclose(first, -second, atol=0.1)
