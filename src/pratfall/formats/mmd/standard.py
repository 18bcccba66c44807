"""MMD's standard bones: finding them in a model, and making them for a body that has none."""

import math
import unicodedata
from collections.abc import Sequence
from functools import cache

import numpy as np

from pratfall.assets.tables import table
from pratfall.maths import quaternions
from pratfall.model.dynamics import Dynamics, Follower, Hinge, IkChain, Link
from pratfall.model.humanoid import SIDES
from pratfall.model.ragdoll import as_vector
from pratfall.model.skeleton import Skeleton, upright_skeleton

SIDE_NAMES = dict(zip(SIDES, "左右", strict=True))
ARM_DROP = math.radians(35)  # from level, in the usual rest pose
USUAL_LEG = 9.5  # units from hip to ankle, on the models for which motions are made
KNEE = Hinge((1.0, 0.0, 0.0), (math.radians(0.5), math.pi))


@cache
def standard_names() -> dict[str, list[str]]:
    return {
        (side + role if role[0].isupper() else role): [
            sign * role[0].isupper() + name for name in names.split()
        ]
        for role, names in table("formats.mmd", "standard")["bones"].items()
        for side, sign in SIDE_NAMES.items()
    }


def standard_roles(names: Sequence[str]) -> dict[str, int]:
    """Full-width and half-width letters count alike."""
    bones = {unicodedata.normalize("NFKC", name): bone for bone, name in reversed(list(enumerate(names)))}
    found = {
        role: [bones[name] for choice in choices if (name := unicodedata.normalize("NFKC", choice)) in bones]
        for role, choices in standard_names().items()
    }
    return {role: each[0] for role, each in found.items() if each}


def standard_rig(body: Skeleton) -> tuple[Skeleton, Dynamics]:
    """With the proportions of a normalised humanoid, whose roles it keeps. Its arms hang as MMD's do."""
    places = {role: place for role, bone in body.humanoid.items() for place in [body.rest_positions()[bone]]}
    names = {role: choices[-1] for role, choices in standard_names().items()} | {
        "chest": "",
        "upperChest": "上半身2",
    }
    rows = {"全ての親": ("", np.zeros(3))}  # each bone's parent and place
    rows |= {
        name: (above, places["hips"] * (0, 0.75, 0))
        for name, above in (("センター", "全ての親"), ("グルーブ", "センター"))
    }
    rows["腰"] = "グルーブ", places["hips"]
    own = {bone: names[role] for role, bone in body.humanoid.items() if names.get(role)}
    for role, bone in sorted(body.humanoid.items(), key=lambda each: each[1]):
        if bone in own:
            line = body.line_to(bone)
            above = (
                "腰" if role in ("hips", "spine") else next(own[each] for each in line[-2::-1] if each in own)
            )
            place = places["spine" if role == "hips" else role]
            for side, sign in zip(SIDES, (-1, 1), strict=True):
                if body.humanoid[side + "UpperArm"] in line:
                    shoulder = places[side + "UpperArm"]
                    place = shoulder + quaternions.rotate(
                        quaternions.about((0, 0, sign), ARM_DROP), place - shoulder
                    )
            if role.endswith(("LowerArm", "Hand")):
                twist = above[0] + ("手捩" if role.endswith("Hand") else "腕捩")
                rows[twist], above = (above, (rows[above][1] + place) / 2), twist
            elif role.endswith("Shoulder"):
                rows[own[bone] + "P"], above = (above, place), own[bone] + "P"
            elif role.endswith("UpperArm"):
                rows[above + "C"], above = (above, place), above + "C"
            rows[own[bone]] = above, place
    for side, mark in SIDE_NAMES.items():
        rows[mark + "足IK親"] = "全ての親", places[side + "Foot"] * (1, 0, 1)
        rows[mark + "足ＩＫ"] = mark + "足IK親", places[side + "Foot"]
        rows[mark + "つま先ＩＫ"] = mark + "足ＩＫ", places[side + "Toes"]
    number = {name: index for index, name in enumerate(rows)}
    steps: list[Follower | IkChain] = []
    for mark in SIDE_NAMES.values():
        thigh, knee, ankle, toes, foot_goal, toe_goal, lifts, cancels = (
            number[mark + name]
            for name in ("足", "ひざ", "足首", "つま先", "足ＩＫ", "つま先ＩＫ", "肩P", "肩C")
        )
        steps += [
            Follower(cancels, lifts, -1.0),
            IkChain(
                list(rows)[foot_goal],
                (Link(thigh), Link(knee, KNEE)),
                ankle,
                foot_goal,
                iterations=40,
                most_step=2.0,
            ),
            IkChain(list(rows)[toe_goal], (Link(ankle),), toes, toe_goal, True, iterations=3),
        ]
    parents = np.array([number.get(above, -1) for above, _ in rows.values()])
    roles = {role: number[own[bone]] for role, bone in body.humanoid.items() if bone in own}
    skeleton = upright_skeleton(list(rows), parents, np.array([at for _, at in rows.values()]), roles)
    twists = [bone for name, bone in number.items() if name.endswith("捩")]
    axes = tuple((bone, as_vector(quaternions.normalised(skeleton.translations[bone]))) for bone in twists)
    return skeleton, Dynamics(tuple(steps), fixed_axes=axes)
