"""What the page may tell its playground. Places are in the world."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from pratfall.model.ragdoll import Vector

Speed = Annotated[float, Meta(ge=-6, le=6)]


class Order(Struct, tag_field="do", tag=str.lower):
    pass


class Start(Order):
    """A new world. The player is a look's code, or the key of a model that the editor opened."""

    player: str
    distance: Annotated[float, Meta(ge=0, le=1e9)] = 0.0  # m from the origin


class Steer(Order):
    x: Speed
    z: Speed


class Use(Order):
    tool: Literal["shove", "shoot", "drag", "throw"]
    origin: Vector
    direction: Vector
    strength: Annotated[float, Meta(ge=0, le=1)] = 0.5


class Pull(Order):
    """Along this ray, as far off as what was grabbed. With none, it lets go."""

    ray: tuple[Vector, Vector] | None = None


class Bus(Order):
    action: Literal["board", "leave", "drive", "brake"]


class Gather(Order):
    count: Annotated[int, Meta(ge=1, le=500)]


class Say(Order):
    pass


class Listen(Order):
    """Binary messages are 16-bit sound at this rate from now on."""

    rate: int


class Clock(Order):
    rate: Annotated[float, Meta(ge=0, le=1)]


class Step(Order):
    pass


AnyOrder = Start | Steer | Use | Pull | Bus | Gather | Say | Listen | Clock | Step
