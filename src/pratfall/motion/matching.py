"""Picks the frame that best continues the pose towards the intent, and bends its playback to fit."""

import math
from typing import NamedTuple

import numpy as np

from pratfall.maths.arrays import Floats
from pratfall.maths.kernel import allocating, kernel
from pratfall.maths.springs import swept
from pratfall.maths.vectors import ZERO, Vec, capped, clamp, flat, length, vec, wrapped, yawed
from pratfall.model.recording import TICK
from pratfall.motion.database import IDLE, LEFT_DOWN, LONG_IDLE, ROUGH, Motions
from pratfall.motion.frames import (
    FEATURE_COUNT,
    FIRST_HEADING,
    FIRST_PLACE,
    FIRST_VELOCITY,
    FUTURE_FRAMES,
    FrameRow,
)
from pratfall.motion.intent import heading_after, travel
from pratfall.motion.named_clips import play_whole
from pratfall.motion.playback import advance, jump
from pratfall.motion.search import LABEL_SHIFT, nearest, price
from pratfall.motion.state import BETTER_MATCH, CLIP_ENDED, CONTINUED, RESTING, AnimationRow, PickRow
from pratfall.rigging.rig import RigRow

SEARCH_TICKS = 6  # between searches
RETRY_TICKS = 2  # until the next search, after balance has refused a jump
INSIST = 1e3  # a wish that outweighs any distance
ENDING_FRAMES = 4  # this near its end, a clip must be left
# Frames behind and ahead to which it may not jump. It would only stall, or go round a short loop.
BARRED_BEHIND, BARRED_BEHIND_IDLE, BARRED_AHEAD = 36, 240, 12
RESTING_SPEED = 0.08  # m/s of intended speed, under which an actor means to rest
RESTING_TURN = 0.2  # rad left to turn, under which an actor means to rest
REST_WISH = 3.0  # the cost, when at rest, of stepping on
LONG_REST_WISH = 0.5  # the cost, when at rest, of an idle that is only brief
RESTING_TASTE = 0.025  # multiplies the price of a style then, since a style may have no way to stand
ROUGH_COST = 50.0
JUMP_SHARE = 0.85  # a jump must cut the cost to this share of it
PACE_RANGE = 0.15  # share by which playback may be faster or slower than the clip's own rate
PACE_RATE = 0.35  # share of a change of pace that is made at each search
CATCH_UP_RATE = 2.0  # 1/s at which the root is drawn to the intent
CATCH_UP_SHARE = 0.15  # of the body's speed that catching up may add, at most
TURN_RATE = 4.0  # 1/s
FALL_TIME = 0.31  # s: the reference body's time constant as an inverted pendulum
COMPROMISES = 4  # searches for a jump that balance allows, at most
COMPROMISE = 0.55  # share of the wanted change that is kept from each of those searches to the next


class Caution(NamedTuple):
    """How freely the matcher may go. Lengths and speeds are the reference body's, in the heading's frame."""

    jump_cost: float  # that a jump must gain
    most_turn: float  # rad/s by which the clip is bent while a foot is up
    most_upset: float  # m from the body's capture point, at which a jump may leave the clip's
    upset: Vec  # from the present frame's capture point to the body's
    drift: Vec  # added to the velocity that is asked for


@kernel
def match(animation: AnimationRow, rig: RigRow, motions: Motions, caution: Caution) -> None:
    """One tick: search if it is time to, then play on."""
    if animation.whole.active:
        play_whole(animation, rig, motions.frames)
        return
    animation.search_in -= 1
    animation.pick.reason = RESTING if animation.pick.reason == RESTING else CONTINUED
    if animation.pick.reason == RESTING and _is_disturbed(animation):
        animation.search_in = 0
    ending = motions.frames[int(animation.frame)].remaining <= ENDING_FRAMES
    if animation.search_in <= 0 or ending:
        animation.search_in = SEARCH_TICKS
        _search(animation, rig, motions, ending, caution)
    lead = flat(vec(animation.intent.position) - vec(animation.position))
    nudge = capped(lead * CATCH_UP_RATE, CATCH_UP_SHARE * length(flat(vec(animation.velocity))))
    advance(animation, rig, motions.frames, nudge)
    bend_towards(animation, animation.intent.heading, caution.most_turn)


@kernel
def bend_towards(animation: AnimationRow, heading: float, fastest: float) -> None:
    """Turns the clip, by up to so many rad/s, while a foot is up."""
    if not (animation.feet[0].planted and animation.feet[1].planted):
        behind = wrapped(heading - animation.heading)
        animation.heading += clamp(behind * TURN_RATE, -fastest, fastest) * TICK


@allocating
def step_with(animation: AnimationRow, rig: RigRow, motions: Motions, side: int, caution: Caution) -> None:
    """Jump to where this foot lifts, in the step that best suits the pose and the intent."""
    frames, wishes, query = motions.frames, animation.wishes, np.empty(FEATURE_COUNT, np.float32)
    wishes[IDLE], wishes[LONG_IDLE], wishes[ROUGH] = 0.0, 0.0, -ROUGH_COST
    wishes[LEFT_DOWN + side], wishes[LEFT_DOWN + 1 - side] = -INSIST, INSIST
    _ask(animation, rig, motions.scales, frames[int(animation.frame)], caution.drift, query)
    best, _ = nearest(motions.lookup, query, wishes, motions.prices[animation.taste], INSIST, (0, 0))
    if best >= 0:
        while best > 0 and frames[best - 1].remaining > 0 and not frames[best - 1].contacts[side]:
            best -= 1
        jump(animation, rig, frames, best)
        animation.pick.reason, animation.search_in = BETTER_MATCH, SEARCH_TICKS


@allocating
def _search(animation: AnimationRow, rig: RigRow, motions: Motions, ending: bool, caution: Caution) -> None:
    index, pick, wishes = int(animation.frame), animation.pick, animation.wishes
    frame, prices = motions.frames[index], motions.prices[animation.taste]
    resting = means_to_rest(animation) and frame.contacts[0] > 0 and frame.contacts[1] > 0
    resting &= not _is_disturbed(animation)
    if resting and frame.tags >> IDLE & 1 and prices[frame.tags >> LABEL_SHIFT] == 0.0:
        animation.pace, pick.reason = 1.0 + animation.idle.tempo, RESTING
        return
    if resting:
        prices = prices * np.float32(RESTING_TASTE)
    wishes[IDLE], wishes[LONG_IDLE], wishes[ROUGH] = (
        REST_WISH * resting,
        LONG_REST_WISH * resting,
        -ROUGH_COST,
    )
    for side in range(2):
        # A foot in the air must not be planted by a jump, nor a planted one lifted.
        wishes[LEFT_DOWN + side] = INSIST if frame.contacts[side] else -INSIST
    query = np.empty(FEATURE_COUNT, np.float32)
    _ask(animation, rig, motions.scales, frame, caution.drift, query)
    _note_costs(pick, query, frame, price(frame.tags, wishes, prices))
    pick.reason, pick.staying_cost = CONTINUED, pick.future_cost + pick.tag_cost
    barred = index - (BARRED_BEHIND_IDLE if resting else BARRED_BEHIND), index + BARRED_AHEAD
    asked, staying, best = query.copy(), pick.future_cost, -1
    for attempt in range(COMPROMISES):
        limit = (
            math.inf if ending else staying * JUMP_SHARE - caution.jump_cost + pick.tag_cost + pick.pose_cost
        )
        best, _ = nearest(motions.lookup, asked, wishes, prices, limit, barred)
        if best < 0 and ending:
            best, _ = nearest(motions.lookup, asked, wishes, prices, limit, (0, 0))
        if best < 0 or _keeps_balance(frame, motions.frames[best], caution):
            break
        animation.search_in = RETRY_TICKS
        best = best if ending and attempt == COMPROMISES - 1 else -1
        # Asking for less of the future leaves more weight on the pose.
        staying *= COMPROMISE**2
        for feature in range(FIRST_PLACE, FEATURE_COUNT):
            asked[feature] += (frame.features[feature] - asked[feature]) * (1.0 - COMPROMISE)
    if best >= 0:
        jump(animation, rig, motions.frames, best)
        frame, pick.reason = motions.frames[best], CLIP_ENDED if ending else BETTER_MATCH
        _note_costs(pick, query, frame, price(frame.tags, wishes, prices))
    _set_pace(animation, query, frame.features, motions.scales[FIRST_PLACE])


@kernel
def _keeps_balance(frame: FrameRow, other: FrameRow, caution: Caution) -> bool:
    """Whether a real body, moving as it is over the feet that are down, could go on as `other` does."""
    upset = caution.upset + flat(vec(frame.velocity) - vec(other.velocity)) * FALL_TIME
    down = frame.contacts[0] + frame.contacts[1]
    for side in range(2):
        if frame.contacts[side]:
            upset = upset - flat(vec(frame.landings[side]) - vec(other.landings[side])) / float(down)
    return length(upset) <= max(caution.most_upset, length(caution.upset))


@kernel
def _note_costs(pick: PickRow, query: Floats, frame: FrameRow, tag_cost: float) -> None:
    pick.pose_cost, pick.future_cost, pick.tag_cost = 0.0, 0.0, tag_cost
    for feature in range(FIRST_PLACE):
        pick.pose_cost += (query[feature] - frame.features[feature]) ** 2
    for feature in range(FIRST_PLACE, FEATURE_COUNT):
        pick.future_cost += (query[feature] - frame.features[feature]) ** 2


@kernel
def means_to_rest(animation: AnimationRow) -> bool:
    intent = animation.intent
    speed = max(length(vec(intent.wanted_velocity)), length(vec(intent.velocity)))
    return speed < RESTING_SPEED and abs(wrapped(intent.wanted_heading - animation.heading)) < RESTING_TURN


@kernel
def _is_disturbed(animation: AnimationRow) -> bool:
    left, right = vec(animation.feet[0].misplaced), vec(animation.feet[1].misplaced)
    return length(vec(animation.shove)) + length(left) + length(right) > 0.0


@kernel
def _ask(
    animation: AnimationRow, rig: RigRow, scales: Floats, frame: FrameRow, drift: Vec, query: Floats
) -> None:
    """The present pose, and the future that the intent asks for as the reference body would have it."""
    for feature in range(FIRST_PLACE):
        query[feature] = frame.features[feature]
    for axis in range(3):
        query[FIRST_VELOCITY + axis] += drift[axis] * scales[FIRST_VELOCITY]
        for side in range(2):
            query[3 * side + axis] += animation.feet[side].misplaced[axis] * scales[0]
    intent = animation.intent
    # A walker who has stopped lets the last few centimetres go.
    lead = flat(vec(intent.position) - vec(animation.position)) * (0.0 if means_to_rest(animation) else 1.0)
    for step in range(3):
        time = FUTURE_FRAMES[step] * TICK * rig.slowness
        # The lead is made up over the whole horizon.
        place: Vec = travel(intent, time) + lead * ((step + 1) / 3.0)
        place = place + swept(vec(animation.shove), ZERO, intent.eagerness, time)
        place = yawed(place, -animation.heading) * (scales[FIRST_PLACE] / rig.size)
        turn = heading_after(intent, time) - animation.heading
        query[FIRST_PLACE + 2 * step], query[FIRST_PLACE + 2 * step + 1] = place.x, place.z
        query[FIRST_HEADING + 2 * step] = math.sin(turn) * scales[FIRST_HEADING]
        query[FIRST_HEADING + 2 * step + 1] = math.cos(turn) * scales[FIRST_HEADING]


@kernel
def _set_pace(animation: AnimationRow, wanted: Floats, offered: Floats, scale: float) -> None:
    floor = 0.3 * scale  # m: keeps the ratio near 1 when both are short
    at = FIRST_PLACE + 2
    ratio = (math.hypot(wanted[at], wanted[at + 1]) + floor) / (
        math.hypot(offered[at], offered[at + 1]) + floor
    )
    animation.pace += PACE_RATE * (clamp(ratio, 1.0 - PACE_RANGE, 1.0 + PACE_RANGE) - animation.pace)
