import json
import os
import signal
import threading
import time

import numpy as np
import psutil
import pytest
from distributed import LocalCluster

import pratfall as pf
from pratfall.batch.planner import plan
from pratfall.cli import main

SCENE = """
seconds = 2
actors = [{ name = "ada", person = { outfit = [] } }]
events = [{ time = 0.2, actor = "ada", do = "push", impulse = [0, 0, 10] }]
"""
BATCH = """
[[scenes]]
name = "shoves"
file = "shove.toml"
count = 3
outputs = ["npz"]
set.actors.ada.person.height = 1.7
sweep."events.0.impulse" = [[0, 0, 5], [0, 0, 400]]

[[scenes]]
name = "take"
file = "shove.toml"

[[people]]
name = "cast"
seed = 4
lods = [2]
set = { outfit = [] }
sweep = { height = [1.6, 9] }
"""


def files_in(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def written(folder, batch=BATCH, scene=SCENE):
    (folder / "shove.toml").write_text(scene)
    (folder / "batch.toml").write_text(batch)
    return folder / "batch.toml"


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    folder = tmp_path_factory.mktemp("batch")
    report = pf.run_batch(written(folder), folder / "out", workers=2)
    return folder, report, files_in(folder / "out")


def test_a_sweep_runs_and_a_failed_job_loses_no_other(local):
    folder, report, files = local
    assert (report["ran"], report["resumed"], report["failed"]) == (8, 0, 1)
    assert "height" in report["jobs"][1]["error"] and len(files) == 17
    for job in report["jobs"][2:8]:
        own = json.loads(files[f"{job['name']}.json"])["report"]
        with np.load(folder / "out" / f"{job['name']}.npz") as arrays:
            fell = "falling" in arrays["state_names"][arrays["states"]]
        assert fell == (job["swept"]["events.0.impulse"][2] == 400)
        assert (own["seed"], own["actors"][0]["height"]) == (job["seed"], 1.7)


def test_it_resumes_with_only_what_is_missing_damaged_or_changed(local, tmp_path, capsys):
    _, report, files = local
    for name, content in files.items():
        (tmp_path / "out" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "out" / name).write_bytes(content)
    (tmp_path / "out" / f"{report['jobs'][2]['name']}.json").unlink()
    (tmp_path / "out" / f"{report['jobs'][3]['name']}.npz").write_bytes(b"cut")
    with pytest.raises(SystemExit, match="1"):
        main(["batch", str(written(tmp_path)), "--out", str(tmp_path / "out"), "--workers", "1"])
    assert "2 done, 6 already there, 1 failed" in capsys.readouterr().out
    assert files_in(tmp_path / "out") == files
    before = [job.digest for job in plan(tmp_path / "batch.toml")]
    after = [job.digest for job in plan(written(tmp_path, scene=SCENE.replace("0.2", "0.3")))]
    assert [a == b for a, b in zip(before, after, strict=True)] == [True] * 2 + [False] * 7


def killing(out, victim):
    """Kills the process that `victim` picks as soon as there is a first result."""
    killed = []

    def wait():
        for _ in range(30_000):
            if any(out.glob("*/*.json")):
                os.kill(pid := victim(), signal.SIGKILL)
                killed.append(pid)
                return
            time.sleep(0.01)

    threading.Thread(target=wait, daemon=True).start()
    return killed


def test_a_killed_process_is_replaced(local, tmp_path):
    def victim():
        return next(c.pid for c in psutil.Process().children() if "LokyProcess" in " ".join(c.cmdline()))

    killed = killing(tmp_path, victim)
    pf.run_batch(local[0] / "batch.toml", tmp_path, workers=1)
    assert killed and files_in(tmp_path) == local[2]


def test_a_cluster_gives_the_same_files_though_a_worker_is_killed(local, tmp_path):
    options = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": None}
    with LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **options) as cluster:
        killed = killing(tmp_path, lambda: cluster.workers[0].pid)
        pf.run_batch(local[0] / "batch.toml", tmp_path, scheduler=cluster.scheduler_address)
    assert killed and files_in(tmp_path) == local[2]


@pytest.mark.parametrize(
    ("batch", "message"),
    [
        ("", "needs 'people' or 'scenes'"),
        ("version = 2", "version 2"),
        ('[[people]]\nname = "../up"', r"people\[0\].name"),
        ('[[people]]\nname = "a"\n[[scenes]]\nname = "A"\ndemo = "bus"', "another entry"),
        ('[[people]]\nname = "a"\ncuont = 2', "count"),
        ('[[people]]\nname = "a"\nsweep.height = 1.7', "must be a list"),
        ('[[people]]\nname = "a"\ncount = 100000\nsweep.weight = [0, 1]', "at most 100,000"),
        ('[[scenes]]\nname = "a"', "either 'file' or 'demo'"),
    ],
)
def test_a_wrong_batch_file_is_refused_before_anything_runs(tmp_path, batch, message):
    with pytest.raises(pf.PratfallError, match=message):
        pf.run_batch(written(tmp_path, batch), tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_missing_scene_and_a_wrong_key_fail_their_own_jobs(tmp_path):
    batch = 'scenes = [{ name = "a", file = "none.toml" }, { name = "b", demo = "bus", set.actors.x.at = 1 }]'
    first, second = pf.run_batch(written(tmp_path, batch), tmp_path / "out")["jobs"]
    assert "none.toml: cannot read" in first["error"] and "actors.x.at" in second["error"]
