"""The loose parts in a file, and the one standing body among them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from pratfall.doll.boxes import groups, members, union
from pratfall.errors import PratfallError
from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats
from pratfall.model.mesh import Mesh
from pratfall.model.model_transforms import moved_mesh
from pratfall.model.poser import Poser, generations, meshes_of
from pratfall.model.stage import Node, Stage

LARGEST = 1e9  # m
MOST_LISTED = 40  # clusters in a message


@dataclass(frozen=True, eq=False)
class Part:
    name: str
    own_meshes: tuple[Mesh, ...]  # in its node's frame
    matrix: Floats  # of that, in the world
    rotation: Floats  # likewise
    node: Node = field(default_factory=lambda: Node(""))
    source_parent: str = "scene"
    left_out: int = 0  # triangles of other materials

    @cached_property
    def box(self) -> Floats:
        """In the world. It is exact, since a turned box round a turned part may be far too large."""
        across = self.matrix[:3, :3] @ np.concatenate([mesh.positions for mesh in self.own_meshes]).T
        return np.asarray(np.array([across.min(axis=1), across.max(axis=1)]) + self.matrix[:3, 3])

    @property
    def triangles(self) -> int:
        return sum(len(mesh.triangles) for mesh in self.own_meshes)

    @cached_property
    def meshes(self) -> tuple[Mesh, ...]:
        """In the world."""
        return tuple(moved_mesh(replace(mesh, morphs={}), self.matrix) for mesh in self.own_meshes)

    @property
    def scale(self) -> Floats:
        """Its whole scale in the world. A shear has no such thing, and stays in the vertices."""
        stretch = quaternions.to_matrix(self.rotation).T @ self.matrix[:3, :3]
        sizes = np.diag(stretch)
        is_square = np.abs(stretch - np.diag(sizes)).max() < 1e-5 * np.abs(sizes).min()
        return sizes if is_square else np.ones(3)


@dataclass(frozen=True)
class Standing:
    """What a standing body measures, in metres."""

    min_height: float = 1.40
    max_height: float = 2.05
    max_depth: float = 0.50
    max_width: float = 0.90
    max_foot_gap: float = 0.05

    def failures(self, box: Floats) -> list[str]:
        """Each with the flag that would admit it."""
        (width, height, depth), feet = box[1] - box[0], abs(box[0, 1])
        found = (
            []
            if height >= self.min_height
            else [f"height {height:.3f} m (--min-height {np.floor(height * 100) / 100:g})"]
        )
        for what, size, most, flag in (
            ("height", height, self.max_height, "--max-height"),
            ("depth", depth, self.max_depth, "--max-depth"),
            ("width", width, self.max_width, "--max-width"),
            ("feet from y = 0 by", feet, self.max_foot_gap, "--max-foot-gap"),
        ):
            found += (
                [] if size < most else [f"{what} {size:.3f} m ({flag} {np.floor(size * 100 + 1.01) / 100:g})"]
            )
        return found


def parts_of(stage: Stage, keeps: Callable[[Mesh], bool]) -> list[Part]:
    """In an order that does not depend on the nodes'."""
    if not stage.nodes:
        return []
    with np.errstate(all="ignore"):
        matrices, turns = (
            Poser(stage).matrices(None),
            quaternions.normalised([node.rotation for node in stage.nodes]),
        )
    parents, parts = np.array([node.parent for node in stage.nodes]), []
    for generation in generations(parents)[1:]:
        turns[generation] = quaternions.multiply(turns[parents[generation]], turns[generation])
    turns[~turns.any(axis=1)] = quaternions.identity()
    for node, matrix, turn in zip(stage.nodes, matrices, turns, strict=True):
        meshes, above = meshes_of(stage, node), "scene" if node.parent < 0 else stage.nodes[node.parent].name
        if kept := tuple(mesh for mesh in meshes if len(mesh.triangles) and keeps(mesh)):
            others = sum(len(mesh.triangles) for mesh in meshes if mesh not in kept)
            parts.append(Part(node.name, kept, matrix, turn, node, above, others))
            if not (np.abs(matrix) < LARGEST).all() or not (np.abs(parts[-1].box) < LARGEST).all():
                raise PratfallError(f"{node.name!r} reaches beyond {LARGEST:g} m")
    return sorted(parts, key=lambda part: (part.name, part.box.tolist()))


def clusters_of(parts: Sequence[Part], gap: float) -> list[list[Part]]:
    """Those with the most triangles come first."""
    found = sorted(members(groups(np.array([part.box for part in parts]), gap)), key=lambda rows: rows[0])
    return sorted(
        ([parts[row] for row in rows] for rows in found), key=lambda each: -sum(p.triangles for p in each)
    )


def standing_body(clusters: Sequence[list[Part]], standing: Standing) -> list[Part]:
    lines = []
    for cluster in clusters:
        if not (failures := standing.failures(union(part.box for part in cluster))):
            return cluster
        size = f"{len(cluster)} meshes, {sum(part.triangles for part in cluster)} triangles"
        lines.append(f"  {cluster[0].name!r} and what it touches ({size}): {'; '.join(failures)}")
    more = [f"  and {len(lines) - MOST_LISTED} smaller ones"] * (len(lines) > MOST_LISTED)
    advice = "If one body has come apart, try a wider --contact-gap, or --all-materials."
    raise PratfallError(
        "\n".join(["no cluster of parts is a standing body:", *lines[:MOST_LISTED], *more, advice])
    )
