"""Runs the reflexes in rising priority, so that a later one takes a limb from an earlier one.

A new one also needs its name in `REFLEXES`, in `control/state.py`, and its delay in `delays.toml`.
"""

import numpy as np

from pratfall.assets.tables import table
from pratfall.control.falling_actions import correct_falling
from pratfall.control.gains import Gains
from pratfall.control.reflexes.brace import brace
from pratfall.control.reflexes.catch_fall import catch_fall
from pratfall.control.reflexes.clutch import clutch
from pratfall.control.reflexes.flail import flail
from pratfall.control.reflexes.flinch import flinch
from pratfall.control.reflexes.grab import grab
from pratfall.control.reflexes.protect_head import protect_head
from pratfall.control.reflexes.reel import droop, reel
from pratfall.control.reflexes.shiver import shiver
from pratfall.control.reflexes.stagger import stagger
from pratfall.control.reflexes.trip import trip
from pratfall.control.reflexes.windmill import windmill
from pratfall.control.reflexes.writhe import writhe
from pratfall.control.state import REFLEXES, ControlRow
from pratfall.control.surroundings import Surroundings
from pratfall.maths.kernel import kernel
from pratfall.motion.state import AnimationRow
from pratfall.rigging.rig import RigRow


def draw_temperament(control: ControlRow, random: np.random.Generator) -> None:
    """Give an actor its own quickness, leading side and dice."""
    delays = table("control.reflexes", "delays")
    quickness = 1 + delays["spread"] * random.uniform(-1, 1)
    control["reflexes"]["delay"] = [delays["seconds"][name] * quickness for name in REFLEXES]
    control["habit"], control["dice"] = random.uniform(-1, 1), random.integers(1, 2**31 - 1)
    control["wits"], control["temperament"] = 1, (1, 1, 1, 0)


@kernel
def react(
    control: ControlRow, animation: AnimationRow, rig: RigRow, world: Surroundings, gains: Gains
) -> None:
    shiver(control, rig)
    reel(control)
    droop(control)
    writhe(control)
    stagger(control, rig, gains.stagger)
    trip(control, animation, rig, world.terrain, gains.trip)
    windmill(control, rig)
    flinch(control)
    clutch(control, rig)
    flail(control, rig)
    catch_fall(control, rig, gains.fall)
    protect_head(control, rig, gains.fall)
    correct_falling(control, rig)
    brace(control, animation, rig, world.terrain)
    grab(control, rig, world.terrain.outlook, world.rails, world.fixed_rails, gains.ride)
