"""Where a physical body's feet go: the clip's steps, moved so that they catch the real body."""

import math

from pratfall.control.actions import step_action
from pratfall.control.dizziness import dizziness_of, sway
from pratfall.control.footwork import (
    room_to_cross,
    round_other_leg,
    snatch,
)
from pratfall.control.pacing import is_walking, turning_about
from pratfall.control.stairs import clear_edges, one_stair, stride_share
from pratfall.control.state import ControlRow
from pratfall.control.support import plant
from pratfall.control.upset import FULL_EXCESS, drift_of, excess_of
from pratfall.maths.kernel import kernel
from pratfall.maths.vectors import (
    FORWARD,
    Vec,
    at_height,
    capped,
    clamp,
    dot,
    flat,
    mix,
    put_vec,
    smoothstep,
    unit,
    vec,
    yawed,
)
from pratfall.model.gait import WIDTH
from pratfall.model.recording import TICK
from pratfall.motion.animate import CLEARANCE
from pratfall.motion.feet import swing, time_foot
from pratfall.motion.gait_variation import walking_share, warp_stride
from pratfall.motion.state import AnimationRow
from pratfall.motion.terrain import Terrain
from pratfall.rigging.rig import RigRow

# Lengths, speeds and times are the reference body's.
CATCH_TIME = 0.2  # s of the drift by which a footfall is moved
CATCH_SHARE = 0.25  # share of the stray by which a footfall is moved
LONGEST_CATCH = 0.65  # m by which a footfall is moved to catch the body, at most
PLAYED_CATCH_TIME = 0.3  # s: a played walk's steps may be slow, so each must go as far as the capture point
BRAKING_TIME = 0.12  # s of the clip's lag behind the intent, by which a footfall in a sharp turn is moved
EXCESS_AHEAD = 0.38  # share of the excess upset by which a step is moved ahead or back
EXCESS_ASIDE = 0.25  # share of the excess upset by which a step is moved aside
EXCESS_LIFT = 0.7  # share of the excess upset by which a step is lifted
OWN_WIDTH = 0.5  # share of a gait's own width that is asked for again, since the policy evens widths out
MISSTEP = 0.16  # m by which a footfall is out, at a dizziness of 1
EASING = 0.4  # share of a change that is taken up in a tick
LONGEST_SWING = 0.6  # s: the furthest ahead that the body's travel is foreseen, to place a footfall
LOAD_TIME = 0.04  # s in which a foot takes the body's weight
DESCENT = 0.35  # share of a swing over which the foot comes down from its clearance, so as to land softly


@kernel
def warp_steps(control: ControlRow, animation: AnimationRow, rig: RigRow) -> None:
    share = stride_share(animation, rig)
    warp_stride(animation, share)
    for side in range(2):
        # The foot will land beside the real body, which may have gone further than the clip's by then.
        foot = animation.feet[side]
        gaining = flat(vec(control.velocity) / animation.hurry - vec(animation.velocity) * share)
        time = min(foot.until, LONGEST_SWING) * (not foot.contact) * rig.slowness / animation.pace
        put_vec(foot.landing, vec(foot.landing) + gaining * time)


@kernel
def place_foot(
    control: ControlRow, animation: AnimationRow, rig: RigRow, terrain: Terrain, side: int
) -> None:
    foot, shift = animation.feet[side], control.tracking.shifts[side]
    step = yawed(step_action(control, side), animation.heading) * rig.size
    time = PLAYED_CATCH_TIME if animation.whole.active and is_walking(animation, rig) else CATCH_TIME
    catch = drift_of(control, animation) * (time * rig.slowness) + vec(control.stray) * CATCH_SHARE
    braking = BRAKING_TIME * rig.slowness * turning_about(control, animation, rig)
    catch = catch + flat(vec(animation.velocity) - vec(animation.intent.velocity)) * braking
    width = animation.manner[WIDTH] * OWN_WIDTH * walking_share(animation, rig) * (not control.stumbling)
    catch = catch + yawed(Vec(width * (0.5 - side) * rig.size, 0.0, 0.0), animation.heading)
    excess = yawed(unit(vec(control.toppling)), -animation.heading) * (excess_of(control) * rig.size)
    catch = catch + yawed(Vec(excess.x * EXCESS_ASIDE, 0.0, excess.z * EXCESS_AHEAD), animation.heading)
    height = min(excess_of(control), FULL_EXCESS) * EXCESS_LIFT * rig.size
    catch = at_height(capped(catch, LONGEST_CATCH * rig.size), height)
    catch = catch + step
    if dizziness_of(control) > 0.0:
        catch = catch + yawed(Vec(sway(control, 3 + side), 0.0, sway(control, 2)), animation.heading) * (
            MISSTEP * rig.size
        )
    if animation.verb.aims[side] > 0.0 and (animation.verb.hurry > 0.0 or not control.stumbling):
        ahead = yawed(FORWARD, animation.heading)  # its balance needs it free to go aside
        miss = dot(vec(animation.verb.mark) - vec(foot.landing) - catch, ahead)
        catch = catch + ahead * clamp(miss, -animation.verb.aims[side], animation.verb.aims[side])
    catch = catch + one_stair(animation, rig, terrain, side, catch)
    put_vec(shift, mix(vec(shift), catch + room_to_cross(control, animation, rig, side, catch), EASING))
    time_foot(foot, animation, rig, foot.contact)
    if foot.planted:
        plant(control, foot, rig, terrain, side, animation.verb.rooted)
        if foot.clock < LOAD_TIME and not control.touching[side]:
            foot.clock = 0.0  # the other leg bears the body until this one can
    else:
        lift = shift[1] * math.sin(math.pi * foot.progress) + animation.verb.air
        before, clearance = (
            vec(foot.ankle),
            CLEARANCE * rig.size * smoothstep((1.0 - foot.progress) / DESCENT),
        )
        swing(foot, rig, terrain, flat(vec(shift)), lift, clearance)
        put_vec(foot.ankle, vec(foot.ankle) + round_other_leg(control, animation, rig, side))
        snatch(control, foot, rig, side)
        if len(terrain.tops):
            clear_edges(control, foot, rig, terrain, side)
        put_vec(foot.velocity, (vec(foot.ankle) - before) / TICK)
