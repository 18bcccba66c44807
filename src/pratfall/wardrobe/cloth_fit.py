"""How cloth follows the body from shape to shape: closely where it lies on the skin, else loosely."""

from functools import cache

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from pratfall.maths.arrays import Floats, Ints
from pratfall.maths.topology import laplacian
from pratfall.wardrobe.form import Form, chart_form, morph_forms, nearest_skin

LOOSENESS = 1.2  # m over which the fit is smoothed, for each metre off the skin
LEAST_REACH = 0.002  # m over which it is smoothed on the skin itself


class Follower:
    def __init__(self, points: Floats, triangles: Ints) -> None:
        """`points` are on the chart, in the fitting pose."""
        self._anchors, self.gaps = nearest_skin(points)
        stiffness, areas = laplacian(points, triangles)
        self._holds = (areas / (LOOSENESS * self.gaps + LEAST_REACH) ** 2)[:, None]
        self._solver = splu(sparse.csc_array(stiffness + sparse.diags_array(self._holds[:, 0])))

    def carried(self, values: Floats) -> Floats:
        """A value for each point, from one for each of the skin's vertices."""
        return np.asarray(self._solver.solve(self._holds * (self._anchors @ values)))


def beyond_morphs(form: Form) -> Floats:
    """What the morphs leave out of this body's shape: its face, its girth and how its traits combine."""
    return np.asarray(form.guide - form.scale * (chart_form().guide + skin_morphs() @ form.morph_weights()))


@cache
def skin_morphs() -> Floats:
    """(skin vertex, 3, morph)."""
    return np.stack([form.guide - chart_form().guide for form in morph_forms()], -1)
