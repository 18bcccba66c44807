"""What every source of characters is turned into."""

from collections.abc import Callable
from dataclasses import dataclass, field

from pratfall.maths.arrays import Ints
from pratfall.model.credit import Credit
from pratfall.model.dynamics import Dynamics
from pratfall.model.look_at import LookAt, scaled_look_at
from pratfall.model.mesh import Mesh
from pratfall.model.ragdoll import RagdollSpec
from pratfall.model.skeleton import Skeleton
from pratfall.model.source import Model

Lods = tuple[tuple[Mesh, ...], ...]  # the meshes of each level of detail, finest first


@dataclass(frozen=True, eq=False)
class Origin:
    """The model that a figure was made from, in metres and standing at the origin."""

    model: Model
    bones: Ints  # for each of the figure's, the one of the model's that it is or that carries it
    simulated: bool = True  # or else only its hair and cloth are


@dataclass(frozen=True, eq=False)
class Figure:
    """The frozen data behind a `Character`."""

    name: str
    skeleton: Skeleton
    lods: Callable[[], Lods]  # called only to draw or save, so a crowd that is just simulated has no meshes
    ragdoll: RagdollSpec
    height: float  # m
    dynamics: Dynamics = field(default_factory=Dynamics)  # its `bodies` are in the pose of the meshes
    origin: Origin | None = None
    credits: tuple[Credit, ...] = ()

    @property
    def walks(self) -> bool:
        """Whether it is a normalised humanoid. Anything else can only lie limp, or stand as it is."""
        return not self.ragdoll.passive

    @property
    def look_at(self) -> LookAt | None:
        if self.origin and self.origin.model.eye_range != 1:
            return self.origin.model.look_at or scaled_look_at(self.origin.model.eye_range)
        return self.origin.model.look_at if self.origin else None

    @property
    def meshes(self) -> tuple[Mesh, ...]:
        return self.lods()[0]
