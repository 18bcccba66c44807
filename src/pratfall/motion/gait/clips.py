"""The default locomotion clips: commands, then footsteps, then balance, then the pose."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from scipy.interpolate import PchipInterpolator

from pratfall.assets.tables import table
from pratfall.maths.arrays import Floats
from pratfall.maths.quaternions import continuous
from pratfall.model.clip import Clip
from pratfall.model.humanoid import POSE_BONES
from pratfall.model.recording import GRAVITY
from pratfall.motion.gait.balance import Support, idle_shift, plan_support, stillness
from pratfall.motion.gait.curves import Ground, blurred, cycle, held, in_space, rate_of
from pratfall.motion.gait.feet import Foot, trace_feet
from pratfall.motion.gait.footsteps import RIGHT, Step, plan_steps
from pratfall.motion.gait.intent import Command, Intent, follow
from pratfall.motion.gait.legs import pelvis_heights, solve_leg
from pratfall.motion.gait.reach import within_reach
from pratfall.motion.gait.tuning import LIMP, POSTURE, RATE
from pratfall.motion.gait.upper_body import Carriage, upper_body
from pratfall.motion.reference import reference_skeleton

_LEAD_IN: Command = (1.0, 0.0)
_RUN_OUT: Command = (4.4, 0.0)  # time to stop, stand, and give the matcher a second to look ahead


def gait_clips() -> list[Clip]:
    """Unmirrored clips at 60 frames a second on the reference skeleton. A limp spares the left leg."""
    return list(_generated())


@cache
def _generated() -> tuple[Clip, ...]:
    courses = table("motion.gait", "courses")
    return tuple(perform(name, c["commands"], frozenset(c["tags"])) for name, c in courses.items())


def perform(name: str, commands: Sequence[Command], tags: frozenset[str]) -> Clip:
    """The clip of a person who stands, obeys `commands` (see courses.toml) and stands again."""
    limping = "limp" in tags
    intent = follow([_LEAD_IN, *commands, _RUN_OUT])
    steps = within_reach(plan_steps(intent, limping), intent.times)
    left, right = trace_feet(steps, intent.times, limping)
    support = plan_support(steps, left, right, intent.times, limping)
    carriage = _carriage(intent, steps, (left.yaws + right.yaws) / 2, support.pendulum(), limping)
    root, rotations = _posed(support, carriage, {"left": left, "right": right})
    return Clip(name, reference_skeleton(), float(RATE), root, continuous(rotations), tags, intent.headings)


def _carriage(
    intent: Intent, steps: list[Step], feet_heading: Floats, centre: Ground, limping: bool
) -> Carriage:
    times = intent.times
    hips = blurred(0.75 * feet_heading + 0.25 * intent.hip_headings, 0.1)
    velocity = blurred(rate_of(centre), 0.25)
    speeds = blurred((velocity * np.exp(-1j * hips)).real, 0.1)
    ahead = np.interp(times + POSTURE.look_ahead, times, blurred(intent.headings, 0.12))
    return Carriage(
        times=times,
        phases=_phases(steps, times),
        speeds=speeds,
        side_speeds=blurred(np.abs((velocity * np.exp(-1j * hips)).imag), 0.15),
        tilts=rate_of(velocity) * np.exp(-1j * hips) / GRAVITY,
        hip_headings=hips,
        headings=hips + np.tanh(intent.headings - hips),
        gazes=hips + np.tanh(ahead - hips),
        stillness=stillness(steps, times),
        weight_shifts=idle_shift(steps, times, limping) + limping * (LIMP.standing_share - 0.5),
        limps=limping * np.tanh(3 * np.abs(velocity)) ** 2,
    )


def _phases(steps: list[Step], times: Floats) -> Floats:
    """Strides counted so that the left foot strikes at whole numbers and the right at halves."""
    keys = [(-1.0, 0.0)]
    for step in steps[2:]:
        last_time, last = keys[-1]
        phase = last + (0.5 if (last % 1 == 0) == (step.side == RIGHT) else 1.0)
        if step.from_rest:  # After a rest, the cycle runs on and is under way before the lift.
            phase += 1
            keys += [(last_time + 0.45, last + 0.45), (step.lift - 0.2, phase - 0.55)]
        keys.append((step.strike, phase))
    keys += [(keys[-1][0] + 0.45, keys[-1][1] + 0.45), (times[-1] + 2, keys[-1][1] + 1)]
    return np.asarray(PchipInterpolator(*np.array(keys).T)(times))


def _posed(support: Support, carriage: Carriage, feet: dict[str, Foot]) -> tuple[Floats, Floats]:
    """Root positions and local rotations of a body that `support` can carry."""
    bones = upper_body(carriage)
    speeds, phases = carriage.speeds, carriage.phases
    rise = cycle("bob", speeds, phases) - held("sink", speeds)
    rise -= LIMP.dip * carriage.limps * (1 + np.cos(2 * np.pi * (phases - 0.25)))
    overrun = held("overrun", speeds) * np.exp(1j * carriage.hip_headings)
    ground = support.pendulum() + overrun
    for _ in range(3):
        root = in_space(ground, pelvis_heights(ground, bones["hips"], feet, rise))
        for side, foot in feet.items():
            bones |= solve_leg(side, root, bones["hips"], carriage.hip_headings, foot)
        rotations = np.stack([bones[name] for name in POSE_BONES], 1)
        places, _ = Clip("", reference_skeleton(), RATE, root, rotations).world_pose()
        # The feet stay put, so the centre of mass moves less than the pelvis does.
        ground = ground + support.correction(places - in_space(overrun, 0.0)[:, None])
    return root, rotations
