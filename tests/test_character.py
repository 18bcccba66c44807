import math

import numpy as np
import pytest

import pratfall as pf
from pratfall.bake.meshes import joined
from pratfall.model.ragdoll import Capsule


def mesh_of(character):
    body, head = character._figure.meshes
    return joined("whole", [body, head], body.material)


def colour_near(character, point):
    mesh = mesh_of(character)
    u, v = mesh.uvs[np.linalg.norm(mesh.positions - point, axis=1).argmin()]
    rows, columns = mesh.material.texture.shape[:2]
    return mesh.material.texture[int(v * rows), int(u * columns), :3].astype(int)


def test_an_average_man_has_his_height_and_mass(man):
    shorn = man.wearing(["wear/cropped_hair"])
    assert np.ptp(mesh_of(shorn).positions[:, 1]) == pytest.approx(1.78, abs=0.01)
    assert 65 <= shorn.ragdoll.mass < man.ragdoll.mass <= 73


def test_a_look_rebuilds_the_same_person(cast):
    again = pf.from_look(cast[0].look)
    assert np.array_equal(mesh_of(again).positions, mesh_of(cast[0]).positions)
    assert np.array_equal(mesh_of(again).material.texture, mesh_of(cast[0]).material.texture)
    assert again.ragdoll == cast[0].ragdoll


def test_people_differ_and_a_seed_repeats_them(cast):
    assert len({person.look for person in cast}) == len(cast)
    assert np.ptp([person.look.colouring.tone for person in cast]) > 0.5
    assert [person.look for person in pf.people(2, seed=3)] == [person.look for person in cast[:2]]


def test_meshes_are_soundly_skinned(cast):
    for person in cast:
        mesh = mesh_of(person)
        assert mesh.weights.sum(1) == pytest.approx(1, abs=1e-4)
        assert np.linalg.norm(mesh.normals, axis=1) == pytest.approx(1, abs=1e-3)
        assert mesh.positions[:, 1].min() == pytest.approx(0, abs=0.003)


@pytest.mark.parametrize("seed", range(4))
def test_an_empty_outfit_leaves_the_base_layer(seed):
    bare = pf.person(seed, height=1.72, feminine=seed % 2, outfit=[])
    skin = colour_near(bare, (0.1, 0.3, 0.1))
    for covered in [(0.07, 1.26, 0.16), (-0.07, 1.26, 0.16), (0, 0.86, 0.1), (0.07, 0.88, -0.13)]:
        cloth = colour_near(bare, covered)
        assert np.ptp(cloth) < 25 and np.abs(cloth - skin).max() > 20, covered


def test_a_heavier_person_gets_more_mass_and_fatter_capsules():
    light, heavy = (pf.person(0, height=1.7, weight=weight, muscle=0.4).ragdoll for weight in (0.1, 0.95))
    assert heavy.mass > 1.25 * light.mass
    for thin, fat in zip(light.bodies, heavy.bodies, strict=True):
        if thin.name in ("hips", "spine", "leftUpperLeg", "leftUpperArm"):
            assert isinstance(fat.shape, Capsule) and fat.shape.radius > thin.shape.radius


def test_the_ragdoll_has_sixteen_bodies_and_hinged_knees_and_elbows(man):
    assert (len(man.ragdoll.bodies), len(man.ragdoll.joints)) == (16, 15)
    hinges = {joint.name for joint in man.ragdoll.joints if joint.kind == "hinge"}
    assert hinges == {"leftLowerArm", "rightLowerArm", "leftLowerLeg", "rightLowerLeg"}
    assert {body.hit_group for body in man.ragdoll.bodies} >= {"head", "chest", "leftArm", "rightLeg"}


@pytest.mark.parametrize(
    ("traits", "message"),
    [
        ({"height": 1.2}, "height must be from 1.4 to 2.1"),
        ({"weight": math.nan}, "weight must be finite"),
        ({"feminine": "yes"}, "feminine must be a number"),
        ({"seed": -1}, "seed must be from 0"),
        ({"outfit": ["wear/tea"]}, "Did you mean 'wear/tee'"),
    ],
)
def test_bad_traits_are_named(traits, message):
    with pytest.raises(pf.PratfallError, match=message):
        pf.person(**traits)


def test_every_one_of_many_people_can_be_spawned(world):
    for place, person in enumerate(pf.people(60, seed=11)):
        world.spawn(person, (2 * place, 0, 0))
    world.run(0.5)
    assert {actor.state for actor in world.actors} == {"standing"}
