"""One row of the world's array of actors."""

from pratfall.control.state import CONTROL
from pratfall.maths.records import VECTOR, record
from pratfall.motion.routes import ROUTE
from pratfall.motion.state import ANIMATION, POSE
from pratfall.rigging.rig import RIG

ACTOR = record(
    live="?",
    kinematic="?",  # pinned so, by its tier
    physical="?",  # has a ragdoll now
    needs_body="?",
    first_body="i8",  # its rows in the engine's arrays
    first_joint="i8",
    # What the engine was last told, and whether the legs should now pass through each other.
    tone="f8",
    legs_passing="?",
    legs_should_pass="?",
    shaken="f8",  # s for which it stays physical whatever its speed
    command=VECTOR,  # the wanted velocity
    top_speeds=VECTOR,  # of its clips on the reference body: forwards, backwards and aside
    route=ROUTE,
    rig=RIG,
    animation=ANIMATION,
    control=CONTROL,
    pose=POSE,  # the result of the tick
    pose_before=POSE,
)
