"""What a ragdoll's wearer carries: mass on its bodies, and padding round them."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from pratfall.model.ragdoll import Box, Capsule, RagdollSpec, RigidBody, as_vector


def loaded(spec: RagdollSpec, masses: Mapping[str, float], padding: Mapping[str, float]) -> RagdollSpec:
    """`masses` is in kg by body, and `padding` in m by hit group. The muscles stay as they were."""
    return replace(
        spec,
        bodies=tuple(
            _loaded(body, masses.get(body.name, 0.0), padding.get(body.hit_group, 0.0))
            for body in spec.bodies
        ),
    )


def _loaded(body: RigidBody, mass: float, padding: float) -> RigidBody:
    inertia = as_vector(np.multiply(body.inertia, 1 + mass / body.mass))
    # A padded sole would lift its wearer off the ground.
    shape = body.shape if body.name.endswith("Foot") else _padded(body.shape, padding)
    return replace(body, mass=body.mass + mass, inertia=inertia, shape=shape)


def _padded(shape: Capsule | Box, padding: float) -> Capsule | Box:
    """Only ahead and behind on the chest, which hanging arms must clear."""
    if isinstance(shape, Capsule):
        return replace(shape, radius=shape.radius + padding)
    return replace(shape, half_size=as_vector(np.add(shape.half_size, (0, 0, padding))))
