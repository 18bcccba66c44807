"""A tree of bones in its rest pose."""

from collections.abc import Mapping
from dataclasses import dataclass

from pratfall.maths.arrays import Floats, Ints
from pratfall.maths.quaternions import forward_kinematics


@dataclass(frozen=True, eq=False)
class Skeleton:
    """Parallel arrays, parents first. Meshes are bound in this rest pose."""

    names: tuple[str, ...]
    parents: Ints  # (bone,), -1 for a root
    translations: Floats  # (bone, 3) m, in the parent's frame
    rotations: Floats  # (bone, 4), in the parent's frame
    humanoid: Mapping[str, int]  # VRM 1.0 name to bone index

    def line_to(self, bone: int) -> list[int]:
        """The bones from the root down to this one."""
        line = [bone]
        while self.parents[line[-1]] >= 0:
            line.append(int(self.parents[line[-1]]))
        return line[::-1]

    def rest_positions(self) -> Floats:
        """Where each bone starts, in model space."""
        return forward_kinematics(self.parents, self.translations, self.rotations)[0]
