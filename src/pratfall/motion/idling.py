"""What someone does while they stand: they shift their weight, and find something to do with their arms."""

from pratfall.maths.chance import next_state, share_of
from pratfall.maths.kernel import kernel
from pratfall.maths.rotations import exp, put_quat, quat
from pratfall.maths.springs import decayed, frequency
from pratfall.maths.vectors import LEFT, Vec, clamp, put_vec, smoothstep, vec, yawed
from pratfall.model.gait import CARRYING, IDLE_POSES
from pratfall.model.humanoid import HEAD_BONE, UPPER_CHEST_BONE
from pratfall.model.recording import TICK
from pratfall.motion.arm_poses import pose_arms
from pratfall.motion.gait_variation import turn_pelvis
from pratfall.motion.matching import means_to_rest
from pratfall.motion.state import HANGING, AnimationRow, IdleRow
from pratfall.rigging.rig import RigRow

# Each pair is a range of seconds, from which a time is drawn.
FIRST_SHIFT = (1.5, 6.0)  # at rest before the first shift of weight
BETWEEN_SHIFTS = (3.0, 11.0)
FIRST_POSE = (3.0, 12.0)  # at rest before the first pose of the arms
POSE_TIME = (6.0, 18.0)  # for which a pose of the arms is kept
RAISING_TIME = 1.1  # s in which the arms take up or leave a pose, at rest
DROPPING_TIME = 0.4  # s in which the arms leave a pose, for someone who has to move
SHIFT_HALF_LIFE = 0.55  # s, of a shift of weight at rest
RETURN_HALF_LIFE = 0.12  # s, of the weight's return to the middle, for someone who has to move
SHIFT = 0.035  # m by which the hips move towards a leg that has all the weight
HIP_ROLL = 0.075  # rad of the pelvis, with all the weight on one leg
CHEST_ROLL = -0.035  # rad of the chest, with all the weight on one leg
TEMPO_RANGE = 0.25  # share by which its breathing and swaying may be quicker or slower than the clip's
POSE_COUNT = len(IDLE_POSES)


@kernel
def idle_arms(animation: AnimationRow, rig: RigRow) -> None:
    """Keeps the time, and bends the sampled pose."""
    idle, feet = animation.idle, animation.feet
    standing = feet[0].planted and feet[1].planted and means_to_rest(animation)
    if idle.lively and standing and not (idle.disturbed or animation.whole.active or animation.verb.active):
        _pass_time(idle)
    else:
        idle.rested, idle.leg, idle.wanted_pose = 0.0, 0.0, HANGING
    wanted = HANGING if animation.upper.active or animation.gait[CARRYING] > 0.0 else idle.wanted_pose
    if idle.weight == 0.0:
        idle.pose = wanted
    if idle.pose != HANGING:
        change = TICK / (RAISING_TIME if idle.rested > 0.0 else DROPPING_TIME)
        idle.weight = clamp(idle.weight + (change if idle.pose == wanted else -change), 0.0, 1.0)
        pose_arms(animation.pose, rig, rig.arm_poses[2 * idle.pose :], smoothstep(idle.weight))


@kernel
def shift_weight(animation: AnimationRow, rig: RigRow) -> None:
    """Moves the root over one foot, which stays where it is. The other leg is left to bend."""
    idle, pose, before = animation.idle, animation.pose, animation.idle.shift[0]
    if idle.leg == 0.0 and abs(before) < 1e-4:
        return
    omega = frequency(SHIFT_HALF_LIFE if idle.rested > 0.0 else RETURN_HALF_LIFE)
    gap, idle.shift[1] = decayed(before - idle.leg, idle.shift[1], omega, TICK)
    shift = idle.shift[0] = idle.leg + gap
    way = yawed(LEFT, animation.heading) * (SHIFT * rig.size)
    for place in (animation.position, animation.intent.position):
        put_vec(place, vec(place) + way * (shift - before))
    put_vec(pose.hips, vec(pose.hips) + way * (shift - before))
    for side in range(2):
        for place in (animation.feet[side].animated_ankle, animation.feet[side].landing):
            put_vec(place, vec(place) - way * before)
    turn_pelvis(pose, exp(Vec(0.0, 0.0, HIP_ROLL * shift)))
    for bone, angle in ((UPPER_CHEST_BONE, CHEST_ROLL), (HEAD_BONE, -CHEST_ROLL)):
        put_quat(pose.rotations[bone], quat(pose.rotations[bone]) * exp(Vec(0.0, 0.0, angle * shift)))


@kernel
def forget_idling(idle: IdleRow) -> None:
    """For an animation that starts afresh."""
    idle.rested = idle.leg = idle.weight = idle.shift[0] = idle.shift[1] = 0.0


@kernel
def _pass_time(idle: IdleRow) -> None:
    if idle.rested == 0.0:
        idle.shift_at, idle.pose_at = _drawn(idle, *FIRST_SHIFT), _drawn(idle, *FIRST_POSE)
        idle.tempo = _drawn(idle, -TEMPO_RANGE, TEMPO_RANGE)
    idle.rested += TICK
    if idle.rested > idle.shift_at:
        idle.shift_at += _drawn(idle, *BETWEEN_SHIFTS)
        other = -1.0 if idle.leg > 0.0 or (idle.leg == 0.0 and _drawn(idle, -1.0, 1.0) < 0.0) else 1.0
        idle.leg = other * _drawn(idle, 0.3, 1.0)
    if idle.asked_pose != HANGING:
        idle.wanted_pose = idle.asked_pose
    elif idle.rested > idle.pose_at:
        idle.pose_at = idle.rested + _drawn(idle, *POSE_TIME)
        choice = int(_drawn(idle, 0.0, 1.0 * POSE_COUNT))
        idle.wanted_pose = choice if idle.habits >> choice & 1 and choice != idle.wanted_pose else HANGING


@kernel
def _drawn(idle: IdleRow, low: float, high: float) -> float:
    idle.dice = next_state(idle.dice)
    return low + (high - low) * share_of(idle.dice)
