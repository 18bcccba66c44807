"""Each bone's rotation from a T-pose, whatever the rig's own rest pose and axes.

A rig's bone and ours differ by a constant turn. It is found from the rest pose where that is an upright body,
and otherwise from the motion: limbs point along their bones, hinges show their axes, and feet stand flat.
"""

import numpy as np
from scipy.spatial.transform import Rotation

from pratfall.errors import PratfallError
from pratfall.maths.arrays import Bools, Floats
from pratfall.maths.quaternions import about, inverse, multiply, normalised, rotate
from pratfall.motion.capture.tracks import Tracks

X, Y, Z = np.eye(3)
SNAP = 0.95  # the cosine within which a rest pose is taken to stand along an axis
LEAST_FLAT_FRAMES = 2
MOST_LEAN = 0.12  # rad of a rest pose's trunk; more than this comes of where its markers were put
SHRUG = 0.36  # share of an arm's angle over level by which its collarbone goes with it
DROOP = 0.1  # share of an arm's angle under level by which its collarbone goes with it


def framed(first: Floats, along: Floats, second: Floats, towards: Floats) -> Floats:
    """The rotations that turn axis `first` to `along`, and axis `second` as near as may be to `towards`."""
    along, towards = np.broadcast_arrays(normalised(along), towards)
    normal = normalised(np.cross(along, towards + 1e-7 * np.array([0.3, 0.5, 0.8])))
    if not (np.linalg.norm(normal, axis=-1) > 0.5).all():
        raise PratfallError("a bone of its trunk or its limbs has no length")
    theirs, ours = (
        np.stack([along, np.cross(normal, along), normal], -1),
        np.array([first, second, np.cross(first, second)]),
    )
    return np.asarray(Rotation.from_matrix(theirs @ ours).as_quat())


def in_bone(tracks: Tracks, name: str, directions: Floats) -> Floats:
    """The mean of world directions, in the frame of one of the rig's bones. Longer ones count for more."""
    return np.asarray(rotate(inverse(tracks.turns[name]), directions).mean(0))


def stance_of(rest: Tracks) -> Floats | None:
    """How the rest pose stands in the world, or None if it is not an upright body."""
    trunk = normalised(rest.middle("UpperArm") - rest.middle("UpperLeg"))[0]
    legs = normalised(rest.middle("UpperLeg") - rest.middle("Foot"))[0]
    left = normalised(rest.across("UpperLeg"))[0]
    if rest.posed or trunk @ legs < 0.9 or normalised(rest.across("UpperArm"))[0] @ left < 0.9:
        return None
    up = normalised(rest.middle("UpperArm") - rest.middle("Foot"))[0]
    snapped = [np.round(axis) if np.abs(axis).max() > SNAP else axis for axis in (up, left)]
    return framed(Y, snapped[0], X, snapped[1])


def trunk_turns(tracks: Tracks, rest: Tracks, captured: bool) -> dict[str, Floats]:
    """For the hips, the spine and the head.

    A capture's rest pose is only the zero of its angles, so there the line from hips to shoulders says how
    the trunk leans. A rig that was drawn stands at rest as its maker meant it to.
    """
    names, stance = ["hips", *tracks.spine, "head"], stance_of(rest)
    if stance is not None:
        _, up, ahead = rotate(inverse(stance), rest.middle("UpperArm") - rest.middle("UpperLeg"))[0]
        leaning = multiply(stance, about(X, np.clip(np.arctan2(ahead, up), -MOST_LEAN, MOST_LEAN) * captured))
        resting = dict.fromkeys(names, leaning) | {"head": stance}
        return {
            name: multiply(tracks.turns[name], multiply(inverse(rest.turns[name]), resting[name]))
            for name in names
        }
    left = tracks.across("UpperLeg") + tracks.across("UpperArm")
    up = tracks.middle("UpperArm") - tracks.middle("UpperLeg")
    return {
        name: multiply(
            tracks.turns[name], framed(Y, in_bone(tracks, name, up), X, in_bone(tracks, name, left))
        )
        for name in names
    }


def shrugged(chest: Floats, upper_arm: Floats, outwards: float) -> Floats:
    """A collarbone's turn, for a rig that does not move it. `upper_arm` is the way that that points."""
    rise = np.arcsin((normalised(upper_arm) * rotate(chest, Y)).sum(1).clip(-1, 1))
    return multiply(chest, about((0, 0, outwards), rise * np.where(rise > 0, SHRUG, DROOP)))


def hinge_axes(tracks: Tracks, upper: str, lower: str, end: str, usual: Floats) -> Floats:
    """The axis of a knee or elbow in each frame. `usual` serves for one that never bends."""
    bent = np.cross(normalised(tracks.bone(upper, lower)), normalised(tracks.bone(lower, end)))
    size = np.linalg.norm(bent, axis=1, keepdims=True)
    carried = rotate(tracks.turns[lower], normalised(in_bone(tracks, lower, bent * size + 1e-3 * usual)))
    held = rotate(tracks.turns[upper], normalised(in_bone(tracks, upper, bent * size + 1e-3 * usual)))
    # The plane of a nearly straight limb is noise, and an upper bone that flips is outvoted.
    steady = np.where((held * carried).sum(1, keepdims=True) > 0, held, carried)
    trust = (size / 0.35).clip(0, 1) ** 2 * ((bent * steady).sum(1, keepdims=True) > 0)
    return normalised(normalised(bent) * trust + steady * (1 - trust))


def end_turns(tracks: Tracks, rest: Tracks, lower: str, end: str, lower_turns: Floats) -> Floats:
    """For a hand or foot that rests square on the bone above, whose own turns from the T-pose are given."""
    along, hinge = (in_bone(tracks, lower, rotate(lower_turns, axis)) for axis in (X, Y))
    square = multiply(inverse(rest.turns[end]), multiply(rest.turns[lower], framed(X, along, Y, hinge)))
    return multiply(tracks.turns[end], square)


def foot_turns(tracks: Tracks, side: str, square: Floats, flat: Bools) -> Floats:
    """`square` is the guess of `end_turns`. The frames in which the foot is `flat` correct it."""
    foot = side + "Foot"
    if flat.sum() < LEAST_FLAT_FRAMES:
        return square
    up = np.median(rotate(inverse(tracks.turns[foot][flat]), Y), axis=0)
    ahead = tracks.bone(foot, side + "Toes") if side + "Toes" in tracks.places else rotate(square, Z)
    return multiply(tracks.turns[foot], framed(Y, up, Z, in_bone(tracks, foot, ahead)))
