"""Carries a take back from the simulation's skeleton to the joints that the model itself has.

Rigging adds joints and moves pivots, so the same rotations would leave hands and feet some centimetres from
where they were. Damped least squares turns the bones a little to put them back, and shifts the hips. Only
what no turn can reach, as on a leg with no knee, is made up by sliding a limb's bones.
"""

import numpy as np

from pratfall.maths import quaternions
from pratfall.maths.arrays import Bools, Floats, Ints
from pratfall.model.humanoid import HEAD_BONE, POSE_BONES, POSE_PARENTS, SEGMENT_BONES, SIDES
from pratfall.model.model_transforms import affine, carried

ENDS = [HEAD_BONE, *(POSE_BONES.index(side + part) for part in ("Hand", "Foot") for side in SIDES)]
TRUNK = HEAD_BONE - 1  # the bones before the neck
ROUNDS = 16  # of the solver
STEP = 0.5  # share of each round's answer that is taken
DAMPING = 0.04  # of the hips' height: the gap at an end that costs as much as turning a bone by a radian
HIPS_GIVE = 0.1  # of the hips' height: the shift of the hips that costs as much as a radian of a bone
# The damping grows with the gap that is left. If an end that is out of reach pulled with its full weight, a
# limb would buckle one way in one frame and another way in the next. That is worst where joints are missing.
YIELDING = 0.4  # damping for each unit of gap
STIFF_YIELDING = 1.2  # takes the place of YIELDING where joints are missing
BENDING = [POSE_BONES.index(name) for name in SEGMENT_BONES]
SLACK = 0.005  # m that an end may be out before bones slide


def refitted(moves: Floats, joints: Floats, pivots: Floats, present: Bools, parted: Floats) -> Floats:
    """All are by the pose's bones. Returns `moves` for the model's own; one that it lacks goes with its host.

    `moves` (frame, bone, 4, 4) take the skin from where it was bound. There, the simulation has its `joints`
    and the model has its `pivots`. `parted` (frame, bone, 3) is how far a severed limb is from its socket.
    """
    hosts = _hosts(present)
    owners = np.where(present, np.arange(len(hosts)), hosts)
    # An end that the model has is placed by its own joint, and any other by where that would be.
    pivots = np.where(present[:, None], pivots, joints)
    marks = pivots[ENDS]
    goals, lines = carried(moves[:, ENDS], marks), np.array([_line(hosts, owners[end]) for end in ENDS])
    offsets = np.where(present[:, None], pivots - pivots[hosts], 0)
    reaches = np.zeros((len(ENDS), len(hosts), 3))  # of each bone, on the way to each end
    for end, line in enumerate(lines):
        below = np.flatnonzero(line)[1:]
        reaches[end, hosts[below]] = offsets[below]
        reaches[end, owners[ENDS[end]]] = marks[end] - pivots[owners[ENDS[end]]]
    slides = parted * present[:, None]
    slides[:, 0] = carried(moves[:, 0], pivots[0])
    spans = goals - np.einsum("eb,fbi->fei", lines, slides)
    yielding = YIELDING if present[BENDING].all() else STIFF_YIELDING
    turns, shift = _solved(moves[..., :3, :3], reaches, spans, joints[0, 1], yielding)
    slides[:, 0] += shift
    gaps = spans - shift[:, None] - np.einsum("fbij,ebj->fei", turns, reaches)
    slides += _slides(gaps, lines)
    for bone in range(1, len(hosts)):
        slides[:, bone] += slides[:, hosts[bone]] + turns[:, hosts[bone]] @ offsets[bone]
    return affine(turns, slides - np.einsum("fbij,bj->fbi", turns, pivots))[:, owners]


def _hosts(present: Bools) -> Ints:
    """The nearest bone above each that the model has. The hips are their own."""
    hosts = POSE_PARENTS.clip(0)
    for bone in range(1, len(hosts)):
        hosts[bone] = hosts[bone] if present[hosts[bone]] else hosts[hosts[bone]]
    return hosts


def _line(hosts: Ints, bone: int) -> Bools:
    line: Bools = np.arange(len(hosts)) == 0
    while bone:
        line[bone], bone = True, hosts[bone]
    return line


def _solved(
    given: Floats, reaches: Floats, spans: Floats, size: float, yielding: float
) -> tuple[Floats, Floats]:
    """Reweighted Gauss-Newton, drawn towards the `given` turns. Returns the turns, and the hips' shift."""
    frames, count = given.shape[:2]
    bends, shift, rows = np.zeros((frames, count, 3)), np.zeros((frames, 3)), 3 * len(ENDS)
    lever, turns = HIPS_GIVE * size, given  # so that the hips' shift is one more angle
    shifting = np.broadcast_to(np.tile(np.eye(3) * lever, (len(ENDS), 1)), (frames, rows, 3))
    for _ in range(ROUNDS):
        arms = np.einsum("fbij,ebj->febi", turns, reaches)
        turning = np.cross(np.eye(3), arms[..., None, :]).transpose(0, 1, 4, 2, 3).reshape(frames, rows, -1)
        slopes, now = np.concatenate([turning, shifting], -1), np.c_[bends.reshape(frames, -1), shift / lever]
        gaps = spans - shift[:, None] - arms.sum(axis=2)
        damping = (DAMPING * size) ** 2 + yielding * size * np.linalg.norm(gaps, axis=-1).repeat(3, axis=1)
        system = slopes @ slopes.swapaxes(1, 2) + damping[..., None] * np.eye(rows)
        pulls = np.linalg.solve(system, gaps.reshape(frames, rows, 1) + slopes @ now[..., None])
        steps = STEP * ((slopes.swapaxes(1, 2) @ pulls)[..., 0] - now).reshape(frames, -1, 3)
        bends, shift = bends + steps[:, :-1], shift + steps[:, -1] * lever
        turns = quaternions.to_matrix(quaternions.from_rotation_vector(bends)) @ given
    return turns, shift


def _slides(gaps: Floats, lines: Bools) -> Floats:
    """(frame, bone, 3): what is left of each gap, shared among the bones that lead to that end alone."""
    own = lines & (lines.sum(axis=0) == 1) & (np.arange(lines.shape[1]) >= TRUNK)
    excess = gaps * (1 - SLACK / np.maximum(np.linalg.norm(gaps, axis=-1, keepdims=True), SLACK))
    return np.asarray(np.einsum("eb,fei->fbi", own / own.sum(axis=1, keepdims=True).clip(1), excess))
