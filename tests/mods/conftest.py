import shutil

import pytest

import pratfall as pf


@pytest.fixture(scope="session")
def made(tmp_path_factory):
    """A folder with a mod's cap in `cap`, and its package."""
    folder = tmp_path_factory.mktemp("made")
    pf.new_item("club:wear/cap", folder / "cap", like="wear/police_cap", author="A club", licence="CC-BY-4.0")
    pf.pack_items(folder / "cap", folder / "club.pfwear")
    return folder


@pytest.fixture
def cap(made, tmp_path):
    return shutil.copytree(made / "cap", tmp_path / "cap")
