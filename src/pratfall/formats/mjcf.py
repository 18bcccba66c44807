"""A ragdoll and its skin as MuJoCo's XML, with Z up and facing +X. docs/mujoco.md describes it."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from pratfall.maths import quaternions
from pratfall.maths.arrays import Floats
from pratfall.model.mesh import Mesh
from pratfall.model.names import distinct
from pratfall.model.ragdoll import Box, Joint, RagdollSpec, RigidBody
from pratfall.model.recording import GRAVITY

AXES = [2, 0, 1]  # ours, in MuJoCo's order
TIME_STEP = 0.002  # s
SHORTEST_CAPSULE = 1e-3  # m
LIMP_FRICTION = 0.015  # share of a joint's strength
JOINT_DAMPING = 0.005  # share of a joint's strength, for each rad/s
ROTOR = 0.1  # of the child's mean inertia: three hinges with no mass between them need some
WIDEST_MIDDLE = math.radians(80)  # of three hinges: at 90° the outer two line up


def encode_mjcf(
    name: str, ragdoll: RagdollSpec, skins: Sequence[Mesh], textures: Mapping[int, str], credit: str
) -> bytes:
    """The skins are at rest, and weighted to the bodies. `textures` are files, by the pixels' `id`."""
    # MuJoCo wants each name once among its kind, and has taken these two for a body and a geom.
    root = Element("mujoco", model=_printable(name))
    names = list(
        distinct(["world", "floor", *(_printable(body.name) or "body" for body in ragdoll.bodies)])[2:]
    )
    _add(root, "compiler", angle="radian", balanceinertia="true")
    _add(root, "option", timestep=TIME_STEP, gravity=(0, 0, -GRAVITY), integrator="implicitfast")
    if credit:
        _add(_add(root, "custom"), "text", name="credits", data=_printable(credit))
    assets, world, actuators = _add(root, "asset"), _add(root, "worldbody"), Element("actuator")
    _add(world, "light", pos=(2, 1, 4), dir=(-2, -1, -4), directional="true")
    _add(world, "geom", name="floor", type="plane", size=(10, 10, 0.1), friction=ragdoll.bodies[0].friction)
    hinges = [f"{names[0]}_free"]
    joints, made = {joint.child: joint for joint in ragdoll.joints}, list[Element]()
    for index, body in enumerate(ragdoll.bodies):
        joint = joints.get(index)
        above, start = (
            (made[joint.parent], ragdoll.bodies[joint.parent].origin) if joint else (world, (0, 0, 0))
        )
        made.append(_add_body(above, names[index], body, start, hidden=bool(skins)))
        if joint:
            _add_hinges(made[-1], actuators, hinges, joint, ROTOR * sum(body.inertia) / 3, ragdoll.passive)
        else:
            _add(made[-1], "freejoint", name=f"{names[index]}_free")
    contact, deformable = _add(root, "contact"), _add(root, "deformable")
    for first, second in ragdoll.overlapping:
        _add(contact, "exclude", body1=names[first], body2=names[second])
    for file in textures.values():
        _add(assets, "texture", name=file, type="2d", file=file)
    for index, mesh in enumerate(skins):
        _add_material(assets, f"skin{index}", mesh, textures.get(id(mesh.material.texture)))
        _add_skin(deformable, f"skin{index}", mesh, ragdoll, names)
    root.append(actuators)
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, "utf-8")) + b"\n"


def _add(parent: Element, tag: str, **values: Any) -> Element:
    texts = {
        key: value if isinstance(value, str) else _numbers(value)
        for key, value in values.items()
        if value is not None
    }
    return ElementTree.SubElement(parent, tag, texts)


def _numbers(values: ArrayLike) -> str:
    return " ".join(f"{value:.9g}" for value in np.ravel(values).tolist())


def _printable(text: str) -> str:
    """Without what XML cannot hold."""
    return re.sub(r"[\x00-\x1f\ud800-\udfff\ufffe\uffff]", " ", text)


def _turned(vectors: ArrayLike, origin: ArrayLike = (0, 0, 0)) -> Floats:
    return np.asarray(np.subtract(vectors, origin)[..., AXES] + 0.0)


def _add_body(above: Element, name: str, body: RigidBody, start: ArrayLike, hidden: bool) -> Element:
    made, shape = _add(above, "body", name=name, pos=_turned(body.origin, start)), body.shape
    _add(
        made,
        "inertial",
        pos=_turned(body.centre, body.origin),
        mass=body.mass,
        diaginertia=_turned(body.inertia),
    )
    form: dict[str, Any]
    if isinstance(shape, Box):
        turn = (shape.rotation[3], *_turned(shape.rotation[:3]))
        form = {
            "type": "box",
            "pos": _turned(shape.centre, body.origin),
            "size": _turned(shape.half_size),
            "quat": turn,
        }
    elif math.dist(shape.start, shape.end) < SHORTEST_CAPSULE:
        form = {"type": "sphere", "pos": _turned(shape.start, body.origin), "size": shape.radius}
    else:
        form = {
            "type": "capsule",
            "fromto": _turned([shape.start, shape.end], body.origin),
            "size": shape.radius,
        }
    _add(made, "geom", name=name, **form, friction=body.friction, group=3 if hidden else None)
    return made


def _add_hinges(
    body: Element, actuators: Element, taken: list[str], joint: Joint, armature: float, passive: bool
) -> None:
    """`taken` has the joints' names so far, as the hinge of `arm_twist` is not the twist of `arm`."""
    for suffix, axis, low, high in _hinges(joint):
        taken.append(name := distinct([*taken, body.attrib["name"] + suffix])[-1])
        friction = joint.strength * (1 if passive else LIMP_FRICTION)
        span = (low, high) if 1e-6 < high - low < 1.9 * math.pi else None
        damping = friction * JOINT_DAMPING / LIMP_FRICTION
        _add(
            body,
            "joint",
            name=name,
            axis=_turned(axis),
            range=span,
            armature=armature,
            frictionloss=friction,
            damping=damping,
        )
        if not passive:
            gains = joint.stiffness, joint.damping
            _add(
                actuators, "motor", name=name, joint=name, gear=joint.strength, ctrlrange=(-1, 1), user=gains
            )


def _hinges(joint: Joint) -> list[tuple[str, Floats, float, float]]:
    """Each one's axis and range, where 0 is the rest pose. A ball is two swings and then a twist."""
    frame = Rotation.from_quat(quaternions.between((0, 0, 1), joint.axis))
    first, middle, twist = (frame.inv() * Rotation.from_quat(joint.centre).inv() * frame).as_euler("XYZ")
    twisting = np.array(joint.axis), joint.limits[0] - twist, joint.limits[1] - twist
    if joint.kind != "ball":
        return [("", *twisting)] if joint.kind == "hinge" and joint.limits[1] > joint.limits[0] else []
    # MuJoCo takes each axis as it lies in the rest pose, where those after it have already turned.
    outer = frame.apply(Rotation.from_euler("YZ", [middle, twist]).inv().apply((1, 0, 0)))
    inner, reach = (
        frame.apply(Rotation.from_euler("Z", -twist).apply((0, 1, 0))),
        min(joint.cone, WIDEST_MIDDLE),
    )
    hinges = [
        ("_swing1", outer, -joint.cone - first, joint.cone - first),
        ("_swing2", inner, -reach - middle, reach - middle),
        ("_twist", *twisting),
    ]
    return [each for each in hinges if each[3] > each[2]]


def _add_material(assets: Element, name: str, mesh: Mesh, texture: str | None) -> None:
    linear = np.multiply(mesh.material.colour, 1 if mesh.colours is None else mesh.colours.mean(axis=0))
    opacity = 1 if mesh.material.opacity is None else mesh.material.opacity
    _add(
        assets,
        "material",
        name=name,
        texture=texture,
        rgba=(*linear.clip(0, 1) ** (1 / 2.2), opacity),
        specular=0.05,
    )


def _add_skin(deformable: Element, name: str, mesh: Mesh, ragdoll: RagdollSpec, names: list[str]) -> None:
    assert mesh.joints is not None and mesh.weights is not None
    uvs = None if mesh.uvs is None else mesh.uvs.astype(float).round(5)
    skin = _add(
        deformable,
        "skin",
        name=name,
        material=name,
        vertex=_turned(mesh.positions).round(5),
        texcoord=uvs,
        face=mesh.triangles,
    )
    for index, body in enumerate(ragdoll.bodies):
        weights = (mesh.weights * (mesh.joints == index)).sum(axis=1, dtype=float).round(4)
        if len(used := np.flatnonzero(weights)):
            _add(
                skin,
                "bone",
                body=names[index],
                bindpos=_turned(body.origin),
                bindquat=(1, 0, 0, 0),
                vertid=used,
                vertweight=weights[used],
            )
