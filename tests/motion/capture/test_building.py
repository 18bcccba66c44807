import gzip
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import pratfall as pf
from pratfall.model.humanoid import POSE_BONES
from pratfall.motion.capture.reader import read_clips

ASF = """:units\n angle deg\n:root\n order TX TY TZ RX RY RZ\n axis XYZ\n:bonedata
 begin\n name arm\n direction 1 0 0\n length 2\n axis 0 0 90 XYZ\n dof rx\n end
:hierarchy\n begin\n root arm\n end\n"""


def build(tmp_path, **options):
    return pf.build_motion(tmp_path, tmp_path / "out.pfmotion", **options)


def take_with(database, person, path):
    with pf.World(motion=database) as world:
        world.spawn(person, tier="mid").move((0, 0, 1))
        take = world.record()
        world.run(1)
    take.save(path)
    return path


def test_bvh_round_trips(walk, save, degrees_apart):
    (clip,) = read_clips(save(walk))
    order = [clip.skeleton.names.index(name) for name in POSE_BONES]
    assert clip.world_pose()[0][:, order] / 100 == pytest.approx(walk.world_pose()[0], abs=1e-4)
    assert clip.rate == 60


def test_amc_channels_turn_about_their_bones_own_axes(tmp_path):
    (tmp_path / "07.ASF").write_text(ASF)
    (tmp_path / "07_01.amc").write_text(":DEGREES\n1\nroot 0 5 0 0 0 0\narm 0\n2\nroot 0 5 0 0 0 0\narm 90\n")
    places, _ = read_clips(tmp_path / "07_01.amc")[0].world_pose()
    assert places[:, -1] == pytest.approx(np.array([(2, 5, 0), (0, 5, -2)]))
    (tmp_path / "08_01.amc").write_text("1\n")
    with pytest.raises(pf.PratfallError, match=r"08\.asf, must be beside it"):
        read_clips(tmp_path / "08_01.amc")


def test_one_bad_clip_is_reported_and_the_rest_are_built(walk, save, tmp_path):
    good = save(walk, "a/walk.bvh").read_bytes()
    (tmp_path / "walk.BVH.gz").write_bytes(gzip.compress(good))
    (tmp_path / "short.bvh").write_bytes(good[:-5000].rpartition(b"\n")[0])
    (tmp_path / "._walk.bvh").write_bytes(b"\0")
    report = build(tmp_path)
    assert [clip["name"] for clip in report["clips"]] == ["walk", f"{tmp_path.name}/walk"]
    ((skipped),) = report["skipped"]
    assert "short.bvh" in skipped["reason"] and "promises 400 frames" in skipped["reason"]
    facts = pf.inspect_file(tmp_path / "out.pfmotion", plot=tmp_path / "plot.png")
    grid = facts["coverage"]
    assert facts["frames"] == 1600 and np.sum(grid["seconds"]) == pytest.approx(1600 / 60, abs=0.3)
    assert grid["speeds"][7 + np.argmax(np.sum(grid["seconds"], 0)[7:])] == 1.25
    assert Image.open(tmp_path / "plot.png").width > 600


def test_with_no_usable_clip_the_old_database_stays(tmp_path):
    (tmp_path / "bad.bvh").write_text("hello")
    (tmp_path / "out.pfmotion").write_text("mine")
    with pytest.raises(pf.PratfallError, match="not a BVH file"):
        build(tmp_path)
    assert (tmp_path / "out.pfmotion").read_text() == "mine"


@pytest.mark.parametrize(("delimiter", "encoding"), [(",", "utf-8"), (";", "utf-8-sig"), ("\t", "utf-16")])
def test_a_clip_table_gives_tags_cuts_rate_and_credit(walk, save, tmp_path, delimiter, encoding):
    save(replace(walk, rate=120), "deep/walk.bvh")
    rows = [
        "My clips",
        "",
        "File|Tags|Style|Start|End|Rate|Source|License",
        "Deep\\Walk.bvh|Walk calm|Proud|60|240|60|Us|CC0",
    ]
    (tmp_path / "clips.csv").write_bytes("\r\n".join(rows).replace("|", delimiter).encode(encoding))
    (clip,) = build(tmp_path)["clips"]
    assert (clip["tags"], clip["duration"]) == (["calm", "proud", "walk"], 3)
    assert (clip["source"], clip["licence"]) == ("Us", "CC0")
    assert pf.inspect_file(tmp_path / "out.pfmotion")["styles"] == ["mirrored", "proud"]


def test_a_bad_number_in_a_clip_table_names_its_line(walk, save, tmp_path):
    save(walk)
    (tmp_path / "clips.csv").write_text('file,start\n\nwalk.bvh,"1,200"')
    with pytest.raises(pf.PratfallError, match=r"clips\.csv: line 3: start must be a plain number"):
        build(tmp_path)


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("lafan1/a.bvh", "LAFAN1"),
        ("ZeroEGGS/a.bvh", "ZEGGS"),
        ("Bandai-Namco-Research/a.bvh", "Bandai Namco"),
        ("AMASS/CMU/a.bvh", "AMASS"),
        ("HumanML3D_a.bvh", "HumanML3D"),
        ("Motion-X/a.bvh", "Motion-X"),
        ("bedlam/a.bvh", "BEDLAM"),
        ("a_smplx.bvh", "SMPL"),
    ],
    ids=range(8),
)
def test_a_restricted_set_is_refused_by_its_name(walk, save, tmp_path, path, source):
    save(walk, path)
    with pytest.raises(pf.PratfallError, match=f"it is from {source}.*--non-commercial"):
        build(tmp_path)


def test_a_restricted_rig_is_refused_whatever_the_table_says_and_a_like_word_is_not(walk, save, tmp_path):
    names = {
        "hips": "pelvis",
        "upperChest": "spine3",
        "leftShoulder": "left_collar",
        "leftFoot": "left_ankle",
        "leftToes": "left_foot",
    }
    save(
        replace(walk, skeleton=replace(walk.skeleton, names=tuple(names.get(n, n) for n in POSE_BONES))),
        "a.bvh",
    )
    save(walk, "amassed_motion_xyz.bvh")
    (tmp_path / "clips.csv").write_text("file,licence\na.bvh,CC0")
    report = build(tmp_path)
    assert len(report["clips"]) == 1 and "SMPL" in report["skipped"][0]["reason"]


def test_the_flag_marks_every_output(walk, save, tmp_path, man):
    clip = save(walk, "lafan1/walk.bvh")
    assert build(tmp_path, non_commercial=True)["non_commercial"]
    take = take_with(tmp_path / "out.pfmotion", man, tmp_path / "take.glb")
    assert (
        pf.inspect_file(tmp_path / "out.pfmotion")["non_commercial"]
        and pf.inspect_file(take)["non_commercial"]
    )
    assert b'"copyright":"NON-COMMERCIAL USE ONLY. Motion: LAFAN1' in take.read_bytes()
    pf.render_file(take, tmp_path / "still.png", frames=1, size=(300, 200))
    assert (np.asarray(Image.open(tmp_path / "still.png"))[-20:, :80].max(-1) < 20).sum() > 100
    for refused in (
        lambda: pf.build_motion(take, tmp_path / "b.pfmotion"),
        lambda: pf.convert_file(clip, tmp_path / "b.bvh"),
    ):
        with pytest.raises(pf.PratfallError, match="LAFAN1"):
            refused()


def test_credit_goes_from_the_table_into_a_take(walk, save, tmp_path, man):
    save(walk)
    (tmp_path / "clips.csv").write_text(
        "file,source,licence,credit\nwalk,Our studio,CC BY 4.0,Walk by our studio"
    )
    build(tmp_path)
    credit, *_ = pf.inspect_file(take_with(tmp_path / "out.pfmotion", man, tmp_path / "take.glb"))["credits"]
    assert credit == {
        "source": "Our studio",
        "licence": "CC BY 4.0",
        "credit": "Walk by our studio",
        "kind": "motion",
        "non_commercial": False,
    }


def test_a_take_converts_to_bvh_and_builds_into_a_database(take_file, tmp_path):
    clips = pf.convert_file(take_file, tmp_path / "walk.bvh")["clips"]
    assert [(clip["name"], clip["rig"]) for clip in clips] == [("walk/near", "file"), ("walk/mid", "file")]
    assert all("walk" in clip["tags"] for clip in build(tmp_path)["clips"])


def test_a_real_gltf_characters_animations_load(shared, tmp_path):
    report = pf.build_motion(shared / "data/models/gltf/mannequiny-0.3.0.glb", tmp_path / "out.pfmotion")
    assert any("run" in clip["name"] for clip in report["clips"])
