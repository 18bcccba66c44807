"""`pratfall clips`, and how a clip is cut from a take."""

import json
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from game_rigs import FAMILY, game_rig
from makers import document_of, saved, vrm
from playing import on_its_model

import pratfall as pf
from pratfall.cli import main
from pratfall.formats.gltf.reader import read_gltf
from pratfall.model.credit import Credit
from pratfall.model.poser import Poser

SHOVE = """seconds = {}
actors = [{{ name = "hero", model = "missing.glb" }}]
events = [{{ time = 0.5, actor = "hero", do = "push", impulse_per_kg = [0, 0, {}] }}]
"""


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return game_rig(tmp_path_factory.mktemp("model") / "hero.glb", replace(FAMILY["adult"], rig="unreal"))


@pytest.fixture(scope="module")
def take(model):
    """On a platform far from the origin, one stands by while another is pushed over and gets up."""
    with pf.World(anchor=(1e5, 0, 0)) as world:
        world.add_box((1e5, 0, 0), (20, 2, 20))
        hero = world.spawn(character := pf.load(model), (1e5, 2, 0), facing=2, name="hero")
        world.spawn(character, (1e5 + 6, 2, 0), name="other")
        world.run(0.5)
        recording = world.record()
        world.run(1)
        hero.push((0, 0, 3 * character.ragdoll.mass))
        world.run(10)
    return recording


def path_of(model, clip, bone, times):
    stage = on_its_model(model, clip)
    node, poser = [each.name for each in stage.nodes].index(bone), Poser(stage)
    return np.array([poser.matrices(time)[node] for time in times])


def run(*words):
    with pytest.raises(SystemExit) as ended:
        main(["clips", *map(str, words)])
    return ended.value.code


def test_a_clip_is_cut_at_events_with_margins_and_starts_where_the_model_stands(take, model, tmp_path):
    facts = take.save_clip(clip := tmp_path / "fall.glb", actor="hero", start="pushed", end="got_up", rate=24)
    times = {event["kind"]: event["time"] for event in facts["events"]}
    assert facts["start"] == 0.75 and times["pushed"] == 0.25 < times["fell"] < times["got_up"]
    assert 0.5 - 1 / 24 <= facts["seconds"] - times["got_up"] <= 0.5 + 1e-3
    assert facts["origin"] == pytest.approx([1e5, 2, 0], abs=0.1)
    assert facts["facing_degrees"] == pytest.approx(np.degrees(2), abs=5)
    (animation,) = read_gltf(clip).stage.animations
    keys = max((track.times for track in animation.tracks), key=len)
    assert animation.name == "fall" and np.allclose(keys, np.arange(facts["frames"]) / 24, atol=1e-6)
    for bone in ("root", "foot_l", "head"):
        rest, first = path_of(model, clip, bone, [None, 0])
        assert np.allclose(first[:3, 3], rest[:3, 3], atol=0.1) and first[2, 2] > 0.9
    # The root ends up facing as the body does, so that a game can go on from there.
    root, hips = (path_of(model, clip, bone, [facts["seconds"]])[0] for bone in ("root", "pelvis"))
    assert root[:3, 2] @ hips[:3, 2] > 0.85


def test_in_place_leaves_out_only_the_travel(take, model, tmp_path):
    times = np.arange(0, 5, 0.25)
    for name, in_place in (("moving", False), ("still", True)):
        take.save_clip(tmp_path / f"{name}.glb", actor="hero", start=1, end=6, in_place=in_place)
    moving, still = (
        {bone: path_of(model, tmp_path / name, bone, times) for bone in ("root", "pelvis", "hand_l")}
        for name in ("moving.glb", "still.glb")
    )
    assert np.allclose(still["root"], np.eye(4), atol=1e-5)
    assert np.abs(still["pelvis"][:, :3:2, 3]).max() < 0.05 < 0.5 < np.abs(moving["pelvis"][:, :3:2, 3]).max()
    still["hand_l"][:, :3, 3] += moving["root"][:, :3, 3]
    assert np.allclose(still["hand_l"], moving["hand_l"], atol=1e-4)


def test_keys_between_ticks_lie_on_the_takes_path(take, model, tmp_path):
    for rate in (60, 50):
        take.save_clip(tmp_path / f"{rate}.glb", actor="hero", start=1, end=3, rate=rate)
    paths = [path_of(model, tmp_path / f"{rate}.glb", "hand_r", np.arange(100) / 50) for rate in (60, 50)]
    assert np.abs(paths[0] - paths[1])[:, :3, 3].max() < 2e-3


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"actor": None}, "Name one of: hero, other"),
        ({"actor": "her"}, "Did you mean 'hero'"),
        ({"start": "bumped"}, "unknown event 'bumped'"),
        ({"start": "got_up", "end": "fell"}, "no 'fell' event after"),
        ({"actor": "other", "start": "pushed"}, "other has no 'pushed' event"),
        ({"start": 50}, "nothing lies between"),
        ({"start": 3, "end": 2}, "nothing lies between"),
        ({"end": float("nan")}, "end must be finite"),
        ({"before": -1}, "before must be from"),
        ({"rate": 0}, "rate must be from"),
        ({"in_place": "yes"}, "True or False"),
        ({"path": "clip.fbx"}, "unknown clip format"),
    ],
)
def test_a_wrong_request_is_refused(take, tmp_path, monkeypatch, given, said):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(pf.PratfallError, match=said):
        take.save_clip(**{"path": "clip.glb", "actor": "hero"} | given)
    assert not list(tmp_path.iterdir())


def test_one_command_gives_different_falls(model, tmp_path, capsys):
    scene, out = saved(tmp_path / "shove.toml", SHOVE.format(2.5, -3)), tmp_path / "out"
    assert run(model, scene, "--out", out, "--count", 4, "--start", "pushed", "--end", "fell", "--json") == 0
    report = json.loads(capsys.readouterr().out)
    assert report == json.loads((out / "shove.json").read_text()) and not report["warnings"]
    assert (
        sorted(report["files"]) == sorted(file.name for file in out.iterdir()) and len(report["files"]) == 9
    )
    assert report["clips"][0]["variation"] == {"turn_degrees": 0, "strength": 1, "pace": 1, "delay": 0}
    ends = [path_of(model, out / clip["files"][0], "head", [9])[0, :3, 3] for clip in report["clips"]]
    assert min(np.linalg.norm(a - b) for a, b in combinations(ends, 2)) > 0.3


def test_runs_without_the_events_are_skipped_and_others_take_their_place(model, tmp_path):
    scene = saved(tmp_path / "shove.toml", SHOVE.format(2.5, 2.55))
    report = pf.save_clips(model, scene, tmp_path, count=2, end="fell", formats=["bvh"])
    assert len(report["clips"]) == 2 and "no 'fell' event" in report["skipped"][0]["reason"]


def test_runs_that_come_out_alike_are_not_passed_off_as_different(model, tmp_path):
    scene = saved(tmp_path / "idle.toml", 'seconds = 0.1\nactors = [{ name = "hero", tier = "mid" }]')
    report = pf.save_clips(model, scene, tmp_path, count=10, end=0.1, formats=["glb"])
    assert len(report["clips"]) < 10 and f"only {len(report['clips'])} of 10" in report["warnings"][0]


def test_nothing_is_written_if_no_clip_can_be_cut(model, tmp_path, capsys):
    scene = saved(tmp_path / "shove.toml", SHOVE.format(1, 0.1))
    assert run(model, scene, "--out", tmp_path / "out", "--end", "got_up") == 1
    assert "shove.toml: hero has no 'got_up' event, only: pushed" in capsys.readouterr().err
    assert run(model, scene, "--out", tmp_path / "out", "--actor", "villain") == 1
    assert run(model, scene, "--out", tmp_path / "out", "--format", "fbx") == 1
    assert not (tmp_path / "out").exists()


def test_the_model_is_never_replaced_by_a_clip(model, tmp_path, capsys):
    own, scene = (
        saved(tmp_path / "a-0.glb", model.read_bytes()),
        saved(tmp_path / "a.toml", SHOVE.format(1, 0)),
    )
    assert run(own, scene, "--out", tmp_path) == 1 and "would replace the input" in capsys.readouterr().err
    assert own.read_bytes() == model.read_bytes()


def test_a_model_that_forbids_copies_still_gets_clips_with_its_credit(tmp_path):
    meta = {"name": "Strict", "authors": ["Ada"], "modification": "prohibited", "allowRedistribution": False}
    strict = pf.load(vrm(tmp_path / "strict.vrm", 1, VRMC_vrm={"meta": meta}))
    with pytest.raises(pf.PratfallError, match="do not allow"):
        strict.save(tmp_path / "copy.glb")
    report = pf.save_clips(strict, saved(tmp_path / "a.toml", SHOVE.format(0.6, 0)), tmp_path)
    document = document_of(tmp_path / "a-0.glb")
    assert "meshes" not in document and "By Ada" in report["credits"] == document["asset"]["copyright"]


def test_a_non_commercial_mark_is_carried_or_else_the_clip_is_refused(model, tmp_path):
    character, scene = pf.load(model), saved(tmp_path / "a.toml", SHOVE.format(0.6, 0))
    credit = Credit("Hero", "CC-BY-NC-4.0", "", True, "model")
    marked = replace(character, _figure=replace(character._figure, credits=(credit,)))
    with pytest.raises(pf.PratfallError, match="BVH has no place"):
        pf.save_clips(marked, scene, tmp_path / "out")
    assert not list(tmp_path.glob("out/*"))
    pf.save_clips(marked, scene, tmp_path, formats=["glb"])
    assert document_of(tmp_path / "a-0.glb")["asset"]["copyright"].startswith("NON-COMMERCIAL")
