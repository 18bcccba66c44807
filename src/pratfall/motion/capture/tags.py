"""Tags a clip from its motion, for when no clip table does."""

import numpy as np

from pratfall.maths.quaternions import rotate
from pratfall.model.clip import Clip
from pratfall.model.recording import TICK_RATE
from pratfall.motion.contacts import running
from pratfall.motion.frames import describe_clip

# A tag that starts with one of these is a style: the matcher leaves such a clip alone unless asked for it.
STYLES = (
    "limp",
    "stumble",
    "fall",
    "getup",
    "get_up",
    "drunk",
    "dance",
    "jump",
    "crouch",
    "idle_crouch",
    "ground",
)
STILL, MOVING = 0.15, 0.45  # m/s
TURNING = 0.5  # rad/s
LASTING = TICK_RATE // 3  # frames for which something must hold to earn its tag
LOW_HIPS = 0.55  # m: with lower hips, the body is on the ground
STEEP_TRUNK = 0.4  # cosine of the trunk's tilt, under which the body is on the ground
LIMP_STEPS = 6  # that each foot must take, at least, for a limp to be judged
LIMP_SHARE = 0.22  # by which one foot's stance is shorter than the other's, in a limp


def styles_among(tags: frozenset[str]) -> frozenset[str]:
    return frozenset(tag for tag in tags if tag.startswith(STYLES))


def tags_from_motion(clip: Clip) -> frozenset[str]:
    frames = describe_clip(clip)
    contacts, (aside, _, ahead) = frames["contacts"] > 0, frames["velocity"].T
    speed, flying = np.hypot(aside, ahead), running(contacts)
    moving, still = speed > MOVING, speed < STILL
    held = {
        "idle": still & contacts.all(1),
        "walk": moving & ~flying,
        "run": moving & flying,
        "side": moving & (np.abs(aside) > np.abs(ahead)),
        "backward": moving & (-ahead > np.abs(aside)),
        "turn": np.abs(frames["turn_rate"]) > TURNING,
    }
    tags = {tag for tag, frames_held in held.items() if frames_held.sum() >= LASTING}
    tags |= {"start"} if (np.maximum.accumulate(still) & moving).any() else set()
    tags |= {"stop"} if (np.maximum.accumulate(moving) & still).any() else set()
    return frozenset(tags | posture_tags(clip) | ({"limp"} if _limps(contacts[held["walk"]]) else set()))


def posture_tags(clip: Clip) -> set[str]:
    """What holds whatever a clip table says: a clip that is on the ground is no way to walk."""
    places, turns = clip.world_pose()
    low = (places[:, 0, 1] < LOW_HIPS) | (rotate(turns[:, 3], (0, 1, 0))[:, 1] < STEEP_TRUNK)
    return {"ground"} if low.sum() >= LASTING else set()


def _limps(contacts: np.ndarray) -> bool:
    steps, stances = (contacts[1:] & ~contacts[:-1]).sum(0), contacts.sum(0)
    return bool(steps.min() >= LIMP_STEPS and stances.min() < (1 - LIMP_SHARE) * stances.max())
