import shutil
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

import pratfall as pf
from pratfall.drill.rollouts import BODIES, STEPS
from pratfall.model.policy import ACTION_COUNT, SENSE_COUNT

pytest.importorskip("stable_baselines3", reason="needs the learn extra")

from pratfall.learn import training
from pratfall.learn.learner import Learner

ROUND = BODIES * STEPS
SMALL = {"rollouts": 1, "workers": 1, "seed": 5}


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    return folder, pf.learn_policy(folder, steps=2 * ROUND, **SMALL)


def test_a_run_leaves_a_policy_that_a_world_takes_and_a_curve(whole):
    folder, report = whole
    assert (report["steps"], report["resumed_at"]) == (2 * ROUND, 0) and 0.2 < report["survived"] < 1
    assert sorted(report["files"]) == sorted(map(str, folder.iterdir()))
    pf.World(policy=folder / "policy.safetensors").close()
    assert Image.open(folder / "curve.png").width > 600


def test_an_interrupted_run_resumes_to_the_same_policy(whole, tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(training, "save_curve", interrupt)
        pf.learn_policy(tmp_path, steps=2 * ROUND, **SMALL)
    early, wanted = (folder.joinpath("policy.safetensors").read_bytes() for folder in (tmp_path, whole[0]))
    assert pf.learn_policy(tmp_path, steps=2 * ROUND, **SMALL)["resumed_at"] == ROUND
    assert early != (tmp_path / "policy.safetensors").read_bytes() == wanted


def test_another_seed_or_a_damaged_checkpoint_is_refused_and_kept(whole, tmp_path):
    checkpoint = shutil.copytree(whole[0], tmp_path / "run") / "checkpoint.safetensors"
    with pytest.raises(pf.PratfallError, match="has the seed 5"):
        pf.learn_policy(checkpoint.parent, steps=3 * ROUND)
    checkpoint.write_bytes(cut := checkpoint.read_bytes()[:-9])
    with pytest.raises(pf.PratfallError, match=r"checkpoint\.safetensors: not a whole"):
        pf.learn_policy(checkpoint.parent, steps=3 * ROUND, **SMALL)
    assert checkpoint.read_bytes() == cut


def test_the_learner_moves_towards_what_is_rewarded():
    learner, random = Learner(1), np.random.default_rng(0)
    senses = random.normal(size=(STEPS + 1, BODIES, SENSE_COUNT)).astype(np.float32)
    for _ in range(6):
        noise = random.normal(0, learner.noise, (STEPS, BODIES, ACTION_COUNT)).astype(np.float32)
        actions = learner.policy.outputs(senses[:-1]) + noise
        arrays = {"senses": senses, "actions": actions, "rewards": 100 * (actions[..., 0] - actions[..., 1])}
        learner.learn(
            arrays | {"fell": np.ones((STEPS, BODIES), bool), "authorities": np.ones((STEPS, BODIES))}, 0
        )
    means = learner.policy.outputs(senses[0]).mean(0)
    assert min(means[0], -means[1]) > 2 * np.abs(means[2:]).max()


def test_rollouts_and_running_a_policy_load_no_torch():
    program = "import sys, pratfall.batch.worker; pratfall.World(policy=True).step(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "safetensors" in loaded and not {"torch", "gymnasium"} & set(loaded)
