"""Fills in what the policy for getting up observes. `model/rising.py` says what each field is."""

import math

from pratfall.control.get_ups import BACK, CRAWL, FRONT, ROLL, GetUpFrameRow
from pratfall.control.observations import (
    observe_build,
    observe_hinge,
    observe_joint,
    observe_trunk,
    put_mirrored,
)
from pratfall.control.rising import wanted_velocity
from pratfall.control.sensing import clearance
from pratfall.control.state import ControlRow
from pratfall.maths.kernel import kernel
from pratfall.maths.records import Rows
from pratfall.maths.rotations import Quat, about_y, quat, rotate
from pratfall.maths.vectors import UP, clamp, put_vec, vec
from pratfall.model.humanoid import ARM_GROUP, SEGMENTS_A_LIMB, THIGH, UPPER_ARM
from pratfall.model.recording import TICK
from pratfall.model.rising import STAGE_TIME, STAGES, LimbsRow, RisingObservationRow
from pratfall.motion.state import AnimationRow
from pratfall.motion.terrain import Terrain
from pratfall.rigging.rig import RigRow

LARGEST_CLEARANCE = 0.15  # m. More is all the same.
USELESS = 0.95  # the weakness at which an arm is not observed, since it may have come off


@kernel
def observe_rising(
    control: ControlRow,
    animation: AnimationRow,
    rig: RigRow,
    get_ups: Rows[GetUpFrameRow],
    terrain: Terrain,
    seen: RisingObservationRow,
) -> None:
    """All but the actions. `seen` begins as zeros."""
    memory = control.rising
    frame = get_ups[memory.clip, int(memory.frame)]
    back = about_y(-memory.heading - frame.facing)
    observe_trunk(control, animation.pose, rig, control.floor, back, seen.trunk)
    observe_build(control, rig, seen.build)
    for index in range(UPPER_ARM):
        seen.clearances[index] = near_clearance(control, rig, terrain, index)
    put_vec(seen.velocity, rotate(back, vec(control.velocity)) / rig.slowness)
    put_vec(seen.goal_velocity, rotate(back, wanted_velocity(control, rig, frame)) / rig.slowness)
    put_vec(seen.slope, rotate(back, vec(control.slope)))
    rolling = ROLL <= memory.clip < CRAWL and frame.remaining > get_ups[FRONT, 0].remaining
    seen.from_back = -1.0 if rolling else 1.0 * (BACK <= memory.clip < ROLL)
    seen.load, seen.blended = control.load, memory.blended
    seen.delay, seen.rate = memory.delay, memory.rate
    for side in range(2):
        observe_limbs(control, rig, terrain, back, side, seen.sides[side].limbs)
    if memory.clip == CRAWL:
        seen.crawling, seen.wanted_turn[0] = 1.0, memory.steering
        for side in range(2):
            phase = math.tau * memory.frame / get_ups[CRAWL, 0].remaining + math.pi * side
            seen.sides[side].cycle[0], seen.sides[side].cycle[1] = math.cos(phase), math.sin(phase)
    else:
        stage = min(frame.remaining * TICK / STAGE_TIME, STAGES - 1.001)
        stages = seen.sides[memory.clip % 2].stages
        stages[int(stage)], stages[int(stage) + 1] = 1.0 - stage % 1.0, stage % 1.0


@kernel
def observe_limbs(
    control: ControlRow, rig: RigRow, terrain: Terrain, back: Quat, side: int, seen: LimbsRow
) -> None:
    arm, leg, centre = UPPER_ARM + side * SEGMENTS_A_LIMB, THIGH + side * SEGMENTS_A_LIMB, vec(control.centre)
    for limb in range(2):
        first = leg if limb else arm
        seen.weaknesses[limb] = control.injuries.wounds[ARM_GROUP + 2 * limb + side].weakness
        if limb or seen.weaknesses[limb] < USELESS:
            middle, end = control.parts[first + 1], control.parts[first + 2]
            observe_joint(control.parts[first], rig, side, seen.hip if limb else seen.shoulder)
            observe_hinge(middle, rig, first + 1, seen.knee if limb else seen.elbow)
            put_mirrored(seen.middles[limb], rotate(back, vec(middle.position) - centre) / rig.size, side)
            put_mirrored(seen.ends[limb], rotate(back, vec(end.position) - centre) / rig.size, side)
            put_mirrored(seen.velocities[limb], rotate(back, vec(end.velocity)) / rig.slowness, side)
            for part in range(SEGMENTS_A_LIMB):
                seen.clearances[limb, part] = near_clearance(control, rig, terrain, first + part)
    observe_joint(control.parts[leg + 2], rig, side, seen.ankle)
    put_mirrored(seen.foot_up, rotate(back * quat(control.parts[leg + 2].rotation), UP), side)


@kernel
def near_clearance(control: ControlRow, rig: RigRow, terrain: Terrain, index: int) -> float:
    return clamp(clearance(control, rig, terrain, index) / rig.size, -0.02, LARGEST_CLEARANCE)
