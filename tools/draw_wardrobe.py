"""Draw the README's contact sheet: 24 people as `people` makes them, each caught in a walk.

python tools/draw_wardrobe.py docs/wardrobe.webp [SEED]
"""

import math
import sys

import numpy as np
from PIL import Image

import pratfall as pf
from pratfall.render.framing import still_camera
from pratfall.render.subject import Subject

SIZE, COLUMNS, IN_VIEW = (240, 460), 8, 2.05  # px; m


def portrait(person: pf.Character, place: int) -> np.ndarray:
    with pf.World(place) as world:
        actor = world.spawn(person, tier="mid")
        actor.move((0, 0, 1.0 * (place % 3 > 0)))
        world.run(2 + 0.37 * place)
        subject = Subject(world.record()._recording(), SIZE, ())
        target = actor.position() * (1, 0, 1) + (0, 0.95, 0)
    return subject.paint(
        0.0, still_camera(target, IN_VIEW, math.radians((25, -20, 35, -30)[place % 4]), 0.06)
    )


if __name__ == "__main__":
    seed = int(sys.argv[2]) if len(sys.argv) > 2 else 0
    cast = [*pf.people(22, seed), pf.person(seed, theme="police"), pf.person(seed + 1, theme="roadworks")]
    panels = np.array([portrait(person, place) for place, person in enumerate(cast)])
    rows = [np.concatenate(row, axis=1) for row in np.split(panels, len(cast) // COLUMNS)]
    Image.fromarray(np.concatenate(rows)).save(sys.argv[1], quality=85)
