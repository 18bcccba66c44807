"""Laws that the generated motion obeys, measured from the finished clips alone."""

from functools import cache

import numpy as np
import pytest
from scipy.spatial import ConvexHull

from pratfall.maths.quaternions import inverse, multiply, rotate, to_rotation_vector
from pratfall.model.humanoid import POSE_BONES, SIDES
from pratfall.motion.gait.clips import gait_clips, perform
from pratfall.motion.gait.tuning import MASS_SHARES
from pratfall.motion.reference import HEEL, TOE_TIP, reference_skeleton

BONE = POSE_BONES.index
REST = reference_skeleton().rest_positions()
MASSES = np.array(
    [MASS_SHARES.get(name.removeprefix("left").removeprefix("right"), 0) for name in POSE_BONES]
)
STEADY = slice(300, 720)  # the frames of `steady` that are clear of its start and its stop
TOUCHING = 1e-6  # m


@cache
def steady(speed, bearing=0, tag="walk"):
    return perform("steady", [[12, speed, bearing]], frozenset({tag}))


@cache
def pose(clip):
    return clip.world_pose()


def sole(clip, side):
    """The heel, the ground under the ball and the tip of the toes, as (frame, point, 3)."""
    places, turns = pose(clip)
    ankle, ball = REST[BONE("leftFoot")], REST[BONE("leftToes")]
    points = [
        ("Foot", [0, -ankle[1], HEEL]),
        ("Toes", [0, -ball[1], 0]),
        ("Toes", [0, -ball[1], TOE_TIP - ball[2]]),
    ]
    return np.stack([places[:, BONE(side + b)] + rotate(turns[:, BONE(side + b)], p) for b, p in points], 1)


def planted(clip, side):
    return sole(clip, side)[..., 1].min(1) < TOUCHING


def spells(flags):
    """The (first, past the last) frames of each run of true flags."""
    return np.flatnonzero(np.diff(np.r_[0, flags, 0])).reshape(-1, 2)


def degrees(clip, bone):
    return np.degrees(to_rotation_vector(clip.rotations[:, BONE(bone)]))


def assert_sound(clip):
    """Every law that holds in any clip."""
    for law in (
        assert_no_sliding_or_sinking,
        assert_hinged,
        assert_smooth,
        assert_legs_apart,
        assert_ends_standing,
    ):
        law(clip)


def assert_no_sliding_or_sinking(clip):
    for side in SIDES:
        points = sole(clip, side)
        down = points[..., 1] < TOUCHING
        assert points[..., 1].min() > -TOUCHING
        # A point may graze the ground in the frames just before and after its stance.
        held = down[:-3] & down[1:-2] & down[2:-1] & down[3:]
        assert np.linalg.norm(points[2:-1] - points[1:-2], axis=-1)[held].max() < 1e-4


def assert_hinged(clip):
    for side, sign in zip(SIDES, (-1, 1), strict=True):
        knee, elbow = degrees(clip, side + "LowerLeg"), degrees(clip, side + "LowerArm")
        assert np.abs(knee[:, 1:]).max() < 1e-6 and np.abs(elbow[:, ::2]).max() < 1e-6
        assert knee[:, 0].min() > 4 and (sign * elbow[:, 1]).min() > 4


def assert_smooth(clip):
    """Changes of speed from one frame to the next, in degrees or metres a frame."""
    spins = np.degrees(to_rotation_vector(multiply(clip.rotations[1:], inverse(clip.rotations[:-1]))))
    jolts = np.linalg.norm(np.diff(spins, axis=0), axis=-1).max(0)
    arm_limit, leg_limit, root_limit = (3, 22, 0.012) if "run" in clip.tags else (2, 13, 0.006)
    assert jolts[: BONE("leftUpperLeg")].max() < arm_limit
    assert jolts.max() < leg_limit
    assert np.linalg.norm(np.diff(clip.root_positions, 2, axis=0), axis=1).max() < root_limit
    assert np.degrees(np.abs(np.diff(clip.headings, 2))).max() < 1.5


def assert_legs_apart(clip):
    places, _ = pose(clip)
    shares = np.linspace(0, 1, 6)[:, None]

    def lower_leg(side):
        knee, ankle, points = (
            places[:, BONE(side + "LowerLeg")],
            places[:, BONE(side + "Foot")],
            sole(clip, side),
        )
        lines = ((knee, ankle), (points[:, 0], points[:, 2]))
        return np.hstack([a[:, None] + shares * (b - a)[:, None] for a, b in lines])

    assert np.linalg.norm(lower_leg("left")[:, :, None] - lower_leg("right")[:, None], axis=-1).min() > 0.11


def assert_ends_standing(clip):
    places, _ = pose(clip)
    assert all(planted(clip, side)[-100:].all() for side in SIDES)
    for frame in (0, -1):
        x, _, z = places[frame, BONE("leftFoot")] - places[frame, BONE("rightFoot")]
        assert (z + 1j * x) * np.exp(-1j * clip.headings[frame]) == pytest.approx(0.22j, abs=0.015)


@pytest.fixture(scope="module")
def clips():
    return gait_clips()


def test_the_default_set_is_small_and_well_formed(clips):
    assert sum(len(clip.rotations) for clip in clips) < 30_000
    assert set().union(*(clip.tags for clip in clips)) == {"idle", "walk", "run", "limp"}
    for clip in clips:
        assert clip.rate == 60 and clip.skeleton is reference_skeleton()
        assert len(clip.headings) == len(clip.root_positions) == len(clip.rotations)
        assert np.allclose(np.linalg.norm(clip.rotations, axis=-1), 1)


def test_every_default_clip_obeys_the_laws(clips):
    for clip in clips:
        assert_sound(clip)


@pytest.mark.parametrize("seed", range(6))
def test_unrehearsed_commands_obey_the_laws(seed):
    random = np.random.default_rng(seed)
    commands = [
        [random.uniform(1.5, 3), speed, random.uniform(-180, 180) * (speed < 0.7), random.uniform(-120, 120)]
        for speed in random.choice([0, 0.4, 0.6, 1.0, 1.4], 6)
    ]
    assert_sound(perform("random", commands, frozenset({"walk"})))


def test_only_running_clips_leave_the_ground(clips):
    for clip in clips:
        assert (~planted(clip, "left") & ~planted(clip, "right")).any() == ("run" in clip.tags), clip.name


def test_swings_clear_the_ground_and_land_softly(clips):
    for clip in clips:
        for side in SIDES:
            points = sole(clip, side)
            for lift, strike in spells(~planted(clip, side)):
                assert points[(lift + strike) // 2, :, 1].min() > 0.02
                first = points[strike, :, 1].argmin()
                speed = np.linalg.norm(points[strike, first] - points[strike - 1, first]) * 60
                assert speed < (2.0 if "run" in clip.tags else 1.0), clip.name


@pytest.mark.parametrize(
    ("speed", "bearing"),
    [(0.3, 0), (0.8, 0), (1.3, 0), (1.9, 0), (2.2, 0), (4.5, 0), (0.8, 180), (0.8, 90), (0.4, -90), (1, 45)],
)
def test_velocity_is_as_commanded(speed, bearing):
    clip = steady(speed, bearing)
    x, _, z = np.polyfit(np.arange(420) / 60, clip.root_positions[STEADY], 1)[0]
    assert z + 1j * x == pytest.approx(speed * np.exp(1j * np.radians(bearing)), abs=0.025)


@pytest.mark.parametrize("turn", [45, -90, 180])
def test_turns_end_as_commanded_and_the_head_leads(turn):
    clip = perform("turn", [[3, 0, 0, turn]], frozenset({"walk"}))
    ahead = rotate(pose(clip)[1][:, [BONE("head"), BONE("hips")]], [0, 0, 1])
    head, hips = np.degrees(np.unwrap(np.arctan2(ahead[..., 0], ahead[..., 2]), axis=0)).T
    assert hips[-1] == pytest.approx(turn, abs=4)
    assert np.argmax(head / turn > 0.5) < np.argmax(hips / turn > 0.5) - 6
    assert np.linalg.norm(clip.root_positions[-1, ::2]) < 0.15


def test_the_ground_can_carry_the_walking_body(clips):
    """The point about which gravity and every limb's inertia have no moment lies on or between the soles."""
    outside = []
    for clip in (clip for clip in clips if "run" not in clip.tags):
        places = pose(clip)[0]
        pushes, places = np.diff(places, 2, axis=0) * 60**2 + [0, 9.81, 0], places[1:-1]
        moments = MASSES @ (pushes[..., 1:2] * places[..., ::2] - places[..., 1:2] * pushes[..., ::2])
        pressures = moments / (pushes[..., 1] @ MASSES)[:, None]
        feet = [(sole(clip, side)[1:-1, ::2, ::2], planted(clip, side)[1:-1]) for side in SIDES]
        for frame in range(0, len(places), 7):
            ends = np.vstack([points[frame] for points, down in feet if down[frame]])
            corners = (ends[:, None] + 0.045 * np.array([[1, 0], [-1, 0], [0, 1], [0, -1]])).reshape(-1, 2)
            outside.append((ConvexHull(corners).equations @ [*pressures[frame], 1]).max())
    assert np.mean(np.array(outside) <= 0) > 0.95


def test_a_walk_has_the_marks_of_a_person():
    clip = steady(1.3)
    places, points = pose(clip)[0][STEADY], sole(clip, "left")[STEADY]
    down, other_down = planted(clip, "left")[STEADY], planted(clip, "right")[STEADY]
    for strike, lift in spells(down)[1:-1]:
        assert points[strike, 2, 1] > 0.05 and points[lift - 1, 0, 1] > 0.1  # heel first, toes last
    assert 0.55 < down.mean() < 0.65
    assert degrees(clip, "leftLowerLeg")[STEADY, 0][~other_down].max() < 28
    assert 0.14 < np.mean(places[:, BONE("leftFoot"), 0] - places[:, BONE("rightFoot"), 0]) < 0.17
    assert places[~other_down, 0, 0].mean() - places[~down, 0, 0].mean() > 0.02  # sway onto the stance foot

    def left_ahead(part):
        return places[:, BONE("left" + part), 2] - places[:, BONE("right" + part), 2]

    assert np.corrcoef(left_ahead("Foot"), left_ahead("UpperLeg"))[0, 1] > 0.7
    assert np.corrcoef(left_ahead("Foot"), left_ahead("UpperArm"))[0, 1] < -0.6
    assert np.corrcoef(left_ahead("Foot"), left_ahead("Hand"))[0, 1] < -0.8


def test_a_limp_spares_the_left_leg():
    def stance_ratio(clip):
        left, right = (np.diff(spells(planted(clip, side)[STEADY])[1:-1]).mean() for side in SIDES)
        return left / right

    assert stance_ratio(steady(0.8)) == pytest.approx(1, abs=0.03)
    assert stance_ratio(steady(0.8, tag="limp")) < 0.82
    assert steady(0, tag="limp").root_positions[:, 0].max() < -0.015


def test_an_idle_person_shifts_weight_without_stepping(clips):
    idle = next(clip for clip in clips if clip.tags == {"idle"})
    assert all(planted(idle, side).all() for side in SIDES)
    assert 0.05 < np.ptp(idle.root_positions[:, 0]) < 0.16
    assert np.ptp(degrees(idle, "leftShoulder")[:, 2]) > 1  # breathing
