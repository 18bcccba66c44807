from dataclasses import replace

import numpy as np
import pytest

import pratfall as pf
from pratfall.bake.meshes import BUDGETS, joined
from pratfall.formats.gltf.reader import read_gltf
from pratfall.maths.rasters import rasterised

EVERYTHING = "long_hair police_cap sunglasses jumper long_coat gloves jeans boots"
EVERYTHING += " backpack scarf beard goatee moustache"


def outfit(names):
    return [f"wear/{name}" for name in names.split()]


def seen(mesh, points, side=1):
    """The colours at these x and y, from the front or from behind."""
    nearest, _ = rasterised(
        (mesh.positions + np.array([1, 0, 0])) * (200, 200, -side), mesh.triangles, 400, 400
    )
    texture, colours = mesh.material.texture, []
    for x, y in points:
        corners = mesh.triangles[nearest[int(200 * y), int(200 * (x + 1))]]
        shares = np.linalg.solve(np.vstack([mesh.positions[corners, :2].T, np.ones(3)]), (x, y, 1)).clip(0)
        u, v = shares @ mesh.uvs[corners] / shares.sum()
        colours.append(texture[int(v * len(texture)), int(u * texture.shape[1]), :3])
    return np.array(colours, float)


@pytest.mark.parametrize("names", ["", "tee shorts", EVERYTHING])
def test_each_level_is_one_draw_and_the_head_within_its_budget(names):
    figure = pf.person(4, outfit=outfit(names))._figure
    fingers = [
        bone for bone, name in enumerate(figure.skeleton.names) if name.endswith(("Proximal", "Distal"))
    ]
    assert [len(meshes) for meshes in figure.lods()] == [2, 1, 1]
    assert len({id(mesh.material) for meshes in figure.lods() for mesh in meshes}) == 1
    wholes = [joined("whole", meshes, None) for meshes in figure.lods()]
    for lod, (mesh, budget) in enumerate(zip(wholes, BUDGETS, strict=True)):
        assert 0.7 * budget < len(mesh.triangles) <= budget
        assert mesh.weights.shape[1] == 4 and mesh.weights.sum(1) == pytest.approx(1, abs=1e-4)
        assert np.isin(mesh.joints[mesh.weights > 0], fingers).any() == (lod == 0)
        assert np.ptp(mesh.positions, axis=0) == pytest.approx(np.ptp(wholes[0].positions, axis=0), abs=0.07)


@pytest.mark.parametrize("feminine", [0, 1])
@pytest.mark.parametrize("names", ["", "backpack scarf gloves boots", "hi_vis_vest", "jacket", "skirt"])
def test_the_base_layer_or_cloth_covers_the_body_at_every_level(names, feminine):
    look = pf.person(
        0, height=1.72, feminine=feminine, outfit=dict.fromkeys(outfit(names), ("blue",) * 3)
    ).look
    person = pf.from_look(replace(look, colouring=replace(look.colouring, tone=0.4)))
    front = [(x, y) for x in (-0.08, -0.03, 0.03, 0.08) for y in (0.84, 0.9, 1.05, 1.22, 1.27)]
    for mesh, *_ in person._figure.lods():
        skin = seen(mesh, [(0.3, 1.36)] if "jacket" not in names else [(0.11, 0.35)])[0]
        assert skin[0] - skin[2] > 40
        for side in (1, -1):
            colours = seen(mesh, front, side)
            assert (colours[:, 0] - colours[:, 2] < 25).all()


def test_skin_under_clothes_is_dropped():
    bare, dressed = (pf.person(4, outfit=outfit(names))._figure.meshes[0] for names in ("", "jumper jeans"))
    on_trunk = [
        (m.uvs[:, 0] < 0.5) & (np.abs(m.positions[:, 1] - 0.65 * m.positions[:, 1].max()) < 0.1)
        for m in (bare, dressed)
    ]
    assert on_trunk[0].sum() > 100 and on_trunk[1].sum() == 0


def test_a_bake_is_cached_by_its_look():
    first = pf.person(8)
    assert pf.from_look(first.look)._figure.lods() is first._figure.lods()


def test_tints_patterns_and_surface_states_show():
    chest = [(x, y) for x in np.linspace(-0.1, 0.1, 9) for y in np.linspace(1.0, 1.3, 17)]

    def tee(**options):
        return seen(
            pf.person(
                2, height=1.72, outfit={"wear/tee": {"tints": ["sky", "black"], **options}}
            )._figure.meshes[0],
            chest,
        )

    plain = tee()
    assert plain.mean(0) == pytest.approx((0x8D, 0xB2, 0xD3), abs=15)
    assert tee(wet=1).mean() < 0.7 * plain.mean() and tee(wet=0.5).std(0).mean() > 2 * plain.std(0).mean()
    assert np.diff(tee(dirt=1).mean(0)[[0, 2]]) < 0.5 * np.diff(plain.mean(0)[[0, 2]])
    assert tee(burnt=1).mean() < 0.4 * plain.mean()
    prints = [tee(pattern=name) for name in pf.wardrobe_contents()["patterns"]]
    assert len(prints) > 8
    assert all(np.abs(one - other).mean() > 3 for k, one in enumerate(prints) for other in prints[:k])


def test_levels_are_saved_beside_the_scene_and_read_back(tmp_path, validate):
    person = pf.person(5, theme="winter")
    person.save(tmp_path / "all.glb", lods=[0, 1, 2])
    stage = read_gltf(validate(tmp_path / "all.glb")).stage
    body, head = [node for node in stage.nodes if node.shape is not None]
    saved = [len(stage.shapes[shape][0].triangles) for shape in (body.shape, head.shape, *body.lods)]
    assert saved == [len(mesh.triangles) for meshes in person._figure.lods() for mesh in meshes]
    with pytest.raises(pf.PratfallError, match="from 0 to 2"):
        person.save(tmp_path / "none.glb", lods=[3])


def test_an_unbaked_export_keeps_the_traits_as_morphs(tmp_path, validate):
    traits = {"height": 1.7, "feminine": 0.3, "muscle": 0.4, "outfit": ["wear/jumper", "wear/jeans"]}
    people = {"light": pf.person(3, weight=0.3, **traits), "heavy": pf.person(3, weight=1, **traits)}
    for name, person in people.items():
        person.save(tmp_path / f"{name}.glb", baked=False)
    (joints_moved,) = np.diff(
        [person._figure.skeleton.rest_positions() for person in people.values()], axis=0
    )
    (light, (head,)), (heavy, _) = (
        read_gltf(validate(tmp_path / f"{name}.glb"), True).stage.shapes for name in ("light", "heavy")
    )
    assert [len(mesh.morphs) for mesh in (*light, head)] == [8, 8, 8, 8, 52 + 8]
    for thin, fat in zip(light[1:3], heavy[1:3], strict=True):
        with_joints = np.einsum("vk,vki->vi", thin.weights, joints_moved[thin.joints])
        change = fat.positions - thin.positions - with_joints
        assert np.abs(change).max() > 0.02 and np.abs(thin.morphs["weight_up"] - change).max() < 0.001
