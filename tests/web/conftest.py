import shutil

import pytest
from web_trials import WEB, Trials

import pratfall as pf


@pytest.fixture(scope="package")
def packages():
    if not (shutil.which("node") and (WEB / "node_modules/@dimforge").is_dir()):
        pytest.skip("needs Node and npm")
    return WEB


@pytest.fixture(scope="package")
def trials(packages, tmp_path_factory):
    return Trials(tmp_path_factory.mktemp("trials"))


@pytest.fixture(scope="package")
def saved(tmp_path_factory):
    """Three people, each with their GLB. The gains were tuned on others."""
    folder, people = tmp_path_factory.mktemp("people"), pf.people(3, seed=3)
    for place, person in enumerate(people):
        person.save(folder / f"{place}.glb")
    return [(person, folder / f"{place}.glb") for place, person in enumerate(people)]
