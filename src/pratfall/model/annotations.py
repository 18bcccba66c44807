"""What a glTF file has beside its meshes and bones: other programs' `extras`, lights and cameras."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from pratfall.maths.arrays import Floats


@dataclass(frozen=True, eq=False)
class Attachment:
    """A light or a camera, as glTF's JSON has it."""

    name: str
    bones: tuple[str, ...]  # its own, and then those that it hangs from
    matrix: Floats  # 4 x 4, among the meshes as the file has them
    light: Mapping[str, Any] | None
    camera: Mapping[str, Any] | None


@dataclass(frozen=True, eq=False)
class Annotations:
    extras: Mapping[str, Any] = field(default_factory=dict)  # of its "document", "asset" and "scene"
    bones: Mapping[str, Any] = field(default_factory=dict)  # the extras of their nodes
    attachments: tuple[Attachment, ...] = ()
