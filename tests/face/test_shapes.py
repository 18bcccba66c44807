import numpy as np
import pytest
from scipy.spatial import KDTree

import pratfall as pf
from pratfall.face.shapes import UNITS, VISEMES, shapes
from pratfall.formats.gltf.reader import read_gltf
from pratfall.maths.rasters import rasterised

FACES = [(1, 1.0, "soft"), (2, 0.0, "rugged"), (3, 0.5, "long"), (4, 1.0, "broad")]


@pytest.fixture(scope="module", params=FACES, ids=lambda face: face[2])
def person(request):
    seed, feminine, face = request.param
    return pf.person(seed, feminine=feminine, face=face, outfit=["wear/cropped_hair"])


def shaped(head, name):
    return head.positions + np.tensordot(shapes()[name], np.array([head.morphs[unit] for unit in UNITS]), 1)


def seen_inside(person, name):
    """The square centimetres of eyeball, and of teeth and tongue, that show from the front."""
    head, bones = person._figure.meshes[1], person._figure.skeleton.humanoid
    eye = person._figure.skeleton.rest_positions()[bones["leftEye"]]
    nearest, _ = rasterised(
        (shaped(head, name) - (-0.1, eye[1] - 0.14, 0)) * (2000, 2000, -1), head.triangles, 400, 400
    )
    corners = head.triangles[nearest[nearest >= 0], 0]
    eyeball = np.isin(head.joints[corners, 0], [bones["leftEye"], bones["rightEye"]])
    # Lashes, teeth and tongue come after the eyes in the mesh.
    after_eyes = corners > np.flatnonzero(head.joints[:, 0] == bones["rightEye"]).max()
    return eyeball.sum() / 400, (after_eyes & (head.positions[corners, 1] < eye[1] - 0.03)).sum() / 400


def test_every_name_is_a_mix_of_the_52_units():
    vrm = ["aa", "ih", "ou", "ee", "oh", "happy", "angry", "sad", "relaxed", "surprised", "blink", "lookUp"]
    assert len(UNITS) == 52 and len(VISEMES) == 15
    assert len({shapes()[name].tobytes() for name in VISEMES}) == 15
    assert all(0 < shapes()[name].max() <= 1 for name in (*VISEMES[1:], *vrm))


def test_each_unit_moves_its_own_side_of_the_head(person):
    head = person._figure.meshes[1]
    for name in UNITS:
        moves = np.linalg.norm(head.morphs[name], axis=1)
        assert 0.001 < moves.max() < 0.06, name
        if name.endswith(("Left", "Right")) and name.startswith(("eye", "brow", "cheek", "mouthSmile")):
            assert (np.average(head.positions[:, 0], weights=moves) > 0) == name.endswith("Left"), name


def test_lids_and_lips_close_and_open(person):
    eyes, mouth = seen_inside(person, "neutral")
    assert eyes > 1.5 and seen_inside(person, "blink")[0] < 0.06 * eyes
    assert max(mouth, seen_inside(person, "PP")[1]) < 0.1 and seen_inside(person, "aa")[1] > 1.5


def test_the_head_meets_the_body_without_a_seam(person):
    body, head = person._figure.meshes
    apart, nearest = KDTree(np.hstack([body.positions, body.uvs])).query(
        np.hstack([head.positions, head.uvs])
    )
    rim = apart == 0
    assert rim.sum() > 15 and head.material is body.material
    for field in ("normals", "joints", "weights"):
        assert np.array_equal(getattr(head, field)[rim], getattr(body, field)[nearest[rim]])
    assert not any(offsets[rim].any() for offsets in head.morphs.values())


def test_a_beard_goes_with_the_jaw():
    shaven, bearded = (
        pf.person(2, feminine=0, outfit=["wear/cropped_hair", *extra])._figure.meshes[1]
        for extra in ([], ["wear/beard"])
    )
    beard = bearded.uvs[:, 0] > 0.5
    drops = shaven.morphs["jawOpen"][:, 1].min(), bearded.morphs["jawOpen"][beard, 1].min()
    assert drops[1] == pytest.approx(drops[0], rel=0.2)


def test_only_the_near_level_has_morphs_and_they_are_saved_by_name(man, tmp_path, validate):
    man.save(tmp_path / "man.glb", lods=[0, 1, 2])
    stage = read_gltf(validate(tmp_path / "man.glb"), True).stage
    (head,) = [mesh for shape in stage.shapes for mesh in shape if mesh.morphs]
    assert tuple(head.morphs) == UNITS == tuple(pf.inspect_file(tmp_path / "man.glb")["morphs"])
    assert np.allclose(head.morphs["jawOpen"], man._figure.meshes[1].morphs["jawOpen"], atol=1e-6)


def test_presets_and_sliders_give_other_faces():
    def width(face):
        head = pf.person(0, face=face, outfit=["wear/cropped_hair"])._figure.meshes[1]
        return np.ptp(head.positions[:, 0])

    assert width("long") < width({"preset": "long", "head_width": 0}) - 0.002 < width("broad") - 0.004
    with pytest.raises(pf.PratfallError, match="Did you mean 'nose_width'"):
        pf.person(face={"nose_widht": 1})
    with pytest.raises(pf.PratfallError, match="unknown face preset"):
        pf.person(face="portrait.jpg")
