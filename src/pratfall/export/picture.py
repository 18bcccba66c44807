"""A picture of a model or a take in a file, as `pratfall render` draws it."""

from collections.abc import Collection
from typing import Any

from pratfall.errors import PratfallError, checked_path
from pratfall.loading.describe import stage_of
from pratfall.model.poser import subjects
from pratfall.render.encoders import ENCODERS
from pratfall.render.shots import Shot
from pratfall.render.stills import save_filmstrip, save_stage_turntable
from pratfall.render.subject import Actor
from pratfall.render.video import save_video
from pratfall.storage import PathLike, checked_suffix, sparing_inputs


@sparing_inputs()
def render_file(
    source: PathLike,
    out: PathLike,
    *,
    overlays: Collection[str] = (),
    size: tuple[int, int] | None = None,
    actor: Actor | None = None,
    start: float | None = None,
    end: float | None = None,
    angle_degrees: float | None = None,
    frames: int | None = None,
    close_up: str | None = None,
    rate: float | None = None,
    quality: int | None = None,
) -> list[str]:
    """Draw `source` and return warnings. docs/pictures.md says which options go with which picture."""
    suffix = checked_suffix(out, "picture", [".png", *ENCODERS])
    stage, warnings = stage_of(checked_path("source", source), "colliders" in overlays)
    if not subjects(stage) and stage.anchor is None:
        raise PratfallError(f"{source}: there are no triangles to draw")
    if "colliders" in overlays and not any(skin.colliders for skin in stage.skins):
        warnings.append("the file has no colliders to show")
    if "skeleton" in overlays and not stage.skins:
        warnings.append("the file has no skeleton to show")
    common = _given(overlays=overlays, size=size, start=start, end=end)
    if suffix != ".png":
        _refuse("a moving picture", frames=frames, close_up=close_up)
        shot = Shot(**_given(actor=actor, angle_degrees=angle_degrees))
        save_video(out, stage, shots=[shot], **common, **_given(rate=rate, quality=quality))
    elif stage.anchor is not None or start is not None or end is not None:
        _refuse("a filmstrip", close_up=close_up, rate=rate, quality=quality)
        save_filmstrip(
            out, stage, angle_degrees=angle_degrees, **common, **_given(actor=actor, frames=frames)
        )
    else:
        _refuse("a turntable", actor=actor, rate=rate, quality=quality)
        if angle_degrees is not None:
            _refuse("a view from one angle", frames=frames)
        views = frames if angle_degrees is None else [angle_degrees]
        save_stage_turntable(out, stage, **common, **_given(views=views, close_up=close_up))
    return warnings


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _refuse(picture: str, **options: Any) -> None:
    if names := _given(**options):
        raise PratfallError(f"{picture} does not take {' or '.join(names)}")
