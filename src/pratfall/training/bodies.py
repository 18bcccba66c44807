"""The bodies that a policy is trained on: our people, and builds as far from them as users' models are."""

from dataclasses import replace
from functools import cache, lru_cache

import numpy as np

from pratfall.character import Character, people
from pratfall.maths.arrays import Floats
from pratfall.model.dynamics import Dynamics
from pratfall.model.figure import Figure
from pratfall.model.humanoid import HEAD, SEGMENT_BONES, SEGMENT_COUNT, THIGH, UPPER_ARM
from pratfall.model.ragdoll import Box, Capsule, as_vector
from pratfall.rigging.masses import weighted_ragdoll
from pratfall.rigging.ragdoll_fit import DENSITY, segment_of_each_bone
from pratfall.rigging.rig import REFERENCE_LEG, RigRow, measure_rig
from pratfall.rigging.volumes import Solids
from pratfall.training.solver.state import GroupRow, lane_for

Ranges = dict[str, tuple[float, float]]

# How many bodies of each kind there are.
PEOPLE = 120
ODD_BUILDS = 40
CARTOONS = 32
STILTS = 24  # builds that are mostly legs
SEED = 1300  # the reports use other seeds
# Factors, each drawn evenly in its logarithm. An odd build goes a random share of the way to its draw.
SCALES = (0.4, 1.9)
PROPORTIONS = {
    "leg_length": (0.5, 1.25),
    "leg_girth": (0.55, 1.25),
    "foot_length": (0.55, 1.45),
    "foot_width": (0.55, 1.7),
    "trunk_length": (0.7, 1.15),
    "trunk_girth": (0.65, 1.4),
    "head": (0.9, 2.2),
    "arm_length": (0.7, 1.25),
    "arm_girth": (0.6, 1.6),
}
# A cartoon goes all the way: it is two to four heads tall.
CARTOON_PROPORTIONS = PROPORTIONS | {
    "leg_length": (0.32, 0.6),
    "leg_girth": (0.7, 1.4),
    "foot_length": (0.5, 1.2),
    "foot_width": (0.7, 1.5),
    "trunk_length": (0.55, 1.0),
    "trunk_girth": (0.85, 2.0),
    "head": (1.3, 4.2),
    "arm_length": (0.55, 1.1),
    "arm_girth": (0.8, 1.8),
}
# So does one who is mostly legs.
STILT_PROPORTIONS = PROPORTIONS | {
    "leg_length": (1.05, 1.5),
    "trunk_length": (0.45, 0.9),
    "trunk_girth": (0.5, 1.5),
    "head": (0.7, 1.5),
    "arm_length": (0.8, 1.2),
}
FRICTIONS = (0.55, 1.15)  # the soles' coefficient of friction
STRENGTHS = (0.85, 1.15)  # factors on the motors' strength
STIFFNESSES = (0.85, 1.15)  # factors on the motors' stiffness
DAMPINGS = (0.85, 1.1)  # factors on the motors' damping
MASSES = (0.92, 1.08)  # factors on each segment's mass
CONTACT_HERTZES = (20.0, 75.0)  # the contacts' stiffness, in Hz


@cache
def usual_cast() -> tuple[Character, ...]:
    cast, random = people(PEOPLE, SEED), np.random.default_rng(SEED)
    kinds = [PROPORTIONS] * ODD_BUILDS + [CARTOON_PROPORTIONS] * CARTOONS + [STILT_PROPORTIONS] * STILTS
    odd = (
        reshaped(each._bare or each._figure, random, kind) for each, kind in zip(cast, kinds, strict=False)
    )
    return (*cast, *map(Character, odd))


@lru_cache(maxsize=1024)
def build_of(figure: Figure) -> tuple[RigRow, Floats]:
    """What its controller knows of it, and its lane in the solver."""
    return measure_rig(figure), lane_for(figure.ragdoll)


def vary(group: GroupRow, lane: int, random: np.random.Generator) -> tuple[float, float, float]:
    """Other soles, masses and motors, of which the controller is not told, as another engine would give.

    Returns the factors for the motors' stiffness and damping, and the contacts' stiffness in hertz.
    """
    stiffness, damping, joints = _draw(random, STIFFNESSES), _draw(random, DAMPINGS), group["joints"]
    group["friction"][lane] = _draw(random, FRICTIONS)
    group["bodies"]["inverse_mass"][:, lane] /= random.uniform(*MASSES, SEGMENT_COUNT + 1)
    joints["strength"][:, lane] *= _draw(random, STRENGTHS)
    joints["hertz"][:, lane] *= stiffness**0.5
    joints["damping_ratio"][:, lane] *= stiffness**0.5 * damping
    return stiffness, damping, _draw(random, CONTACT_HERTZES)


def reshaped(figure: Figure, random: np.random.Generator, ranges: Ranges = PROPORTIONS) -> Figure:
    """At another size and in other proportions, with the ragdoll that a loaded model would get. No meshes."""
    skeleton, bodies, scales = figure.skeleton, figure.ragdoll.bodies, _scales(random, ranges)
    bones = [skeleton.humanoid[name] for name in SEGMENT_BONES]
    offsets = skeleton.translations * scales[segment_of_each_bone(skeleton, bones)][skeleton.parents]
    origins = replace(skeleton, translations=offsets).rest_positions()[bones]
    lift = bodies[THIGH + 2].origin[1] * scales[THIGH + 2, 1] - origins[THIGH + 2, 1]
    offsets[skeleton.parents < 0, 1] += lift
    origins[:, 1] += lift

    shifts = origins - scales * [body.origin for body in bodies]
    masses, inertias = np.array([body.mass for body in bodies]), np.array([body.inertia for body in bodies])
    spreads = (inertias.sum(1, keepdims=True) / 2 - inertias).clip(0) / masses[:, None]
    centres = shifts + scales * [body.centre for body in bodies]
    solids = Solids(masses / DENSITY * scales.prod(1), centres, spreads * scales**2)
    shapes = [_stretched(body.shape, *each) for body, *each in zip(bodies, scales, shifts, strict=True)]
    skeleton, size = replace(skeleton, translations=offsets), origins[THIGH, 1] - origins[THIGH + 2, 1]
    ragdoll = weighted_ragdoll(skeleton, shapes, solids, float(size) / REFERENCE_LEG)
    height = float(shifts[HEAD, 1] + scales[HEAD, 1] * figure.height)
    return replace(
        figure, skeleton=skeleton, ragdoll=ragdoll, height=height, dynamics=Dynamics(), lods=_no_meshes
    )


def _scales(random: np.random.Generator, ranges: Ranges) -> Floats:
    """(segment, axis)."""
    share = random.uniform(0.3, 1) if ranges is PROPORTIONS else 1
    own = {name: _draw(random, bounds) ** share for name, bounds in ranges.items()}
    scales = np.empty((SEGMENT_COUNT, 3))
    scales[:HEAD] = own["trunk_girth"], own["trunk_length"], own["trunk_girth"]
    scales[HEAD] = own["head"]
    scales[UPPER_ARM:THIGH] = own["arm_length"], own["arm_girth"], own["arm_girth"]
    girth = min(own["leg_girth"], own["trunk_girth"])  # or the legs would be inside each other
    scales[THIGH:] = girth, own["leg_length"], girth
    scales[THIGH + 2 :: 3] = min(own["foot_width"], 1.2 * own["trunk_girth"]), 1, own["foot_length"]
    return scales * float(_draw(random, SCALES) ** random.uniform(0, 1))


def _stretched(shape: Capsule | Box, scale: Floats, shift: Floats) -> Capsule | Box:
    if isinstance(shape, Box):
        return Box(as_vector(shift + scale * shape.centre), as_vector(scale * shape.half_size))
    return Capsule(
        as_vector(shift + scale * shape.start), as_vector(shift + scale * shape.end), shape.radius * scale[2]
    )


def _draw(random: np.random.Generator, bounds: tuple[float, float]) -> float:
    return float(np.exp(random.uniform(*np.log(bounds))))


def _no_meshes() -> tuple[tuple[()]]:
    return ((),)
