"""The hands go up against a wall, or a person, that the body is about to meet."""

from pratfall.control.reflexes.arousal import arouse
from pratfall.control.reflexes.gestures import ELBOW_DOWN, arm_length, in_chest, reach, shoulder_of
from pratfall.control.state import BRACE, FALL, UPRIGHT, ControlRow
from pratfall.maths.kernel import kernel
from pratfall.maths.rotations import quat, rotate
from pratfall.maths.vectors import UP, Vec, dot, flat, length, put_vec, unit, vec
from pratfall.model.humanoid import CHEST
from pratfall.model.recording import TICK
from pratfall.motion.state import AnimationRow
from pratfall.motion.terrain import PROBE_SPACING, Terrain, clear_run
from pratfall.rigging.rig import RigRow

LEAST_SPEED = 0.35  # m/s over the ground, under which it does not brace
FORESIGHT = 0.35  # s of travel, beyond the arm's length, within which it looks for a wall
LEANING_TIME = 0.6  # s for which the hands stay up once it is no longer about to meet the wall
LEAST_ALARM = 0.1  # m of alarm above which it braces even if it does not mean to go that way
HEAD_ON = 0.97  # cosine between its travel and its wanted travel, above which it braces with no alarm
DROP = 0.08  # m by which the hands are below the shoulders
SPREAD = 0.08  # m by which each hand is out to the side of its shoulder
LEAST_REACH = 0.82  # share of the arm's length
FURTHEST_BACK = -0.4  # of the wall's direction, in the chest's frame


@kernel
def brace(control: ControlRow, animation: AnimationRow, rig: RigRow, terrain: Terrain) -> None:
    reflex, travel = control.reflexes[BRACE], flat(vec(control.velocity))
    reflex.hold = max(reflex.hold - TICK, 0.0)
    sight = min(arm_length(rig) + FORESIGHT * length(travel), 2.0)
    # A steady walker's sway towards a wall beside them is no cause.
    heading_for = dot(unit(vec(animation.intent.wanted_velocity)), unit(travel)) > HEAD_ON
    at_risk = control.mode == FALL or (
        control.mode == UPRIGHT and (control.alarm > LEAST_ALARM or heading_for)
    )
    if (len(terrain.tops) or control.bystander_girth) and at_risk and length(travel) > LEAST_SPEED:
        chest = (shoulder_of(control, 0) + shoulder_of(control, 1)) * 0.5
        facing_it = in_chest(control, unit(travel)).z > FURTHEST_BACK
        if facing_it and _distance_to_wall(control, terrain, chest, unit(travel), sight) < sight:
            reflex.hold = LEANING_TIME
            put_vec(control.wall, unit(travel))
    weight = arouse(control, BRACE, 1.0 * (reflex.hold > 0.0))
    if weight == 0.0:
        return
    way, arm = vec(control.wall), arm_length(rig)
    for side in range(2):
        outwards = 1 - 2 * side
        if in_chest(control, way).x * outwards > -0.75:  # else it is the far arm
            spread = rotate(quat(control.parts[CHEST].rotation), Vec(outwards * SPREAD, 0.0, 0.0))
            start = shoulder_of(control, side) + spread + UP * (0.06 * reflex.quirks[side] - DROP)
            # Aimed beyond a wall that is near, the arm pushes on it.
            distance = max(
                min(_distance_to_wall(control, terrain, start, way, arm), 0.95 * arm), LEAST_REACH * arm
            )
            reach(control, rig, side, start + way * distance, ELBOW_DOWN, weight, 1.0)


@kernel
def _distance_to_wall(control: ControlRow, terrain: Terrain, start: Vec, way: Vec, furthest: float) -> float:
    """Or to someone who is in the way."""
    distance = clear_run(terrain, start, way, furthest)
    for probe in range(1, int(min(distance, furthest) / PROBE_SPACING) + 1):
        point = start + way * (probe * PROBE_SPACING)
        if length(flat(point - vec(control.bystander))) < control.bystander_girth:
            return probe * PROBE_SPACING
    return distance
