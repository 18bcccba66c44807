import runpy
from pathlib import Path

import mujoco
import numpy as np
import pytest
from makers import rigged, strand

import pratfall as pf
from pratfall.maths import quaternions

OURS = [1, 2, 0]  # MuJoCo's axes, in our order


def compiled(character, folder):
    character.save(file := folder / "body.xml")
    model = mujoco.MjModel.from_xml_path(str(file))
    return model, mujoco.MjData(model)


@pytest.mark.parametrize("which", [0, 1, 2, "model", "creature"])
def test_it_has_the_same_mass_and_drops_and_settles(cast, tmp_path, which):
    rows = strand(4, step=(0.3, -0.1, 0)) if which == "creature" else None
    character = pf.load(rigged(tmp_path / "in.glb", rows)) if isinstance(which, str) else cast[which]
    model, data = compiled(character, tmp_path)
    assert model.body_mass[1:] == pytest.approx([body.mass for body in character.ragdoll.bodies], rel=1e-7)
    data.qpos[2] += 0.5
    mujoco.mj_step(model, data, round(8 / model.opt.timestep))
    assert not data.warning.number.any() and data.xipos[1:, 2].max() < 0.45 and data.xipos[1:, 2].min() > 0
    assert np.abs(data.cvel[:, 3:]).max() < 0.03
    low, high = model.jnt_range[1:][limited := model.jnt_limited[1:].astype(bool)].T
    assert (data.qpos[7:][limited] > low - 0.05).all() and (data.qpos[7:][limited] < high + 0.05).all()


def test_inertias_limits_and_motors_are_the_ragdolls(man, tmp_path):
    model, data = compiled(man, tmp_path)
    mujoco.mj_forward(model, data)
    for body in man.ragdoll.bodies:
        assert data.body(body.name).xipos[OURS] == pytest.approx(body.centre, abs=1e-6)
        assert model.body(body.name).inertia[OURS] == pytest.approx(body.inertia, rel=1e-6)
    assert model.nu == model.njnt - 1 == 37
    for joint in man.ragdoll.joints:
        names = [
            joint.name + end for end in ([""] if joint.kind == "hinge" else ["_swing1", "_swing2", "_twist"])
        ]
        assert np.ptp(model.joint(names[-1]).range) == pytest.approx(np.ptp(joint.limits))
        motor = model.actuator(names[0])
        assert (motor.gear[0], *motor.user) == pytest.approx((joint.strength, joint.stiffness, joint.damping))
        # The middle of each hinge's range is the middle of the joint's.
        mujoco.mj_resetData(model, data)
        for name in names:
            data.joint(name).qpos = model.joint(name).range.mean()
        mujoco.mj_kinematics(model, data)
        w, *turn = data.body(joint.name).xquat
        middle = quaternions.multiply(joint.centre, quaternions.about(joint.axis, np.mean(joint.limits)))
        assert abs(np.dot([*np.take(turn, OURS), w], middle)) == pytest.approx(1, abs=1e-9)


def test_the_skin_is_textured_and_follows_the_bodies(man, tmp_path):
    model, data = compiled(man, tmp_path)
    data.qpos[:3] += (1, 2, 3)
    mujoco.mj_forward(model, data)
    scene = mujoco.MjvScene(model, 200)
    mujoco.mjv_updateScene(
        model, data, mujoco.MjvOption(), None, mujoco.MjvCamera(), mujoco.mjtCatBit.mjCAT_ALL, scene
    )
    ours = np.concatenate([mesh.positions for mesh in man._figure.meshes])
    assert np.abs((scene.skinvert.reshape(-1, 3) - (1, 2, 3))[:, OURS] - ours).max() < 1e-4
    assert model.ntex == 1 and (model.skin_texcoordadr >= 0).all()


@pytest.mark.parametrize(
    ("example", "words"), [("mujoco_drop", "kg lies with its hips 0."), ("read_ragdoll", "hit as leftLeg")]
)
def test_the_examples_run(example, words, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(Path(__file__).parents[2] / f"examples/{example}.py")
    assert words in capsys.readouterr().out
