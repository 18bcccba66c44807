"""Each reflex, against the same trial with it switched off."""

import math

import numpy as np
import pytest

import pratfall as pf
from pratfall.maths import quaternions
from pratfall.model.humanoid import HEAD

HANDS = ("leftHand", "rightHand")


def twins(world, cast, reflex, height=0.0):
    """Each person twice, 40 m apart: with the reflexes, and without those named."""
    names = (reflex,) if isinstance(reflex, str) else reflex
    rows = [[world.spawn(p, (20 * n, height, 40 * row)) for n, p in enumerate(cast)] for row in range(2)]
    for actor in rows[1]:
        actor.set_reflexes(**dict.fromkeys(names, False))
    return rows


def shove(actors, per_kilogram):
    for actor in actors:
        actor.push(np.multiply(per_kilogram, actor.character.ragdoll.mass))


def watch(world, actors, seconds, measure):
    """(tick, actor, ...)"""
    return np.array(
        [world.step() or [measure(actor) for actor in actors] for _ in range(round(seconds * 60))]
    )


def span(actor):
    return np.linalg.norm(actor.position("leftHand") - actor.position("rightHand"))


def hand_from_chest(actor):
    return actor.position("leftHand") - actor.position("upperChest")


def test_a_stagger_throws_the_arms_out_after_a_human_delay(world, cast):
    on, off = twins(world, cast[:6], ("stagger", "windmill"))
    shove(on + off, (0, 0, -0.9))
    seen = watch(world, on + off, 0.8, lambda actor: (span(actor), actor.reacting.get("stagger", 0)))
    assert (seen[:, :6, 0].max(0) > seen[:, 6:, 0].max(0) + 0.15).all()
    began = (seen[:, :6, 1] > 0).argmax(0) / 60
    assert (began > 0.07).all() and (began < 0.25).all() and not seen[:, 6:, 1].any()


def test_the_arms_of_a_stagger_are_bent(world, cast):
    actors = [world.spawn(person, (20 * place, 0, 0)) for place, person in enumerate(cast)]
    shove(actors, (0, 0, -2))
    world.run(0.3)
    take = world.record()
    world.run(0.6)
    arrays = take.arrays()
    elbows = arrays["joint_angles"][..., np.char.endswith(arrays["angle_names"], "elbow_flexion")]
    assert np.percentile(elbows, 10) > 28 and np.median(elbows) > 52


def test_the_arms_come_down_slowly_after_a_stagger(world, cast):
    on, off = twins(world, cast[:6], ("stagger", "windmill"))
    for actor in on + off:
        actor.set_idle("still")  # or some would fold their arms
    shove(on + off, (0, 0, -1.5))
    world.run(1.4)
    heights = watch(world, on + off, 4, lambda actor: max(actor.position(hand)[1] for hand in HANDS))
    higher = np.subtract(*np.split(heights, 2, axis=1)).mean(1)
    assert higher[0] > 0.08 and abs(higher[-1]) < 0.04


def test_one_person_ends_the_same_stagger_in_several_ways(world, man):
    actors = [world.spawn(man, (20 * place, 0, 0)) for place in range(36)]
    shove(actors, (0, 0, -1.5))
    world.run(2)
    heights = np.array([[actor.position(hand)[1] for hand in HANDS] for actor in actors])
    apart = np.abs(heights[:, None] - heights).max(2) > 0.2
    assert apart.mean() > 0.4 and np.ptp(heights) > 0.5


def stoop(actor):
    trunk = actor.position("neck") - actor.position("hips")
    return math.degrees(math.acos(trunk[1] / np.linalg.norm(trunk)))


def test_a_hard_shove_leaves_the_trunk_pitched_over_for_a_while_and_a_light_one_does_not(world, man):
    hard, light = twins(world, [man] * 12, ())
    shove(hard, (0, 0, 2))
    shove(light, (0, 0, 0.7))
    world.run(1)
    after_hard, after_light = np.reshape([stoop(actor) for actor in hard + light], (2, -1))
    assert np.median(after_hard) > 15 and np.ptp(after_hard) > 15 and np.median(after_light) < 10
    world.run(5)
    assert max(map(stoop, hard)) < 12


def test_someone_who_is_turned_by_a_lurch_faces_front_again(world, cast):
    actors = [world.spawn(person, (0, 0, 20 * place)) for place, person in enumerate(cast)]
    shove(actors, (2, 0, 0))
    facings = watch(world, actors, 7, lambda actor: float(actor._row()["animation"]["heading"]))
    assert np.ptp(facings[60]) > 0.6 and np.abs(facings[-1]).max() < 0.5


def test_the_arms_circle_at_the_limit_and_not_before(world, cast):
    hard, light = twins(world, cast[:4], ())
    shove(hard, (0, 0, -1.8))
    shove(light, (0, 0, -0.4))
    seen = watch(world, hard + light, 1.0, lambda actor: actor.reacting.get("windmill", 0))
    assert (seen[:, :4].max(0) > 0.5).all() and not seen[:, 4:].any()


def test_an_unseen_kerb_trips_walkers_and_a_seen_one_does_not(world, cast):
    for row, seen in enumerate((False, True)):
        world.add_box((100, 0, 40 * row + 12.2), (300, 0.12, 20), seen=seen)
    blind, sighted = twins(world, cast[:8], ())
    for place, actor in enumerate(blind + sighted):
        actor.move((0, 0, 1.1 + 0.05 * (place % 8)))
    world.run(4.5)
    tripped = {event.actor for event in world.events if event.kind == "tripped"}
    stumbled = {event.actor for event in world.events if event.kind == "stumbled"}
    assert len(tripped & set(blind)) >= 6 and stumbled & set(blind) and not stumbled & set(sighted)
    assert all(actor.position()[2] > 42.5 and actor.state == "moving" for actor in sighted)


def test_hands_meet_a_near_wall_before_the_body_does(world, cast):
    for row in range(2):
        world.add_box((100, 0, 40 * row + 1.15), (300, 3, 0.2))
    on, off = twins(world, cast[:6], ("brace", "stagger", "windmill", "catch_fall"))
    shove(on + off, (0, 0, 1.4))
    world.run(1.2)

    def hands_first(actor):
        blows = [e for e in world.events if e.actor is actor and e.kind == "hit" and "Leg" not in e.group]
        return bool(blows) and blows[0].group.endswith("Arm")

    assert sum(map(hands_first, on)) >= 5
    assert min(actor.position(hand)[1] for actor in on for hand in HANDS) > 0.6
    assert not [actor for actor in on if actor.state in ("falling", "down")]


@pytest.mark.parametrize("way", [(0, 0, 1), (1, 0, 0)])
def test_a_faller_spares_their_head(world, cast, way):
    guarded, limp = twins(world, cast[:8], ())
    shove(guarded + limp, np.multiply(way, 3.2))
    for actor in limp:
        actor.go_limp()
    speeds = {ragdoll.tag: 0.0 for ragdoll in world._sim.ragdolls.humanoids.values()}
    for _ in range(110):
        world.step()
        for blow in world._sim.physics.collisions:
            if blow.tag in speeds and blow.part == HEAD:
                speeds[blow.tag] = max(speeds[blow.tag], blow.speed)
    own, other = np.reshape(list(speeds.values()), (2, 8)).mean(1)
    assert other > 3 and own < 0.5 * other


def test_a_faller_reaches_for_the_ground(world, cast):
    on, off = twins(world, cast[:6], ("catch_fall", "stagger", "windmill"))
    shove(on + off, (0, 0, 3.0))
    world.run(0.4)
    ahead = np.array([hand_from_chest(actor)[2] for actor in on + off])
    assert ahead[:6].mean() > ahead[6:].mean() + 0.2


def test_a_long_fall_sets_the_limbs_flailing(world, cast):
    on, off = twins(world, cast[:3], "flail", height=60)
    world.run(1)
    hands = watch(world, on + off, 1.5, hand_from_chest)
    travel = np.linalg.norm(np.diff(hands, axis=0), axis=-1).sum(0)
    assert (travel[:3] > 2.5).all() and (travel[3:] < 1).all()


def test_a_blow_brings_the_hands_up(world, cast):
    on, off = twins(world, cast[:4], "flinch")
    for actor in on + off:
        actor.hit((0, 0, -3), "chest", damage=0.09)
        actor.hit((0, 0, -20), "spine")
    heights = watch(world, on + off, 0.6, lambda actor: hand_from_chest(actor)[1]).max(0)
    assert (heights[:4] > heights[4:] + 0.12).all()


def test_a_body_gives_way_by_degrees_and_never_switches_off(world, man):
    actor = world.spawn(man)
    actor._row()["control"]["injuries"]["wounds"]["armour"] = 1  # someone who is hurt stays tense
    shove([actor], (0, 0, -4))  # on to the back, since someone on all fours stays tense too
    seen = watch(world, [actor], 4, lambda _: world._sim.physics.strengths.mean())[:, 0]
    assert 0 < seen.min() < 0.2 and np.diff(seen).min() > -0.07


def test_no_two_falls_are_the_same(man):
    ends = []
    for seed in (1, 2, 1):
        with pf.World(seed) as world:
            actor = world.spawn(man)
            shove([actor], (1, 0, 2.5))
            world.run(1.5)
            ends.append(np.array([actor.position(hand) for hand in HANDS]))
    assert np.abs(ends[0] - ends[1]).max() > 0.03 and (ends[0] == ends[2]).all()


def momenta(world, actor):
    """Linear, and angular about the centre of mass, from the engine's own bodies."""
    bodies, physics = actor.character.ragdoll.bodies, world._sim.physics
    masses, turns = np.array([[body.mass] for body in bodies]), physics.poses[:, 3:]
    centres = physics.poses[:, :3] + quaternions.rotate(
        turns, [np.subtract(b.centre, b.origin) for b in bodies]
    )
    velocities, spins = physics.velocities[:, :3], physics.velocities[:, 3:]
    own = quaternions.rotate(quaternions.inverse(turns), spins) * [body.inertia for body in bodies]
    arms, drift = (each - (masses * each).sum(0) / masses.sum() for each in (centres, velocities))
    return (masses * velocities).sum(0), (
        np.cross(arms, masses * drift) + quaternions.rotate(turns, own)
    ).sum(0)


@pytest.mark.parametrize("doing", ["flailing", "walking", "clutching", "limp"])
@pytest.mark.parametrize("spin", [0.0, 0.3])
def test_with_no_helper_a_body_in_the_air_keeps_its_momentum_and_angular_momentum(man, doing, spin):
    mass = man.ragdoll.mass
    with pf.World(assist=0) as world:
        actor = world.spawn(man, (0, 40, 0))
        actor.push((0, (12 if doing == "walking" else 4) * mass / 2, 0), at="hips")
        actor.push((spin * mass, 0, spin * mass), at="head")
        if doing == "walking":
            actor.move((1, 0, 1))
        elif doing == "clutching":
            actor.hit((0, 0, 0), "leftUpperArm", damage=0.5)
            actor.set_reflexes(flail=False)
        elif doing == "limp":
            actor.go_limp()
        world.run(0.15)
        linear, angular = momenta(world, actor)
        hand = watch(world, [actor], 1.5, hand_from_chest)
        after = momenta(world, actor)
    assert doing == "limp" or np.ptp(hand, axis=0).max() > 0.1
    assert after[0] / mass == pytest.approx(linear / mass - (0, 9.81 * 1.5, 0), abs=0.01)
    # A steady 1 N·m, a fiftieth of the helper's cap, would add 1.5 N·m·s.
    assert math.dist(after[1], angular) < 0.5 + 0.05 * np.linalg.norm(angular)


def test_reflexes_are_switched_by_name(world, man):
    actor = world.spawn(man)
    actor.set_reflexes(grab=False)
    with pytest.raises(pf.PratfallError, match="Did you mean 'windmill'"):
        actor.set_reflexes(flinch=False, windmil=False)
    with pytest.raises(pf.PratfallError, match="flail must be True or False"):
        actor.set_reflexes(flail="no")
    assert [name for name, on in actor.reflexes.items() if not on] == ["grab"]
