"""Holds what we count on in numba's internals."""

import gc
import math

import numba
import numpy as np
import pytest

from pratfall.maths.compiler import front_end
from pratfall.maths.kernel import allocating, kernel
from pratfall.maths.records import record
from pratfall.maths.vectors import Vec, put_vec, vec

ROW = record(place=("f8", 3), count="i8")


@pytest.fixture(autouse=True)
def own_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("PRATFALL_CACHE", str(tmp_path))


@kernel
def scaled(value, factor=2):
    return min(value * factor, 100.0)


@kernel
def moved(rows, by):
    total = 0.0
    for index in range(len(rows)):
        row = rows[index]
        step = by * (scaled(1.0, 3) if row.count else scaled(0.5, 4) + scaled(math.sin(index)))
        while step.x > 2.0:
            step = step * 0.5
        put_vec(row.place, vec(row.place) + step)
        total += step.x**2
    return total


def test_a_kernel_computes_what_python_does_and_its_callees_get_no_machine_code(tmp_path):
    rows = np.zeros(5, ROW).view(np.recarray)
    rows["count"] = 0, 1, 0, 0, 1
    expected = [3.0 if count else 2.0 + 2 * math.sin(index) for index, count in enumerate(rows["count"])]
    expected = [step / 2 if step > 2.0 else step for step in expected]
    assert moved(np.asarray(rows), Vec(1.0, 0.0, 0.0)) == pytest.approx(sum(step**2 for step in expected))
    assert rows.place[:, 0].tolist() == expected
    assert [file.name.partition("-")[0] for file in tmp_path.glob("kernels/*.code")] == ["moved"]
    assert len(list(tmp_path.glob("kernels/scaled-*"))) == 2  # with a factor, whichever it is, and without
    assert scaled(3.0, 5) == 15.0 and scaled(70.0) == 100.0


def test_an_error_in_a_callee_reaches_python():
    @kernel
    def first(values):
        a, _ = values
        return a

    @allocating
    def outer(count):
        return first(np.ones(count))

    assert outer(2) == 1.0
    with pytest.raises(ValueError):
        outer(3)


def test_a_program_has_its_own_use_of_numba_as_it_was():
    def settings():
        return [getattr(owner, name) for owner, name, _ in front_end._SHORTCUTS], gc.isenabled()

    @kernel
    def wrong(value):
        return value.nothing

    before = settings()
    with pytest.raises(numba.TypingError, match="nothing"):
        wrong(1.0)
    assert scaled(1, 7.0) == 7.0 and settings() == before
    assert numba.njit(lambda value: max(scaled(value, 7.0), 1.0) + np.ones(2).sum())(1) == 9.0
