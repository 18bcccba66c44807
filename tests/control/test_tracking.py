import numpy as np
import pytest
from makers import outputs

import pratfall as pf
from pratfall.model.humanoid import THIGH
from pratfall.model.skills import SKILLS
from pratfall.model.tracking import OBSERVATION_COUNT, ObservationRow, mirror_of
from pratfall.sim.ragdolls.policy import observe_actor, our_policy


def kinds(world):
    return [event.kind for event in world.events if event.kind != "hit"]


def observed(world, slot):
    values, table = np.zeros(OBSERVATION_COUNT, np.float32), world._sim.table
    observe_actor(table.rows[slot], table.surroundings, values)
    return values


@pytest.mark.parametrize("speed", [0, 1.3, 3.5])
def test_people_stand_walk_and_run_under_physics_with_no_helper(world, cast, speed):
    crowd = [world.spawn(person, (5 * place, 0, 0)) for place, person in enumerate(cast)]
    for actor in crowd:
        actor.move((0, 0, speed))
    world.run(4)
    take = world.record()
    world.run(2)
    arrays, up = take.arrays(), np.array([actor.state in ("standing", "moving") for actor in crowd])
    speeds = (arrays["centre_of_mass"][-1] - arrays["centre_of_mass"][0])[up, 2] / 2
    assert up.all() and np.median(speeds) == pytest.approx(speed, rel=0.12, abs=0.02)
    weights = arrays["ground_reaction"][1:, up, 1].mean(0) / arrays["mass"][0, up] / 9.81
    assert np.median(weights) == pytest.approx(1, abs=0.05) and not arrays["helper_force"][1:].any()


def test_setting_off_at_a_run_is_no_stumble(world, cast):
    for place, speed in enumerate(np.linspace(2.3, 3.5, 36)):
        world.spawn(cast[place % len(cast)], (5 * place, 0, 0)).move((0, 0, speed))
    world.run(3)
    assert kinds(world).count("stumbled") <= 2


def test_a_walker_neither_crouches_nor_steps_high(world, cast):
    for place, person in enumerate(cast):
        world.spawn(person, (5 * place, 0, 0)).move((0, 0, 1.3))
    world.run(3)
    take = world.record()
    world.run(3)
    arrays = take.arrays()
    angles = dict(zip(arrays["angle_names"], arrays["joint_angles"].T, strict=True))  # (person, tick)
    knees, hips = angles["left_knee_flexion"], angles["left_hip_flexion"]
    # People's extremes are about 8° and 65° at the knee, and -11° at the hip: see docs/validation.md.
    assert 0 < np.median(knees.min(1)) < 12 and np.median(knees.max(1)) < 75
    assert np.median(hips.min(1)) < -9


def test_the_legs_collide_with_each_other_but_for_the_thighs(world, man):
    world.spawn(man)
    assert list(world._sim.ragdolls.humanoids[0]._passing) == [(THIGH, THIGH + 3)]


def test_someone_who_is_thrown_falls_and_gets_up(man):
    with pf.World() as world:
        (actor := world.spawn(man)).push((0, 0, -5 * man.ragdoll.mass))
        actor._row()["control"]["injuries"]["wounds"]["armour"] = 1  # or a stun may keep them down
        world.run(14)
        assert kinds(world)[:3] == ["stumbled", "fell", "got_up"]


def test_what_it_observes_does_not_depend_on_place_or_heading(man):
    seen = []
    for at, facing in (((0, 0, 0), 0.0), ((7, 0, -3), 2.0)):
        with pf.World() as world:
            world.spawn(man, at, facing=facing).move((np.sin(facing), 0, np.cos(facing)))
            world.run(0.2)  # before a foot scuffs, which would magnify the rounding
            seen.append(observed(world, 0))
    assert seen[0] == pytest.approx(seen[1], abs=0.05) and np.abs(seen[0]).max() > 0.9


def test_a_mirrored_clip_gives_mirrored_observations(man):
    seen, (order, signs) = [], mirror_of(ObservationRow)
    for name in ("side_steps", "side_steps (mirrored)"):
        with pf.World() as world:
            (actor := world.spawn(man, tier=None)).play(name)
            world.set_viewers([(500, 0, 0)], mid=1000)
            world.run(3)
            world.set_viewers([actor])
            world.run(2 / 60)
            seen.append(observed(world, 0))
    assert np.abs(seen[0] - seen[1]).max() > 0.9
    assert np.percentile(np.abs(seen[0][order] * signs - seen[1]) / (0.2 + np.abs(seen[1])), 95) < 0.1


@pytest.mark.parametrize("skill", SKILLS)
def test_the_trained_policies_treat_left_and_right_alike(skill):
    policy, rows = our_policy(skill), np.random.default_rng(0).normal(0, 0.2, (9, SKILLS[skill].ends[0]))
    (order, signs), (twins, flips) = map(mirror_of, SKILLS[skill])
    assert outputs(policy, rows[:, order] * signs) == pytest.approx(
        outputs(policy, rows)[:, twins] * flips, abs=1e-3
    )
    assert policy.version == 2 and np.abs(outputs(policy, rows)).mean() > 0.02


def test_a_slow_walker_who_turns_about_from_a_stand_does_not_set_off_as_a_runner(world, cast):
    actors, clips = [world.spawn(person, (30 * place, 0, 0)) for place, person in enumerate(cast)], []
    for actor in actors:
        actor.move((0.2, 0, -0.9))
    for _ in range(40):
        world.step()
        clips += [actor.pick.clip for actor in actors if actor.state != "stumbling"]
    assert np.mean([clip.startswith("run") for clip in clips]) < 0.05
