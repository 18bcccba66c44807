"""KasugaLibNext's manifest and ragdoll profile, as our own profile."""

from typing import Annotated, Any, TypeVar

import msgspec
import numpy as np
from msgspec import Meta, Struct

from pratfall.errors import PratfallError, unknown_name
from pratfall.formats.profile import Degrees, Limit, Profile, Scales
from pratfall.model.humanoid import SIDES
from pratfall.model.source import Model

Layout = TypeVar("Layout", bound=Struct)

MMD_SCALE = 1 / 12
# The VRM bones that each role may be, in order up the body, and its own swing and twist in degrees.
ROLES = {
    "pelvis": (("hips",), 30, 35),
    "spine": (("spine",), 25, 30),
    "chest": (("chest", "upperChest"), 30, 35),
    "neck": (("neck",), 35, 45),
    "head": (("head",), 40, 55),
    "shoulder": (("Shoulder",), 55, 55),
    "upper_arm": (("UpperArm",), 110, 90),
    "lower_arm": (("LowerArm",), 100, 20),
    "hand": (("Hand",), 45, 45),
    "upper_leg": (("UpperLeg",), 100, 50),
    "lower_leg": (("LowerLeg",), 110, 15),
    "foot": (("Foot",), 40, 35),
    "toe": (("Toes",), 20, 7),
}
WORLDS_OWN = ("simulation", "environment", "initial_state", "dragging", "sleeping")


class Manifest(Struct):
    model_scale: Scales | None = None
    ragdoll: str | None = None
    encoding: str | None = None


class _Limits(Struct, kw_only=True):
    max_swing_degrees: Annotated[float, Meta(ge=0, le=180)] | None = None
    min_twist_degrees: Degrees | None = None
    max_twist_degrees: Degrees | None = None


class _Body(_Limits):
    rigid_body: int
    role: str
    parent: int = -1
    rotation_min_degrees: tuple[Degrees, Degrees, Degrees] | None = None
    rotation_max_degrees: tuple[Degrees, Degrees, Degrees] | None = None


class _Collision(Struct):
    self_collision: bool = False


class _Ragdoll(Struct):
    bodies: Annotated[list[_Body], Meta(min_length=1)]
    limits: dict[str, _Limits] = {}
    include_secondary_bodies: bool = False
    collision: _Collision = msgspec.field(default_factory=_Collision)


def decoded(text: str, layout: type[Layout]) -> Layout:
    try:
        return msgspec.json.decode(text, type=layout)
    except (msgspec.MsgspecError, RecursionError) as error:
        raise PratfallError(f"not a valid manifest or ragdoll profile: {error}") from None


def as_profile(text: str, model: Model, warnings: list[str]) -> tuple[Profile, dict[str, Limit]]:
    """Also gives each role's usual limit, by bone, for a creature that has no limits of ours."""
    stored, names = decoded(text, _Ragdoll), model.skeleton.names
    document: dict[str, Any] = msgspec.json.decode(text)
    if unused := [section for section in WORLDS_OWN if document.get(section)]:
        warnings.append(f"the profile's {', '.join(unused)} settings are left to the world")
    bodies = _by_bone(stored.bodies, model)
    by_role = {role.lower(): _limit(limits) for role, limits in stored.limits.items()}
    parents, roots = {}, []
    for bone, body in bodies.items():
        if bodies.keys() & set(model.skeleton.line_to(bone)[:-1]):
            continue
        if body.parent < 0:
            roots.append(bone)
        elif model.numbered.get(body.parent) not in bodies:
            raise PratfallError(
                f"the parent {body.parent} of rigid_body {body.rigid_body} is not among the bodies"
            )
        else:
            parents[names[bone]] = names[model.numbered[body.parent]]
    if len(roots) != 1:
        raise PratfallError(f"it must have exactly one root body, not {len(roots)}")
    limits = {
        names[bone]: own
        for bone, body in bodies.items()
        if (own := _own_limit(body) or by_role.get(body.role))
    }
    usual = {
        names[bone]: Limit(a, (-b, b)) for bone, body in bodies.items() for _, a, b in [ROLES[body.role]]
    }
    hybrid = stored.include_secondary_bodies or model.dynamics.bodies is None
    profile = Profile(physics="hybrid" if hybrid else "profile", parents=parents, limits=limits)
    profile.bones, profile.self_collision = _humanoid(bodies, model), stored.collision.self_collision
    profile.bodies = [names[bone] for bone in bodies]
    return profile, usual


def _by_bone(listed: list[_Body], model: Model) -> dict[int, _Body]:
    bodies: dict[int, _Body] = {}
    for body in listed:
        body.role, bone = body.role.lower(), model.numbered.get(body.rigid_body)
        if body.role not in ROLES:
            raise PratfallError(unknown_name("role", body.role, ROLES))
        if bone is None or bone < 0:
            raise PratfallError(
                f"rigid_body {body.rigid_body} {'is not in the model' if bone is None else 'has no bone'}"
            )
        if bone in bodies:
            raise PratfallError(
                f"rigid_body {body.rigid_body} is on the same bone as {bodies[bone].rigid_body}"
            )
        bodies[bone] = body
    return dict(sorted(bodies.items()))


def _limit(stored: _Limits) -> Limit | None:
    swing, low, high = stored.max_swing_degrees, stored.min_twist_degrees, stored.max_twist_degrees
    if swing is None and low is None and high is None:
        return None
    if swing is None or low is None or high is None or low > high:
        raise PratfallError(
            "give all of max_swing_degrees, min_twist_degrees and max_twist_degrees, in order"
        )
    return Limit(swing, (low, high))


def _own_limit(body: _Body) -> Limit | None:
    low, high, limit = body.rotation_min_degrees, body.rotation_max_degrees, _limit(body)
    if low is None and high is None:
        return limit
    if low is None or high is None or limit:
        raise PratfallError(
            "give both rotation_min_degrees and rotation_max_degrees, and then no swing or twist"
        )
    return Limit(
        max(map(abs, (low[0], low[2], high[0], high[2]))), (min(low[1], high[1]), max(low[1], high[1]))
    )


def _humanoid(bodies: dict[int, _Body], model: Model) -> dict[str, str]:
    """Its roles have no sides, so the one that is further to the model's left is the left."""
    lefts = model.skeleton.rest_positions()[:, 0] * (-1 if model.facts["format"] == "vrm 0.x" else 1)
    found: dict[str, int] = {}
    for role, (ours, _, _) in ROLES.items():
        bones = [bone for bone, body in bodies.items() if body.role == role]
        if ours[0][0].islower():
            found |= dict(zip(ours, bones, strict=False))
        elif len(bones) == 2:
            found |= {
                side + ours[0]: bones[k] for side, k in zip(SIDES, np.argsort(-lefts[bones]), strict=True)
            }
    return {role: model.skeleton.names[bone] for role, bone in found.items()}
