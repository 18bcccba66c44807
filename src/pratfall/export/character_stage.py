"""One character on a stage, with what lets it be opened whole."""

from dataclasses import replace

from pratfall.model.figure import Figure, Lods
from pratfall.model.makeup import Makeup
from pratfall.model.stage import Stage
from pratfall.model.stage_builder import stage_figure


def makeup_of(figure: Figure) -> Makeup:
    makeup = Makeup(figure.height, figure.ragdoll, figure.dynamics)
    if figure.origin is None:
        return makeup
    model, simulated = figure.origin.model, figure.simulated
    return replace(
        makeup,
        simulated=simulated,
        look_at=figure.look_at,
        expressions=model.expressions,
        terms=model.terms,
        thumbnail=model.thumbnail,
    )


def character_stage(figure: Figure, lods: Lods, makeup: Makeup) -> Stage:
    stage = stage_figure(figure.name, figure.skeleton, lods, figure.ragdoll, figure.origin)
    return replace(stage, skins=(replace(stage.skins[0], makeup=makeup),), credits=figure.credits)
