"""A body from its traits."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from pratfall.body.binding import Binding, fit_binding
from pratfall.body.shape import shaped
from pratfall.body.template import template
from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats
from pratfall.model.look import BodyTraits
from pratfall.model.mesh import Mesh
from pratfall.model.skeleton import Skeleton


@dataclass(frozen=True, eq=False)
class Body:
    skeleton: Skeleton  # normalised
    surface: Mesh  # the closed skin, for measuring: it has no base layer, so it never goes into an output
    modelled: Floats  # (vertex, 3) m in the data's pose, where limbs stand clear and clothes are fitted
    binding: Binding  # from that pose to the skeleton's


@lru_cache(maxsize=2)  # a person's ragdoll is often followed at once by their bake
def build_body(traits: BodyTraits) -> Body:
    shared = template()
    modelled = shaped(traits)
    skinning = shared.triangles, shared.joints, shared.weights
    positions, normals = _binding(modelled).bound(modelled[: shared.skin_count], *skinning)
    # Straightening the legs changes the stature, so the exact size is set afterwards.
    origin = np.array([0, positions[:, 1].min(), modelled[shared.start_cubes[0], 2].mean()])
    scale = traits.height / np.ptp(positions[:, 1])
    modelled, positions = (modelled - origin) * scale, (positions - origin) * scale
    binding = _binding(modelled)
    surface = Mesh("skin", positions, shared.triangles, normals, joints=shared.joints, weights=shared.weights)
    return Body(_skeleton(binding.rest), surface, modelled, binding)


def _binding(modelled: Floats) -> Binding:
    shared = template()
    return fit_binding(modelled[shared.start_cubes].mean(axis=1), modelled[shared.end_cubes].mean(axis=1))


def _skeleton(rest: Floats) -> Skeleton:
    shared = template()
    translations = rest - np.where(shared.parents[:, None] < 0, 0, rest[shared.parents])
    rotations = quaternions.identity(len(rest))
    return Skeleton(tuple(shared.bones), shared.parents, translations, rotations, dict(shared.bones))
