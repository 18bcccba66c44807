"""A look-alike of a ball-joint doll: three copies, outline shells, two-sided meshes, scaled nodes."""

from dataclasses import replace

import numpy as np

from pratfall.doll.sample import sample_part, sample_rows
from pratfall.formats.gltf.writer import write_glb
from pratfall.maths import quaternions
from pratfall.model.mesh import Material, Mesh
from pratfall.model.model_transforms import affine, moved_mesh
from pratfall.model.stage import Node, Stage

HOME = np.array([2.0, 0.0, 0.3])  # where the assembled copy stands
CHECK, OUTLINE = Material("check", (0.8, 0.7, 0.6)), Material("outline", (0.0, 0.0, 0.0))
MISSPELT = {"indexMid": "inderMid", "thumbKnot": "thunbKnot"}
UNPOSED = np.eye(4)
FULL_SIZE = 32  # sides, for about 150,000 triangles


def balls():
    """The centre of each piece's own, by its name."""
    found = {}
    for name, row in sample_rows():
        for ending, sign in ({".L": -1, ".R": 1} if row.get("ball", [0])[0] else {"": 1}).items():
            if "ball" in row:
                found[f"{MISSPELT.get(name, name)}.001{ending}"] = HOME + np.multiply(
                    row["ball"][:3], (sign, 1, 1)
                )
    return found


def joined(meshes):
    starts = np.cumsum([0, *(len(mesh.positions) for mesh in meshes)])
    triangles = np.concatenate([mesh.triangles + start for mesh, start in zip(meshes, starts, strict=False)])
    points, normals = (
        np.concatenate([getattr(mesh, name) for mesh in meshes]) for name in ("positions", "normals")
    )
    return Mesh("part", points, triangles, normals, material=CHECK)


def pile(path, sides=8, order=None, copies=3, naming=lambda name: name, pose=UNPOSED, rows=None):
    """Every second copy lies on its back, and the other spare ones are strewn. `order` seeds a shuffle."""
    random, nodes, shapes = np.random.default_rng(0), [], []
    root = Node("RootNode", rotation=(-(0.5**0.5), 0, 0, 0.5**0.5), scale=(0.01, 0.01, 0.01))
    above = affine(quaternions.to_matrix(root.rotation) * 0.01, np.zeros(3))
    for place, (name, row) in enumerate(rows or sample_rows()):
        mesh = moved_mesh(joined(sample_part(name, row, sides)), pose)
        turn, scale = (
            quaternions.normalised(random.normal(size=4)),
            random.uniform(50, 200, 3) * (1, 1, (-1) ** (place % 5 == 4)),
        )
        own = affine(quaternions.to_matrix(turn) * scale, random.uniform(-30, 30, 3))
        shell = replace(
            mesh,
            positions=mesh.positions + 0.001 * mesh.normals,
            triangles=mesh.triangles[:, ::-1],
            material=OUTLINE,
        )
        for copy in range(copies):
            # Each copy has data of its own, as in a download.
            inwards = np.linalg.inv(above @ own) + affine(np.zeros((3, 3)), np.full(3, 1e-6 * copy))
            shapes.append(tuple(moved_mesh(each, inwards) for each in (mesh, shell)))
            lying = quaternions.about((1, 0, 0), np.pi / 2 * (copy % 2))
            shift = (
                HOME
                if copy == 0
                else (-2.0 * copy, 0.12, 0)
                if copy % 2
                else (0.5 * (place % 6), 0, 2 * copy + 0.3 * (place // 6))
            )
            start = (
                np.linalg.inv(above) @ affine(quaternions.to_matrix(lying), np.array(shift)) @ above @ own
            )[:3, 3]
            turned = quaternions.multiply(quaternions.about((1, 0, 0), np.pi / 2 * (copy % 2)), turn)
            nodes.append(
                Node(
                    naming(f"{MISSPELT.get(name, name)}.{copy + 1:03}"),
                    0,
                    tuple(start),
                    tuple(turned),
                    tuple(scale),
                    len(shapes) - 1,
                )
            )
    nodes = (
        nodes if order is None else [nodes[k] for k in np.random.default_rng(order).permutation(len(nodes))]
    )
    write_glb(Stage((root, *nodes), tuple(shapes)), path)
    return path
