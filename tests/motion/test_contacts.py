import numpy as np
import pytest

from pratfall.maths.quaternions import identity
from pratfall.model.humanoid import BONES_A_LIMB, THIGH_BONE
from pratfall.motion.contacts import label_contacts
from pratfall.motion.reference import reference_skeleton


@pytest.mark.parametrize(
    ("frames", "height", "lifts"), [(7, 0.01, False), (7, 0.1, True), (25, 0.01, True), (25, 0.1, True)]
)
def test_a_captured_foot_that_slides_for_a_moment_stays_down_and_one_that_steps_does_not(
    frames, height, lifts
):
    places = np.tile(reference_skeleton().rest_positions(), (90, 1, 1))
    moved = np.clip(np.arange(90) - 30, 0, frames)
    left = places[:, THIGH_BONE : THIGH_BONE + BONES_A_LIMB]
    left[..., 2] += 0.015 * moved[:, None]
    left[..., 1] += height * np.sin(np.pi * moved / frames)[:, None]
    down = label_contacts(places, np.tile(identity(), (*places.shape[:2], 1)), captured=True)
    assert down[:, 1].all() and down[:25].all() and down[65:].all()
    assert down[:, 0].all() != lifts
