import numpy as np
import pytest

from pratfall.maths.quaternions import multiply, normalised, rotate
from pratfall.motion.limbs import two_bones


@pytest.mark.parametrize("lengths", [(0.45, 0.4), (0.3, 0.45)])
@pytest.mark.parametrize(("rest", "hinge"), [((0, -1, 0), (1, 0, 0)), ((-1, 0, 0), (0, 1, 0))])
def test_a_limb_ends_as_near_its_aim_as_it_may_with_its_hinge_as_asked(lengths, rest, hinge):
    aims, axes = np.random.default_rng(0).normal(0, 0.4, (2, 300, 3))
    bones, along = np.outer(lengths, rest), normalised(aims)
    upper, bend = two_bones(bones, np.array(hinge, float), aims, axes, 0.99)
    spans = np.linalg.norm(aims, axis=1, keepdims=True).clip(0.25 * sum(lengths), 0.99 * sum(lengths))
    ends = rotate(upper, bones[0]) + rotate(multiply(upper, bend), bones[1])
    assert ends == pytest.approx(along * spans, abs=1e-6)
    assert rotate(upper, hinge) == pytest.approx(normalised(np.cross(along, np.cross(axes, along))), abs=1e-6)
