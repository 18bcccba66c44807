import gzip
from itertools import permutations

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from pratfall.errors import PratfallError
from pratfall.formats.bvh import read_bvh
from pratfall.maths.quaternions import to_matrix

ARM = """HIERARCHY
ROOT Hips
{
  OFFSET 0 0 0
  CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
  JOINT Left Arm
  {
    OFFSET 10 0 0
    CHANNELS 3 Zrotation Xrotation Yrotation
    End Site
    {
      OFFSET 20 0 0
    }
  }
}
MOTION
Frames: 2
Frame Time: 0.0083333
0 90 0 0 0 0 0 0 0
1 92 3 90 0 0 0 0 90
"""


def read(folder, content, name="wave.bvh", **options):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_bvh(folder / name, **options)


def test_joints_land_where_the_channels_put_them(tmp_path):
    clip = read(tmp_path, ARM, metres_per_unit=0.01)
    assert (clip.name, clip.rate) == ("wave", 120)
    assert clip.skeleton.names == ("Hips", "Left Arm", "Left Arm_end")
    expected = [[[0, 90, 0], [10, 90, 0], [30, 90, 0]], [[1, 92, 3], [1, 102, 3], [1, 102, -17]]]
    assert np.allclose(clip.world_pose()[0] * 100, expected)


@pytest.mark.parametrize("order", ["".join(axes) for axes in permutations("XYZ")])
def test_rotations_compose_in_the_order_of_their_channels(tmp_path, order):
    channels = " ".join(axis + "rotation" for axis in order)
    text = ARM.replace("3 Zrotation Xrotation Yrotation", "3 " + channels).replace("0 0 90\n", "20 -50 110\n")
    expected = Rotation.from_euler(order, [20, -50, 110], degrees=True).as_matrix()
    assert np.allclose(to_matrix(read(tmp_path, text).rotations[1, 1]), expected)


@pytest.mark.parametrize(
    "content",
    [
        ARM.replace("\n", "\r\n"),
        ARM.replace("\n", "\n\n").replace("  ", "\t"),
        ARM.replace("Hips\n{", "Hips {"),
        ARM.lower(),
        ARM.encode("utf-8-sig"),
        ARM.encode("utf-16"),
        gzip.compress(ARM.encode()),
    ],
    ids=["crlf", "tabs", "brace", "lower case", "byte-order mark", "utf-16", "gzip"],
)
def test_the_way_a_file_was_saved_changes_nothing(tmp_path, content):
    assert np.array_equal(read(tmp_path, content).world_pose()[0], read(tmp_path, ARM).world_pose()[0])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("HIERARCHY", "solid cube", "line 1: not a BVH file"),
        ("Frames: 2", "Frames: 3", "promises 3 frames but the file holds 2"),
        ("0.0083333", "0", "line 18: Frame Time"),
        ("1 92 3", "1 92", "line 20: a frame needs 9 numbers, not 8"),
        ("1 92 3", "1 nan 3", "line 20: .* not finite"),
        ("3 Zrotation", "3 Zrotatoin", "line 9: .* Did you mean 'Zrotation'"),
        ("CHANNELS 3", "CHANNELS 4", "line 9: CHANNELS promises 4"),
        ("}\nMOTION", "MOTION", "'Hips' has no closing"),
    ],
)
def test_a_fault_is_named_with_its_file_and_line(tmp_path, old, new, message):
    with pytest.raises(PratfallError, match=rf"wave\.bvh.*{message}"):
        read(tmp_path, ARM.replace(old, new))


def test_a_file_cut_short_is_refused(tmp_path):
    packed = gzip.compress(ARM.encode())
    for content in [*(ARM[:length] for length in range(0, len(ARM) - 3, 5)), packed[: len(packed) // 2]]:
        with pytest.raises(PratfallError, match=r"wave\.bvh"):
            read(tmp_path, content)


def test_a_captured_walk_has_a_persons_height_and_speed(shared):
    clip = read_bvh(shared / "data/motion/cmu120/16_15.bvh.gz", metres_per_unit=0.056444)
    path = clip.root_positions[1:]
    assert 0.9 < path[:, 1].mean() < 1.1
    assert np.linalg.norm(path[-1] - path[0]) / len(path) * clip.rate == pytest.approx(1.1, abs=0.1)
