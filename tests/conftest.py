import compileall
import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from hypothesis import settings

import pratfall as pf
from pratfall.wardrobe.catalogue import catalogue

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).parents[1]
VALIDATOR = ROOT / "node_modules" / "gltf-validator"
# Khronos's validator, and the last three.js that reads MMD.
OUTSIDE_READERS = ("gltf-validator@2.0.0-dev.3.10", "three@0.160.0")
VALIDATE = """require(process.argv[1])
    .validateBytes(new Uint8Array(require("fs").readFileSync(process.argv[2])))
    .then(report => console.log(JSON.stringify(report.issues)))"""


def pytest_configure():
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # for the workers, which have a use for every core


def pytest_sessionstart(session):
    """Where there is npm, this installs what the web package's tests and the outside readers need."""
    if hasattr(session.config, "workerinput") or not (ROOT / "web").is_dir():
        return
    # The tests start hundreds of processes. Each would else compile the source again where bytecode is off.
    compileall.compile_dir(ROOT / "src", quiet=1)
    if npm := shutil.which("npm"):
        if not VALIDATOR.is_dir():
            options = "--no-save", "--no-package-lock", "--silent", "--prefix", ROOT
            subprocess.run([npm, "install", *options, *OUTSIDE_READERS], check=True)
        if not (ROOT / "web/node_modules/.package-lock.json").exists():
            subprocess.run([npm, "ci", "--silent"], cwd=ROOT / "web", check=True)


def validator_is_installed():
    return VALIDATOR.is_dir() and bool(shutil.which("node"))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    """With no validator, a test that asks for it makes its other checks, and then counts as skipped."""
    result = yield
    if "validate" in item.fixturenames and not validator_is_installed():
        pytest.skip("its other checks passed, but Khronos's glTF validator is not installed: it needs npm")
    return result


@pytest.fixture(scope="session")
def has_validator():
    return validator_is_installed()


@pytest.fixture(scope="session")
def validate(has_validator):
    """Passes a GLB's path through, once Khronos's validator has found nothing wrong."""

    def validated(path):
        if has_validator:
            issues = json.loads(subprocess.check_output(["node", "-e", VALIDATE, VALIDATOR, path]))
            assert issues["numErrors"] == issues["numWarnings"] == 0, issues["messages"][:5]
        return path

    return validated


@pytest.fixture(scope="session")
def shared():
    """The folder of third-party test data and outside tools that may lie beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("the third-party test data (../shared/data) is absent")
    return folder


@pytest.fixture(scope="session")
def cast():
    """Varied people. The balance was tuned on others."""
    return pf.people(12, seed=3)


@pytest.fixture(scope="session")
def man():
    return pf.person(1, height=1.78, feminine=0, weight=0.5, muscle=0.5, proportions=0.5)


@pytest.fixture(autouse=True)
def own_catalogue():
    before = dict(catalogue())
    yield
    catalogue().clear()
    catalogue().update(before)


@pytest.fixture
def world():
    with pf.World() as opened:
        yield opened


@pytest.fixture(scope="session")
def take_file(cast, tmp_path_factory):
    """Two people walk for two seconds beside a box, far from the world's origin."""
    path = tmp_path_factory.mktemp("take") / "walk.glb"
    with pf.World(anchor=(1e6, 0, 0)) as world:
        world.add_box((1e6 - 3, 0, 0), (1, 1, 1))
        for place, tier in enumerate(["near", "mid"]):
            world.spawn(cast[place], (1e6 + 2 * place, 0, 0), tier=tier, name=tier).move((0, 0, 1.2))
        take = world.record()
        world.run(2)
    take.save(path)
    return path
