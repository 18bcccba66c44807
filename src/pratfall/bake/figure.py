"""From a look to a figure with one mesh and one material."""

from dataclasses import replace

import numpy as np

from pratfall.body.build import build_body
from pratfall.model.figure import Figure
from pratfall.model.look import Look
from pratfall.rigging.ragdoll_fit import fit_ragdoll


def bake(look: Look, name: str) -> Figure:
    body = build_body(look.body)
    mesh = replace(body.surface, colours=np.tile([0.1, 0.2, 0.4], (len(body.surface.positions), 1)))
    return Figure(name, body.skeleton, (mesh,), fit_ragdoll(body.skeleton, body.surface), look.body.height)
