"""A tree of bones in its rest pose."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from pratfall.maths.arrays import Bools, Floats, Ints
from pratfall.maths.quaternions import forward_kinematics, identity


@dataclass(frozen=True, eq=False)
class Skeleton:
    """Parallel arrays, parents first. Meshes are bound in this rest pose, unless it has `binds`."""

    names: tuple[str, ...]
    parents: Ints  # (bone,), -1 for a root
    translations: Floats  # (bone, 3) m, in the parent's frame
    rotations: Floats  # (bone, 4), in the parent's frame
    humanoid: Mapping[str, int]  # VRM 1.0 name to bone index
    binds: Floats | None = None  # (bone, 4, 4): each takes its part of the meshes to the rest pose

    def line_to(self, bone: int) -> list[int]:
        """The bones from the root down to this one."""
        line = [bone]
        while self.parents[line[-1]] >= 0:
            line.append(int(self.parents[line[-1]]))
        return line[::-1]

    def under(self, bones: Sequence[int]) -> Bools:
        """Whether each bone is one of these, or hangs from one."""
        found = np.isin(np.arange(len(self.names) + 1), bones)
        while (wider := found[:-1] | found[self.parents]).sum() > found.sum():
            found[:-1] = wider
        return found[:-1]

    def rest_positions(self) -> Floats:
        """Where each bone starts, in model space."""
        return self._rest_positions.copy()

    @cached_property
    def _rest_positions(self) -> Floats:
        if self.rotations[:, :3].any():
            return forward_kinematics(self.parents, self.translations, self.rotations)[0]
        places, above = self.translations.astype(float), self.parents
        while (above >= 0).any():  # each round doubles the stretch of its line that a bone has summed
            places = places + np.where(above[:, None] < 0, 0, places[above])
            above = np.where(above < 0, -1, above[above])
        return places

    def bind_matrices(self) -> Floats:
        return np.tile(np.eye(4), (len(self.names), 1, 1)) if self.binds is None else self.binds

    def bound_positions(self) -> Floats:
        """Where each bone starts among the meshes."""
        places = np.pad(self.rest_positions(), ((0, 0), (0, 1)), constant_values=1)
        return np.asarray(np.linalg.solve(self.bind_matrices(), places[..., None])[:, :3, 0])

    def extended(
        self, names: Sequence[str], parents: ArrayLike, translations: ArrayLike, like: ArrayLike | None = None
    ) -> "Skeleton":
        """With more bones at the end, unrotated, and bound `like` these others: by default their parents."""
        models = np.asarray(parents if like is None else like, int)
        return Skeleton(
            (*self.names, *names),
            np.append(self.parents, np.asarray(parents, int)),
            np.vstack([self.translations, np.reshape(translations, (-1, 3))]),
            np.vstack([self.rotations, identity(len(names))]),
            self.humanoid,
            None if self.binds is None else np.concatenate([self.binds, self.binds[models]]),
        )


def upright_skeleton(
    names: Sequence[str], parents: Ints, places: Floats, humanoid: Mapping[str, int]
) -> Skeleton:
    """From where its bones start. Every rotation is the identity."""
    offsets = places - np.where(parents[:, None] < 0, 0, places[parents])
    return Skeleton(tuple(names), parents, offsets, identity(len(names)), humanoid)
