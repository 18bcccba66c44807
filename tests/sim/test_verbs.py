import contextlib

import numpy as np
import pytest
import verb_trials

import pratfall as pf

TIERS = pytest.mark.parametrize("tier", [None, "mid"])


@pytest.fixture(scope="module")
def cast():
    return pf.people(6, 24)


def kinds(world, actor):
    return [event.kind for event in world.events if event.actor is actor and event.kind != "hit"]


def run_until(world, actor, kind, seconds=20):
    for _ in range(60 * seconds):
        world.step()
        assert not actor.assist.force.any()
        if kind in kinds(world, actor):
            return
        assert not {"gave_up", "fell"} & set(kinds(world, actor))
    pytest.fail(f"no {kind}")


@TIERS
@pytest.mark.parametrize("trial", [verb_trials.jump, verb_trials.sit])
def test_people_jump_a_gap_and_sit_and_rise(cast, trial, tier):
    assert sum(trial(cast, 1, tier)) >= (6 if tier else 5)


@TIERS
def test_people_pick_up_a_box_and_carry_it(cast, tier):
    assert all(verb_trials.carry(cast[:3], 0, tier, metres=3))


def test_a_jump_may_be_ordered_five_metres_ahead(cast):
    assert sum(verb_trials.jump(cast, 0, ahead=(4.95, 5))) >= 5


def test_animated_people_always_reach_what_they_pick_up():
    assert all(verb_trials.carry(pf.people(24, 24), 1, "mid", metres=1))


def test_a_jump_on_the_spot_is_paid_for_by_the_ground(world, man):
    actor = world.spawn(man)
    world.run(0.5)
    take = world.record()
    actor.jump()
    world.run(3)
    arrays = take.arrays()
    lift, heights = arrays["ground_reaction"][1:, 0, 1], arrays["centre_of_mass"][:, 0, 1]
    assert kinds(world, actor)[:2] == ["jumped", "landed"] and actor.state == "standing"
    assert (lift == 0).sum() > 10 and heights.max() > heights[0] + 0.05
    assert lift.mean() == pytest.approx(man.ragdoll.mass * 9.81, rel=0.02)


def test_a_clip_is_cut_at_a_verbs_events(world, man, tmp_path):
    actor, take = world.spawn(man), world.record()
    actor.jump()
    world.run(3)
    clip = take.save_clip(tmp_path / "hop.bvh", start="jumped", end="landed", before=0, after=0)
    assert [each["kind"] for each in clip["events"]] == ["jumped", "landed"] and 0.2 < clip["seconds"] < 0.6


@TIERS
def test_a_crouch_lasts_through_a_walk(world, man, tier):
    actor = world.spawn(man, tier=tier)
    height = actor.position("head")[1]
    actor.crouch()
    world.run(2)
    assert actor.state == "crouching" and actor.position("head")[1] < height - 0.35
    actor.move((0, 0, 0.7))
    world.run(3)
    assert actor.position()[2] > 1.2 and actor.position("head")[1] < height - 0.12
    actor.stand()
    run_until(world, actor, "stood")
    assert actor.position("head")[1] > height - 0.08


@TIERS
def test_someone_seated_is_on_the_seat_and_obeys_a_command_once_they_stand(world, man, tier):
    world.add_box((0, 0, 0), (1.5, 0.45, 0.5))
    actor = world.spawn(man, (0.3, 0, 1.5), facing=3.1, tier=tier)
    actor.sit((0, 0.45, 0.1))
    run_until(world, actor, "sat")
    actor.move((0.8, 0, 0.8))
    world.run(1)
    assert actor.state == "sitting" and actor.position() == pytest.approx((0, 0.59, 0.1), abs=0.14)
    assert tier or actor.measure()["left_foot_force_y"] < 0.25 * man.ragdoll.mass * 9.81
    actor.stand()
    world.run(5)
    across = actor.position("leftUpperLeg") - actor.position("rightUpperLeg")
    assert actor.position()[2] > 1.8 and across[2] < -0.07


def test_passengers_take_their_seats_without_bracing_on_the_way(world, cast):
    actors = []
    for place, person in enumerate(cast):
        bus = world.add_vehicle(at=(10 * place, 0, 0), speed=10)
        bus.add_box((0, 0, 0), (3, 0.3, 12))
        bus.add_box((0, 0.3, -3), (1, 0.45, 0.5))
        actors.append(world.spawn(person, bus.position((0, 0.3, -2.3))))
        actors[-1].sit(bus.position((0, 0.75, -2.9)))
    world.run(9)
    assert sum(actor.state == "sitting" for actor in actors) >= len(actors) - 1


@pytest.mark.parametrize(("braking", "thrown"), [(1, False), (12, True)])
def test_a_seated_passenger_is_thrown_by_hard_braking(world, man, braking, thrown):
    bus = world.add_vehicle(speed=10)
    bus.add_box((0, 0, 0), (3, 0.3, 12))
    bus.add_box((0, 0.3, -3), (1, 0.45, 0.5))
    actor = world.spawn(man, bus.position((0, 0.3, -2.3)))
    actor.sit(bus.position((0, 0.75, -2.9)))
    run_until(world, actor, "sat")
    bus.drive(0, braking, ramp=0.2)
    world.run(2.5)
    assert ("fell" in kinds(world, actor)) == thrown == (actor.state != "sitting")


def test_a_load_bears_on_the_feet_and_the_back(world, man):
    laden, free = world.spawn(man), world.spawn(man, (5, 0, 0))
    laden.carry(world.add_prop("box", (0, 0, 9), (0.4, 0.3, 0.3), mass=15))
    free.set_idle("still")
    world.run(3)
    take = world.record()
    world.run(1)
    arrays = take.arrays()
    forces, backs = arrays["ground_reaction"][:, :, 1].mean(0), arrays["joint_torques"][:, :, 0, 0].mean(0)
    assert forces[0] - forces[1] == pytest.approx(15 * 9.81, rel=0.05) and backs[0] < backs[1] - 25


def test_what_is_too_heavy_stays_on_the_ground(world, man):
    actor, safe = world.spawn(man), world.add_prop("box", (0, 0, 0.6), (0.4, 0.4, 0.3), mass=300)
    actor.pick_up(safe)
    world.run(12)
    assert "picked_up" not in kinds(world, actor) and actor.carried is None and safe.position()[1] < 0.25


@TIERS
def test_a_throw_lands_near_its_mark(world, man, tier):
    actor, box = world.spawn(man, tier=tier), world.add_prop("box", (0, 0, 5), (0.25, 0.25, 0.25), mass=2)
    actor.carry(box)
    run_until(world, actor, "picked_up")
    actor.throw((2.5, 0.12, 0))
    run_until(world, actor, "threw")
    while box.position()[1] > 0.2:
        world.step()
    assert actor.carried is None and box.position()[::2] == pytest.approx((2.5, 0), abs=0.6)


@pytest.mark.parametrize("ending", ["drop", "fall", "prop removed", "actor removed"])
def test_a_load_is_let_go(world, man, ending):
    actor, box = world.spawn(man), world.add_prop("box", (0, 0, 5), (0.3, 0.3, 0.3), mass=5)
    actor.carry(box)
    world.run(1)
    actor.dress(["wear/long_coat"])
    world.run(0.5)
    assert actor.carried is box and box.position()[1] > 0.8
    {"drop": actor.drop, "fall": actor.go_limp, "prop removed": lambda: world.remove(box)}.get(
        ending, lambda: world.remove(actor)
    )()
    world.run(2)
    assert ending == "prop removed" or box.position()[1] < 0.6
    assert ending == "actor removed" or (actor.carried is None and "dropped" in kinds(world, actor))


def test_a_load_is_kept_through_changes_of_tier(world, man):
    actor, box = world.spawn(man), world.add_prop("box", (0, 0, 5), (0.3, 0.3, 0.3), mass=5)
    actor.carry(box)
    actor.move((0, 0, 1))
    for distance, tier in ((0, "near"), (300, "mid"), (0, "near")):
        world.set_viewers([(distance, 0, 0)])
        world.run(3)
        assert (actor.tier, actor.carried) == (tier, box) and box.position()[1] > 0.8


@TIERS
def test_a_shove_moves_the_other(world, man, tier):
    actor, other = world.spawn(man, tier=tier), world.spawn(man, (0, 0, 1.5), facing=3.1)
    actor.shove(other)
    run_until(world, actor, "shoved")
    world.run(3)
    assert other.position()[2] > 1.7 and "fell" not in kinds(world, actor)


@TIERS
def test_limp_bodies_are_dragged(cast, tier):
    assert sum(verb_trials.drag(cast, 0, tier)) >= (6 if tier else 2)


def test_someone_on_their_feet_is_led_until_they_are_let_go(world, man):
    actor, other = world.spawn(man), world.spawn(man, (0, 0, 1.5), facing=3.1)
    actor.pull(other)
    run_until(world, actor, "grabbed")
    actor.move((0, 0, -0.5))
    world.run(6)
    assert other.position()[2] < 0.5
    actor.drop()
    away = (actor.position() - other.position()) * (1, 0, 1)  # the one who is led may have come alongside
    actor.move(0.5 * away / np.linalg.norm(away))
    world.run(5)
    assert other.state == "standing" and np.linalg.norm(other.position() - actor.position()) > 2


@pytest.mark.parametrize("goal", [(0, 0, 1.2), (0.3, 0, -2)])
def test_a_goal_that_is_given_to_someone_seated_waits_until_they_stand(world, man, goal):
    world.add_box((0, 0, 0), (1.8, 0.45, 0.45))
    (actor := world.spawn(man, (0, 0, 1.5), tier="mid")).sit((0, 0.45, 0.1))
    run_until(world, actor, "sat")
    actor.walk_to(goal)
    world.run(4)
    assert not kinds(world, actor)
    actor.stand()
    run_until(world, actor, "arrived")
    world.run(2)
    assert np.linalg.norm((actor.position() - goal)[::2]) < 0.25


@pytest.mark.parametrize("verb", ["shove", "pull"])
def test_an_animated_actor_handles_someone_who_has_no_ragdoll_yet(world, man, verb):
    world.set_viewers([(30, 0, 0)])
    actor, other = world.spawn(man, tier="mid"), world.spawn(man, (0, 0, 1.5), facing=3.1)
    world.run(3)
    assert other.tier == "mid"
    getattr(actor, verb)(other)
    run_until(world, actor, {"shove": "shoved", "pull": "grabbed"}[verb])
    world.run(0.2)
    assert other.tier == "near"


@pytest.mark.parametrize("seed", range(3))
def test_any_order_of_verbs_is_obeyed_or_refused(world, cast, seed):
    random = np.random.default_rng(seed)
    world.set_viewers([(25 * seed, 0, 0)])
    world.add_box((2, 0, 2), (1, 0.45, 0.5))
    actors = [
        world.spawn(each, (place - 1.5, 0, 0), tier=tier)
        for place, (each, tier) in enumerate(zip(cast, (None, None, None, "mid"), strict=False))
    ]
    box, obeyed = world.add_prop("box", (0, 0, -1), (0.3, 0.3, 0.3), mass=5), 0
    for _ in range(40):
        actor, other = (actors[each] for each in random.choice(len(actors), 2, replace=False))
        orders = {
            "jump": (),
            "crouch": (),
            "stand": (),
            "drop": (),
            "sit": [(2, 0.45, 2)],
            "throw": [(0, 0, 3)],
        }
        orders |= {"pick_up": [box], "carry": [box], "shove": [other], "pull": [other]}
        with contextlib.suppress(pf.PratfallError):
            getattr(actor, name := random.choice(list(orders)))(*orders[name])
            obeyed += 1
        world.run(random.choice([1 / 60, 0.3, 1.5]))
        assert all(0 < each.position()[1] < 3 for each in (*actors, box))
    assert obeyed > 20


def test_verbs_replay(tmp_path, man):
    with pf.World(log_inputs=True) as world:
        actor = world.spawn(man)
        actor.carry(world.add_prop("ball", (0, 0, 1), 0.25, mass=1))
        world.run(0.6)
        actor.throw((0, 0, 2))
        world.run(1.5)
        actor.jump()
        world.run(1)
        world.save_inputs(tmp_path / "log.json")
    pf.replay(tmp_path / "log.json").close()


def test_what_cannot_be_done_is_refused(world, man):
    actor, ghost = world.spawn(man), world.spawn(man, (3, 0, 0), tier="mid")
    world.add_box((9, 0, 0), (1, 1.2, 1))
    crate = world.add_prop("box", (0, 0, 5), (2, 2, 2), mass=5)
    for call, message in (
        (lambda: actor.sit((0, 0.45, 3)), "nothing is there"),
        (lambda: actor.sit((9, 1.2, 0)), "needs an edge"),
        (lambda: actor.pick_up(crate), "across"),
        (lambda: actor.pick_up(ghost), "LooseProp"),
        (lambda: actor.throw((0, 0, 1)), "carries nothing"),
        (lambda: actor.shove(actor), "another Actor"),
        (lambda: actor.pull(ghost), "kinematic"),
        (lambda: actor.crouch(np.nan), "depth"),
    ):
        with pytest.raises(pf.PratfallError, match=message):
            call()
    actor.go_limp()
    actor.jump()
    world.step()
    assert kinds(world, actor) == ["gave_up"]
