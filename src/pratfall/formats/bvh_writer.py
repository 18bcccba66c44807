"""Writing a clip as BVH, in centimetres."""

import warnings

import numpy as np
from scipy.spatial.transform import Rotation

from pratfall.maths.arrays import Floats
from pratfall.model.clip import Clip
from pratfall.storage import PathLike, replacing

CENTIMETRES = 100
TIP = 0.4  # an end site is this share of its bone's offset further on


def write_bvh(clip: Clip, path: PathLike) -> None:
    """The skeleton's rest rotations must be the identity, since BVH has none."""
    order: list[int] = []
    lines = ["HIERARCHY", *_joint(clip, 0, "", order)]
    with warnings.catch_warnings(action="ignore"):  # at gimbal lock the angles are still right
        angles = Rotation.from_quat(clip.rotations[:, order].reshape(-1, 4)).as_euler("ZXY")
    angles = np.degrees(np.unwrap(angles.reshape(len(clip.rotations), -1), axis=0))
    lines += ["MOTION", f"Frames: {len(angles)}", f"Frame Time: {1 / clip.rate:.8f}"]
    lines += map(_row, np.hstack([clip.root_positions * CENTIMETRES, angles]))
    with replacing(path) as scratch:
        scratch.write_text("\n".join(lines) + "\n", "utf-8", newline="\n")


def _joint(clip: Clip, bone: int, indent: str, order: list[int]) -> list[str]:
    skeleton, inside = clip.skeleton, indent + "\t"
    offset = skeleton.translations[bone] * CENTIMETRES * (bone > 0)
    order.append(bone)
    lines = [
        f"{indent}{'JOINT' if bone else 'ROOT'} {skeleton.names[bone]}",
        indent + "{",
        f"{inside}OFFSET {_row(offset)}",
        f"{inside}CHANNELS {3 if bone else '6 Xposition Yposition Zposition'} Zrotation Xrotation Yrotation",
    ]
    children = np.flatnonzero(skeleton.parents == bone).tolist()
    for child in children:
        lines += _joint(clip, child, inside, order)
    if not children:
        lines += [inside + "End Site", inside + "{", f"{inside}\tOFFSET {_row(offset * TIP)}", inside + "}"]
    return [*lines, indent + "}"]


def _row(values: Floats) -> str:
    return " ".join(f"{value:.4f}" for value in values.tolist())
