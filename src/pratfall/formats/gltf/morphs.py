"""Names for a file's morphs that no two share, and the expressions that drive them."""

from collections import Counter
from collections.abc import Container, Iterator
from dataclasses import dataclass, replace

from pratfall.formats.gltf import schema
from pratfall.formats.gltf.meshes import morph_names
from pratfall.model.expression import Expression
from pratfall.model.morphs import morphed
from pratfall.model.poser import meshes_of, offset_weights
from pratfall.model.stage import Stage


def morph_keys(document: schema.Document) -> list[list[str]]:
    """A name for each target of each mesh that no other has."""
    names = [morph_names(mesh) for mesh in document.meshes]
    uses = Counter(name for own in names for name in own)
    return [
        [name if uses[name] == 1 else f"{name} ({mesh})" for name in own] for mesh, own in enumerate(names)
    ]


def from_zero(stage: Stage, document: schema.Document, keys: list[list[str]], bound: Container[str]) -> Stage:
    """A morph that a VRM's expression binds has no default weight, since VRM sets it anew in each frame."""
    shapes = list(stage.shapes)
    for node, stored in zip(stage.nodes, document.nodes, strict=False):
        if stored.mesh is not None and node.shape is not None and (meshes := meshes_of(stage, node)):
            named = zip(meshes[0].morphs, keys[stored.mesh], strict=False)
            back = {name: -meshes[0].defaults.get(name, 0.0) for name, key in named if key in bound}
            shapes[node.shape] = tuple(morphed(mesh, back) for mesh in meshes)
    return offset_weights(replace(offset_weights(stage, 1), shapes=tuple(shapes)), -1)


@dataclass(frozen=True)
class Morph:
    name: str  # its mesh's for it
    key: str  # the model's
    default: float
    is_animated: bool

    @property
    def channel(self) -> str:
        """The expression that adds to its weight, as an animation does. Its own stops at 1."""
        return f"{self.key} (added)" if self.default else self.key


def node_morphs(
    stage: Stage, document: schema.Document, keys: list[list[str]], shared: bool
) -> list[list[Morph]]:
    """Unless they are `shared`, as in a VRM, each node that shows a mesh has weights of its own."""
    animated = {track.node for each in stage.animations for track in each.tracks if track.drives == "weights"}
    users = Counter(
        stored.mesh
        for stored, node in zip(document.nodes, stage.nodes, strict=False)
        if node.shape is not None
    )
    found = list[list[Morph]]()
    for index, (node, stored) in enumerate(zip(stage.nodes, document.nodes, strict=False)):
        found.append([])
        if stored.mesh is not None and (meshes := meshes_of(stage, node)):
            ending = "" if shared or users[stored.mesh] == 1 else f" (node {index})"
            found[-1] += [
                Morph(name, key + ending, meshes[0].defaults.get(name, 0.0), index in animated)
                for name, key in zip(meshes[0].morphs, keys[stored.mesh], strict=False)
            ]
    return found or [[]]


def morph_expressions(morphs: list[list[Morph]]) -> dict[str, Expression]:
    """One for each morph, and one for each name that several meshes have."""
    listed, mixes = [morph for own in morphs for morph in own], dict[str, dict[str, float]]()
    for name, key, share in _shares(listed):
        mixes.setdefault(name, {})[key] = share
    return {name: Expression(mix) for name, mix in mixes.items()}


def _shares(morphs: list[Morph]) -> Iterator[tuple[str, str, float]]:
    yield from ((each.key, each.key, 1 - each.default) for each in morphs)
    yield from ((each.name, each.key, 1 - each.default) for each in morphs if not each.name.isdecimal())
    yield from ((each.channel, each.key, 1.0) for each in morphs if each.is_animated)
