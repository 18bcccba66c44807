import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pratfall.body.geometry import grid_triangles
from pratfall.maths.quaternions import normalised
from pratfall.maths.rasters import rasterised
from pratfall.maths.rays import first_hits, grid_of
from pratfall.maths.simplification import simplified
from pratfall.maths.topology import face_areas, open_sides, welded

RADIUS = 0.2


def tube(rows=40, columns=61):
    """Open at both ends, with a seam down one side."""
    u, v = (each.ravel() for each in np.meshgrid(np.linspace(0, 1, columns), np.linspace(0, 1, rows)))
    angle = 2 * np.pi * (u % 1)
    return (
        np.stack([RADIUS * np.sin(angle), -v, RADIUS * np.cos(angle)], -1),
        grid_triangles(rows, columns),
        u,
    )


def test_simplifying_keeps_the_shape_the_ends_and_the_seam():
    positions, triangles, u = tube()
    levels = simplified(positions, triangles, [1000, 300, 100], np.ones((len(positions), 1)))
    assert [level.error for level in levels] == sorted(level.error for level in levels)
    for level, count in zip(levels, [1000, 300, 100], strict=True):
        assert 0.9 * count < len(level.triangles) <= count
        assert face_areas(positions, level.triangles).sum() == pytest.approx(2 * np.pi * RADIUS, rel=0.04)
        assert np.ptp(u[level.triangles], axis=1).max() < 0.3
        rim = level.triangles.ravel()[open_sides(welded(positions)[1][level.triangles])]
        assert set(positions[rim, 1]) == {0, -1}


def test_a_mesh_that_is_all_seams_still_reaches_any_count():
    positions, triangles, _ = tube(12, 13)
    soup = positions[triangles].reshape(-1, 3)
    (level,) = simplified(soup, np.arange(len(soup)).reshape(-1, 3), [20], np.ones((len(soup), 1)))
    assert 0 < len(level.triangles) <= 20


@given(st.integers(0, 1000))
def test_rays_meet_a_tube_where_geometry_says(seed):
    positions, triangles, _ = tube()
    random = np.random.default_rng(seed)
    ways = normalised(random.normal(size=(50, 3)) * (1, 0, 1))
    starts = random.uniform(0.05, 0.3, 50)
    origins = ways * starts[:, None] + np.outer(random.uniform(0.1, 0.9, 50), (0, -1, 0))
    grid = grid_of(positions, triangles, normalised(positions[triangles[:, 0]] * (1, 0, 1)))
    hits, true = first_hits(grid, origins, ways, 0.05, 0.1), RADIUS - starts
    sure = np.minimum(np.abs(true + 0.05), np.abs(true - 0.1)) > 0.001
    assert ((hits.triangles >= 0) == ((true > -0.05) & (true < 0.1)))[sure].all()
    assert hits.distances[hits.triangles >= 0] == pytest.approx(true[hits.triangles >= 0], abs=5e-4)


def test_a_raster_shows_the_nearer_triangle_over_its_area():
    points = np.array([(0, 0, 2), (100, 0, 2), (0, 100, 2), (0, 0, 1), (0, 50, 1), (50, 0, 1)], float)
    nearest, depths = rasterised(points, np.array([(0, 1, 2), (3, 4, 5)]), 100, 100)
    assert np.bincount(nearest.ravel() + 1) == pytest.approx([5000, 3750, 1250], abs=60)
    assert set(depths[nearest == 1]) == {1}
