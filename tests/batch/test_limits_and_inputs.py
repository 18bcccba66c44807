import json
import os
import subprocess
import sys
import threading
import time
from contextlib import suppress

import psutil
import pytest
from distributed import LocalCluster
from makers import document_of, rigged, saved
from PIL import Image

import pratfall as pf
from pratfall.cli import main
from pratfall.formats.gltf import container

LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "worker_dashboard_address": None}
needs_pipes = pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="a named pipe is what makes a job hang")


def hanging_batch(folder, limit="timeout = 1", others=""):
    """Its model is a pipe that nobody writes to."""
    os.mkfifo(folder / "pipe.glb")
    saved(folder / "stuck.toml", 'seconds = 0.1\nactors = [{ name = "a", model = "pipe.glb" }]')
    return saved(folder / "batch.toml", f'[[scenes]]\nname = "stuck"\nfile = "stuck.toml"\n{limit}\n{others}')


@needs_pipes
@pytest.mark.parametrize("on_dask", [False, True])
def test_a_job_that_hangs_fails_and_the_next_one_runs(tmp_path, on_dask):
    saved(tmp_path / "short.toml", 'seconds = 0.1\nactors = [{ name = "a", person = { outfit = [] } }]')
    batch = hanging_batch(tmp_path, others='[[scenes]]\nname = "b"\nfile = "short.toml"\noutputs = ["npz"]')
    if on_dask:
        with LocalCluster(n_workers=1, threads_per_worker=1, processes=True, **LOOPBACK) as cluster:
            report = pf.run_batch(batch, tmp_path / "out", scheduler=cluster.scheduler_address)
    else:
        report = pf.run_batch(batch, tmp_path / "out", workers=1)
    assert [job["error"] for job in report["jobs"]] == ["it was stopped at its time limit of 1 s", None]
    assert not [each for each in psutil.Process().children() if "LokyProcess" in " ".join(each.cmdline())]


@needs_pipes
def test_the_commands_limit_overrides_the_files(tmp_path, capsys):
    batch = hanging_batch(tmp_path, "timeout = 900")
    with pytest.raises(SystemExit, match="1"):
        main(["batch", str(batch), "--out", str(tmp_path / "out"), "--timeout", "0.5"])
    assert "time limit of 0.5 s" in capsys.readouterr().out
    for wrong in (0, -1, "soon"):
        with pytest.raises(pf.PratfallError, match="timeout must be"):
            pf.run_batch(batch, tmp_path / "out", timeout=wrong)


@needs_pipes
def test_a_killed_batch_leaves_no_process_behind(tmp_path):
    command = [sys.executable, "-m", "pratfall", "batch", hanging_batch(tmp_path, ""), "--out", tmp_path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as batch:
        pipe = None
        while pipe is None and batch.poll() is None:  # it opens once the job is reading it
            time.sleep(0.1)
            with suppress(OSError):
                pipe = os.open(tmp_path / "pipe.glb", os.O_WRONLY | os.O_NONBLOCK)
        batch.kill()
        batch.communicate(timeout=60)  # which ends when nothing holds its output open
    with pytest.raises(BrokenPipeError):
        os.write(pipe, b"x")
    os.close(pipe)


def test_a_scheduler_with_no_workers_is_named_and_waited_for(tmp_path, capsys):
    saved(tmp_path / "bad.toml", 'seconds = 0.1\nactors = [{ name = "a", model = "absent.glb" }]')
    batch = saved(tmp_path / "batch.toml", '[[scenes]]\nname = "a"\nfile = "bad.toml"')
    with LocalCluster(n_workers=0, threads_per_worker=1, processes=True, **LOOPBACK) as cluster:
        with pytest.raises(pf.PratfallError, match=r"has had no worker for 0\.5 s.*dask worker tcp"):
            pf.run_batch(batch, tmp_path / "out", scheduler=cluster.scheduler_address, timeout=0.5)
        assert "Waiting for a worker" in capsys.readouterr().err
        threading.Timer(1.5, cluster.scale, [1]).start()
        report = pf.run_batch(batch, tmp_path / "out", scheduler=cluster.scheduler_address)
    assert "absent.glb: cannot read" in report["jobs"][0]["error"]


def loose_gltf(folder):
    """With a buffer and a texture whose names are not its own."""
    (folder / "maps").mkdir(parents=True)
    document = document_of(packed := rigged(folder / "packed.glb"))
    saved(folder / "Data.bin", bytes(container.unpack(packed.read_bytes())[1]))
    Image.new("RGB", (2, 2), "red").save(folder / "maps/skin.png")
    document["buffers"][0]["uri"] = "data.bin"
    document |= {"images": [{"uri": "maps/skin.png"}], "textures": [{"source": 0}]}
    document["materials"][0].setdefault("pbrMetallicRoughness", {})["baseColorTexture"] = {"index": 0}
    saved(folder / "hero.gltf", json.dumps(document))
    saved(
        folder / "scene.toml", 'seconds = 0.1\nactors = [{ name = "a", model = "hero.gltf", tier = "mid" }]'
    )


def test_a_job_is_run_again_when_any_file_that_it_used_has_changed(tmp_path):
    names = "buffer", "texture", "found", "profile", "unrelated"
    for name in names:
        loose_gltf(tmp_path / name)
    (tmp_path / "found/maps/skin.png").unlink()
    entries = [f'{{ name = "{name}", file = "{name}/scene.toml", outputs = ["npz"] }}' for name in names]
    entries.append('{ name = "doll", demo = "doll", outputs = [], set = { seconds = 0.1, events = [] } }')
    batch, out = saved(tmp_path / "batch.toml", f"scenes = [{', '.join(entries)}]"), tmp_path / "out"
    assert pf.run_batch(batch, out, workers=1)["ran"] == 6

    receipts = {report: report.read_bytes() for report in out.glob("*/*.json")}
    saved(buffer := tmp_path / "buffer/Data.bin", buffer.read_bytes() + bytes(4))
    for name in ("texture", "found"):
        Image.new("RGB", (2, 2), "blue").save(tmp_path / name / "maps/skin.png")
    saved(tmp_path / "profile/hero.profile.toml", "mass = 90")
    saved(tmp_path / "unrelated/notes.txt", "nothing reads this")
    report = pf.run_batch(batch, out, workers=1)
    assert (report["ran"], report["resumed"]) == (4, 2)
    assert {each.parent.name for each in receipts if each.read_bytes() == receipts[each]} == {
        "unrelated",
        "doll",
    }
