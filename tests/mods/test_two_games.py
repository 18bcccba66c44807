"""Two `Mods` in one process, with different items of one id."""

from concurrent.futures import ThreadPoolExecutor

import pytest

import pratfall as pf

CAP = "club:wear/cap"


@pytest.fixture(scope="module")
def folders(made, tmp_path_factory):
    folder = tmp_path_factory.mktemp("games")
    pf.new_item(CAP, folder / "cap", like="wear/police_cap", author="A rival", licence="CC0-1.0")
    pf.pack_items(folder / "cap", folder / "rival.pfwear")
    for name, package in (("first", made / "club.pfwear"), ("second", folder / "rival.pfwear")):
        pf.Mods(folder / name).add(package)
    return folder / "first", folder / "second"


def maker(character):
    return "club" if "A club" in str(character.credits) else "rival"


def test_each_gives_its_own_item_and_a_person_keeps_theirs(folders):
    first, second = map(pf.Mods, folders)
    first.load()
    ours = pf.person(outfit=[CAP])
    second.load(ours.look)
    assert maker(pf.from_look(ours.look)) == "rival"
    assert maker(ours.wearing([CAP, "wear/tee"])) == "club"
    first.load(ours.look)
    assert maker(pf.from_look(ours.look)) == "club"


def test_a_thread_is_not_disturbed_by_what_another_loads(folders):
    first, second = map(pf.Mods, folders)
    first.load()
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(lambda: maker(pf.person(outfit=[CAP]))).result() == "club"
        pool.submit(second.load).result()
        assert maker(pf.person(outfit=[CAP])) == "club"
        first.load()
        assert pool.submit(lambda: maker(pf.person(outfit=[CAP]))).result() == "rival"
