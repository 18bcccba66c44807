import itertools

import numpy as np
import pytest

from pratfall.body.build import build_body
from pratfall.body.shape import head_length
from pratfall.model.humanoid import POSE_BONES
from pratfall.model.look import HEIGHTS, BodyTraits


@pytest.mark.parametrize("height", [*HEIGHTS, 1.75])
def test_every_corner_of_the_trait_cube_has_an_adults_proportions(height):
    for corner in itertools.product((0, 1), repeat=4):
        body = build_body(BodyTraits(height, *corner))
        assert np.ptp(body.surface.positions[:, 1]) == pytest.approx(height, abs=1e-3)
        assert 6.8 <= height / head_length(body.modelled) <= 7.6, corner


def test_the_skeleton_is_a_symmetric_t_pose_with_eyes_and_a_jaw():
    skeleton = build_body(BodyTraits()).skeleton
    assert {*POSE_BONES, "leftEye", "rightEye", "jaw", "leftThumbDistal"} <= set(skeleton.humanoid)
    at = dict(zip(skeleton.names, skeleton.rest_positions(), strict=True))
    assert at["leftHand"][1:] == pytest.approx(at["leftUpperArm"][1:], abs=1e-3)
    assert at["leftFoot"][::2] == pytest.approx(at["leftUpperLeg"][::2], abs=1e-3)
    assert at["leftEye"][2] > at["head"][2] and at["leftEye"][0] > 0
    for name in (name for name in at if name.startswith("left")):
        assert at[name] * (-1, 1, 1) == pytest.approx(at[name.replace("left", "right")], abs=1e-5)
