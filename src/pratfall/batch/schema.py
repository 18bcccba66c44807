"""The keys of a batch file, and one job out of it. docs/batches.md explains them."""

from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

from pratfall.training.rollouts import Rollout

VERSION = 1
MOST_JOBS = 100_000
USUAL_TIMEOUT = 3600.0  # s, of which a first run spends some minutes compiling
LONGEST_TIMEOUT = 1e6  # s

Name = Annotated[str, Meta(pattern=r"^\w[\w .-]{0,59}$")]
Output = Literal["glb", "npz", "csv", "webp"]
Timeout = Annotated[float, Meta(gt=0, le=LONGEST_TIMEOUT)]


class Entry(Struct, kw_only=True):
    name: Name
    seed: Annotated[int, Meta(ge=0)] | None = None  # by default 0, or the scene's own
    count: Annotated[int, Meta(ge=1, le=MOST_JOBS)] = 1  # consecutive seeds
    set: dict[str, Any] = {}
    sweep: dict[str, Any] = {}
    timeout: Timeout | None = None  # by default the batch's


class PeopleEntry(Entry, kw_only=True):
    lods: list[int] = field(default_factory=lambda: [0])


class ScenesEntry(Entry, kw_only=True):
    file: str | None = None
    demo: str | None = None
    outputs: list[Output] = field(default_factory=lambda: ["glb"])
    peaks: list[str] = []


class Batch(Struct):
    version: int = VERSION
    timeout: Timeout = USUAL_TIMEOUT
    people: list[PeopleEntry] = []
    scenes: list[ScenesEntry] = []


class Job(Struct):
    """All that a worker needs, but for the models, motions and sounds that a scene names."""

    stem: str  # of its files, under the folder of results
    seed: int
    swept: dict[str, Any]
    document: dict[str, Any]  # a person's traits or a whole scene, with the changes made
    scene_file: str | None = None  # None for a person
    outputs: list[Output] = []
    peaks: list[str] = []
    lods: list[int] = []
    digest: str = ""  # of all that decides its results, but for the files that it reads
    error: str | None = None  # why it cannot be run
    rollout: Rollout | None = None  # in place of a person or a scene
    timeout: float = USUAL_TIMEOUT  # s

    @property
    def folder(self) -> Path:
        """In which its scene's files are."""
        return Path(self.scene_file or "").parent


class Outcome(Struct):
    report: dict[str, Any] = {}
    files: dict[str, bytes] = {}  # by suffix
    error: str | None = None
    inputs: dict[str, str] = {}  # the fingerprint of each file that it looked for, by its path from the scene
