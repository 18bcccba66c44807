import itertools
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

import pratfall as pf
from pratfall.model.look import Look, Worn
from pratfall.mods.approvals import Approvals
from pratfall.mods.lockfile import Locked, lock

STATES = ("private", "proposed", "approved", "rejected", "revoked")
STEPS = {"approved": ["approved"], "rejected": ["rejected"], "revoked": ["approved", "revoked"]}
HASH, ITEM = "ab" * 32, "club:wear/cap"
LOOK = Look(outfit=[Worn("hat", ITEM, ("red",)), Worn("top_inner", "wear/shirt", (), text="Grobnak")])
WRITER = """
import os, signal, sys
from pathlib import Path
from pratfall.mods import approvals
own, audit = int(sys.argv[2]), approvals._audit
store = approvals.Approvals(Path(sys.argv[1]))
for step in range(25):
    store._record(digest := f"{own:032x}{step:032x}", "mod", True, {}, "")
    if (own, step) == (3, 12):  # after its change, and before that is committed
        def dying(database, *row):
            database.execute("PRAGMA cache_size = 1")
            audit(database, *row[:-1], "x" * 200_000)
            os.kill(os.getpid(), signal.SIGKILL)
        approvals._audit = dying
    store.decide(digest, "approved", by=f"writer {own}")
    print(digest, flush=True)
"""


def in_state(folder, state):
    mods = pf.Mods(folder)
    lock(mods.lockfile, "club", Locked(HASH, {ITEM: "hat"}))
    mods.approvals._record(HASH, "club", state != "private", {}, "")
    for step in STEPS.get(state, ()):
        mods.approvals.decide(HASH, step, by="a reviewer")
    return mods


@pytest.mark.parametrize("state", STATES)
def test_every_pairing_of_viewer_world_and_state(tmp_path, state):
    mods = in_state(tmp_path, state)
    # Who sees an item that is not approved, by the kind of world.
    unapproved = {
        "personal": {"owner", "minor owner", "adult"},
        "shared": {"owner", "minor owner"},
        "canonical": {"owner", "minor owner"},
    }
    viewers = {
        "owner": (30, True),
        "minor owner": (15, True),
        "adult": (18, False),
        "minor": (17, False),
        "ageless": (None, False),
    }
    for kind, rating, (viewer, (age, owner)) in itertools.product(unapproved, (12, 18), viewers.items()):
        hat, shirt = pf.visible_look(
            bytes(LOOK), mods, pf.WorldRules(kind, rating), age=age, owner=owner
        ).outfit
        assert hat.item == (ITEM if state == "approved" or viewer in unapproved[kind] else "wear/cap"), (
            kind,
            viewer,
        )
        assert (hat.tints, shirt) == (("red",), LOOK.outfit[1])
    assert pf.check_look(LOOK, mods) == (
        LOOK,
        [] if state == "approved" else [f"{ITEM} is {state}"],
        {ITEM: state},
    )


def test_a_look_is_checked_against_the_lockfile_and_not_against_what_is_loaded(tmp_path, cap):
    pf.load_item(cap)
    verdict = pf.check_look(bytes(LOOK), mods := pf.Mods(tmp_path / "none"), words=["grobnak"])
    assert [(worn.item, worn.text) for worn in verdict.look.outfit] == [("wear/cap", ""), ("wear/shirt", "")]
    assert len(verdict.problems) == 2
    assert pf.visible_look(LOOK, mods, pf.WorldRules("personal", 18), age=40).outfit[0].item == "wear/cap"
    moved = Look(outfit=[Worn("legs", ITEM, ())])
    assert pf.check_look(moved, in_state(tmp_path, "approved")).look.outfit[0].item == "wear/trousers"


@pytest.mark.parametrize("state", STATES)
def test_only_some_decisions_follow_each_state_and_all_are_audited(tmp_path, state):
    allowed = {"private": ["rejected"], "proposed": ["approved", "rejected"], "approved": ["revoked"]}.get(
        state, ["approved"]
    )
    for decision in STEPS:
        approvals = in_state(tmp_path / decision, state).approvals
        before = approvals.history(HASH)
        if decision in allowed:
            approvals.decide(HASH, decision, by="someone", note="why")
            assert approvals.history(HASH)[:-1] == before and approvals.history(HASH)[-1][1:] == (
                decision,
                "someone",
                "why",
            )
        else:
            with pytest.raises(pf.PratfallError, match="cannot be"):
                approvals.decide(HASH, decision, by="someone")
            assert (approvals.state(HASH), approvals.history(HASH)) == (state, before)


def test_neither_a_rejection_nor_a_new_check_is_a_way_round(tmp_path):
    approvals = in_state(tmp_path, "private").approvals
    approvals.decide(HASH, "rejected", by="someone")
    approvals._record(HASH, "club", True, {}, "")
    with pytest.raises(pf.PratfallError, match="not cleared"):
        approvals.decide(HASH, "approved", by="someone")
    with (
        closing(sqlite3.connect(tmp_path / "approvals.sqlite")) as database,
        pytest.raises(sqlite3.IntegrityError),
    ):
        database.execute("DELETE FROM audit")


def test_a_changed_byte_loses_the_approval(made, tmp_path):
    mods, data = pf.Mods(tmp_path), bytearray((made / "club.pfwear").read_bytes())
    digest = mods.add(made / "club.pfwear")["hash"]
    mods.approvals._record(digest, "club", True, {}, "")
    mods.approvals.decide(digest, "approved", by="a reviewer")
    assert mods.add(made / "club.pfwear")["state"] == pf.check_look(LOOK, mods).states[ITEM] == "approved"
    data[10] ^= 1  # of a file's time, so that it is still sound
    (tmp_path / "new.pfwear").write_bytes(data)
    assert mods.add(tmp_path / "new.pfwear")["state"] == pf.check_look(LOOK, mods).states[ITEM] == "private"


def test_eight_writers_with_one_killed_in_a_write_lose_nothing_that_was_acknowledged(tmp_path):
    path = tmp_path / "approvals.sqlite"
    writers = [
        subprocess.Popen([sys.executable, "-c", WRITER, path, str(k)], stdout=subprocess.PIPE, text=True)
        for k in range(8)
    ]
    acknowledged = {line for writer in writers for line in writer.communicate()[0].split()}
    assert [writer.returncode for writer in writers] == [0, 0, 0, -signal.SIGKILL, 0, 0, 0, 0]
    approvals = Approvals(path)
    assert {row["hash"] for row in approvals.listed("approved")} == acknowledged and len(
        acknowledged
    ) == 7 * 25 + 12
    for row in approvals.listed():
        assert [change.state for change in approvals.history(row["hash"])] == ["proposed", "approved"][
            : 1 + (row["hash"] in acknowledged)
        ]


@pytest.mark.parametrize("rating", [12, 18])
def test_limbs_come_off_at_18_and_not_at_12(man, rating):
    with pf.World(rules=pf.WorldRules("canonical", rating)) as world:
        world.spawn(man).hit((60, 0, 0), "leftUpperArm", damage=9)
        world.step()
        assert ("detached" in [event.kind for event in world.events]) == (rating == 18)
    with pytest.raises(pf.PratfallError, match="rated 12"):
        pf.World(rules=pf.WorldRules(rating=12), detach_limbs=True)
