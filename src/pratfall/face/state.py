"""What one actor's face is doing. Places are in the world, relative to the anchor."""

from pratfall.face.shapes import FEELINGS, UNITS, VISEMES
from pratfall.maths.records import ROTATION, VECTOR, record

INTERESTS = ("asked", "threat", "noise", "player")
ASKED, THREAT, NOISE, PLAYER = range(len(INTERESTS))
NOBODY = -1

INTEREST = record(
    point=VECTOR,
    actor="i8",  # the slot of someone whose eyes are the point, or NOBODY
    priority="f8",
    fading="f8",  # 1/s
)

# What a take keeps of each tick. It is turned into the units' weights only when they are wanted.
SHOWN_FACE = record(
    expression=("f4", len(UNITS)),
    visemes=("f4", len(VISEMES)),
    feelings=("f4", len(FEELINGS)),
    blink="f4",
    eyes=("f4", (2, 2)),  # each one's turn to the left and upwards, rad
)

SPEECH = record(
    first="i8", count="i8", tick="i8"
)  # its rows among the lines' weights; a count of 0 is silence

FACE = record(
    shown=SHOWN_FACE,
    wanted=("f4", len(UNITS)),
    easing="f8",  # s until the expression is the wanted one
    speech=SPEECH,
    heard=("f4", len(VISEMES)),  # from live sound
    hearing="f8",  # s for which those still count
    mouthing="?",
    blink_in="f8",  # s; below 0 during a blink
    glance_in="f8",
    glance=("f8", 2),  # rad
    dice="i8",
    eye=VECTOR,  # the left one, from the head's joint
    interests=(INTEREST, (len(INTERESTS),)),
    focus="i8",  # the interest that has its attention, or NOBODY
    attention="f8",  # how far the head has been given over to it, 0 to 1
    head=("f8", (2, 2)),  # its turn to the left and upwards from the chest, each with its rate
    aim=ROTATION,  # the same, as a rotation
)
