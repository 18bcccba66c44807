"""Makes a scene come out differently for one of its actors, since a seed alone changes little."""

import math
from typing import NamedTuple

from msgspec.structs import replace

from pratfall.maths import quaternions
from pratfall.model.ragdoll import Vector, as_vector
from pratfall.scenes.schema import LONGEST_SCENE, ActorEntry, AnyCue, Hit, Move, Push, Scene, WalkTo

# Irrational steps, so that even the first few multiples of each spread evenly, and unlike the others'.
STEPS = ((math.sqrt(5) - 1) / 2, math.sqrt(2) - 1, math.sqrt(3) - 1, math.sqrt(7) - 2)
STRENGTH = 1.25  # the most by which an impulse is multiplied or divided
PACE = 1.1  # the most by which a speed is multiplied or divided
LONGEST_DELAY = 1.0  # s, which is about one stride


class Variation(NamedTuple):
    turn_degrees: float  # of the impulses on the actor, or of the actor if there are none
    strength: float
    pace: float
    delay: float  # s, of every event


def variation(number: int, spread_degrees: float) -> Variation:
    """Number 0 is the scene as it is written."""
    turn, strength, pace = (2 * ((0.5 + number * step) % 1) - 1 for step in STEPS[:3])
    return Variation(
        round(turn * spread_degrees, 1) + 0.0,
        round(STRENGTH**strength, 3),
        round(PACE**pace, 3),
        round(number * STEPS[3] % 1 * LONGEST_DELAY, 2),
    )


def varied(scene: Scene, name: str, change: Variation) -> Scene:
    struck = any(isinstance(cue, Push | Hit) and cue.actor == name for cue in scene.events)
    return replace(
        scene,
        seconds=min(scene.seconds + change.delay, LONGEST_SCENE),
        actors=[_actor(each, change, struck) if each.name == name else each for each in scene.actors],
        events=[replace(_cue(cue, name, change), time=cue.time + change.delay) for cue in scene.events],
    )


def _actor(entry: ActorEntry, change: Variation, struck: bool) -> ActorEntry:
    if entry.path:
        return replace(entry, speed=entry.speed * change.pace)
    return (
        entry if struck else replace(entry, facing_degrees=(entry.facing_degrees or 0) + change.turn_degrees)
    )


def _cue(cue: AnyCue, name: str, change: Variation) -> AnyCue:
    def turned(impulse: Vector) -> Vector:
        turn = quaternions.about((0, 1, 0), math.radians(change.turn_degrees))
        return as_vector(quaternions.rotate(turn, impulse) * change.strength)

    match cue:
        case Push(actor=actor, impulse=impulse, impulse_per_kg=per_kg) if actor == name:
            return replace(cue, impulse=impulse and turned(impulse), impulse_per_kg=per_kg and turned(per_kg))
        case Hit(actor=actor) if actor == name:
            return replace(cue, impulse=turned(cue.impulse))
        case Move(actor=actor) if actor == name:
            return replace(cue, velocity=as_vector([part * change.pace for part in cue.velocity]))
        case WalkTo(actor=actor) if actor == name:
            return replace(cue, speed=cue.speed * change.pace)
    return cue
