import numpy as np
import pytest
from makers import policy_file

import pratfall as pf
from pratfall.sim.ragdolls.policy import OUR_POLICIES

OUR_POLICY = OUR_POLICIES / "tracking.safetensors"
SCENE = """seconds = 1
actors = [{ name = "ada" }]
events = [{ time = 0, actor = "ada", do = "push", impulse = [0, 0, 70] }]
"""


def shoved(cast, strength, speed=0.0, seconds=2, **options):
    """Each from another side. Their places and states at the end, and the world's hash."""
    with pf.World(assist=0, **options) as world:
        actors = [world.spawn(person, (20 * place, 0, 0)) for place, person in enumerate(cast)]
        for actor in actors:
            actor.move((0, 0, speed))
        world.run(3 if speed else 0.5)
        for actor, heading in zip(actors, np.arange(len(cast)) * 2.4, strict=True):
            actor.push(
                np.multiply((np.sin(heading), 0, np.cos(heading)), strength * actor.character.ragdoll.mass)
            )
        fell = set()
        for _ in range(seconds * 6):
            world.run(1 / 6)
            fell |= {event.actor.name for event in world.events if event.kind == "fell"}
            assert not any(np.any(part) for actor in actors for part in actor.assist)
        return np.array([actor.position() for actor in actors]), len(fell), world.state_hash()


def test_a_world_runs_the_file_that_it_is_given_or_else_ours(cast, tmp_path):
    ours, *same = (shoved(cast[:2], 1.0, policy=policy)[2] for policy in (OUR_POLICY, True, False))
    assert same == [ours] * 2 and ours != shoved(cast[:2], 1.0, policy=policy_file(tmp_path / "mine"))[2]


def test_the_wildest_policy_stays_within_its_ranges(cast, tmp_path):
    with pf.World(policy=policy_file(tmp_path / "wild", strength=1e36)) as world:
        actor, most = world.spawn(cast[0], (0, 0, 0)), 0
        actor.push((60, 0, 40))
        for _ in range(240):
            world.step()
            most = np.maximum(most, np.abs(world._sim.table.rows[0]["control"]["actions"]))
        assert 0.9 < most.max() <= 1 and np.isfinite(actor.position()).all()


def test_threads_change_nothing(cast):
    assert shoved(cast, 1.2, policy=True)[2] == shoved(cast, 1.2, policy=True, threads=2)[2]


def test_our_policy_is_small_and_keeps_pushed_walkers_up(cast):
    assert shoved(cast * 4, 1.2, 1.2, 4)[1] <= 0.15 * 4 * len(cast) and OUR_POLICY.stat().st_size < 1_000_000


def test_a_replay_and_a_scene_keep_their_policy(cast, tmp_path):
    file = policy_file(tmp_path / "mine.safetensors")
    with pf.World(policy=file, log_inputs=True) as world:
        world.spawn(cast[0], (0, 0, 0)).push((0, 0, 70))
        world.run(1)
        world.save_inputs(tmp_path / "log.json")
        with pf.replay(tmp_path / "log.json", supplied={file.name: file}) as again:
            assert again.state_hash() == world.state_hash()
    takes = set()
    for line in ("", 'policy = "mine.safetensors"\n'):
        (tmp_path / "scene.toml").write_text(line + SCENE)
        pf.run_scene(tmp_path / "scene.toml").take.save(tmp_path / "take.npz")
        takes.add((tmp_path / "take.npz").read_bytes())
    assert len(takes) == 2


@pytest.mark.parametrize("policy", [3, 0, "", "absent.safetensors"])
def test_what_is_no_policy_is_refused(policy):
    with pytest.raises(pf.PratfallError, match=r"policy|absent"):
        pf.World(policy=policy)


def test_a_version_1_policy_is_refused_with_the_upgrade_step_but_is_still_read(tmp_path):
    file = policy_file(tmp_path / "old.safetensors", version=1)
    with pytest.raises(
        pf.PratfallError, match=r"old\.safetensors: .* Leave out `policy` .* `pratfall learn`"
    ):
        pf.World(policy=file)
    assert pf.inspect_file(file)["widths"] == [93, 24, 16, 15]
