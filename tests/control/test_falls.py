"""Staggering, falling, landing and getting up, at default settings."""

import math

import numpy as np
import pytest
from balance_trials.falls import count_steps, land, run_falls, time_to_rise

import pratfall as pf
from pratfall.control.get_ups import ROLL
from pratfall.model.humanoid import HEAD


def kinds(world, actor):
    return [event.kind for event in world.events if event.actor is actor and event.kind != "hit"]


def shove(actor, per_kilogram):
    actor.push(np.multiply(per_kilogram, actor.character.ragdoll.mass))


def from_all_round(cast, strength):
    return [(person, strength, math.tau * place / len(cast)) for place, person in enumerate(cast)]


def test_a_hard_shove_is_fought_with_a_run_of_steps(cast):
    run = count_steps(from_all_round(cast, 1.8), 0)
    assert run["fell"].sum() <= 3 and np.median(run["steps"]) >= 3


def test_nobody_is_declared_fallen_while_still_upright(world, cast):
    actors = [world.spawn(person, (30 * place, 0, 0)) for place, person in enumerate(cast)]
    for actor, (_, strength, heading) in zip(actors, from_all_round(cast, 3.2), strict=True):
        shove(actor, (strength * math.sin(heading), 0, strength * math.cos(heading)))
    world.run(0.25)
    assert {actor.state for actor in actors} == {"stumbling"}


@pytest.mark.parametrize(("degrees", "seconds"), [(0, 6), (15, 10)])
def test_the_fallen_get_up_unaided(cast, degrees, seconds):
    times = time_to_rise(from_all_round(cast, 4.5), 0, degrees, seconds)
    assert len(times) >= len(cast) - 1 and (times > seconds).sum() <= 2


def test_most_fallers_keep_their_heads_off_the_ground(cast):
    run = run_falls(from_all_round(cast * 3, 3.6), 0)
    assert run["fell"].mean() > 0.8 and (run["head"][run["fell"] > 0] == 0).mean() > 0.6


def test_a_fall_on_level_ground_seldom_lames_and_never_cripples(world, cast):
    actors = [world.spawn(person, (30 * place, 0, 0)) for place, person in enumerate(cast * 3)]
    for actor, (_, strength, heading) in zip(actors, from_all_round(actors, 4.5), strict=True):
        shove(actor, (strength * math.sin(heading), 0, strength * math.cos(heading)))
    world.run(2)
    legs = np.array([max(actor.wounds.get(leg, 0) for leg in ("leftLeg", "rightLeg")) for actor in actors])
    assert (legs > 0.12).mean() < 0.2 and legs.max() < 0.8  # at which one cannot run, and cannot stand


def test_someone_who_could_not_sit_up_rolls_over_and_gets_up(world, cast):
    actors = [world.spawn(person, (30 * place, 0, 0)) for place, person in enumerate(cast)]
    for actor in actors:
        actor.go_limp()
        shove(actor, (0, 0, -1.5))
    world.run(3)
    rising = world._sim.table.rows["control"]["rising"][: len(actors)]
    rising["failures"] = 1
    for actor in actors:
        actor.get_up()
    world.run(1)
    rolled = [actor for actor, clip in zip(actors, rising["clip"], strict=True) if clip >= ROLL]
    world.run(7)
    assert len(rolled) >= 6 and sum("got_up" not in kinds(world, actor) for actor in rolled) <= 1


def test_someone_who_lies_under_a_limp_body_gets_out_and_up(world, cast):
    under = [world.spawn(person, (30 * place, 0, 0)) for place, person in enumerate(cast[:6])]
    for actor in under:
        actor.go_limp()
    world.run(2)
    for actor, person in zip(under, cast[6:], strict=True):
        world.spawn(person, actor.position("chest") + np.array([0, 0.3, 0])).go_limp()
    world.run(2.5)
    assert (
        sum(top.position()[1] > low.position()[1] for low, top in zip(under, world.actors[6:], strict=True))
        >= 3
    )
    for actor in under:
        actor.get_up()
    world.run(20)
    assert sum("got_up" in kinds(world, actor) for actor in under) >= 4


def test_a_wounded_leg_slows_getting_up_and_a_crippled_one_prevents_it(world, cast):
    actors = [world.spawn(person, (30 * place, 0, 0)) for place, person in enumerate(cast[:5] * 3)]
    for actor in actors:
        actor.go_limp()
    world.run(3)
    for actor, damage in zip(actors, np.repeat((0, 0.6, 1), 5), strict=True):
        actor.hit((0, 0, 0), "leftUpperLeg", damage=damage)
        actor.get_up()
    world.run(12)
    times = {event.actor: event.time for event in reversed(world.events) if event.kind == "got_up"}
    sound, lame, crippled = np.reshape([times.get(actor, math.inf) for actor in actors], (3, 5))
    assert np.median(sound) + 0.5 < np.median(lame) < math.inf == crippled.min()


def test_someone_who_stands_at_a_brink_is_as_still_as_on_open_ground(cast):
    with pf.World(ground=-1.8) as world:
        world.add_box((100, -1.8, -4.88), (300, 1.8, 10))  # its edge is under their toes
        actors = [world.spawn(person, (10 * place, 0, 0)) for place, person in enumerate(cast)]
        upsets = world._sim.table.rows["control"]["upset"][: len(actors)]
        assert np.max([world.step() or upsets.max() for _ in range(180)]) < 0.1


def test_a_slow_fall_ends_on_all_fours_or_the_seat_and_gets_up_from_there(world, cast):
    actors = [world.spawn(person, (30 * place, 0, 0)) for place, person in enumerate(cast * 2)]
    for place, actor in enumerate(actors):
        actor.set_temperament(will=0.3)
        shove(actor, (0, 0, 1.6 if place < len(cast) else -1.6))
    world.run(0.6)
    for actor in actors:
        actor.set_temperament(will=1)
    heights = [world.step() or [actor.position("neck")[1] for actor in actors] for _ in range(150)]
    assert all((way > 0.35).mean() > 0.5 for way in np.split(np.min(heights, 0), 2))
    world.run(4)
    assert sum("got_up" in kinds(world, actor) for actor in actors) >= len(actors) - 2


def test_most_land_a_drop_of_a_metre_on_their_feet(cast):
    assert all(landed.sum() >= 9 for landed in land(cast, 0, 1.0).values())


@pytest.mark.parametrize("how", ["ground", "box", "plane", "voxels", "vehicle"])
def test_brisk_walkers_slip_on_ice_and_not_on_paving(cast, how):
    for friction, fewest, most in ((0.1, 3, 4), (0.8, 0, 0)):
        with pf.World(ground=0 if how == "ground" else None, ground_friction=friction) as world:
            if how == "plane":
                world.add_plane((0, 0, 0), friction=friction)
            elif how == "voxels":
                world.add_voxels(lambda x, y, z: y < 0, friction=friction)
            elif how != "ground":
                owner = world.add_vehicle() if how == "vehicle" else world
                owner.add_box((0, -1, 0), (60, 1, 60), friction=friction)
            for place, person in enumerate(cast[:4]):
                world.spawn(person, (4 * place, 0, 0)).move((0, 0, 1.8))
            world.run(8)
            assert fewest <= len({event.actor for event in world.events if event.kind == "fell"}) <= most


def test_friction_is_the_coefficient_that_a_sliding_body_meets(man):
    with pf.World(ground_friction=0.2) as world:
        actor = world.spawn(man)
        actor.go_limp()
        world.run(3)
        actor.push((6 * man.ragdoll.mass, 0, 0), at="hips")
        world.run(0.6)
        take = world.record()
        world.run(1)
        arrays = take.arrays()
    along, up, _ = arrays["ground_reaction"][1:, 0].mean(0)
    assert -along / up == pytest.approx(0.2, abs=0.02)


def test_someone_who_staggers_into_another_puts_out_a_hand_and_shoves_them(world, cast):
    shoved = [world.spawn(person, (30 * place, 0, 0)) for place, person in enumerate(cast[:6])]
    others = [world.spawn(person, (30 * place, 0, 1.1)) for place, person in enumerate(cast[6:])]
    before, braced = np.array([actor.position()[2] for actor in others]), set()
    for actor in shoved:
        shove(actor, (0, 0, 2))
    for _ in range(25):
        world.run(0.1)
        braced |= {actor for actor in shoved if actor.reacting.get("brace", 0) > 0.5}
    assert len(braced) >= 5 and np.median([actor.position()[2] for actor in others] - before) > 0.15


def test_a_head_that_was_held_clear_is_not_then_dropped(world, cast):
    actors = [world.spawn(person, (30 * place, 0, 0)) for place, person in enumerate(cast * 3)]
    for place, actor in enumerate(actors):
        shove(actor, ((3.6, -4.0, 4.4)[place // len(cast)], 0, 0))
    tagged = {world._sim.ragdolls.humanoids[actor._slot].tag: actor for actor in actors}
    speeds = dict.fromkeys(actors, 0.0)
    for _ in range(180):
        world.step()
        for blow in world._sim.physics.collisions:
            actor = tagged.get(blow.tag)
            if actor and blow.part == HEAD and actor._row()["control"]["landed"] > 0.2:
                speeds[actor] = max(speeds[actor], blow.speed)
    assert np.mean(list(speeds.values())) < 0.35  # m/s; a slack neck gives about 0.5
