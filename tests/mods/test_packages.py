import io
import json
import shutil
import subprocess
import sys
import threading
import zipfile
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from makers import biped, glb, mixamo_name, skinned
from PIL import Image

import pratfall as pf
from pratfall.bake import clipping
from pratfall.doll.sample import sample_doll
from pratfall.formats.gltf import container
from pratfall.formats.gltf.writer import write_glb
from pratfall.model.look import BodyTraits
from pratfall.mods import pictures
from pratfall.mods.package import open_package, unpacked
from pratfall.mods.validation import findings
from pratfall.tailoring.stock import cloth_of
from pratfall.wardrobe.catalogue import catalogue
from pratfall.wardrobe.form import form_of
from pratfall.wardrobe.garment import FILES, open_item, save_item
from pratfall.wardrobe.layering import dress


def edit_entry(folder, **changes):
    entry = json.loads((folder / "item.json").read_text())
    (folder / "item.json").write_text(
        json.dumps(entry | {k: entry[k] | v if isinstance(v, dict) else v for k, v in changes.items()})
    )


def edit_model(folder, change):
    text, binary = container.unpack((folder / "item.glb").read_bytes())
    change(document := json.loads(bytes(text)))
    (folder / "item.glb").write_bytes(container.pack(json.dumps(document).encode(), bytes(binary)))


def attributes(document):
    return document["meshes"][0]["primitives"][0]["attributes"]


def misweight(folder):
    """The catalogue's tee, with half of it weighted to the hips."""
    item = catalogue()["wear/tee"]
    garment = cloth_of(item).garment
    mesh = garment.mesh
    wrong = replace(mesh, joints=np.where(mesh.positions[:, :1] > 0, 0, mesh.joints))
    entry = msgspec.structs.replace(item.entry, id="club:wear/cap", hides=())
    save_item(entry, replace(garment, mesh=wrong), folder)


BREAKS = [
    ("skeleton", lambda at: edit_model(at, lambda file: file["nodes"][3].update(name="tail"))),
    ("skeleton", lambda at: edit_model(at, lambda file: file["skins"][0].pop("inverseBindMatrices"))),
    (
        "influences",
        lambda at: edit_model(
            at,
            lambda file: attributes(file).update(
                JOINTS_1=attributes(file)["JOINTS_0"], WEIGHTS_1=attributes(file)["WEIGHTS_0"]
            ),
        ),
    ),
    ("triangles", lambda at: edit_entry(at, lods=[{"triangles": 5, "error": 0}])),
    ("texture", lambda at: Image.new("RGB", (1024, 1024)).save(at / "tints.png")),
    ("clipping", misweight),
    ("provenance", lambda at: edit_entry(at, provenance={"author": "unknown"})),
    ("licence", lambda at: edit_entry(at, provenance={"source": "A Quaternius pack"})),
    ("licence", lambda at: edit_entry(at, provenance={"licence": "CC-BY-NC-4.0"})),
    ("licence", lambda at: edit_entry(at, provenance={"generators": ["FLUX.1-dev"]})),
    ("licence", lambda at: edit_entry(at, provenance={"source": "VRoid Studio"})),
    ("format", lambda at: edit_model(at, lambda file: file["images"][0].update(uri="../secret.png"))),
    ("format", lambda at: edit_model(at, lambda file: file["accessors"][0].update(count=10**9))),
    ("format", lambda at: Image.new("1", (9000, 9000)).save(at / "tints.png")),
]


@pytest.mark.parametrize(("rule", "spoil"), BREAKS)
def test_each_rule_rejects_an_item_that_was_built_to_break_it(cap, tmp_path, rule, spoil):
    spoil(cap)
    report = pf.check_items(cap, report=tmp_path / "report")
    assert [row["check"] for row in report["checks"] if row["result"] == "failed"] == [rule]
    assert not report["valid"]
    drawn = list((tmp_path / "report").glob("*.png"))
    assert len(drawn) == (rule not in ("provenance", "licence", "format"))
    assert all(each.name in Path(report["page"]).read_text() for each in drawn)
    if rule != "clipping":
        with pytest.raises(pf.PratfallError, match=rule):
            pf.pack_items(cap, tmp_path / "out.pfwear")
        (tmp_path / "out.pfwear").write_bytes(open_package(cap).data)
        with pytest.raises(pf.PratfallError, match=rule):
            pf.Mods(tmp_path / "mods").add(tmp_path / "out.pfwear")
        assert not (tmp_path / "mods").exists()


def test_the_picture_of_clipping_keeps_the_base_layer():
    form = form_of(BodyTraits())
    pixels = pictures.clipping(form, dress(form, [cloth_of(catalogue()["wear/cap"])]))
    grey = (np.ptp(pixels, axis=-1) == 0) & (pixels[..., 0] <= pictures.BASE_LAYER[0])
    assert grey.sum() > 0.25 * (pixels.min(axis=-1) < 255).sum()


def test_a_mesh_over_its_slots_budget_is_rejected(tmp_path):
    pf.new_item("club:wear/tee", tmp_path, author="A club", licence="CC0-1.0")
    edit_entry(tmp_path, slot="face")
    assert any("at most 900 triangles" in row["detail"] for row in pf.check_items(tmp_path)["checks"])


def test_the_whole_catalogue_keeps_every_rule(tmp_path, monkeypatch):
    """Its clipping, on all sixteen bodies, is in tests/bake. Here each item has one."""
    corners = clipping.corners
    for turn, item in enumerate(catalogue().values()):
        monkeypatch.setattr(clipping, "corners", lambda body, turn=turn: [corners(body)[turn % 16]])
        save_item(item.entry, cloth_of(item).garment, tmp_path)
        found = list(findings({name: (tmp_path / name).read_bytes() for name in FILES}, None))
        assert [each.check for each in found if not each.passes] == ["nsfw", "text", "emblems"], item.entry.id


def test_the_same_files_pack_to_the_same_hash(made, cap):
    assert (
        open_package(cap.parent).hash
        == open_package(made / "club.pfwear").hash
        == pf.inspect_file(made / "club.pfwear")["hash"]
    )


def rezipped(data, **members):
    old = zipfile.ZipFile(io.BytesIO(data))
    with zipfile.ZipFile(new := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in ({name: old.read(name) for name in old.namelist()} | members).items():
            archive.writestr(name, content)
    return new.getvalue()


@pytest.mark.parametrize(
    ("members", "complaint"),
    [
        ({"../../outside.txt": "x"}, "outside.txt"),
        ({"cap/setup.py": "print()"}, "setup.py"),
        ({"cap/item.glb": bytes(2**24 + 1)}, "unpacks to over"),
        ({"package.json": '{"version": 2}'}, "version 2"),
        ({"package.json": '{"version": 1, "mod": "other", "items": ["cap"]}'}, "says that it is club"),
        ({"package.json": '{"version": 1, "mod": "club", "items": ["../cap"]}'}, "items"),
    ],
    ids=range(6),
)
def test_a_package_holds_only_its_items_data(made, tmp_path, members, complaint):
    (tmp_path / "bad.pfwear").write_bytes(rezipped((made / "club.pfwear").read_bytes(), **members))
    with pytest.raises(pf.PratfallError, match=f"bad.pfwear.*{complaint}"):
        pf.Mods(tmp_path / "mods").add(tmp_path / "bad.pfwear")
    assert [each.name for each in tmp_path.iterdir()] == ["bad.pfwear"]


@given(st.integers(-400, 400), st.integers(1, 255))
def test_a_damaged_package_opens_or_is_refused(made, place, flip):
    data = bytearray((made / "club.pfwear").read_bytes())
    data[place] ^= flip
    try:
        assert list(unpacked(bytes(data)).files) == ["club:wear/cap"]
    except pf.PratfallError as error:
        assert str(error)


@pytest.fixture
def hub(made, tmp_path):
    """A server's mods, and the address at which its store is served."""
    mods = pf.Mods(tmp_path / "server")
    digest = mods.add(made / "club.pfwear")["hash"]
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "server/store")
    ) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield mods, digest, f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize("over_http", [True, False])
def test_a_client_fetches_by_hash_and_uses_nothing_that_does_not_match(hub, tmp_path, over_http):
    server, digest, address = hub
    client = pf.Mods(
        tmp_path / "client", [tmp_path / "empty", address if over_http else tmp_path / "server/store"]
    )
    client.lockfile.parent.mkdir()
    shutil.copy(server.lockfile, client.lockfile)
    sound = (served := server.fetch(digest)).read_bytes()
    served.write_bytes(sound + b"!")
    with pytest.raises(pf.PratfallError, match="does not have that hash"):
        client.load()
    assert "club:wear/cap" not in catalogue() and not list(tmp_path.glob("client/store/*"))
    served.write_bytes(sound)
    assert client.load() == ["club:wear/cap"]
    look = pf.person(outfit=["club:wear/cap"]).look
    assert pf.from_look(pf.Look.from_bytes(bytes(look))).look == look
    client.fetch(digest).write_bytes(b"rotted")
    assert client.fetch(digest).read_bytes() == sound
    with pytest.raises(pf.PratfallError, match="64 hex digits"):
        client.fetch("../" * 21 + "x")


def test_exports_carry_their_credits(cap, tmp_path, world):
    person = pf.person(outfit=[pf.load_item(cap)])
    person.save(tmp_path / "person.glb")
    world.spawn(person)
    world.record().save(tmp_path / "take.glb")
    pf.load(tmp_path / "person.glb").save(tmp_path / "again.glb")
    for name in ("person", "take", "again"):
        credits = pf.inspect_file(tmp_path / f"{name}.glb")["credits"]
        assert {("CC-BY-4.0", "By A club."), ("CC0-1.0", "By the MakeHuman community.")} <= {
            (c["licence"], c["credit"]) for c in credits
        }


@pytest.mark.parametrize("maker", ["Quaternius", "MB-Lab", "SMPL-X"])
def test_what_may_not_be_handed_on_can_be_used_and_not_exported(cap, tmp_path, world, maker):
    edit_entry(cap, provenance={"author": maker})
    model = glb(
        tmp_path / "m.glb", skinned(biped(), mixamo_name), lambda file: file["asset"].update(copyright=maker)
    )
    for character in (pf.person(outfit=[pf.load_item(cap)]), pf.load(model)):
        actor = world.spawn(character)
        for save in (character.save, world.record().save):
            with pytest.raises(pf.PratfallError, match=f"cannot be exported.*{maker}"):
                save(tmp_path / "out.glb")
        world.remove(actor)
    assert not (tmp_path / "out.glb").exists()


@pytest.mark.parametrize("loose_parts", ["doll", "nodes", "merge"])
def test_a_makers_terms_hold_however_loose_parts_are_read(tmp_path, loose_parts):
    write_glb(sample_doll(), tmp_path / "item.glb")
    edit_model(tmp_path, lambda file: file["asset"].update(generator="MB-Lab"))
    with pytest.raises(pf.PratfallError, match=r"cannot be exported.*MB-Lab"):
        pf.load(tmp_path / "item.glb", loose_parts=loose_parts).save(tmp_path / "out.glb")


def test_a_new_item_takes_a_fabric_and_never_replaces_another(tmp_path):
    Image.new("RGB", (8, 8), (250, 0, 250)).save(tmp_path / "pink.png")
    entry = pf.new_item("club:wear/hat", tmp_path / "hat", like="wear/beanie", fabric=tmp_path / "pink.png")
    red, green, _ = open_item(tmp_path / "hat")[1].mesh.material.texture.min(axis=(0, 1))
    assert green < 5 < red and entry["provenance"]["fabric"].startswith("pink.png ")
    with pytest.raises(pf.PratfallError, match="already"):
        pf.new_item("club:wear/hat", tmp_path / "hat")


def test_in_the_example_the_minor_sees_the_default():
    printed = subprocess.check_output(
        [sys.executable, Path(__file__).parents[2] / "examples/looks_server.py"], text=True
    )
    for line in (
        "adult sees the adult in band:wear/tour_jumper",
        "minor sees the adult in wear/tee",
        "adult sees the minor in wear/shirt",
    ):
        assert line in printed
