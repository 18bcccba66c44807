"""What a designer asks of one actor: a temperament, a death, a crawl."""

import math

import numpy as np
import pytest

import pratfall as pf

FRAIL, ATHLETE = {"strength": 0.6, "alertness": 0.4, "will": 0.5}, {"strength": 1.4, "alertness": 1.5}


def row_of(world, cast, z=0, **temperament):
    actors = [world.spawn(person, (30 * place, 0, z)) for place, person in enumerate(cast)]
    for actor in actors:
        actor.set_temperament(**temperament)
    return actors


def shove_all(actors, strength):
    for place, actor in enumerate(actors):
        angle = math.tau * place / len(actors)
        actor.push(np.array([math.sin(angle), 0, math.cos(angle)]) * strength * actor.character.ragdoll.mass)


def who(world, kind):
    return {event.actor for event in world.events if event.kind == kind}


def test_one_shove_floors_the_frail_and_not_an_athlete(world, cast):
    frail, athletes = row_of(world, cast, **FRAIL), row_of(world, cast, 40, **ATHLETE)
    world.run(2)
    assert not world.events
    shove_all(frail, 1.3)
    shove_all(athletes, 1.3)
    world.run(3)
    assert len(who(world, "fell") & set(frail)) >= 10 and not who(world, "fell") & set(athletes)


@pytest.mark.parametrize("lack", [{"strength": 0.5}, {"alertness": 0.1}, {"will": 0}], ids=str)
def test_each_lack_alone_makes_more_fall(world, cast, lack):
    lacking, usual = row_of(world, cast, **lack), row_of(world, cast, 40)
    shove_all(lacking, 1.6)
    shove_all(usual, 1.6)
    world.run(3)
    assert len(who(world, "fell") & set(lacking)) >= len(who(world, "fell") & set(usual)) + 3


def test_the_frail_still_walk_and_get_up(world, cast):
    actors = row_of(world, cast[:6], **FRAIL)
    for actor in actors:
        actor.move((0, 0, 1))
    world.run(6)
    assert not who(world, "fell")
    shove_all(actors, 3)
    world.run(20)
    assert len(who(world, "got_up")) >= 5


def test_a_wrong_temperament_is_refused_and_changes_nothing(world, man):
    actor = world.spawn(man)
    actor.set_temperament(will=0.5)
    for values, words in (({"strenght": 1}, "strength"), ({"alertness": 0.5, "strength": 9}, "0.5 to 1.5")):
        with pytest.raises(pf.PratfallError, match=words):
            actor.set_temperament(**values)
    assert actor.temperament == {"strength": 1, "alertness": 1, "will": 0.5, "dizziness": 0}


@pytest.mark.parametrize("tier", ["near", "mid"])
def test_the_dizzy_weave_and_still_arrive(world, cast, tier):
    actors = [world.spawn(each, (30 * place, 0, 0), tier=tier) for place, each in enumerate(cast[:4] * 2)]
    for place, actor in enumerate(actors):
        actor.set_temperament(dizziness=0.8 * (place < 4))
        actor.follow([(30 * place, 0, 8)], 1.1)
    sideways = np.ptp([world.run(0.2) or [each.position()[0] for each in actors] for _ in range(80)], axis=0)
    assert sideways[:4].min() > sideways[4:].max() and sideways[:4].mean() > 2.5 * sideways[4:].mean()
    assert all(actor.position()[2] == pytest.approx(8, abs=0.6) for actor in actors)


@pytest.mark.parametrize("seconds", [0.5, 3])
def test_a_death_sinks_over_its_time_and_lasts_until_get_up(world, man, seconds):
    actor = world.spawn(man)
    standing = actor.position("head")[1]
    actor.die(seconds)
    world.run(0.4 * seconds)
    assert 0.6 < actor.position("head")[1] / standing < 0.99 and not actor.reacting
    world.run(0.6 * seconds + 6)
    assert [event.kind for event in world.events].count("fell") == 1
    assert actor.state == "limp" and actor.position("head")[1] < 0.4
    actor.get_up()
    world.run(12)
    assert actor.state == "standing"


def test_someone_in_pain_writhes_on_the_ground(world, cast):
    writhing, still = row_of(world, cast[:4]), row_of(world, cast[:4], 40)
    for actor in writhing + still:
        actor.set_reflexes(writhe=actor in writhing)
        actor.hit((0, 0, -60), "spine", damage=0.9)
    world.run(4)
    feet = np.array(
        [world.run(0.1) or [each.position("leftFoot") for each in world.actors] for _ in range(40)]
    )
    moved = np.linalg.norm(np.diff(feet, axis=0), axis=2).sum(0)
    assert moved[:4].min() > 0.4 > 2 * np.median(moved[4:]) and not who(world, "got_up")


def test_a_crawler_gets_down_goes_where_it_is_sent_and_gets_up(world, cast):
    actors = row_of(world, cast[:6])
    for place, actor in enumerate(actors):
        actor.crawl()
        actor.follow([(30 * place + 1.5, 0, 2.5)])
    world.run(20)
    assert len(who(world, "arrived")) >= 5 and not who(world, "got_up")
    assert all(actor.state == "crawling" and actor.position("head")[1] < 0.9 for actor in actors)
    for actor in actors:
        actor.crawl(False)
    world.run(8)
    assert {actor.state for actor in actors} == {"standing"}


def test_someone_who_cannot_stand_can_crawl(world, cast):
    actors = row_of(world, cast * 3)
    for actor in actors:
        actor.hit((0, 0, -20), "leftUpperLeg", damage=1)
    world.run(3)
    start = np.array([actor.position() for actor in actors])
    for actor in actors:
        actor.crawl()
        actor.move((0, 0, 0.5))
    world.run(20)
    assert np.median(np.linalg.norm([actor.position() for actor in actors] - start, axis=1)) > 1.5


def test_a_scene_directs_all_of_it(tmp_path):
    (scene := tmp_path / "directed.toml").write_text("""seconds = 5
ground = { friction = 0.8 }
actors = [
    { name = "frail", temperament = { will = 0 } },
    { name = "dies", at = [9, 0, 0] },
    { name = "crawls", at = [18, 0, 0] },
]
events = [
    { time = 0.5, actor = "frail", do = "push", impulse_per_kg = [0, 0, 1.2] },
    { time = 0.5, actor = "dies", do = "die", seconds = 1 },
    { time = 0.5, actor = "crawls", do = "crawl" },
]""")
    assert [each["state"] for each in pf.run_scene(scene).report["actors"]] == ["down", "limp", "crawling"]
