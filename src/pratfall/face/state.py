"""What one actor's face is doing. Places are in the world, relative to the anchor."""

from typing import Annotated

from pratfall.face.shapes import FEELINGS, UNITS, VISEMES
from pratfall.maths.arrays import Floats
from pratfall.maths.records import Float32, Rotation64, Row, Rows, Vector64

INTERESTS = ("asked", "threat", "noise", "shove", "player", "idle")
ASKED, THREAT, NOISE, SHOVE, PLAYER, IDLE = range(len(INTERESTS))
NOBODY = -1


class InterestRow(Row):
    point: Vector64
    actor: int  # the slot of someone whose eyes are the point, or NOBODY
    priority: float
    fading: float  # 1/s


class ShownFaceRow(Row):
    """What a take keeps of each tick. It is turned into the units' weights only when they are wanted."""

    expression: Annotated[Floats, "f4", len(UNITS)]
    visemes: Annotated[Floats, "f4", len(VISEMES)]
    feelings: Annotated[Floats, "f4", len(FEELINGS)]
    blink: Float32
    eyes: Annotated[Floats, "f4", (2, 2)]  # each one's turn to the left and upwards, rad


class SpeechRow(Row):
    """Its rows among the lines' weights; a count of 0 is silence."""

    first: int
    count: int
    tick: int


class FaceRow(Row):
    shown: ShownFaceRow
    wanted: Annotated[Floats, "f4", len(UNITS)]
    easing: float  # s until the expression is the wanted one
    speech: SpeechRow
    heard: Annotated[Floats, "f4", len(VISEMES)]  # from live sound
    hearing: float  # s for which those still count
    mouthing: bool
    blink_in: float  # s; below 0 during a blink
    glance_in: float
    glance: Annotated[Floats, "f8", 2]  # rad
    bored: float  # s for which it has had nothing to look at, less the wait that it drew
    dice: int
    eye: Vector64  # the left one, from the head's joint
    interests: Annotated[Rows[InterestRow], len(INTERESTS)]
    focus: int  # the interest that has its attention, or NOBODY
    attention: float  # how far the head has been given over to it, 0 to 1
    head: Annotated[
        Floats, "f8", (2, 2)
    ]  # its turn to the left and upwards from the chest, each with its rate
    aim: Rotation64  # the same, as a rotation
