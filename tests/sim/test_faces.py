import numpy as np
import pytest

import pratfall as pf
from pratfall.face.lines import Cue
from pratfall.formats.gltf.reader import read_gltf
from pratfall.maths.rotations import rotate, unrotate
from pratfall.maths.vectors import FORWARD
from pratfall.model.poser import Poser
from pratfall.render.stills import save_filmstrip
from pratfall.sim.animation.faces import head_of

BAA = pf.VoiceLine((Cue(0, 0.2, "aa"), Cue(0.2, 0.3, "PP"), Cue(0.3, 0.7, "aa")))


def miss(actor, target):
    origin, direction, _ = actor.gaze
    return np.degrees(np.arccos(min(direction @ (target - origin) / np.linalg.norm(target - origin), 1)))


def twist(actor):
    chest, head, _ = head_of(actor._row())
    ahead = unrotate(chest, rotate(head, FORWARD))
    return np.degrees(np.arctan2(ahead.x, ahead.z))


def watch(world, seconds, read):
    return np.array([(world.step(), read())[1] for _ in range(round(60 * seconds))])


@pytest.mark.parametrize("tier", ["near", "mid"])
@pytest.mark.parametrize("speed", [0, 1.3])
def test_gaze_settles_in_half_a_second_and_the_neck_keeps_its_limit(cast, tier, speed):
    random = np.random.default_rng(1)
    with pf.World(assist=0) as world:
        actor = world.spawn(cast[int(speed)], tier=tier)
        actor.move((0, 0, speed))
        world.run(3)
        for aside, up in np.radians(random.uniform((-80, -40), (80, 35), (12, 2))):
            way = np.array([np.sin(aside), np.tan(up), np.cos(aside)])
            target = actor.gaze.origin + way * (20 if speed else random.uniform(0.5, 8))
            actor.look_at(target)
            world.run(0.5)
            assert watch(world, 0.3, lambda target=target: miss(actor, target)).max() < 3
        for x in (-4, -0.1, 0.1, 4, 0):
            actor.look_at(np.add(actor.gaze.origin, (x, random.uniform(-2, 2), -3)))
            assert 50 < np.abs(watch(world, 1, lambda: twist(actor))).max() <= 65
        assert actor.state == ("moving" if speed else "standing")


def test_the_eyes_lead_and_the_head_comes_back(world, man):
    actor = world.spawn(man)
    world.run(1)
    target = actor.gaze.origin + np.array([3, 0, 5])
    actor.look_at(target, seconds=2)
    world.run(0.1)
    assert miss(actor, target) < 3 and twist(actor) < 15
    world.run(0.7)
    assert twist(actor) > 20
    world.run(3)
    assert actor.gaze.reason is None and abs(twist(actor)) < 5


def test_attention_goes_by_priorities_that_fade(world, cast):
    actor, far, player = (world.spawn(cast[k], at) for k, at in enumerate([(0, 0, 0), (40, 0, 0), (2, 0, 2)]))
    world.set_players([player])
    world.run(0.5)
    assert actor.gaze.reason == "player" and miss(actor, player.gaze.origin) < 3
    world.draw_attention("threat", (-3, 1, 3), radius=30)
    world.run(0.5)
    world.draw_attention("noise", (0, 3, 3))
    world.run(0.5)
    assert (actor.gaze.reason, far.gaze.reason) == ("threat", None) and miss(actor, (-3, 1, 3)) < 3
    world.run(8)
    assert actor.gaze.reason is None
    actor.look_at(player)
    world.remove(player)
    world.run(0.1)
    assert actor.gaze.reason is None


@pytest.mark.parametrize("side", [1, -1])
def test_someone_who_is_shoved_looks_back_unless_asked_to_look_elsewhere(world, man, side):
    free, busy = (world.spawn(man, (0, 0, z)) for z in (0, 20))
    busy.look_at((0, 1.6, 60))
    for actor in (free, busy):
        actor.push((1.3 * side * man.ragdoll.mass, 0, 0))
    world.run(1.8)
    assert (free.gaze.reason, busy.gaze.reason) == ("shove", "asked")
    assert side * twist(free) < -25 and side * free.gaze.direction[0] < -0.7
    world.run(1.5)
    assert free.gaze.reason != "shove"


def test_speech_goes_over_the_expression(world, man):
    actor = world.spawn(man)
    actor.express({"happy": 1, "jawOpen": 0.3})
    world.run(0.5)
    before = actor.face
    actor.say(BAA)
    jaw, cheek = watch(world, 0.6, lambda: [actor.face["jawOpen"], actor.face["cheekSquintLeft"]]).T
    assert actor.speaking and jaw[11:19].min() < 0.06 and jaw[30] > 0.45
    assert cheek == pytest.approx(before["cheekSquintLeft"])
    world.run(0.5)
    assert [event.kind for event in world.events] == ["said"] and not actor.speaking
    assert actor.face["jawOpen"] == pytest.approx(0.3, abs=0.01)


def test_live_visemes_hold_for_a_moment(world, man):
    actor = world.spawn(man, tier="mid")
    actor.set_visemes({"ou": 1})
    world.run(0.15)
    assert actor.face["mouthPucker"] > 0.8
    world.run(0.5)
    assert actor.face["mouthPucker"] == 0


def test_people_blink_and_glance_each_in_their_own_time(world, man):
    pair = [world.spawn(man, (3 * place, 0, 0), tier="mid") for place in range(2)]
    for actor in pair:
        actor.set_idle("still")  # or they would also look about
    seen = watch(world, 60, lambda: [(a.face["eyeBlinkLeft"] > 0.95, a.gaze.direction[0]) for a in pair])
    blinks = np.diff(seen[..., 0], axis=0) > 0
    assert all(10 <= count <= 25 for count in blinks.sum(axis=0)) and blinks.all(axis=1).sum() < 3
    assert all(0.02 < spread < 0.15 for spread in seen[..., 1].std(axis=0))


def test_a_fall_shows_fright_then_pain_then_effort_and_turns_heads(world, man):
    actor, onlooker = world.spawn(man), world.spawn(man, (2.5, 0, 0))
    world.run(1)
    actor.push((0, 0, 4 * man.ragdoll.mass))
    units = ("browInnerUp", "noseSneerLeft", "mouthPressLeft")
    seen = watch(world, 9, lambda: [*map(actor.face.get, units), onlooker.gaze.reason == "noise"])
    fright, pain, effort, _ = (seen > (0.8, 0.35, 0.5, 0)).argmax(axis=0)
    assert 0 < fright < pain < effort and seen[:, 3].any() and not seen[-1].any()
    actor.hit((2, 0, 0), "leftUpperArm", damage=0.4)
    world.run(0.3)
    assert actor.face["noseSneerLeft"] > 0.2


def test_a_take_carries_the_face_and_it_is_drawn(world, man, tmp_path, validate):
    actor, take = world.spawn(man, tier="mid"), world.record()
    actor.say(BAA)
    actor.look_at((9, 1.6, 2))
    world.run(0.5)
    face, gaze = actor.face, actor.gaze
    take.save(tmp_path / "take.glb")
    stage = read_gltf(validate(tmp_path / "take.glb")).stage
    (track,) = [track for track in stage.animations[0].tracks if track.drives == "weights"]
    names = list(stage.shapes[stage.nodes[track.node].shape][0].morphs)
    assert track.values[-1] == pytest.approx([face[name] for name in names], abs=0.005) and "jawOpen" in names
    eye = next(index for index, node in enumerate(stage.nodes) if node.human_bone == "leftEye")
    assert Poser(stage).matrices(0.5)[eye, :3, 2] == pytest.approx(gaze.direction, abs=0.01)
    drawn = []
    for _ in range(2):
        save_filmstrip(tmp_path / "strip.png", stage, start=0.4, frames=2)
        drawn.append((tmp_path / "strip.png").read_bytes())
        track.values[:] = 0
    assert drawn[0] != drawn[1]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda world, actor: actor.express("hapy"), "Did you mean 'happy'"),
        (lambda world, actor: actor.express({"sad": 2}), "sad must be from 0 to 1"),
        (lambda world, actor: actor.say("hello"), "needs a VoiceLine"),
        (lambda world, actor: actor.look_at(actor), "itself"),
        (lambda world, actor: actor.look_at((0, np.nan, 0)), "target"),
        (lambda world, actor: world.draw_attention("smell", actor), "unknown kind"),
        (lambda world, actor: world.set_players(actor), "list of actors"),
    ],
)
def test_bad_calls_are_refused(world, man, call, message):
    with pytest.raises(pf.PratfallError, match=message):
        call(world, world.spawn(man, tier="mid"))
