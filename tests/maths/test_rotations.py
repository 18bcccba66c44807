import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from pratfall.maths import quaternions, rotations, springs
from pratfall.maths.vectors import Vec

turns = st.tuples(*[st.floats(-1.7, 1.7)] * 3)


@given(turns, turns)
def test_both_sets_of_quaternions_agree_with_scipy(turn, point):
    expected = Rotation.from_rotvec(turn).apply(point)
    assert rotations.rotate(rotations.exp(Vec(*turn)), Vec(*point)) == pytest.approx(expected, abs=1e-6)
    assert quaternions.rotate(quaternions.from_rotation_vector(turn), point) == pytest.approx(expected)


@given(turns, turns)
def test_the_turn_between_two_rotations_leads_from_one_to_the_other(first, second):
    start, end = rotations.exp(Vec(*first)), rotations.exp(Vec(*second))
    assert abs(np.dot(rotations.exp(rotations.turn_between(start, end)) * start, end)) == pytest.approx(1)


@given(st.floats(-3, 3), st.floats(-3, 3), st.floats(0, 1), st.floats(0, 1))
def test_a_spring_ends_in_the_same_place_however_time_is_cut(gap, rate, first, second):
    in_two = springs.decayed(*springs.decayed(gap, rate, 5.0, first), 5.0, second)
    assert in_two == pytest.approx(springs.decayed(gap, rate, 5.0, first + second), abs=1e-9)
