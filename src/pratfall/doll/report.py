"""The bind-pose report: what was assembled, and what was left out."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from pratfall.doll.boxes import gaps, union
from pratfall.doll.entities import Member
from pratfall.doll.pile import Part
from pratfall.errors import PratfallError
from pratfall.maths.arrays import Floats
from pratfall.model.poser import generations
from pratfall.storage import read_text

SUFFIX = ".bindpose.txt"
SCHEMA = "jarvig.character 1"
OFF_MIDDLE = 0.04  # m
SENTENCES = {
    "contact": (
        "Wide defaults, not measured ranges.",
        "The first part whose box touches it, outwards from the hip.",
    ),
    "anatomical": (
        "Human ranges. A part with no role is fixed.",
        "The next part towards the hip, as in a skeleton.",
    ),
    "balls": "The ball that joins each part to its parent.",
    "nodes": "The origins of the source's nodes.",
}


def report_text(
    name: str, members: Sequence[Member], outliers: Sequence[Part], left_out: int, tree: str, pivots: str
) -> str:
    boxes = np.array([member.piece.box for member in members])
    (low, high), names = union(boxes), [member.piece.name for member in members]
    (width, height, depth), pelvis = high - low, members[0].piece.centre[1]
    above, ratio = _length(pelvis - low[1]), _length((pelvis - low[1]) / (height or 1))
    head = {
        "character": name,
        "schema": SCHEMA,
        "parts": len(members),
        "outliers": len(outliers),
        "outline_triangles_excluded": left_out,
        "feet_y": _length(low[1]),
        "pelvis": f"{names[0]} center_y={_length(pelvis)} height_m={above} ratio={ratio}",
        "bounds_m": f"width={_length(width)} height={_length(height)} depth={_length(depth)}",
        "symmetry_max_m": _length(_asymmetry(boxes.mean(axis=1) - (low + high) / 2)),
        "contact_tree_depth": len(generations(np.array([member.parent for member in members]))),
        "limits": SENTENCES[tree][0],
        "pivots": SENTENCES[pivots],
        "joint_parent": SENTENCES[tree][1],
        "document_space": "The source's own. Placing adds one translation to the root.",
        "collision": "null",
        "animation_set": "null",
    }
    lines = _rows(head, "")
    for place, member in enumerate(members):
        piece, parent = member.piece, "(none)" if member.parent < 0 else members[member.parent].entity.name
        own = {"source_name": piece.name, "entity": member.entity.name, **_source(piece.part, parent)}
        own |= {
            "socket_world": _tuple(member.socket),
            "joint_local": _pose(member.pose.translation, member.pose.rotation),
        }
        own |= _extent(
            piece.box, piece.triangles, np.delete(boxes, place, 0), names[:place] + names[place + 1 :]
        )
        lines += [f"part {place}", *_rows(own | {"outlier": "false"}, "  ")]
    for part in outliers:
        own = _source(part, "(none)") | _extent(part.box, part.triangles, boxes, names) | {"outlier": "true"}
        lines += [f"outlier {_line(part.name)}", *_rows(own, "  ")]
    return "\n".join(lines)


def read_report(path: Path) -> dict[str, Any]:
    """Its header's values as text, but `parts` and `outliers`, which are lists of each one's."""
    head, blocks = dict[str, Any](), {"part": list[dict[str, str]](), "outlier": list[dict[str, str]]()}
    block = head
    for number, line in enumerate(read_text(path).split("\n"), 1):
        (key, colon, value), (kind, _, title) = line.strip().partition(":"), line.partition(" ")
        if kind in blocks:
            blocks[kind].append(block := {"source_name": title})
        elif colon:
            block[key] = value.strip()
        elif key:
            raise PratfallError(f"{path}: line {number} of a bind-pose report must be `key: value`")
    if head.get("schema") != SCHEMA:
        raise PratfallError(f"{path}: the schema of a bind-pose report must be {SCHEMA!r}")
    if (head.get("parts"), head.get("outliers")) != tuple(str(len(each)) for each in blocks.values()):
        raise PratfallError(f"{path}: it does not list as many parts and outliers as its header says")
    return head | {"parts": blocks["part"], "outliers": blocks["outlier"]}


def _asymmetry(centres: Floats) -> float:
    apart = np.linalg.norm(centres[:, None] * (-1, 1, 1) - centres, axis=-1) + np.diag(
        np.full(len(centres), np.inf)
    )
    return float(apart.min(axis=1)[np.abs(centres[:, 0]) > OFF_MIDDLE].max(initial=0))


def _source(part: Part, parent: str) -> dict[str, str]:
    local = _pose(part.node.translation, part.node.rotation, part.node.scale)
    world = _pose(part.matrix[:3, 3], part.rotation, part.scale)
    return {"source_parent": part.source_parent, "joint_parent": parent, "local": local, "world": world}


def _extent(box: Floats, triangles: int, others: Floats, names: Sequence[str]) -> dict[str, str]:
    apart = np.linalg.norm(gaps(others, box), axis=1)
    neighbour = f"{names[apart.argmin()]} gap_m={_length(apart.min())}" if names else "(none)"
    return {
        "bounds": f"{_tuple(box[0], 6)} {_tuple(box[1], 6)}",
        "triangles": str(triangles),
        "neighbor": neighbour,
    }


def _rows(values: dict[str, Any], indent: str) -> list[str]:
    return [f"{indent}{key}: {_line(str(value))}" for key, value in values.items()]


def _line(text: str) -> str:
    return " ".join(text.splitlines())


def _length(value: float) -> str:
    return f"{value:z.6f}"


def _tuple(values: Iterable[float], places: int = 8) -> str:
    return "(" + ", ".join(f"{value:z.{places}f}" for value in values) + ")"


def _pose(*parts: Iterable[float]) -> str:
    return " ".join(f"{letter}={_tuple(part)}" for letter, part in zip("trs", parts, strict=False))
