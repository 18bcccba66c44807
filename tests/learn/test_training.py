import json
import shutil
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pytest
from makers import outputs, rigged, strand
from PIL import Image

import pratfall as pf
from pratfall.batch.worker import perform
from pratfall.control.actions import CROUCH, HURRY
from pratfall.learn.checkpoints import read_checkpoint
from pratfall.model.humanoid import THIGH_BONE
from pratfall.model.tracking import ACTION_COUNT, OBSERVATION_COUNT
from pratfall.rigging.rig import measure_rig
from pratfall.training import rollouts
from pratfall.training.bodies import reshaped
from pratfall.training.state import SECRET

pytest.importorskip("torch", reason="needs the learn extra")

from pratfall.learn import api, training
from pratfall.learn.learner import Learner
from pratfall.learn.losses import DISCOUNT, TRACE, advantages
from pratfall.learn.recipes import RECIPES

BODIES, STEPS, NOISES = 16, 20, RECIPES["tracking"].noises
ROUND = BODIES * STEPS
SMALL = {"rollouts": 1, "workers": 1, "seed": 5}
OURS = Path(__file__).parents[2] / "checkpoints/tracking/networks.safetensors"


@pytest.fixture(scope="module", autouse=True)
def short_rounds_in_this_process(cast):
    with pytest.MonkeyPatch.context() as patch:
        for name, value in (("BODIES", BODIES), ("STEPS", STEPS), ("usual_cast", lambda: tuple(cast))):
            patch.setattr(rollouts, name, value)
        patch.setattr(
            api, "open_pool", lambda *_: nullcontext(lambda jobs: [(job, perform(job)) for job in jobs])
        )
        yield
    rollouts._cast.cache_clear()


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    return folder, pf.learn_policy(folder, steps=2 * ROUND, **SMALL)


def test_a_run_leaves_a_policy_that_a_world_takes_and_a_curve(whole):
    folder, report = whole
    assert (report["steps"], report["resumed_at"]) == (2 * ROUND, 0) and 0.2 < report["reward"] < 1
    assert sorted(report["files"]) == sorted(map(str, folder.iterdir()))
    pf.World(policy=folder / "policy.safetensors").close()
    assert Image.open(folder / "curve.png").width > 600


def test_the_command_goes_on_from_our_networks_on_a_users_clips_and_model(tmp_path):
    ours = pf.learn_policy(tmp_path / "ours", steps=1, start=OURS)
    pf.save_default_motion(clips := tmp_path / "clips.pfmotion")
    options = ["--start", OURS, "--clips", clips, "--model", rigged(tmp_path / "hero.glb"), "--rollouts", "1"]
    command = [sys.executable, "-m", "pratfall", "learn", "--out", tmp_path / "run", "--json", *options]
    report = json.loads(subprocess.check_output([*command, "--steps", str(ours["steps"] + 1)]))
    assert report["resumed_at"] == ours["steps"] > 10**6 and report["steps"] > ours["steps"]
    assert read_checkpoint(tmp_path / "run/networks.safetensors", {})[0].rounds[-1].reward > 0.52


def test_getting_up_is_trained_alike_and_its_policy_replaces_ours_for_that_alone(tmp_path, man):
    with pytest.raises(pf.PratfallError, match="another skill"):
        pf.learn_policy(tmp_path, skill="rising", start=OURS)
    with pytest.raises(pf.PratfallError, match="tracking, falling, rising"):
        pf.learn_policy(tmp_path, skill="flying")
    assert pf.learn_policy(tmp_path, skill="rising", steps=ROUND, **SMALL)["reward"] > 0.3
    stories = []
    for policy in (True, tmp_path / "policy.safetensors"):
        with pf.World(policy=policy) as world:
            world.spawn(man).move((0, 0, 1.3))
            world.run(2)
            walked = world.state_hash()
            world.actors[0].push((0, 0, 3.6 * man.ragdoll.mass))
            world.run(8)
            stories.append((walked, "got_up" in [event.kind for event in world.events]))
    assert stories == [(walked, True), (walked, False)]


def test_falling_is_trained_alike_and_its_policy_acts_only_in_a_fall(tmp_path, man):
    assert pf.learn_policy(tmp_path, skill="falling", steps=ROUND, **SMALL)["steps"] == ROUND
    stories = []
    for policy in (True, tmp_path / "policy.safetensors"):
        with pf.World(policy=policy) as world:
            actor = world.spawn(man)
            actor.push((0, 0, 4.5 * man.ragdoll.mass))
            world.run(0.2)
            staggered = world.state_hash()
            world.run(1.3)
            assert actor.state in ("falling", "down")
            stories.append((staggered, world.state_hash()))
    assert stories[0][0] == stories[1][0] and stories[0][1] != stories[1][1]


def test_a_model_that_cannot_walk_is_refused(tmp_path):
    with pytest.raises(pf.PratfallError, match=r"snake\.glb: it is no humanoid"):
        pf.learn_policy(tmp_path, models=[rigged(tmp_path / "snake.glb", strand(5), str)])


def test_odd_builds_differ_and_stand_on_their_soles(man):
    random = np.random.default_rng(0)
    rigs = np.array([measure_rig(reshaped(man._figure, random)) for _ in range(30)])
    assert rigs["size"].min() < 0.6 < 1.2 < rigs["size"].max()
    ankles = rigs["offsets"][:, [0, THIGH_BONE, THIGH_BONE + 1, THIGH_BONE + 2], 1].sum(1)
    assert ankles == pytest.approx(rigs["sole"]["depth"], abs=0.02)


def test_an_advantage_counts_what_follows_it_until_a_fall_or_a_cut():
    fell, cut = np.eye(5)[[1, 3], :, None]
    found = advantages(np.ones((5, 1)), np.zeros((6, 1)), fell, cut)
    assert found[:, 0] / (1 - DISCOUNT) == pytest.approx([1 + DISCOUNT * TRACE, 1, 1, 0, 1])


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


def test_our_muon_steps_as_pytorchs_does():
    import torch

    from pratfall.learn.muon import Muon

    ours, theirs = (torch.nn.Parameter(torch.zeros(12, 20)) for _ in range(2))
    options = {"momentum": 0.9, "weight_decay": 0.01, "adjust_lr_fn": "match_rms_adamw"}
    optimisers = Muon([ours], torch.float32), torch.optim.Muon([theirs], **options)
    for gradient in torch.randn(3, 12, 20, generator=torch.Generator().manual_seed(0)):
        ours.grad, theirs.grad = gradient, gradient.clone()
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = 1
            optimiser.step()
    assert (ours - theirs).norm() < 0.05 * theirs.norm()


def test_the_learner_moves_towards_what_is_rewarded():
    learner, random, shape = Learner("tracking"), np.random.default_rng(0), (64, 32)
    seen = random.normal(size=(65, 32, OBSERVATION_COUNT + SECRET.itemsize // 4)).astype(np.float32)
    for _ in range(12):
        noise = random.standard_normal((*shape, ACTION_COUNT), np.float32)
        noise[:, 1::2] = -noise[:, ::2]
        actions = outputs(learner.policy(), seen[:-1, :, :OBSERVATION_COUNT]) + noise * NOISES
        arrays = {"observations": seen, "actions": actions, "likelihoods": -np.square(noise).sum(2) / 2}
        arrays |= {"rewards": 100 * (noise[..., HURRY] - noise[..., CROUCH]), "fell": np.ones(shape, bool)}
        arrays["boldness"] = np.ones(shape, np.float32)
        learner.learn(arrays | dict.fromkeys(("cut", "rose"), np.zeros(shape, bool)), 1, 0.04)
    means = outputs(learner.policy(), seen[0, :, :OBSERVATION_COUNT]).mean(0) / NOISES
    assert min(means[HURRY], -means[CROUCH]) > 2 * np.abs(np.delete(means, [HURRY, CROUCH])).max()


def test_rollouts_and_running_a_policy_load_no_torch():
    program = "import sys, pratfall.batch.worker; pratfall.World(policy=True).step(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "safetensors" in loaded and not {"torch", "gymnasium"} & set(loaded)
