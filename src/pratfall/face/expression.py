"""A tick of the face: its expression, speech, feelings and blinks."""

import numpy as np

from pratfall.face.shapes import FEELINGS, UNITS, VISEMES, mixes_of
from pratfall.face.state import FaceRow
from pratfall.maths.arrays import Floats, Records
from pratfall.maths.chance import next_state, share_of
from pratfall.maths.kernel import kernel
from pratfall.maths.vectors import Vec, clamp, smoothstep
from pratfall.model.recording import TICK

CLOSING = 0.07  # s for the lids to close in a blink
OPENING = 0.14  # s for the lids to open again
LEAST_WAIT = 1.5  # s between blinks
MOST_WAIT = 6.0  # s between blinks: people blink about 15 times a minute
FELT_TIME = 0.1  # s for a feeling to show fully
FADED_TIME = 0.6  # s for a feeling to fade
MOUTH_RATE = 0.45  # share of the way to the heard visemes that a live mouth goes in a tick
GIVING_WAY = 0.6  # share of an expression's mouth that is lost to speech
LID_DROP = 0.9  # share by which a lid closes for each rad of gaze downwards
LID_RISE = 1.2  # share by which an eye widens for each rad of gaze upwards


@kernel
def roll(face: FaceRow) -> float:
    """From 0 to 1."""
    face.dice = next_state(face.dice)
    return share_of(face.dice)


@kernel
def express(face: FaceRow, lines: Floats, feelings: Vec, awake: bool) -> bool:
    """`feelings` are pain, effort and fright. Returns whether a line has just ended."""
    shown = face.shown
    if face.easing > 0.0:
        share, face.easing = min(TICK / face.easing, 1.0), face.easing - TICK
        for unit in range(len(shown.expression)):
            shown.expression[unit] += (face.wanted[unit] - shown.expression[unit]) * share
    for index, wanted in enumerate((feelings.x, feelings.y, feelings.z)):
        shown.feelings[index] += clamp(
            wanted * awake - shown.feelings[index], -TICK / FADED_TIME, TICK / FELT_TIME
        )
    face.blink_in -= TICK
    if face.blink_in < -CLOSING - OPENING:
        face.blink_in = LEAST_WAIT + (MOST_WAIT - LEAST_WAIT) * roll(face)
    blink = smoothstep(min(-face.blink_in / CLOSING, (face.blink_in + CLOSING + OPENING) / OPENING) * 1.2)
    shown.blink = (
        max(blink, shown.blink - TICK / OPENING * 2) if awake else min(shown.blink + TICK / OPENING, 1.0)
    )
    return _speak(face, lines) if face.mouthing else False


@kernel
def _speak(face: FaceRow, lines: Floats) -> bool:
    speech, visemes, open_by = face.speech, face.shown.visemes, 0.0
    face.hearing -= TICK
    for index in range(1, len(visemes)):
        if speech.count:
            visemes[index] = lines[speech.first + speech.tick, index]
        else:
            visemes[index] += (face.heard[index] * (face.hearing > 0.0) - visemes[index]) * MOUTH_RATE
            visemes[index] *= visemes[index] > 1e-3
        open_by += visemes[index]
    face.mouthing = speech.count > 0 or face.hearing > 0.0 or open_by > 0.0
    speech.tick += 1
    ended = speech.count > 0 and speech.tick == speech.count
    speech.count *= not ended
    return bool(ended)


def unit_weights(shown: Records) -> Floats:
    """(..., unit). Feelings take the place of the expression, and speech takes the mouth from both."""
    feelings = shown["feelings"] / np.maximum(shown["feelings"].sum(axis=-1, keepdims=True), 1)
    weights = shown["expression"] * (1 - feelings.sum(axis=-1, keepdims=True)) + feelings @ mixes_of(FEELINGS)
    visemes, names = shown["visemes"], np.array(UNITS)
    talking, closing = (
        visemes[..., 1:].sum(axis=-1, keepdims=True).clip(max=1),
        visemes[..., [VISEMES.index("PP")]],
    )
    weights *= 1 - GIVING_WAY * talking * np.strings.startswith(names, "mouth")
    parting = np.any(
        [np.strings.startswith(names, stem) for stem in ("jawOpen", "mouthLowerDown", "mouthUpperUp")], axis=0
    )
    weights = weights * (1 - np.maximum(closing, GIVING_WAY * talking) * parting) + visemes @ mixes_of(
        VISEMES
    )
    for side, name in enumerate(("Left", "Right")):
        lid, wide, rise = (
            UNITS.index(f"eyeBlink{name}"),
            UNITS.index(f"eyeWide{name}"),
            shown["eyes"][..., side, 1],
        )
        weights[..., lid] = 1 - (1 - weights[..., lid]) * (1 + LID_DROP * rise.clip(max=0)) * (
            1 - shown["blink"]
        )
        weights[..., wide] = np.maximum(weights[..., wide], LID_RISE * rise) * (1 - shown["blink"])
    return np.asarray(weights.clip(0, 1), np.float32)
