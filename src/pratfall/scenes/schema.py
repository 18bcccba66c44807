"""The keys of a scene file. docs/scenes.md explains them."""

from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from pratfall.model.ragdoll import Vector
from pratfall.model.scenery import Ground, Prop

VERSION = 1
LONGEST_SCENE = 3600.0  # s

Seconds = Annotated[float, Meta(ge=0, le=LONGEST_SCENE)]
Seed = Annotated[int, Meta(ge=0)]


class GroundEntry(Struct):
    height: float = 0.0
    colour: Vector = Ground.colour


class Repeat(Struct):
    count: Annotated[int, Meta(ge=1, le=1000)]
    step: Vector


class PropEntry(Struct):
    at: Vector
    size: Vector
    shape: Literal["box", "ramp"] = "box"
    facing_degrees: float = 0.0
    colour: Vector = Prop.colour
    repeat: Annotated[list[Repeat], Meta(max_length=2)] = []


class PersonEntry(Struct):
    seed: Seed | None = None
    height: float | None = None
    feminine: float | None = None
    weight: float | None = None
    muscle: float | None = None
    proportions: float | None = None
    outfit: list[str] | dict[str, str | list[str]] | None = None


class ActorEntry(Struct):
    name: str
    at: Vector = (0.0, 0.0, 0.0)
    facing_degrees: float | None = None
    tier: Literal["near", "mid", "far"] | None = None
    person: PersonEntry = field(default_factory=PersonEntry)
    path: list[tuple[float, float]] = []
    speed: Annotated[float, Meta(gt=0, le=10)] = 1.3
    loop: bool = False
    start: Seconds = 0.0


class Cue(Struct, tag_field="do"):
    time: Seconds
    actor: str


class Push(Cue, tag="push"):
    impulse: Vector | None = None
    impulse_per_kg: Vector | None = None
    at: str = "chest"


class Move(Cue, tag="move"):
    velocity: Vector
    facing_degrees: float | None = None


class Play(Cue, tag="play"):
    clip: str | None = None
    upper_body: bool = False
    loop: bool = False


class SetStyle(Cue, tag="set_style"):
    style: str | dict[str, float] | None = None


class GoLimp(Cue, tag="go_limp"):
    pass


class GetUp(Cue, tag="get_up"):
    pass


AnyCue = Push | Move | Play | SetStyle | GoLimp | GetUp


class ShotEntry(Struct):
    actor: str
    time: Seconds = 0.0
    distance: float = 5.0
    angle_degrees: float | None = None
    pitch_degrees: float = 9.0
    glide: float = 1.4


class Scene(Struct):
    seconds: Seconds
    actors: Annotated[list[ActorEntry], Meta(min_length=1, max_length=10_000)]
    version: int = VERSION
    seed: Seed = 0
    assist: float = 1.0
    motion: str | None = None
    anchor: Vector = (0.0, 0.0, 0.0)
    ground: GroundEntry = field(default_factory=GroundEntry)
    props: list[PropEntry] = []
    events: list[AnyCue] = []
    shots: list[ShotEntry] = []
