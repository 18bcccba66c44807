import os
import subprocess
import sys

import psutil
import pytest

import pratfall as pf
from pratfall.cores import usable_cores
from pratfall.scenes.warming import compile_phases
from pratfall.sim.actor_kernels import observe

PROGRAM = """
from pratfall.bake import warming
from pratfall.wardrobe.catalogue import catalogue
if {finished}:
    warming.finished_mark().parent.mkdir()
    warming.finished_mark().touch()
warming.expect([catalogue()["wear/tee"]])
print("asked", flush=True)
input()
"""


def started(cache, finished=False, warming="1"):
    environment = os.environ | {"PRATFALL_CACHE": str(cache), "PRATFALL_WARMING": warming}
    command = [sys.executable, "-c", PROGRAM.format(finished=finished)]
    parent = subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    assert parent.stdout.readline().strip() == b"asked"
    return parent, psutil.Process(parent.pid).children()


@pytest.mark.skipif(usable_cores() < 2, reason="it needs a spare core")
def test_the_second_process_does_not_outlive_one_that_is_killed(tmp_path):
    parent, (worker,) = started(tmp_path)
    with parent:
        parent.kill()
    for _ in range(300):
        if not psutil.wait_procs([worker], 0.1)[1] or worker.status() == psutil.STATUS_ZOMBIE:
            return
    pytest.fail("it is still running")


@pytest.mark.parametrize("reason", [{"finished": True}, {"warming": "0"}])
def test_there_is_none_once_the_wardrobe_is_made_or_if_it_is_refused(tmp_path, reason):
    parent, children = started(tmp_path, **reason)
    parent.communicate(b"\n")
    assert not children and parent.returncode == 0


@pytest.mark.parametrize("tier", ["near", "far"])
def test_it_compiles_what_a_real_tick_calls(world, tier):
    compile_phases(["wear/tee"], tier)
    compiled = list(observe.signatures)
    world.spawn(pf.person(7))
    world.step()
    assert compiled and observe.signatures == compiled
