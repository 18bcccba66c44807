"""The keys of a batch file, and one job out of it. docs/batches.md explains them."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

from pratfall.drill.rollouts import Rollout

VERSION = 1
MOST_JOBS = 100_000

Name = Annotated[str, Meta(pattern=r"^\w[\w .-]{0,59}$")]
Output = Literal["glb", "npz", "webp"]


class Entry(Struct, kw_only=True):
    name: Name
    seed: Annotated[int, Meta(ge=0)] | None = None  # by default 0, or the scene's own
    count: Annotated[int, Meta(ge=1, le=MOST_JOBS)] = 1  # consecutive seeds
    set: dict[str, Any] = {}
    sweep: dict[str, Any] = {}


class PeopleEntry(Entry, kw_only=True):
    lods: list[int] = field(default_factory=lambda: [0])


class ScenesEntry(Entry, kw_only=True):
    file: str | None = None
    demo: str | None = None
    outputs: list[Output] = field(default_factory=lambda: ["glb"])


class Batch(Struct):
    version: int = VERSION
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
    lods: list[int] = []
    digest: str = ""  # of all that decides its results
    error: str | None = None  # why it cannot be run
    rollout: Rollout | None = None  # in place of a person or a scene


class Outcome(Struct):
    report: dict[str, Any] = {}
    files: dict[str, bytes] = {}  # by suffix
    error: str | None = None
