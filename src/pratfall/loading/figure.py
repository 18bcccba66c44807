"""From a model to a figure: found, scaled, stood up, rigged and given a ragdoll."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from pratfall.assets.licences import asset_credit
from pratfall.autorig.model import auto_rigged
from pratfall.autorig.skirts import SKIRT_BONES
from pratfall.errors import PratfallError, unknown_name
from pratfall.formats.profile import Physics, Profile
from pratfall.formats.toml import blaming
from pratfall.loading.overrides import (
    limited,
    listed_chains,
    own_bone,
    reparented,
    resized,
    with_joints_moved,
    without_self_collision,
)
from pratfall.loading.reader import Loaded
from pratfall.maths.arrays import Bools, Floats
from pratfall.model.clip import check_size
from pratfall.model.credit import Credit
from pratfall.model.dynamics import Dynamics, Follower, IkChain
from pratfall.model.figure import Figure, Origin
from pratfall.model.humanoid import BONE_COUNT, HUMAN_BONES, SEGMENT_BONES, THIGH
from pratfall.model.makeup import Kept
from pratfall.model.model_transforms import Mover
from pratfall.model.ragdoll import RagdollSpec, as_vector
from pratfall.model.source import Model
from pratfall.rigging.creature import body_bones, fit_creature
from pratfall.rigging.normalisation import Rerigged, normalised, rerooted
from pratfall.rigging.placement import placed, standing
from pratfall.rigging.roles import find_roles
from pratfall.rigging.secondary import hanging
from pratfall.rigging.skin import rest_skin
from pratfall.rigging.skin_fit import fit_to_skin
from pratfall.rigging.skin_weights import is_loose, rigged_meshes

SIZES = (0.02, 200.0)  # m across: what may be loaded
USUAL_SIZES = (0.04, 25.0)  # m across: what needs no other unit
SHORTEST_LEG = 0.13  # m: any shorter steps faster than a tick can control
WIDEST_SKELETON = 25.0  # m, unless its meshes are of a size to match
FURTHEST_LIMB = 30  # times the median distance of a humanoid's parts from its middle; a person's is about 2


@dataclass(frozen=True, eq=False)
class Rigged:
    figure: Figure
    humanoid: dict[str, str]  # VRM 1.0 names to the file's own
    found_by: str | None
    added: tuple[str, ...]
    scale: Floats
    physics: Physics
    approximated: tuple[str, ...]
    warnings: tuple[str, ...]


def rig_model(loaded: Loaded) -> Rigged:
    model, profile = loaded.model, loaded.profile
    check_size(1, len(model.skeleton.names))
    in_profile = partial(blaming, source := str(loaded.profile_file or "its profile"))
    if is_found := profile.rig is not None and (profile.rig != "auto" or not _has_rig(model)):
        model = auto_rigged(model, profile.rig or "auto", profile.joints, profile.scale is not None)
    elif profile.joints:
        with in_profile():
            model = with_joints_moved(model, profile.joints)
    if profile.rig and not is_found:
        kept_rig = "it has a rig already, which is kept: to replace it, name a shape, humanoid or creature"
        model = replace(model, warnings=(*model.warnings, kept_rig))
    warnings = list(model.warnings)
    if model.kept and _leaves_alone(profile, model.kept):
        _check_spread(model.kept.makeup.ragdoll, model.cloud.points)
        with in_profile():
            return _as_kept(model, model.kept, profile)
    with in_profile():
        model = reparented(model, profile.parents) if profile.parents else model
        named = {_checked_role(role): name for role, name in profile.bones.items()}
        own = {role: own_bone(model.skeleton, name) for role, name in named.items() if name}
        listed = [own_bone(model.skeleton, name) for name in profile.bodies or ()]
    if is_found and not model.skeleton.humanoid:
        listed = listed or list(range(len(model.skeleton.names)))
    absent = named.keys() - own
    naming = None if listed and not own else find_roles(model.skeleton, own, model.cloud, absent)
    if named and not naming and not listed:
        raise PratfallError(f"with the bones in {source}, it has no two legs and two arms that stand upright")
    roles, scale, physics = (
        naming.bones if naming else {},
        _scale(model, profile, warnings),
        profile.physics or "hybrid",
    )
    model = placed(model, standing(model, roles, scale))
    with in_profile():
        chains = listed_chains(profile.ik, replace(model.skeleton, humanoid=roles))
    model = replace(model, dynamics=replace(model.dynamics, steps=(*model.dynamics.steps, *chains)))
    skirts = np.isin(model.skeleton.names, SKIRT_BONES) & is_found
    swinging = _swinging(model, roles, physics) | skirts
    if naming:
        rig = normalised(model, roles)
    else:
        firm = ~swinging[model.cloud.bones]
        whole = not (model.skinned or model.jointed or listed)
        chosen = sorted(set(listed)) or (
            [0] if whole else body_bones(model.skeleton, model.cloud.points[firm], model.cloud.bones[firm])
        )
        rig = rerooted(model, chosen[0])
    meshes = rigged_meshes(model, rig)
    left_out = rig.numbers[swinging | rig.loose]
    if naming:
        bones = [rig.skeleton.humanoid[name] for name in SEGMENT_BONES]
        skin = rest_skin(meshes, rig.skeleton, bones, left_out)
        ragdoll = fit_to_skin(rig.skeleton, skin, profile.mass, may_be_clothes=is_found)
    else:
        bones = sorted(rig.numbers[chosen].tolist())
        skin = rest_skin(meshes, rig.skeleton, bones, left_out)
        ragdoll = fit_creature(rig.skeleton, bones, skin, profile.mass)
    with in_profile():
        ragdoll = limited(ragdoll, rig.skeleton, {} if naming else loaded.usual_limits, [])
        ragdoll = limited(ragdoll, rig.skeleton, profile.limits, warnings)
        ragdoll = ragdoll if profile.self_collision else without_self_collision(ragdoll)
        ragdoll = resized(ragdoll, rig.skeleton, profile.colliders)
    _check_spread(ragdoll, model.cloud.points)
    dynamics, notes = _dynamics(model, rig, ragdoll, physics)
    kept = model.cloud.points[~rig.loose[model.cloud.bones]]
    height = float(np.ptp((kept if len(kept) > 3 else rig.skeleton.rest_positions())[:, 1]))
    credits = model.credits or (_credit(model),)
    body = Figure(model.name, rig.skeleton, lambda: (meshes,), ragdoll, height, dynamics, credits)
    figure = _with_source(body, Origin(model, rig.sources, rig.numbers, rig.loose), physics != "author")
    warnings += _doubts(figure, model, rig, is_found)
    names = {role: model.skeleton.names[bone] for role, bone in roles.items()}
    return Rigged(
        figure,
        names,
        naming.family if naming else None,
        rig.added,
        scale,
        physics,
        tuple(notes),
        tuple(warnings),
    )


def _has_rig(model: Model) -> bool:
    return model.skinned and len(np.unique(model.cloud.bones)) > 1


def _check_spread(ragdoll: RagdollSpec, points: Floats) -> None:
    places = np.array([(body.origin, body.centre) for body in ragdoll.bodies])
    gaps = np.linalg.norm(places - np.median(places[:, 0], axis=0), axis=2).max(axis=1)
    most = max(WIDEST_SKELETON, 5 * np.ptp(points, axis=0).max() if len(points) else 0)
    if gaps.max() > (most if ragdoll.passive else min(most, FURTHEST_LIMB * np.median(gaps))):
        raise PratfallError(
            f"its bone {ragdoll.bodies[gaps.argmax()].name!r} is {gaps.max():.3g} m from the others"
        )


def _leaves_alone(profile: Profile, kept: Kept) -> bool:
    """Whether it asks for nothing that needs the character to be rigged anew."""
    names, ragdoll = kept.skeleton.names, kept.makeup.ragdoll
    return (
        profile.scale in (None, 1, [1, 1, 1])
        and profile.physics in (None, _physics(kept))
        and profile.bones.items()
        <= {role: names[bone] for role, bone in kept.skeleton.humanoid.items()}.items()
        and profile.bodies in (None, [names[body.bone] for body in ragdoll.bodies])
        and profile.self_collision
        and not (profile.parents or profile.joints or profile.ik or profile.mass)
    )


def _physics(kept: Kept) -> Physics:
    return "hybrid" if kept.makeup.simulated else "author"


def _as_kept(model: Model, kept: Kept, profile: Profile) -> Rigged:
    makeup, skeleton, warnings = kept.makeup, kept.skeleton, list(model.warnings)
    ragdoll = resized(
        limited(makeup.ragdoll, skeleton, profile.limits, warnings), skeleton, profile.colliders
    )
    # The stock clips are made again when it is saved, with their own credit.
    credits = tuple(each for each in model.credits if each.kind != "motion")
    body = Figure(model.name, skeleton, lambda: kept.lods, ragdoll, makeup.height, makeup.dynamics, credits)
    numbers, own = np.full(len(model.skeleton.names), -1), {each: k for k, each in enumerate(kept.bones)}
    for bone, parent in enumerate(model.skeleton.parents.tolist()):
        numbers[bone] = own.get(bone, numbers[parent] if parent >= 0 else -1)
    origin = Origin(model, np.array(kept.bones), numbers.clip(0), numbers < 0)
    figure = _with_source(body, origin, makeup.simulated)
    names = {role: skeleton.names[bone] for role, bone in skeleton.humanoid.items()}
    return Rigged(
        figure, names, "file" if names else None, (), np.ones(3), _physics(kept), (), tuple(warnings)
    )


def _with_source(body: Figure, origin: Origin, simulated: bool) -> Figure:
    """With all that the simulation needs to know of its model."""
    model, look_at = origin.model, origin.model.look_at
    if look_at and look_at.origin:
        look_at = replace(look_at, origin=as_vector(model.placement[:3] @ (*look_at.origin, 1.0)))
    return replace(
        body,
        terms=model.terms,
        expressions=model.expressions,
        look_at=look_at,
        simulated=simulated,
        all_bones_posed=True,
        tight_colliders=False,
        origin=origin,
    )


def _credit(model: Model) -> Credit:
    terms = model.terms
    source = model.name if terms.title in ("", model.name) else f"{terms.title} ({model.name})"
    words = [f"By {', '.join(terms.authors)}."] * bool(terms.authors) + [f"Made with {model.maker}."] * bool(
        model.maker
    )
    return asset_credit("model", source, terms.licence or "unknown", " ".join(words))


def _checked_role(role: str) -> str:
    if role not in HUMAN_BONES:
        raise PratfallError(f"bones: {unknown_name('key', role, HUMAN_BONES)}")
    return role


def _scale(model: Model, profile: Profile, warnings: list[str]) -> Floats:
    points = model.cloud.points if len(model.cloud.points) else model.skeleton.rest_positions()
    extent, scale = np.ptp(points, axis=0), np.broadcast_to(profile.scale or model.metres, 3).astype(float)
    size = float((extent * scale).max())
    if size and profile.scale is None and not USUAL_SIZES[0] < size < USUAL_SIZES[1]:
        # Centimetres and millimetres, or one of those applied twice.
        factor = min((1e-2, 1e-3, 1e2, 1e3), key=lambda each: abs(math.log(size * each / 1.5)))
        warnings.append(
            f"it would be {size:.3g} m across, so it is scaled by {factor:g}: give a scale to choose another"
        )
        scale, size = scale * factor, size * factor
    if size and not SIZES[0] <= size <= SIZES[1]:
        raise PratfallError(
            f"it is {size:.3g} m across: give a scale that makes it {SIZES[0]:g} to {SIZES[1]:g} m"
        )
    return np.asarray(scale)


def _swinging(model: Model, roles: Mapping[str, int], physics: Physics) -> Bools:
    """The bones of hair and cloth, which are no part of the body's bulk."""
    hair = model.dynamics.bodies if roles or physics != "profile" else None
    tops = [*(spring.bone for spring in model.dynamics.springs), *(hair.moved_bones if hair else ())]
    needed = {bone for role in roles.values() for bone in model.skeleton.line_to(role)}
    return model.skeleton.under([bone for bone in tops if bone not in needed])


def _dynamics(
    model: Model, rig: Rerigged, ragdoll: RagdollSpec, physics: Physics
) -> tuple[Dynamics, list[str]]:
    given, skeleton = model.dynamics, rig.skeleton
    own = () if physics == "author" else (body.bone for body in ragdoll.bodies)
    driven = {0, *(range(BONE_COUNT) if skeleton.humanoid else own)}
    moved = Mover(skeleton.bind_matrices()[rig.numbers], rig.numbers).dynamics(replace(given, bodies=None))
    bodies, notes = None, list[str]()
    if given.bodies and physics != "profile":
        renumbered = given.bodies.renumbered([*rig.numbers.tolist(), -1])
        bodies, notes = hanging(renumbered, skeleton, driven, physics == "hybrid")
        notes = [*model.notes, *notes]
    springs = tuple(spring for spring in moved.springs if spring.bone not in driven and physics != "profile")
    if physics == "author" and not (bodies or springs):
        raise PratfallError(
            "it has nothing to simulate in author mode, since none of its own bodies is dynamic. "
            "Use hybrid or profile."
        )
    gazing = {skeleton.humanoid.get(side + "Eye") for side in ("left", "right")}
    steps = [_for_the_tick(step, rig, driven, gazing) for step in moved.steps]
    return Dynamics(tuple(filter(None, steps)), springs, moved.colliders, bodies), notes


def _for_the_tick(
    step: Follower | IkChain, rig: Rerigged, driven: set[int], gazing: set[int | None]
) -> Follower | IkChain | None:
    if isinstance(step, Follower):
        carried_by_source = (
            step.rotation == "local"
            and rig.skeleton.parents[step.bone] == step.source
            and step.source in driven
        )
        return (
            None
            if step.bone in driven | gazing or (carried_by_source and abs(step.ratio - 1) < 0.01)
            else step
        )
    line = rig.skeleton.line_to(step.effector)[1:-1]
    links = tuple(link for link in step.links if link.bone in line)
    # The walk places the feet, so a chain through the body waits until it is given a target.
    controller = -1 if driven & {link.bone for link in links} else step.controller
    return replace(step, links=links, controller=controller) if links else None


def _doubts(figure: Figure, model: Model, rig: Rerigged, is_found: bool) -> list[str]:
    doubts = []
    if not figure.walks:
        what = "a limp ragdoll" if len(figure.ragdoll.bodies) > 1 else "one rigid body"
        remedy = "a profile can name its bones" if model.skinned else "`pratfall rig` can give it a skeleton"
        remedy = "a humanoid must stand upright with its arms out or down" if is_found else remedy
        doubts.append(f"no humanoid was found in it, so it is {what}; {remedy}")
    elif figure.ragdoll.bodies[THIGH].origin[1] - figure.ragdoll.bodies[THIGH + 2].origin[1] < SHORTEST_LEG:
        doubts.append(
            f"legs under {SHORTEST_LEG:g} m may not keep their balance: scale it up, or use the mid tier"
        )
    if loose := [
        mesh.joints[0, 0] for mesh in model.meshes() if mesh.joints is not None and is_loose(mesh, rig)
    ]:
        doubts.append(
            f"parts that do not hang from the body are left out, such as {model.skeleton.names[loose[0]]!r}"
        )
    return doubts
