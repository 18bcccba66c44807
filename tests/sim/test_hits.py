"""Hits, wounds and collisions."""

import numpy as np
import pytest

import pratfall as pf
from pratfall.maths.quaternions import rotate

NOTHING = (0, 0, 0)


def kinds(world, actor):
    return [event.kind for event in world.events if event.actor is actor]


def test_armour_takes_from_the_damage_and_leaves_the_impulse(man):
    with pf.World(assist=0) as world:
        actor = world.spawn(man, (0, 50, 0))
        actor.set_armour({"chest": 0.25})
        assert actor.hit((30, 0, 0), "chest", damage=0.2) == 0
        assert actor.hit((0, 0, 40), "upperChest", damage=0.75) == 0.5
        assert actor.hit(NOTHING, "leftHand", damage=0.25) == 0.25
        assert actor.wounds == {"chest": 0.5, "leftArm": 0.25}
        world.run(0.3)
        assert [(e.bone, e.group, e.impulse, e.damage) for e in world.events if e.kind == "hit"] == [
            ("upperChest", "chest", (30, 0, 0), 0),
            ("upperChest", "chest", (0, 0, 40), 0.5),
            ("leftHand", "leftArm", NOTHING, 0.25),
        ]
        momentum = actor._row()["control"]["velocity"] * man.ragdoll.mass
        assert momentum[[0, 2]] == pytest.approx((30, 40), abs=0.3)


def test_a_hit_off_centre_twists_the_body_that_way(world, man):
    twists = []
    for side in (1, -1):
        actor = world.spawn(man, (10 * side, 50, 0))
        actor.hit((0, 0, -30), point=actor.position("upperChest") + np.array([0.15 * side, 0, 0.1]))
        world.run(0.15)
        twists.append(actor.position("leftUpperArm")[2] - actor.position("rightUpperArm")[2])
    assert twists[0] < -0.05 < 0.05 < twists[1]


def test_the_struck_part_weakens_and_recovers(world, man):
    actor = world.spawn(man)
    actor.hit(NOTHING, "rightLowerArm", damage=0.5)
    world.step()
    strengths, right_arm = world._sim.physics.strengths, slice(6, 9)
    assert strengths[right_arm].max() < 0.3 and np.delete(strengths, right_arm).min() == 1
    world.run(2)
    assert 0.8 < strengths[right_arm].min() < 1
    actor.heal()
    world.step()
    assert strengths.min() == 1 and not actor.wounds


@pytest.mark.parametrize("bone", ["spine", "chest", "head", "leftUpperArm", "rightLowerArm", "rightUpperLeg"])
def test_a_hand_goes_to_the_wound(world, cast, bone):
    actors = [world.spawn(person, (10 * place, 0, 0)) for place, person in enumerate(cast[:4])]
    for actor in actors:
        actor.hit((0, 0, -2), bone, damage=0.35)
    world.run(2.2)
    for actor in actors:
        hurt = next(wound for wound in actor._row()["control"]["injuries"]["wounds"] if wound["ache"])
        part = actor._row()["control"]["parts"][hurt["segment"]]
        place = part["position"] + rotate(part["rotation"], hurt["point"])
        own = bone.removesuffix("UpperArm").removesuffix("LowerArm")
        hands = [actor.position(side + "MiddleProximal") for side in ("left", "right") if side != own]
        assert np.linalg.norm(hands - place, axis=1).min() < 0.17


@pytest.mark.parametrize("tier", ["near", "mid"])
@pytest.mark.parametrize("side", [0, 1])
def test_a_leg_wound_makes_a_slow_limp(world, man, tier, side):
    actor = world.spawn(man, tier=tier)
    actor.hit(NOTHING, ("leftUpperLeg", "rightLowerLeg")[side], damage=0.55)
    actor.move((0, 0, 4))
    world.run(4)
    start, row = actor.position()[2], actor._row()
    down = row["control"]["touching"] if tier == "near" else row["animation"]["feet"]["planted"]
    stance = np.sum([world.step() or down.astype(int) for _ in range(480)], axis=0)
    assert stance[side] < 0.85 * stance[1 - side]
    assert 0.6 < (actor.position()[2] - start) / 8 < 1.35


def test_a_bad_leg_wound_drops_someone_until_it_mends(world, man):
    actor = world.spawn(man)
    actor.hit((0, 0, -40), "leftLowerLeg", damage=0.9)
    world.run(8)
    assert kinds(world, actor)[:2] == ["hit", "fell"] and set(kinds(world, actor)[2:]) == {"hit"}
    assert actor.state == "down" and actor.position()[1] < 0.35
    actor.heal()
    world.run(8)
    assert kinds(world, actor) == ["got_up"]


def test_a_blow_to_the_head_stops_a_walker_and_a_hard_one_fells_them(world, man):
    dazed, out = (world.spawn(man, (x, 0, 0)) for x in (0, 10))
    for actor in (dazed, out):
        actor.move((0, 0, 1.3))
    world.run(3)
    dazed.hit(NOTHING, "head", damage=0.4)
    out.hit(NOTHING, "head", damage=0.7)
    world.run(3)
    assert "stunned" in kinds(world, dazed) and dazed.stunned and dazed.state == "standing"
    assert out.stunned and out.state == "down" and not out.reacting
    world.run(11)
    assert not dazed.stunned and dazed.state == out.state == "moving"


def test_a_collision_reports_the_momentum_that_it_took(man):
    with pf.World(assist=0) as world:
        world.add_box((0, 0, 1), (9, 60, 0.5))
        actor = world.spawn(man, (0, 40, 0))
        actor.go_limp()
        for bone, body in ((body.name, body) for body in man.ragdoll.bodies):
            actor.push((0, 0, 5 * body.mass), at=bone)
        world.run(0.5)
        lost = man.ragdoll.mass * (5 - actor._row()["control"]["velocity"][2])
        hits = [event for event in world.events if event.kind == "hit"]
    assert all(event.other is None and event.impulse[2] < 0 for event in hits)
    # A part that stays pressed on the wall raises no more events.
    assert 0.5 * lost < -sum(event.impulse[2] for event in hits) < 1.05 * lost


def test_two_people_who_collide_each_get_the_others_blow(world, cast):
    walker, stander = world.spawn(cast[0]), world.spawn(cast[1], (0.1, 0, 3))
    walker.move((0, 0, 1.4))
    world.run(3.5)
    mine, theirs = (
        next(e for e in world.events if e.kind == "hit" and e.actor is actor) for actor in (walker, stander)
    )
    assert (mine.other, theirs.other) == (stander, walker) and mine.time == theirs.time
    assert np.add(mine.impulse, theirs.impulse) == pytest.approx(NOTHING) and theirs.impulse[2] > 0


def test_a_runner_does_not_pass_through_someone(world, cast):
    runner, stander = world.spawn(cast[0]), world.spawn(cast[1], (0, 0, 12))
    runner.move((0, 0, 4))
    world.run(6)
    assert any(event.other is runner for event in world.events) and stander.position()[2] > 12.4


def test_a_car_wounds_and_throws_someone(world, man):
    car, actor = world.add_vehicle("car", (0, 0, -12), speed=9), world.spawn(man, facing=1.57)
    world.run(1.0)
    assert "flinch" in actor.reacting
    car.drive(0, 6, ramp=0.1)
    world.run(2)
    hits = [event for event in world.events if event.other is car]
    assert "Leg" in hits[0].group or hits[0].group in ("pelvis", "leftArm")
    assert sum(event.impulse[2] for event in hits) > 200 and actor.wounds and actor.position()[2] > 3


def test_walking_on_a_prop_is_no_hit(world, man):
    world.add_box(NOTHING, (4, 0.5, 30))
    world.spawn(man, (0, 0.5, 0)).move((0, 0, 1.4))
    world.run(4)
    assert not world.events


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda actor: actor.hit(NOTHING, "leftArm"), "unknown bone"),
        (lambda actor: actor.hit(NOTHING, damage=-1), "damage must be from 0"),
        (lambda actor: actor.hit((0, np.nan, 0), damage=1), "finite"),
        (lambda actor: actor.hit(NOTHING, damage=1, point=(1, 2)), "point must be three numbers"),
        (lambda actor: actor.set_armour({"chest": 1, "legs": 1}), "unknown hit group 'legs'"),
        (lambda actor: actor.set_armour(0.5), "armour must be a dict"),
    ],
)
def test_a_bad_hit_changes_nothing(world, man, call, message):
    actor = world.spawn(man)
    with pytest.raises(pf.PratfallError, match=message):
        call(actor)
    assert not actor.wounds and actor.hit(NOTHING, damage=0.5) == 0.5
