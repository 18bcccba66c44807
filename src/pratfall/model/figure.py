"""What every source of characters is turned into."""

from collections.abc import Callable
from dataclasses import dataclass

from pratfall.model.mesh import Mesh
from pratfall.model.ragdoll import RagdollSpec
from pratfall.model.skeleton import Skeleton

Lods = tuple[tuple[Mesh, ...], ...]  # the meshes of each level of detail, finest first


@dataclass(frozen=True, eq=False)
class Figure:
    """The frozen data behind a `Character`."""

    name: str
    skeleton: Skeleton
    lods: Callable[[], Lods]  # called only to draw or save, so a crowd that is just simulated has no meshes
    ragdoll: RagdollSpec
    height: float  # m

    @property
    def meshes(self) -> tuple[Mesh, ...]:
        return self.lods()[0]
