"""Saving a character as VRM 1.0."""

from pratfall.errors import PratfallError
from pratfall.export.character_stage import character_stage
from pratfall.export.vrm_constraints import with_constraints
from pratfall.export.vrm_humanoid import with_valid_humanoid
from pratfall.export.vrm_meta import vrm_meta
from pratfall.face.morph_mapping import morph_weights
from pratfall.face.shapes import UNITS, shapes
from pratfall.formats.gltf.mtoon import avatar_meshes
from pratfall.formats.gltf.schema import Document
from pratfall.formats.gltf.vrm_writer import PRESETS, add_avatar, add_node_notes
from pratfall.formats.gltf.writer import write_glb
from pratfall.model.expression import Expression
from pratfall.model.figure import Figure
from pratfall.model.makeup import Makeup
from pratfall.model.mesh import Mesh
from pratfall.rigging.secondary import as_springs
from pratfall.storage import PathLike


def save_vrm(
    figure: Figure, path: PathLike, meshes: tuple[Mesh, ...], makeup: Makeup, author: str | None
) -> None:
    check_humanoid(figure, path)
    meta, springs = vrm_meta(figure, makeup.terms, author), as_springs(figure.dynamics, figure.skeleton)
    stage = with_valid_humanoid(character_stage(figure, (avatar_meshes(meshes),), makeup))
    stage, constraints = with_constraints(stage, figure.dynamics)

    def extend(document: Document) -> None:
        add_avatar(document, stage, figure, meta, vrm_expressions_of(figure), springs)
        add_node_notes(document, stage, constraints)

    write_glb(stage, path, extend)


def check_humanoid(figure: Figure, path: PathLike) -> None:
    if not figure.walks:
        raise PratfallError(f"{path}: VRM holds only humanoids, and {figure.name} is none. Save it as .glb.")


def vrm_expressions_of(figure: Figure) -> dict[str, Expression]:
    """One that has none of VRM's presets gets those that ARKit's units can make."""
    units = {unit: Expression({unit: 1.0}) for unit in UNITS}
    own = units if figure.expressions is None else dict(figure.expressions)
    if own.keys() & PRESETS:
        return own
    mixes = {name: morph_weights(own, shapes()[name][None], {}) for name in PRESETS}
    return own | {
        name: Expression({morph: float(keys[0]) for morph, keys in mix.items()})
        for name, mix in mixes.items()
        if mix
    }
