"""Draw a contact sheet of twenty people, each shoved in another way. Every strip is one shove.

python tools/draw_shoves.py [--out docs/shoves.webp] [--seed 0]
"""

import argparse
import math
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

import pratfall as pf

ROWS, COLUMNS, FRAMES, SIZE, GAP = 10, 2, 9, (130, 150), 12
STRENGTHS, SPEEDS = (1.5, 3.8), (0, 0, 0, 1.3, 1.3, 3)  # N·s/kg; m/s
LEAD, SECONDS = 2.0, 2.2  # before the shove, and after it


def strip(person: pf.Character, strength: float, random: np.random.Generator, folder: Path) -> Image.Image:
    heading = random.uniform(0, math.tau)
    with pf.World(int(random.integers(2**31))) as world:
        actor = world.spawn(person)
        actor.move((0, 0, speed := random.choice(SPEEDS)))
        world.run(LEAD + random.random())
        take, change = world.record(), np.array([math.sin(heading), 0, math.cos(heading)]) * strength
        actor.push(change * person.ragdoll.mass, at=random.choice(["chest", "chest", "hips"]))
        world.run(SECONDS)
    take.save(folder / "take.glb")
    across = math.degrees(math.atan2(change[0], change[2] + speed)) - 75
    options = {"start": 0.1, "end": SECONDS, "frames": FRAMES, "size": SIZE, "angle_degrees": across}
    pf.render_file(folder / "take.glb", folder / "strip.png", **options)
    return Image.open(folder / "strip.png")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--out", type=Path, default=Path(__file__).parents[1] / "docs/shoves.webp")
    parser.add_argument("--seed", type=int, default=0)
    given, count, width = parser.parse_args(), ROWS * COLUMNS, FRAMES * SIZE[0] + GAP
    sheet = Image.new("RGB", (COLUMNS * width - GAP, ROWS * SIZE[1]), "white")
    random = np.random.default_rng(given.seed)
    with tempfile.TemporaryDirectory() as folder:
        shoves = zip(pf.people(count, given.seed), np.linspace(*STRENGTHS, count), strict=True)
        for index, (person, strength) in enumerate(shoves):
            with strip(person, strength, random, Path(folder)) as picture:
                sheet.paste(picture, (index // ROWS * width, index % ROWS * SIZE[1]))
    sheet.save(given.out, quality=80)


if __name__ == "__main__":
    main()
