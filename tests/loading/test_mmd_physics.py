"""Six-axis spring joints and soft bodies: against the laws of motion, against Bullet, and through a file."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from makers import edited, mmd_body, mmd_bone, mmd_joint, mmd_soft_body, pmx, saved, vertices
from mmd_clothes import lattice_skirt, soft_skirt, strays

import pratfall as pf

UNIT, GRAVITY = 0.08, 98  # m; units/s²
FREE = (1, 1, 1), (0, 0, 0)  # a low above its high
SAMPLES = Path(__file__).parents[1] / "samples"
needs_bullet = pytest.mark.skipif(
    not (Path(__file__).parents[2] / "node_modules" / "three").is_dir() or not shutil.which("node"),
    reason="three.js, which has Bullet, is not installed: it needs npm",
)


@pytest.fixture(scope="module")
def skirts(tmp_path_factory):
    folder = tmp_path_factory.mktemp("skirts")
    return {"lattice": lattice_skirt(folder / "lattice.pmx"), "soft": soft_skirt(folder / "soft.pmx")}


def stand(tmp_path, bones, **tables):
    """A fixed foot, which is bone 0, and more bones."""
    corners = [(at, 0, 0, 1) for at in ((-3, 0, -3), (3, 0, -3), (0, 0, 3), (0, 1, 0))]
    corners += tables.pop("vertices", [])
    bones = [mmd_bone("foot", (0, 0, 0)), *bones]
    return saved(tmp_path / "m.pmx", pmx(bones, corners, [(0, 1, 2), (0, 1, 3)], **tables))


def settled(path, *names, **options):
    """Where bones come to rest from the foot, in the file's own terms."""
    with pf.World() as world:
        actor = world.spawn(pf.load(path, **{"physics": "author"} | options))
        world.run(5)
        places = np.array([actor.position(name) for name in names]) - actor.position("foot")
    return places * (1, 1, -1) / options.get("scale", UNIT)


def arm(tmp_path, way, **joint):
    """A weight of 2 that sticks out by two units from a joint at a height of 10."""
    at = np.array([0, 10, 0])
    bones = [mmd_bone("arm", at, 0), mmd_bone("tip", at + 2 * np.array(way), 1)]
    bodies = [
        mmd_body(0, at, 0),
        mmd_body(1, bones[1]["place"], size=(1, 0, 0), mass=2, shape=0, damping=0.99),
    ]
    return stand(tmp_path, bones, bodies=bodies, joints=[mmd_joint(0, 1, at, **joint)])


@needs_bullet
def test_a_lattice_skirt_keeps_within_3_cm_of_bullets_and_a_rigid_one_does_not(skirts):
    found = strays(skirts["lattice"])
    assert found["ours"] < 0.03 < found["rigid"] / 2


@needs_bullet
def test_a_real_models_hair_and_cloak_keep_within_1_cm_of_bullets(shared):
    found = strays(shared / "data/models/mmd/Gene.pmx")
    assert found["ours"] < 0.01 < found["rigid"]


@pytest.mark.parametrize("options", [{}, {"scale": 0.3}, {"physics": "hybrid"}], ids=str)
def test_a_joint_slides_as_far_as_hookes_law_says(tmp_path, options):
    path = arm(tmp_path, (0, -1, 0), travel=((0, -5, 0), (0, 5, 0)), linear_spring=(0, 100, 0))
    assert settled(path, "arm", **options)[0] == pytest.approx((0, 10 - 2 * GRAVITY / 100, 0), abs=0.05)


@pytest.mark.parametrize("kind", [0, 1, 4], ids=["sprung", "unsprung", "slider"])
def test_a_joint_slides_along_its_own_axis_to_its_limit(tmp_path, kind):
    path = arm(tmp_path, (0, -1, 0), turn=(0, 0, 0.5), travel=((-1.5, 0, 0), (4, 0, 0)), kind=kind)
    assert settled(path, "arm")[0] == pytest.approx((-1.5 * np.cos(0.5), 10 - 1.5 * np.sin(0.5), 0), abs=0.03)


@pytest.mark.parametrize(
    ("way", "droop"), [((1, 0, 0), 0.9), ((-1, 0, 0), 0.6), ((0, 0, 1), 0.1), ((0, 0, -1), 0.3)]
)
def test_each_axis_has_its_own_two_limits_with_bullets_signs(tmp_path, way, droop):
    (tip,) = settled(arm(tmp_path, way, low=(-0.1, 0, -0.6), high=(0.3, 0, 0.9)), "tip")
    assert np.arcsin((10 - tip[1]) / 2) == pytest.approx(droop, abs=0.03)


@pytest.mark.parametrize(("way", "stiffness"), [((1, 0, 0), 400), ((0, 0, 1), 1500)])
def test_each_axis_has_its_own_spring(tmp_path, way, stiffness):
    (tip,) = settled(arm(tmp_path, way, low=FREE[0], high=FREE[1], spring=(1500, 0, 400)), "tip")
    droop = np.arcsin((10 - tip[1]) / 2)
    assert stiffness * droop == pytest.approx(2 * GRAVITY * 2 * np.cos(droop), rel=0.05)


@pytest.mark.parametrize("lower", ["sphere", "box", "capsule", "floor", "masked"])
@pytest.mark.parametrize("upper", ["sphere", "box", "capsule"])
def test_each_shape_rests_on_each_other_unless_it_is_masked(tmp_path, lower, upper):
    shapes = {
        "sphere": {"shape": 0, "size": (1, 0, 0)},
        "box": {"shape": 1, "size": (2, 1, 0.5)},
        "capsule": {"size": (1, 3, 0), "turn": (0, 0, np.pi / 2)},
    }
    under = {"mask": 0xFFFF} | shapes.get(lower, {"mask": 0 if lower == "floor" else 0xFFFE})
    if lower == "box":
        under["size"] = (0.7, 1, 3)  # so two boxes meet edge to edge
    bodies = [mmd_body(0, (0, 6, 0), 0, **under), mmd_body(1, (0, 10, 0), mask=0xFFFF, **shapes[upper])]
    bodies.append(mmd_body(0, (0, 20, 0), 0))
    rail = mmd_joint(2, 1, (0, 10, 0), travel=((0, 1, 0), (0, 0, 0)))
    path = stand(tmp_path, [mmd_bone("top", (0, 10, 0), 0)], bodies=bodies, joints=[rail])
    assert settled(path, "top")[0, 1] == pytest.approx(8 if lower in shapes else 1, abs=0.1)


def flag(tmp_path, count, **settings):
    """A level sheet, six units square, whose first row is vertices 4 onwards."""
    steps = np.linspace(0, 6, count)
    sheet = [((x, 10, z), 0, 0, 1) for z in steps for x in steps]
    corners = 4 + np.arange(count * count).reshape(count, count)[:-1, :-1].reshape(-1, 1)
    faces = (corners + np.array([0, 1, count, 1, count + 1, count])).reshape(-1, 3)
    soft, bodies = mmd_soft_body(faces, **settings), [mmd_body(0, (0, 0, 0), 0)]
    return stand(tmp_path, [], vertices=sheet, bodies=bodies, soft_bodies=[soft])


@pytest.mark.parametrize("count", [7, 40])
@pytest.mark.parametrize("hold", ["pins", "anchors"])
def test_a_soft_sheet_hangs_by_its_edge_in_a_take(tmp_path, world, count, hold):
    edge = [vertex if hold == "pins" else (0, vertex) for vertex in range(4, 4 + count)]
    world.spawn(pf.load(flag(tmp_path, count, **{hold: edge}), physics="author"))
    take = world.record()
    world.run(4)
    take.save(tmp_path / "take.glb")
    first, last = (vertices(tmp_path / "take.glb", time) / UNIT for time in (0, 4))
    sheet = last[np.abs(first[:, 1] - 10) < 0.2]
    assert len(sheet) == count * count and sheet[:, 1].max() == pytest.approx(10, abs=0.1)
    assert sheet[:, 1].min() == pytest.approx(4, abs=0.6) and np.ptp(sheet[:, 2]) < 1.5


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({}, "nothing holds"),
        ({"pins": [4], "margin": np.nan}, "absurd"),
        ({"anchors": [(9, 4), (0, 999)]}, "nothing holds"),
    ],
)
def test_a_soft_body_that_cannot_hang_keeps_its_shape_and_says_so(tmp_path, settings, words):
    facts = pf.inspect_file(flag(tmp_path, 4, **settings))
    assert [words in note for note in facts["approximated"]] == [True]


def test_legs_stay_inside_a_soft_skirt(skirts, tmp_path):
    def least_gap(path):
        with pf.World() as world:
            actor, gaps = world.spawn(character := pf.load(path), tier="mid"), []
            actor.move((0, 0, 1.2))
            for _ in range(12):
                world.run(0.2)
                cloth = np.array([actor.position(bone) for bone in character.bones if "cloth" in bone])
                gaps += [
                    np.linalg.norm(cloth - actor.position(s + "LowerLeg"), axis=1).min()
                    for s in ("left", "right")
                ]
        return min(gaps)

    assert least_gap(soft_skirt(tmp_path / "through.pmx", mask=0)) < 0.8 * UNIT < least_gap(skirts["soft"])


def tumble(character, names):
    with pf.World() as world:
        actor = world.spawn(character)
        actor.move((0, 0, 1))
        world.run(0.5)
        actor.push((5 * character.ragdoll.mass, 0, 0))
        world.run(1.5)
        return np.array([actor.position(name) for name in names])


def test_a_skirt_that_is_lain_on_stays_out_of_the_floor(skirts):
    character = pf.load(skirts["lattice"])
    with pf.World() as world:
        actors = [world.spawn(character, (20 * place, 0, 0)) for place in range(4)]
        for actor in actors:
            actor.push((5 * character.ragdoll.mass, 0, 0))
        for _ in range(15):
            world.run(0.2)
            assert min(actor.position(bone)[1] for actor in actors for bone in character.bones[-36:]) > -0.02


@pytest.mark.parametrize("kind", ["lattice", "soft"])
def test_a_skirt_is_kept_in_a_glb_and_never_moves_the_body(skirts, tmp_path, validate, kind):
    character, body = pf.load(skirts[kind]), ["hips", "head", "leftHand", "rightFoot"]
    character.save(path := tmp_path / "m.glb", clips=False)
    again, names = pf.load(validate(path)), [*body, *character.bones[-12:]]
    assert again._figure.dynamics.bodies == character._figure.dynamics.bodies
    assert pf.load(path, scale=2)._figure.dynamics.bodies.gravity == pytest.approx(2 * GRAVITY * UNIT)
    fallen = tumble(again, names)
    assert np.linalg.norm(fallen - fallen[0], axis=1).max() < 1 and fallen[:, 1].min() > -0.05
    bare = pf.load(changed(path, lambda makeup: makeup["dynamics"].pop("bodies")))
    assert (tumble(bare, body) == fallen[:4]).all()


def changed(path, change):
    return edited(
        path,
        path.with_name("changed.glb"),
        lambda d: change(d["skins"][0]["extras"]["pratfall"]["character"]),
    )


@pytest.mark.parametrize(
    ("part", "values", "words"),
    [
        ("joints", {"child": 99}, "between two"),
        ("joints", {"frame": [0, 0, 0, 0]}, "unit frame"),
        ("joints", {"travel": [[1, 0]] * 3}, "rising"),
        ("joints", {"linearStiffness": [-1, 0, 0]}, "linearStiffness"),
        ("joints", {"at": [1e30, 0, 0]}, "at"),
        ("bodies", {"mass": 0}, "positive"),
        ("bodies", {"bone": 9999}, "not among"),
        ("softBodies", {"edges": [[0, 999]]}, "not among"),
        ("softBodies", {"triangles": [[0, 1, 999]]}, "not among"),
        ("softBodies", {"bones": [9999] * 16}, "not among"),
        ("softBodies", {"bones": [1] * 3000}, "2048"),
        ("softBodies", {"pinned": 999}, "not among"),
    ],
)
def test_damaged_joints_and_cloth_in_a_glb_are_refused(tmp_path, part, values, words):
    shutil.copy(SAMPLES / "3/mobile.glb", path := tmp_path / "m.glb")
    with pytest.raises(pf.PratfallError, match=f"changed.glb.*{words}"):
        pf.load(changed(path, lambda makeup: makeup["dynamics"]["bodies"][part][0].update(values)))


@pytest.mark.parametrize("size", [1e-300, 1e12])
@pytest.mark.parametrize("field", ["mass", "inertia", "Stiffness", "gravity", "radius", "margin", "amping"])
def test_the_most_extreme_values_that_are_let_in_leave_every_bone_finite(tmp_path, world, field, size):
    def spoil(found):
        for key, value in found.items() if isinstance(found, dict) else enumerate(found):
            if str(key).endswith(field):
                found[key] = np.full(np.shape(value), size).tolist()
            elif isinstance(value, dict | list):
                spoil(value)

    shutil.copy(SAMPLES / "3/mobile.glb", path := tmp_path / "m.glb")
    actor = world.spawn(character := pf.load(changed(path, lambda makeup: spoil(makeup["dynamics"]))))
    world.run(1)
    assert np.isfinite([actor.position(bone) for bone in character.bones]).all()


@pytest.mark.parametrize("version", ["2", "3"])
def test_a_stored_mobile_still_hangs_as_its_joints_say(version):
    """The older has a hinge, a weld, a ball and a rope."""
    hinge, weld, ball, tip = settled(SAMPLES / version / "mobile.glb", "b0", "b1", "b2", "b3")
    assert np.arcsin((hinge[1] - weld[1]) / 2) == pytest.approx(0.5, abs=0.05)
    assert ball - weld == pytest.approx(weld - hinge, abs=0.1)
    assert 0.6 < np.arcsin((ball[1] - tip[1]) / 2) < 1
