import subprocess
import sys
import threading

import numpy as np
import pytest

import pratfall as pf
from pratfall.formats.gltf.reader import read_gltf
from pratfall.model.poser import Poser


def test_the_world_runs_on_while_a_new_outfit_is_baked(world, man, monkeypatch):
    release, real = threading.Event(), pf.person(0)._figure.lods()
    monkeypatch.setattr("pratfall.bake.meshes.baked", lambda *_: release.wait(30) and real)
    actor = world.spawn(man)
    actor.move((0, 0, 1.2))
    world.run(2)
    assert actor.hit((0, 0, 0), damage=0.05) == pytest.approx(0.05)
    baking = actor.dress(["wear/armoured_vest", "wear/jeans"])
    world.run(3)
    assert not baking.done() and actor.position()[2] > 4
    assert {event.kind for event in world.events} <= {"hit"}
    assert actor.hit((0, 0, 0), damage=0.7) == pytest.approx(0.1)
    release.set()
    assert baking.result(30) is actor.character and actor._row()["rig"]["mass"] > man.ragdoll.mass
    actor.dress([])
    assert actor.hit((0, 0, 0), damage=0.05) == pytest.approx(0.05)


def test_a_fallen_or_maimed_body_can_change(man):
    with pf.World(detach_limbs=True) as world:
        actor = world.spawn(man)
        actor.dress(["wear/tee"])
        actor.hit((5, 0, 0), "leftLowerArm", damage=3)
        actor.go_limp()
        world.run(4)
        before = [actor.position(bone) for bone in ("head", "leftHand")]
        actor.dress(["wear/long_coat"])
        world.run(1)
        assert actor.state == "limp"
        assert (
            np.abs(np.subtract(before, [actor.position(bone) for bone in ("head", "leftHand")])).max() < 0.05
        )


def test_a_take_shows_each_outfit_in_its_time(world, man, tmp_path, validate):
    take, actor = world.record(), world.spawn(man)
    world.run(1)
    actor.set_surface(wet=1)
    actor.set_surface(dirt=0.5)
    world.run(1)
    take.save(tmp_path / "take.glb")
    stage = read_gltf(validate(tmp_path / "take.glb")).stage
    dry, _, wet, _ = (node for node in stage.nodes if node.skin is not None)  # each with its head
    assert len(stage.skins) == 1
    assert [(stage.shows(dry, time), stage.shows(wet, time)) for time in (0.9, 1.1)] == [
        (True, False),
        (False, True),
    ]
    assert (
        stage.shapes[wet.shape][0].material.texture.mean()
        < stage.shapes[dry.shape][0].material.texture.mean()
    )


def test_the_cold_make_a_body_tremble_but_not_fall(world, man):
    actors = [world.spawn(man, (3 * place, 0, 0)) for place in range(2)]
    actors[1].set_chill(1)
    world.run(2)
    heads = []
    for _ in range(120):
        world.step()
        heads.append([actor.position("leftEye") for actor in actors])
    calm, cold = np.abs(np.diff(heads, 2, axis=0)).mean(axis=(0, 2))
    assert cold > 5 * calm and actors[1].state == "standing"


@pytest.fixture(scope="module")
def fallen(tmp_path_factory):
    path = tmp_path_factory.mktemp("fallen") / "take.glb"
    outfits = ["long_coat jeans backpack coiled_hair", "dress cap ponytail scarf boots"]
    with pf.World() as world:
        take = world.record()
        for place in range(6):
            person = pf.person(place, outfit=[f"wear/{name}" for name in outfits[place % 2].split()])
            way = [(0, 0, -1), (0, 0, 1), (1, 0, 0)][place // 2]
            world.spawn(person, (0, 0, 8 * place)).push(np.multiply(way, 3 * person.ragdoll.mass))
        world.run(7)
    take.save(path)
    return path


def test_what_a_fallen_person_lies_on_is_flattened(fallen, validate):
    poser = Poser(read_gltf(validate(fallen)).stage)
    assert min(poser.points(time)[:, 1].min() for time in np.linspace(0.5, 4, 12)) > -0.04
    assert any(node.name.endswith("slack") for node in poser.stage.nodes)


def test_the_outside_judge_agrees(fallen, shared):
    judged = subprocess.run(
        [sys.executable, shared / "tools" / "judge_take.py", fallen], capture_output=True, check=False
    )
    assert judged.returncode == 0, judged.stdout
