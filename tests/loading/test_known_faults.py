"""Each is a kind of fault that other ragdoll and import tools have had."""

import numpy as np
import pytest
from avatars import OPEN
from makers import (
    biped,
    mmd_body,
    mmd_bone,
    mmd_joint,
    places,
    pmx,
    rigged,
    saved,
    strand,
    vertices,
    vmd,
    vrm,
)
from scipy.spatial.transform import Rotation

import pratfall as pf
from pratfall.maths import quaternions
from pratfall.model.stage import Node


def bones_of(actor):
    return np.array([actor.position(bone) for bone in actor.character.bones])


def energy(world, character):
    physics, bodies = world._sim.physics, character.ragdoll.bodies
    masses, arms = np.array([body.mass for body in bodies]), [np.subtract(b.centre, b.origin) for b in bodies]
    heights = (physics.poses[:, :3] + quaternions.rotate(physics.poses[:, 3:], arms))[:, 1]
    spins = quaternions.rotate(quaternions.inverse(physics.poses[:, 3:]), physics.velocities[:, 3:])
    turning = (spins**2 * [body.inertia for body in bodies]).sum() / 2
    return masses @ (9.81 * heights + (physics.velocities[:, :3] ** 2).sum(axis=1) / 2) + turning


def hanging_links(tmp_path, masses, limit, mode=1):
    """A chain that sticks out sideways from a fixed body."""
    bones = [mmd_bone(f"b{k}", (2 * k, 20, 0), k - 1) for k in range(len(masses) + 2)]
    bones.append(mmd_bone("ground", (0, 0, 0)))
    bodies = [
        mmd_body(k, (2 * k + 1, 20, 0), mode * (k > 0), mass=m, turn=(0, 0, np.pi / 2))
        for k, m in enumerate([1, *masses])
    ]
    joints = [mmd_joint(k, k + 1, (2 * k + 2, 20, 0), [-limit] * 3, [limit] * 3) for k in range(len(masses))]
    return saved(tmp_path / "chain.pmx", pmx(bones, bodies=bodies, joints=joints))


@pytest.mark.parametrize("scale", [(0.1, 0.1, 0.1), (0.1, 0.3, -0.2)])
def test_the_first_physics_frame_keeps_a_scaled_models_shape(tmp_path, scale):
    """The nodes under it are turned, so an uneven scale shears them."""
    path = rigged(
        tmp_path / "m.glb", strand(4, (0, 9, 0), (1, -2, 0), 0.6), str, root=Node("root", scale=scale)
    )
    with pf.World(ground=None) as world:
        world.spawn(pf.load(path))
        take = world.record()
        world.step()
    take.save(tmp_path / "take.glb")
    moved = vertices(tmp_path / "take.glb", 1 / 60) - vertices(path)
    assert np.ptp(moved, axis=0).max() < 1e-4


def test_a_torso_with_a_tiny_end_part_gains_no_energy_and_sleeps(tmp_path, world):
    rows = [
        ("torso", None, np.array([0, 0.2, 0]), 0.2),
        *strand(2, (0.7, 0.2, 0), (0.01, 0, 0), 0.005, "torso"),
    ]
    saved(tmp_path / "m.profile.toml", 'bodies = ["torso", "link0"]')
    actor = world.spawn(character := pf.load(rigged(tmp_path / "m.glb", rows, str)), (0, 1, 0))
    assert len(character.ragdoll.bodies) == 2
    energies = [world.step() or energy(world, character) for _ in range(360)]
    assert max(energies) < 1.001 * energies[0]
    assert actor.asleep


def test_balancing_masses_round_a_tiny_root_keeps_the_total(tmp_path):
    rows = [
        ("pelvis", None, np.array([0, 1, 0]), 0.005),
        *strand(3, (0, 1.02, 0), (0, 0.5, 0), 0.2, "pelvis"),
    ]
    saved(tmp_path / "m.profile.toml", 'mass = 80\nbodies = ["pelvis", "link0", "link1"]')
    masses = [body.mass for body in pf.load(rigged(tmp_path / "m.glb", rows, str)).ragdoll.bodies]
    assert sum(masses) == pytest.approx(80)
    assert max(masses) < 8.1 * min(masses)


def test_hubs_with_four_limbs_go_to_sleep_in_a_heap(tmp_path, world):
    rows = [("hub", None, np.array([0, 0.1, 0]), 0.1)]
    for index, way in enumerate(np.array([(1, 0, 0), (-1, 0, 0), (0, 0, 1), (0, 0, -1)])):
        rows += strand(3, 0.12 * way + (0, 0.1, 0), 0.25 * way, 0.04, "hub", f"limb{index}.")
    spider = pf.load(rigged(tmp_path / "m.glb", rows, str))
    heap = [world.spawn(spider, (0.05 * k, 0.3 + 0.4 * k, 0), facing=0.4 * k) for k in range(4)]
    world.run(8)
    assert len(spider.ragdoll.bodies) >= 9
    assert all(actor.asleep for actor in heap)


def test_a_steady_torque_does_not_twist_a_forearm_out_of_range(tmp_path, world):
    actor = world.spawn(character := pf.load(rigged(tmp_path / "m.glb")))
    actor.go_limp()
    physics, bodies = world._sim.physics, [body.name for body in character.ragdoll.bodies]
    forearm, twists = bodies.index("leftLowerArm"), []
    world.step()
    for _ in range(180):
        physics.loads[forearm, 3:] = quaternions.rotate(physics.poses[forearm, 3:], (4, 0, 0))
        world.step()
        for joint in character.ragdoll.joints[forearm - 2 : forearm]:
            middle = quaternions.multiply(physics.poses[joint.parent, 3:], joint.centre)
            turn = quaternions.multiply(quaternions.inverse(middle), physics.poses[joint.child, 3:])
            limits = joint.limits if joint.kind == "ball" else (0, 0)
            twists.append(2 * np.arctan(turn[0] / turn[3]) - limits[1])
    assert -0.05 < max(twists) < 0.15


def test_a_heavy_end_on_locked_light_links_is_flagged_and_opens_no_joint(tmp_path, world):
    character = pf.load(hanging_links(tmp_path, [1, 1, 1, 100], 0), physics="author")
    assert any("made heavier" in warning for warning in character.warnings)
    actor = world.spawn(character)
    world.run(3)
    links = np.diff([actor.position(f"b{k}") for k in range(6)], axis=0)
    assert np.allclose(np.linalg.norm(links, axis=1), 0.16, atol=0.01)


@pytest.mark.parametrize("far", [1e5, 1e7])
@pytest.mark.parametrize("rows", [biped(), strand(5, (0, 1, 0), (0.1, -0.2, 0))], ids=["biped", "creature"])
def test_a_drop_far_from_the_origin_is_the_same_drop(tmp_path, far, rows):
    character, ends = pf.load(rigged(tmp_path / "m.glb", rows)), []
    for x in (0, far):
        with pf.World() as world:
            world.add_box((x + 0.5, 0, 0), (0.9, 0.4, 1))
            actor, take = world.spawn(character, (x, 1, 0)), world.record()
            actor.go_limp()
            world.run(3)
            take.save(tmp_path / "take.glb")
            ends.append(np.vstack([bones_of(actor) - (x, 0, 0), vertices(tmp_path / "take.glb", 3)]))
    assert np.abs(ends[1] - ends[0]).max() < 1e-3


def test_bones_that_share_a_name_or_have_none_each_move_alone(tmp_path, world):
    names = {"link0": "Bone", "link1": "Bone", "link2": "", "link3": "end"}
    character = pf.load(rigged(tmp_path / "m.glb", strand(4, step=(0.3, 0, 0)), names.get))
    assert len({body.name for body in character.ragdoll.bodies}) == 3
    actor = world.spawn(character)
    actor.drag((0.5, 1.5, 0), "Bone#2")
    world.run(3)
    heights = [actor.position(name)[1] for name in ("Bone", "Bone#2", "end")]
    assert heights[1] > max(heights[0], heights[2]) + 0.05


def test_both_vrm_versions_face_forwards_and_put_the_same_hand_forward(tmp_path):
    motion = pf.load_motion(saved(tmp_path / "m.vmd", vmd([("左腕", 0, (0, 0, 0), (0, 1.2, 0))])))
    poses = []
    for version in (0, 1):
        terms = {"VRMC_vrm": {"meta": OPEN}} if version else {"VRM": {"meta": {"licenseName": "CC0"}}}
        pf.load(vrm(tmp_path / "m.vrm", version, **terms)).save(tmp_path / "take.glb", motion=motion)
        poses.append(places(tmp_path / "take.glb", 0))
        assert poses[-1]["leftHand"][2] > 0.3 > abs(poses[-1]["rightHand"][2])
        assert poses[-1]["leftToes"][2] > poses[-1]["leftFoot"][2]
    assert np.allclose(poses[0]["leftHand"], poses[1]["leftHand"], atol=1e-4)


def test_three_thumb_bones_map_to_the_same_three_in_both_vrm_versions(tmp_path):
    for version, joints in enumerate(
        [("Proximal", "Intermediate", "Distal"), ("Metacarpal", "Proximal", "Distal")]
    ):
        names = ["leftHand", *("leftThumb" + joint for joint in joints)]
        thumb = [(names[k + 1], names[k], np.array([0.73, 1.41, 0.02 * k]), 0) for k in range(3)]
        found = pf.inspect_file(vrm(tmp_path / "m.vrm", version, biped(drop=0) + thumb))["humanoid"]
        mapped = [found["leftThumb" + joint] for joint in ("Metacarpal", "Proximal", "Distal")]
        assert mapped == ["n" + name for name in names[1:]]


def test_hair_on_a_sphere_rests_in_the_same_shape_at_any_scale(tmp_path):
    rows = biped(drop=0) + strand(4, (0, 1.7, -0.1), (0, 0, -0.1), 0.01, "head")
    joints = [
        {"node": k, "stiffness": 0.2, "gravityPower": 1, "hitRadius": 0.02}
        for k in range(len(rows) - 4, len(rows))
    ]
    springs = {
        "colliders": [{"node": 4, "shape": {"sphere": {"offset": [0, -0.08, -0.2], "radius": 0.13}}}],
        "colliderGroups": [{"colliders": [0]}],
        "springs": [{"joints": joints, "colliderGroups": [0]}],
    }
    path, shapes = vrm(tmp_path / "m.vrm", 1, rows, VRMC_springBone=springs), []
    for scale in (1, 0.2):
        with pf.World() as world:
            actor = world.spawn(pf.load(path, scale=scale), tier="mid")
            actor.play(
                pf.load_motion(saved(tmp_path / "still.vmd", vmd([("頭", 0, (0, 0, 0), (0, 0, 0))]))),
                loop=True,
            )
            world.run(4)
            shapes.append([(actor.position(f"nlink{k}") - actor.position("head")) / scale for k in range(4)])
    assert np.allclose(*shapes, atol=2e-3)
    assert shapes[0][3][1] < shapes[0][0][1] - 0.1
    assert np.linalg.norm(np.subtract(shapes[0], (0, -0.08, -0.2)), axis=1).min() == pytest.approx(
        0.15, abs=3e-3
    )


@pytest.mark.parametrize(("count", "index"), [(200, "B"), (33_000, "H")])
def test_short_vertex_indices_are_unsigned(tmp_path, count, index):
    points = [((k % 7, k * 20 / count, k % 3), 0, 0, 1) for k in range(count)]
    data = pmx(
        [mmd_bone("root", (0, 0, 0))],
        points,
        [(0, count - 2, count - 1)],
        [("up", [(count - 1, (0, 1, 0))])],
        index=index,
    )
    character = pf.load(saved(tmp_path / "m.pmx", data))
    assert character.tables["triangles"].tolist() == [[0, count - 2, count - 1]]
    assert character._figure.meshes[0].morphs["up"].any(axis=1).tolist() == [False, False, True]


def test_a_bodys_rotation_is_y_then_x_then_z(tmp_path):
    x, y, z = turn = (0.905, 1.572, -0.026)
    bones = [mmd_bone("root", (0, 0, 0)), mmd_bone("arm", (0, 10, 0), 0)]
    path = saved(tmp_path / "m.pmx", pmx(bones, bodies=[mmd_body(1, (0, 10, 0), turn=turn)]))
    shape = pf.load(path, physics="author")._figure.dynamics.bodies.bodies[0].shape
    matrix = np.linalg.multi_dot(
        [Rotation.from_rotvec(each).as_matrix() for each in ((0, y, 0), (x, 0, 0), (0, 0, z))]
    )
    assert np.allclose(
        quaternions.normalised(np.subtract(shape.end, shape.start)), matrix[:, 1] * (1, 1, -1), atol=1e-5
    )


def test_a_copy_of_an_ik_leg_matches_it_in_every_frame(tmp_path):
    leg = [("hip", (0, 10, 0)), ("knee", (0, 5, -0.2)), ("ankle", (0, 1, 0))]
    bones = [mmd_bone("root", (0, 0, 0))]
    bones += [mmd_bone(name + "D", at, k, append=(k + 4, 1)) for k, (name, at) in enumerate(leg)]
    bones += [mmd_bone(name, at, k + 3 if k else 0) for k, (name, at) in enumerate(leg)]
    bones.append(mmd_bone("IK", (0, 1, 0), 0, ik=[6, (5, (-3.1, 0, 0, -0.01, 0, 0)), (4, None)]))
    motion = vmd([("IK", frame, (1, 3, -2), (0, 0, 0)) for frame in (0, 10)])
    character = pf.load(saved(tmp_path / "m.pmx", pmx(bones)))
    character.save(tmp_path / "take.glb", motion=pf.load_motion(saved(tmp_path / "m.vmd", motion)))
    for pose in (places(tmp_path / "take.glb", time) for time in (0, 1 / 60, 0.3)):
        assert np.allclose([pose["ankle"], pose["ankleD"]], np.multiply((1, 4, 2), 0.08), atol=1e-3)
        assert np.allclose(pose["knee"], pose["kneeD"], atol=1e-5)


@pytest.mark.parametrize("degrees", [1, 3, 6])
def test_light_links_with_tiny_limits_come_to_rest(tmp_path, world, degrees):
    actor = world.spawn(pf.load(hanging_links(tmp_path, [0.01] * 5, np.radians(degrees)), physics="author"))
    world.run(5)
    tips = [world.step() or actor.position("b6") for _ in range(30)]
    assert np.ptp(tips, axis=0).max() < 1e-4
    assert tips[0][1] > 1.3


def test_author_mode_says_when_it_has_nothing_to_simulate(tmp_path):
    with pytest.raises(pf.PratfallError, match="nothing to simulate"):
        pf.load(hanging_links(tmp_path, [1, 1], 1, mode=0), physics="author")


def test_a_japanese_name_that_is_cut_to_15_bytes_still_binds(tmp_path):
    name = "左前髪の先の飾り"
    assert len(name.encode("cp932")) == 16
    character = pf.load(
        saved(tmp_path / "m.pmx", pmx([mmd_bone("root", (0, 0, 0)), mmd_bone(name, (0, 10, 0), 0)]))
    )
    motion = pf.load_motion(saved(tmp_path / "m.vmd", vmd([(name, 0, (5, 0, 0), (0, 0, 0))])))
    character.save(tmp_path / "take.glb", motion=motion)
    assert np.allclose(places(tmp_path / "take.glb", 0)[name], (0.4, 0.8, 0), atol=1e-5)
