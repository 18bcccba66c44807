import struct

import numpy as np
import pytest
from makers import mmd_bone, places, pmx, saved, vmd

import pratfall as pf
from pratfall.maths import quaternions

AXIS = np.array([0.8, -0.6, 0])


def twisting(path):
    """The bone "twist" lies along its fixed axis, with "end" on that axis and "side" off it."""
    start = np.array([1.0, 10, 0])
    bones = [
        mmd_bone("root", (0, 10, 0)),
        mmd_bone("twist", start, 0),
        mmd_bone("end", start + 4 * AXIS, 1),
        mmd_bone("side", start + np.array([0, 0, 2]), 1),
    ]
    plain, fixed = (struct.pack("<3fhiH3f", *start, 0, 0, flags, 0, 0, 0) for flags in (0, 0x400))
    return saved(path, pmx(bones).replace(plain, fixed + struct.pack("<3f", *AXIS)))


@pytest.mark.parametrize("about", [(1, 0, 0), (-1, 0, 0), (0.6, 0, 0.8)])
def test_a_key_turns_a_bone_as_far_but_about_its_fixed_axis(tmp_path, about):
    keys = [("twist", 0, (0, 0, 0), (0, 0, 0)), ("twist", 30, (0, 0, 0), np.multiply(about, np.pi / 2))]
    motion = pf.load_motion(saved(tmp_path / "turn.vmd", vmd(keys)))
    pf.load(twisting(tmp_path / "m.pmx")).save(take := tmp_path / "take.glb", motion=motion)
    before, after = places(take, 0), places(take, 1)
    assert after["end"] == pytest.approx(before["end"], abs=1e-5)
    turn = quaternions.about(AXIS, -np.sign(about[0]) * np.pi / 2)  # the file is left-handed
    wanted = quaternions.rotate(turn, before["side"] - before["twist"])
    assert after["side"] - after["twist"] == pytest.approx(wanted, abs=1e-5)
