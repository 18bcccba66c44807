"""Families of game characters, from a build and a style of rig. Each is a pile of overlapping shells."""

from dataclasses import dataclass, replace

import numpy as np
from makers import glb

from pratfall.maths import quaternions
from pratfall.model.mesh import Material, Mesh
from pratfall.model.poser import Poser
from pratfall.model.stage import Node, Skin, Stage

# A rig is bones of the form "name<parent@joint", with {} for a side. Skin on a joint goes to the first bone
# that is there, unless that has a ! to say that it is only a control.
ARM = "Shoulder UpperArm LowerArm Hand"
LEG = "UpperLeg LowerLeg Foot Toes"


def line(parent, names, joints):
    names = names.split(",")
    above = [parent, *names]
    return [f"{n}<{p}@{j}" for n, p, j in zip(names, above, joints.split(), strict=False)]


RIGS = {
    "mixamo": (
        ("Left", "Right"),
        line(
            "",
            "m:Hips,m:Spine,m:Spine1,m:Spine2,m:Neck,m:Head,m:HeadTop_End",
            "hips spine chest upperChest neck head crown",
        )
        + line("m:Spine2", "m:{}Shoulder,m:{}Arm,m:{}ForeArm,m:{}Hand", ARM)
        + line("m:Hips", "m:{}UpLeg,m:{}Leg,m:{}Foot,m:{}ToeBase", LEG),
    ),
    "rigify": (
        "LR",
        line("", "root,DEF-spine", "!floor hips")
        + line(
            "DEF-spine",
            ",".join(f"DEF-spine.00{k}" for k in range(1, 7)),
            "spine chest upperChest neck nape head",
        )
        + line("root", "DEF-shoulder.{}", "Shoulder")
        + line("root", "DEF-breast.{}", "Breast")
        + line(
            "root",
            "DEF-upper_arm.{},DEF-upper_arm.{}.001,DEF-forearm.{},DEF-forearm.{}.001,DEF-hand.{}",
            "UpperArm UpperArmTwist LowerArm LowerArmTwist Hand",
        )
        + line(
            "root",
            "DEF-thigh.{},DEF-thigh.{}.001,DEF-shin.{},DEF-shin.{}.001,DEF-foot.{},DEF-toe.{}",
            "UpperLeg UpperLegTwist LowerLeg LowerLegTwist Foot Toes",
        )
        + line("root", "ORG-thigh.{},ORG-shin.{},ORG-foot.{},ORG-toe.{}", "!UpperLeg !LowerLeg !Foot !Toes")
        + line("root", "ORG-upper_arm.{},ORG-forearm.{},ORG-hand.{}", "!UpperArm !LowerArm !Hand"),
    ),
    "unreal": (
        "lr",
        line(
            "",
            "root,pelvis,spine_01,spine_02,spine_03,neck_01,head",
            "!floor hips spine chest upperChest neck head",
        )
        + line("spine_03", "clavicle_{},upperarm_{},lowerarm_{},hand_{}", ARM)
        + line("pelvis", "thigh_{},calf_{},foot_{},ball_{}", LEG)
        + line("upperarm_{}", "upperarm_twist_01_{}", "UpperArmTwist")
        + line("lowerarm_{}", "lowerarm_twist_01_{}", "LowerArmTwist")
        + line("thigh_{}", "thigh_twist_01_{}", "UpperLegTwist")
        + line("root", "ik_foot_{}", "!Foot")
        + line("root", "ik_hand_{}", "!Hand"),
    ),
    "biped": (
        "LR",
        line(
            "",
            "B,B Pelvis,B Spine,B Spine1,B Spine2,B Neck,B Head",
            "!hips hips spine chest upperChest neck head",
        )
        + line("B Neck", "B {} Clavicle,B {} UpperArm,B {} Forearm,B {} Hand", ARM)
        + line("B Spine", "B {} Thigh,B {} Calf,B {} Foot,B {} Toe0", LEG)
        + line("B", "B Footsteps", "!floor"),
    ),
    "creator": (
        "LR",
        line("", "CC_BoneRoot,CC_Hip,CC_Waist,CC_Spine01,CC_Spine02", "!floor hips spine chest upperChest")
        + line("CC_Spine02", "CC_NeckTwist01,CC_NeckTwist02,CC_Head", "neck nape head")
        + line("CC_Spine02", "CC_{}_Clavicle,CC_{}_Upperarm,CC_{}_Forearm,CC_{}_Hand", ARM)
        + line("CC_Hip", "CC_Pelvis,CC_{}_Thigh,CC_{}_Calf,CC_{}_Foot,CC_{}_ToeBase", "hips " + LEG)
        + line("CC_{}_Upperarm", "CC_{}_UpperarmTwist01,CC_{}_UpperarmTwist02", "UpperArm UpperArmTwist")
        + line("CC_{}_Thigh", "CC_{}_ThighTwist01,CC_{}_ThighTwist02", "UpperLeg UpperLegTwist")
        + line("CC_Spine02", "CC_{}_RibsTwist", "Breast"),
    ),
    "no neck": (
        "lr",
        line("", "root,hips,spine,chest,head", "!floor hips spine upperChest head")
        + line("chest", "upperarm.{},lowerarm.{},hand.{},handslot.{}", "UpperArm LowerArm Hand Grip")
        + line("hips", "upperleg.{},lowerleg.{},foot.{},toes.{}", LEG)
        + line("root", "kneeIK.{}", "!Pole")
        + line("root", "control-toe.{},control-heel.{},IK-foot.{}", "!Toes !Heel !Foot"),
    ),
    "loose feet": (
        "LR",
        line("", "Root,Body,Hips,Abdomen,Torso,Neck,Head", "!floor belly hips spine upperChest neck head")
        + line("Torso", "Shoulder.{},UpperArm.{},LowerArm.{}", ARM)
        + [f"Palm{k}.{{}}<LowerArm.{{}}@Finger{k}" for k in range(3)]
        + line("Body", "UpperLeg.{},LowerLeg.{},LowerLeg.{}_end", "UpperLeg LowerLeg !Foot")
        + line("Root", "Foot.{},Foot.{}_end", "Foot !Toes")
        + line("Root", "PoleTarget.{}", "!Pole"),
    ),
    "no hands": (
        "LR",
        line("", "Pivot,Base,Hull,Dome", "!floor hips spine head")
        + line("Hull", "Boom{},Jib{}", "UpperArm LowerArm")
        + [f"Claw{k}<JibL@leftFinger{k}" for k in range(3)]
        + line("Base", "Strut{},Piston{},Pad{},Tip{}", LEG),
    ),
    "no knees": (
        ("left", "right"),
        line("", "root,torso,head", "!floor hips head")
        + line("torso", "arm-{}", "UpperArm")
        + line("root", "leg-{}", "UpperLeg"),
    ),
}
# Where skin goes in a rig that has no bone on its joint.
FALLBACKS = {"belly": "spine", "spine": "hips", "chest": "spine", "upperChest": "chest", "neck": "upperChest"}
FALLBACKS |= {"Breast": "upperChest", "Shoulder": "upperChest", "UpperArmTwist": "UpperArm"}
FALLBACKS |= {"LowerArm": "UpperArm", "LowerArmTwist": "LowerArm", "Hand": "LowerArm", "Grip": "Hand"}
FALLBACKS |= {"UpperLegTwist": "UpperLeg", "LowerLeg": "UpperLeg", "LowerLegTwist": "LowerLeg"}
FALLBACKS |= {"Foot": "LowerLeg", "Toes": "Foot", **{f"Finger{k}": "Hand" for k in range(3)}}
PLAIN = Node("Armature")
Z_UP = Node("Armature", rotation=(0.5**0.5, 0, 0, 0.5**0.5))
CENTIMETRES = Node("Armature", scale=(100, 100, 100))


@dataclass(frozen=True)
class Build:
    rig: str
    height: float = 1.75  # m, without a hat or ears
    heads: float = 7.5
    legs: float = 0.6  # share of the height under the chin
    girth: float = 1.0
    squareness: float = 2.0  # the power of its superellipsoids
    droop: float = 0.0  # rad, of the arms
    extras: tuple = ()  # hat, ears, sword, shield, tail
    rigid: bool = False
    nameless: bool = False
    root: Node = PLAIN


FAMILY = {
    "adult": Build("mixamo"),
    "rigify adult": Build("rigify", 1.85, 8, droop=0.6),
    "lanky": Build("unreal", 2.1, 9, 0.63, 0.7, droop=0.8, root=CENTIMETRES),
    "brute": Build("biped", 2.6, 6, 0.45, 1.7, droop=0.7, root=Z_UP),
    "child": Build("creator", 1.1, 5, 0.53, 1.1, droop=0.5),
    "knight": Build("no neck", 2.3, 2.3, 0.4, 2.1, extras=("sword", "shield")),
    "wizard": Build("no neck", 2.4, 2.5, 0.4, 2.0, extras=("hat", "sword")),
    "rabbit": Build("loose feet", 1.4, 3, 0.42, 1.7, extras=("ears", "tail")),
    "ball": Build("rigify", 4.2, 3.5, 0.33, 3.0, droop=0.3),
    "bobble": Build("mixamo", 0.9, 2, 0.5, 1.5, droop=0.4),
    "imp": Build("unreal", 0.7, 4, 0.52, 1.2, extras=("ears",)),
    "tin robot": Build("loose feet", 4.2, 2.8, 0.5, 1.8, 5, droop=1.1, rigid=True),
    "drone": Build("no hands", 1.8, 6, 0.58, 1.5, 4, nameless=True, root=Z_UP),
    "toy robot": Build("no hands", 0.8, 3, 0.5, 1.6, 6, droop=1.2, rigid=True, nameless=True),
    "mini": Build("no knees", 0.7, 2.2, 0.45, 2.2, 4),
    "blocky": Build("no knees", 2.7, 3.4, 0.52, 1.9, 8, droop=1.45, rigid=True),
}


def joints_of(build):
    """By the names that rigs use, with a side on those of limbs."""
    head = build.height / build.heads
    chin, wide = build.height - head, build.girth * (build.height - head) / 1.5
    hip, shoulder = build.legs * chin, chin - 0.05 * chin
    trunk, ankle, foot = shoulder - hip, 0.045 * chin * build.girth**0.5, 0.1 * chin * build.girth**0.5
    levels = {"hips": 0.05, "belly": -0.03, "spine": 0.2, "chest": 0.43, "upperChest": 0.7}
    found = {name: (0, hip + level * trunk, 0) for name, level in levels.items()}
    found |= {"floor": (0, 0, 0), "neck": (0, chin - 0.02 * chin, 0), "nape": (0, chin, 0)}
    found |= {"head": (0, chin + 0.02 * chin, 0), "crown": (0, build.height, 0)}
    start, way = (
        np.array([0.18 * wide, shoulder, 0]),
        np.array([np.cos(build.droop), -np.sin(build.droop), 0]),
    )
    arm = {"UpperArm": 0, "UpperArmTwist": 0.09, "LowerArm": 0.18, "LowerArmTwist": 0.26, "Hand": 0.34}
    half = {name: start + way * chin * along for name, along in (arm | {"Grip": 0.39, "Tip": 0.45}).items()}
    half |= {f"Finger{k}": half["Hand"] + way * 0.02 * chin + (0, 0, 0.02 * wide * (k - 1)) for k in range(3)}
    leg = {"UpperLeg": 0, "UpperLegTwist": 0.25, "LowerLeg": 0.5, "LowerLegTwist": 0.75, "Foot": 1}
    half |= {name: (0.09 * wide, hip + (ankle - hip) * down, 0) for name, down in leg.items()}
    half |= {"Toes": (0.09 * wide, 0.3 * ankle, 0.85 * foot), "Heel": (0.09 * wide, 0, -0.4 * foot)}
    half |= {"Pole": (0.09 * wide, hip / 2, hip), "Shoulder": (0.03 * wide, shoulder, 0)}
    half |= {"Breast": (0.07 * wide, hip + 0.72 * trunk, 0.05 * wide)}
    for side, x in (("left", 1), ("right", -1)):
        found |= {side + name: np.multiply(at, (x, 1, 1)) for name, at in half.items()}
    return {name: np.array(at, float) for name, at in found.items()}


def shells_of(build):
    """Rows of a shell's joint, middle, half sizes and turn. An extra also has its node's name."""
    at, head, rows = joints_of(build), build.height / build.heads, []
    wide, trunk = build.girth * (build.height - head) / 1.5, at["leftUpperArm"][1] - at["leftUpperLeg"][1]

    def lump(joint, middle, halves, extra=None):
        rows.append((joint, np.array(middle, float), np.array(halves, float), quaternions.identity(), extra))

    def limb(joint, start, end, radius):
        run = at[end] - at[start]
        halves = np.array([radius, np.linalg.norm(run) / 2 + 0.7 * radius, radius])
        rows.append((joint, at[start] + run / 2, halves, quaternions.between((0, 1, 0), run), None))

    for joint, level, halves in (("hips", 0.05, 0.16), ("belly", 0.4, 0.155), ("upperChest", 0.76, 0.17)):
        middle = (0, at["leftUpperLeg"][1] + level * trunk, 0)
        lump(joint, middle, (halves * wide, (0.24 + 0.04 * build.girth) * trunk, 0.115 * wide))
    limb("neck", "neck", "head", 0.045 * wide)
    broad = 0.36 + 0.5 / build.heads**1.5
    lump("head", (0, build.height - head / 2, 0.03 * head), (broad * head, head / 2, 0.46 * head))
    for side, x in (("left", 1), ("right", -1)):
        for part, end, radius in (
            ("UpperArm", "LowerArm", 0.05),
            ("LowerArm", "Hand", 0.04),
            ("Hand", "Tip", 0.03),
        ):
            limb(side + part, side + part, side + end, radius * wide)
        limb(side + "UpperLeg", side + "UpperLeg", side + "LowerLeg", 0.08 * wide)
        shin = at[side + "LowerLeg"][1] - 0.4 * at[side + "Foot"][1]
        middle = at[side + "LowerLeg"] - (0, 0.42 * shin, 0)
        lump(side + "LowerLeg", middle, (0.058 * wide, 0.58 * shin, 0.058 * wide))
        ankle, toes = at[side + "Foot"], at[side + "Toes"]
        lump(
            side + "Foot",
            ankle * (1, 0.6, 1) + (0, 0, 0.45 * toes[2]),
            (0.05 * wide, 0.6 * ankle[1], toes[2]),
        )
        lump(side + "Breast", at[side + "Breast"], (0.05 * wide,) * 3)
        for k in range(3):
            lump(f"{side}Finger{k}", at[f"{side}Finger{k}"], (0.015 * wide,) * 3)
        if "ears" in build.extras:
            lump(
                "head",
                (0.25 * x * head, build.height + 0.3 * head, 0),
                np.multiply((0.1, 0.45, 0.05), head),
                side + "Lug",
            )
    if "hat" in build.extras:
        lump("head", (0, build.height - 0.15 * head, 0), np.multiply((0.85, 0.03, 0.85), head), "Brim")
        lump("head", (0, build.height, 0), np.multiply((0.3, 0.5, 0.3), head), "Hat")
    if "sword" in build.extras:
        lump(
            "rightGrip",
            at["rightGrip"] + (0, 0, 0.15 * build.height),
            np.multiply((0.02, 0.008, 0.22), build.height),
            "Sword",
        )
    if "shield" in build.extras:
        lump(
            "leftGrip",
            at["leftGrip"] + (0, 0.04 * build.height, 0),
            np.multiply((0.12, 0.015, 0.12), build.height),
            "Shield",
        )
    if "tail" in build.extras:
        lump("hips", at["hips"] - (0, 0, 0.14 * wide), (0.05 * wide,) * 3, "Tuft")
    return rows


def volume_of(build):
    """Of the union of its shells, m³, by sampling each."""
    shells, total = shells_of(build), 0.0
    cube = np.random.default_rng(0).uniform(-1, 1, (3000, 3))
    own = cube[(np.abs(cube) ** build.squareness).sum(axis=1) < 1]
    for count, (_, middle, halves, turn, _) in enumerate(shells):
        points = middle + quaternions.rotate(turn, own * halves)
        for _, other, sizes, tilt, _ in shells[:count]:
            within = quaternions.rotate(quaternions.inverse(tilt), points - other) / sizes
            points = points[(np.abs(within) ** build.squareness).sum(axis=1) > 1]
        total += 8 * halves.prod() * len(points) / len(cube)
    return total


def bones_of(build):
    """Rows of name, parent's name, joint, and whether it may have skin."""
    sides, listed = RIGS[build.rig]
    rows = {}
    for entry in listed:
        for side, word in zip(("left", "right"), sides, strict=True):
            name, parent, joint = entry.replace("{}", word).replace("@", "<").split("<")
            bare = joint.removeprefix("!")
            rows[name] = name, parent, side + bare if bare[0].isupper() else bare, bare == joint
    return list(rows.values())


def name_in_file(build, name):
    return f"node{[row[0] for row in bones_of(build)].index(name)}" if build.nameless else name


def bone_at(build, joint):
    """The name in the file of the first bone that is there and is no control, or None."""
    found = [name for name, _, at, has_skin in bones_of(build) if at == joint and has_skin]
    return name_in_file(build, found[0]) if found else None


def superellipsoid(power, rings=10, sides=16):
    latitude, longitude = (
        np.linspace(-np.pi / 2, np.pi / 2, rings + 1)[:, None],
        np.arange(sides) * 2 * np.pi / sides,
    )
    x, z = np.cos(latitude) * np.sin(longitude), np.cos(latitude) * np.cos(longitude)
    normals = np.stack([x, np.broadcast_to(np.sin(latitude), x.shape), z], -1).reshape(-1, 3)
    here = np.arange(rings * sides).reshape(-1, sides)
    beside = np.roll(here, -1, axis=1)
    triangles = np.stack([here, beside, beside + sides, here, beside + sides, here + sides], -1).reshape(
        -1, 3
    )
    return np.sign(normals) * np.abs(normals).round(12) ** (2 / power), triangles, normals


def game_rig(path, build, change=lambda mesh: mesh):
    """Writes it as a GLB. `change` may spoil each shell."""
    at, bones = joints_of(build), bones_of(build)
    numbers = {name: k for k, (name, *_) in enumerate(bones)} | {"": len(bones)}
    places = np.array([*(at[joint] for _, _, joint, _ in bones), (0, 0, 0)])
    owners = {joint: k for k, (_, _, joint, has_skin) in reversed(list(enumerate(bones))) if has_skin}
    nodes = [
        Node(name_in_file(build, name), numbers[parent], tuple(places[k] - places[numbers[parent]]))
        for k, (name, parent, *_) in enumerate(bones)
    ]

    def owner(joint):
        side = next((side for side in ("left", "right") if joint.startswith(side)), "")
        above = FALLBACKS.get(joint.removeprefix(side), "")
        return owners[joint] if joint in owners else owner(side + above if above[0].isupper() else above)

    points, triangles, normals = superellipsoid(build.squareness)
    skin, parts, holders = [], [], []
    for joint, middle, halves, turn, extra in shells_of(build):
        bone, colour = owner(joint), (0.8, 0.3, 0.1) if extra else (0.2 + 0.1 * (len(joint) % 6), 0.5, 0.7)
        placed = middle + quaternions.rotate(turn, points * halves)
        mesh = change(
            Mesh(
                joint, placed, triangles, quaternions.rotate(turn, normals), material=Material(colour=colour)
            )
        )
        if build.rigid or extra:
            name = f"part{len(parts)}" if build.nameless or not extra else extra
            holders.append(Node(name, bone, tuple(middle - places[bone]), shape=len(parts)))
            parts.append((replace(mesh, positions=mesh.positions - middle),))
            continue
        # A limb's far end is shared with its twist bone, and its near end with the bone above.
        along = (mesh.positions - middle) @ quaternions.rotate(turn, (0, 1, 0)) / halves[1]
        bends = joint.endswith(("Arm", "Leg")) and joint != "leftLowerLeg" and joint != "rightLowerLeg"
        twist = owner(joint + "Twist") if bends else bone
        above = owner(joint.replace("LowerArm", "UpperArm")) if bends else bone
        shares = np.c_[along.clip(0, 0.9) * (twist != bone), (-along - 0.6).clip(0) * (above != bone)]
        weights = np.c_[1 - shares.sum(axis=1), shares, 0 * along]
        skin.append(replace(mesh, joints=np.where(weights > 0, [bone, twist, above, 0], 0), weights=weights))
    inverses = np.linalg.inv(Poser(Stage((*nodes, Node("")), ())).matrices(None)[:-1])
    nodes += [build.root, *holders] + [Node("skin", shape=len(parts), skin=0)] * bool(skin)
    skins = (Skin("skin", np.arange(len(bones)), inverses),) * bool(skin)
    return glb(path, Stage(tuple(nodes), (*parts, *[tuple(skin)] * bool(skin)), skins))
