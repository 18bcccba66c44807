import json
import shutil

import numpy as np
import onnx
import pytest
from makers import OPEN_NSFW
from PIL import Image, ImageDraw, ImageFont, ImageOps

import pratfall as pf
from pratfall.cli import main
from pratfall.model.look import Worn
from pratfall.mods.moderation.emblems import best_match, read_emblems
from pratfall.tailoring.stock import cloth_of
from pratfall.wardrobe.catalogue import catalogue
from pratfall.wardrobe.dyes import dyed
from pratfall.wardrobe.prints import PRINTS

NAVY_AND_CREAM = np.array([(39, 52, 79), (226, 214, 187), (178, 51, 51)], float)


def emblem(ink="black", side=200):
    """A made-up one: a broken ring with a barbed trident through it."""
    pen = ImageDraw.Draw(picture := Image.new("RGBA", (400, 400)))
    pen.arc((30, 30, 370, 370), 20, 300, ink, 42)
    pen.polygon(
        [
            (175, 330),
            (175, 200),
            (105, 200),
            (105, 120),
            (145, 160),
            (175, 160),
            (200, 70),
            (230, 160),
            (330, 160),
            (290, 205),
            (220, 205),
            (220, 290),
        ],
        ink,
    )
    return picture.resize((side, side), Image.Resampling.LANCZOS)


def shirt(pattern):
    worn = Worn("top_inner", "wear/tee", (), pattern)
    return Image.fromarray(
        dyed(cloth_of(catalogue()["wear/tee"]).garment, worn, NAVY_AND_CREAM, 512)[..., :3]
    )


def stamped(picture, stamp, degrees=0, mirrored=False, at=(60, 70)):
    stamp = (ImageOps.mirror(stamp) if mirrored else stamp).rotate(
        degrees, Image.Resampling.BICUBIC, expand=True
    )
    picture.paste(stamp, at, stamp)
    return np.asarray(picture)


def word(text, size=40):
    ImageDraw.Draw(picture := Image.new("RGBA", (6 * size, 2 * size))).text(
        (5, 5), text, "white", ImageFont.load_default(size)
    )
    return picture


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gate")
    (folder / "emblems").mkdir()
    emblem().save(folder / "emblems/trident.png")
    (folder / "gate.toml").write_text(f'words = ["grobnak"]\nemblems = "emblems"\n{OPEN_NSFW}')
    return folder


def results(gate, pixels):
    return {finding.check: finding for finding in gate.findings({"texture": pixels}, {})}


@pytest.mark.parametrize(
    ("degrees", "mirrored"), [(0, False), (90, False), (180, False), (40, False), (0, True), (250, True)]
)
def test_ocr_catches_a_listed_word_plain_rotated_or_mirrored(folder, degrees, mirrored):
    found = pf.Gate(folder / "gate.toml")._text(
        {"texture": stamped(shirt("plain"), word("GROBNAK"), degrees, mirrored)}, {}
    )
    assert (found.result, found.detail) == ("failed", "'grobnak' on the texture")


def test_other_text_goes_to_the_reviewer(folder):
    found = results(pf.Gate(folder / "gate.toml"), stamped(shirt("plain"), word("WELCOME")))
    assert found["text"].result == "flagged" and "WELCOME" in found["text"].detail
    assert found["nsfw"].result == found["emblems"].result == "passed"


@pytest.mark.parametrize("pattern", PRINTS)
def test_an_emblem_is_caught_turned_scaled_and_recoloured_and_our_pattern_is_not(folder, pattern):
    emblems, random = read_emblems(folder / "emblems"), np.random.default_rng(list(PRINTS).index(pattern))
    assert best_match(emblems, np.asarray(shirt(pattern))).score < 0.55
    stamp = emblem(
        str(random.choice(["gold", "limegreen", "deeppink", "deepskyblue", "darkorange"])),
        int(random.uniform(40, 130)),
    )
    match = best_match(emblems, stamped(shirt(pattern), stamp, random.uniform(0, 360), random.random() < 0.5))
    assert match.score > 0.6 and match.name == "trident"


def tiny_model(folder, text=False):
    """Its second score is how red a picture is. With `text`, the first phrase's is."""
    helper, tensor = onnx.helper, onnx.helper.make_tensor_value_info
    weights = onnx.numpy_helper.from_array(
        np.float32([[9, 0], [-9, 0], [0, 0]] if text else [[0, 9], [0, -9], [0, 0]]), "weights"
    )
    nodes = [
        helper.make_node("ReduceMean", ["pixel_values"], ["mean"], axes=[2, 3], keepdims=0),
        helper.make_node("MatMul", ["mean", "weights"], ["logits_per_image"]),
    ]
    inputs = [tensor("pixel_values", 1, ["n", 3, "h", "w"]), *[tensor("input_ids", 7, ["p", "t"])] * text]
    graph = helper.make_graph(nodes, "tiny", inputs, [tensor("logits_per_image", 1, ["n", 2])], [weights])
    (folder / "onnx").mkdir(parents=True)
    onnx.save(
        helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 13)]),
        folder / "onnx/model.onnx",
    )
    tokens = {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "Whitespace"},
        "model": {"type": "WordLevel", "vocab": {"?": 0}, "unk_token": "?"},
    }
    for name, content in (
        ("config", {"id2label": {"0": "normal", "1": "NSFW"}}),
        (
            "preprocessor_config",
            {"size": {"height": 32, "width": 32}, "image_mean": [0.5] * 3, "image_std": [0.5] * 3},
        ),
        ("tokenizer", tokens),
    ):
        (folder / f"{name}.json").write_text(json.dumps(content))


def test_models_in_the_hubs_layout_score_each_view_alone_with_a_band_for_a_person(tmp_path):
    tiny_model(tmp_path / "nsfw")
    tiny_model(tmp_path / "clip", text=True)
    (tmp_path / "gate.toml").write_text(
        '[nsfw]\nmodel = "nsfw"\n[zero_shot]\nmodel = "clip"\nbanned = ["a red flag"]\nharmless = ["cloth"]'
    )
    gate = pf.Gate(tmp_path / "gate.toml")
    green, grey, red = (np.full((64, 64, 3), colour, np.uint8) for colour in ((0, 200, 0), 128, (200, 0, 0)))
    for view, result in ((green, "passed"), (grey, "flagged"), (red, "failed")):
        found = {
            each.check: each for each in gate.findings({"texture": green}, {"front": green, "back": view})
        }
        assert found["nsfw"].result == found["zero_shot"].result == result
        assert list(found["nsfw"].pictures) == ["back"] * (result != "passed")
        assert found["emblems"].result == "not run"


@pytest.mark.parametrize(
    "settings",
    [
        'emblems = "emblems"',
        'emblems = "nowhere"\n' + OPEN_NSFW,
        'emblems = "emblems"\n[nsfw]\nmodel = "gate.toml"',
    ],
    ids=range(3),
)
def test_a_check_that_cannot_run_says_so_and_the_item_stays_private(
    folder, made, tmp_path, settings, monkeypatch
):
    monkeypatch.setattr("pratfall.mods.moderation.ocr.readings", lambda *_, **__: [])
    shutil.copytree(folder / "emblems", tmp_path / "emblems")
    (tmp_path / "gate.toml").write_text(settings)
    report = (mods := pf.Mods(tmp_path)).add(made / "club.pfwear", gate=pf.Gate(tmp_path / "gate.toml"))
    assert [row["result"] for row in report["checks"]].count("not run") == 1
    assert (report["valid"], report["cleared"], report["state"]) == (True, False, "private")
    with pytest.raises(pf.PratfallError, match="not cleared"):
        mods.approvals.decide(report["hash"], "approved", by="someone")


def run(capsys, *words, code=0):
    with pytest.raises(SystemExit, match=str(code)):
        main(["wear", *map(str, words), "--json"])
    return json.loads(capsys.readouterr().out)


def test_from_a_fabric_to_an_approved_item_and_not_with_an_emblem(folder, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shirt("plain").crop((60, 60, 120, 120)).resize((300, 300)).save("plain.png")
    Image.fromarray(stamped(Image.open("plain.png"), emblem("gold", 150), 30, at=(40, 40))).save("marked.png")
    for name in ("plain", "marked"):
        run(
            capsys,
            "new",
            f"{name}:wear/tee",
            "--out",
            name,
            "--author",
            "A club",
            "--licence",
            "CC0-1.0",
            "--fabric",
            f"{name}.png",
        )
    report = run(capsys, "check", "marked", "--gate", folder / "gate.toml", "--report", "report", code=1)
    assert [row["check"] for row in report["checks"] if row["result"] == "failed"] == ["emblems"]
    assert list(tmp_path.glob("report/*emblems*.png"))
    digest = run(capsys, "pack", "plain", "--out", "plain.pfwear")["hash"]
    assert run(capsys, "add", "plain.pfwear", "--gate", folder / "gate.toml")["state"] == "proposed"
    assert run(capsys, "review", "list")["packages"] == [
        {"hash": digest, "name": "plain", "state": "proposed"}
    ]
    assert (
        len(run(capsys, "review", "view", digest[:8])["history"]) == 1
        and len(list(tmp_path.glob("review/*view*.png"))) == 4
    )
    run(capsys, "review", "approve", digest[:8], "--by", "a reviewer")
    assert (
        pf.Mods("mods").approvals.state(digest) == "approved"
        and not run(capsys, "review", "list")["packages"]
    )
