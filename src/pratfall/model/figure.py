"""What every source of characters is turned into."""

from dataclasses import dataclass

from pratfall.model.mesh import Mesh
from pratfall.model.ragdoll import RagdollSpec
from pratfall.model.skeleton import Skeleton


@dataclass(frozen=True, eq=False)
class Figure:
    """The frozen data behind a `Character`."""

    name: str
    skeleton: Skeleton
    meshes: tuple[Mesh, ...]
    ragdoll: RagdollSpec
    height: float  # m
