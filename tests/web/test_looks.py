"""A model looks the same in three.js and three-vrm before and after it is converted."""

import base64
import io
import subprocess
from pathlib import Path

import numpy as np
import pytest
from appearances import new_avatar, old_avatar, rich_figure
from browsing import chromium, serving
from PIL import Image
from scipy.ndimage import binary_erosion

import pratfall as pf
from pratfall.formats.gltf.bind_pose import bind_pose
from pratfall.formats.gltf.reader import read_gltf
from pratfall.model.poser import Poser

MOST_CHANGED = 0.02  # of the model's pixels, which its outline and its seams may account for
SEEN = 12  # of 255


@pytest.fixture(scope="module")
def site(packages, tmp_path_factory):
    folder = tmp_path_factory.mktemp("looks")
    (folder / "index.html").write_text('<script type="module" src="looks.js"></script>')
    (folder / "draco").symlink_to(packages / "node_modules/three/examples/jsm/libs/draco/gltf")
    command = [
        packages / "node_modules/.bin/esbuild",
        "--bundle",
        "--log-level=error",
        "--format=esm",
        f"--outfile={folder}/looks.js",
    ]
    # From standard input, so that it gets the web package's three.js.
    subprocess.run(command, check=True, input=Path(__file__).with_name("looks.js").read_bytes(), cwd=packages)
    return folder


@pytest.fixture(scope="module")
def compare(site):
    """Gives the share of a model's pixels that change. The pictures are left in `sheet.png`."""
    pairs = []

    def drawn(path, **options):
        url = page.evaluate("(options) => draw(options)", {"file": str(path.relative_to(site)), **options})
        return np.asarray(Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))).convert("RGB"), int)

    def changed(source, suffix, expression=None):
        (model := pf.load(source)).save(out := site / f"{len(pairs)}{suffix}", clips=False)
        placement, stage = model._figure.origin.model.placement, read_gltf(source).stage
        pose = Poser(stage).matrices(None)
        pose = pose if source.suffix == ".vrm" else bind_pose(stage, pose)
        frame = next((pose[skin.joints[0]] @ skin.inverse_binds[0] for skin in stage.skins), np.eye(4))
        points = np.concatenate([mesh.positions for mesh in model._figure.meshes])
        low, high, same = points.min(0), points.max(0), np.eye(4).ravel().tolist()
        view = {"middle": (low / 2 + high / 2).tolist(), "size": float((high - low).max())}
        view |= {"asVrm": suffix == ".vrm", "expression": expression}
        matrices = {
            "placement": placement.T.ravel().tolist(),
            "frame": (placement @ frame).T.ravel().tolist(),
        }
        before, after = drawn(source, **matrices, **view), drawn(out, placement=same, frame=same, **view)
        pairs.append(np.hstack([before, after, np.abs(before - after)]))
        covered = ((before != before[0, 0]) | (after != before[0, 0])).any(-1)
        assert covered.sum() > 50, source
        if any("do not hang from the body" in each for each in model.warnings):  # a stand is left out
            covered = binary_erosion((after != before[0, 0]).any(-1))
        share = (np.abs(before - after).max(-1) > SEEN)[covered].mean()
        print(f"{source.name} to {suffix}: {share:.2%}, mean {np.abs(before - after)[covered].mean():.2f}")
        return share

    with serving(site) as address, chromium() as browser:
        page = browser.new_page()
        page.goto(address)
        yield changed
    pairs += [0 * pairs[0]] * (-len(pairs) % 4)
    sheet = np.vstack([np.hstack(pairs[k : k + 4]) for k in range(0, len(pairs), 4)])
    Image.fromarray(sheet.astype(np.uint8)).save(site / "sheet.png")


def test_every_kind_of_map_and_bind_looks_the_same(site, compare):
    rich = rich_figure(site / "rich.glb").save(site / "rich.glb")
    assert compare(rich, ".glb") < MOST_CHANGED
    for source in (old_avatar(site / "old.vrm", _ZWrite=1), new_avatar(site / "new.vrm")):
        assert max(compare(source, ".vrm", expression) for expression in (None, "happy")) < MOST_CHANGED


def test_every_shared_model_looks_the_same(site, compare, shared):
    (models := site / "models").symlink_to(shared / "data/models")
    shares = {}
    for source in sorted(path for kind in ("gltf", "glb", "vrm") for path in models.glob(f"*/**/*.{kind}")):
        if (figure := pf.load(source)._figure).meshes:
            suffixes = [".glb", ".vrm"] if source.suffix == ".vrm" and figure.walks else [".glb"]
            shares |= {(source, suffix): compare(source, suffix) for suffix in suffixes}
    assert len(shares) > 25
    assert {key: share for key, share in shares.items() if share > MOST_CHANGED} == {}
