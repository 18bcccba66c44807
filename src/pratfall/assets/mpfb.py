"""Our reader for MPFB2's base mesh, morph targets, rig and masks."""

import gzip
import io
import json
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from importlib import resources
from pathlib import Path, PurePosixPath

import numpy as np
from PIL import Image

from pratfall.assets.store import Arrays, Files, cached_arrays
from pratfall.maths.arrays import Floats, Ints, Pixels

LAYOUT = "arrays2"  # change it with anything that `_parse` returns
METRES_PER_UNIT = 0.1
MASK_SIZE = 1024  # px
RIGS = "mpfb2/rigs/standard/"


@dataclass(frozen=True, eq=False)
class Target:
    vertices: Ints  # (moved,)
    offsets: Floats  # (moved, 3) m


@dataclass(frozen=True, eq=False)
class BodyData:
    """Y is up and +Z forward. The skin's vertices come first, then helpers and the cubes that mark joints."""

    positions: Floats  # (vertex, 3) m
    mirror: Ints  # (vertex,) its twin on the other side
    quads: Ints  # (quad, 4) the skin
    quad_uvs: Ints  # (quad, 4) indices in `uvs`
    uvs: Floats  # (uv, 2), v downwards as in glTF
    groups: dict[str, Ints]  # the vertices of each joint cube and helper
    helpers: dict[str, Ints]  # (quad, 4) of each helper
    weights: dict[str, Floats]  # (vertex,) by bone of the `game_engine` rig
    jaw_weights: Floats  # (vertex,) the share that follows the jaw
    targets: dict[str, Target]
    masks: dict[str, Pixels]  # (row, column)


@cache
def body_data() -> BodyData:
    archive = Path(str(resources.files("pratfall_bundled")), "body.zip")  # see mpfb.toml
    arrays = cached_arrays(archive, "body data", LAYOUT, _parse)

    def section(prefix: str) -> Arrays:
        return {name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)}

    ends = arrays["target_ends"][:-1]
    targets = map(Target, np.split(arrays["target_vertices"], ends), np.split(arrays["target_offsets"], ends))
    return BodyData(
        **{name: arrays[name] for name in ("positions", "mirror", "quads", "quad_uvs", "uvs", "jaw_weights")},
        groups=section("group/"),
        helpers=section("helper/"),
        weights=section("weight/"),
        targets=dict(zip(arrays["target_names"].tolist(), targets, strict=True)),
        masks=section("mask/"),
    )


def _parse(files: Files) -> Arrays:
    arrays = _mesh(files["mpfb2/3dobjs/base.obj"].decode())
    count = len(arrays["positions"])
    pairs = np.loadtxt(io.BytesIO(files["mpfb2/mesh_metadata/hm08.mirror"]), int, usecols=(0, 1))
    pairs = pairs[pairs[:, 1] >= 0]
    arrays["mirror"] = np.arange(count)
    arrays["mirror"][pairs[:, 0]] = pairs[:, 1]
    for bone, weights in _weights(files[RIGS + "weights.game_engine.json"], count).items():
        arrays[f"weight/{bone}"] = weights
    arrays["jaw_weights"] = _jaw_weights(files, count)
    return arrays | _targets(files) | _masks(files)


def _mesh(text: str) -> Arrays:
    rows: dict[str, list[list[str]]] = defaultdict(list)
    faces: dict[str, list[list[list[str]]]] = defaultdict(list)
    group = ""
    for kind, *words in filter(None, map(str.split, text.splitlines())):
        if kind == "g":
            group = words[0]
        elif kind == "f":
            faces[group].append([corner.split("/") for corner in words])
        else:
            rows[kind].append(words)
    corners = {name: np.array(quads, np.int32) - 1 for name, quads in faces.items() if "genital" not in name}
    skin = corners.pop("body")
    helpers = {
        name.replace("-", "/", 1): quads[..., 0]
        for name, quads in corners.items()
        if name.startswith("helper")
    }
    return (
        helpers
        | {
            "positions": np.array(rows["v"], float) * METRES_PER_UNIT,
            "uvs": np.array(rows["vt"], float) * (1, -1) + (0, 1),
            "quads": skin[..., 0],
            "quad_uvs": skin[..., 1],
        }
        | {f"group/{name}": np.unique(quads[..., 0]) for name, quads in corners.items()}
    )


def _weights(document: bytes, count: int) -> Arrays:
    dense = {}
    for bone, pairs in json.loads(document)["weights"].items():
        vertices, weights = np.reshape(pairs, (-1, 2)).T
        dense[bone] = np.bincount(vertices.astype(int), weights, count).astype(np.float32)
    return dense


def _jaw_weights(files: Files, count: int) -> Floats:
    """The `game_engine` rig has no jaw, so take all that hangs from the `default` rig's."""
    bones = json.loads(files[RIGS + "rig.default.json"])
    weights = _weights(files[RIGS + "weights.default.json"], count)

    def follows_jaw(bone: str) -> bool:
        return bone == "jaw" or (bone in bones and follows_jaw(bones[bone]["parent"]))

    moved = np.sum([row for bone, row in weights.items() if follows_jaw(bone)], axis=0)
    return np.asarray(moved / np.maximum(np.sum(list(weights.values()), axis=0), 1e-6))


def _targets(files: Files) -> Arrays:
    tables = {}
    for path, content in files.items():
        name, found, suffix = PurePosixPath(path).name.partition(".target")
        if found:
            lines = (gzip.decompress(content) if suffix == ".gz" else content).splitlines()
            rows = [line for line in lines if line[:1].isdigit()]
            tables[name] = np.loadtxt(rows, np.float32, ndmin=2) if rows else np.zeros((0, 4), np.float32)
    joined = np.concatenate(list(tables.values()))
    return {
        "target_names": np.array(list(tables)),
        "target_ends": np.cumsum([len(table) for table in tables.values()]),
        "target_vertices": joined[:, 0].astype(np.uint16),
        "target_offsets": joined[:, 1:] * np.float32(METRES_PER_UNIT),
    }


def _masks(files: Files) -> Arrays:
    masks = {}
    for path, content in files.items():
        if path.endswith(".jpg"):
            picture = Image.open(io.BytesIO(content)).convert("L").resize((MASK_SIZE, MASK_SIZE))
            masks["mask/" + PurePosixPath(path).stem.removeprefix("mpfb_")] = np.asarray(picture)
    return masks
