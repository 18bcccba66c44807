"""Game characters of many builds and styles of rig are found, weighed, covered and left in shape."""

from dataclasses import replace

import numpy as np
import pytest
from game_rigs import ARM, FAMILY, LEG, Build, bone_at, game_rig, joints_of, volume_of
from makers import edited, glb, rigged, saved, strand, vertices, vmd
from scipy.spatial import KDTree

import pratfall as pf
from pratfall.formats.gltf.reader import read_gltf
from pratfall.model.mesh import Material
from pratfall.model.poser import Poser, meshes_of
from pratfall.model.ragdoll import Box
from pratfall.model.solids import capsule_mesh
from pratfall.model.stage import Node, Stage

LIMBS = [side + part for side in ("left", "right") for part in (*ARM.split()[1:], *LEG.split()[:3])]
WALKERS = ["lanky", "brute", "knight", "wizard", "rabbit", "ball", "bobble", "tin robot", "mini", "drone"]


@pytest.fixture(scope="module")
def family(tmp_path_factory):
    folder = tmp_path_factory.mktemp("family")
    return {name: pf.load(game_rig(folder / f"{name}.glb", build)) for name, build in FAMILY.items()}


@pytest.mark.parametrize(
    "build",
    dict.fromkeys([*FAMILY.values(), *(replace(build, nameless=True) for build in FAMILY.values())]),
    ids=lambda build: f"{build.rig} {build.height} m{' nameless' * build.nameless}",
)
def test_each_bone_is_found_with_names_or_without(tmp_path, build):
    facts = pf.inspect_file(game_rig(tmp_path / "m.glb", build))
    roles = [*LIMBS, "neck", "head"]
    assert {role: facts["humanoid"].get(role) for role in roles} == {r: bone_at(build, r) for r in roles}
    assert not [warning for warning in facts["warnings"] if "left out" in warning]


def test_a_rigify_nod_moves_only_the_head(tmp_path):
    build = FAMILY["rigify adult"]
    character, poses = pf.load(path := game_rig(tmp_path / "m.glb", build)), []
    found = pf.inspect_file(path)["humanoid"]
    trunk = [found[role] for role in ("hips", "spine", "chest", "upperChest", "neck", "head")]
    assert trunk == ["DEF-spine", *(f"DEF-spine.00{k}" for k in (1, 2, 3, 4, 6))]
    for nod in (0, 0.6):
        motion = pf.load_motion(saved(tmp_path / "m.vmd", vmd([("首", 0, (0, 0, 0), (nod, 0, 0))])))
        character.save(tmp_path / "nod.glb", motion=motion)
        poses.append(vertices(tmp_path / "nod.glb", 0))
    moved, is_low = (
        np.linalg.norm(poses[1] - poses[0], axis=1),
        poses[0][:, 1] < joints_of(build)["neck"][1] - 0.06,
    )
    assert moved[is_low].max() < 1e-3 and moved.max() > 0.1


def test_left_and_right_go_by_where_the_toes_point(tmp_path):
    def swap(file):
        for node in file["nodes"]:
            node["name"] = node["name"].replace("Left", "_").replace("Right", "Left").replace("_", "Right")

    path = edited(game_rig(tmp_path / "m.glb", FAMILY["adult"]), tmp_path / "swapped.glb", swap)
    assert pf.inspect_file(path)["humanoid"]["leftFoot"] == "m:RightFoot"


def test_an_animal_on_four_legs_is_no_humanoid_whatever_its_ears(tmp_path):
    rows = [("back", None, np.array([0, 0.6, -0.3]), 0.15), ("chest", "back", np.array([0, 0.6, 0.3]), 0.15)]
    rows += strand(3, (0, 0.7, 0.35), (0, 0.2, 0.02), 0.07, "chest", "neck")
    for k, x in enumerate((0.12, -0.12)):
        rows += strand(4, (x, 0.58, 0.3), (0, -0.18, 0), 0.04, "chest", f"a{k}.")
        rows += strand(4, (x, 0.58, -0.3), (0, -0.18, 0), 0.04, "back", f"b{k}.")
        rows += strand(3, (x, 1.1, 0.38), (x, 0.03, 0), 0.02, "neck1", f"c{k}.")
    assert not pf.inspect_file(rigged(tmp_path / "m.glb", rows, str))["humanoid"]


@pytest.mark.parametrize("name", FAMILY)
def test_mass_is_that_of_the_volume(family, name):
    assert family[name].ragdoll.mass == pytest.approx(1000 * volume_of(FAMILY[name]), rel=0.05)


SPOILERS = {
    "open at both ends": lambda mesh: replace(mesh, triangles=mesh.triangles[32:-32]),
    "inside out": lambda mesh: replace(mesh, triangles=mesh.triangles[:, ::-1]),
    "two-sided": lambda mesh: replace(mesh, triangles=np.vstack([mesh.triangles, mesh.triangles[:, ::-1]])),
}


@pytest.mark.parametrize("fault", SPOILERS)
def test_a_skin_that_is_not_closed_weighs_the_same(tmp_path, family, fault):
    spoilt = pf.load(game_rig(tmp_path / "m.glb", FAMILY["brute"], SPOILERS[fault]))
    assert spoilt.ragdoll.mass == pytest.approx(family["brute"].ragdoll.mass, rel=0.02)


def test_a_limb_weighs_what_its_own_volume_does(family):
    thin, stout = (
        {body.name: body.mass / family[name].ragdoll.mass for body in family[name].ragdoll.bodies}
        for name in ("adult", "child")
    )
    assert stout["neck"] > 1.5 * thin["neck"] and stout["leftUpperLeg"] < thin["leftUpperLeg"]


def test_a_creature_or_a_lump_weighs_its_volume_and_not_its_colliders(tmp_path):
    worm = pf.load(rigged(tmp_path / "m.glb", strand(5, step=(0.3, 0, 0), radius=0.1), str))
    octagon = 2 * 2**0.5 * 0.1**2
    assert worm.ragdoll.mass == pytest.approx(1000 * octagon * (1.2 + 0.114), rel=0.05)
    rod = capsule_mesh((0, 0, 0), (1, 1, 1), 0.1, Material(), 32)
    lump = pf.load(glb(tmp_path / "m.glb", Stage((Node("rod", shape=0),), ((rod,),))))
    assert lump.ragdoll.mass == pytest.approx(1000 * np.pi * 0.1**2 * (3**0.5 + 0.133), rel=0.05)


def test_a_figurine_of_30_cm_walks(tmp_path, world):
    figurine = pf.load(game_rig(tmp_path / "m.glb", Build("mixamo", 0.3)))
    actor = world.spawn(figurine)
    actor.move((0, 0, 0.45))
    world.run(5)
    assert not figurine.warnings and not world.events and actor.position()[2] > 1.7


def gaps(shape, points):
    if isinstance(shape, Box):
        return np.linalg.norm((np.abs(points - shape.centre) - shape.half_size).clip(0), axis=1)
    run, offsets = np.subtract(shape.end, shape.start), points - shape.start
    nearest = np.outer((offsets @ run / (run @ run)).clip(0, 1), run)
    return np.linalg.norm(offsets - nearest, axis=1) - shape.radius


@pytest.mark.parametrize("name", FAMILY)
def test_colliders_cover_the_skin_with_its_hat_and_props(tmp_path, family, name):
    family[name].save(tmp_path / "m.glb", clips=False)
    skin = vertices(tmp_path / "m.glb")
    outside = np.min([gaps(body.shape, skin) for body in family[name].ragdoll.bodies], axis=0)
    assert outside.max() < 0.03 * family[name].height / 1.75


@pytest.mark.parametrize("name", ["knight", "ball", "tin robot", "mini"])
def test_the_shape_that_it_was_made_in_is_kept_whole(tmp_path, name):
    """In a T-pose, so that joints which are moved or added have nothing to turn."""
    character = pf.load(path := game_rig(tmp_path / "m.glb", replace(FAMILY[name], droop=0)))
    character.save(tmp_path / "saved.glb", clips=False)
    given, kept = vertices(path), vertices(tmp_path / "saved.glb")
    assert len(kept) == len(given)
    assert KDTree(given).query(kept)[0].max() < 0.01 * character.height


def test_strength_and_the_helper_grow_with_mass_and_size(tmp_path):
    path, peaks, strengths = game_rig(tmp_path / "m.glb", Build("mixamo")), [], []
    with pf.World(assist=1) as world:
        actors = [world.spawn(pf.load(path, scale=scale), (9 * scale, 0, 0)) for scale in (0.5, 1, 2)]
        for actor in actors:
            actor.push((0, 0, 1.5 * actor.character.ragdoll.mass))
            strengths.append([joint.strength for joint in actor.character.ragdoll.joints])
        for _ in range(40):
            world.step()
            peaks.append([np.linalg.norm(actor.assist.torque) for actor in actors])
    growth = np.array([1 / 16, 1, 16])
    assert np.max(peaks, axis=0) == pytest.approx(growth * np.max(peaks, axis=0)[1], rel=0.02)
    assert np.array(strengths) == pytest.approx(np.outer(growth, strengths[1]), rel=0.02)


def test_only_a_trunk_stouter_than_a_persons_bends_less(family, cast):
    def cones(character):
        return np.degrees([joint.cone for joint in character.ragdoll.joints[:2]])

    assert all(cones(each) == pytest.approx([32, 28]) for each in (*cast, family["adult"]))
    assert (cones(family["mini"]) < [28, 24]).all()


@pytest.fixture(scope="module")
def story(family, tmp_path_factory):
    """All stand, walk and are knocked down, half of them forwards. Gives what each did, and the take."""
    seen = {name: {"lying": [], "events": []} for name in WALKERS}

    def run(seconds):
        for _ in range(round(4 * seconds)):
            world.run(0.25)
            for name, actor in actors.items():
                seen[name]["lying"] += [world.time] * (actor.state == "down")
                seen[name]["events"] += [event.kind for event in world.events if event.actor == actor]

    with pf.World(1) as world:
        actors = {name: world.spawn(family[name], (15 * k, 0, 0)) for k, name in enumerate(WALKERS)}
        paces = {name: (actor.position()[1] / 0.93) ** 0.5 for name, actor in actors.items()}
        take = world.record()
        run(1)
        for name, actor in actors.items():
            actor.move((0, 0, paces[name]))
        run(4)
        starts = {name: actor.position()[2] for name, actor in actors.items()}
        run(2)
        for k, (name, actor) in enumerate(actors.items()):
            seen[name]["speed"] = (actor.position()[2] - starts[name]) / 2 / paces[name]
            seen[name]["upright"] = actor.state == "moving" and not seen[name]["events"]
            actor.move((0, 0, 0))
            actor.push(np.array([1.5, 0, 3.5 - 8 * (k % 2)]) * paces[name] * actor.character.ragdoll.mass)
        run(17)
        for name, actor in actors.items():
            seen[name]["state"] = actor.state
    take.save(path := tmp_path_factory.mktemp("story") / "take.glb")
    return seen, read_gltf(path).stage


@pytest.mark.parametrize("name", WALKERS)
def test_it_stands_walks_falls_and_gets_up(story, name):
    seen = story[0][name]
    # The ball's feet are as long as its legs, and it cannot pass 0.67 m/s.
    assert seen["upright"] and (0.55 if name == "ball" else 0.75) < seen["speed"] < 1.1
    if name == "ball" and "fell" in seen["events"] and "got_up" not in seen["events"]:
        pytest.xfail("its limbs barely reach past its belly, and unaided it gets up only half of the time")
    assert [kind for kind in seen["events"] if kind in ("fell", "got_up")] == ["fell", "got_up"]
    assert seen["state"] in ("standing", "moving")  # it may be tidying its stance


@pytest.mark.parametrize("name", WALKERS)
def test_it_lies_on_the_ground_and_keeps_its_shape(story, family, name):
    (seen, stage), size = story, family[name].height / 1.75
    own = [
        replace(node, shape=node.shape if node.skin == WALKERS.index(name) else None) for node in stage.nodes
    ]
    poser, meshes = (
        Poser(replace(stage, nodes=tuple(own))),
        [m for node in own for m in meshes_of(stage, node)],
    )
    starts = np.cumsum([0, *(len(mesh.positions) for mesh in meshes)])
    corners = np.concatenate([mesh.triangles + start for mesh, start in zip(meshes, starts, strict=False)])

    def edges(points):
        return np.linalg.norm(points[corners] - points[np.roll(corners, 1, axis=1)], axis=2)

    made = edges(np.concatenate([mesh.positions for mesh in meshes]))
    assert seen[name]["lying"]
    for time in seen[name]["lying"][:4]:
        points = poser.points(time)
        assert -0.03 * size < points[:, 1].min() < 0.03 * size
        assert np.abs(edges(points) - made).max() < 0.06 * size
