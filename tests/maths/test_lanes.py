import numpy as np
import pytest
from makers import outputs, random_policy

from pratfall.maths import lanes, quaternions
from pratfall.maths.inference import infer_all, network_of
from pratfall.maths.kernel import kernel
from pratfall.maths.lanes import any_positive, greater, if_positive, lesser, load, square_root, store
from pratfall.maths.rotations import rotate


def mixed(given, found):
    a, b = load(given, 0), load(given, 1)
    a += 2 * b
    store(found, 0, -a / (1.5 - b) + square_root(a * a))
    store(found, 1, if_positive(a, greater(a, b), lesser(b, 0.25)))
    store(found, 2, 7.0)
    return any_positive(a), any_positive(-b * b)


@kernel
def rotated(turns, vectors):
    lanes.put_wide_vec(vectors, lanes.wide_capped(rotate(lanes.wide_quat(turns), lanes.wide_vec(vectors)), 1))


def test_a_kernel_gives_in_each_lane_what_numpy_does():
    given = np.random.default_rng(0).uniform(-1, 1, (2, lanes.LANES)).astype(np.float32)
    ours, theirs = np.zeros((2, 3, lanes.LANES), np.float32)
    assert kernel(mixed)(given, ours) == mixed(given.copy(), theirs) == (True, False)
    assert ours == pytest.approx(theirs, abs=1e-5)


def test_vectors_and_rotations_may_hold_lanes():
    random = np.random.default_rng(1)
    turns, vectors = (
        quaternions.from_rotation_vector(random.normal(size=(16, 3))),
        random.normal(size=(16, 3)),
    )
    wanted = quaternions.rotate(turns, vectors) / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1)
    rotated(turns.T.astype(np.float32, "C"), found := vectors.T.astype(np.float32, "C"))
    assert pytest.approx(wanted, abs=1e-5) == found.T


@pytest.mark.parametrize("hidden", [(), (400,), (24, 16), (5, 130, 9)])
def test_a_network_gives_the_same_for_a_row_whatever_is_beside_it(hidden):
    policy = random_policy(hidden)
    network = network_of(policy.weights, policy.biases)
    rows = np.random.default_rng(1).normal(size=(19, policy.widths[0])).astype(np.float32)
    found, alone = (np.empty((count, policy.widths[-1]), np.float32) for count in (19, 1))
    infer_all(network, rows, found)
    infer_all(network, rows[10:11], alone)
    assert found == pytest.approx(outputs(policy, rows), abs=1e-4) and np.array_equal(found[10:11], alone)
