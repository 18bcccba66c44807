"""The example pages in Chromium, from a server of plain files, and the package as npm packs it."""

import functools
import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
from browsing import chromium, serving
from following import blocks, follow
from makers import biped, places, rigged
from web_trials import WEB, bundle

import pratfall as pf

STILL_AND_SEEDED = """requestAnimationFrame = () => 0;
let seed = 1;
Math.random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;"""
FRAMES = "(count) => { for (let k = 0; k < count; k++) PAGE.update(1 / 60); }"


@pytest.fixture(scope="module")
def site(packages, tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    for page, script, example in (("index", "game", "web_game"), ("avatar", "avatar", "vrm_avatar")):
        shutil.copy(WEB / f"example/{page}.html", folder)
        bundle(WEB / f"example/{script}.ts", folder / f"{script}.js")
        subprocess.run([sys.executable, WEB.parent / f"examples/{example}.py", folder / "assets"], check=True)
    return folder


@pytest.fixture(scope="module")
def visit(site):
    errors = []
    with serving(site) as address, chromium() as browser:

        def opened(file, name):
            """Its own loop is stopped, so that the test runs the frames."""
            page = browser.new_page(viewport={"width": 480, "height": 320})
            page.on("pageerror", lambda error: errors.append(str(error)))
            page.on("console", lambda note: note.type == "error" and errors.append(note.text))
            page.add_init_script(STILL_AND_SEEDED)
            page.goto(address + file)
            page.wait_for_function(f"() => globalThis.{name}", polling=200, timeout=120_000)
            page.frames_on = functools.partial(page.evaluate, FRAMES.replace("PAGE", name))
            return page

        yield opened
    assert not errors


@pytest.fixture(scope="module")
def game(visit):
    return visit("index.html", "game")


def test_2000_far_people_take_at_most_16_draw_calls(game):
    game.frames_on(2)
    calls, people = game.evaluate("""() => {
        game.renderer.render(game.district, game.camera);
        const people = game.district.children.reduce((sum, mesh) => sum + mesh.count, 0);
        return [game.renderer.info.render.calls, people];
    }""")
    assert 0 < calls <= 16 and people == 2000


def test_the_keys_steer_the_player_and_shove_others(game):
    start = game.evaluate("game.player.position.x")
    game.keyboard.down("d")
    game.frames_on(150)
    game.keyboard.up("d")
    assert game.evaluate("game.player.position.x") < start - 1
    game.frames_on(150)
    game.evaluate("""() => {
        const { player, simulation, others } = game;
        const at = player.position.setY(0);
        at.add({ x: Math.sin(player.facing), y: 0, z: Math.cos(player.facing) });
        for (const other of others) simulation.remove(other);
        others.splice(0, Infinity, simulation.spawn(player.character, { at }));
    }""")
    game.frames_on(30)
    assert game.inner_text("#score").startswith("0 stumbled")
    game.keyboard.press("Space")
    game.frames_on(60)
    assert not game.inner_text("#score").startswith("0 stumbled")


PORTRAIT = """async ([file, worn, change]) => {
    const { renderer, scene, camera, player } = game;
    const character = await player.character.constructor.load(file);
    const figure = character.figure();
    if (worn) figure.wear(worn);
    for (const mesh of figure.meshes) {
        if (change === "baked") mesh.material.onBeforeCompile = () => {};
        if (change === "stripped") mesh.material.map = null;
    }
    const lights = scene.children.filter((each) => each.isLight).map((each) => each.clone());
    const stage = new scene.constructor().add(figure.object, ...lights);
    camera.position.set(0, 1, 2.2);
    camera.lookAt(0, 0.9, 0);
    renderer.render(stage, camera);
    const [gl, pixels] = [renderer.getContext(), new Uint8Array(480 * 320 * 4)];
    gl.readPixels(0, 0, 480, 320, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
    return Array.from(pixels);
}"""


def portrait(game, site, person, look=None, change=None):
    person.save(site / (name := f"{person.look.hash}.glb"), clips=False)
    worn = look and {"outfit": [vars(each) for each in look.outfit]}
    return np.reshape(game.evaluate(PORTRAIT, [name, worn, change]), (320, 480, 4))[::-1, :, :3]


def test_the_shader_gives_another_look_the_colours_that_a_bake_would(game, site):
    tee = {"pattern": "hoops", "tints": ["white", "navy"]}
    plain = pf.person(4, outfit={"wear/tee": tee, "wear/trousers": "stone"})
    stained = {
        "wear/tee": tee | {"tints": ["red", "mustard"], "dirt": 0.6},
        "wear/trousers": {"tints": ["sky"], "wet": 0.5, "burnt": 0.4},
    }
    other = plain.wearing(stained)
    baked, before = portrait(game, site, other, change="baked"), portrait(game, site, plain)
    changed = np.abs(baked - before).max(-1) > 20
    assert changed.sum() > 3000
    assert np.abs(portrait(game, site, plain, other.look) - baked)[changed].mean() < 4


def test_the_base_layer_stays_on_when_the_texture_is_taken_away(game, site):
    person = pf.person(4, outfit=[], height=1.75)
    whole, stripped = (portrait(game, site, person, change=change) for change in ("baked", "stripped"))
    chest, groin, shin = np.s_[98:106, 234:246], np.s_[160:166, 228:252], np.s_[250:260]
    assert max(np.abs(whole - stripped)[part].max() for part in (chest, groin)) < 6
    assert whole[chest].min() > 0 and np.abs(whole - stripped)[shin].max() > 40


AVATAR = """(roles) => {
    const { vrm, camera } = avatar, joints = [...vrm.springBoneManager.joints];
    const meshes = vrm.scene.getObjectsByProperty("isSkinnedMesh", true);
    const head = meshes.find((each) => each.morphTargetDictionary);
    const placeOf = (role) => vrm.humanoid.getRawBoneNode(role).getWorldPosition(camera.position.clone());
    return {
        meta: vrm.meta,
        expressions: Object.keys(vrm.expressionManager.expressionMap),
        springs: joints.length,
        places: roles.map((role) => placeOf(role).toArray()),
        happy: vrm.expressionManager.getValue("happy"),
        smile: head.morphTargetInfluences[head.morphTargetDictionary.mouthSmileLeft],
        yaw: vrm.lookAt.yaw,
        swung: Math.max(...joints.map((joint) => 1 - Math.abs(joint.bone.quaternion.w))),
    };
}"""


def test_three_vrm_loads_the_avatar_and_plays_the_take(visit, site, validate):
    page, file = visit("avatar.html", "avatar"), validate(site / "assets/avatar.vrm")
    person, roles = pf.load(file), ["head", "leftHand", "rightFoot"]
    page.frames_on(180)
    facts = page.evaluate(AVATAR, roles)
    assert (facts["meta"]["metaVersion"], facts["meta"]["commercialUsage"]) == ("1", "corporation")
    assert {"happy", "aa", "blink", "jawOpen"} <= set(facts["expressions"])
    assert facts["springs"] == len(person._figure.dynamics.springs) > 0
    ours = places(validate(site / "assets/shove.vrma"), 3.0)
    assert np.abs(np.subtract([ours[role] for role in roles], facts["places"])).max() < 0.001
    assert facts["places"][0][2] < -0.1 and facts["swung"] > 1e-5
    assert facts["happy"] > 0.3 and facts["smile"] > 0.2 and abs(facts["yaw"]) > 1


def test_the_tutorials_town_has_fifty_people_and_an_avatar_who_stumbles(visit, site, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pf.load(rigged(tmp_path / "own.glb", biped(2))).save("avatar.vrm", author="A test")
    (tmp_path / "web").mkdir()
    (tmp_path / "web/example").symlink_to(site)
    follow("A town in three.js")
    shutil.copy(WEB / "example/town.html", site)
    bundle(WEB / "example/town.ts", site / "town.js")
    (page := visit("town.html", "town")).frames_on(660)
    facts = page.evaluate("[town.actors.length, town.stumbled.size, town.stumbled.has(town.avatar)]")
    assert facts[0] == 51 and facts[1] > 8 and facts[2]


USER = """
import { readFileSync } from "node:fs";
import RAPIER from "@dimforge/rapier3d-compat";
import { Character, Simulation } from "pratfall";
await RAPIER.init();
const simulation = new Simulation(RAPIER, new RAPIER.World({ x: 0, y: -9.81, z: 0 }));
const actor = simulation.spawn(await Character.parse(new Uint8Array(readFileSync(process.argv[2])).buffer));
actor.goLimp();
for (let frame = 0; frame < 60; frame++) simulation.update(1 / 60);
console.log(actor.state, actor.position.y < -3);
"""


def test_the_packed_package_runs_and_has_types(packages, saved, tmp_path):
    packed = subprocess.check_output(
        ["npm", "pack", "--silent", "--pack-destination", tmp_path], cwd=WEB, text=True
    )
    shutil.unpack_archive(tmp_path / packed.strip(), modules := tmp_path / "node_modules", filter="data")
    (modules / "package").rename(modules / "pratfall")
    for name in ("three", "@dimforge", "@types"):
        (modules / name).symlink_to(WEB / "node_modules" / name)
    for name in ("user.mjs", "user.mts"):
        (tmp_path / name).write_text(USER)
    assert (
        subprocess.check_output(["node", "user.mjs", saved[0][1]], cwd=tmp_path, text=True) == "limp true\n"
    )
    manual = (
        'declare const scene: import("three").Scene, seconds: number;\n' + blocks("docs/three.md", "ts")[0]
    )
    (tmp_path / "manual.mts").write_text(manual, "utf-8")
    options = {"module": "preserve", "target": "esnext", "strict": True, "noEmit": True, "types": ["node"]}
    (tmp_path / "tsconfig.json").write_text(json.dumps({"compilerOptions": options, "include": ["*.mts"]}))
    subprocess.run([WEB / "node_modules/.bin/tsc"], cwd=tmp_path, check=True)
