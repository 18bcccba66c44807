"""What a reader makes of a model's file, whatever its format."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from pratfall.maths.arrays import Floats, Ints
from pratfall.model.annotations import Annotations
from pratfall.model.credit import Credit
from pratfall.model.dynamics import Dynamics
from pratfall.model.look_at import LookAt
from pratfall.model.mesh import Mesh
from pratfall.model.ragdoll import Rotation, Vector
from pratfall.model.skeleton import Skeleton
from pratfall.model.textures import Image

if TYPE_CHECKING:
    from pratfall.model.makeup import Kept


@dataclass(frozen=True)
class Expression:
    """A named mix of a model's own morphs."""

    morphs: Mapping[str, float] = field(default_factory=dict)
    moves: tuple[tuple[int, Vector, Rotation], ...] = ()  # of bones, in a motion that is made for the model
    binary: bool = False  # it is either off or full
    overrides: Mapping[str, str] = field(
        default_factory=dict
    )  # "blink", "look" or "mouth": "block" or "blend"


@dataclass(frozen=True)
class Terms:
    """What its file says about its use. None is for what the file does not say."""

    title: str = ""
    authors: tuple[str, ...] = ()
    licence: str = ""
    commercial_use: bool | None = None
    redistribution: bool | None = None
    modification: bool | None = None
    stated: Mapping[str, Any] = field(default_factory=dict)  # all of it, in the file's own words


@dataclass(frozen=True, eq=False)
class Cloud:
    """Points of the skin, for fitting to."""

    points: Floats
    bones: Ints  # that which moves each the most


@dataclass(frozen=True, eq=False)
class Poses:
    """A skeleton at some times, in model space."""

    places: Floats  # (time, bone, 3)
    turns: Floats  # (time, bone, 4), from the rest pose
    expressions: Mapping[str, Floats] = field(default_factory=dict)  # (time,)
    gaze: Floats | None = None  # (time, side, turn to the left and upwards) rad, of a human's eyes


@dataclass(frozen=True, eq=False)
class Animated:
    seconds: float
    at: Callable[[Floats], Poses]


@dataclass(frozen=True, eq=False)
class Model:
    """Right-handed. The skeleton's rotations are the identity, with scale and shear put into the meshes."""

    name: str
    skeleton: Skeleton
    meshes: Callable[[], tuple[Mesh, ...]]
    cloud: Cloud
    metres: float = 1.0  # in a unit, by its format's custom
    placement: Floats = field(default_factory=lambda: np.eye(4))  # which it has been put through since
    skinned: bool = True  # or else it is rigid parts
    jointed: bool = False  # whether the bones of those parts are joints, and not just where they lie
    dynamics: Dynamics = field(default_factory=Dynamics)
    expressions: Mapping[str, Expression] = field(default_factory=dict)
    animations: Mapping[str, Animated] = field(default_factory=dict)
    look_at: LookAt | None = None  # with None, its eyes turn as a person's do
    numbered: Mapping[int, int] = field(default_factory=dict)  # the bone of each node, or of each rigid body
    terms: Terms = field(default_factory=Terms)
    thumbnail: Image | None = None
    annotations: Annotations = field(default_factory=Annotations)  # of a glTF
    credits: tuple[Credit, ...] = ()  # which a file of ours has
    kept: "Kept | None" = None  # likewise
    maker: str = ""  # the program that wrote it
    notes: tuple[str, ...] = ()  # what was approximated or left out of its `dynamics.bodies`
    warnings: tuple[str, ...] = ()
    facts: Mapping[str, Any] = field(default_factory=dict)  # counts from the file
    tables: Mapping[str, Any] = field(default_factory=dict)  # as the file has them

    def __getstate__(self) -> dict[str, Any]:
        """A pickle cannot hold a closure, so its meshes are made now."""
        return vars(self) | {"meshes": partial(tuple, self.meshes())}
